import math

import numpy as np
import pytest
from scipy import stats

from betawatch.stats.drop import DropState, assess_drop, choose_references

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

HOUR, DAY = 3600, 86400


def model(*stretches, events=100):
    """Hours, right and wrong, from (hours, wrong an hour) stretches."""
    wrong = np.concatenate([np.full(hours, errors) for hours, errors in stretches])
    return HOUR * np.arange(wrong.size), events - wrong, wrong


def changes(hours, right, wrong, **options):
    """The hours in which the alarm fires and resolves, when it is assessed hourly."""
    state, found = DropState(), []
    for n in range(1, hours.size + 1):
        drop = assess_drop(hours[:n], right[:n], wrong[:n], state, **options)
        if drop and drop.state != state:
            state = drop.state
            found.append((n - 1, drop.firing))
    return found


@pytest.mark.parametrize("errors", [0, 100])
def test_identical_outcomes_never_fire(errors):
    assert changes(*model((60, errors))) == []
    assert assess_drop([0], [1000], [0]) is None
    assert assess_drop([], [], []) is None


def test_each_of_the_first_14_days_adds_a_reference_with_a_wider_allowance_in_the_first_week():
    assert choose_references(*model((24, 10))) == []
    references = choose_references(*model((500, 10)))
    assert [(one.end // DAY, one.provisional) for one in references] == [(k, k < 14) for k in range(1, 15)]
    for k, reference in enumerate(references, 1):
        allowance = (0.2 if k < 7 else 0.1) * (240 * k + 0.5) / (2400 * k + 1)
        assert reference.limit == pytest.approx(stats.beta.ppf(0.99, 240 * k + 1, 2160 * k) + allowance)


@pytest.mark.parametrize(
    ("stretch", "log_r", "firing"),
    [((4, 150), 11.794218, False), ((6, 150), 17.140655, True), ((1, 200), 22.927799, True)],
)
def test_a_drop_on_the_second_day_has_the_worked_values(stretch, log_r, firing):
    drop = assess_drop(*model((24, 100), stretch, events=1000))
    found = drop.reference.limit, drop.log_threshold, drop.log_evidence
    assert (found, drop.firing) == (pytest.approx((0.124595, 12.429216, log_r), abs=1e-6), firing)


def test_a_slow_young_drop_is_held_against_the_days_before_it_for_good():
    history = model((48, 10), (400, 14))
    [(fired, _)] = changes(*history)
    assert fired > 96
    assert assess_drop(*history, DropState(fired=fired * HOUR)).reference.end == 2 * DAY


def test_the_reference_grows_by_whole_days_to_hold_500_events():
    assert choose_references(*model((504, 0), events=1)) == []
    assert [one.end for one in choose_references(*model((600, 0), events=1))] == [21 * DAY]


def test_days_that_differ_widen_the_limit():
    reference = choose_references(*model(*[(24, 8), (24, 12)] * 8))[-1]
    assert reference.overdispersion == pytest.approx(14 * 48**2 / (2400 * 0.09) / 13, rel=1e-3)


def test_many_tests_raise_the_threshold_and_the_limit():
    drop = assess_drop(*model((400, 10)), tests=50)
    assert drop.log_threshold == pytest.approx(math.log(250_000 * 50))
    assert drop.reference.limit == pytest.approx(stats.beta.ppf(1 - 0.01 / 50, 3361, 30240) + 0.01, abs=1e-5)


def test_a_drop_fires_once_resolves_once_and_can_fire_again():
    found = changes(*model((340, 10), (10, 50), (50, 10), (5, 50)))
    assert found == [(340, True), (373, False), (400, True)]


def test_a_lasting_early_drop_is_not_absorbed_into_the_full_reference():
    assert changes(*model((30, 10), (370, 60))) == [(30, True)]


def test_a_firing_drop_says_since_when_and_how_far():
    onset = assess_drop(*model((400, 10), (30, 30))).onset
    assert (onset.start, onset.earliest, onset.latest) == (400 * HOUR, 399 * HOUR, 400 * HOUR)
    assert (onset.accuracy_before, onset.accuracy_now) == pytest.approx((0.9, 0.7), abs=1e-3)


def test_a_chosen_period_sets_what_is_normal():
    history = model((400, 10), (100, 30))
    assert assess_drop(*history).firing
    assert not assess_drop(*history, period=(400 * HOUR, 450 * HOUR)).firing
    assert assess_drop(*history, period=(-DAY, 0)) is None


def test_a_kept_reference_outlives_its_hours():
    history = model((400, 10), (30, 30))
    whole = assess_drop(*history)
    kept = assess_drop(*(part[336:] for part in history), references=[whole.reference])
    assert (kept.state, kept.onset, kept.log_evidence) == (whole.state, whole.onset, pytest.approx(whole.log_evidence))
