"""The states of many examples, and how events merge into them.

A state is a few slots, each a value with the time of its event. Model 0 holds those of the example itself. In a slot
the later time wins, and on a tie the later arrival, so merging is one sort.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from storage import packing
from storage.arrays import Flags, Floats, Ints, run_sizes, sorted_runs, table_of

EXAMPLE, MODEL, SLOT, TIME, VALUE = range(5)  # the fields of `States.slots`. Times are in microseconds.
# The slots, which are stored. In the first two the earliest time wins, and there is no value.
FILED, UNUSABLE, OUTCOME, LABEL, UNIT, PROBABILITY, CERTAINTY, AUDITED = range(8)
SCORES = 16  # plus the number of a score. A negative slot is a segment's key.
GENERATION, BASELINE, DEFAULT_LABEL, COPIES = range(4)  # the fields of `States.headers`, each 0 where there is none
NONE = np.iinfo(np.int64).min  # stands for the value of an empty slot
MICROSECONDS = 10**6
MODELS_ALL_PAIRED = 20


def as_bits(numbers: Floats) -> Ints:
    """With their bytes reversed, round numbers pack into two or three."""
    return numbers.byteswap().view(np.int64)


def as_numbers(bits: Ints) -> Floats:
    """NaN for an empty slot."""
    return np.where(bits == NONE, np.nan, bits.byteswap().view(np.float64))


@dataclass(frozen=True)
class States:
    # For each example: the generation of definitions that it is counted under; with too many models for all pairs, the
    # one that the others are paired with; its default label once that is due; and how many more it stands for.
    headers: Ints
    slots: Ints  # in order, and each only once

    def __len__(self) -> int:
        return len(self.headers[0])

    @classmethod
    def empty(cls, size: int) -> "States":
        return cls(np.zeros((4, size), dtype=np.int64), np.empty((5, 0), dtype=np.int64))

    @classmethod
    def unpack(cls, packed: Sequence[bytes]) -> "States":
        """An empty string is an example of which nothing is known. Raises `ValueError` for a damaged one."""
        states = cls.empty(len(packed))
        if not any(packed):
            return states
        lines, sizes = packing.unpack(packed, 4)
        known = sizes.nonzero()[0]
        starts, is_slot = (sizes.cumsum() - sizes)[known], np.ones(lines.shape[1], dtype=bool)
        states.headers[:, known], is_slot[starts] = lines[:, starts], False
        times = lines[2].cumsum()
        lines[2] = times - times[starts].repeat(sizes[known])
        slots = np.concatenate((known.repeat(sizes[known] - 1)[None], lines.compress(is_slot, axis=1)))
        return cls(states.headers, slots)

    def pack(self) -> list[bytes]:
        """A header and then the slots, each time as the difference from the one before."""
        example, _, _, time, _ = self.slots
        sizes = np.bincount(example, minlength=len(self))
        has_slots = sizes > 0
        sizes += has_slots
        starts = (sizes.cumsum() - sizes)[has_slots]
        places = np.arange(len(example)) + has_slots.cumsum()[example]
        lines = np.zeros((4, sizes.sum()), dtype=np.int64)
        for line, field in zip(lines, self.slots[1:], strict=True):
            line[places] = field
        lines[2, places] = time - lines[2, places - 1]
        lines[:, starts] = self.headers.compress(has_slots, axis=1)
        return packing.pack(lines, sizes)

    def only(self, is_kept: Flags) -> "States":
        if is_kept.all():
            return self
        slots = self.slots.compress(is_kept[self.slots[EXAMPLE]], axis=1)
        slots[EXAMPLE] = (is_kept.cumsum() - 1)[slots[EXAMPLE]]
        return States(self.headers.compress(is_kept, axis=1), slots)

    def part(self, examples: slice) -> "States":
        start, stop = self.slots[EXAMPLE].searchsorted((examples.start, examples.stop))
        slots = self.slots[:, start:stop]
        if examples.start:
            slots = table_of(stop - start, slots[EXAMPLE] - examples.start, *slots[1:])
        return States(self.headers[:, examples], slots)

    def count(self, is_counted: Flags) -> Ints:
        """For each example, how many of these slots it has."""
        return np.bincount(self.slots[EXAMPLE][is_counted], minlength=len(self))

    @cached_property
    def models(self) -> Ints:
        """For each example, how many answered it."""
        return self.count(self.slots[SLOT] == FILED)

    def merged(self, new: Ints, baseline: int) -> "States":
        """With these slots, which are in order of arrival wherever they compete."""
        slots = np.concatenate((self.slots, new), axis=1)
        order, starts = sorted_runs(slots[:TIME])
        if len(starts) < len(order):
            slot, time = slots[SLOT], slots[TIME]
            rank = np.where((slot == FILED) | (slot == UNUSABLE), -time, time)[order]
            is_best = rank == np.maximum.reduceat(rank, starts).repeat(run_sizes(starts, len(order)))
            order = np.maximum.reduceat(np.where(is_best, order, -1), starts)
        states = States(self.headers.copy(), slots.take(_without_overruled_labels(slots, order, len(self)), axis=1))
        states.headers[BASELINE, states.models > MODELS_ALL_PAIRED] = baseline
        return states


def _without_overruled_labels(slots: Ints, winners: Ints, examples: int) -> Ints:
    """A model's own label competes with its example's, and stays only while it is ahead."""
    places = (slots[SLOT][winners] == LABEL).nonzero()[0]
    arrival = winners[places]
    if not (is_own := slots[MODEL][arrival] > 0).any():
        return winners
    example, time = slots[EXAMPLE][arrival], slots[TIME][arrival]
    rival_time, rival_arrival = np.full((2, examples), NONE)
    rival_time[example[~is_own]], rival_arrival[example[~is_own]] = time[~is_own], arrival[~is_own]
    is_behind = (time < rival_time[example]) | (time == rival_time[example]) & (arrival < rival_arrival[example])
    return np.delete(winners, places[is_behind])
