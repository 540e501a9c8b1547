"""The states of many units: the sums of their outcomes by time, whose means are their scores.

A line covers one minute. A unit with very many has its older ones joined by the hour and then by the day, and each line
knows its first and last minute, so that a period is never taken to hold an outcome that lies outside it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from storage import packing
from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL, Span
from storage.aggregates.store import UNITS
from storage.arrays import Flags, Ints, run_sizes, run_starts, sorted_runs, summed, table_of
from stream.state.answers import Answers, Memberships
from stream.state.slots import MODELS_ALL_PAIRED

# The fields of `UnitStates.lines`. `ORIGIN` is that of the threshold that shaped a sum, or 0.
UNIT, SEGMENT, MODEL, STATISTIC, ORIGIN, CELL, FIRST, LAST, N, TOTAL = range(10)
GENERATION, BASELINE, HOURS_UNTIL, WHOLE_UNTIL = range(4)  # the fields of `UnitStates.headers`, each 0 for none
MANY_LINES = 1000
_MINUTES_KEPT, _HOURS_KEPT = 3 * HOUR // MINUTE, 7 * DAY // MINUTE


@dataclass(frozen=True)
class UnitStates:
    # For each unit: its generation and baseline, as an example's; the minute before which its lines are joined by the
    # hour; and the one before which their times are not known.
    headers: Ints
    lines: Ints  # in order

    def __len__(self) -> int:
        return len(self.headers[0])

    @classmethod
    def unpack(cls, packed: Sequence[bytes]) -> "UnitStates":
        """An empty string is a new unit. Raises `ValueError` for a damaged one."""
        lines, sizes = packing.unpack(packed, TOTAL)
        known, headers = sizes.nonzero()[0], np.zeros((4, len(packed)), dtype=np.int64)
        starts, is_line = (sizes.cumsum() - sizes)[known], np.ones(lines.shape[1], dtype=bool)
        headers[:, known], is_line[starts] = lines[:4, starts], False
        lines = np.concatenate((known.repeat(sizes[known] - 1)[None], lines.compress(is_line, axis=1)))
        lines[LAST] += lines[FIRST]
        return cls(headers, lines)

    def pack(self) -> list[bytes]:
        sizes = np.bincount(self.lines[UNIT], minlength=len(self)) + 1
        lines = np.zeros((TOTAL, sizes.sum()), dtype=np.int64)
        places = np.arange(self.lines.shape[1]) + self.lines[UNIT] + 1
        for field in range(1, TOTAL + 1):
            lines[field - 1, places] = self.lines[LAST] - self.lines[FIRST] if field == LAST else self.lines[field]
        lines[:4, sizes.cumsum() - sizes] = self.headers
        return packing.pack(lines, sizes)

    @property
    def last_minutes(self) -> Ints:
        last = np.full(len(self), -(2**30))  # before the year 1
        np.maximum.at(last, self.lines[UNIT], self.lines[LAST])
        return last

    def where(self, is_kept: Flags) -> "UnitStates":
        """The same units, with only these lines."""
        return self if is_kept.all() else UnitStates(self.headers, self.lines.compress(is_kept, axis=1))

    def within(self, spans: Sequence[Span]) -> "UnitStates":
        """The spans are in order, and apart."""
        edges = np.array(spans, dtype=np.int64).ravel() // MINUTE
        first, last = (edges.searchsorted(self.lines[field], "right") for field in (FIRST, LAST))
        return self.where((first == last) & (first % 2 == 1))

    def added(self, new: Ints, generation: int, baseline: int) -> "UnitStates":
        """With these lines, which may take back as well as add."""
        both = UnitStates(self.headers.copy(), np.concatenate((self.lines, new), axis=1))
        headers, lines = both.headers, both.lines
        headers[GENERATION] = generation
        if (is_long := np.bincount(self.lines[UNIT], minlength=len(self)) > MANY_LINES).any():
            until = np.maximum(headers[HOURS_UNTIL], both.last_minutes - _MINUTES_KEPT)
            headers[HOURS_UNTIL, is_long] = (until - until % (HOUR // MINUTE))[is_long]
        order, starts = sorted_runs(np.concatenate((lines[:FIRST], both._buckets()[None])))
        joined = lines.take(order[starts], axis=1)
        for field, join in ((FIRST, np.minimum), (LAST, np.maximum), (N, np.add), (TOTAL, np.add)):
            joined[field] = join.reduceat(lines[field][order], starts)
        joined = joined.compress(joined[N:].any(axis=0), axis=1)
        served = joined[: MODEL + 1].compress(joined[SEGMENT] == OVERALL, axis=1)
        models = np.bincount(served[UNIT][run_starts(served)], minlength=len(self))
        headers[BASELINE, models > MODELS_ALL_PAIRED] = baseline
        return UnitStates(headers, joined)

    def _buckets(self) -> Ints:
        """Lines with the same one are joined."""
        minute: Ints = self.lines[FIRST]
        if not self.headers[HOURS_UNTIL:].any():
            return minute
        hours_until, whole_until = self.headers[HOURS_UNTIL:].take(self.lines[UNIT], axis=1)
        hour, day = (minute - minute % (width // MINUTE) for width in (HOUR, DAY))
        is_joined = (hours_until != 0) & (minute < hours_until)
        bucket = np.where(is_joined, np.where(day + DAY // MINUTE <= hours_until - _HOURS_KEPT, day, hour), minute)
        return np.where(whole_until == 0, bucket, np.where(minute < whole_until, 0, np.maximum(bucket, whole_until)))


class Units(Answers):
    """Here a unit within one segment is an example, and all that a model did for it is one answer."""

    part = UNITS

    def __init__(self, states: UnitStates, numbers: Mapping[object, int]) -> None:
        self._sums, self._numbers = states.lines, numbers
        starts = run_starts(states.lines[: MODEL + 1])
        self._answer = np.arange(len(starts)).repeat(run_sizes(starts, states.lines.shape[1]))
        answers = states.lines[: MODEL + 1].take(starts, axis=1)
        firsts = run_starts(answers[:MODEL])
        self.example, self.model = np.arange(len(firsts)).repeat(run_sizes(firsts, len(starts))), answers[MODEL]
        self.minute = np.minimum.reduceat(states.lines[FIRST], starts)
        self.by_threshold = np.maximum.reduceat(states.lines[ORIGIN], starts) > 0
        self.weight = np.ones(len(firsts), dtype=np.int64)
        self.baseline = states.headers[BASELINE][answers[UNIT][firsts]]
        self.memberships = Memberships(len(firsts), np.arange(len(firsts)), answers[SEGMENT][firsts])

    def sums(self, statistic: object) -> Ints:
        """Lines of (answer, cell, n, total): what `Statistic.unit_sums` gave, added up over time."""
        own = (self._sums[STATISTIC] == self._numbers[statistic]).nonzero()[0]
        return summed(table_of(len(own), self._answer[own], *(self._sums[field][own] for field in (CELL, N, TOTAL))), 2)

    def totals(self, statistic: object) -> Ints:
        """Each answer's n and total, for a statistic with one cell."""
        answer, _, *sums = self.sums(statistic)
        totals = np.zeros((2, len(self.model)), dtype=np.int64)
        totals[:, answer] = sums
        return totals


def changed(old: UnitStates, new: UnitStates, added: Ints) -> tuple[UnitStates, UnitStates]:
    """Both without the segments in which a unit stays as it was. One unit can be in thousands."""
    if not old.lines[SEGMENT].any():
        return old, new
    segments = max(own[SEGMENT].max(initial=0) for own in (old.lines, added)) + 1
    touched, is_whole = added[UNIT] * segments + added[SEGMENT], (old.headers != new.headers).any(axis=0)

    def part(own: UnitStates) -> UnitStates:
        unit, segment = own.lines[:MODEL]
        return own.where(is_whole[unit] | np.isin(unit * segments + segment, touched))

    return part(old), part(new)
