"""Metrics from events to the result, against published test values and independent calculations."""

import csv
import gzip

import msgspec
import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from betawatch.durations import iso
from betawatch.results.history import read_history
from betawatch.results.reading import Query
from betawatch.results.segments import read_segment_table
from betawatch.service import checkpointing
from betawatch.service.deciding import Proposal, decide
from tests.rig import HOUR, MINUTE, NOON, pairs, summed
from tests.verdicts.traffic import cells, repeated, scored

CELLS = 700, 20, 60, 220, 150, 90, 40, 8720
FRAUD = {"positive": "1", "costs": {"false_negative": 5, "false_positive": 1}}
GRADES = scored("A", g=repeated([1, 2, 3, 4, 5], [3, 5, 17, 35, 40])) + scored(
    "B", g=repeated([1, 2, 3, 4, 5], [1, 2, 7, 20, 50])
)


def log_better(rig, **query):
    return rig.comparison(**query)["evidence"]["log_better"]


def exactly(value):
    return pytest.approx(value, abs=1e-6)


def test_grades_give_the_test_values_in_their_own_units(any_rig):
    rig = any_rig.under(metrics={"g": {"range": [1, 5], "tolerance": 0.04}})
    rig.send(*GRADES)
    result, comparison = rig.result(), rig.comparison()
    a, b = result["models"].values()
    assert (result["metric"], result["tolerance"], a["successes"], a["failures"]) == ("g", 0.04, 0, 0)
    assert [a["alpha"], a["beta"], b["alpha"], b["beta"]] == exactly([205.271507, 66.646593, 165.279135, 28.333566])
    assert (comparison["confidence"], log_better(rig)) == exactly((0.996140, 1.516696))
    assert comparison["evidence"]["estimate"] == exactly(4.45 - 4.04)
    own = result["metrics"]["g"]["models"]["A"]
    assert (own["count"], own["value"]) == (100, exactly(4.04))
    assert own["interval"] == exactly(1 + 4 * stats.beta.ppf([0.025, 0.975], 205.271507, 66.646593))


def test_where_less_is_better_the_same_evidence_speaks_for_the_baseline(rig):
    rig.under(metrics={"g": {"range": [1, 5], "better": "lower"}}).send(*GRADES)
    comparison = rig.comparison()
    assert (comparison["confidence"], comparison["evidence"]["log_worse"]) == exactly((1 - 0.996140, 1.516696))
    assert comparison["difference"]["interval"][0] > 0
    assert comparison["headline"].startswith(
        "B is worse than A on g with probability 0.9961; the difference is most likely between +0."
    )


def test_paired_differences_give_the_test_value_and_the_posterior_of_their_mean(rig):
    differences = np.repeat([-0.5, -0.25, 0, 0.25, 0.5], [3, 10, 50, 27, 10])
    rig.send(
        *(
            {"model": m, "example_id": i, "scores": {"s": x}}
            for i, d in enumerate(differences)
            for m, x in (("A", 0.5), ("B", 0.5 + d))
        )
    )
    assert log_better(rig) == exactly(1.755115)
    paired, x = rig.comparison()["paired"], np.array([0, 1, *(differences + 1) / 2])
    nu = x.mean() * (1 - x.mean()) * (x.size + 1) / x.var() - 1
    posterior = stats.beta(x.mean() * nu, (1 - x.mean()) * nu)
    assert (paired["count"], paired["both"], paired["confidence"]) == (100, None, exactly(posterior.sf(0.5)))
    assert paired["difference"]["interval"] == exactly(2 * posterior.ppf([0.025, 0.975]) - 1)
    assert paired["expected_loss"] == exactly(posterior.expect(lambda p: 1 - 2 * p, ub=0.5))
    assert "metric_assumed" in rig.warnings()


def test_units_give_the_test_value(any_rig):
    rig = any_rig.under(min_events=10)
    means = {"A": [4] * 6 + [2] * 3 + [0], "B": [4] * 10 + [3] * 2}
    rig.send(
        *(
            {"model": m, "unit_id": f"{m}{i}", "correct": k < right}
            for m in means
            for i, right in enumerate(means[m])
            for k in range(4)
        )
    )
    result = rig.result()
    assert (log_better(rig), result["comparisons"][0]["per"]) == (exactly(0.345553), "unit")
    assert [(own["units"], own["successes"]) for own in result["models"].values()] == [(10, 30), (12, 46)]
    assert "each need 11 units" in rig.under(min_events=11).gate().reason


def test_class_metrics_give_the_test_values(rig):
    rig.under(**FRAUD).send(*cells(*CELLS))
    found = {name: log_better(rig, metric=name) for name in ("recall", "precision", "f1", "cost")}
    assert found == exactly({"recall": 8.188377, "precision": 7.415294, "f1": 9.925394, "cost": 12.127656})
    assert rig.comparison(metric="cost")["evidence"]["estimate"] == exactly((240 * 5 + 190 - 280 * 5 - 240) / 10_000)
    rig.under(**FRAUD, design="independent")
    assert log_better(rig, metric="f1") == exactly(3.052811)


def test_another_baseline_mirrors_every_metric(rig):
    rig.under(**FRAUD).send(*cells(*CELLS))
    for name, own in rig.result()["metrics"].items():
        [one], [other] = own["comparisons"], rig.result(baseline="B")["metrics"][name]["comparisons"]
        assert one["evidence"]["log_better"] == exactly(other["evidence"]["log_worse"])
        assert one["paired"]["confidence"] == exactly(1 - other["paired"]["confidence"])
        assert (one["paired"]["difference"]["mean"] > 0) == (own["better"] == "higher")


def test_paired_precision_gives_no_verdict_on_a_handful_of_flags(rig):
    rig.under(positive="1", metric="precision", min_events=5).send(*cells(5, 0, 20, 0, 0, 20, 0, 500))
    assert rig.comparison()["verdict"] == "insufficient_data"


def rows(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        return list(csv.DictReader(file))


def send_shuffled(rig, events):
    np.random.default_rng(0).shuffle(events)
    for start in range(0, len(events), 7000):
        rig.send(*events[start : start + 7000])


def assert_like_scikit_learn(rig, truth, flags, **more):
    (tn, fp), (fn, _) = sk.confusion_matrix(truth, flags)
    expected = {
        "recall": sk.recall_score(truth, flags),
        "precision": sk.precision_score(truth, flags),
        "f1": sk.f1_score(truth, flags),
        "false_positive_rate": fp / (fp + tn),
        "cost": (5 * fn + fp) / len(truth),
        **more,
    }
    found = {name: own["models"]["A"]["value"] for name, own in rig.result()["metrics"].items()}
    assert found == pytest.approx(expected, abs=1e-9)


def test_census_metrics_equal_scikit_learns_through_late_labels_in_any_order(rig, shared):
    said = rows(shared / "data/drift/census_ma_predictions.csv.gz")[::10]
    true = {row["id"]: row["employed"] for row in rows(shared / "data/drift/census_ma_labels.csv.gz")}
    said = [row for row in said if row["id"] in true]
    events = [{"model": "A", "example_id": row["id"], "prediction": row["prediction"]} for row in said]
    send_shuffled(rig.under(**FRAUD), events + [{"example_id": row["id"], "label": true[row["id"]]} for row in said])
    truth, flags = [int(true[row["id"]]) for row in said], [int(row["prediction"]) for row in said]
    assert_like_scikit_learn(rig, truth, flags, accuracy=sk.accuracy_score(truth, flags))


def test_a_class_of_cifar_that_is_named_afterwards_equals_scikit_learns(rig, shared):
    said = rows(shared / "data/multiclass/cifar10_test_set.csv")
    events = [{"model": "A", "example_id": i, "prediction": row["prediction"]} for i, row in enumerate(said)]
    send_shuffled(rig, events + [{"example_id": i, "label": row["label"]} for i, row in enumerate(said)])
    truth, guesses = (np.array([row[column] for row in said]) for column in ("label", "prediction"))
    rig.under(**FRAUD | {"positive": truth[0]})
    assert_like_scikit_learn(rig, truth == truth[0], guesses == truth[0], accuracy=sk.accuracy_score(truth, guesses))


def test_probabilities_give_the_brier_score_and_follow_a_changed_threshold(rig):
    random = np.random.default_rng(0)
    chance = random.random(1000).round(3)
    truth = random.random(1000) < chance
    rig.under(**FRAUD).send(
        *(
            {"model": "A", "example_id": i, "probability": p, "label": int(y)}
            for i, (p, y) in enumerate(zip(chance, truth, strict=True))
        )
    )
    assert rig.result(metric="brier")["models"]["A"]["mle"] == exactly(sk.brier_score_loss(truth, chance))
    rig.under(**FRAUD, threshold=0.8)
    assert rig.result(metric="recall")["models"]["A"]["mle"] == exactly(sk.recall_score(truth, chance >= 0.8))


def test_a_score_is_shown_unasked_and_a_clipped_value_is_counted(rig):
    rig.under(metrics={"g": {"range": [1, 5]}})
    rig.send(*({"model": "A", "correct": True, "scores": {"g": g, "ok": 0.5, "ms": 310}} for g in (3, 9)))
    result = rig.result()
    values = {name: (own["role"], own["models"]["A"]["value"]) for name, own in result["metrics"].items()}
    assert values == {"accuracy": ("main", 1), "g": ("shown", 6), "ok": ("shown", 0.5), "ms": ("shown", 310)}
    assert rig.warnings()["values_clipped"].startswith("Values of 'g' lie outside its range of 1 to 5: 1.")


def test_a_metric_that_cannot_cover_old_events_says_from_when_it_does(rig):
    rig.send(*GRADES)
    rig.now += HOUR
    rig.under(metrics={"g": {"range": [1, 5]}}).send(*scored("A", g=[2]))
    own = rig.result()["metrics"]["g"]
    assert (own["complete_from"], own["models"]["A"]["count"]) == (iso(NOON + MINUTE), 1)
    assert "metric_incomplete" in rig.warnings()


def graded_hours(seed, hours, **fields):
    random = np.random.default_rng(seed)
    return [
        {
            "model": model,
            "scores": {"g": int(random.integers(1, 6))},
            "timestamp": NOON - hour * HOUR + minute * MINUTE,
            "segments": {"k": "uv"[i % 2]},
            **{name: f"{value}{hour}.{minute}.{i}" for name, value in fields.items()},
        }
        for hour in hours
        for minute in (0, 40)
        for model in "AB"
        for i in range(24)
    ]


@pytest.mark.parametrize("ids", [{}, {"example_id": "x"}, {"unit_id": "u"}], ids=["independent", "paired", "units"])
def test_an_excluded_period_is_as_if_it_had_never_been_sent(any_rig, ids):
    rig = any_rig.under(metrics={"g": {"range": [1, 5], "better": "lower"}})
    good, broken = graded_hours(0, [40, 30, 9, 5, 4, 1], **ids), graded_hours(1, [8, 7], **ids)
    rig.send(*good, *broken, *({**event, "experiment": "clean"} for event in good))
    checkpointing.renew(rig.runtime, [1, 2])
    period = Proposal(action="exclude", start=iso(NOON - 8 * HOUR), until=iso(NOON - 6 * HOUR))
    decide(rig.runtime, rig.runtime.settings, "default", period, "test")
    for _ in range(2):
        for query in ({}, {"segment": "k=u"}, {"window": "1d"}):
            assert flat(rig.result(**query)["metrics"]) == pytest.approx(flat(rig.result("clean", **query)["metrics"]))
        checkpointing.renew(rig.runtime, [1, 2])
    with rig.database.read() as snapshot:
        for read, field in ((read_history, "points"), (read_segment_table, "segments")):
            own, clean = (read(snapshot, name, rig.runtime.settings, Query(), rig.now) for name in ("default", "clean"))
            assert flat(msgspec.to_builtins(getattr(own, field))) == pytest.approx(
                flat(msgspec.to_builtins(getattr(clean, field)))
            )
        last = read_history(snapshot, "default", rig.runtime.settings, Query(), rig.now).points[-1].comparisons["B"]
    assert last.always_valid == pytest.approx(rig.comparison()["evidence"]["interval"])
    assert last.difference.mean == pytest.approx((rig.comparison()["paired"] or rig.comparison())["difference"]["mean"])


def flat(value):
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else None
    return [value] if inner is None else [leaf for own in inner for leaf in flat(own)]


def test_settings_that_cannot_work_are_warned_of(rig):
    rig.under(split={"A": 1, "b": 1}, label_delay="45d").send(*pairs(1, 0, 0, 0))
    assert {"split_unseen", "label_delay_long"} <= rig.warnings().keys()


def test_two_models_that_disagree_on_a_segment_are_warned_of_by_its_key(rig):
    rig.send(*({"model": m, "example_id": 1, "correct": True, "segments": {"region": m}} for m in "AB"))
    assert "'region'" in rig.warnings()["segments_conflict"]


def test_a_tiny_bound_keeps_its_sign(rig):
    rig.send(summed("A", 9 * 10**10, 10**11), summed("B", 9 * 10**10 + 300_000, 10**11))
    assert "between +0.000037 and +0.00056 percentage points" in rig.comparison()["headline"]
