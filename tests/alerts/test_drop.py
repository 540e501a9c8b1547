"""`drop`, over simulated months that pass through the database."""

from datetime import datetime

import msgspec
import numpy as np
import pytest

from storage.experiments import names
from storage.publishing import alerts
from stream.maintenance import retention
from tests.alerts.site import DAY, HOUR, MINUTE, START, counts

pytestmark = pytest.mark.slow

SLOW, FAST = 10, 36_000_000  # events an hour


def run(site, rng, days, rate, accuracy, *, look_every=24, **fields):
    """Simulated traffic whose accuracy has a daily cycle and wobbles from hour to hour. Gives hours to the alert."""
    for passed in range(look_every, int(days * 24) + 1, look_every):
        times = site.now + HOUR * np.arange(look_every)
        truth = accuracy + 0.01 * np.sin(2 * np.pi * times / DAY) + rng.normal(0, 0.003, look_every)
        totals = rng.poisson(rate, look_every)
        site.now += look_every * HOUR
        hours = zip(times.tolist(), rng.binomial(totals, truth), totals, strict=True)
        site.send(*(counts("A", right, total, timestamp=time, **fields) for time, right, total in hours if total))
        if "drop" in site.tick():
            return passed
    return None


def steady(site, hours, accuracies, total=1000):
    """Exact shares, by country."""
    times, site.now = range(site.now, site.now + hours * HOUR, HOUR), site.now + hours * HOUR
    site.send(
        *(
            counts("A", round(total * accuracy), total, timestamp=time, segments={"country": country})
            for time in times
            for country, accuracy in accuracies.items()
        )
    )


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(("rate", "within_hours"), [(SLOW, 8 * 24), (FAST, 6)])
def test_four_quiet_months_then_a_drop_that_is_dated_and_resolves(site, rate, within_hours):
    rng = np.random.default_rng(rate)
    assert run(site, rng, 120, rate, 0.9, look_every=48) is None
    began = site.now
    assert run(site, rng, 10, rate, 0.8, look_every=1 if rate == FAST else 12) <= within_hours
    [alert] = site.alerts()
    earliest, latest = map(seconds, alert.details["start_range"])
    assert earliest <= began <= latest
    assert earliest <= seconds(alert.details["start"]) <= latest
    site.restart()
    for _ in range(14):
        run(site, rng, 1, rate, 0.9)
    assert [(one.id, one.state) for one in site.alerts()] == [(alert.id, "resolved")]


def test_a_drop_names_the_segment_behind_it_and_that_segment_fires_too(any_site):
    site = any_site
    steady(site, 15 * 24, {"DE": 0.9, "FR": 0.9})
    site.send(counts("A", 3, 3, timestamp=START, segments={"country": "VA"}))
    assert site.tick() == []
    site.send(counts("A", 0, 3, segments={"country": "VA"}))
    steady(site, 3, {"DE": 0.6, "FR": 0.9})
    assert site.tick() == ["drop", "drop"]
    alerts = {alert.segment: alert for alert in site.alerts()}
    assert alerts[None].details["worst_segments"] == [
        {"segment": "country=DE", "before": 0.9, "since": 0.6, "events": 3000}
    ]
    assert "1,800/3,000 right, 60.00% since 2026-01-16T00:00:00Z, against 90.00%" in alerts["country=DE"].message


@pytest.mark.parametrize("watched_before", [True, False])
def test_a_segment_keeps_its_reference_after_its_hours_have_expired(site, watched_before):
    steady(site, 16 * 24, {"DE": 0.9})
    if watched_before:
        assert site.tick() == []
    site.now += 100 * DAY
    list(retention.prune(site.database, site.now, examples=DAY, minutes=DAY, hours=90 * DAY, rejects=DAY))
    with site.database.read() as snapshot:
        assert names.find_experiment(snapshot, "default").hours_from == START + 16 * DAY
    # All the hours that remain are bad ones, which a reference taken from them would call normal.
    steady(site, 48, {"DE": 0.8})
    site.tick()
    [alert] = [alert for alert in site.alerts("drop") if alert.segment]
    assert alert.details["reference"] == {
        "from": "2026-01-01T00:00:00Z",
        "until": "2026-01-15T00:00:00Z",
        "successes": 900 * 14 * 24,
        "failures": 100 * 14 * 24,
    }


def test_resetting_the_reference_accepts_the_new_level_and_watches_from_there(site):
    site.restart(alerts={"max_segments": 0})
    steady(site, 15 * 24, {"DE": 0.9})
    steady(site, 72, {"DE": 0.8})
    assert site.tick() == ["drop"]
    site.restart(alerts={"max_segments": 0, "reference_from": "2026-01-16"})
    assert site.tick() == []
    steady(site, 3, {"DE": 0.4})
    assert site.tick() == ["drop"]
    assert site.alerts()[0].details["reference"]["from"] == "2026-01-16T00:00:00Z"


def test_a_chosen_period_is_tested_against_at_once(site):
    steady(site, 4, {"DE": 0.9})
    steady(site, 2, {"DE": 0.8})
    assert site.tick() == []
    site.restart(alerts={"reference_from": "2026-01-01T00:00Z", "reference_until": "2026-01-01T04:00Z"})
    assert site.tick() == ["drop", "drop"]


def test_a_drop_waits_for_label_delay(site):
    site.restart(label_delay="3h")
    steady(site, 15 * 24, {"DE": 0.9})
    steady(site, 2, {"DE": 0.3})
    assert site.tick() == []
    assert site.tick(HOUR + 2 * MINUTE) == ["drop"]
    assert site.tick(HOUR) == ["drop", "drop"]


def test_a_resolved_drop_stays_resolved_at_later_looks_in_the_same_hour(site):
    steady(site, 15 * 24, {"DE": 0.9})
    steady(site, 24, {"DE": 0.3})
    assert site.tick() == ["drop", "drop"]
    steady(site, 25, {"DE": 0.9})
    assert [site.tick(MINUTE) for _ in range(4)] == [[]] * 4
    steady(site, 1, {"DE": 0.9})
    assert (site.tick(), len(site.alerts())) == ([], 2)


@pytest.mark.parametrize("strays", [1, 2000])
def test_a_smoke_test_weeks_before_the_launch_does_not_use_up_the_reference(site, strays):
    site.send(counts("A", strays, strays, timestamp=START - 20 * DAY + 7 * HOUR))
    assert run(site, np.random.default_rng(1), 3, 100_000, 0.9, look_every=6) is None


def test_a_fall_on_a_models_second_day_pages_within_hours(site):
    rng = np.random.default_rng(0)
    assert run(site, rng, 1.25, 1000, 0.9, look_every=6) is None
    assert run(site, rng, 1, 1000, 0.8, look_every=1) <= 3
    assert site.alerts()[0].severity == "critical"


def test_a_note_of_the_first_release_still_holds_its_alarm(site):
    steady(site, 15 * 24, {"DE": 0.9})
    steady(site, 3, {"DE": 0.88})
    assert site.tick() == []
    reference = {"start": START, "end": START + 14 * DAY, "right": 302400, "wrong": 33600, "error_rate": 0.1}
    reference |= {"overdispersion": 1.0, "limit": 0.111, "provisional": False}
    note = {
        "settings": [None, None, 0.1],
        "state": {"fired": site.now - HOUR, "resolved": None},
        "reference": reference,
    }
    with site.database.write() as transaction:
        owner = names.find_experiment(transaction, "default").id
        [key] = alerts.read_notes(transaction, [owner], "drop", [0])
        alerts.save_notes(transaction, {key: msgspec.msgpack.encode(note)})
    site.restart()
    assert site.tick() == ["drop"]


def mixed(site, rng, hours, rate, hard_share, easy=0.95, hard=0.7, name="hard"):
    """Simulated traffic of two kinds. Gives the overall drops that fire after it."""
    times, site.now = range(site.now, site.now + hours * HOUR, HOUR), site.now + hours * HOUR
    site.send(
        *(
            counts("A", rng.binomial(n, accuracy), n, timestamp=time, segments={"kind": kind, "app": "web"})
            for time in times
            for kind, share, accuracy in (("easy", 1 - hard_share, easy), (name, hard_share, hard))
            if (n := rng.poisson(rate * share))
        )
    )
    site.tick()
    return {(one.about, one.severity) for one in site.alerts("drop", state="firing") if not one.segment}


WARNED, PAGED = ("mix", "warning"), (None, "critical")


@pytest.mark.parametrize(("days", "rate"), [(2, 1000), (15, 50), (15, FAST)])
def test_a_move_to_a_harder_segment_warns_and_a_later_fall_within_it_pages(site, days, rate):
    rng = np.random.default_rng(0)
    assert mixed(site, rng, days * 24, rate, 0.1) == set()
    assert set().union(*(mixed(site, rng, hours, rate, 0.6) for hours in [1] * 6 + [100] * 3)) == {WARNED}
    [warning] = [one for one in site.alerts() if one.about]
    assert warning.message.startswith("The mix of traffic to 'A' has moved: 'kind=hard' went from ")
    assert [warning.details[key] for key in ("share_before", "share_since", "expected")] == pytest.approx(
        [0.1, 0.6, 0.8], abs=0.07
    )
    assert mixed(site, rng, 12, rate, 0.6, hard=0.4) == {WARNED, PAGED}
    assert mixed(site, rng, 48, rate, 0.1) == set()


@pytest.mark.parametrize(
    "change",
    [
        {"hard_share": 0.6, "easy": 0.88, "hard": 0.63},
        {"hard_share": 0.1, "easy": 0.85},
        {"hard_share": 0.6, "name": "never seen before"},
    ],
)
def test_a_fall_that_the_known_mix_does_not_explain_pages(any_site, change):
    rng = np.random.default_rng(0)
    mixed(any_site, rng, 15 * 24, 1000, 0.1)
    assert mixed(any_site, rng, 6, 1000, **change) == {PAGED}


def test_a_dip_that_ended_before_the_first_look_pages_nobody(site):
    for hours, accuracy in ((15 * 24, 0.9), (24, 0.3), (48, 0.9)):
        steady(site, hours, {"DE": accuracy})
    assert (site.tick(), site.alerts()) == ([], [])
    steady(site, 2, {"DE": 0.5})
    assert site.tick() == ["drop", "drop"]


def test_excluding_an_outage_resolves_its_drop_at_once(site):
    steady(site, 15 * 24, {"DE": 0.9})
    steady(site, 3, {"DE": 0.3})
    assert site.tick() == ["drop", "drop"]
    site.exclude(site.now - 3 * HOUR, site.now)
    assert site.tick() == []
    steady(site, 3, {"DE": 0.3})
    assert site.tick() == ["drop", "drop"]


def fraud(site, hours, caught):
    """Each hour has 25 frauds among 500 payments, and as many mistakes whatever is caught."""
    cells = {(1, 1): caught, (1, 0): 25 - caught, (0, 1): caught, (0, 0): 475 - caught}
    for _ in range(hours):
        site.send(*({"model": "A", "label": y, "prediction": p} for (y, p), n in cells.items() for _ in range(n)))
        site.now += HOUR
    return site.tick()


def test_a_baseline_that_stops_flagging_fraud_drops_on_recall_and_not_on_accuracy(site):
    site.restart(positive="1", metric="recall", alerts={"off": ["label_shift"]})
    assert [fraud(site, 24, 20), fraud(site, 2, 0)] == [[], ["drop"]]
    [alert] = site.alerts()
    assert alert.message.startswith("The 'recall' of 'A' has dropped: 0.00% over 50 events since 2026-01-02T00:00:00Z")
    assert (alert.severity, alert.about, alert.details["value_before"]) == ("critical", None, 0.8)
    site.restart(positive="1", guardrails=[], alerts={"off": ["label_shift"]})
    assert site.tick() == []
    assert site.alerts()[0].resolution == "The experiment is no longer judged on 'recall'."


def timed(site, hours, ms, models="A", slow_share=0.1):
    """Scored right, and answered in `ms`, or ten times that for long requests."""
    for _ in range(hours):
        kinds = ["long"] * round(100 * slow_share) + ["short"] * round(100 - 100 * slow_share)
        site.send(
            *(
                {"model": m, "correct": True, "scores": {"ms": ms * (10 if k == "long" else 1)}, "segments": {"k": k}}
                for m in models
                for k in kinds
            )
        )
        site.now += HOUR
    return site.tick()


LATENCY = {"baseline": "A", "metrics": {"ms": {"range": [0, 2000], "better": "lower"}}}


def test_a_guardrail_that_worsens_pages_in_its_own_units_and_is_raised_anew_as_the_metric(site):
    site.restart(**LATENCY, guardrails=["ms"])
    assert [timed(site, 24, 100), timed(site, 12, 200)] == [[], ["drop"]]
    [alert] = site.alerts()
    assert (alert.severity, alert.about, "&metric=ms&window=" in alert.link) == ("critical", "ms", True)
    assert alert.message.startswith("The 'ms' of 'A' has risen: 380 over 1,200 events since")
    assert "against 190 in its reference period" in alert.message
    assert "Worst hit: 'k=long' (1,000 to 2,000)" in alert.message
    site.restart(**LATENCY, metric="ms")
    site.tick()
    assert {(one.about, one.resolution) for one in site.alerts() if not one.segment} == {
        ("ms", "'ms' is the experiment's metric now. If this still holds, it is raised anew."),
        (None, None),
    }


def test_a_guardrail_that_only_follows_the_mix_warns(site):
    site.restart(**LATENCY, guardrails=["ms"])
    assert [timed(site, 24, 100), timed(site, 6, 100, slow_share=0.6)] == [[], ["drop"]]
    [alert] = site.alerts()
    assert (alert.severity, alert.about) == ("warning", "mix:ms")
    assert alert.details["expected"] == pytest.approx(0.6 * 1000 + 0.4 * 100, rel=0.01)


def test_an_alarm_on_one_metric_is_not_held_for_the_next(site):
    site.restart(**LATENCY, metric="ms", alerts={"max_segments": 0})
    assert [timed(site, 24, 100), timed(site, 12, 200)] == [[], ["drop"]]
    site.restart(baseline="A", metric="ms", metrics={"ms": {"range": [0, 2000]}}, alerts={"max_segments": 0})
    assert site.tick() == []
