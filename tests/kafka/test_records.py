"""Records that are summed a run at a time count as they would one by one."""

import json
from collections import Counter
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream.batch import Batch
from stream.commit import Committer
from stream.kafka.fetches import read_fetch
from stream.kafka.internals import Fetch
from stream.kafka.options import KafkaOptions
from stream.kafka.records import Records
from stream.limits import Limits
from stream.replay import replay
from tests.kafka.batches import NOON_MS, batch, of_values, record
from tests.kafka.rig import counts, outcome, set_aside

LIMITS = Limits(depth=5, event_bytes=300)
MAPPINGS = [
    {},
    {"fields": {"correct": "data.ok", "model": "data.who.0"}},
    {"fields": {"model": "$header.version"}, "fixed": {"experiment": "e"}, "segments": {"os": "data.os.name"}},
    {"fields": {"correct": "data.ok", "experiment": "$key"}, "segments": {"team": "$header.team", "k": "$key.k"}},
]
GOOD = {"model": "v1", "correct": True, "data": {"ok": False, "who": ["v3"], "os": {"name": "ios"}}}
CHANGES = st.sampled_from(
    [
        {},
        {"model": "v2", "correct": 0},
        {"timestamp": NOON_MS - 600_000},
        {"segments": {"os": "own", "country": "DE"}},
        {"data.ok": True},
        {"data": {"ok": True, "who": ["v4"], "os.name": "web"}},
        {"data": {"ok": True, "who": {"0": "v5"}}},
        {"data": None},
        {"correct": None},
        {"correct": float("nan")},
        {"note": [[[[[[1]]]]]]},
        {"note": "x" * 300},
        {"note": "é"},
    ]
)
ODD = [None, b"", b"{}", b"{", b'{"model": "v1", "correct": true, "x": "\xff"}', b"\0\0\0\0\7" + outcome()]
ODD += [outcome() + b"\n" + outcome(), outcome() + outcome(), outcome() + b"\n", b" " + outcome(), b"{\n}"]
VALUES = CHANGES.map(lambda change: json.dumps(GOOD | change).encode())
KEYS = st.sampled_from([b'{"k": "a"}', b'{"k": "a"}', b'{"k": "b"}', None, b"\xff"])
HEADERS = st.sampled_from([[(b"version", b"v7")], [(b"version", b"v7"), (b"team", b"t"), (b"version", b"v8")], []])


def filled(data, mapping=None, limits=LIMITS, **options):
    filling = Batch(limits, NOON_MS / 1000, **options)
    with closing(Records(KafkaOptions(topic={"t": mapping or {}}))) as records:
        for run in read_fetch(Fetch.of(data, 0), limits):
            records.read("t", 0, run)(filling)
    return filling


def contents(filling):
    totals = Counter()
    for event in filling.events:
        kind = event.experiment, event.model, event.time // 60, event.segments
        totals.update({(*kind, True): event.successes, (*kind, False): event.failures})
    return +totals, filling.accepted, filling.tombstones, filling.rejects


@settings(max_examples=500)
@given(
    st.sampled_from(MAPPINGS),
    st.lists(
        st.tuples(VALUES | VALUES | st.sampled_from(ODD), KEYS, HEADERS, st.integers(-(10**6), 10**8)), max_size=3
    ),
)
def test_summed_records_count_as_they_would_one_by_one(mapping, sent):
    data = batch(0, [record(delta, *fields) for delta, fields in enumerate(sent)], last=3)
    assert contents(filled(data, mapping)) == contents(filled(data, mapping, summing=False))


@pytest.mark.parametrize("mapping", MAPPINGS)
@pytest.mark.parametrize("dressed", [b"%s", b"%s\n", b"\0\0\0\0\7%s"], ids=["bare", "with a newline", "framed"])
def test_alike_records_are_summed_among_tombstones(mapping, dressed):
    value, headers = dressed % json.dumps(GOOD).encode(), [(b"version", b"v7")]
    records = [record(delta, value if delta % 10 else None, b'{"k": "a"}', headers) for delta in range(100)]
    filling = filled(batch(0, records), mapping)
    assert (len(filling.events), filling.accepted, filling.tombstones) == (1, 90, 10)


def test_halves_of_an_event_in_two_records_are_never_joined():
    filling = filled(of_values([outcome() + b'{"model": "a", "note": [{}', b'{}], "correct": true}']))
    assert (filling.accepted, len(filling.rejects)) == (0, 2)


def test_a_record_too_large_to_unpack_is_stored_packed_and_counts_once_after_the_limit_is_raised(sqlite):
    large = b"\n".join([outcome("large", note="x" * 500_000)] * 20)
    data, small = of_values([outcome(), large, outcome()], packing="zstd"), Limits(message_bytes=1000)
    with closing(Records(KafkaOptions())) as records:
        for run in read_fetch(Fetch.of(data, 0), small):
            Committer(sqlite, small).commit(records.read("t", 0, run))
    for limits, expected, left in [(small, {}, 1), (Limits(), {"large": (20, 20)}, 0)]:
        assert [(reject.origin, reject.payload) for reject in set_aside(sqlite)] == [("t[0] offset 1", data)]
        list(replay(Committer(sqlite, limits), KafkaOptions()))
        assert (counts(sqlite), len(set_aside(sqlite))) == ({"a": (2, 2), **expected}, left)
