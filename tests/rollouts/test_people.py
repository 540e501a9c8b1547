"""What people may ask of a rollout, and what their other decisions do to it."""

import pytest

from betawatch.durations import iso
from tests.web.rig import HOUR, MINUTE


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"steps": [5, 25]}, "steps: each is a larger share"),
        ({"steps": [0.5, 0.25]}, "steps: each is a larger share"),
        ({"steps": [0.5, 1]}, "below 100%"),
        ({"steps": [0]}, "above 0%"),
        ({"steps": []}, "steps:"),
        ({"holdback": 0.6}, "holdback must be from 0% to the 50%"),
        ({"step_time": "soon"}, "step_time: 'soon' is not a duration"),
        ({"step_time": "7d"}, "give a `timeout`"),
        ({"watch": -1}, "watch:"),
        ({"timeout": "0"}, "timeout:"),
        ({"by": "user"}, "'unit' or 'request'"),
        ({"require": "best"}, "'non-inferior' or 'better'"),
        ({"model": " "}, "start needs `model`"),
        ({"step": [0.1]}, "unknown field `step`"),
    ],
)
def test_a_faulty_start_changes_nothing(team, fields, words):
    team.promoted()
    before = team.rollout, team.log()
    assert words in team.ask("start", 400, **{"model": "v3", **fields})["reason"]
    assert (team.rollout, team.log()) == before


def test_the_state_can_be_against_a_request(team):
    assert "no rollout is running" in team.ask("abort", 409)["reason"]
    assert "baseline already" in team.ask("start", 409, model="v1")["reason"]
    assert "no promotion to undo" in team.decide("rollback", status=409)["reason"]
    assert team.http.post("/v1/rollouts?experiment=other", json={"action": "start", "model": "v2"}).status_code == 404
    team.patch(baseline=None)
    assert "needs a named baseline" in team.ask("start", 409, model="v2")["reason"]
    team.patch(baseline="v1")
    team.start()
    assert "one at a time" in team.ask("start", 409, model="v3")["reason"]
    assert "only one that is paused" in team.ask("resume", 409)["reason"]
    assert "pause takes no `model`" in team.ask("pause", 400, model="v2")["reason"]
    assert "sets `split`" in team.patch(409, split={"v1": 1, "v2": 1})["reason"]
    assert team.actions() == ["unset", "set", "start"]


def test_stored_settings_are_the_defaults_and_a_rollout_keeps_its_own(team):
    team.patch(rollout={"steps": [0.1, 0.4], "watch": "1h"})
    started = team.ask("start", model="v2", holdback=0.2)["settings"]
    assert (started["steps"], started["watch"], started["holdback"], started["by"]) == ([0.1, 0.4], HOUR, 0.2, "unit")
    team.patch(rollout={"steps": [0.3]})
    assert team.rollout["settings"] == started


def act(team, what):
    action, *rest = what.split()
    if action == "baseline":
        team.patch(baseline=rest[0] if rest else None)
    elif action == "abort":
        team.ask(action)
    else:
        team.decide(action, *rest, **{"force": True} if action == "promote" else {})


@pytest.mark.parametrize(
    ("is_promoted", "what", "state", "weights", "retired"),
    [
        (False, "promote v2", "watching", {"v1": 0.05, "v2": 0.95}, {"v1"}),
        (False, "baseline v2", "watching", {"v1": 0.05, "v2": 0.95}, {"v1"}),
        (False, "promote v3", "rolled_back", {"v3": 1}, {"v1", "v2"}),
        (False, "baseline v3", "rolled_back", {"v3": 1}, {"v2"}),
        (False, "baseline", "rolled_back", {}, {"v2"}),
        (False, "retire v2", "rolled_back", {"v1": 1}, {"v2"}),
        (False, "abort", "rolled_back", {"v1": 1}, {"v2"}),
        (True, "abort", "rolled_back", {"v1": 1}, {"v2"}),
        (True, "rollback", "rolled_back", {"v1": 1}, {"v2"}),
        (True, "baseline v1", "rolled_back", {"v1": 1}, {"v2"}),
        (True, "retire v1", "done", {"v2": 1}, {"v1"}),
        (True, "promote v3", "done", {"v3": 1}, {"v1", "v2"}),
    ],
)
def test_a_persons_decision_moves_the_rollout_in_the_same_entry(team, is_promoted, what, state, weights, retired):
    team.run(v1=90, v2=90, v3=90)
    team.promoted() if is_promoted else team.start()
    entries = len(team.log())
    act(team, what)
    assert (team.standing(), team.tick(), team.retired()) == ((state, weights), (state, weights), retired)
    [entry] = team.log()[entries:]
    assert entry["summary"] == team.rollout["history"][-1]["message"]


def test_a_new_metric_begins_the_step_again_on_new_events(team):
    team.start(step_time="10m")
    team.serve()
    team.patch(metric="accuracy")
    assert "begins again" in team.log()[-1]["summary"]
    assert team.tick(11 * MINUTE)[1]["v2"] == 0.05
    assert team.serve()[1]["v2"] == 0.25


def test_an_excluded_period_is_no_evidence(team):
    team.start(step_time="10m")
    team.serve()
    entry = team.decide("exclude", **{"from": iso(team.now - MINUTE), "until": iso(team.now + MINUTE)})
    assert "The rollout of 'v2' goes on at 5%" in entry["summary"]
    assert team.tick(11 * MINUTE)[1]["v2"] == 0.05


def test_the_next_rollout_ends_the_watch(team):
    team.promoted()
    assert team.start("v3")["weights"] == {"v2": 0.95, "v3": 0.05}
    assert team.actions() == ["start", "promote", "finish", "start"]


def test_each_rollback_undoes_one_promotion_with_no_rollout(team):
    team.run(v1=90, v2=92, v3=94)
    team.decide("promote", "v2")
    team.decide("promote", "v3")
    assert "the baseline is 'v3'" in team.decide("rollback", "v2", status=409)["reason"]
    assert [team.decide("rollback")["baseline"] for _ in range(2)] == ["v2", "v1"]
    assert (team.standing(), team.retired()) == ((None, {"v1": 1}), {"v2", "v3"})
    team.decide("rollback", status=409)


def test_a_rollback_does_not_write_off_what_earlier_promotions_lost(team):
    for model, accuracy in {"v2": {"v1": 0.9, "v2": 0.894}, "v3": {"v2": 0.894, "v3": 0.894}}.items():
        team.now += 2 * HOUR
        team.start(model, steps=[0.5])
        assert [team.serve(1_000_000, **accuracy) for _ in range(2)][1][0] == "watching"
    team.decide("rollback")
    team.now += 2 * HOUR
    team.start("v4", steps=[0.5])
    assert [team.serve(1_000_000, v2=0.894, v4=0.888) for _ in range(2)][1][0] == "ramping"
    assert "Earlier promotions have lost" in team.rollout["reason"]
