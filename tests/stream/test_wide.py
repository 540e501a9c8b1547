"""Examples that many models answered, in many segments."""

import gc
import random
from collections import Counter
from itertools import combinations

import pytest

from storage import counts
from storage.aggregates.buckets import HOUR, Span
from storage.experiments import names
from stream import example
from stream.scoring import Scorer
from stream.work import TooMuch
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
        pairs = counts.pair_counts(snapshot, [1], [number])[1, number]
        hours = counts.pair_series(snapshot, 1, 3, [number], HOUR, Span())
    found = {
        (MODELS[a - 1], MODELS[b - 1]): tuple(getattr(own, name) for name in own.__slots__)
        for (a, b), own in pairs.items()
    }
    if hours:
        assert (len(hours), tuple(hours[number, 9][:, 1:].sum(axis=0))) == (19, found["m02", "m08"])
    return found


def test_every_pair_is_counted_in_every_segment_in_few_rows(database):
    rig, events = Rig(database), list(traffic(12))
    for start in range(0, len(events), 70):  # so that examples are cut across batches
        rig.send(*events[start : start + 70])
    assert stored_cells(rig, ("k3", "v1")) == cells(events, ("k3", "v1"))
    assert rig.sql("SELECT count(*) FROM sheets")[0][0] <= 2 * 32 * 4
    assert rig.differences() == []
    rig.now += 100 * DAY
    rig.prune()
    assert rig.sql(f"SELECT count(*) FROM sheets WHERE resolution = {HOUR}") == [(0,)]
    assert (stored_cells(rig, ("k3", "v1")), rig.differences()) == (cells(events, ("k3", "v1")), [])


def test_an_example_that_the_first_release_counted_in_rows_can_be_corrected(database, monkeypatch):
    rig, events = Rig(database), list(traffic(4, keys=1, values=1))
    with monkeypatch.context() as patch:
        patch.setattr(example, "MODELS_IN_ROWS", 200)
        rig.send(*events)
    events[2]["correct"] ^= True
    rig.send(events[2])
    assert (stored_cells(rig, ("k0", "v0")), rig.differences()) == (cells(events, ("k0", "v0")), [])


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM sheets WHERE resolution = 86400",
        "UPDATE sheets SET lines = substr(lines, 1, 6) WHERE length(lines) > 6",
    ],
)
@pytest.mark.parametrize("days", [0, 31], ids=["live", "expired"])
def test_verify_reports_a_damaged_sheet(database, damage, days):
    rig = Rig(database)
    rig.send(*traffic(2, keys=1, values=1))
    rig.now += days * DAY
    rig.prune()
    rig.sql(damage)
    assert "sheet of model_buckets" in rig.differences()[0] and "k0=v0" in rig.differences()[0]


def test_a_few_labels_that_would_change_too_many_counts_change_none(database):
    rig, each = Rig(database), (20 + 190) * (1 + 16)
    rig.send(*({**event, "correct": None, "prediction": "x"} for event in traffic(3)))
    labels = [{"example_id": number, "label": "x"} for number in range(3)]
    with pytest.raises(TooMuch, match=r"limits\.request_counts"):
        rig.send(*labels, most=3 * each - 1)
    assert rig.counts()["m00"] == (0, 0, 3)
    rig.send(*labels, most=3 * each)
    assert rig.counts()["m00"] == (3, 0, 0)


def test_a_piece_is_freed_without_the_collector_which_the_command_seldom_runs(database):
    rig = Rig(database)
    gc.collect()
    gc.disable()
    try:
        rig.send(*({"model": "m", "example_id": n, "scores": {"s": n / 100}} for n in range(100)))
        assert not [own for own in gc.get_objects() if isinstance(own, Scorer)]
    finally:
        gc.enable()
