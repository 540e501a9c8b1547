"""The metrics of one positive class."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from storage.arrays import Ints
from stream.aggregation.statistics.means import NOT_COUNTED, STEPS, Mean, Share
from stream.state.examples import Examples
from stream.state.slots import NONE, PROBABILITY
from stream.state.units import Units


class Cells(Share, frozen=True):
    """The x of each cell of the class's confusion table, or None for a cell that is not counted.

    Recall is `Cells(1, None, 0, None, positive)`. A pair counts where the cells of both models do. Answers are stored
    only under the two `parts`, and every other such statistic stores only its units' means.
    """

    tp: float | None
    fp: float | None
    fn: float | None
    tn: float | None
    positive: str

    @property
    def parts(self) -> tuple["Cells", "Cells"]:
        """Being right among the positives, and among the negatives."""
        return Cells(1.0, None, 0.0, None, self.positive), Cells(None, 0.0, None, 1.0, self.positive)

    @property
    def terms(self) -> Sequence[tuple[Mean, Mean]]:
        halves = Cells(self.tp, None, self.fn, None, self.positive), Cells(None, self.fp, None, self.tn, self.positive)
        return [(part, half) for part, half in zip(self.parts, halves, strict=True) if half.worth != (None, None)]

    @property
    def work(self) -> tuple[float, ...]:
        """An answer is in only one of the two parts."""
        return (0.5, 0.5, 1, 1) if self in self.parts else (0, 0, 1, 1)

    @property
    def worth(self) -> tuple[float | None, ...]:
        return (self.tn, self.fp) if self.tp is None and self.fn is None else (self.tp, self.fn)

    def steps(self, examples: Examples) -> Ints | None:
        if self not in self.parts:
            return None
        is_counted, is_positive, says_so = examples.calls(self.positive)
        is_counted &= is_positive == (self.tp is not None)
        return np.where(is_counted, STEPS * (says_so == is_positive), NOT_COUNTED)

    def unit_steps(self, units: Units) -> Ints:
        if self in self.parts:
            return super().unit_steps(units)
        (positives, tp), (negatives, tn) = (units.totals(part) for part in self.parts)
        weights = tp, negatives * STEPS - tn, positives * STEPS - tp, tn
        counted = [(n, x) for n, x in zip(weights, (self.tp, self.fp, self.fn, self.tn), strict=True) if x is not None]
        total, good = np.sum([n for n, _ in counted], axis=0), sum(n * x for n, x in counted)
        return np.where(total > 0, np.rint(good / np.maximum(total, 1) * STEPS), NOT_COUNTED).astype(np.int64)

    def failures(self, examples: Examples, is_high: bool) -> Ints | None:
        return super().failures(examples, False)


class Brier(Mean, frozen=True):
    """1 - (p - y)^2, where p is the probability given to the positive class, and y is 1 if that is the label."""

    follows_threshold: ClassVar[bool] = False
    slot: ClassVar[int] = PROBABILITY
    positive: str

    def steps(self, examples: Examples) -> Ints | None:
        if not examples.has(PROBABILITY):
            return None
        label = examples.given_label
        x = np.rint((1 - (examples.probability - (label == examples.scoring.classes[self.positive])) ** 2) * STEPS)
        return np.where(np.isnan(x) | (label == NONE), NOT_COUNTED, x).astype(np.int64)

    def failures(self, examples: Examples, is_high: bool) -> Ints | None:
        """The probability is on the wrong side of a half."""
        return None if (x := self.steps(examples)) is None else np.where(x < 0, NOT_COUNTED, 4 * x < 3 * STEPS)
