"""Each value against scikit-learn's or NumPy's, through late labels, duplicates and corrections."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor

from betawatch.results.history import read_history
from betawatch.results.reading import Query
from tests.numbers.traffic import answers, hours_before, labels, scores, send_shuffled
from tests.rig import HOUR, NOON

ERRORS = {
    "mae": metrics.mean_absolute_error,
    "rmse": metrics.root_mean_squared_error,
    "mape": metrics.mean_absolute_percentage_error,
}
RANKS = {"auc": metrics.roc_auc_score, "average_precision": metrics.average_precision_score}


def value(result, metric, model):
    return result["metrics"][metric]["models"][model]["value"]


def history(rig, **query):
    with rig.database.read() as snapshot:
        return read_history(snapshot, "default", rig.runtime.settings, Query(**query), rig.now, resolution="2h").points


def parts(times, groups):
    """Queries, and the events that each is about."""
    return [({}, times > 0), ({"window": "2h"}, times >= NOON - 2 * HOUR), ({"segment": "g=1"}, groups == 1)]


def in_groups(groups):
    return [{"g": str(own)} for own in groups]


def test_errors_on_the_diabetes_set_are_scikit_learns(any_rig):
    rig, (x, y) = any_rig.under(task="regression"), load_diabetes(return_X_y=True)
    models = {"A": LinearRegression().fit(x, y).predict(x), "B": KNeighborsRegressor().fit(x, y).predict(x)}
    times, groups = hours_before(6, len(y)), (x[:, 1] > 0) * 1
    rig.send(*[own | {"timestamp": NOON - 7 * HOUR} for own in labels(y[:50] * 1e9)])  # to be corrected
    events = labels(y) + labels(y[:99])
    for name, own in models.items():
        events += answers(name, "prediction", own, timestamp=times, segments=in_groups(groups))
    send_shuffled(rig, events)

    for query, chosen in parts(times, groups):
        result = rig.result(**query)
        assert (result["metric"], list(result["metrics"])) == ("mae", list(ERRORS))
        for metric, error in ERRORS.items():
            expected = [error(y[chosen], own[chosen]) for own in models.values()]
            assert [value(result, metric, name) for name in models] == pytest.approx(expected, rel=1e-9)
            [comparison] = result["metrics"][metric]["comparisons"]
            assert list(comparison["values"].values()) == pytest.approx(expected, rel=1e-9)
            assert comparison["paired"]["difference"]["mean"] == pytest.approx(expected[1] - expected[0], rel=1e-6)
            assert result["metrics"][metric]["tolerance"] == pytest.approx(0.05 * expected[0])
            assert not result["metrics"][metric]["percent"]
    last = history(rig, metric="rmse")[-1].models["B"]
    assert last.cumulative.value == pytest.approx(ERRORS["rmse"](y, models["B"]))
    assert rig.sql("SELECT value FROM metric_values WHERE model = 'A' AND metric = 'mae'") == [
        (pytest.approx(ERRORS["mae"](y, models["A"]), rel=1e-6),)
    ]
    assert not rig.differences()


@pytest.mark.parametrize("size", [1e-9, 1.0, 1e12])
def test_numbers_of_any_size_and_sign_keep_their_means_sums_and_percentiles(rig, size):
    entries = {
        "mean": {"score": "x", "better": "higher"},
        "total": {"score": "x", "better": "higher", "per_unit": "sum"},
        "p95": {"score": "x", "better": "lower", "percentile": 95},
        "p10": {"score": "x", "better": "lower", "percentile": 10},
    }
    rig.under(metric="mean", metrics=entries)
    random = np.random.default_rng(1)
    x = size * (random.pareto(1.5, 3000) - 0.3) * (random.random(3000) < 0.8)
    users = random.integers(0, 700, len(x))
    rig.send(*scores("A", "x", x[:40] * 1e3, example_id=range(40), unit_id=users[:40], timestamp=NOON - 1))
    send_shuffled(rig, scores("A", "x", x, example_id=range(len(x)), unit_id=users))

    result, by_user = rig.result(), [x[users == user] for user in np.unique(users)]
    assert value(result, "mean", "A") == pytest.approx(np.mean([own.mean() for own in by_user]), rel=1e-8)
    assert value(result, "total", "A") == pytest.approx(x.sum() / len(by_user), rel=1e-8)
    assert [value(result, name, "A") for name in ("p95", "p10")] == pytest.approx(np.percentile(x, [95, 10]), rel=0.004)
    assert not rig.differences()


def test_a_percentile_is_that_of_each_window_segment_and_point_without_excluded_periods(rig):
    rig.under(metric="p95", metrics={"p95": {"score": "latency_ms", "percentile": 95}})
    random = np.random.default_rng(2)
    times, groups = hours_before(6, 2400), random.integers(0, 2, 2400)
    x = random.lognormal(5 + groups + (times - NOON) / HOUR / 3, 0.5)
    rig.send(*scores("A", "latency_ms", x, timestamp=times, segments=in_groups(groups)))

    for query, chosen in parts(times, groups):
        assert value(rig.result(**query), "p95", "A") == pytest.approx(np.percentile(x[chosen], 95), rel=0.004)
    second = history(rig)[1].models["A"]
    expected = np.percentile(x[800:1600], 95), np.percentile(x[:1600], 95)
    assert (second.bucket.value, second.cumulative.value) == pytest.approx(expected, rel=0.004)
    rig.decide("exclude", **{"from": str(NOON - 4 * HOUR), "until": str(NOON - 2 * HOUR)})
    assert value(rig.result(), "p95", "A") == pytest.approx(np.percentile([x[:800], x[1600:]], 95), rel=0.004)


@pytest.mark.parametrize(("prevalence", "spread"), [(0.03, 2.0), (0.9, 0.05), (0.4, 25.0)])
def test_auc_and_average_precision_are_scikit_learns(rig, prevalence, spread):
    rig.under(positive="1", metric="auc")
    random = np.random.default_rng(3)
    y, times, groups = (random.random(3000) < prevalence) * 1, hours_before(6, 3000), random.integers(0, 2, 3000)
    a = 1 / (1 + np.exp(-spread * (random.normal(1.5 * y) - 2)))
    models = {"A": a, "B": (a + random.random(3000)).round(1) / 2}  # with many ties
    events = labels(y)
    for name, own in models.items():
        events += answers(name, "probability", own, timestamp=times, segments=in_groups(groups))
    send_shuffled(rig, events)

    for query, chosen in parts(times, groups):
        result = rig.result(**query)
        for metric, rank in RANKS.items():
            expected = [rank(y[chosen], own[chosen]) for own in models.values()]
            assert [value(result, metric, name) for name in models] == pytest.approx(expected, abs=0.001)
            assert list(result["metrics"][metric]["comparisons"][0]["values"].values()) == pytest.approx(
                expected, abs=0.001
            )
            assert (result["metrics"][metric]["tolerance"], result["metrics"][metric]["percent"]) == (0.01, False)
    assert rig.result()["metrics"]["auc"]["models"]["A"]["count"] == 3000
    assert not rig.differences()


def test_the_census_models_ranks_are_scikit_learns(rig, shared):
    said, truth = (pl.read_csv(shared / f"data/drift/census_ma_{name}.csv.gz") for name in ("predictions", "labels"))
    said, y = said[::60], truth.join(said[::60], "id", maintain_order="right")["employed"].to_numpy()
    # The file has classes only, so the probabilities are those of a model that also knows the year and the last answer.
    x = np.column_stack([said["prediction"], said["year"] - 2015, np.roll(y, 1), said["id"] / said["id"].max()])
    p = LogisticRegression().fit(x, y).predict_proba(x)[:, 1]
    send_shuffled(rig.under(positive="1"), answers("A", "probability", p) + labels(y))
    for metric, rank in RANKS.items():
        assert value(rig.result(), metric, "A") == pytest.approx(rank(y, p), abs=0.001)
