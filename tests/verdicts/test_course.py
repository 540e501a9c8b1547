"""What a lead over the whole run can hide: a late loss, and traffic that the challenger was never given."""

import numpy as np
import pytest

from tests.numbers.traffic import answers, hours_before
from tests.rig import DAY, MINUTE, NOON, summed


@pytest.mark.parametrize(("lost_for", "checks"), [(0, {}), (10, {"classes": "wait"}), (45, {"classes": "wait"})])
def test_a_class_that_was_lost_minutes_ago_holds_the_gate(rig, lost_for, checks):
    events = [
        {"model": model, "prediction": prediction, "label": label, "timestamp": NOON - ago * MINUTE}
        for ago in range(1, 400)
        for model, found, right in (("A", 2, 14), ("B", 2 * (ago > lost_for), 18))
        for prediction, label, n in ((1, 1, found), (0, 1, 2 - found), (0, 0, right), (1, 0, 18 - right))
        for _ in range(n)
    ]
    rig.send(*events)
    assert rig.checks() == checks


@pytest.mark.parametrize(("late_error", "checks"), [(4.0, {}), (5.2, {"recent": "wait"})])
def test_a_late_turn_puts_a_pass_off_before_it_is_proven(rig, late_error, checks):
    n, random = 7200, np.random.default_rng(0)
    rig.under(task="regression")
    for model, error in (("A", 4.0), ("B", np.where(np.arange(n) < n - 600, 3.0, late_error))):
        said = error * random.normal(size=n)
        rig.send(*answers(model, "prediction", said, example_id=None, label=0, timestamp=hours_before(72, n)))
    assert rig.checks() == checks


def served(model, n, ago=0, **segments):
    return summed(model, n * (90 if model == "A" else 94) // 100, n, segments=segments, timestamp=NOON - ago)


@pytest.mark.parametrize("tried", [0, 3])
def test_a_challenger_that_was_kept_from_a_segment_waits(rig, tried):
    rig.send(served("A", 5000, country="DE"), served("A", 5000, country="FR"), served("B", 5000, country="DE"))
    rig.send(*[{"model": "B", "correct": True, "segments": {"country": "FR"}}] * tried)
    assert rig.checks() == {"segment:country=FR": "wait"}
    assert "50.00% of the traffic" in rig.gate().reason
    assert rig.follow(rig.gate().reason).gate().decision == "pass"


def test_segments_of_the_past_and_keys_that_name_the_model_hold_nothing(rig):
    rig.send(served("A", 50_000, 3 * DAY, app="1", host="a"))
    rig.send(served("A", 5000, app="2", host="a"), served("B", 5000, app="2", host="b"))
    assert rig.checks() == {}
