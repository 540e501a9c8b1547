"""Numbers reach alerts, plans, explanations, Kafka mappings and data frames in their own units."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

import betawatch
from betawatch.explain.reading import read_explanation
from betawatch.results.planning import Question, make_plan
from betawatch.settings.experiment import ExperimentOptions
from tests.alerts.site import HOUR, START, Site
from tests.numbers.traffic import answers

SLOWEST = {"slowest": {"score": "latency_ms", "percentile": 95}}


@pytest.mark.parametrize(
    ("settings", "field", "before", "since"),
    [
        ({"task": "regression", "metric": "rmse"}, "prediction", 3.0, 12.0),
        ({"metrics": SLOWEST}, "scores", 115.0, 460.0),
        ({"positive": "1", "metric": "auc"}, "probability", 0.92, 0.64),
    ],
)
def test_a_model_that_turns_worse_raises_alerts_with_its_values(rig, settings, field, before, since):
    site, n, random = Site(rig.database, START + 40 * HOUR), 8000, np.random.default_rng(0)
    site.restart(**settings, floor=(3 * before + since / 8) / 3.125)
    times, y, z = START + np.arange(n) * 40 * HOUR / n, np.arange(n) % 2, random.normal(size=n)
    noise = np.where(times < START + 32 * HOUR, 1, 4)
    values = {
        "prediction": y + 3 * noise * z,
        "scores": [{"latency_ms": own} for own in noise * np.exp(4.25 + 0.3 * z)],
        "probability": expit(noise * z + 2 * y - 1),
    }
    site.send(*answers("A", field, values[field], timestamp=times, **{} if field == "scores" else {"label": y}))
    assert {"drop", "below_floor"} <= set(site.tick())
    [drop] = site.alerts("drop")
    assert (drop.details["value_before"], drop.details["value_since"]) == pytest.approx((before, since), rel=0.06)
    assert "%" not in drop.message
    with rig.database.read() as snapshot:
        [fall] = read_explanation(snapshot, "default", site.runtime.settings, site.now).models["A"].falls
    assert fall.accuracy_during == pytest.approx(since, rel=0.06)


@pytest.mark.parametrize("metric", ["mae", "rmse", "slowest", "revenue"])
def test_a_plan_does_not_depend_on_the_unit_of_measurement(metric):
    options = ExperimentOptions(metrics=SLOWEST)
    small, large = (
        make_plan(Question(size, size / 5, metric=metric, disagreement=0.05), options) for size in (2e-6, 2e6)
    )
    assert small.independent.labels == large.independent.labels
    # A z-test needs 4 (1.645 / 0.2)^2 = 270 at one look, and watching takes about four times as many.
    assert 800 < large.independent.labels < 1500 and large.tolerance == pytest.approx(1e5)


def test_a_frame_whose_labels_have_fractions_is_a_regression():
    random = np.random.default_rng(0)
    y = random.normal(0, 1e6, 300)
    frame = pl.DataFrame({"label": y, "old": y + random.normal(0, 3e5, 300), "new": y + random.normal(0, 1e5, 300)})
    answer = betawatch.compare(frame, baseline="old", challenger="new", once=True)
    assert (answer.result.metric, answer.gate.decision) == ("mae", "pass")
    assert answer.result.models["new"].mle == pytest.approx(abs(frame["new"] - y).mean())
    assert "mae (lower is better)" in repr(answer) and "<svg" in answer._repr_html_()


def test_a_model_that_always_says_zero_does_not_crowd_out_the_others():
    noise = np.random.default_rng(0).normal(size=(2, 500))
    y = np.exp(noise[0] + 3).round(2) * (np.arange(500) % 5 == 0)
    found = betawatch.compare(pl.DataFrame({"label": y, "old_pred": y + noise[1], "zero_pred": 0 * y}))
    values = {model: own.value for model, own in found.result.metrics["mae"].models.items()}
    assert values == pytest.approx({"old_pred": abs(noise[1]).mean(), "zero_pred": y.mean()})
