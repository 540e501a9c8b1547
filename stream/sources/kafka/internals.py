"""Every use of kafka-python's internals. Check this module when its pinned range moves."""

import struct
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partialmethod
from types import SimpleNamespace
from typing import Any, NamedTuple

from kafka import OffsetAndMetadata, codec
from kafka.errors import CorruptRecordError
from kafka.net.compat import KafkaNetClient
from kafka.net.transport import KafkaSSLTransport, KafkaTCPTransport
from kafka.record import MemoryRecords

from stream.sources.kafka.runs import Record

snappy_decode: Callable[[bytes], bytes] = codec.snappy_decode

_PREFIX = 12  # a batch's first offset and its length
_LENGTH = struct.Struct(">8xI")
_POSITION = struct.Struct(">q4xib6xi")  # first offset, leader epoch, format, last offset's distance
_READ_BYTES = 1 << 20


class Fetch(NamedTuple):
    """One partition's share of a broker's answer."""

    data: bytes
    offset: int
    aborted: Sequence[tuple[int, int]]
    """The first offset and the producer of each aborted transaction."""
    edges: Sequence[int]
    """Where each batch starts, and where the last whole one ends."""

    @classmethod
    def of(cls, data: bytes, offset: int, aborted: Sequence[tuple[int, int]] = ()) -> "Fetch":
        at, edges, size, length_at = 0, [0], len(data), _LENGTH.unpack_from
        while at + _PREFIX <= size and (at := at + _PREFIX + length_at(data, at)[0]) <= size:
            edges.append(at)
        return cls(data, offset, aborted, edges)

    def epoch_before(self, offset: int) -> int:
        """The leader epoch of the last batch that starts before this offset, or -1 if it has none."""
        index = bisect_left(self.edges, offset, hi=len(self.edges) - 1, key=lambda at: self.position_at(at)[0])
        _, epoch, version, _ = self.position_at(self.edges[max(index - 1, 0)])
        return epoch if index and version == 2 else -1

    def position_at(self, start: int) -> tuple[int, int, int, int]:
        return _POSITION.unpack(self.data[start : start + _POSITION.size].ljust(_POSITION.size))


class _WholeFetch:
    """Stands in for the library's `PartitionRecords`, and gives one `Fetch` where that gives an object a record."""

    def __init__(
        self, offset: int, partition: Any, records: Any, *, aborted_transactions: Any, on_drain: Any, **_: Any
    ) -> None:
        self.topic_partition, self.next_fetch_offset, self.leader_epoch = partition, offset, -1
        aborted = [(each.first_offset, each.producer_id) for each in aborted_transactions or ()]
        self._fetch: Fetch | None = Fetch.of(bytes(records._buffer), offset, aborted)
        self._on_drain, self.bytes_read = on_drain, self._fetch.edges[-1]

    def __bool__(self) -> bool:
        return self._fetch is not None

    def take(self, _count: int) -> list[Fetch]:
        fetch = self._fetch
        self.drain()
        if fetch is None or len(fetch.edges) < 2:
            return []
        first, epoch, version, last = fetch.position_at(fetch.edges[-2])
        self.next_fetch_offset, self.leader_epoch = (first + last + 1, epoch) if version == 2 else (first + 1, -1)
        return [fetch]

    def drain(self) -> None:
        if self._fetch is not None:
            self._fetch = None
            self._on_drain(self)


def take_fetches_whole(consumer: Any) -> None:
    """From now on, `poll` gives each partition's `Fetch` in place of its records."""
    consumer._fetcher.PartitionRecords = _WholeFetch


def parse_batches(data: bytes) -> list[Record]:
    """The library's own reading of batches of any format. It knows nothing of transactions."""
    records = []
    for batch in MemoryRecords(data):
        if not batch.validate_crc():
            raise CorruptRecordError("the batch fails its checksum")
        for each in batch:
            timestamp = -1 if each.timestamp is None else each.timestamp
            records.append(Record(each.offset, timestamp, each.key, each.value, each.headers))
    return records


def _read_in_large_pieces(transport: Any, receive: Any) -> Any:
    # The library asks for 4 kB at a time, and each read must win the interpreter back from the thread that counts.
    return receive(SimpleNamespace(_sock=SimpleNamespace(recv=lambda _size: transport._sock.recv(_READ_BYTES))))


for _kind in (KafkaTCPTransport, KafkaSSLTransport):
    _kind._sock_recv = partialmethod(_read_in_large_pieces, _kind._sock_recv)


def construct(kind: Any, settings: dict[str, Any]) -> Any:
    """A client. One that fails to connect would leave its thread and sockets behind, at each try of a long outage."""
    networks = []

    def network(**config: object) -> Any:
        networks.append(KafkaNetClient(**config))
        return networks[-1]

    try:
        return kind(kafka_client=network, **settings)
    except Exception:
        for opened in networks:
            opened.close()
        raise


def discard_producer(producer: Any) -> None:
    """Close a producer and drop what it still holds, which could otherwise land after newer records."""
    # `close` flushes first, and if that times out it leaves the sender retrying.
    with suppress(Exception):
        producer._sender.force_close()
    with suppress(Exception):
        producer.close(timeout=1)


def seek(consumer: Any, partition: Any, offset: int, epoch: int) -> None:
    """The public `seek` takes no epoch. With one, the broker is asked whether its log still leads to this offset."""
    consumer._subscription.seek(partition, OffsetAndMetadata(offset, "", epoch))


def request_rejoin(consumer: Any) -> None:
    consumer._coordinator.request_rejoin()


def close_sockets(consumer: Any) -> None:
    consumer._client.close()
