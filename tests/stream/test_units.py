"""Units that return: exclusions, `label_delay`, windows and `recently_worse` see their later events."""

import random
from collections import defaultdict
from statistics import fmean

import pytest

from betawatch.service.deciding import Proposal, decide
from storage.aggregates.buckets import Span
from stream.aggregation.rules import Rules
from stream.aggregation.statistics import Accuracy
from tests.rig import DAY, HOUR, MINUTE, NOON, Rig
from tests.stream.rig import Ruled


def visits(hours, rates, units=400):
    """Each model's own units come once in each of these hours before noon."""
    draw = random.Random(hours[0])
    return [
        {"model": model, "unit_id": f"{model}{unit}", "correct": draw.random() < rate}
        | {"timestamp": NOON - hour * HOUR + unit % 60 * MINUTE}
        for hour in hours
        for model, rate in rates.items()
        for unit in range(units)
    ]


def means(events, start=0, end=2**40):
    """By model: how many units, and the mean of their means."""
    outcomes = defaultdict(lambda: defaultdict(list))
    for event in events:
        if start <= event["timestamp"] < end:
            outcomes[event["model"]][event["unit_id"]].append(event["correct"])
    return {
        model: (len(own), pytest.approx(fmean(map(fmean, own.values())), abs=1e-4)) for model, own in outcomes.items()
    }


def published(rig, **query):
    result = rig.result(**query)
    values = result["metrics"]["accuracy"]["models"]
    return {name: (own["units"], values[name]["value"]) for name, own in result["models"].items()}


def test_an_excluded_outage_leaves_the_means_of_returning_units(database):
    rig, usual = Rig(database).under(), visits([12, 11, 10, 3, 2, 1], {"A": 0.9, "B": 0.8})
    rig.send(*usual, *visits([8, 7, 6], {"A": 0.0, "B": 0.8}))
    assert rig.comparison()["evidence"]["estimate"] > 0.15
    outage = Proposal(action="exclude", start=str(NOON - 8 * HOUR), until=str(NOON - 5 * HOUR))
    decide(rig.runtime, rig.runtime.settings, "default", outage, "a test")
    for _ in ("read from the units", "recounted"):
        assert published(rig) == means(usual)
        assert rig.gate().decision == "fail"
        rig.catch_up()
    assert rig.differences() == []
    rig.now += 40 * DAY
    rig.prune()
    assert (published(rig), rig.sql("SELECT count(*) FROM unit_states")) == (means(usual), [(0,)])


def test_fresh_answers_of_returning_units_wait_for_the_label_delay(database):
    rig = Rig(database).under(label_delay="1h")
    rig.send(*visits([7, 6, 5, 4, 3, 2], {"A": 0.9, "B": 0.8}))
    before = rig.comparison()["evidence"]["log_worse"]
    rig.send(*visits([1] * 12, {"B": 1.0}))
    assert (rig.comparison()["evidence"]["log_worse"], rig.gate().decision) == (pytest.approx(before), "fail")


def test_a_fall_among_returning_units_is_recently_worse_and_shows_in_a_window(database):
    rig = Rig(database).under()
    rig.send(*visits(range(48, 6, -1), {"A": 0.75, "B": 0.9}, units=120))
    rig.now -= 6 * HOUR
    assert rig.checks() == {}
    rig.now += 6 * HOUR
    rig.send(*(fallen := visits(range(6, 0, -1), {"A": 0.75, "B": 0.3}, units=120)))
    assert rig.comparison()["evidence"]["estimate"] > 0
    assert rig.checks() == {"recent": "wait"}
    assert published(rig, window="1h", until=str(NOON)) == means(fallen, NOON - HOUR)


def test_a_corrected_unit_gives_the_same_results_however_it_is_batched(database):
    rig = Rig(database).under()
    first = [event | {"example_id": n} for n, event in enumerate(visits([3, 1], {"A": 0.9, "B": 0.7}, units=30))]
    corrected = [event | {"unit_id": "other"} for event in first[:60:2]]
    rig.send(*({**event, "experiment": "one"} for event in first + corrected))
    for events in (first, corrected):
        rig.send(*({**event, "experiment": "two"} for event in events))
    for query in ({}, {"window": "2h"}, {"window": "1h", "until": str(NOON - 2 * HOUR)}):
        assert rig.result("two", **query) == {**rig.result("one", **query), "experiment": "two"}


def test_a_unit_that_never_leaves_stays_small_and_exact(database, monkeypatch):
    monkeypatch.setattr("stream.state.units.MANY_LINES", 20)
    rig, draw = Ruled(database, Rules()), random.Random(0)
    events = [
        {
            "model": "A",
            "unit_id": "u",
            "example_id": n,
            "correct": draw.random() < 0.5,
            "timestamp": NOON - n * 20 * MINUTE,
        }
        for n in range(1500, 0, -1)
    ]
    for start in range(0, len(events), 300):
        rig.send(*events[start : start + 300])
    events[7]["correct"] ^= True
    rig.send(events[7])
    assert rig.sql("SELECT length(state) FROM unit_states")[0][0] < 2 * 20 * (9 + 8 * 24 + 14)
    for span in (Span(), Span(NOON - HOUR, NOON), Span(NOON - 2 * DAY, NOON - DAY)):
        [own] = rig.sums(Accuracy(), per_unit=True, span=span).values()
        assert {"A": (own.n, own.total)} == means(events, *span)
    assert rig.differences() == []


@pytest.mark.parametrize("unit", [{}, {"unit_id": "u"}], ids=["alone", "in a unit"])
def test_no_threshold_deletes_what_another_made_of_events_without_ids(database, unit):
    rig, draw = Rig(database).under(), random.Random(0)
    events = [
        {"model": "A", "probability": (p := draw.random()), "label": draw.random() < p, **unit} for _ in range(1000)
    ]
    right = sum((event["probability"] >= 0.5) == event["label"] for event in events)
    rig.send(*events)
    before = rig.result()
    rig.under(threshold=0.9).send({"model": "A", "probability": 0.7, "label": 1, **unit})
    assert (rig.counts(), rig.sql("SELECT successes, failures FROM model_counts")) == ({"A": (0, 1, 0)}, [(0, 1)])
    assert rig.result()["metrics"]["accuracy"]["complete_from"] == "2026-06-01T12:01:00Z"
    rig.under()
    assert (rig.counts(), rig.result()["models"]) == ({"A": (right, 1000 - right, 0)}, before["models"])
    assert (rig.sql("SELECT successes FROM model_counts"), rig.differences()) == ([(right,)], [])


def test_an_abandoned_definition_is_paused_and_keeps_its_counts(database):
    slow = {"metric": "ms", "metrics": {"ms": {"at_most": 5}}}
    rig = Rig(database).under(**slow)
    rig.send(*({"model": "A", "scores": {"ms": n}, "example_id": n if n % 2 else None} for n in range(10)))
    before = rig.result()["metrics"]["ms"]["models"]
    for days in (0, 8):
        rig.now += days * DAY
        rig.under(metric="ms", metrics={"ms": {"at_most": 7}})
    assert rig.under(**slow).result()["metrics"]["ms"]["models"] == before
    assert (before["A"]["count"], before["A"]["value"], rig.differences()) == (10, 0.6, [])
