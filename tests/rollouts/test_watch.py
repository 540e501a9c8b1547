"""What a rollout does about harm that its metric does not show, or shows late."""

import numpy as np
import pytest

from tests.numbers.traffic import answers, scores
from tests.rollouts.team import Rollers
from tests.web.rig import DAY, HOUR, MINUTE, counts, scratch_database


@pytest.fixture
def team_with(tmp_path):
    with scratch_database(tmp_path) as database:
        yield lambda **defaults: Rollers(database, defaults=defaults)


def errors(model, n, size=1.0, seed=0, **fields):
    return answers(
        model, "prediction", size * np.random.default_rng(seed).normal(size=n), example_id=None, label=0, **fields
    )


def failed(n, **fields):
    return answers("v2", "error", ["timeout"] * n, example_id=None, **fields)


def after(team, events, seconds=2 * MINUTE):
    team.now += seconds
    team.send(events)
    return team.tick()[0]


def forced(team, **fields):
    team.start(**fields)
    after(team, errors("v1", 2, unit_id=[-1, -2] if fields else None) + errors("v2", 1, unit_id=-3 if fields else None))
    team.decide("promote", model="v2", force=True)
    return team


@pytest.mark.parametrize(
    ("good", "bad", "settings", "state"),
    [
        (98, 2, {}, "ramping"),
        (60, 40, {}, "rolled_back"),
        (60, 40, {"allow_selective_labels": True}, "ramping"),
        (0, 100, {"allow_selective_labels": True}, "rolled_back"),
    ],
)
def test_a_regression_whose_calls_fail_is_taken_back(team_with, good, bad, settings, state):
    team = team_with(task="regression", **settings)
    team.start()
    assert after(team, errors("v1", 1900) + errors("v2", good) + failed(bad)) == state


@pytest.mark.parametrize(("users", "state"), [(1, "ramping"), (60, "rolled_back")])
def test_one_users_retries_are_one_failure(team_with, users, state):
    team = team_with(task="regression")
    team.start(by="unit")
    served = errors("v1", 1900, unit_id=range(1900)) + errors("v2", 40, unit_id=range(2000, 2040))
    assert after(team, served + failed(60, unit_id=3000 + np.arange(60) % users)) == state


def test_failed_calls_need_not_wait_for_their_labels(team_with):
    team = team_with(label_delay="1d")
    team.start()
    assert after(team, answers("v1", "prediction", ["cat"] * 1900) + failed(100)) == "rolled_back"


def test_a_late_turn_among_users_who_come_back_is_rolled_back(team_with):
    team = forced(team_with(task="regression"), by="unit")

    def hour(number, size):
        old = errors("v1", 150, 1.0, number, unit_id=range(150))
        return after(team, old + errors("v2", 2850, size, 99 + number, unit_id=range(150, 3000)), HOUR)

    assert {hour(number, 0.8) for number in range(8)} == {"watching"}
    assert "rolled_back" in (hour(number, 2.0) for number in range(8, 11))


def test_a_late_turn_of_a_percentile_that_the_holdback_cannot_prove_holds_the_watch(team_with):
    slowest = {"score": "latency_ms", "percentile": 95}
    team = forced(team_with(task="regression", metric="slowest", metrics={"slowest": slowest}), by="unit", watch="6h")
    for hour in range(8):
        latency = 200 * np.exp(np.random.default_rng(hour).normal(size=1000) / 3)
        old = scores("v1", "latency_ms", latency[:50], unit_id=range(50))
        new = scores("v2", "latency_ms", latency[50:] * (3 if hour > 3 else 1), unit_id=range(50, 1000))
        state = after(team, old + new, HOUR)
    assert (state, team.rollout["held"]) == ("watching", True) and "far worse" in team.rollout["reason"]


def test_a_watch_that_has_gone_blind_is_held_until_the_old_model_is_retired(team):
    team.promoted().serve()
    assert after(team, [counts("v1", 900, 100)], DAY) == "watching"
    assert team.rollout["held"] and "the newest scored event of 'v2'" in team.rollout["reason"]
    team.decide("retire", model="v1")
    assert team.standing() == ("done", {"v2": 1})


def test_a_class_that_is_lost_after_the_promotion_holds_the_watch(team):
    team.promoted(watch="1h")
    labels = (np.arange(2000) % 20 == 0) * 1
    old = answers("v1", "prediction", labels, example_id=None, label=labels)
    new = answers("v2", "prediction", 0 * labels, example_id=None, label=labels) * 19
    team.patch(tolerance=0.1)
    assert after(team, old + new, 2 * HOUR) == "watching"
    assert team.rollout["held"] and "finds 0 of 1,900" in team.rollout["reason"]
