"""Promoting, retiring and excluding, and the log of it all."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import cycle
from threading import Barrier

import pytest

from betawatch import Client
from betawatch.service import deciding
from storage import expiry
from storage.experiments import names
from stream.maintenance import retention
from tests.web.rig import DAY, HOUR, MINUTE, NOON


@pytest.fixture
def after_the_gate(monkeypatch):
    """`after_the_gate(work)` does it once, between a promotion's question to the gate and its taking effect."""

    def arrange(work):
        ask = deciding.decide_gate

        def interrupted(*arguments, **options):
            monkeypatch.setattr(deciding, "decide_gate", ask)
            answer = ask(*arguments, **options)
            with ThreadPoolExecutor(1) as other:
                other.submit(work).result()
            return answer

        monkeypatch.setattr(deciding, "decide_gate", interrupted)

    return arrange


def test_a_promotion_moves_the_baseline_and_logs_the_result_as_it_stood(any_team):
    team = any_team
    team.patch(baseline="v1")
    team.run(v1=90, v2=93)
    team.decide("promote", "v2", note="a week without trouble")
    team.run(v2=10)
    first, second = team.log()
    assert (first["action"], first["changes"]) == ("set", {"baseline": "v1"})
    assert (second["action"], second["model"], second["baseline"], second["forced"]) == ("promote", "v2", "v1", False)
    assert (second["at"], second["note"]) == ("2026-01-01T12:00:00Z", "a week without trouble")
    assert (second["result"]["baseline"], second["result"]["models"]["v2"]["successes"]) == ("v1", 18_600)
    assert team.setting("baseline") == ("v2", "stored")
    assert team.get("/v1/settings")["settings"]["alerts"]["retired"] == ["v1"]


@pytest.mark.parametrize(("right", "least", "said"), [(85, 30, "gate says fail"), (93, 50_000, "gate says wait")])
def test_only_force_promotes_what_the_gate_does_not_pass(team, right, least, said):
    team.patch(baseline="v1", min_events=least)
    team.run(v1=90, v2=right)
    assert said in team.decide("promote", "v2", 409)["reason"]
    assert (team.setting("baseline")[0], len(team.log())) == ("v1", 1)
    assert team.decide("promote", "v2", force=True)["forced"]
    assert team.setting("baseline")[0] == "v2"


def test_v3_is_held_against_the_v2_that_replaced_v1_weeks_ago(team):
    team.patch(baseline="v1")
    team.run(v1=80, v2=90)
    team.decide("promote", "v2")
    team.now += 21 * DAY
    team.run(v2=90, v3=85)
    assert (team.gate("v3"), team.firing()) == ("fail", {("worse", "v3")})
    assert "'v2'" in team.decide("promote", "v3", 409)["reason"]


def test_a_promotion_needs_a_named_baseline_and_fresh_events(team):
    team.run(v1=90, v2=93)
    assert "No baseline is named" in team.decide("promote", "v2", 409)["reason"]
    team.now += 2 * HOUR
    assert "the gate says wait" in team.decide("promote", "v2", 409, baseline="v1")["reason"]
    team.run(v1=90, v2=93)
    assert team.decide("promote", "v2", baseline="v1")["baseline"] == "v1"


def test_a_promotion_cannot_choose_a_weaker_baseline(team):
    team.patch(baseline="v2")
    team.run(v1=80, v2=90, v3=85)
    assert "the baseline is 'v2', not 'v1'" in team.decide("promote", "v3", 409, baseline="v1")["reason"]


def test_a_retired_model_has_no_alerts_keeps_its_counts_and_is_promoted_only_once_restored(team):
    team.patch(baseline="v1")
    team.run(v1=90, v2=80, v3=93)
    assert ("worse", "v2") in team.firing()
    for model in ("v2", "v3"):
        assert team.decide("retire", model)["result"]["models"][model]["successes"] > 0
    assert (team.firing(), team.scores()["v2"]) == (set(), (16_000, 4_000))
    assert "retired" in team.decide("promote", "v3", 409)["reason"]
    assert "is the baseline itself" in team.decide("retire", "v1", 409)["reason"]
    team.decide("restore", "v2")
    assert ("worse", "v2") in team.firing()
    team.decide("restore", "v3")
    assert "may be another model now" in team.decide("promote", "v3", 409)["reason"]
    assert team.decide("promote", "v3", accept=["name_reused"])["accepted"] == ["name_reused"]


def test_a_promotion_is_undone_by_promoting_the_old_baseline_by_force(team):
    team.patch(baseline="v1")
    team.run(v1=90, v2=93)
    team.decide("promote", "v2")
    team.decide("promote", "v1", 409)
    team.decide("promote", "v1", force=True)
    settings = team.get("/v1/settings")["settings"]
    assert (settings["baseline"], settings["alerts"]["retired"]) == ("v1", ["v2"])


def test_an_excluded_period_counts_for_nobody_until_it_is_included(any_team):
    team, period = any_team, {"from": NOON + 10 * MINUTE + 5, "until": NOON + 10 * MINUTE + 6}
    team.patch(baseline="v1")
    team.run(v1=90, v2=93)
    team.now += 10 * MINUTE
    team.run(v1=90, v2=5)
    team.now += 10 * MINUTE
    assert team.gate("v2") == "fail"
    assert team.decide("exclude", **period)["summary"] == "Excluded 2026-01-01T12:10:00Z to 2026-01-01T12:11:00Z."
    assert (team.gate("v2"), team.scores()) == ("pass", {"v1": (18_000, 2_000), "v2": (18_600, 1_400)})
    assert {"periods_excluded", "changed_while_running"} <= team.warnings()
    team.decide("include", **period)
    assert (team.gate("v2"), team.scores()["v2"]) == ("fail", (19_600, 20_400))
    assert not {"periods_excluded", "changed_while_running"} & team.warnings()
    team.decide("include", status=409, **period)


def test_excluding_the_present_leaves_the_gate_waiting(team):
    team.patch(baseline="v1")
    team.run(v1=90, v2=93)
    team.now += 3 * HOUR
    team.run(v1=90, v2=5)
    team.decide("exclude", **{"from": NOON + HOUR, "until": NOON + DAY})
    assert team.gate("v2") == "wait"


def test_of_two_racing_promotions_one_is_refused(any_team, after_the_gate):
    team = any_team
    team.patch(baseline="v1")
    team.run(v1=80, v2=90, v3=95)
    after_the_gate(lambda: team.other().decide("promote", "v2"))
    assert "the baseline has just become 'v2'" in team.decide("promote", "v3", 409)["reason"]
    assert [entry["model"] for entry in team.log()] == [None, "v2"]


@pytest.mark.parametrize(
    "change",
    [
        lambda other: other.decide("retire", "v2"),
        lambda other: other.patch(min_events=50_000),
        lambda other: other.decide("exclude", **{"from": NOON, "until": NOON + HOUR}),
    ],
)
def test_a_change_just_after_the_gate_passed_has_it_asked_again(team, after_the_gate, change):
    team.patch(baseline="v1")
    team.run(v1=90, v2=93)
    after_the_gate(lambda: change(team.other()))
    team.decide("promote", "v2", 409)
    assert team.setting("baseline")[0] == "v1"


def test_changes_made_at_once_are_all_kept(any_team):
    changes = [{"floor": 0.5}, {"alpha": 0.01}, {"alerts": {"off": ["drop"]}}, {"alerts": {"retire_after": 3600}}]
    people, together = [any_team.other() for _ in changes], Barrier(len(changes))
    with ThreadPoolExecutor(len(changes)) as pool:
        list(pool.map(lambda one, change: (together.wait(), one.patch(**change)), people, changes))
    sources = any_team.get("/v1/settings")["sources"]
    stored = {key for key, source in sources.items() if source == "stored"}
    assert (stored, len(any_team.log())) == ({"floor", "alpha", "alerts.off", "alerts.retire_after"}, 4)


def test_a_deleted_experiment_starts_anew_with_no_baseline_or_log(any_team):
    team, database = any_team, any_team.runtime.database
    team.run(v1=90, v2=93)
    team.decide("promote", "v2", baseline="v1")
    with database.write() as transaction:
        expiry.mark_deleted(transaction, names.find_experiment(transaction, "default"), team.now)
    team.run(v1=90, v2=80)
    list(retention.purge(database))
    assert (team.setting("baseline"), team.log()) == ((None, "default"), [])


@pytest.mark.parametrize(
    ("fields", "status", "reason"),
    [
        ({"action": "promote"}, 400, "promote needs `model`"),
        ({"action": "promote", "model": "v22"}, 404, "choose from 'v1', 'v2'"),
        ({"action": "promote", "model": "v2", "forse": True}, 400, "forse"),
        ({"action": "retire", "model": "v2", "force": True}, 400, "retire takes no `force`"),
        ({"action": "exclude", "from": NOON, "until": NOON}, 400, "must be earlier"),
        ({"action": "exclude", "from": "noon", "until": NOON}, 400, "from"),
        ({"action": "note", "note": " "}, 400, "needs some text"),
    ],
)
def test_a_faulty_decision_is_refused_with_its_cause_and_leaves_no_trace(team, fields, status, reason):
    team.run(v1=90, v2=93)
    assert reason in team.decide(status=status, **fields)["reason"]
    assert team.log() == []


def test_of_promotions_raced_through_several_processes_one_wins_and_no_note_is_lost(db_url, spawn):
    services = [spawn("serve", "--role", "api", "--db", db_url) for _ in range(2)]
    clients, models = [Client(service.wait_ready().url) for service in services], "bcdefg"
    with clients[0] as first:
        for model in f"a{models}":
            first.log(model=model, successes=18_000, failures=2000)
    together = Barrier(len(models))

    def race(client, model):
        together.wait()
        with suppress(ValueError):
            client.decide("default", "promote", model=model, baseline="a", force=True)
        client.decide("default", "note", note=model)

    with ThreadPoolExecutor(len(models)) as pool:
        list(pool.map(race, cycle(clients), models))
    log = services[1].get("/v1/decisions").json()["decisions"]
    [winner] = [entry["model"] for entry in log if entry["action"] == "promote"]
    assert sorted(entry["note"] for entry in log if entry["action"] == "note") == list(models)
    assert [client.result().baseline for client in clients] == [winner, winner]
