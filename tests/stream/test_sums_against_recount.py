"""Scores, units, probabilities and changed rules, in any order and batches, give the sums of a recount from scratch."""

import random
from collections import defaultdict
from statistics import fmean

import pytest

from storage.aggregates.buckets import Span
from stream.aggregation.rules import Rules
from stream.aggregation.statistics import Accuracy, Brier, Cells, Score, Served
from stream.maintenance import recount
from tests.rig import DAY, HOUR, NOON
from tests.stream.rig import Ruled, recall

pytestmark = pytest.mark.slow

COST, F1 = Cells(1, 0.75, 0, 1, "x"), Cells(1, 0, 0, None, "x")
DECLARED = [Score("s", 1, 5), Score("s", at_most=2), recall("x"), COST, F1, Brier("x")]
SEGMENT = ("k", "u")


def draw_event(draw):
    event = {"timestamp": NOON - draw.choice([0, 30, 90, HOUR, 3 * DAY]), "example_id": draw.randrange(6)}
    optional = {"unit_id": draw.choice("pq"), "segments": {"k": draw.choice("uv")}}
    event |= {name: value for name, value in optional.items() if draw.random() < 0.4}
    if draw.random() < 0.25:
        return {**event, "label": draw.choice("xy")}
    scores = {"scores": {name: draw.choice([0, 0.25, 1, 3, 7]) for name in draw.sample("st", draw.choice([1, 2]))}}
    said = draw.choice(
        [
            {"correct": draw.random() < 0.5},
            {"prediction": draw.choice("xy")},
            {"probability": draw.choice([0.2, 0.5, 0.9])},
            {"prediction": draw.choice("xy"), "probability": 0.4, **scores},
            {"error": "timeout"},
            scores,
        ]
    )
    if draw.random() < 0.2:
        del event["example_id"]
        said["label"] = draw.choice("xy")
    return {**event, "model": draw.choice("AB"), **said}


def draw_rules(draw):
    return Rules(
        positive="x",
        measures={str(number): own for number, own in enumerate(DECLARED) if draw.random() < 0.6},
        threshold=draw.choice([None, None, 0.7, {"B": 0.1}]),
        default_label=draw.choice([None, "x", "y"]),
        label_delay=draw.choice([0, 2 * HOUR]),
        excluded=draw.choice([(), (Span(NOON - HOUR, NOON - 60),)]),
    )


def threshold(rules, model):
    return rules.threshold.get(model, 0.5) if isinstance(rules.threshold, dict) else rules.threshold or 0.5


def latest(events, field):
    return next((event[field] for event in reversed(events) if field in event), None)


def answers(events, rules, now):
    """One example's answers by model, worked out the slow way."""
    events = sorted(events, key=lambda event: event["timestamp"])  # stable, so arrival breaks ties
    found, label = {}, latest(events, "label")
    for model in sorted({event["model"] for event in events if "model" in event}):
        own = [event for event in events if event.get("model") == model]
        outcome = [event for event in own if event.keys() & {"correct", "prediction", "probability", "error"}]
        found[model] = {
            "last": outcome[-1] if outcome else {},
            "time": own[0]["timestamp"] // 60 * 60,
            "probability": latest(own, "probability"),
            "unit": latest(own, "unit_id"),
            "scores": {name: value for event in own for name, value in event.get("scores", {}).items()},
            "in_segment": latest(events, "segments") == dict([SEGMENT]),
        }
    waiting = [own["time"] for own in found.values() if "prediction" in own["last"] or own["probability"]]
    if label is None and waiting and (min(waiting) + rules.label_delay <= now):
        label = rules.default_label
    for model, own in found.items():
        last = own["last"]
        own["label"], own["said"] = label, "" if "error" in last else last.get("prediction")
        if "probability" in last and "prediction" not in last:
            own["said"] = "x" if own["probability"] >= threshold(rules, model) else "y"
        scored = own["said"] == label if label and own["said"] is not None else None
        own["right"] = False if "error" in last else last.get("correct", scored)
    return found


def x_of(measure, own):
    if isinstance(measure, Score):
        if (value := own["scores"].get(measure.name)) is None:
            return None
        within = min(max((value - measure.low) / (measure.high - measure.low), 0), 1)
        return within if measure.at_most is None else value <= measure.at_most
    if isinstance(measure, Accuracy | Served):
        return own["right"] if isinstance(measure, Accuracy) else 1
    if isinstance(measure, Brier):
        return 1 - (own["probability"] - (own["label"] == "x")) ** 2 if own["label"] and own["probability"] else None
    if not own["label"] or own["said"] is None:
        return None
    return [[measure.tn, measure.fp], [measure.fn, measure.tp]][own["label"] == "x"][own["said"] == "x"]


def expected(examples, measure, per_unit, in_segment, excluded):
    groups = defaultdict(lambda: defaultdict(list))
    for index, example in enumerate(examples):
        for model, own in example.items():
            if per_unit and own["unit"] and any(start <= own["time"] < end for start, end in excluded):
                continue
            if (x := x_of(measure, own)) is not None and (own["in_segment"] or not in_segment):
                groups[own["unit"] or index if per_unit else index][model].append(x)
    means = [{model: fmean(xs) for model, xs in group.items()} for group in groups.values()]
    models = {
        model: [sum(own[model] ** power for own in means if model in own) for power in range(4)]
        for model in {model for own in means for model in own}
    }
    both = [(own["A"], own["B"] - own["A"]) for own in means if len(own) == 2 and measure != Served()]
    return models, [len(both), sum(a for a, _ in both), *(sum(d**power for _, d in both) for power in (1, 2, 3))]


def with_one_unit_an_example(event):
    """Which of several units an answer without one falls back on is left to a test of its own."""
    if "example_id" not in event:
        return event
    event.pop("unit_id", None)
    return {**event, "unit_id": "pq"[len(str(event)) % 2]} if "model" in event and event["example_id"] < 4 else event


@pytest.mark.parametrize("seed", range(2))
def test_sums_equal_a_recount_from_scratch(database, layout, seed, monkeypatch):
    monkeypatch.setattr("storage.examples.states.PIECE", 3)
    draw = random.Random(seed + 2 * layout)
    rig = Ruled(database, draw_rules(draw))
    by_id, alone, seen = defaultdict(list), [], []
    since = dict.fromkeys([Accuracy(), Served(), Score("s"), Score("t"), recall("x"), Brier("x")], 0)

    def send():
        events = [with_one_unit_an_example(draw_event(draw)) for _ in range(8)]
        events += draw.sample(seen, min(2, len(seen)))
        assert rig.send(*events).rejected == []
        for own in rig.rules.measures.values():
            since.setdefault(own, len(alone) if isinstance(own, Score) else 0)
        for event in events:
            if "example_id" in event:
                by_id[event["example_id"]].append(event)
                seen.append(event)
            else:
                alone.append((event, threshold(rig.rules, event["model"])))

    for _ in range(4):
        send()
        rig.rules = draw_rules(draw)
        rig.now += draw.choice([0, 3 * HOUR])
        # Events go on arriving in the middle of the recount.
        next(recount.catch_up(rig.committer, leading=True), None)
        send()
        assert rig.differences() == []
        rig.catch_up()

    assert rig.differences() == []
    assert not any(own.recounting for own in rig.counting().measures.values())
    for phase in ("live", "expired"):
        for measure, first in since.items():
            # What a threshold made of an event without an id counts only while its model has that threshold.
            events = [*by_id.values()] + [
                [own]
                for own, was in alone[first:]
                if not (measure.follows_threshold and "probability" in own and "prediction" not in own)
                or was == threshold(rig.rules, own["model"])
            ]
            examples = [answers(own, rig.rules, rig.now) for own in events]
            for per_unit, segment in ((False, None), (False, SEGMENT), (True, None), (True, SEGMENT)):
                models, pair = expected(examples, measure, per_unit, segment, rig.rules.excluded)
                found = rig.sums(measure, per_unit, segment)
                assert found.keys() == models.keys(), (phase, measure, per_unit, segment)
                for model, own in found.items():
                    assert own[:4] == pytest.approx(models[model], abs=2e-4), (phase, measure, per_unit)
                assert rig.pair("A", "B", measure, per_unit, segment)[:5] == pytest.approx(pair, abs=2e-4)
        now, rig.now = rig.now, rig.now + 31 * DAY
        rig.prune()
        rig.now = now
    assert rig.sql("SELECT (SELECT count(*) FROM example_states) + (SELECT count(*) FROM unit_states)") == [(0,)]
    assert rig.differences() == []
