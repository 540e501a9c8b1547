"""Failed calls, probes and outages that tilt a comparison of models with traffic of their own."""

import math
import random

import pytest

from tests.rig import HOUR, MINUTE, summed
from tests.verdicts.test_all_events import answers


def sampled(model, failed, accuracy):
    """Of 20,000 calls, every failed one is sent, and a tenth of the others are graded."""
    graded = (20_000 - failed) // 10
    ungraded = [{"model": model, "scores": {"length": 0.5}}] * (20_000 - failed - graded)
    return [
        *[{"model": model, "error": "timeout"}] * failed,
        summed(model, round(graded * accuracy), graded),
        *ungraded,
    ]


@pytest.mark.parametrize(("flaky", "steady", "as_counted"), [("A", "B", "pass"), ("B", "A", "fail")])
def test_failed_calls_do_not_outweigh_a_graded_sample(rig, flaky, steady, as_counted):
    rig.under(allow_selective_labels=True).send(*sampled(flaky, 300, 0.92), *sampled(steady, 20, 0.87))
    assert rig.checks()["doubt:errors_overweighted"] == "wait"
    assert f"about {100 * (0.92 * 0.985 - 1812 / 2270):.1f} points too low" in rig.gate().reason
    assert rig.gate(accept=["errors_overweighted"]).decision == as_counted


def test_failed_calls_that_both_models_have_alike_hold_nothing(rig):
    rig.send(*sampled("A", 100, 0.87), *sampled("B", 100, 0.92))
    assert rig.gate().decision == "pass"


def test_failed_calls_that_hide_a_lead_are_named_before_there_is_a_verdict(rig):
    rig.send(*sampled("A", 20, 0.87), *sampled("B", 200, 0.93))
    assert "Every failed call of 'B'" in rig.gate().reason


def falling_back(first, second, right):
    """The first model fails on the hard tenth of its requests, which the second then answers."""
    own = [*answers(first, right, 9000, first), *answers(second, 8550 + 200, 10_000, second)]
    return [*own, *answers(first, 0, 1000, "hard"), *answers(second, 200, 1000, "hard")]


def test_a_baseline_that_takes_over_failed_calls_does_not_look_worse_for_it(rig):
    rig.send(*falling_back("B", "A", 8280))  # on their own traffic, 82.8% against 87.5%
    assert rig.checks() == {"doubt:pairs_selective": "wait"}


def test_a_challenger_that_takes_over_failed_calls_does_not_fail_for_it(rig):
    rig.send(*falling_back("A", "B", 8550))  # 87.5% against 85.5%
    assert (rig.gate().decision, rig.gate(accept=["pairs_selective"]).decision) == ("wait", "fail")


def test_a_challenger_whose_failures_were_retried_still_fails(rig):
    rig.send(*falling_back("B", "A", 7000))
    assert rig.gate().decision == "fail"


def test_a_probe_does_not_make_up_for_a_lost_class(rig):
    for model, found, alarms in (("A", 160, 250), ("B", 60, 30)):
        cells = [(1, 1)] * found + [(1, 0)] * (200 - found) + [(0, 1)] * alarms + [(0, 0)] * (6000 - alarms)
        users = ({"unit_id": f"{model}{i}", "label": y, "prediction": x} for i, (y, x) in enumerate(cells))
        rig.send(*({"model": model, **own} for own in users))
    rig.send(*[{"model": "B", "unit_id": "probe", "label": 1, "prediction": 1}] * 600)
    assert rig.checks() == {"classes": "wait"}


def latency(chance, model, is_down):
    return {"scores": {"ms": chance.lognormvariate(5, 0.3) * (1.3 if model == "B" else 10 if is_down else 1)}}


def ranking(chance, model, is_down):
    label, skill = int(chance.random() < 0.4), 1.3 if model == "B" else 0 if is_down else 1.8
    return {"label": label, "probability": 1 / (1 + math.exp(1 - chance.gauss(label * skill, 1)))}


P95 = {"metric": "p95", "metrics": {"p95": {"score": "ms", "percentile": 95, "better": "lower"}}}


@pytest.mark.parametrize(
    ("settings", "draw", "step", "period"),
    [
        (P95, latency, MINUTE, "12:01:00Z and 2026-06-01T12:03"),
        (P95, latency, HOUR, "13:00:00Z and 2026-06-01T15:00"),
        ({"metric": "auc", "positive": "1"}, ranking, MINUTE, "12:01:00Z and 2026-06-01T12:03"),
    ],
)
def test_an_outage_of_the_baseline_does_not_carry_a_percentile_or_a_rank(rig, settings, draw, step, period):
    rig.under(**settings)
    chance = random.Random(1)
    for i in range(6):
        rig.now += step * bool(i)
        rig.send(*({"model": model, **draw(chance, model, i in (1, 2))} for model in "AB" * 600))
    assert rig.checks() == {"outage": "wait"}
    assert period in rig.gate().reason
