from datetime import datetime

import numpy as np
import pytest

from betawatch.explain.onset import find_onset
from tests.web.rig import DAY, HOUR, MIDNIGHT, MINUTE, NOON, Api, counts

HOURS = 240


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def simulate(random, events, start, after, jitter=0.0):
    """Simulated hours at accuracy 0.9, and at `after` from hour `start` on, which need not be whole."""
    late = np.clip(np.arange(1, HOURS + 1) - start, 0, 1)
    n = random.poisson(events, HOURS)
    right = random.binomial(n, 0.9 + (after - 0.9) * late + random.normal(0, jitter, HOURS))
    return find_onset(np.column_stack([np.arange(HOURS) * HOUR, right, n - right]), 0.95, HOUR, 0)


@pytest.mark.parametrize(("events", "after", "jitter"), [(10, 0.75, 0), (200, 0.87, 0), (50_000, 0.88, 0.01)])
def test_the_range_covers_the_true_start_in_nine_runs_of_ten(events, after, jitter):
    random, covered = np.random.default_rng(0), 0
    for start in random.uniform(60, 180, 100):
        onset = simulate(random, events, start, after, jitter)
        covered += seconds(onset.earliest) <= start * HOUR < seconds(onset.latest) + onset.resolution
        assert onset.accuracy_now == pytest.approx(after, abs=(0.9 - after) / 2)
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
