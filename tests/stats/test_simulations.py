"""Quick seeded forms of benchmarks/verdicts.py."""

import numpy as np
import pytest

from benchmarks import verdicts_streams as simulate
from benchmarks.verdicts_streams import Case
from betawatch.stats.drop import assess_drop
from betawatch.stats.evidence import Paired
from betawatch.stats.plan import labels_needed, plan_independent, plan_paired
from betawatch.stats.verdict import decide

pytestmark = pytest.mark.slow


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.mark.parametrize("accuracy", [0.5, 0.9, 0.999])
@pytest.mark.parametrize("design", ["even", "canary", "ramp", "paired"])
def test_false_verdicts_stay_under_five_percent_over_1000_looks(random, design, accuracy):
    def watch(d):
        if design == "paired":
            return simulate.watch_paired(simulate.paired_stream(random, min(1 - accuracy, 0.2) - d, d))
        if design == "ramp":
            return simulate.watch_independent(simulate.ramp_stream(random, accuracy, d))
        share = 0.5 if design == "even" else 0.05
        return simulate.watch_independent(simulate.independent_stream(random, accuracy, d, share))

    assert np.mean([simulate.shown(watch(d), d).any() for d in (0, -0.01) * 100]) <= 0.05


def test_50_segments_share_one_error_rate(random):
    runs = (simulate.paired_stream(random, 0.1, 0, 100, (50, 50)) for _ in range(60))
    assert np.mean([(simulate.watch_paired(run, 0.05 / 50).verdict == "better").any() for run in runs]) <= 0.05


@pytest.mark.parametrize("events", [10, 36_000_000])
@pytest.mark.parametrize("pattern", ["steady", "daily cycle", "jitter"])
def test_drop_stays_quiet_for_180_days(random, pattern, events):
    for _ in range(10):
        errors = simulate.hourly_error_rates(random, pattern, 180 * 24)
        assert simulate.first_drop_alarm(*simulate.hourly_stream(random, errors, events)) is None


@pytest.mark.parametrize(("events", "within_hours"), [(10, 150), (36_000_000, 6)])
def test_drop_finds_ten_lost_points_and_the_simulations_shortcut_loses_no_hour(random, events, within_hours):
    right, wrong = simulate.hourly_stream(random, np.where(np.arange(600) < 400, 0.1, 0.2), events)
    alarm = simulate.first_drop_alarm(right, wrong)
    assert 400 <= alarm <= 400 + within_hours
    drops = [assess_drop(3600 * np.arange(n), right[:n], wrong[:n]) for n in range(1, alarm + 2)]
    assert [bool(drop and drop.firing) for drop in drops].index(True) == alarm


@pytest.mark.parametrize("declared", [False, True])
@pytest.mark.parametrize(
    "case",
    [
        Case(0.9, 0.01, events=400, looks=100),
        Case(0.9, 0.0, share=0.1, tolerance=0.005, events=5000, looks=80),
        Case(0.7, 0.2, events=2, looks=130),
        Case(0.9, 0.01, disagreement=0.02, events=20, looks=130),
        Case(0.8, 0.1, disagreement=0.15, events=1, looks=200),
    ],
)
def test_a_plan_is_within_a_tenth_of_the_simulated_median(random, case, declared):
    events = [case.events_until(case.stream(random), declared) for _ in range(800)]
    assert case.planned(declared) == pytest.approx(np.median(events), rel=0.1)


def test_a_plan_that_cannot_succeed_says_why():
    with pytest.raises(ValueError, match="difference above 0, not 0"):
        plan_independent(0.9, 0)
    with pytest.raises(ValueError, match="from 0 to 1"):
        plan_independent(0.99, 0.02)
    with pytest.raises(ValueError, match="disagree at least as often"):
        plan_paired(0.05, 0.01)


@pytest.mark.parametrize("counts", [(20, 30, 950), (30, 20, 950), (25, 25, 950), (0, 0, 101)])
def test_labels_needed_is_where_more_of_the_same_brings_a_verdict(counts):
    labels = sum(counts)
    growth = 1 + labels_needed(Paired(*counts), labels, alpha=0.05, tolerance=0.01) / labels
    before, after = decide(Paired(*np.outer(counts, [0.99 * growth, growth])), alpha=0.05, tolerance=0.01).verdict
    assert before == "undecided" != after


def test_labels_needed_is_zero_when_decided_and_infinite_when_nothing_points_anywhere():
    evidence = Paired(*np.transpose([[10, 90, 900], [0, 0, 0], [5, 5, 90]]))
    assert labels_needed(evidence, [1000, 0, 100], alpha=0.05, tolerance=0).tolist() == [0, np.inf, np.inf]
