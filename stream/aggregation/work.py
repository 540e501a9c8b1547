"""How much work counting is, which its bytes do not tell: one label can change ten thousand counts. No I/O."""

import numpy as np

from storage.aggregates.buckets import HOUR, MINUTE
from storage.arrays import Ints, sorted_runs
from stream.state import slots
from stream.state.slots import BASELINE, MICROSECONDS, States

PIECE = 200_000  # counts that are worked out at once
HELD = 8_000_000  # numbers that wait in memory before they are written
_PLACE = 20  # counts that take as long as reading and writing the rows of one more time or segment


class TooMuch(Exception):
    """The events would cause more work than their sender may ask for at once. Nothing was written."""


class Allowance:
    """The work that a transaction may still do, in counts."""

    def __init__(self, most: float) -> None:
        self._most = self._left = most
        self._places: dict[int, Ints] = {}  # by experiment, the times and segments that are paid for

    def spend(self, experiment: int, states: States) -> None:
        if self._most == np.inf:
            return
        known = self._places.get(experiment, np.empty((2, 0), dtype=np.int64))
        places = np.concatenate((known, _places_of(states)), axis=1)
        order, starts = sorted_runs(places)
        self._places[experiment] = places.take(order[starts], axis=1)
        # Examples that share no time and no segment share no row.
        rows = (
            (len(starts) - known.shape[1]) * _statistics(states).max(initial=0) * min(2, states.models.max(initial=0))
        )
        self._left -= counts_of(states).sum() + _PLACE * rows
        if self._left < 0:
            raise TooMuch(
                f"the events would change over {self._most:,} counts (limits.request_counts): send fewer at a time"
            )


def counts_of(states: States) -> Ints:
    """For each example, (models + pairs) x (1 + scores) x (1 + segments), and twice that within a unit."""
    models = states.models
    pairs = np.where(states.headers[BASELINE] > 0, models - 1, models * (models - 1) // 2)
    counts: Ints = (
        np.maximum(1, models + pairs) * _statistics(states) * (1 + states.count(states.slots[slots.SLOT] < 0))
    )
    return counts


def _statistics(states: States) -> Ints:
    slot = states.slots[slots.SLOT]
    scores = states.count((slot >= slots.SCORES) | (slot == slots.PROBABILITY) | (slot == slots.CERTAINTY))
    found: Ints = (1 - -scores // np.maximum(1, states.models)) * (1 + (states.count(slot == slots.UNIT) > 0))
    return found


def _places_of(states: States) -> Ints:
    """Lines of (segment, time) in which they count: overall by the minute, and in a segment by the hour."""
    example, _, slot, time, value = states.slots
    is_filed, is_segment, minute = slot == slots.FILED, slot < 0, np.zeros(len(states), dtype=np.int64)
    minute[example[is_filed]] = minutes = time[is_filed] // (MINUTE * MICROSECONDS)
    hours = (minute // (HOUR // MINUTE))[example[is_segment]]
    return np.concatenate((np.stack((0 * minutes, minutes)), np.stack((value[is_segment], hours))), axis=1)
