"""Record batches taken whole give what kafka-python's own parser gives."""

import tracemalloc
from types import SimpleNamespace

import pytest
import zstandard
from hypothesis import example, given, settings
from hypothesis import strategies as st
from kafka.consumer.fetcher import Fetcher
from kafka.protocol.consumer import IsolationLevel
from kafka.record import MemoryRecords, MemoryRecordsBuilder

from stream.events.limits import Limits
from stream.sources.kafka import columns, fetches
from stream.sources.kafka.fetches import CorruptBatch, read_fetch
from stream.sources.kafka.internals import Fetch
from tests.kafka.batches import BROKER_TIME, CODECS, TRANSACTIONAL, batch, marker, of_values, record, varint

pytestmark = pytest.mark.slow

PIECES = st.none() | st.binary(max_size=8) | st.sampled_from([b"x" * size for size in (57, 63, 64, 200, 8200)])
HEADERS = st.lists(st.tuples(st.sampled_from([b"", b"a", b"b", "clé".encode()]), PIECES), max_size=3)
BRACED = st.sampled_from([b"{}", b"{}", b"{}\0", b"}\0\2}", b"x", b"", b"{%s}" % (b" " * 8000)])
LATER = st.integers(-100, 100) | st.integers(-(2**62) - 9, 2**62 + 9)


@st.composite
def logs(draw):
    """A fetch's bytes, its offset and its aborted transactions."""
    data, offset, open_since, aborted = b"", draw(st.sampled_from([0, 2**40])), {}, []
    start = offset
    for _ in range(draw(st.integers(1, 8))):
        offset += draw(st.sampled_from([0, 0, 5]))  # a batch that compaction removed
        producer = draw(st.sampled_from([-1, 1, 2]))
        if producer in open_since and draw(st.booleans()):
            first, commit = open_since.pop(producer), draw(st.booleans())
            aborted += [(first, producer)] * (not commit)
            data, offset = data + marker(offset, producer, commit=commit), offset + 1
            continue
        deltas = sorted(draw(st.sets(st.integers(0, 5) | st.integers(0, 300), max_size=5)))
        records = [record(delta, draw(PIECES), draw(PIECES), draw(HEADERS), draw(LATER)) for delta in deltas]
        last, flags = max(deltas, default=0) + draw(st.integers(0, 1)), draw(st.sampled_from([0, BROKER_TIME]))
        if producer > 0:
            open_since.setdefault(producer, offset)
            flags |= TRANSACTIONAL
        packing = draw(st.sampled_from(list(CODECS))) if records else "none"
        data += batch(offset, records, last=last, packing=packing, flags=flags, producer=producer)
        offset += last + 1
    aborted += [(first, producer) for producer, first in open_since.items() if draw(st.booleans())]
    cut_short = of_values([b"beyond the fetch's size"], offset)[: draw(st.integers(0, 70))]
    return data + cut_short, draw(st.just(start) | st.integers(start, offset - 1)), aborted


def by_library(data, offset, aborted=()):
    parsed = Fetcher.PartitionRecords(
        offset,
        SimpleNamespace(topic="t", partition=0),
        MemoryRecords(data),
        isolation_level=IsolationLevel.READ_COMMITTED,
        aborted_transactions=[SimpleNamespace(first_offset=first, producer_id=who) for first, who in aborted],
    )
    found = [(one.offset, one.timestamp, one.key, one.value, list(one.headers)) for one in parsed.take()]
    return found, parsed.next_fetch_offset


def runs_of(data, offset=0, aborted=(), **limits):
    return list(read_fetch(Fetch.of(data, offset, aborted), Limits(**limits)))


def flat(runs):
    return [(*one[:4], list(one.headers)) for run in runs for one in run.records()], runs[-1].next_offset


def values(runs):
    return [run.unread or one.value for run in runs for one in run.records()]


@pytest.mark.parametrize("run_bytes", [1 << 20, 40], ids=["whole", "in parts"])
@settings(max_examples=150)
@given(logs())
def test_both_paths_read_the_same_records_and_end_at_the_same_offset(run_bytes, log):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fetches, "_RUN_BYTES", run_bytes)
        patch.setattr(fetches, "_parsed", None)  # the quick path must not pass by handing everything on
        assert flat(runs_of(*log)) == by_library(*log)


@settings(max_examples=40)
@given(logs())
def test_a_batch_that_the_quick_path_declines_is_read_by_the_library(log):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "decode", lambda *_: None)
        assert flat(runs_of(*log)) == by_library(*log)


@settings(max_examples=60)
@given(logs(), st.integers(1, 4), st.integers(1, 300))
def test_wherever_a_run_is_cut_its_next_offset_leads_to_the_remaining_records(log, count, size):
    expected, _ = by_library(*log)
    for rest in runs_of(*log):
        while rest is not None:
            run, rest = rest.split(count, size)
            taken, expected = expected[: len(run)], expected[len(run) :]
            assert flat([run])[0] == taken and len(run) <= count
            assert run.header("a").of(run.data) == [dict(one[4]).get("a") for one in taken]
            assert [one for one in by_library(*log)[0] if one[0] >= run.next_offset] == expected
    assert expected == []


@settings(max_examples=300)
@given(st.data(), st.sampled_from(["none", "zstd"]))
def test_a_malformed_batch_is_read_as_the_library_reads_it_or_set_aside_and_its_neighbours_count(data, packing):
    inner = bytearray(record(0, b"value", b"key", [(b"name", b"text")]) + record(1, b"other"))
    inner[data.draw(st.integers(0, len(inner) - 1))] = data.draw(st.sampled_from([0, 1, 2, 3, 8, 127, 128, 255]))
    log = of_values([b"before"]) + batch(1, [bytes(inner), b""], last=70, packing=packing) + of_values([b"after"], 72)
    runs = runs_of(log)
    assert (values(runs)[0], values(runs)[-1], runs[-1].next_offset) == (b"before", b"after", 73)
    if not any(run.unread for run in runs) and b"name" in inner:
        assert flat(runs)[0] == by_library(log, 0)[0]


@pytest.mark.parametrize(("version", "packing"), [(0, 0), (1, 0), (1, 1)])
def test_the_formats_from_before_record_batches_are_read(version, packing):
    builder = MemoryRecordsBuilder(version, packing, 1000)
    builder.append(5, b"key", b"old")
    builder.close()
    assert values(runs_of(bytes(builder.buffer()) + of_values([b"new"], 1))) == [b"old", b"new"]


@given(st.lists(st.tuples(BRACED, st.none() | BRACED, st.integers(-64, 0)), min_size=1, max_size=4))
@example([(b"{}\0", None, 0), (b"x", None, 0), (b"{}", None, 0)])  # as many false ends as missed ones
def test_bytes_that_look_like_the_end_of_a_record_mislead_nothing(sent):
    data = batch(0, [record(delta, value, key, later=later) for delta, (value, key, later) in enumerate(sent)])
    assert flat(runs_of(data)) == by_library(data, 0)


def test_a_transaction_marker_that_compaction_emptied_stops_nothing():
    runs = runs_of(marker(5, 1, commit=False, emptied=True), 5, [(2, 1)])
    assert flat(runs) == ([], 6)


def test_a_batch_that_fails_its_checksum_stops_reading_after_those_before_it():
    damaged = of_values([b"true"], 1).replace(b"true", b"fake")
    runs = read_fetch(Fetch.of(of_values([b"good"]) + damaged + of_values([b"later"], 2), 0), Limits())
    assert flat([next(runs)])[1] == 1
    with pytest.raises(CorruptBatch, match="offset 1 fails its checksum"):
        next(runs)


@pytest.mark.parametrize("packing", ["gzip", "snappy", "lz4", "zstd"])
def test_a_batch_that_cannot_be_unpacked_is_set_aside_whole(packing):
    cut = CODECS[packing][1](record(0, bytes(range(200))))[:-30]
    found = values(runs_of(batch(0, [b""], packing=packing, packed=cut) + of_values([b"after"], 1)))
    assert "to offset 0 cannot be unpacked" in found[0] and found[1:] == [b"after"]


def test_a_record_that_unpacks_to_900_megabytes_is_set_aside_in_little_memory_and_its_neighbours_are_read():
    size, packer = 900 * 10**6, zstandard.ZstdCompressor(1).compressobj()
    head = b"\0\0" + varint(1) + varint(-1) + varint(size)
    pieces = [
        record(0, b"before"),
        varint(len(head) + size + 1),
        head,
        *[bytes(10**6)] * 900,
        b"\0",
        record(2, b"after"),
    ]
    packed = b"".join(map(packer.compress, pieces)) + packer.flush()
    tracemalloc.start()
    try:
        runs = runs_of(batch(0, [b""] * 3, packing="zstd", packed=packed))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    before, reason, after = values(runs)
    assert (before, after, [run.offsets.tolist() for run in runs]) == (b"before", b"after", [[0], [1], [2]])
    assert "unpacks to 900,000,010 bytes" in reason and peak < 10**7


def test_a_record_with_a_flood_of_headers_is_read():
    log = batch(0, [record(0, b"flooded", headers=[(b"", None)] * 50_000), record(1, b"next")], packing="zstd")
    assert values(runs_of(log)) == [b"flooded", b"next"]
