import json

import numpy as np
import pytest
from typer.testing import CliRunner

from betawatch.cli.main import build
from betawatch.errors import BadInput
from betawatch.results.planning import Question, make_plan
from betawatch.settings.experiment import ExperimentOptions
from tests.web.rig import HOUR, NOON, Api, counts, scratch_database

BETS = np.tanh(np.array([0, *2.0 ** np.arange(1, -11, -1)]) / 2)
WEIGHTS = np.array([1, 4, 10, 17, 21, 21, 13, 6, 3, 2, 1, 0.5, 0.5]) / 100


def run(*arguments):
    return CliRunner().invoke(build(("explain", "plan")), list(map(str, arguments)), catch_exceptions=False).stdout


@pytest.fixture
def api(tmp_path):
    with scratch_database(tmp_path) as database:
        yield Api(database)


def test_explain_tells_where_and_since_when_in_words_and_as_json(api):
    for back in range(6):
        for country, wrong in (("FR", 100), ("\x1b[2JDE", 400 if back < 2 else 100)):
            own = {"segments": {"country": country, "device": "ios"}, "timestamp": NOON - back * HOUR}
            api.send([counts("a", 900, 100, **own), counts("b", 1000 - wrong, wrong, **own)])
    api.send([{"model": "b", "prediction": None, "label": "cat"}])
    arguments = ["explain", "--model", "b", "--given", "country=FR", "--given", "device=tv"]
    arguments += ["--db", api.runtime.database.path]
    text = " ".join(run(*arguments).split())
    for said in (
        "b is wrong on 1,801 of 12,001",
        "The likeliest start is 2026-01-01T11:00:00Z",
        "Given country=FR and device=tv, its risk of an error is 10.01%. Never seen, and so left out: device=tv.",
        "count twice",
        "country=\\x1b[2JDE 1,200 6,000",
        "cat (no answer) 1",
        "Where b loses to a:",
    ):
        assert said in text
    assert json.loads(run(*arguments, "--json")) == api.get("/v1/explain", model="b", given=["country=FR", "device=tv"])


def test_plan_is_the_same_on_the_command_line_and_over_http(api):
    asked = {"accuracy": 0.9, "difference": 0, "share": 0.05, "require": "non-inferior", "tolerance": 0.02}
    flags = [f"--{key}={value}" for key, value in asked.items()]
    found = api.get("/v1/plan", **asked)
    assert json.loads(run("plan", *flags, "--json")) == found
    assert found["independent"]["challenger_labels"] == pytest.approx(found["independent"]["labels"] * 0.05, abs=1)
    assert found["paired"][-1]["disagreement"] == pytest.approx(2 * 0.9 * 0.1)
    assert "is no more than 2 points worse than a baseline at 90.00%" in run("plan", *flags)


def test_a_paired_plan_is_near_the_simulated_median(api):
    [planned] = api.get("/v1/plan", accuracy=0.9, difference=0.02, disagreement=0.06)["paired"]
    steps = np.random.default_rng(0).multinomial(20, [0.02, 0.04, 0.94], (1000, 100)).cumsum(axis=1)
    logs = steps[..., :1] * np.log1p(-BETS) + steps[..., 1:2] * np.log1p(BETS)
    decided = np.exp(logs) @ WEIGHTS >= 20
    labels = np.where(decided.any(axis=1), (decided.argmax(axis=1) + 1) * 20, np.inf)
    assert planned["labels"] == pytest.approx(np.median(labels), rel=0.1)


def test_a_plan_follows_a_declared_effect_and_a_relative_tolerance():
    question = Question(accuracy=0.98, difference=0, disagreement=0.01, require="non-inferior")
    plain, declared = (
        make_plan(question, ExperimentOptions(relative_tolerance=0.1, expected_difference=one)) for one in (None, 0)
    )
    assert (plain.tolerance, declared.expected_difference) == (0.002, 0)
    assert declared.independent.labels < 0.85 * plain.independent.labels


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--accuracy 90 --difference 1", "accuracy"),
        ("--accuracy 0.9 --difference 0.2", "from 0 to 1"),
        ("--accuracy 0.9 --difference 0", "needs a difference above 0"),
        ("--accuracy 0.9 --difference 0.01 --disagreement 0.5", "at most 0.19"),
        ("--accuracy 0.9 --difference 0.01 --share 5", "share must be from 0.0001"),
        ("--accuracy 0.9 --difference 0.01 --require best", "better or non-inferior"),
    ],
)
def test_a_plan_that_cannot_be_says_why(flags, cause):
    with pytest.raises(BadInput, match=cause):
        run("plan", *flags.split())


def test_a_plan_for_a_score_is_near_the_simulated_median():
    """A cost that is better when lower: 0.02 against 0.018 of a range of 0.05, with a deviation of 0.01."""
    options = ExperimentOptions(metric="spend", metrics={"spend": {"range": [0, 0.05], "better": "lower"}})
    found = make_plan(Question(accuracy=0.02, difference=0.002, deviation=0.01), options)
    assert (found.metric, found.challenger, found.tolerance) == pytest.approx(("spend", 0.018, 0.0005))

    random, planned = np.random.default_rng(0), found.paired[-1]
    assert planned.correlation == pytest.approx(0, abs=0.01)
    costs = [random.beta(5 * mean, 5 * (1 - mean), (400, 2000)) for mean in (0.4, 0.36)]  # a deviation of 0.2
    gains = (costs[0] - costs[1])[..., None]
    decided = np.exp(np.log1p(BETS * gains).cumsum(axis=1)) @ WEIGHTS >= 20
    labels = np.where(decided.any(axis=1), decided.argmax(axis=1) + 1, np.inf)
    assert planned.labels == pytest.approx(np.median(labels), rel=0.15)
    # Two labels make a pair, and small blocks leave a few of them unmatched.
    assert 2 < found.independent.labels / np.median(labels) < 2.6


def test_a_plan_for_a_class_metric_counts_only_its_examples():
    def planned(metric, value):
        return make_plan(Question(accuracy=value, difference=0.02, metric=metric), ExperimentOptions())

    assert planned("false_positive_rate", 0.25).independent == planned("accuracy", 0.75).independent
    assert planned("f1", 0.8).paired == []
