import json
import time

import pytest

from betawatch.cli import rollouts
from tests.cli.test_commands import run  # noqa: F401 (a fixture)
from tests.web.rig import DAY


@pytest.fixture
def command(run, team):  # noqa: F811
    team.now = time.time()
    return lambda *arguments: run("rollouts", *arguments, "--db", "betawatch.db")


@pytest.mark.parametrize(
    ("meanwhile", "status", "words"),
    [
        (lambda team: team.serve(), 0, "Promoted 'v2'"),
        (lambda team: team.serve(v2=0.5), 1, "Rolled 'v2' back at 7.5%"),
        (lambda team: team.tick(15 * DAY), 3, "within the timeout of 14d"),
    ],
)
def test_waiting_ends_with_the_gates_statuses(command, team, monkeypatch, meanwhile, status, words):
    monkeypatch.setattr(rollouts.time, "sleep", lambda seconds: meanwhile(team))
    ended, out, _ = command("start", "default", "v2", "--steps", "7.5%", "--by", "request", "--step-time", 0, "--wait")
    assert (ended, words in out) == (status, True)


def test_flags_take_percentages_and_refusals_have_their_statuses(command):
    for steps in ("five", "5,,25", "nan", "25,5", "5,100", "0.05,0.25"):
        status, _, error = command("start", "default", "v2", "--steps", steps)
        assert (status, "steps" in error) == (2, True)
    started = json.loads(command("start", "default", "v2", "--steps", "1, 10", "--holdback", "2", "--json")[1])
    assert (started["settings"]["steps"], started["settings"]["holdback"]) == ([0.01, 0.1], 0.02)
    assert [command(verb, "default")[0] for verb in ("resume", "pause", "resume")] == [1, 0, 0]
    assert "Traffic: 99% to 'v1', 1% to 'v2'." in command("show", "default")[1]
    assert (command("abort", "default")[0], command("show", "other")[0]) == (0, 2)
