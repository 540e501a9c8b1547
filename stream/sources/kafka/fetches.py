"""From the record batches of a fetch, taken whole, to runs of committed records."""

import struct
from collections.abc import Iterator
from itertools import pairwise

from crc32c import crc32c

from stream.events.limits import Limits
from stream.sources.kafka import columns
from stream.sources.kafka.columns import Unpacked, varint
from stream.sources.kafka.compression import Unpacker
from stream.sources.kafka.internals import Fetch, parse_batches
from stream.sources.kafka.runs import Record, Run

# First offset, length, leader epoch, format, checksum, attributes, last offset's distance, first and latest time,
# producer, its epoch and sequence, and the count of records.
_HEAD = struct.Struct(">qiibIhiqqqhii")
_FORMAT_AT, _CHECKED_FROM = 16, 21
_CODEC, _BROKER_TIME, _TRANSACTIONAL, _CONTROL = 7, 8, 16, 32
_ABORT = b"\0\0"
_RUN_BYTES = 1 << 20
# A record that is over the limit by more than this is never held in memory. Its reject stores it packed.
_STORED_EXCESS = 8 << 20
_RECORD_HEAD = 32  # enough for a record's length, time and offset


class CorruptBatch(Exception):
    """A batch was damaged on the broker's disk or on its way. Another try, or another replica, may have it whole."""


def read_fetch(fetch: Fetch, limits: Limits) -> Iterator[Run]:
    """The committed records from the fetch's offset on.

    The last run's `next_offset` is past the fetch. `CorruptBatch` comes after the runs before that batch.
    """
    reached = fetch.offset
    for run in _runs(fetch, limits.message_bytes + _STORED_EXCESS):
        if run.next_offset > reached:
            # The broker sends the whole batch that holds the offset.
            yield run if run.unread else run[int(run.offsets.searchsorted(reached)) :]
            reached = run.next_offset


def _runs(fetch: Fetch, largest: int) -> Iterator[Run]:
    data, unpacker = fetch.data, Unpacker()
    to_abort, aborted = sorted(fetch.aborted, reverse=True), set()
    waiting: list[Unpacked] = []
    sources: list[bytes] = []
    size = reached = 0

    def flush() -> Iterator[Run]:
        nonlocal size
        if waiting and (run := columns.decode(waiting, reached)) is not None:
            yield run
        elif reached:
            yield from map(_parsed, sources)
            yield Run.of([], reached)
        waiting.clear()
        sources.clear()
        size = 0

    for start, end in pairwise(fetch.edges):
        batch = data[start:end]
        if len(batch) < _HEAD.size or batch[_FORMAT_AT] != 2:
            yield from flush()
            yield _of_another_format(batch, max(reached, fetch.offset))
            continue
        first, _, _, _, checksum, flags, last, time, latest, producer, _, _, count = _HEAD.unpack_from(batch)
        if crc32c(batch[_CHECKED_FROM:]) != checksum:
            yield from flush()
            raise CorruptBatch(f"the batch at offset {first} fails its checksum")
        if flags & (_TRANSACTIONAL | _CONTROL):
            while to_abort and to_abort[-1][0] <= first + last:
                aborted.add(to_abort.pop()[1])
            if flags & _CONTROL or producer in aborted:
                if flags & _CONTROL and producer in aborted and _is_abort_marker(batch):
                    aborted.remove(producer)
                count = 0
        if count > 0:
            fixed = bool(flags & _BROKER_TIME)
            time, records = latest if fixed else time, batch[_HEAD.size :]
            if flags & _CODEC and (records := _unpacked_whole(unpacker, flags & _CODEC, records)) == b"":
                yield from flush()
                yield from _in_parts(unpacker, batch, largest)
            else:
                waiting.append((first, time, fixed, count, records))
                sources.append(batch)
                size += len(records)
        reached = first + last + 1
        if size >= _RUN_BYTES:
            yield from flush()
    yield from flush()


def _unpacked_whole(unpacker: Unpacker, codec: int, packed: bytes) -> bytes:
    """Empty if the batch is large or faulty."""
    whole = b""
    try:
        for piece in unpacker.pieces(codec, packed):
            whole += piece
            if len(whole) > _RUN_BYTES:
                return b""
    except Exception:
        return b""
    return whole


def _in_parts(unpacker: Unpacker, batch: bytes, largest: int) -> Iterator[Run]:
    """Read a batch of any size, with one run's worth in memory."""
    first, _, _, _, _, flags, last, time, latest, _, _, _, count = _HEAD.unpack_from(batch)
    fixed, reached = bool(flags & _BROKER_TIME), first
    time, stream = latest if fixed else time, _Stream(unpacker.pieces(flags & _CODEC, batch[_HEAD.size :]))
    records: list[bytes] = []
    size = 0
    try:
        for number in range(1, count + 1):
            head = stream.peek(_RECORD_HEAD)
            length, start = varint(head, 0)
            later, at = varint(head, start + 1)
            offset = first + varint(head, at)[0]
            if length < 0 or not reached <= offset <= first + last:
                raise ValueError("a record is out of place")
            if length <= largest:
                records.append(b"".join(stream.take(start + length)))
                size += length
            if records and (size >= _RUN_BYTES or length > largest or number == count):
                unpacked, end = (first, time, fixed, len(records), b"".join(records)), offset + (length <= largest)
                records, size = [], 0
                if (run := columns.decode([unpacked], end)) is None:
                    raise ValueError("a record's parts do not add up")
                yield run
                reached = end
            if length > largest:
                reason = f"the record unpacks to {length:,} bytes, far over the limit (limits.message_bytes)"
                yield Run.of([Record(offset, time + later * (not fixed), None, batch, ())], offset + 1, reason)
                reached = offset + 1
                for _ in stream.take(start + length):
                    pass
    except Exception as error:
        yield _unreadable(batch, reached, error)


class _Stream:
    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces, self._piece, self._at = pieces, b"", 0

    def peek(self, size: int) -> bytes:
        while len(self._piece) - self._at < size and (more := next(self._pieces, None)) is not None:
            self._piece, self._at = self._piece[self._at :] + more, 0
        return self._piece[self._at : self._at + size]

    def take(self, size: int) -> Iterator[bytes]:
        while size:
            if not self.peek(1):
                raise EOFError("the batch ends inside a record")
            part = self._piece[self._at : self._at + size]
            self._at, size = self._at + len(part), size - len(part)
            yield part


def _parsed(batch: bytes) -> Run:
    """A batch that `columns` declined, or whose neighbour it did."""
    first, *_, last = _HEAD.unpack_from(batch)[:7]
    try:
        records = parse_batches(batch)
        offsets = [first - 1, *(each.offset for each in records), first + last + 1]
        if any(one >= other for one, other in pairwise(offsets)):
            raise ValueError("a record is out of place")
        return Run.of(records, first + last + 1)
    except Exception as error:
        return _unreadable(batch, first, error)


def _of_another_format(batch: bytes, offset: int) -> Run:
    """The formats from before Kafka 0.11, whose batches bear their last offset."""
    try:
        return Run.of(parse_batches(batch), int.from_bytes(batch[:8]) + 1)
    except Exception as error:
        raise CorruptBatch(f"the batch at offset {offset} cannot be read ({type(error).__name__})") from None


def _unreadable(batch: bytes, offset: int, error: Exception) -> Run:
    """Its checksum holds, so this is what the producer sent, and no other try would do better."""
    first, *_, last, time = _HEAD.unpack_from(batch)[:8]
    reason = f"the records from here to offset {first + last} cannot be unpacked: {str(error)[:200]}"
    return Run.of([Record(offset, time, None, batch, ())], first + last + 1, reason)


def _is_abort_marker(batch: bytes) -> bool:
    # Compaction may keep a producer's last marker as a batch with no record in it.
    return any((marker.key or b"")[2:4] == _ABORT for marker in parse_batches(batch))
