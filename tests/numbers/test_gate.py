"""Verdicts and doubts on numbers without bounds, percentiles and ranks."""

import json

import numpy as np
import pytest
from scipy.special import expit, ndtr

from betawatch.explain.examples import read_examples
from tests.numbers.traffic import answers, hours_before, labels, scores
from tests.rig import HOUR, NOON, summed

SLOWEST = {"slowest": {"score": "latency_ms", "percentile": 95}}


def normal(n, seed=0):
    return np.random.default_rng(seed).normal(size=n)


def deliveries(n, error, *, labelled=slice(None), **fields):
    """B's errors are so many times A's."""
    y = np.exp(3 + normal(n) / 2).round(1)
    said = answers("A", "prediction", y + normal(n, 1), **fields)
    return said + answers("B", "prediction", y + error * normal(n, 2), **fields) + labels(y)[labelled]


def latencies(n, times, **fields):
    return [
        *scores("A", "latency_ms", 200 * np.exp(normal(n) / 2), **fields),
        *scores("B", "latency_ms", 200 * times * np.exp(normal(n, 1) / 2), **fields),
    ]


@pytest.mark.parametrize("metric", ["mae", "rmse", "mape"])
@pytest.mark.parametrize(("error", "decision"), [(0.6, "pass"), (1.05, "wait"), (10, "fail")])
def test_a_regression_is_judged_by_its_errors(rig, metric, error, decision):
    rig.under(task="regression", metric=metric).send(*deliveries(600, error))
    assert rig.gate().decision == decision
    assert "%" not in rig.gate().reason + rig.comparison()["conclusion"].partition("evidence")[0]


def test_measurements_are_a_doubt_until_the_task_is_set_and_are_then_counted_again(rig):
    rig.send(*deliveries(1200, 10))  # more values than there is room for as classes
    gate = rig.gate()
    assert gate.decision == "wait" and "task=regression" in gate.reason
    assert "classes_disjoint" not in rig.warnings()
    rig.follow(gate.reason).catch_up()
    assert rig.result()["metrics"]["mae"]["models"]["B"]["value"] == pytest.approx(10 * abs(normal(1200, 2)).mean())
    assert rig.gate().decision == "fail" and not rig.differences()


def test_numbered_classes_are_no_measurements(rig):
    y = np.arange(400) % 100
    rig.send(*answers("A", "prediction", np.where(normal(400) > 0, y, (y + 1) % 100), label=y))
    assert "task_unknown" not in rig.warnings()


@pytest.mark.parametrize("others", [0, 20])
@pytest.mark.parametrize("sent", ["NaN", "Infinity", '"-inf"', '"soon"', "true", "1e200"])
def test_what_is_no_number_is_rejected_with_its_cause(rig, sent, others):
    good = [json.dumps({"model": "A", "prediction": str(-i / 4), "label": 0}) for i in range(others)]
    bad = [f'{{"model": "A", "prediction": {sent}, "label": 1}}', f'{{"example_id": 1, "label": {sent}}}']
    receipt = rig.under(task="regression").send("\n".join([*good, *bad]).encode())
    assert receipt.accepted == others
    assert [own.reason.partition(" within")[0] for _, own in receipt.rejected] == [
        f"{field} must be a finite number" for field in ("prediction", "label")
    ]


def test_one_batch_can_hold_both_tasks_and_a_task_can_be_taken_back(rig):
    events = [
        {"experiment": name, "model": "A", "prediction": 3, "label": 3 + i % 2}
        for i in range(20)
        for name in ("default", "other")
    ]
    rig.send(events[0])
    rig.set(task="regression").send(*events)
    assert rig.result()["metrics"]["mae"]["models"]["A"]["value"] == 0.5
    assert rig.counts("other") == {"A": (10, 10, 0)}
    assert rig.set(task=None).send({"example_id": 1, "label": "cat"}).accepted == 1


def test_one_unlabelled_prediction_holds_a_regression_until_the_delay_is_stated(rig):
    rig.under(task="regression").send(*deliveries(600, 0.2, labelled=slice(1, None)))
    assert rig.checks() == {"doubt:labels_pending": "wait"}
    assert rig.set(label_delay=0).gate().decision == "pass"


@pytest.mark.parametrize("field", ["prediction", "probability"])
def test_failed_calls_have_no_error_and_no_rank_so_they_hold_the_gate(rig, field):
    rig.under(**{"task": "regression"} if field == "prediction" else {"positive": "1", "metric": "auc"})
    y, noise = np.arange(1500) % 2, normal(1500)
    said = expit(noise + 2 * y - 1)
    is_hard = abs(said - y) > 0.5
    events = answers("A", field, said, label=y) + answers("B", field, said, 1500, label=y)
    for i in is_hard.nonzero()[0].tolist():
        events[1500 + i] = {"model": "B", "example_id": 1500 + i, "error": "timeout"}
    rig.send(*events)
    assert rig.checks() == {"coverage": "wait"}


def test_mape_leaves_out_labels_of_zero_and_waits_if_they_are_many(rig):
    zeros = [{"model": model, "prediction": 50 * (model == "B"), "label": 0} for model in "AB"]
    rig.under(task="regression", metric="mape").send(*deliveries(600, 0.5), *zeros)
    assert "leaves out 2 predictions" in rig.warnings()["zero_labels"] and rig.gate().decision == "pass"
    rig.send(*zeros * 200)
    assert rig.checks() == {"doubt:zero_labels": "wait"}
    assert rig.follow(rig.gate().reason).gate().decision != "pass" and "doubt:zero_labels" not in rig.checks()


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(("model", "verdict"), [("B", "undecided"), ("A", "better")])
def test_a_disaster_beyond_the_cap_counts_against_its_model(rig, paired, model, verdict):
    rig.send(*latencies(1500, 0.7, **{"example_id": range(1500)} if paired else {}))
    assert rig.gate().decision == "pass"
    rig.send(
        *(
            own
            for m in "AB"
            for own in scores(m, "latency_ms", [1e7 if m == model else 200], example_id=[1500 if paired else m])
        )
    )
    found = rig.comparison()
    assert (found["verdict"], found["non_inferior"]) == (verdict, model == "A")
    lead = found["values"]["challenger"] - found["values"]["baseline"]
    assert abs(lead) > 6000 and found["evidence"]["estimate"] == pytest.approx(lead) == found["difference"]["mean"]
    assert 0.1 < found["confidence"] < 0.9  # it rests on one event


def test_a_disaster_is_no_evidence_for_the_other_model(rig):
    rig.send(*latencies(1500, 1.3), *scores("A", "latency_ms", [1e7]))
    assert rig.gate().decision == "wait" and rig.result()["tolerance"] < 15


@pytest.mark.parametrize(
    ("name", "old", "new"), [("latency_ms", 200, 2000), ("cost_usd", 0.002, 0.02), ("wer", 1e-8, 1e-7)]
)
def test_a_score_without_a_range_that_is_ten_times_worse_holds_the_gate(rig, name, old, new):
    rig.send(summed("A", 800, 1000), summed("B", 900, 1000), *scores("B", name, [60 * new]))
    rig.send(*scores("A", name, old * np.exp(normal(900) / 4)), *scores("B", name, new * np.exp(normal(900, 1) / 4)))
    assert rig.set(allow_selective_labels=True).checks() == {"doubt:metric_unguarded": "wait"}
    assert rig.follow(rig.gate().reason).gate().decision == "fail"


def test_a_number_of_unknown_direction_waits(rig):
    rig.send(*scores("A", "regret", 50 + normal(300)), *scores("B", "regret", 90 + normal(300)))
    assert rig.checks() == {"doubt:metric_assumed": "wait"}


def test_a_range_that_comes_after_events_without_ids_asks_for_new_ones(rig):
    rig.send(*latencies(40, 1))
    rig.set(metrics={"latency_ms": {"range": [0, 1000]}}).catch_up()
    assert rig.result()["metric"] == "latency_ms" and "Send new events" in rig.gate().reason


@pytest.mark.parametrize(("slow", "decision"), [(0.0, "pass"), (0.048, "wait"), (0.09, "fail")])
def test_a_percentile_sees_the_slow_few_behind_a_quick_many(rig, slow, decision):
    rig.under(metric="slowest", metrics=SLOWEST)
    events = latencies(4000, 0.5)
    for own in events[4000 : 4000 + round(slow * 4000)]:
        own["scores"]["latency_ms"] += 2000
    rig.send(*events)
    assert rig.gate().decision == decision


def test_a_percentile_is_compared_at_the_same_times(rig):
    """The challenger is a fifth slower, and gets most of its traffic at night, when all is quick."""
    rig.under(metric="slowest", metrics=SLOWEST)
    for seed, (time, load, sizes) in enumerate([(NOON - HOUR, 400, (9000, 1500)), (NOON, 100, (1500, 9000))]):
        for model, n, times in zip("AB", sizes, (1, 1.2), strict=True):
            rig.send(*scores(model, "latency_ms", load * times * np.exp(normal(n, seed) / 4), timestamp=time))
    result = rig.result()
    assert result["models"]["B"]["mle"] < result["models"]["A"]["mle"]
    [found] = result["comparisons"]
    assert found["verdict"] == "worse" and found["confidence"] < 0.001
    assert found["values"]["challenger"] / found["values"]["baseline"] == pytest.approx(1.2, abs=0.03)


def test_a_few_busy_users_are_little_evidence_on_a_percentile(rig):
    rig.under(metric="slowest", metrics=SLOWEST)
    rig.send(*(own | {"unit_id": f"{own['model']}{i % 5}"} for i, own in enumerate(latencies(2000, 0.5))))
    assert rig.comparison()["verdict"] == "insufficient_data" and not rig.differences()


@pytest.mark.parametrize("metric", ["auc", "average_precision"])
@pytest.mark.parametrize(("apart", "first_id", "decision"), [(2.2, 0, "pass"), (0.8, 0, "fail"), (0.8, 2000, "fail")])
def test_a_ranker_is_judged_whatever_the_scale_of_its_probabilities(rig, metric, apart, first_id, decision):
    y = (normal(2000, 1) > 0.7) * 1
    rig.under(positive="1", metric=metric).send(
        *answers("A", "probability", expit(normal(2000) + 1.5 * y), label=y),
        *answers("B", "probability", expit((normal(2000) + apart * y) / 5 - 4), first_id, label=y),
    )
    assert rig.gate().decision == decision


@pytest.mark.parametrize("metric", ["auc", "average_precision"])
def test_a_worse_ranker_does_not_pass_because_rounding_tied_the_baselines_probabilities(rig, metric):
    y = (normal(1500, 1) > 0.5) * 1
    good, poor = normal(1500) + 2 * y, normal(1500, 2) + y
    rig.under(positive="1", metric=metric).send(
        *answers("A", "probability", 0.5004 + good * 1e-5, label=y), *answers("B", "probability", expit(poor), label=y)
    )
    assert rig.checks() == {"doubt:probabilities_close": "wait"}
    rig.send(*answers("A", "probability", expit(good)))
    assert rig.gate().decision == "fail" and not rig.warnings() and not rig.differences()


def test_true_ties_between_probabilities_are_no_doubt(rig):
    y = (normal(1500, 1) > 0.5) * 1
    rig.under(positive="1", metric="auc").send(
        *answers("A", "probability", np.where(normal(1500) + y > 1, 0.7, 0.2), label=y),
        *answers("B", "probability", expit((normal(1500, 2) + 2 * y) / 50), label=y),
    )
    assert rig.gate().decision == "pass" and "probabilities_close" not in rig.warnings()


@pytest.mark.parametrize(("metric", "slow"), [("slowest", 10), ("latency_ms", 0)])
def test_a_baseline_at_zero_asks_for_a_tolerance(rig, metric, slow):
    values = 50.0 * (np.arange(1500) < slow)
    rig.under(metric=metric, metrics=SLOWEST).send(*(e for m in "AB" for e in scores(m, "latency_ms", values)))
    assert rig.gate().decision == "wait"
    assert rig.follow(rig.gate().reason.replace("NUMBER", "5")).gate().decision == "pass"


@pytest.mark.parametrize("name", ["latency_s", "duration_seconds"])
def test_a_time_in_seconds_is_no_share(rig, name):
    rig.under(metrics={name: {"better": "lower"}})
    rig.send(*scores("A", name, 0.05 + normal(1500) / 500), *scores("B", name, 0.056 + normal(1500, 1) / 500))
    assert rig.gate().decision == "fail" and "%" not in rig.gate().reason


def test_a_margin_is_in_the_metrics_own_units(rig):
    rig.under(task="regression", margins=[5]).send(*deliveries(600, 10))
    gains = abs(normal(600, 1)) - 10 * abs(normal(600, 2))
    [found] = rig.comparison(margins=[-7])["paired"]["margins"]
    assert found["confidence"] == pytest.approx(ndtr((gains.mean() + 7) / gains.std() * 600**0.5), abs=0.01)
    assert rig.comparison()["margins"] == [{"margin": 5, "confidence": pytest.approx(0, abs=1e-6)}]


def test_the_standard_error_of_a_paired_auc_is_delongs(rig):
    y, common = (normal(3000, 1) > 0) * 1, normal(3000)
    both = [common + normal(3000, seed) + y for seed in (2, 3)]
    rig.under(positive="1", metric="auc")
    rig.send(
        *(e for model, x in zip("AB", both, strict=True) for e in answers(model, "probability", expit(x), label=y))
    )
    a, b = (x[y == 1, None] > x[y == 0] for x in both)
    error = np.sqrt(sum((own := b.mean(axis) - a.mean(axis)).var() / len(own) for axis in (0, 1)))
    low, high = rig.comparison()["paired"]["difference"]["interval"]
    assert (high - low) / 2 == pytest.approx(1.96 * error, rel=0.03)


def test_units_of_different_sizes_wait_until_per_unit_says_how_they_add_up(rig):
    """B sells dearer things, and half as many."""
    for model, price, orders in (("A", 10, 4), ("B", 13, 2)):
        users = [f"{model}{i // orders}" for i in range(400 * orders)]
        rig.send(*scores(model, "revenue", price + normal(len(users)), unit_id=users))
    assert rig.checks() == {"doubt:per_unit_unknown": "wait"}
    assert rig.follow(rig.gate().reason).gate().decision == "fail"
    assert rig.set(metrics={"revenue": {"per_unit": "mean"}}).gate().decision == "pass"


def test_a_segment_with_far_larger_errors_fails_the_gate(rig):
    events = deliveries(2000, 0.3, segments=[{"city": "Oslo" if i % 20 else "Lima"} for i in range(2000)])
    for own in events[2000:4000:20]:
        own["prediction"] += 4
    rig.under(task="regression").send(*events)
    assert rig.checks() == {"segment:city=Lima": "fail"}


@pytest.mark.parametrize("metric", ["mae", "slowest"])
def test_a_challenger_that_has_turned_worse_is_held(rig, metric):
    n, is_late = 6000, np.arange(6000) >= 5800
    rig.under(task="regression", metric=metric, metrics=SLOWEST)
    for seed, (model, x) in enumerate([("A", 1.0), ("B", np.where(is_late, 1.8, 0.4))]):
        x = x * np.exp(normal(n, seed) / 4)
        said = answers(model, "prediction", x, seed * n, label=0, timestamp=hours_before(12, n))
        rig.send(*(own | {"scores": {"latency_ms": 100 * own["prediction"]}} for own in said))
    assert rig.checks()["recent"] == "wait"


def test_the_failing_examples_are_the_largest_errors(rig):
    events = deliveries(300, 1)
    events[300 + 7]["prediction"] = -250.25
    rig.under(task="regression", metric="rmse").send(*events)
    with rig.database.read() as snapshot:
        found = read_examples(snapshot, "default", rig.runtime.settings, model="B").examples
    label = events[600 + 7]["label"]
    assert (found[0].example_id, found[0].prediction, found[0].label) == ("7", "-250.25", f"{label:g}")
    assert found[0].score == pytest.approx(label + 250.25) and min(own.score for own in found) > 0.8
