from datetime import datetime

import numpy as np
import pytest

from betawatch.explain.onset import find_falls
from tests.web.rig import DAY, HOUR, MIDNIGHT, MINUTE, NOON, Api, counts

HOURS = 240


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def hourly(right, n):
    return np.column_stack([np.arange(n.size) * HOUR, right, n - right, n, right, right])


def simulate(random, events, start, after, jitter=0.0):
    """Simulated hours at accuracy 0.9, and at `after` from hour `start` on, which need not be whole."""
    late = np.clip(np.arange(1, HOURS + 1) - start, 0, 1)
    n = random.poisson(events, HOURS)
    right = random.binomial(n, 0.9 + (after - 0.9) * late + random.normal(0, jitter, HOURS))
    return next(iter(find_falls(hourly(right, n), 0.95, HOUR, 0)), None)


def falls(random, events, *stretches, jitter=0.0):
    """From simulated (hours, accuracy) stretches."""
    truth = np.concatenate([np.full(hours, accuracy) for hours, accuracy in stretches])
    n = random.poisson(events, truth.size)
    right = random.binomial(n, truth + random.normal(0, jitter, truth.size))
    return find_falls(hourly(right, n), 0.95, HOUR, 0)


@pytest.mark.parametrize(("events", "after", "jitter"), [(10, 0.75, 0), (200, 0.87, 0), (50_000, 0.88, 0.01)])
def test_the_range_covers_the_true_start_in_nine_runs_of_ten(events, after, jitter):
    random, covered = np.random.default_rng(0), 0
    for start in random.uniform(60, 180, 100):
        onset = simulate(random, events, start, after, jitter)
        covered += seconds(onset.earliest) <= start * HOUR < seconds(onset.latest) + onset.resolution
        assert onset.accuracy_during == pytest.approx(after, abs=(0.9 - after) / 2)
    assert covered >= 90


@pytest.mark.parametrize(("events", "after", "jitter"), [(10, 0.9, 0), (50_000, 0.9, 0.01), (200, 0.95, 0)])
def test_a_steady_noisy_or_rising_accuracy_is_seldom_called_a_drop(events, after, jitter):
    random = np.random.default_rng(0)
    assert sum(simulate(random, events, 120, after, jitter) is not None for _ in range(100)) <= 5


@pytest.mark.parametrize(
    ("step", "fell", "resolution"), [(MINUTE, 10, MINUTE), (5 * HOUR, 10, HOUR), (DAY, 10, HOUR), (DAY, 50, DAY)]
)
def test_a_drop_is_dated_as_finely_as_the_length_of_the_history_allows(database, step, fell, resolution):
    api, end = Api(database), MIDNIGHT if step == DAY else NOON
    times = [end - back * step for back in range(60)]
    api.send([counts("a", *((600, 400) if time >= times[fell] else (900, 100)), timestamp=time) for time in times])
    api.send([counts("steady", 900, 100, timestamp=time) for time in times])
    models = api.get("/v1/explain")["models"]
    drop = models["a"]["drop"]
    assert (seconds(drop["start"]), drop["resolution"], models["steady"]["drop"]) == (times[fell], resolution, None)
    assert (drop["accuracy_before"], drop["accuracy_now"]) == pytest.approx((0.9, 0.6), abs=1e-3)


@pytest.mark.parametrize(("events", "jitter"), [(100, 0), (50_000, 0.01)])
def test_a_two_hour_outage_in_a_month_has_a_start_and_an_end(events, jitter):
    random = np.random.default_rng(0)
    for _ in range(10):
        dip = falls(random, events, (700, 0.9), (2, 0.5), (10, 0.9), jitter=jitter)[0]
        assert (seconds(dip.start), seconds(dip.end)) == (700 * HOUR, 702 * HOUR)
        assert (dip.accuracy_during, dip.accuracy_now) == pytest.approx((0.5, 0.9), abs=0.1)


@pytest.mark.parametrize("hours", [10, 40, 200])
def test_a_fall_after_a_rise_is_found_though_it_stays_above_the_start(hours):
    [fall] = falls(np.random.default_rng(0), 1000, (hours, 0.8), (hours, 0.93), (hours, 0.86))
    assert (seconds(fall.start), fall.end) == (2 * hours * HOUR, None)
    assert (fall.accuracy_before, fall.accuracy_now) == pytest.approx((0.93, 0.86), abs=0.01)


def test_a_lasting_fall_comes_before_a_later_dip_and_a_lucky_spell_is_neither():
    history = (100, 0.9), (3, 0.99), (100, 0.9), (100, 0.85), (2, 0.4), (20, 0.85)
    found = falls(np.random.default_rng(0), 5000, *history)
    assert [(seconds(one.start) / HOUR, one.end and seconds(one.end) / HOUR) for one in found] == [
        (203, None),
        (303, 305),
    ]


def test_a_daily_cycle_is_no_dip():
    cycle = [(1, 0.9 + 0.01 * np.sin(hour / 24 * 2 * np.pi)) for hour in range(720)]
    assert falls(np.random.default_rng(0), 10**7, *cycle) == []


def test_the_baselines_outage_last_night_is_explained(database):
    api, start = Api(database), MIDNIGHT + 2 * HOUR
    for model, low in (("a", 300), ("b", 900)):
        rights = {time: low if 0 <= time - start < 2 * HOUR else 900 for time in range(NOON - 5 * DAY, NOON, HOUR)}
        api.send([counts(model, right, 1000 - right, timestamp=time) for time, right in rights.items()])
    found = api.get("/v1/explain")
    dip, steady = (found["models"][model]["drop"] for model in "ab")
    assert (found["baseline"], seconds(dip["start"]), seconds(dip["end"])) == ("a", start, start + 2 * HOUR)
    assert steady is None
