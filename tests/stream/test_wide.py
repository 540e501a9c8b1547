"""Examples that many models answered, in many segments."""

import gc
import json
import random
from collections import Counter
from itertools import combinations

import pytest

from betawatch.experiments.totals import Shared
from storage.aggregates.buckets import HOUR, Span
from storage.experiments import names
from stream.aggregation.rules import Rules, everywhere
from stream.aggregation.statistics import Accuracy, Errors, Percentile, Ranks
from stream.aggregation.sums import pair_sum_series, pair_sums
from stream.aggregation.work import TooMuch
from stream.commit import Committer
from stream.events.columns import Columns
from stream.events.fields import Origin
from stream.state.slots import States
from tests.rig import DAY, NOON, Rig

MODELS = [f"m{number:02}" for number in range(20)]


def traffic(examples, keys=16, values=2, seed=0):
    draw = random.Random(seed)
    for number in range(examples):
        segments = {f"k{key}": f"v{draw.randrange(values)}" for key in range(keys)}
        shared = {"example_id": number, "segments": segments, "timestamp": NOON - number % 2 * HOUR}
        yield from ({"model": model, "correct": draw.random() < 0.7, **shared} for model in MODELS)


def cells(events, segment):
    right = {(event["example_id"], event["model"]): event["correct"] for event in events}
    inside = {event["example_id"] for event in events if segment in event["segments"].items()}
    tables = {(a, b): Counter((right[own, a], right[own, b]) for own in inside) for a, b in combinations(MODELS, 2)}
    return {pair: (own[1, 1], own[1, 0], own[0, 1], own[0, 0]) for pair, own in tables.items()}


def stored_cells(rig, segment):
    with rig.database.read() as snapshot:
        [number] = [own.number for own in names.read_names(snapshot, [1], names.SEGMENT)[1] if own[2:] == segment]
        pairs = pair_sums(snapshot, [1], [number])[1, number]
        hours = pair_sum_series(snapshot, 1, 3, [number], [(HOUR, *Span())], HOUR, Accuracy())
    found = {(MODELS[a - 1], MODELS[b - 1]): Shared(*own).table for (a, b), own in pairs.items()}
    if hours:
        assert (len(hours), Shared(*hours[number, 9][:, 1:].sum(axis=0)).table) == (19, found["m02", "m08"])
    return found


def test_every_pair_is_counted_in_every_segment_in_few_rows(database):
    rig, events = Rig(database), list(traffic(12))
    for start in range(0, len(events), 70):  # so that examples are cut across batches
        rig.send(*events[start : start + 70])
    assert stored_cells(rig, ("k3", "v1")) == cells(events, ("k3", "v1"))
    assert rig.sql("SELECT count(*) FROM aggregates WHERE segment > 0")[0][0] <= 2 * 32 * 4
    assert rig.differences() == []
    rig.now += 100 * DAY
    rig.prune()
    assert rig.sql(f"SELECT count(*) FROM aggregates WHERE segment > 0 AND resolution = {HOUR}") == [(0,)]
    assert (stored_cells(rig, ("k3", "v1")), rig.differences()) == (cells(events, ("k3", "v1")), [])


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM aggregates WHERE segment > 0 AND resolution = 86400",
        "UPDATE aggregates SET cells = substr(cells, 1, 6) WHERE segment > 0 AND length(cells) > 6",
    ],
)
@pytest.mark.parametrize("days", [0, 31], ids=["live", "expired"])
def test_verify_reports_a_damaged_segment(database, damage, days):
    rig = Rig(database)
    rig.send(*traffic(2, keys=1, values=1))
    rig.now += days * DAY
    rig.prune()
    rig.sql(damage)
    assert "Accuracy" in rig.differences()[0] and "k0=v0" in rig.differences()[0]


def test_a_few_labels_that_would_change_too_many_counts_change_none(database):
    rig, each = Rig(database), (20 + 190) * (1 + 16)
    rig.send(*({**event, "correct": None, "prediction": "x"} for event in traffic(3)))
    labels = [{"example_id": number, "label": "x"} for number in range(3)]
    with pytest.raises(TooMuch, match=r"limits\.request_counts"):
        rig.send(*labels, most=3 * each - 1)
    assert rig.counts()["m00"] == (0, 0, 3)
    rig.send(*labels, most=3 * each + 2000)
    assert rig.counts()["m00"] == (3, 0, 0)


@pytest.mark.parametrize(
    ("metrics", "fields", "of_answer", "of_pair"),
    [
        ({}, {"scores": {"s": 0.5}}, 1 + 1 + 1, 1 + 1 + 2),
        ({}, {"scores": {"s": 0.5}, "unit_id": "u"}, 3 + 1 + 1 + 3, 4 + 1 + 1 + 6),
        ({"p": Percentile("s")}, {"scores": {"s": 0.5}}, 3 + 1, 4 + 3),
        ({"p": Percentile("s")}, {"correct": True}, 1, 1),
        ({"auc": Ranks("1")}, {"probability": 0.5, "label": 1}, 1 + 1 + 1, 1 + 3),
        ({"mae": Errors("absolute")}, {"prediction": 2, "label": 1}, 1 + 1, 1 + 2),
    ],
)
def test_a_request_pays_for_every_statistic_that_counts_it(database, metrics, fields, of_answer, of_pair):
    committer, counts = (
        Committer(database, rules_of=everywhere(Rules(measures=metrics))),
        3 * (20 * of_answer + 190 * of_pair),
    )
    lines = [json.dumps({"model": model, "example_id": n, **fields}) for n in range(3) for model in MODELS]

    def fill(batch):
        batch.add_json("\n".join(lines).encode(), Origin("test", batch.now))

    with pytest.raises(TooMuch):
        committer.commit(fill, most=counts)
    committer.commit(fill, most=counts + 300)  # with the rows of one minute


def test_one_unit_with_every_model_score_and_segment_is_refused_before_any_count(database, monkeypatch):
    scores = {f"s{number}": 0.5 for number in range(31)}
    events = [
        {"model": model, "example_id": n, "unit_id": "u", "correct": True, "scores": scores}
        | {"segments": {f"k{key}": n for key in range(16)}}
        for n in range(20)
        for model in MODELS
    ]
    rig = Rig(database)
    monkeypatch.delattr("stream.aggregation.merging.Merge.write")
    with pytest.raises(TooMuch):
        rig.send(*events, most=rig.runtime.settings.limits.request_counts)


def test_a_batch_is_freed_without_the_collector_which_the_command_seldom_runs(database):
    rig = Rig(database)
    gc.collect()
    earlier = {id(own) for own in gc.get_objects() if type(own) in (Columns, States)}
    gc.disable()
    try:
        rig.send(*({"model": "m", "example_id": n, "unit_id": n, "scores": {"s": n / 100}} for n in range(100)))
        assert {id(own) for own in gc.get_objects() if type(own) in (Columns, States)} <= earlier
    finally:
        gc.enable()
