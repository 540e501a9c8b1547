"""What examples and units have in common: several models answer each, and are compared on it in pairs."""

from functools import cached_property
from typing import Any, ClassVar, NamedTuple

import numpy as np

from storage.aggregates.store import MODELS
from storage.arrays import Flags, Ints, ranges, table_of


class Cells(NamedTuple):
    """What some examples or units contribute to one part of a statistic."""

    part: int
    example: Ints
    by_threshold: Flags
    lines: Ints  # (minute, model, other model, cell, *amounts)


class Memberships(NamedTuple):
    """The segments that some examples count in, with `OVERALL` as one, in order of the examples."""

    examples: int  # how many there are
    example: Ints
    segment: Ints

    def between(self, segments: slice) -> "Memberships":
        is_kept = (segments.start <= self.segment) & (self.segment < segments.stop)
        return self if is_kept.all() else Memberships(self.examples, self.example[is_kept], self.segment[is_kept])

    def of(self, example: Ints) -> tuple[Ints, Ints]:
        """For every segment of each of these examples: the example's index here, and the segment."""
        sizes = np.bincount(self.example, minlength=self.examples)
        index = sizes[example].nonzero()[0]
        own = example[index]
        return index.repeat(sizes[own]), self.segment[ranges((sizes.cumsum() - sizes)[own], sizes[own])]


class Answers:
    """One entry of each array for each answer, in order of example and model. Minutes count from 1970."""

    part: ClassVar[int] = MODELS
    example: Ints
    model: Ints
    minute: Ints  # under which it is filed
    by_threshold: Flags  # whether a threshold made its prediction
    # These two have an entry for each example.
    weight: Ints
    baseline: Ints
    memberships: Memberships

    @cached_property
    def pairs(self) -> Ints:
        """The indexes of two answers to one example, the lower model's first."""
        index, baseline = np.arange(len(self.example)), self.baseline[self.example]
        later = (np.bincount(self.example).cumsum()[self.example] - index - 1) * (baseline == 0)
        pairs = np.stack((index.repeat(later), ranges(index + 1, later)))
        if not baseline.any():
            return pairs
        partner = np.full(len(self.baseline), -1)
        partner[self.example[self.model == baseline]] = index[self.model == baseline]
        others = ((partner[self.example] >= 0) & (self.model != baseline)).nonzero()[0]
        return np.concatenate((pairs, np.sort((others, partner[self.example[others]]), axis=0)), axis=1)

    def pairs_where(self, is_counted: Flags) -> Ints:
        return self.pairs if is_counted.all() else self.pairs.compress(is_counted[self.pairs].all(axis=0), axis=1)

    def each(self, answers: Ints, cell: Any, *amounts: Any) -> Cells:
        """Cells for these answers. `cell` and each amount is an array for them or a number; the default is a count."""
        example, minute, model = self.example[answers], self.minute[answers], self.model[answers]
        return Cells(
            self.part, example, self.by_threshold[answers], self._lines(example, minute, model, 0, cell, amounts)
        )

    def each_pair(self, a: Ints, b: Ints, cell: Any, *amounts: Any) -> Cells:
        """The same for pairs of answers, which are filed under the later of their times."""
        example, minute = self.example[a], np.maximum(self.minute[a], self.minute[b])
        lines = self._lines(example, minute, self.model[a], self.model[b], cell, amounts)
        return Cells(self.part + 1, example, self.by_threshold[a] | self.by_threshold[b], lines)

    def without_answer(self, example: Ints, minute: Any, model: Any, cell: int) -> Cells:
        lines = self._lines(example, minute, model, 0, cell, ())
        return Cells(self.part, example, np.zeros(len(example), dtype=bool), lines)

    def _lines(self, example: Ints, minute: Any, model: Any, other: Any, cell: Any, amounts: tuple[Any, ...]) -> Ints:
        lines = table_of(len(example), minute, model, other, cell, *(amounts or (1,)))
        lines[4:] *= self.weight[example]
        return lines
