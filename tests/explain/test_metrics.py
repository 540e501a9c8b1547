"""`explain` on metrics other than accuracy, on units, and without excluded periods."""

import numpy as np
import pytest
from scipy import stats

from betawatch.explain.onset import find_falls
from betawatch.service.deciding import Proposal, decide
from tests.explain.test_commands import run
from tests.web.rig import HOUR, NOON, Api, counts, scratch_database

LATENCY = {"ms": {"range": [0, 2000], "better": "lower"}}


@pytest.fixture
def opened(tmp_path):
    with scratch_database(tmp_path) as database:
        yield lambda **defaults: Api(database, defaults=defaults)


def test_a_latency_is_explained_in_its_own_units_and_less_wins(opened, tmp_path):
    api, random, slow = opened(metrics=LATENCY), np.random.default_rng(0), []
    for back in range(12):
        means = {("a", "DE"): 300, ("a", "FR"): 300, ("b", "DE"): 600 if back < 3 else 300, ("b", "FR"): 240}
        for (model, country), mean in means.items():
            values = random.gamma(9, mean / 9, 100).round().tolist()
            slow += values * ((model, country) == ("b", "DE"))
            own = {"model": model, "correct": 1, "segments": {"country": country}, "timestamp": NOON - back * HOUR}
            api.send([{**own, "scores": {"ms": value}} for value in values])
    assert api.get("/v1/explain")["models"]["b"]["risks"] == []
    found = api.get("/v1/explain", metric="ms", given="country=DE")
    own, [contrast] = found["models"]["b"], found["comparisons"]
    [risk], [fall] = own["risks"], own["falls"]
    assert (found["metric"], found["better"], own["successes"], found["models"]["a"]["falls"]) == (
        "ms",
        "lower",
        2400,
        [],
    )
    assert (risk["segment"], risk["count"], risk["value"]) == (
        "country=DE",
        1200,
        pytest.approx(np.mean(slow), abs=0.02),
    )
    assert risk["value_interval"] == pytest.approx(stats.norm(np.mean(slow), stats.sem(slow)).interval(0.95), abs=2)
    assert (risk["value_elsewhere"], own["given"]["value"]) == pytest.approx((240, 375), rel=0.03)
    assert fall["start"] == "2026-01-01T10:00:00Z"
    assert (fall["accuracy_before"], fall["accuracy_now"]) == pytest.approx((270, 420), rel=0.03)
    assert [[one["segment"] for one in contrast[side]] for side in ("wins", "losses")] == [
        ["country=FR"],
        ["country=DE"],
    ]
    assert contrast["wins"][0]["difference"]["mean"] == pytest.approx(-60, abs=8)
    (tmp_path / "c.toml").write_text('defaults.metrics.ms = { range = [0, 2000], better = "lower" }')
    text = run("explain", "--metric", "ms", "--db", api.runtime.database.path, "--config", tmp_path / "c.toml")
    assert "Its ms has risen (probability >0.9999) from 27" in text
    assert "choose from 'accuracy', 'ms'" in api.get("/v1/explain", 404, metric="sm")["reason"]


def test_recall_finds_the_segment_that_accuracy_hides_and_keeps_the_classes(opened):
    api = opened(positive="1", metric="recall")
    for country, caught in (("DE", 10), ("FR", 45)):
        cells = {(1, 1): caught, (1, 0): 50 - caught, (0, 1): caught, (0, 0): 950 - caught}
        own = {"model": "a", "segments": {"country": country}}
        api.send([{**own, "label": y, "prediction": p} for (y, p), n in cells.items() for _ in range(n)])
    own = api.get("/v1/explain")["models"]["a"]
    assert [(one["segment"], one["count"], one["value"]) for one in own["risks"]] == [("country=DE", 50, 0.2)]
    assert (own["value"], own["classes"][0]["name"], own["classes"][0]["recall"]["mle"]) == (0.55, "1", 0.55)
    assert api.get("/v1/explain", metric="accuracy")["models"]["a"]["risks"] == []


@pytest.mark.parametrize(("field", "listed"), [("user", ["k=0"]), ("unit_id", [])])
def test_one_unlucky_user_does_not_condemn_a_segment(opened, field, listed):
    api = opened()
    users = [(model, k, i) for model in "ab" for k in range(2) for i in range(40)]
    for model, k, i in users:
        own = {"model": model, "segments": {"k": k}, field: f"{model}{k}{i}"}
        api.send([{**own, "correct": j % 5 > 0 and (model, k, i) != ("b", 0, 0)} for j in range(5 if i else 300)])
    found = api.get("/v1/explain")
    assert [one["segment"] for one in found["models"]["b"]["risks"]] == listed
    assert [one["segment"] for one in found["comparisons"][0]["losses"]] == listed


@pytest.mark.parametrize("shared", [True, False])
@pytest.mark.parametrize(("lead", "is_same"), [(0.0, True), (0.02, False)])
def test_the_probability_of_being_the_same_sees_how_little_scores_vary(opened, shared, lead, is_same):
    api, random = opened(), np.random.default_rng(0)
    for model, mean in (("a", 0.5), ("b", 0.5 + lead)):
        ids = np.arange(1000) + 1000 * (model == "b" and not shared)
        scores = zip(ids.tolist(), random.normal(mean, 0.05, 1000).tolist(), strict=True)
        api.send([{"model": model, "example_id": i, "scores": {"s": score}} for i, score in scores])
    assert api.get("/v1/explain")["comparisons"][0]["prob_same"] == pytest.approx(float(is_same), abs=0.15)


def test_steady_skewed_scores_seldom_show_a_fall():
    def has_fall(random):
        x = 1 - np.minimum(random.lognormal(-4, 1.2, (100, 30)), 1)
        good, squares, cubes = ((x**k).sum(axis=1) for k in (1, 2, 3))
        rows = np.column_stack([np.arange(100) * HOUR, good, 30 - good, np.full(100, 30), squares, cubes])
        return bool(find_falls(rows, 0.95, HOUR, 0))

    assert sum(has_fall(np.random.default_rng(seed)) for seed in range(100)) <= 5


def test_an_excluded_outage_is_neither_a_fall_nor_a_risk(opened):
    api = opened()
    for back in range(10):
        for country, right in (("DE", 300 if back == 4 else 900), ("FR", 900)):
            api.send([counts("a", right, 1000 - right, timestamp=NOON - back * HOUR, segments={"country": country})])
    before = api.get("/v1/explain")["models"]["a"]
    period = Proposal(action="exclude", start=NOON - 4 * HOUR, until=NOON - 3 * HOUR)
    decide(api.runtime, api.runtime.settings, "default", period, "")
    found = api.get("/v1/explain")
    after = found["models"]["a"]
    assert [(len(one["falls"]), len(one["risks"])) for one in (before, after)] == [(1, 1), (0, 0)]
    assert (after["value"], found["notes"]) == (0.9, ["Excluded periods are left out."])
