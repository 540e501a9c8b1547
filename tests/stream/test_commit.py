import json
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from storage.database import Database
from storage.errors import Fenced
from storage.examples import states
from storage.ingestion import counters, positions, rejects
from storage.ingestion.positions import Move
from stream.maintenance.replay import replay
from tests.rig import DAY, HOUR, NOON, Rig, pairs, summed, table


@pytest.fixture
def rig(database):
    return Rig(database)


def predicted(model, prediction, example=1, **fields):
    return {"model": model, "example_id": example, "prediction": prediction, **fields}


def labelled(label, example=1, **fields):
    return {"example_id": example, "label": label, **fields}


def test_null_and_nan_are_rejected_and_their_neighbours_count(rig):
    receipt = rig.send(*({"model": "A", "correct": value} for value in (True, False, None, "NaN")))
    assert (receipt.accepted, [index for index, _ in receipt.rejected]) == (2, [2, 3])
    assert rig.sql("SELECT * FROM model_counts") == [("default", "A", 1, 1)]
    with rig.database.read() as snapshot:
        newest = rejects.latest_rejects(snapshot, 9)[0]
    assert (newest.origin, newest.payload) == ("test, event 4", b'{"model": "A", "correct": "NaN"}')


EVENTS = st.lists(
    st.fixed_dictionaries(
        {"model": st.sampled_from("ABC"), "correct": st.booleans(), "timestamp": st.integers(NOON - 2 * DAY, NOON)},
        optional={"example_id": st.integers(0, 5), "segments": st.fixed_dictionaries({"k": st.sampled_from("xy")})},
    ),
    min_size=1,
    max_size=30,
)


def test_any_split_into_batches_gives_the_counts_and_posterior_of_one_batch(rig):
    names = map(str, count())

    @settings(max_examples=25)
    @given(EVENTS, st.sets(st.integers(1, 29), max_size=6))
    def check(events, cuts):
        whole, split = next(names), next(names)
        rig.send(*({**event, "experiment": whole} for event in events))
        edges = [0, *sorted(cuts), 30]
        for start, end in zip(edges, edges[1:], strict=False):  # noqa: RUF007
            rig.send(*({**event, "experiment": split} for event in events[start:end]))
        for query in ({}, {"window": "1d"}):
            assert rig.result(split, **query) == {**rig.result(whole, **query), "experiment": split}

    check()


def test_late_label_scores_every_waiting_model(rig):
    rig.send(predicted("A", "cat", 7), predicted("B", "dog", "7"))
    assert rig.counts() == {"A": (0, 0, 1), "B": (0, 0, 1)}
    assert rig.result()["models"]["A"]["coverage"] == 0
    rig.send(labelled("cat", 7.0))
    assert rig.counts() == {"A": (1, 0, 0), "B": (0, 1, 0)}
    assert table(rig.comparison()) == (0, 1, 0, 0)


def test_early_label_waits_for_its_prediction(rig):
    rig.send(labelled("cat"))
    assert rig.result()["unmatched_labels"] == {"waiting": 1, "expired": 0}
    rig.send(predicted("A", "cat"))
    assert rig.counts() == {"A": (1, 0, 0)}
    assert rig.result()["unmatched_labels"] == {"waiting": 0, "expired": 0}


def test_a_correction_changes_totals_segments_windows_and_pairs_and_moves_nothing(rig):
    then = {"timestamp": NOON - 5 * HOUR, "segments": {"country": "DE"}}
    rig.send(predicted("A", "cat", **then), predicted("B", "dog", **then), labelled("cat", **then))
    rig.send(labelled("dog", segments={"country": "FR"}))
    for query in ({}, {"segment": "country=FR"}, {"window": "1h", "until": str(NOON - 4 * HOUR)}):
        assert rig.counts(**query) == {"A": (0, 1, 0), "B": (1, 0, 0)}
        assert table(rig.comparison(**query)) == (0, 0, 1, 0)
    for query in ({"segment": "country=DE"}, {"window": "1h"}):
        assert rig.counts(**query) == {"A": (0, 0, 0), "B": (0, 0, 0)}


def test_inline_label_scores_its_model_only_and_no_label_overrides_correct(rig):
    rig.send(predicted("A", "x", label="x"), predicted("B", "x"), predicted("C", "x", correct=False))
    assert rig.counts() == {"A": (1, 0, 0), "B": (0, 0, 1), "C": (0, 1, 0)}
    rig.send(labelled("x", timestamp=NOON - 1), labelled(None), predicted("A", "x", label=""))
    assert rig.counts() == {"A": (1, 0, 0), "B": (1, 0, 0), "C": (0, 1, 0)}


def test_an_event_id_counts_once_and_no_id_counts_each_time(rig):
    events = summed("A", 9, 10, event_id="flush-1"), summed("B", 1, 2, event_id="flush-1"), summed("C", 1, 1)
    rig.send(*events, *events)
    rig.send(*events)
    assert rig.counts() == {"A": (9, 1, 0), "B": (1, 1, 0), "C": (3, 0, 0)}


@pytest.mark.parametrize("field", ["example_id", "model", "experiment", "prediction"])
@pytest.mark.parametrize("text", ["a\0b", "\ud800"])
def test_text_that_postgresql_cannot_hold_costs_only_its_event(rig, field, text):
    receipt = rig.send({"model": "A", "correct": 1}, {"model": "A", "correct": 1, field: text})
    assert rig.counts() == {"A": (1, 0, 0)}
    assert field in receipt.rejected[0][1].reason
    assert rig.sql("SELECT count(*) FROM rejects") == [(1,)]


def test_names_of_the_longest_kind_fit_every_index(rig):
    draw = random.Random(1)
    name = "".join(chr(draw.randrange(0x20000, 0x2A000)) for _ in range(512))
    rig.send({"experiment": name, "model": name, "example_id": name, "correct": 1, "segments": {name: name}})
    assert rig.counts(name, segment=f"{name}={name}") == {name: (1, 0, 0)}


def test_a_stale_position_is_refused_and_writes_nothing(rig):
    rig.send(summed("A", 3, 3), moves=[Move("topic", "0", None, 3)])
    for expected in (None, 1):
        with pytest.raises(Fenced):
            rig.send(summed("B", 3, 3), {}, moves=[Move("topic", "1", None, 1), Move("topic", "0", expected, 3)])
    rig.send(summed("B", 1, 1), moves=[Move("topic", "0", 3, 4)])
    assert rig.counts() == {"A": (3, 0, 0), "B": (1, 0, 0)}
    with rig.database.read() as snapshot:
        assert positions.read_positions(snapshot, "topic") == {"0": (4, None)}
        assert rejects.count_rejects(snapshot) == 0


def test_an_event_that_the_database_refuses_is_the_only_one_rejected(rig, monkeypatch):
    monkeypatch.setattr("storage.aggregates.store.MOST", 11)
    receipt = rig.send(summed("A", 5, 5), summed("B", 1, 1), summed("A", 100, 100), summed("A", 6, 7))
    [(index, reject)] = receipt.rejected
    assert (receipt.accepted, index) == (3, 2)
    assert "the database refused" in reject.reason
    assert sorted(rig.sql("SELECT model, successes, failures FROM model_counts")) == [("A", 11, 1), ("B", 1, 0)]


def test_counts_that_the_sums_cannot_hold_are_rejected_with_the_reason_in_one_transaction(rig):
    most = rig.runtime.settings.limits.count
    events = [summed("A", most - 1, most, metric="safe")] * 100 + [summed("B", most, most)] * 100
    [(before,)] = rig.sql("SELECT max(number) FROM commits")
    receipt = rig.send(*events)
    assert [index for index, _ in receipt.rejected] == list(range(17, 100))
    assert "past 17,592,186,044,416 outcomes" in receipt.rejected[0][1].reason
    assert rig.sql("SELECT max(number) FROM commits") == [(before + 2,)]
    assert sorted(rig.sql("SELECT model, metric, count FROM metric_values")) == [
        ("A", "safe", 17 * most),
        ("B", "accuracy", 100 * most),
    ]
    assert (rig.send(events[0]).accepted, rig.differences()) == (0, [])


def test_names_past_a_limit_are_rejected_and_count_once_when_it_is_raised(database):
    rig = Rig(database, limits={"models": 2, "experiments": 1, "experiment_segment_keys": 1})
    events = [{"model": model, "correct": 1} for model in "ABCA"]
    receipt = rig.send(*events, {**events[0], "experiment": "e"}, {**events[0], "segments": {"k": "v", "l": "v"}})
    named = [(index, reject.reason.rpartition("(")[2]) for index, reject in receipt.rejected]
    assert named == [(2, "limits.models)"), (4, "limits.experiments)"), (5, "limits.experiment_segment_keys)")]
    assert [(done.accepted, len(done.rejected)) for done in replay(rig.committer, rig.runtime.settings.kafka)] == [
        (0, 3)
    ]

    raised = Rig(database)
    raised.now += DAY
    for accepted in (3, 0):
        assert sum(done.accepted for done in replay(raised.committer, raised.runtime.settings.kafka)) == accepted
    assert raised.counts(until=str(NOON + 60)) == {"A": (3, 0, 0), "B": (1, 0, 0), "C": (1, 0, 0)}
    with database.read() as snapshot:
        totals = counters.read_counters(snapshot)
    assert (totals["accepted"], totals["rejected"], totals["reject_bytes"]) == (6, 3, 0)


def test_a_flood_of_new_names_is_stored_in_few_rejects_and_loses_nothing(database):
    rig = Rig(database, limits={"models": 2, "message_rejects": 3})
    receipt = rig.send(*({"model": name, "correct": 1} for name in "ABCDEFGHA"))
    assert (receipt.accepted, [index for index, _ in receipt.rejected]) == (3, [2, 3, 4, 5])
    raised = Rig(database)
    assert sum(done.accepted for done in replay(raised.committer, raised.runtime.settings.kafka)) == 6


def test_a_batch_that_is_merged_in_slices_counts_the_same(rig, monkeypatch):
    monkeypatch.setattr("stream.aggregation.merging._PIECE", 10)
    events = [*pairs(9, 5, 3, 1), *(summed("A", 1, 1, event_id=i) for i in range(7))]
    rig.send(*events, *events, summed("B", 0, 1))
    assert (rig.counts(), table(rig.comparison())) == ({"A": (21, 4, 0), "B": (12, 7, 0)}, (9, 5, 3, 1))


def test_segment_values_and_classes_past_the_limit_pool_and_still_count(database):
    rig = Rig(database, limits={"segment_values": 2, "classes": 2})
    rig.send(*(predicted("A", f"c{i}", i, segments={"user": i}) for i in range(5)))
    raised = Rig(database)
    raised.send(*(labelled(f"c{min(i, 3)}", i) for i in range(5)))
    assert raised.counts() == {"A": (4, 1, 0)}
    assert raised.counts(segment="user=__other__") == {"A": (2, 1, 0)}
    assert [warning["code"] for warning in raised.result()["warnings"]] == ["pooled_values"] * 2
    assert raised.differences() == []


def test_a_full_store_of_rejects_counts_what_it_cannot_keep(database):
    rig = Rig(database, limits={"rejects_bytes": 1000})
    assert len(rig.send(b"junk\n" * 50).rejected) == 50
    with database.read() as snapshot:
        totals, stored = counters.read_counters(snapshot), rejects.count_rejects(snapshot)
    assert 0 < stored == 50 - totals["rejects_unstored"] < 10


def test_past_twenty_models_an_example_is_paired_only_with_the_baseline(database):
    rig = Rig(database, defaults={"baseline": "m3"})
    for model in range(25):
        rig.send({"model": f"m{model}", "example_id": 1, "correct": 1})
    assert {table(one) for one in rig.result()["comparisons"]} == {(1, 0, 0, 0)}
    assert [one["challenger"] for one in rig.result(baseline="m0")["comparisons"] if one["paired"]] == ["m3"]
    assert "pairs_limited" in rig.warnings()
    assert rig.differences() == []


def test_writers_that_race_on_the_same_examples_and_names_count_each_once(database):
    events = [*pairs(200, 30, 50, 20, segments={"k": "v"}), *(summed("A", 1, 1, event_id=i) for i in range(100))]

    def write(seed):
        rig, own = Rig(database), random.Random(seed).sample(events, len(events))
        for start in range(0, len(own), 50):
            rig.send("\n".join(map(json.dumps, own[start : start + 50])).encode())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    rig = Rig(database)
    assert rig.counts() == {"A": (330, 70, 0), "B": (250, 50, 0)}
    assert table(rig.comparison(baseline="A", segment="k=v")) == (200, 30, 50, 20)
    assert rig.differences() == []


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_writer_that_is_overtaken_between_reading_and_writing_merges_again(postgres_url, monkeypatch, is_stored):
    with closing(Database(postgres_url)) as first, closing(Database(postgres_url)) as second:
        rig, swap = Rig(first), states.swap_examples
        rig.send(*(predicted(model, "cat", 0) for model in "AB"), *[predicted("B", "dog")] * is_stored)

        def overtaken(*arguments):
            monkeypatch.undo()
            Rig(second).send({"example_id": 1, "label": "cat"})
            swap(*arguments)

        monkeypatch.setattr(states, "swap_examples", overtaken)
        rig.send(predicted("A", "cat"), predicted("A", "cat", 2))
        assert rig.counts() == {"A": (1, 0, 2), "B": (0, is_stored, 1)}
        assert rig.differences() == []


def test_replay_reads_the_rest_of_a_message_that_begins_with_a_line_of_text(database):
    strict = Rig(database, limits={"message_rejects": 2})
    strict.send(b"INFO starting\n" * 3 + b'{"model": "A", "correct": true}\n' * 100)
    mended = Rig(database)
    assert sum(receipt.accepted for receipt in replay(mended.committer, mended.runtime.settings.kafka)) == 100
    assert mended.counts() == {"A": (100, 0, 0)}
