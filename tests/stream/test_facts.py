"""What the doubts need from the counts, sent through the commit path and read as the gate reads it."""

import random
from collections import Counter, defaultdict
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from betawatch.experiments.agreement import read_agreements
from betawatch.experiments.classes import read_classes
from betawatch.experiments.directions import directions_of, with_passes_good
from betawatch.experiments.metrics import metrics_of
from betawatch.experiments.subjects import read_subjects
from betawatch.experiments.tallies import read_tallies
from storage.aggregates.buckets import OVERALL, Span
from storage.experiments import names, notices
from stream.aggregation.definitions import counted_measures
from stream.events.fields import Origin
from stream.sources.kafka.mapping import mapped_lines
from stream.sources.kafka.options import TopicOptions
from stream.sources.otlp.evaluations import add_evaluations
from stream.sources.otlp.exports import Evaluation
from stream.sources.otlp.options import OtlpOptions
from tests.rig import DAY, HOUR, MINUTE, NOON, Rig, summed

ALWAYS = Span()


@pytest.fixture
def rig(database):
    return Rig(database).under()


def tally_of(rig, span=ALWAYS, segment=OVERALL, **changes):
    with rig.database.read() as snapshot:
        [subject] = read_subjects(snapshot, names.all_experiments(snapshot), rig.runtime.settings)
        return read_tallies(snapshot, [(replace(subject, **changes), segment, span)])[0]


def of_tally(rig, reader, *arguments, **changes):
    tally = tally_of(rig, *arguments, **changes)
    with rig.database.read() as snapshot:
        return reader(snapshot, [tally])[0]


def of_experiment(rig, reader):
    with rig.database.read() as snapshot:
        [experiment] = names.all_experiments(snapshot)
        return reader(snapshot, [experiment.id])[experiment.id]


def classes_of(rig, *arguments, **changes):
    found = of_tally(rig, read_classes, *arguments, **changes)
    return {(model, found.names[n]): list(one) for model, own in found.models.items() for n, one in own.items()}


def test_agreement_and_classes_follow_late_labels_corrections_spans_and_exclusions(rig, layout):
    draw = random.Random(1)
    rows = [
        (i, NOON - draw.randrange(200) * MINUTE, draw.choices("xyz", k=3), draw.choice(["x", "y", None]))
        for i in range(120)
    ]
    for is_corrected in (False, True):
        rig.send(*[
            {"model": model, "example_id": i, "timestamp": time, "prediction": own if is_corrected else "x",
             "segments": {"k": i % 2}}
            for i, time, said, _ in rows for model, own in zip("CAB", said, strict=True)
        ])  # fmt: skip
    rig.send(*[{"example_id": i, "label": label} for i, _, _, label in rows if label])
    rig.send(*[{"model": "A", "prediction": "x", "label": "y", "timestamp": NOON - t * MINUTE} for t in (3, 20, 70)])

    span, excluded = Span(NOON - 190 * MINUTE, NOON - 7 * MINUTE), Span(NOON - 95 * MINUTE, NOON - 31 * MINUTE)
    agreements, classes = defaultdict(Counter), defaultdict(lambda: [0, 0, 0, 0])
    classes[2, "x"], classes[2, "y"] = [1, 0, 1, 0], [0, 1, 0, 0]
    for _, time, said, label in rows:
        if span.start <= time < span.end and not excluded.start <= time < excluded.end:
            for model, own in enumerate(said, 1):
                agreements[model][f"{'same' if own == said[1] else 'differing'}_{'' if label else 'un'}labelled"] += 1
                classes[model, own][0] += 1
                if label:
                    classes[model, label][1] += 1
                    classes[model, own][2] += 1
                    classes[model, own][3] += own == label
    found = of_tally(rig, read_agreements, span, excluded=(excluded,))
    assert {model: Counter(own._asdict()) for model, own in found.items()} == {1: agreements[1], 3: agreements[3]}
    assert classes_of(rig, span, excluded=(excluded,)) == classes
    assert of_tally(rig, read_classes, Span(NOON + HOUR, NOON + DAY)) is None
    assert rig.differences() == []

    before = of_tally(rig, read_agreements)
    rig.now += 400 * DAY
    rig.prune()
    assert of_tally(rig, read_agreements) == before
    assert rig.differences() == []


@pytest.mark.parametrize("has_ids", [False, True])
def test_values_past_a_range_count_in_full_and_are_taken_back_exactly(rig, layout, has_ids):
    rig.under(metric="ms", metrics={"ms": {"range": [100, 1100], "better": "lower"}})
    values = [400, 20_000, 50, -3000.5, 1e15, 1100.0000000000002, 99.99999999999999]

    def send(values):
        rig.send(*[
            {"model": model, "scores": {"ms": value}, "segments": {"k": "v"}, "example_id": i if has_ids else None}
            for i, value in enumerate(values) for model in "AB"
        ])  # fmt: skip

    send(values)
    mean = sum((1100 - Fraction(value)) / 1000 for value in values) / len(values)
    for place in ((ALWAYS, OVERALL), (Span(NOON, NOON + HOUR), 1)):
        own = tally_of(rig, *place).events(2)
        assert (own.clipped, own.above) == (4, pytest.approx(3.1505, abs=1e-5))
        assert (own.good - own.below + own.above) / own.n == pytest.approx(float(mean), rel=1e-14)
    if has_ids:
        send([1e308, 1101, 500, 500, 500, 500, 500])
        send([500])
        own = tally_of(rig, ALWAYS, 1).events(2)
        assert (own.clipped, own.below, own.above) == (1, 0.001, 0)
    assert rig.differences() == []


@pytest.mark.parametrize("outcome", [{"correct": True}, {"scores": {"safe": 1}}, {"correct": True, "event_id": 1}])
def test_outcomes_that_name_a_user_and_no_unit_are_noticed_until_it_is_the_unit(rig, outcome):
    def send(*users):
        rig.send(*[outcome | {"model": f"m{i}", "timestamp": rig.now - MINUTE, **own} for i, own in enumerate(users)])

    def missing():
        return [(own.subject, own.n, own.latest) for own in of_experiment(rig, notices.read_notices)]

    send({"user_id": 7, "session_id": "s"}, {"user_id": "u"}, {"user_id": " ", "session_id": "s"}, {"user_id": None})
    send({"user_id": 7, "unit_id": 7}, {})
    expected = [("session_id", 1, NOON - MINUTE), ("user_id", 2, NOON - MINUTE)]
    assert missing() == expected

    rig.under(unit="user_id").now += 400 * DAY
    rig.prune()
    for user in (8, 8, 9):
        outcome = {key: value for key, value in outcome.items() if key != "event_id"}
        send({"user_id": 8}, {"user_id": user})
    assert missing() == expected
    assert tally_of(rig).of(2).units == 2


def test_a_user_is_noticed_in_mapped_kafka_records(rig):
    options = TopicOptions(fields={"correct": "ok", "user_id": "who.id"}, fixed={"model": "A"})
    lines = mapped_lines(b'{"ok": true, "who": {"id": 1}}\n{"ok": true, "session_id": "s"}', 2, options, None)
    rig.committer.commit(lambda batch: batch.add_lines(lines, np.array([NOON, NOON]), Origin("test", NOON)))
    assert [own[1:3] for own in of_experiment(rig, notices.read_notices)] == [("session_id", 1), ("user_id", 1)]


def test_the_delay_of_each_first_label_is_noted(rig):
    ages = [0, 60, 61, 2 * DAY, 100 * DAY]
    rig.send(*[{"model": m, "example_id": age, "prediction": 1, "timestamp": NOON - age} for age in ages for m in "AB"])
    for label in (0, 1):
        rig.send(*[{"example_id": own, "label": label} for own in (*ages, "unmatched")])
    found = {own.subject: own.n for own in of_experiment(rig, notices.read_notices) if own.code == "label_delays"}
    assert found == {"60": 2, "600": 1, "259200": 1, "7776000": 1}


def evaluate(rig, *evaluations, **attributes):
    def record(value, label):
        own = {"name": "toxicity", "score.value": value, "score.label": label}
        own = {f"gen_ai.evaluation.{key}": one for key, one in own.items() if one is not None}
        return Evaluation(time=0, observed=0, span="", attributes={"gen_ai.request.model": "A", **own, **attributes})

    records = [record(*one) for one in evaluations]
    rig.committer.commit(lambda batch: add_evaluations(batch, records, b"", OtlpOptions(), Origin("test", batch.now)))


def test_an_evaluation_that_names_a_user_is_noticed_unless_its_conversation_is_the_unit(rig):
    evaluate(rig, (1, None), **{"user.id": "u", "gen_ai.conversation.id": "c"})
    evaluate(rig, (1, None), (0, None), **{"session.id": "s"})
    assert of_experiment(rig, notices.read_notices) == [(notices.USERS_REPEAT, "session_id", 2, NOON, NOON)]


@pytest.mark.parametrize(
    ("evaluations", "better"),
    [
        ([(None, "Fail")], "higher"),
        ([(None, "true"), (None, "no")], None),
        ([(0.9, "fail")], None),
        ([(0.9, "fail"), (0.1, "passed"), (0.5, None)], "lower"),
        ([(0.9, "yes"), (0.1, "no")], None),
        ([(0.9, "correct"), (0.1, "incorrect"), (None, "pass")], "higher"),
        ([(0.9, "fail"), (0.1, "pass"), (0.95, "pass")], None),
        ([(0.9, "fail"), (0.1, "pass"), (None, "pass")], None),
        ([(0.5, "fail"), (0.5, "pass")], None),
        ([(0.9, None), (None, "pass")], None),
    ],
)
@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_passes_and_fails_give_a_score_its_direction(rig, evaluations, better):
    for one in evaluations:
        evaluate(rig, one)
    assert directions_of(of_experiment(rig, counted_measures)).get("toxicity") == better


@pytest.mark.parametrize("declared", [{"better": "lower"}, {"range": [1, 5]}, {"at_most": 0.5}])
@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)
def test_a_pass_is_never_the_bad_outcome(rig, declared):
    def metric():
        own = metrics_of(rig.runtime.settings.defaults)["toxicity"]
        return with_passes_good(own, of_experiment(rig, counted_measures))

    rig.under(metrics={"toxicity": declared})
    evaluate(rig, *[(None, "pass")] * 3, (None, "fail"))
    assert (tally_of(rig, metric=metric()).events(1).mean, metric().unfit) == (0.75, None)
    evaluate(rig, (0.2, None))
    assert "both as values and as a pass or fail" in metric().unfit


def test_counts_of_passes_support_no_verdict_where_lower_is_better(rig):
    rig.under(metrics={"toxicity": {"better": "lower"}})
    rig.send(summed("A", 98, 100, metric="toxicity"))
    metric = metrics_of(rig.runtime.settings.defaults)["toxicity"]
    assert "`successes`" in with_passes_good(metric, of_experiment(rig, counted_measures)).unfit
