"""Sums of merits: one model's, and those of what two models both scored."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from betawatch.experiments.metrics import Metric
from betawatch.stats.arrays import Values
from betawatch.stats.scores import ratio_difference

_ROUNDING = 1e-6  # the least merit that is stored is ten times this


class Totals(NamedTuple):
    """One model's merits: their number, and the sums of their first three powers."""

    n: int = 0
    good: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0
    clipped: int = 0
    units: int = 0
    # How far values lay below a merit of 0 and above 1, in all. By unit, they are 0 for a score with a range.
    below: float = 0.0
    above: float = 0.0
    behind: int = 0  # the outcomes behind it, where n is only what those are worth

    @classmethod
    def counted(cls, right: int, wrong: int) -> Self:
        return cls(right + wrong, right, right, right)

    @property
    def outcomes(self) -> int:
        return self.behind or self.n

    @property
    def bad(self) -> float:
        return self.n - self.good

    @property
    def mean(self) -> float:
        return self.good / self.n if self.n else 0.0

    @property
    def variance(self) -> float:
        """There must be outcomes."""
        return max(0.0, self.squares / self.n - self.mean**2)

    @property
    def excess(self) -> float:
        """What `mean` lacks because values were held to their range."""
        return (self.above - self.below) / self.n if self.n else 0.0

    @property
    def is_binary(self) -> bool:
        return abs(self.good - self.squares) < _ROUNDING

    def reversed(self) -> "Totals":
        return Totals(
            self.n, *reversed_powers(*self[:4]), self.clipped, self.units, self.above, self.below, self.behind
        )


class PairCounts(NamedTuple):
    """Which of two models was right, on the examples that both scored."""

    both: int = 0
    baseline_only: int = 0
    challenger_only: int = 0
    neither: int = 0

    @property
    def total(self) -> int:
        return sum(self)


class Shared(NamedTuple):
    """The sums of D, D^2 and D^3, where D is the challenger's merit less the baseline's."""

    n: float = 0
    baseline_good: float = 0.0
    difference: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0
    baseline_excess: float = 0.0  # what `baseline_good` lacks because values were capped
    excess: float = 0.0  # and what `difference` lacks
    # Given for a ratio: the challenger's outcomes among the shared examples. D is then a difference of values.
    covered: int | None = None

    @property
    def size(self) -> int:
        return round(self.n) if self.covered is None else self.covered

    def merits(self, metric: Metric) -> tuple[float, float]:
        """The baseline's and the challenger's means. There must be shared examples."""
        first, second = self.baseline_good / self.n, (self.baseline_good + self.difference) / self.n
        return (first, second) if self.covered is None else (metric.merit(first), metric.merit(second))

    @property
    def table(self) -> PairCounts:
        """It means something only where every merit is 0 or 1."""
        only_a, only_b = round((self.squares - self.difference) / 2), round((self.squares + self.difference) / 2)
        both = round(self.baseline_good) - only_a
        return PairCounts(both, only_a, only_b, round(self.n) - both - only_a - only_b)

    def swapped(self) -> "Shared":
        return self._negated(self.baseline_good + self.difference, self.baseline_excess + self.excess)

    def reversed(self) -> "Shared":
        return self._negated(self.n - self.baseline_good, 0 - self.baseline_excess)

    def _negated(self, good: float, excess: float) -> "Shared":
        return Shared(self.n, good, 0 - self.difference, self.squares, 0 - self.cubes, excess, 0 - self.excess)


def excesses(metric: Metric, baseline: Totals, challenger: Totals, pair: Shared | None = None) -> tuple[float, float]:
    """What each model's mean merit lacks because a number without bounds was capped. With a `pair`, on its examples."""
    if not metric.is_open:
        return 0.0, 0.0
    if pair and pair.n:
        return pair.baseline_excess / pair.n, (pair.baseline_excess + pair.excess) / pair.n
    return baseline.excess, challenger.excess


def reversed_powers(n: Values, total: Values, squares: Values, cubes: Values) -> tuple[Values, Values, Values]:
    """From the sums of the powers of x to those of 1 - x."""
    return n - total, n - 2 * total + squares, n - 3 * total + 3 * squares - cubes


def shared_of(metric: Metric, parts: Sequence[Shared]) -> Shared:
    """A ratio has two parts: who was right among the shared positives, and among the negatives."""
    if not (cells := metric.ratio) or len(parts) == 1:
        return parts[0]
    tables = [part.table for part in parts]
    sizes = np.array([n for own in tables for n in (own.both, own.baseline_only, own.challenger_only, own.neither)])
    tp, fp, fn, tn = cells.tp, cells.fp, cells.fn, cells.tn
    merits = [tp, tp, fn, fn, tn, tn, fp, fp], [tp, fn, tp, fn, tn, fp, tn, fp]
    x = np.array([[merit or 0.0 for merit in own] for own in merits])
    z = np.array([[merit is not None for merit in own] for own in merits], dtype=float)
    covered = round(sizes @ z[1])
    if metric.is_f1:
        x, z = 2 * x, z + x
    ratio, found = ratio_difference(sizes, (x[0], x[1]), (z[0], z[1]), half=metric.is_f1)
    return Shared(found.h, found.h * ratio, found.s, found.v, found.c, covered=covered)
