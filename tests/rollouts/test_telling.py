"""Receivers hear of each move, and a registry of each new baseline."""

from contextlib import closing

import pytest

from betawatch.alerts.delivery.courier import Courier
from tests.alerts.inbox import Inbox
from tests.rollouts.team import Rollers
from tests.web.rig import HOUR, counts, scratch_database

REGISTRY = {"type": "mlflow", "model": "fraud-detector", "alias": "champion"}


@pytest.fixture
def told(tmp_path):
    """`told(receiver)` gives a team, the receiver's inbox, and a function that delivers what is due."""
    with scratch_database(tmp_path) as database, closing(Inbox()) as inbox:

        def make(receiver):
            team = Rollers(database, notify=[{"url": inbox.url, **receiver}])
            [lane] = Courier(team.runtime).lanes

            def deliver():
                team.publish()
                while lane.step():
                    pass
                return [letter.json for letter in inbox.letters]

            return team, inbox, deliver

        yield make


def test_each_move_is_one_alert_and_only_a_rollback_warns(told):
    team, _, deliver = told({"type": "webhook", "send_resolved": False})
    team.promoted()
    deliver()
    team.ask("abort")
    deliver()
    heard = [(one["kind"], one["model"], one["details"]["action"], one["severity"]) for one in deliver()]
    moves = ("start", "info"), ("promote", "info"), ("abort", "warning")
    assert heard == [("rollout", "v2", *move) for move in moves]
    assert team.firing() == {("rollout", "v2")}
    team.now += 2 * HOUR
    assert ("rollout", "v2") not in team.firing()


def test_a_whole_ramp_raises_no_other_alert(team):
    team.start()
    for _ in range(5):
        team.serve(v2=0.9)
        assert team.firing() == {("rollout", "v2")}


def test_the_alias_follows_the_baseline_with_or_without_a_rollout(told):
    team, inbox, deliver = told(REGISTRY)
    team.promoted()
    deliver()
    team.run(v2=90, v3=95)
    team.decide("promote", "v3", force=True)
    deliver()
    team.decide("rollback")
    assert deliver() == [{"name": "fraud-detector", "alias": "champion", "version": v} for v in ("v2", "v3", "v2")]
    assert {letter.path for letter in inbox.letters} == {"/hook/api/2.0/mlflow/registered-models/alias"}


def test_a_promotion_that_was_refused_is_not_tried_again_after_its_rollback(told):
    team, inbox, deliver = told(REGISTRY)
    inbox.answer = lambda letter: (400 if letter.json["version"] == "v2" else 200, {})
    team.promoted()
    deliver()
    team.ask("abort")
    for _ in range(2):
        team.now += HOUR
        versions = [one["version"] for one in deliver()]
    assert versions == ["v2", "v1"]


def test_among_several_experiments_the_alias_follows_none_unasked(told, caplog):
    team, _, deliver = told(REGISTRY)
    team.send([counts("7", 1, 0)], experiment="search")
    team.promoted()
    assert deliver() == [] and "name that in `experiments`" in caplog.text
