"""Harm that a number leaves out: failed calls, unequal traffic, rounding, and values that came as classes."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from tests.numbers.test_gate import SLOWEST, normal
from tests.numbers.traffic import answers, hours_before, scores
from tests.rig import HOUR, NOON

TOTAL = {"cost": {"per_unit": "sum"}}


def failed(n, model="B", **fields):
    return answers(model, "error", ["timeout"] * n, example_id=None, **fields)


def ranked(model, y, apart, seed, **fields):
    chances = expit(apart * y + normal(len(y), seed))
    return answers(model, "probability", chances, example_id=None, label=y, **fields)


def test_a_few_failed_calls_can_be_much_of_the_rare_class(rig):
    y = (np.arange(15_000) % 50 == 0) * 1
    rig.under(positive="1", metric="auc", label_delay=0).send(*ranked("A", y, 1, 1), *ranked("B", y, 3, 2))
    assert rig.checks() == {}
    rig.send(*failed(100, label=1))
    assert rig.checks() == {"coverage": "wait"}


def test_a_few_timeouts_can_be_much_of_the_tail(rig):
    rig.under(metric="slowest", metrics={"slowest": {"score": "latency_ms", "percentile": 99}})
    for seed, (model, usual) in enumerate((("A", 200), ("B", 150))):
        rig.send(*scores(model, "latency_ms", usual * np.exp(normal(15_000, seed) / 2)))
    assert rig.checks() == {}
    rig.send(*failed(120))
    assert rig.checks() == {"coverage": "wait"}


@pytest.mark.parametrize("broken", [{"error": "timeout"}, {"prediction": "NaN", "label": 0}])
def test_a_challenger_whose_last_calls_all_failed_waits(rig, broken):
    rig.under(task="regression", label_delay=0)
    times, common = hours_before(20, 10_000), {"example_id": None, "label": 0}
    rig.send(*answers("A", "prediction", 2 * normal(10_000), timestamp=times, **common))
    rig.send(*answers("B", "prediction", normal(9950, 1), timestamp=times[:-50], **common))
    assert rig.checks() == {}
    rig.send(*({"model": "B", "timestamp": time, **broken} for time in times[-50:]))
    assert rig.checks() == {"recent": "wait"}


def costs(models, units, times):
    """B costs 1.4 times as much for each request."""
    values = np.random.default_rng(0).exponential(10, len(units)) * np.where(models == "B", 1.4, 1)
    events = scores("", "cost", values, unit_id=units, timestamp=times)
    return [event | {"model": str(model)} for event, model in zip(events, models, strict=True)]


def test_totals_mean_nothing_where_a_users_requests_are_split(rig):
    draw = np.random.default_rng(1)
    rig.send(*costs(draw.choice(["A", "B"], 8000, p=[0.8, 0.2]), draw.integers(400, size=8000), hours_before(1, 8000)))
    assert rig.gate().decision == "fail"
    for design in ("independent", "auto"):
        assert rig.under(metrics=TOTAL, design=design).checks() == {"doubt:units_confounded": "wait"}
    assert rig.follow(rig.gate().reason).gate().decision == "fail"


def test_a_pause_is_no_saving(rig):
    units, times = np.random.default_rng(1).integers(1500, size=12_000), hours_before(6, 12_000)
    events = costs(np.where(units % 2, "B", "A"), units, times)
    rig.under(metrics=TOTAL).send(
        *(one for one in events if one["model"] == "A" or not 2 * HOUR < NOON - one["timestamp"] <= 5 * HOUR)
    )
    assert rig.checks() == {"doubt:units_confounded": "wait"}
    assert "--from 2026-06-01T07:00:00Z --until 2026-06-01T10:00:00Z" in rig.gate().reason
    rig.decide("exclude", **{"from": NOON - 5 * HOUR, "until": NOON - 2 * HOUR})
    rig.catch_up()
    assert rig.gate().decision == "fail"


@pytest.mark.parametrize("before", [0, 0.05], ids=["joins", "is ramped"])
@pytest.mark.parametrize("metric", ["slowest", "auc"])
def test_histograms_are_matched_within_the_hour_in_which_the_split_moved(rig, metric, before):
    """At half past ten B gets half of the traffic, which also turns easier."""
    n, draw = 18_000, np.random.default_rng(0)
    times = hours_before(3, n)
    is_late = times >= NOON - 1.5 * HOUR
    is_new, y = draw.random(n) < np.where(is_late, 0.5, before), (draw.random(n) < 0.3) * 1
    chances = expit((np.where(is_late, 2.5, 0.5) - 0.6 * is_new) * y + normal(n, 1))
    latency = 100 * np.exp(normal(n, 2) / 2) * np.where(is_late, 1, 3) * np.where(is_new, 1.3, 1)
    rig.under(metric=metric, metrics=SLOWEST, positive="1")
    for model, own in (("A", ~is_new), ("B", is_new)):
        common = {"probability": chances[own], "label": y[own], "timestamp": times[own]}
        rig.send(*scores(model, "latency_ms", latency[own], **common))
    assert rig.gate().decision == "fail"
    if not before:
        own, found = is_late & ~is_new, rig.comparison()["values"]["baseline"]
        expected = np.percentile(latency[own], 95) if metric == "slowest" else roc_auc_score(y[own], chances[own])
        assert found == pytest.approx(expected, rel=0.02)


def test_a_tolerance_finer_than_a_percentiles_steps_waits(rig):
    rig.under(metric="slowest", metrics={"slowest": SLOWEST["slowest"] | {"tolerance": 2}})
    rig.send(*scores("A", "latency_ms", [1029] * 20_000), *scores("B", "latency_ms", [1035] * 20_000))
    assert rig.checks().get("doubt:tolerance_fine") == "wait"


def whole_numbers(rig):
    """B is exactly right more often, and otherwise far off, with values past the limit on classes."""
    draw = np.random.default_rng(0)
    y = draw.integers(4500, 5500, 3000)
    said = {
        "A": y + draw.integers(-10, 11, 3000),
        "B": y + draw.integers(-3000, 3000, 3000) * (np.arange(3000) % 5 > 0),
    }
    for model, own in said.items():
        rig.send(*answers(model, "prediction", own, label=y))
    return {model: np.abs(own - y).mean() for model, own in said.items()}


def test_whole_numbers_past_the_limit_on_classes_are_measurements_and_keep_their_values(rig):
    errors = whole_numbers(rig)
    assert rig.checks()["doubt:task_unknown"] == "wait"
    rig.follow(rig.gate().reason).catch_up()
    found = {model: own["value"] for model, own in rig.result()["metrics"]["mae"]["models"].items()}
    assert (found, rig.gate().decision) == (pytest.approx(errors), "fail")


def test_values_that_an_earlier_release_pooled_hold_a_regression(rig):
    rig.send(*answers("C", "prediction", range(4500, 5600)))
    rig.sql("UPDATE names SET value = '' WHERE kind = 'pooled'")  # as 0.2.0 marked it
    rig.committer = rig.runtime.committer()
    whole_numbers(rig)
    assert rig.under(task="regression").checks()["doubt:values_lost"] == "wait"


def test_the_sql_view_forgets_a_huge_value_that_is_corrected_and_counts_past_a_range(any_rig):
    rig = any_rig.under(task="regression", metrics={"grade": {"range": [1, 5]}})
    rig.send(*answers("A", "prediction", [1.25, 1.5, 3e38], label=1, scores=[{"grade": own} for own in (-2, 4, 10)]))
    rig.send({"model": "A", "example_id": 2, "prediction": 1.75})
    found = dict(rig.sql("SELECT metric, value FROM metric_values WHERE metric IN ('mae', 'grade')"))
    assert found == pytest.approx({"mae": 0.5, "grade": 4})


def test_a_few_busy_users_are_named_as_the_cause_of_a_percentiles_wait(rig):
    units = np.where(np.arange(2000) % 2, -1, np.arange(2000))
    rig.under(metric="slowest", metrics=SLOWEST)
    for seed, model in enumerate("AB"):
        rig.send(*scores(model, "latency_ms", np.exp(normal(2000, seed)), unit_id=[f"{model}{own}" for own in units]))
    assert rig.gate().decision == "wait" and "Busy units" in rig.gate().reason
