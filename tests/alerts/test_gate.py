import json
import time

import pytest

from stream.maintenance import retention
from tests.alerts.site import DAY, HOUR, MINUTE, START, counts, pairs

GOOD = [counts("A", 9000, 10_000), counts("B", 9300, 10_000)]
CASES = {
    "an empty database": ([], "wait", "no experiment"),
    "no such challenger": ([counts("A", 10, 100)], "wait", "no model 'B'"),
    "no baseline events, bad challenger": ([counts("B", 10, 100)], "wait", "no model 'A'"),
    "no baseline events, perfect challenger": ([counts("B", 1000, 1000)], "wait", "no model 'A'"),
    "too few": ([counts("A", 1000, 1000), counts("B", 10, 10)], "wait", "each need 30"),
    "undecided": ([counts("A", 90, 100), counts("B", 91, 100)], "wait", "not yet shown"),
    "worse": ([counts("A", 450, 500), counts("B", 0, 500)], "fail", "0/500 right against 450/500"),
    "a hair worse": ([counts("A", 180_000, 200_000), counts("B", 179_000, 200_000)], "pass", "within the tolerance"),
    "paired": (pairs(0, 500, 5, 60, 20), "pass", "+9.4 points"),
    "never together": ([GOOD[0] | {"timestamp": START - HOUR}, GOOD[1]], "wait", "not run at the same time"),
    "stale baseline": (
        [*(one | {"timestamp": START - DAY} for one in GOOD), GOOD[1]],
        "wait",
        "event of 'A' is 24h old",
    ),
    "a ramp": (
        [
            *(counts(*one, timestamp=START - DAY) for one in (("A", 8740, 9500), ("B", 460, 500))),
            *(counts(model, 4400, 5000) for model in "AB"),
        ],
        "wait",
        "not yet shown",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_gate_decides_and_says_why(site, case):
    events, decision, reason = CASES[case]
    site.send(*events)
    answer = site.gate()
    assert answer.decision == decision
    assert reason in answer.reason


def test_the_gate_passes_only_against_a_baseline_that_someone_named(any_site):
    site = any_site
    site.send(*GOOD)
    assert [site.gate(baseline=name).decision for name in (None, "B", "nul\0", "A")] == ["wait"] * 3 + ["pass"]
    site.restart(baseline="A")
    assert site.gate(baseline=None).decision == "pass"
    site.restart(baseline="unseen")
    assert site.gate(baseline=None).reason.startswith("The baseline 'unseen' has sent no events.")


def test_better_asks_more_than_non_inferior(site):
    site.send(counts("A", 90_000, 100_000), counts("B", 90_000, 100_000))
    assert (site.gate().decision, site.gate(require="better").decision) == ("pass", "wait")
    site.send(counts("A", 90_000, 100_000), counts("B", 93_000, 100_000))
    assert site.gate(require="better").decision == "pass"


def test_min_duration_counts_shared_traffic_and_delays_no_failure(site):
    site.send(counts("A", 900, 1000, timestamp=START - DAY), *GOOD, counts("C", 0, 500))
    site.now += 50 * MINUTE
    assert "for 0s of the 40m" in site.gate(min_duration=40 * MINUTE).reason
    assert site.gate(challenger="C", min_duration=40 * MINUTE).decision == "fail"
    site.send(*GOOD)
    assert site.gate(min_duration=40 * MINUTE).decision == "pass"


def test_label_delay_holds_the_decision_back_and_extends_freshness(site):
    site.restart(label_delay="2h")
    site.send(*GOOD)
    decisions = []
    for minutes in (119, 121, 181, 182):
        site.now = START + minutes * MINUTE
        decisions.append(site.gate().decision)
    assert decisions == ["wait", "pass", "pass", "wait"]


def test_a_recent_turn_blocks_with_no_publisher_and_for_as_long_as_its_alert_fires(site):
    site.send(*(counts(*one, timestamp=START - HOUR) for one in (("A", 900_000, 10**6), ("B", 910_000, 10**6))))
    assert site.gate().decision == "pass"
    site.send(counts("A", 9000, 10_000), counts("B", 8400, 10_000))
    assert site.gate().reason.startswith("'B' is recently worse than 'A': -6.0 points since 2026-01-01T00:00:00Z.")
    site.tick(MINUTE)
    site.send(*[counts("A", 9000, 10_000), counts("B", 9300, 10_000)] * 3)
    assert "alert on 'B' has been firing" in site.gate().reason
    site.tick()
    assert site.gate().decision == "pass"


def test_the_exit_status_is_the_decision_and_wait_returns_when_there_is_one(site, spawn):
    site.now = time.time()
    site.send(counts("A", 9000, 10_000), counts("bad", 0, 500), counts("new", 9, 10))
    ask = "gate", "default", "--baseline", "A", "--challenger"
    waiting = spawn(*ask, "B", "--wait", "2m", env={"BETAWATCH_INTERVAL": "0.1"})
    failing, unknown, missing = spawn(*ask, "bad"), spawn(*ask, "new", "--json"), spawn(*ask, "B", "--db", "no.db")
    waiting.wait_until(lambda: "waiting: There is no model 'B'" in waiting.log)
    site.send(*GOOD)
    assert [command.wait() for command in (waiting, failing, unknown, missing)] == [0, 1, 3, 2]
    assert json.loads(unknown.log)["decision"] == "wait"


def test_yesterdays_smoke_test_is_no_day_of_running_and_a_quiet_night_only_pauses_the_clock(site):
    site.send(counts("A", 900, 1000, timestamp=START - DAY), counts("B", 1, 1, timestamp=START - DAY), *GOOD)
    assert "for 0s of the 1h" in site.gate(min_duration=HOUR).reason
    for pause in (30 * MINUTE, 9 * HOUR, 20 * MINUTE):
        site.now += pause
        site.send(*GOOD)
    assert "for 50m of the 1h" in site.gate(min_duration=HOUR).reason


def test_an_event_dated_ahead_keeps_nothing_fresh(any_site):
    site = any_site
    site.send(*GOOD, counts("B", 1, 1, timestamp=START + 23 * HOUR))
    site.now += 20 * HOUR
    site.send(GOOD[0])
    assert "event of 'B' is 20h old" in site.gate().reason


@pytest.mark.parametrize(("pause", "reason"), [(10 * MINUTE, "recently worse"), (7 * DAY, "evidence is stale")])
def test_pairs_from_a_shadow_run_do_not_vouch_for_a_canary(site, pause, reason):
    site.restart(baseline="A")
    site.send(*pairs(0, 880, 5, 60, 55))
    assert site.gate().decision == "pass"
    site.now += pause
    site.send(counts("A", 720, 800), counts("B", 0, 800))
    assert reason in site.gate().reason
    assert "recently_worse" in site.tick(2 * MINUTE)


def test_a_shadow_of_only_the_hard_examples_is_judged_on_those_if_only_they_matter(site):
    site.send(counts("A", 100_000, 100_000), *pairs(0, 400, 5, 60, 535), counts("B", 5, 10))
    assert "no fair sample" in site.gate().reason
    site.restart(accept=["pairs_selective"])
    assert site.gate().decision == "pass"


def test_a_paired_turn_is_seen_on_the_day_that_hours_expired(site):
    site.send(counts("A", 1, 1, segments={"k": "v"}), *pairs(0, 600, 0, 300, 0))
    site.now += 8 * HOUR
    site.send(*pairs(1000, 100, 80, 0, 0))
    assert list(retention.prune(site.database, site.now, examples=30 * DAY, minutes=HOUR, hours=6 * HOUR, rejects=DAY))
    assert "recently worse" in site.gate().reason


@pytest.mark.parametrize("challenger", [counts("B", 10, 100), counts("B", 1000, 1000)])
def test_a_configured_baseline_without_events_passes_nothing(site, challenger):
    site.restart(baseline="A")
    site.send(challenger)
    answer = site.gate(baseline=None)
    assert (answer.decision, answer.checks[0].reason) == ("wait", "'A' has no scored events yet.")
