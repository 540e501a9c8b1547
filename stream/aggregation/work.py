"""How much work counting is, which its bytes do not tell: one label can change ten thousand counts. No I/O."""

import numpy as np

from storage.aggregates.buckets import HOUR, MINUTE
from storage.arrays import Flags, Floats, Ints, sorted_runs
from stream.aggregation.definitions import Generation
from stream.aggregation.measurable import Measurable
from stream.aggregation.statistics import BUILT_IN, Score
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

    def spend(self, experiment: int, states: States, generation: Generation) -> None:
        if self._most == np.inf:
            return
        known = self._places.get(experiment, np.empty((2, 0), dtype=np.int64))
        places = np.concatenate((known, _places_of(states)), axis=1)
        order, starts = sorted_runs(places)
        self._places[experiment] = places.take(order[starts], axis=1)
        # Examples that share no time and no segment share no row.
        rows = (len(starts) - known.shape[1]) * _series(states, generation)
        self._left -= counts_of(states, generation).sum() + _PLACE * rows
        if self._left < 0:
            raise TooMuch(
                f"the events would change over {self._most:,} counts (limits.request_counts): send fewer at a time"
            )


def counts_of(states: States, generation: Generation) -> Ints:
    """For each example, the lines of cells that its answers and their pairs give, overall and in each segment."""
    models = states.models
    pairs = np.where(states.headers[BASELINE] > 0, models - 1, models * (models - 1) // 2)
    work, in_unit = _work_by_slot(generation), states.count(states.slots[slots.SLOT] == slots.UNIT) > 0
    lines = _added_up(states, work[0], work[2], in_unit)
    if pairs.any():
        lines += _added_up(states, work[1], work[3], in_unit) * pairs / np.maximum(1, models)
    counts: Ints = np.ceil(lines.clip(1)).astype(np.int64) * (1 + states.count(states.slots[slots.SLOT] < 0))
    return counts


def _series(states: States, generation: Generation) -> int:
    """The most statistics and parts in which one of these examples counts."""
    is_used, in_unit = _work_by_slot(generation, by_series=True), states.count(states.slots[slots.SLOT] == slots.UNIT)
    of_answers = _added_up(states, is_used[0], is_used[2], in_unit > 0) / np.maximum(1, states.models)
    return int(np.ceil(of_answers.max(initial=0)) * min(2, states.models.max(initial=0)))


def _work_by_slot(generation: Generation, *, by_series: bool = False) -> Floats:
    """A column for each slot: the `Measurable.work` that it causes. The first and the last cause none."""
    numbers = generation.scoring.numbers
    work = np.zeros((4, slots.SCORES + max(numbers.values()) + 3))
    work[:, 1 + slots.FILED] = 1  # accuracy, with the statistics that come beside it
    work[0, [1 + slots.PROBABILITY, 1 + slots.CERTAINTY, 1 + slots.AUDITED]] = 1  # calibration
    for number, own in generation.statistics.items():
        if number not in BUILT_IN and isinstance(own, Measurable):
            read = {slots.SCORES + one for one in (number, numbers[Score(own.score)])} if own.score else {own.slot}
            for slot in read:
                work[:, 1 + slot] += np.sign(own.work) if by_series else own.work
    return work


def _added_up(states: States, always: Floats, within_unit: Floats, in_unit: Flags) -> Floats:
    """For each example, the sum over its slots of these rows of `_work_by_slot`."""
    example, column = states.slots[slots.EXAMPLE], states.slots[slots.SLOT] + 1
    work = always.take(column, mode="clip")
    if in_unit.any():
        work += within_unit.take(column, mode="clip") * in_unit[example]
    return np.bincount(example, work, len(states)).astype(float)


def _places_of(states: States) -> Ints:
    """Lines of (segment, time) in which they count: overall by the minute, and in a segment by the hour."""
    example, _, slot, time, value = states.slots
    is_filed, is_segment, minute = slot == slots.FILED, slot < 0, np.zeros(len(states), dtype=np.int64)
    minute[example[is_filed]] = minutes = time[is_filed] // (MINUTE * MICROSECONDS)
    hours = (minute // (HOUR // MINUTE))[example[is_segment]]
    return np.concatenate((np.stack((0 * minutes, minutes)), np.stack((value[is_segment], hours))), axis=1)
