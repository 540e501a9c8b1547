"""Record batches written byte by byte from Kafka's protocol guide, with what no producer would send on request."""

import struct

from crc32c import crc32c
from kafka import codec

CODECS = {
    "none": (0, bytes),
    "gzip": (1, codec.gzip_encode),
    "snappy": (2, codec.snappy_encode),
    "bare snappy": (2, lambda data: codec.snappy_encode(data, xerial_compatible=False)),
    "lz4": (3, codec.lz4_encode),
    "zstd": (4, codec.zstd_encode),
}
BROKER_TIME, TRANSACTIONAL, CONTROL = 8, 16, 32
NOON_MS = 1_767_268_800_000


def varint(number):
    number, out = (number << 1) ^ (number >> 63), bytearray()
    while number > 127:
        out.append(number & 127 | 128)
        number >>= 7
    return bytes([*out, number])


def sized(data):
    return varint(-1) if data is None else varint(len(data)) + data


def record(delta, value, key=None, headers=(), later=0):
    pairs = b"".join(sized(name) + sized(text) for name, text in headers)
    return sized(b"\0" + varint(later) + varint(delta) + sized(key) + sized(value) + varint(len(headers)) + pairs)


def batch(first, records, *, last=None, packing="none", flags=0, producer=-1, time=NOON_MS, packed=None):
    number, pack = CODECS[packing]
    last = len(records) - 1 if last is None else last
    checked = struct.pack(">hiqqqhii", flags | number, last, time, time + 77, producer, 0, 0, len(records))
    checked += pack(b"".join(records)) if packed is None else packed
    return struct.pack(">qiibI", first, len(checked) + 9, 3, 2, crc32c(checked)) + checked


def marker(offset, producer, *, commit, emptied=False):
    records = [] if emptied else [record(0, bytes(6), key=struct.pack(">hh", 0, commit))]
    return batch(offset, records, last=0, flags=TRANSACTIONAL | CONTROL, producer=producer)


def of_values(values, first=0, **options):
    return batch(first, [record(delta, value) for delta, value in enumerate(values)], **options)
