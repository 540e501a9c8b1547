"""Alerts about the events themselves: their mix, split, rhythm and losses."""

import msgspec
import numpy as np
import pytest

from storage.experiments import names
from storage.ingestion.positions import Gap, add_gap
from storage.publishing import alerts
from tests.alerts.site import DAY, HOUR, MINUTE, START, counts

pytestmark = pytest.mark.slow


def animals(site, cats, total=600, *, labelled=True):
    """A day on which this share is cats."""
    classes = ["cat"] * round(cats * total) + ["dog"] * round((1 - cats) * total)
    if labelled:
        site.send(*({"model": "A", "prediction": name, "label": name} for name in classes))
    else:
        site.send(
            *({"model": "A", "prediction": name, "example_id": f"{site.now}/{i}"} for i, name in enumerate(classes))
        )
    return site.tick(DAY)


def test_a_shift_in_labels_fires_holds_against_its_first_reference_and_resolves(any_site):
    site = any_site
    assert [animals(site, share) for share in (0.5, 0.52, 0.48, 0.5)] == [[]] * 4
    assert [animals(site, 0.8) for _ in range(12)] == [["label_shift"] * 2] * 12
    assert {(alert.model, alert.about) for alert in site.alerts()} == {(None, "labels"), ("A", "predictions")}
    assert "'cat' from 50.00% to 65.00%" in site.alerts()[0].message
    assert [animals(site, 0.5) for _ in range(2)][-1] == []
    assert len(site.alerts()) == 2


def test_a_shift_in_predictions_needs_no_labels_and_a_new_reference_ends_it(site):
    assert [animals(site, share, labelled=False) for share in (0.5, 0.2)] == [[], ["label_shift"]]
    assert site.alerts()[0].about == "predictions"
    site.restart(alerts={"reference_from": "2026-01-02"})
    assert animals(site, 0.2, labelled=False) == []


def test_a_certain_but_small_shift_pages_nobody(site):
    assert [animals(site, share, 20_000) for share in (0.5, 0.53)] == [[], []]
    site.restart(alerts={"shift_size": 0.02})
    assert site.tick() == ["label_shift"] * 2


def test_a_split_is_held_against_what_was_declared(any_site):
    site = any_site
    site.restart({"experiments": {"x": {"split": {"A": 0.95, "B": 0.05}}, "y": {"split": {"A": 1, "B": 1}}}})
    for experiment in "xy":
        site.send(counts("A", 8550, 9500, experiment=experiment), counts("B", 450, 500, experiment=experiment))
    assert site.tick() == ["split_mismatch"]
    [alert] = site.alerts()
    assert (alert.experiment, alert.details["events"]) == ("y", {"A": 9500, "B": 500})


def test_a_baselines_time_alone_and_a_declared_ramp_are_no_mismatch(site):
    site.send(counts("A", 90_000, 100_000, timestamp=START - DAY))
    for share in (5, 5, 50, 50):
        site.restart(split={"A": 100 - share, "B": share})
        site.send(counts("A", 90 * (100 - share), 100 * (100 - share)), counts("B", 90 * share, 100 * share))
        assert site.tick(HOUR) == []
    site.send(counts("A", 9000, 10_000))
    assert site.tick() == ["split_mismatch"]


def test_a_mended_router_clears_the_mismatch_after_a_clean_day(site):
    site.restart(split={"A": 1, "B": 1})
    site.send(counts("A", 9000, 10_000), counts("B", 900, 1000))
    assert site.tick(MINUTE) == ["split_mismatch"]
    site.now += 12 * HOUR
    site.send(counts("A", 9000, 10_000), counts("B", 9000, 10_000))
    assert site.tick() == ["split_mismatch"]
    assert site.tick(13 * HOUR) == site.tick(2 * HOUR) == []


def live(site, minutes, events):
    for _ in range(minutes):
        site.send(*events())
        firing = site.tick(MINUTE)
    return firing


def both():
    return [counts("A", 90, 100), counts("B", 90, 100)]


def test_a_model_that_stops_is_silent_until_it_returns_or_is_retired(any_site):
    site = any_site
    site.restart({"interval": DAY})
    site.send(counts("stray", 0, 4))
    assert live(site, 22, both) == site.tick(28 * MINUTE) == []
    site.send(counts("A", 900, 1000))
    assert site.tick(3 * MINUTE) == ["silent"]
    assert site.alerts()[0].message.startswith("'B' has sent nothing for 31m, after 2,200 events.")
    assert live(site, 1, both) == []
    assert site.tick(19 * HOUR) == ["silent"] * 2
    site.restart(alerts={"retired": ["B"]})
    assert site.tick() == ["silent"]
    assert site.tick(14 * DAY) == []
    assert [alert.resolution for alert in site.alerts()][:2] == ["The model is retired."] * 2


def pace(site, hours, events, step=5 * MINUTE):
    """So many events of each model at each step. Gives the hours until one is silent."""
    for passed in range(step, hours * HOUR + 1, step):
        site.send(*(counts(model, n, n) for model, n in events.items()))
        if "silent" in site.tick(step):
            return passed / HOUR
    return None


@pytest.mark.parametrize("night", [{}, {"A": 1}])
def test_a_first_quiet_night_is_not_silence(site, night):
    site.restart({"interval": 3600})
    assert pace(site, 3, {"A": 500, "B": 25}) is None
    assert pace(site, 16, night, HOUR) is None
    assert pace(site, 1, {"A": 500, "B": 25}) is None


@pytest.mark.parametrize(("hours", "events"), [(3, 5000), (26, 5)])
def test_a_stream_that_is_busy_or_has_run_round_the_clock_is_silent_within_the_hour(site, hours, events):
    site.restart({"interval": 3600}, alerts={"off": ["drop", "label_shift"]})
    assert pace(site, hours, {"A": events}, 7 * MINUTE) is None
    assert pace(site, 1, {}) <= 0.6


def test_a_pulse_of_the_first_release_is_still_read(site):
    site.send(counts("A", 90, 100))
    pulse = [100, START - 3 * DAY, START, 5000, 60.0, 0.0]
    with site.database.write() as transaction:
        owner = names.find_experiment(transaction, "default").id
        alerts.save_notes(transaction, {alerts.NoteKey(owner, "silent", model=1): msgspec.msgpack.encode([pulse] * 2)})
    site.restart({"interval": 3600})
    assert (site.tick(), site.tick(31 * MINUTE)) == ([], ["silent"])


def test_labels_that_stop_are_silent_after_their_delay(site):
    site.restart(label_delay="5m", alerts={"silent_after": "3m"})
    live(site, 3, lambda: [counts("A", 90, 100)])

    def waiting():
        return [{"model": "A", "example_id": site.now, "prediction": 1}]

    assert live(site, 8, waiting) == []
    assert live(site, 1, waiting) == ["silent"]
    assert site.alerts()[0].message == "No label has come for 'A' in 9m, and 9 of its predictions wait for one."
    assert live(site, 1, lambda: [{"example_id": site.now - MINUTE, "label": 1}]) == []


def test_a_long_backfill_that_finishes_is_not_silent(site):
    site.restart({"interval": 3600})
    times = iter(range(START - 25 * MINUTE, START, MINUTE))
    live(site, 25, lambda: [counts("A", 90, 100, timestamp=next(times))])
    assert site.tick(HOUR) == site.tick(HOUR) == []


def test_ten_events_an_hour_are_not_silent_until_they_stop(site):
    site.restart({"interval": 3600}, alerts={"off": ["drop"]})
    pauses = np.random.default_rng(1).exponential(6 * MINUTE, 300)
    assert pauses.max() > 30 * MINUTE
    for pause in pauses.tolist():
        site.tick(pause)
        site.send(counts("A", 1, 1))
    site.tick(MINUTE)
    assert site.alerts() == []
    assert [site.tick(HOUR) for _ in range(5)][-1] == ["silent"]


def test_our_own_outage_is_not_taken_for_silence(site):
    live(site, 22, both)
    assert site.tick(5 * HOUR) == []
    assert live(site, 2, both) == []


def test_many_rejects_fire_and_a_few_do_not(any_site):
    site, bad = any_site, {"model": "A", "correct": "maybe"}
    site.send(*[bad] * 25, *[{"model": "A", "correct": True}] * 1000)
    assert site.tick() == []
    site.send(*[bad] * 100)
    assert site.tick() == site.tick(30 * MINUTE) == ["rejects"]
    [alert] = site.alerts()
    assert (alert.experiment, alert.details) == (None, {"rejected": 125, "accepted": 1000})
    assert "maybe" in alert.message
    assert site.tick(32 * MINUTE) == []


def test_a_full_store_of_rejects_fires_until_there_is_room(site):
    site.restart({"limits": {"rejects_bytes": 3000}})
    site.send(*[{"model": "A", "correct": None}] * 19)
    assert site.tick() == site.tick(2 * HOUR) == ["rejects"]
    assert site.alerts()[0].about == "store"
    site.restart()
    assert site.tick() == []


def test_a_gap_is_told_once_however_late_the_first_look_comes(any_site):
    site = any_site
    with site.database.write() as transaction:
        add_gap(transaction, Gap("events", 2, 40, "40 records of events[2] were deleted unread", site.now))
    assert site.tick(DAY) == site.tick(50 * MINUTE) == ["data_gap"]
    assert site.alerts()[0].details == {"topic": "events", "partitions": [2], "lost": 40}
    assert site.tick(11 * MINUTE) == []
    site.restart()
    assert (site.tick(DAY), len(site.alerts())) == ([], 1)


def test_a_smoke_test_does_not_begin_the_canary(site):
    site.restart(split={"A": 95, "B": 5})
    site.send(counts("B", 1, 1, timestamp=START - DAY), counts("A", 90_000, 100_000, timestamp=START - 2 * HOUR))
    for _ in range(3):
        site.send(counts("A", 8550, 9500), counts("B", 450, 500))
        assert site.tick(2 * MINUTE) == []


def test_a_split_declared_late_is_not_held_against_earlier_traffic(site):
    site.send(counts("A", 8550, 9500), counts("B", 450, 500))
    site.tick(2 * MINUTE)
    site.restart(split={"A": 1, "B": 1})
    assert site.tick(2 * MINUTE) == []
    site.send(counts("A", 8550, 9500), counts("B", 450, 500))
    assert site.tick(2 * MINUTE) == ["split_mismatch"]


def test_a_smoke_test_does_not_use_up_the_reference_of_the_label_mix(site):
    site.send({"model": "A", "prediction": "cat", "label": "cat", "timestamp": START - 20 * DAY})
    for share in (0.5, 0.52, 0.48, 0.5, 0.9):
        animals(site, share)
    assert site.alerts()[0].details["reference"] == {"from": "2026-01-01T00:00:00Z", "until": "2026-01-04T00:00:00Z"}


@pytest.mark.parametrize("broken_day", [0, 3])
def test_an_excluded_period_is_no_part_of_the_label_mix(site, broken_day):
    animals(site, 0.5 if broken_day else 1.0)
    site.exclude(START + broken_day * DAY, START + broken_day * DAY + HOUR)
    assert [animals(site, 1.0 if day == broken_day else 0.5) for day in range(1, 6)] == [[]] * 5
    assert [animals(site, 0.9) for _ in range(2)][-1] == ["label_shift"] * 2


@pytest.mark.parametrize(("field", "firing"), [("user", ["split_mismatch"]), ("unit_id", [])])
def test_a_split_by_user_is_counted_in_users(site, field, firing):
    site.restart(split={"A": 1, "B": 1})
    sizes = {"A": [10] * 99 + [600], "B": [10] * 100}
    site.send(
        *({"model": m, "correct": 1, field: f"{m}{i}"} for m in sizes for i, n in enumerate(sizes[m]) for _ in range(n))
    )
    assert site.tick(MINUTE) == firing
