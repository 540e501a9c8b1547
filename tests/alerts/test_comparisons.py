"""Alerts that compare a challenger with the baseline or with a floor."""

import csv
import gzip
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from scipy.stats import norm

from tests.alerts.site import DAY, HOUR, MINUTE, START, counts, pairs

QUIET = {
    "tiny challenger": [counts("A", 1000, 1000), counts("B", 10, 10)],
    "worse within the tolerance": [counts("A", 180_000, 200_000), counts("B", 179_000, 200_000)],
    "stray model": [counts("A", 900, 1000), counts("B", 900, 1000), counts("b", 0, 4)],
    "pairs that all agree": pairs(0, 90, 0, 0, 11),
    "identical outcomes": [counts("A", 1, 1, timestamp=START - HOUR * i) for i in range(1000)],
    "a ramp that pooled counts condemn": [
        counts("A", 8740, 9500, timestamp=START - DAY),
        counts("B", 460, 500, timestamp=START - DAY),
        counts("A", 4400, 5000),
        counts("B", 4400, 5000),
    ],
}


@pytest.mark.parametrize("case", QUIET)
def test_nobody_is_paged(site, case):
    site.restart(floor=0.5)
    site.send(*QUIET[case])
    assert site.tick(2 * MINUTE) == []


def test_worse_fires_once_with_its_counts_and_resolves_once_without_flapping(any_site):
    site = any_site
    site.restart(baseline="A")
    site.send(counts("A", 450, 500), counts("B", 350, 500))
    assert site.tick() == ["worse"]
    [alert] = site.alerts()
    assert alert.message == "'B' is worse than 'A': -20.0 points (350/500 right, 70.00% against 450/500 right, 90.00%)."
    assert alert.link == "http://127.0.0.1:8420/?experiment=default&baseline=A&challenger=B&metric=accuracy"
    assert (alert.severity, alert.started_at) == ("critical", "2026-01-01T00:00:00Z")

    site.restart(baseline="A")
    states = []
    for _ in range(14):  # the gap closes slowly, through the threshold and then through 1
        site.now += MINUTE
        site.send(counts("A", 440, 500), counts("B", 448, 500))
        states.append((site.gate().decision, site.tick()))
    assert ("wait", ["worse"]) in states
    assert states[-1][1] == []
    assert [(one.id, one.state) for one in site.alerts()] == [(alert.id, "resolved")]


def test_worse_resolves_when_the_gap_is_shown_to_be_within_the_tolerance(site):
    site.send(counts("A", 450, 500), counts("B", 0, 500))
    assert site.tick() == ["worse"]
    site.now += MINUTE
    site.send(counts("A", 900_000, 10**6), counts("B", 896_000, 10**6))
    assert site.tick() == []


def test_better_is_news_and_no_page(site):
    site.send(*pairs(0, 500, 5, 60, 20))
    assert site.tick() == ["better"]
    assert (site.alerts()[0].severity, site.alerts()[0].details["design"]) == ("info", "paired")


def test_only_the_bad_segment_fires_even_past_the_first_run_of_segments(any_site):
    site = any_site
    for n in range(40):
        where = {"segments": {"shop": f"{n} & co"}}
        site.send(counts("A", 900, 1000, **where), counts("B", 700 if n == 37 else 905, 1000, **where))
    assert site.tick() == ["worse"]
    [alert] = site.alerts()
    assert (alert.segment, alert.severity) == ("shop=37 & co", "warning")
    assert parse_qs(urlsplit(alert.link).query)["segment"] == ["shop=37 & co"]
    assert alert.details["log_threshold"] == pytest.approx(np.log(40 / 0.05))
    site.send(counts("A", 9, 10))
    assert site.tick(MINUTE) == ["worse"]
    assert len(site.alerts()) == 1


def test_a_fault_in_every_segment_fires_for_the_worst_few(site):
    site.restart(alerts={"max_segments": 3})
    for n in range(8):
        site.send(counts("A", 900, 1000, segments={"n": n}), counts("B", 600 - 10 * n, 1000, segments={"n": n}))
    site.tick()
    site.tick(HOUR)
    assert {alert.segment for alert in site.alerts()} == {None, "n=5", "n=6", "n=7"}


def test_label_delay_holds_an_alert_back_until_time_alone_releases_it(site):
    site.restart(label_delay="2h", floor=0.8, alerts={"confidence": 0.05})
    site.send(counts("A", 450, 500, segments={"k": "v"}), counts("B", 250, 500, segments={"k": "v"}))
    assert site.tick() == site.tick(119 * MINUTE) == []
    assert site.tick(2 * MINUTE) == ["below_floor", "confidence", "worse"]
    assert site.tick(HOUR) == ["below_floor", "confidence", "worse", "worse"]


def test_a_turn_after_a_long_lead_is_recently_worse_until_it_is_mended(any_site):
    site = any_site
    site.restart(alerts={"off": ["drop"]})
    for hour in range(-50, 0):
        at = {"timestamp": START + hour * HOUR}
        site.send(counts("A", 9000, 10_000, **at), counts("B", 9100, 10_000, **at))
    assert site.tick() == ["better"]
    site.send(counts("A", 9000, 10_000), counts("B", 8400, 10_000))
    assert site.tick() == ["recently_worse"]
    details = site.alerts("recently_worse")[0].details
    assert (details["since"], details["difference"]) == ("2026-01-01T00:00:00Z", pytest.approx(-0.06))
    site.now += HOUR
    site.send(counts("A", 27_000, 30_000), counts("B", 27_300, 30_000))
    assert site.tick() == ["better"]


@pytest.mark.parametrize("delay", [0, 600])
def test_a_paired_turn_is_recently_worse_once_its_labels_are_due(site, delay):
    site.restart(label_delay=delay, alerts={"off": ["better"]})
    site.send(*pairs(0, 500, 10, 300, 10, timestamp=START - 3 * HOUR), *pairs(1000, 200, 80, 5, 10))
    assert site.tick(5 * MINUTE) == ([] if delay else ["recently_worse"])
    assert site.tick(10 * MINUTE) == ["recently_worse"]


def test_a_canary_that_starts_during_a_shared_outage_is_not_recently_worse(site):
    site.send(counts("A", 900, 1000, timestamp=START - DAY))
    site.send(counts("A", 45_000, 50_000), counts("A", 500, 1000, timestamp=START + 50 * MINUTE))
    site.send(counts("B", 500, 1000, timestamp=START + 50 * MINUTE))
    for _ in range(30):
        site.now += HOUR
        site.send(counts("A", 90, 100), counts("B", 90, 100))
    assert site.tick() == []


def test_below_floor_needs_evidence_and_no_second_model(site):
    site.restart(floor=0.9)
    site.send(counts("A", 88, 100))
    assert site.tick() == []
    site.send(counts("A", 8800, 10_000))
    assert site.tick() == ["below_floor"]
    site.send(counts("A", 9300, 10_000))
    assert site.tick() == []


def test_confidence_fires_only_when_asked_for_and_holds_down_to_even_odds(site):
    site.send(counts("A", 900, 1000), counts("B", 925, 1000))
    assert site.tick() == []
    site.restart(alerts={"confidence": 0.95})
    assert site.tick() == ["confidence"]
    expected = norm.cdf(0.025 / np.sqrt((0.9 * 0.1 + 0.925 * 0.075) / 1000))
    assert site.alerts()[0].details["confidence"] == pytest.approx(expected, abs=0.002)
    site.send(counts("A", 920, 1000), counts("B", 900, 1000))
    assert site.tick() == ["confidence"]
    site.send(counts("A", 920, 1000), counts("B", 900, 1000))
    assert site.tick() == []


def test_under_a_ramp_alerts_compare_like_with_like(site):
    site.restart(alerts={"confidence": 0.95})
    site.send(counts("A", 1900, 19000, timestamp=START - HOUR), counts("B", 80, 1000, timestamp=START - HOUR))
    site.send(counts("A", 3000, 10000), counts("B", 2700, 10000))
    assert "confidence" not in site.tick()
    assert "25.27% against 28.18% at the same times" in site.alerts("worse")[0].message


def test_a_frozen_model_on_drifting_data_ends_worse_and_is_quiet_while_identical(site, shared):
    with gzip.open(shared / "data/drift/elec_river.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    events = [
        {
            "model": model,
            "example_id": row["step"],
            "prediction": row[model],
            "label": row["label"],
            "timestamp": row["timestamp"],
        }
        for row in rows
        for model in ("logistic_regression", "frozen_logistic")
    ]
    site.send(*events[:4000])
    assert not {"better", "worse", "recently_worse"} & set(site.tick())
    site.send(*events[4000:])
    site.tick()
    assert [alert.model for alert in site.alerts("worse", state="firing")] == ["frozen_logistic"]


def test_better_does_not_fire_while_a_doubt_holds_it(site):
    site.restart(baseline="A")
    site.send(*({"model": m, "scores": {"regret": i % 10 < n}} for m, n in (("A", 1), ("B", 4)) for i in range(300)))
    assert site.tick() == []
    site.restart(baseline="A", metrics={"regret": {"better": "higher"}})
    assert site.tick() == ["better"]


def test_promotions_that_use_up_the_tolerance_raise_an_alert(site):
    site.send(counts("v0", 900, 1000))
    for day in range(1, 4):
        site.now += DAY
        site.send(*(counts(f"v{one}", 90_000 - 400 * one, 100_000) for one in (day - 1, day)))
        site.restart(baseline=f"v{day}", alerts={"retired": [f"v{one}" for one in range(day)]})
        assert ("ratchet" in site.tick()) == (day == 3)
    assert site.alerts("ratchet")[0].details["loss"] == pytest.approx(0.012)
