"""What moves a rollout, and what holds it."""

import pytest

from betawatch.results import rollouts
from betawatch.service import rolling
from tests.rollouts.team import Rollers
from tests.web.rig import DAY, HOUR, MINUTE, counts

AT_5, AT_25, AT_50 = ({"v1": round(1 - share, 2), "v2": share} for share in (0.05, 0.25, 0.5))
WATCHED, BACK = ("watching", {"v1": 0.05, "v2": 0.95}), ("rolled_back", {"v1": 1})


def test_an_equal_model_is_ramped_promoted_watched_and_done(database):
    team = Rollers(database)
    assert team.standing() == (None, {"v1": 1})
    assert team.start()["weights"] == team.setting("split")[0] == AT_5
    assert [team.serve() for _ in range(4)] == [("ramping", AT_25), ("ramping", AT_50), WATCHED, WATCHED]
    assert team.setting("baseline")[0] == "v2"
    assert team.tick(DAY) == ("done", {"v2": 1})
    assert team.actions() == ["start", "step", "step", "promote", "finish"]
    assert [move["share"] for move in team.rollout["history"]] == [0.05, 0.25, 0.5, 0.95, 1]
    assert (team.retired(), team.setting("split")[0], team.log()[-2]["gate"]["decision"]) == ({"v1"}, None, "pass")


def test_a_step_needs_the_tolerance_over_the_next_share(team):
    # At 0.90, 500 outcomes leave an error of 1.4 points, 8,000 of 0.35, and 40,000 of 0.15.
    team.start()
    assert team.serve(10_000) == ("ramping", AT_5)
    assert "not yet shown to be within 0.04 of 'v1', which is safe for 25%" in team.rollout["reason"]
    assert team.serve(30_000) == ("ramping", AT_25)
    assert team.serve(24_000) == ("ramping", AT_50)
    assert team.serve(1000) == ("ramping", AT_50)
    assert team.serve(64_000) == WATCHED


def test_a_worse_model_is_stopped_at_the_first_step_and_retired(team):
    team.start()
    assert team.serve(20_000, v2=0.8) == BACK
    assert (team.rollout["decision"], team.retired()) == ("fail", {"v2"})
    assert team.rollout["reason"].startswith("Rolled 'v2' back at 5%. 'v2' is worse than 'v1'")


def test_a_guardrail_stops_it_too(team):
    team.patch(guardrails=["safe"], metrics={"safe": {"better": "higher"}})
    team.start()
    team.send([counts("v1", 19_000, 0, metric="safe"), counts("v2", 900, 100, metric="safe")])
    assert team.serve(20_000, v2=0.99) == BACK


def test_a_step_lasts_its_time_and_needs_events_of_its_own(team):
    team.start(step_time="10m")
    assert team.serve(v2=0.99) == ("ramping", AT_5) and team.rollout["seconds_left"] == 8 * MINUTE
    assert team.tick(8 * MINUTE) == ("ramping", AT_25)
    assert team.tick(20 * MINUTE) == ("ramping", AT_25) and "30 more outcomes at 25%" in team.rollout["reason"]
    assert team.serve(120, v2=0.99) == ("ramping", AT_50)


def test_only_events_from_the_start_count(team):
    team.run(v1=90, v2=99)
    team.start(steps=[0.5])
    assert team.tick(5 * MINUTE) == ("ramping", AT_50)
    assert team.serve(4000, v2=0.8) == BACK
    assert team.start(steps=[0.5])["rollout"] == 2 and team.retired() == set()
    assert team.serve() == WATCHED


def test_without_traffic_it_waits_until_the_timeout_which_a_pause_puts_off(team):
    team.start(timeout="2d")
    assert team.tick(DAY) == ("ramping", AT_5) and "has sent no events" in team.rollout["reason"]
    team.ask("pause")
    assert team.tick(5 * DAY) == ("paused", AT_5)
    team.ask("resume")
    assert team.tick(DAY - 1) == ("ramping", AT_5)
    assert team.tick(1) == BACK and team.rollout["decision"] == "wait"


def test_a_paused_rollout_keeps_its_share_and_still_fails(team):
    team.start()
    team.ask("pause")
    assert team.serve() == ("paused", AT_5)
    assert team.serve(v2=0.5) == BACK


def test_require_better_holds_only_the_promotion(team):
    team.start(require="better")
    assert [team.serve() for _ in range(4)][1:] == [("ramping", AT_50)] * 3
    assert team.serve(v2=0.95) == WATCHED


def test_outcomes_without_a_unit_hold_a_rollout_by_unit(team):
    team.start(by="unit")
    assert team.serve(v2=0.99) == ("ramping", AT_5) and "`unit_id`" in team.rollout["reason"]
    assert "unit_missing" in team.warnings()
    team.patch(accept=["unit_missing"])
    assert team.tick() == ("ramping", AT_25)


def test_events_that_never_arrive_hold_it(team):
    team.start()
    team.now += 2 * MINUTE
    team.send([counts("v1", 85_500, 9500), counts("v2", 3600, 400)])
    assert team.tick() == ("ramping", AT_5) and "20" in team.rollout["reason"] and "lost" in team.rollout["reason"]


def test_the_seconds_before_clients_hear_of_a_step_are_no_mismatch(team):
    team.now += 55
    team.start(steps=[0.05, 0.5])
    assert team.serve() == ("ramping", AT_50)
    team.send([counts("v1", 85_500, 9500, timestamp=team.now + 8), counts("v2", 4500, 500, timestamp=team.now + 8)])
    assert team.serve() == WATCHED


@pytest.mark.parametrize("good_hours", [0, 8])
def test_a_collapse_after_the_promotion_is_undone_whatever_lead_came_before(team, good_hours):
    team.promoted()
    for _ in range(good_hours):
        assert team.serve(v2=0.95) == WATCHED
        team.now += HOUR
    assert team.serve(10_000, v2=0.7) == BACK
    assert (team.setting("baseline")[0], team.retired(), team.rollout["previous"]) == ("v1", {"v2"}, None)
    assert ("recently worse" in team.rollout["reason"]) == bool(good_hours)


def test_the_watch_lasts_until_its_labels_are_due(team):
    team.promoted(watch="1h")
    team.patch(label_delay="1d")
    assert (team.tick(DAY), team.tick(HOUR)[0]) == (WATCHED, "done")


def test_a_move_that_a_person_has_overtaken_is_not_made(team, monkeypatch):
    def read_then_pause(*arguments):
        found = rollouts.read_evidence(*arguments)
        team.ask("pause")
        return found

    team.start()
    monkeypatch.setattr(rolling, "read_evidence", read_then_pause)
    assert team.serve() == ("paused", AT_5)
    assert team.actions() == ["start", "pause"]


def test_metrics_give_the_state_and_the_share(team):
    team.start()
    text = team.http.get("/metrics").text
    assert 'betawatch_rollout_state{experiment="default",model="v2",state="ramping"} 1.0' in text
    assert 'betawatch_rollout_share{experiment="default",model="v2"} 0.05' in text


def test_the_week_tells_of_a_rollback_with_the_figures_that_caused_it(team):
    team.promoted()
    assert team.serve(v2=0.5)[0] == "rolled_back"
    undone, promoted = team.get("/v1/outcomes")["outcomes"]
    assert (undone["outcome"], undone["values"]) == ("rolled_back", pytest.approx({"baseline": 0.9, "challenger": 0.5}))
    assert (promoted["values"]["challenger"], promoted["since"]) == pytest.approx((0.9, 0.5))
