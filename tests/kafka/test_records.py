"""Records that are summed a run at a time count as they would one by one."""

import json
from contextlib import closing
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stream.commit import Committer
from stream.events.batch import Batch
from stream.events.limits import Limits
from stream.maintenance.replay import replay
from stream.sources.kafka.fetches import read_fetch
from stream.sources.kafka.internals import Fetch
from stream.sources.kafka.options import KafkaOptions
from stream.sources.kafka.records import Records
from tests.fuzz import decoding
from tests.kafka.batches import NOON_MS, batch, of_values, record
from tests.kafka.rig import counts, outcome, set_aside

LIMITS = Limits(depth=5, event_bytes=300)
MAPPINGS = [
    {},
    {"fields": {"correct": "data.ok", "model": "data.who.0"}},
    {"fields": {"model": "$header.version"}, "fixed": {"experiment": "e"}, "segments": {"os": "data.os.name"}},
    {"fields": {"correct": "data.ok", "experiment": "$key"}, "segments": {"team": "$header.team", "k": "$key.k"}},
    {"fields": {"correct": "data.ok", "unit_id": "data.os"}, "scores": {"s": "data.os.score", "q": 'data."q"'}},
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
        {"data": "text"},
        {"data": {"ok": True, "os": {"score": 0.25}, '"q"': True}},
        {"example_id": 7},
        {"example_id": 2**70, "prediction": 1.0, "correct": None},
        {"example_id": "x", "model": None, "correct": None, "label": "a"},
        {"event_id": "e", "unit_id": 3, "certainty": 2},
        {"correct": None, "error": "timeout"},
        {"scores": {"s": 1, "t": "junk"}},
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
    return decoding.contents(filling), filling.accepted, filling.tombstones, filling.rejects


@settings(max_examples=200)
@given(
    st.sampled_from(MAPPINGS),
    st.lists(
        st.tuples(VALUES | VALUES | st.sampled_from(ODD), KEYS, HEADERS, st.integers(-(10**6), 10**8)), max_size=3
    ),
)
def test_summed_records_count_as_they_would_one_by_one(mapping, sent):
    data = batch(0, [record(delta, *fields) for delta, fields in enumerate(sent)], last=3)
    with patch("stream.events.blocks.FEWEST", 1):
        assert contents(filled(data, mapping)) == contents(filled(data, mapping, summing=False))


@pytest.mark.parametrize("mapping", MAPPINGS[:4])
@pytest.mark.parametrize("dressed", [b"%s", b"%s\n", b"\0\0\0\0\7%s"], ids=["bare", "with a newline", "framed"])
def test_alike_records_are_summed_among_tombstones(mapping, dressed):
    value, headers = dressed % json.dumps(GOOD).encode(), [(b"version", b"v7")]
    records = [record(delta, value if delta % 10 else None, b'{"k": "a"}', headers) for delta in range(100)]
    filling = filled(batch(0, records), mapping)
    assert (len(filling.columns()), filling.accepted, filling.tombstones) == (1, 90, 10)


@pytest.mark.parametrize("summing", [True, False])
@pytest.mark.parametrize(
    "own",
    [
        {"scores": {"safe": True, "helpful": 0.8}},
        {"successes": 3, "failures": 1, "metric": "recall"},
        {"correct": True, "unit_id": "user-1"},
        {"example_id": "x", "probability": 0.7},
        {"example_id": "x", "prediction": "cat", "certainty": 0.6},
        {"error": "timeout"},
        {"example_id": "x", "audited": False},
    ],
    ids=lambda own: [*own][-1],
)
def test_a_field_mapped_from_the_value_or_a_header_is_read_as_if_it_were_sent_by_name(own, summing):
    expected = contents(filled(of_values([json.dumps({"model": "v1", **own}).encode()]), summing=False))
    value = json.dumps({"model": "v1", "data": own}).encode()
    fields = {name: f"data.{name}" for name in own}
    assert expected[1] == 1
    assert contents(filled(of_values([value]), {"fields": fields}, summing=summing)) == expected

    *_, last = own
    if last == "scores":
        headers = [(name.encode(), json.dumps(score).encode()) for name, score in own["scores"].items()]
        mapping = {"scores": {name: f"$header.{name}" for name in own["scores"]}}
    else:
        headers = [(b"h", json.dumps(own[last]).strip('"').encode())]
        mapping = {"fields": fields | {last: "$header.h"}}
    assert contents(filled(batch(0, [record(0, value, None, headers)]), mapping, summing=summing)) == expected


@pytest.mark.parametrize("mapping", [{}, {"fields": {"example_id": "example_id"}}])
def test_an_event_with_an_id_that_the_commit_sets_aside_keeps_its_offset_and_bytes(sqlite, mapping):
    sent, limits = [outcome(model, example_id="x") for model in "aba"], Limits(models=1)
    with closing(Records(KafkaOptions(topic={"t": mapping}))) as records:
        (run,) = read_fetch(Fetch.of(of_values(sent), 0), limits)
        Committer(sqlite, limits).commit(records.read("t", 0, run))
    assert [(reject.origin, reject.payload) for reject in set_aside(sqlite)] == [("t[0] offset 1", sent[1])]
    assert counts(sqlite) == {"a": (1, 1)}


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
