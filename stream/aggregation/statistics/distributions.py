"""Statistics that are a function of a whole histogram, and no mean: percentiles, and measures of ranking.

Their cells add, but their values do not. So each is read as a sample that has the same value and the same standard
error, which comes from how much one example in each bin moves the value: the delta method.
"""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import pairwise
from math import ceil, isqrt, log2
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from storage.aggregates.buckets import HOUR
from storage.aggregates.reading import Lines
from storage.aggregates.store import MODELS
from storage.arrays import Flags, Floats, Ints, run_sizes, run_starts, sorted_runs
from stream.aggregation.measurable import Measurable
from stream.state.answers import Cells
from stream.state.examples import Examples
from stream.state.units import Units

# A pair's cell is 3 times a bin, plus one of these. The joint bins are coarse, and give only the covariance.
_FIRST, _SECOND, _JOINT = range(3)
_COARSE_BITS = 20
_LARGEST_UNIT = isqrt(2**60)


class Estimate(NamedTuple):
    """As x, from 0 to 1. With n the examples that it rests on, its standard error is sqrt(variance / n)."""

    value: float
    variance: float
    influence: Floats  # for each bin, n times what one more example there adds to the value
    rests_on: int = 0  # the class whose examples n counts


class _Histogram(NamedTuple):
    bins: Ints  # in order
    counts: Floats

    @classmethod
    def of(cls, bins: Ints, counts: Any) -> "_Histogram":
        distinct, index = np.unique(bins, return_inverse=True)
        sums = np.bincount(index, counts, len(distinct))
        return cls(distinct[sums > 0], sums[sums > 0].astype(float))


class Distribution(Measurable, frozen=True, kw_only=True):
    """Its fields say only how it is read."""

    adds: ClassVar[bool] = False
    finest: ClassVar[int] = HOUR
    follows_threshold: ClassVar[bool] = False
    cluster: float = 1.0  # read by unit, so many examples are worth one
    is_matched: bool = False  # over time, each model's examples are weighted to the times of the others'

    @abstractmethod
    def bins(self, examples: Examples) -> tuple[Flags, Ints] | None:
        """Whether each answer is counted, and its bin. None if none is."""

    @abstractmethod
    def coarse(self, bins: Ints) -> Ints:
        """Wider bins, in the same classes."""

    @abstractmethod
    def estimate(self, bins: Ints, counts: Floats) -> Estimate | None:
        """None if the histogram has no value."""

    @property
    @abstractmethod
    def fewest(self) -> float:
        """The examples of each class below which the value is noticeably biased."""

    def amounts(self, examples: Examples, answers: Ints) -> tuple[Any, ...]:
        """What these answers add to their models' bins. The first is the count."""
        return (1,)

    def classes(self, bins: Ints) -> Ints:
        return np.zeros_like(bins)

    @property
    def work(self) -> tuple[float, ...]:
        return 1, 3, 2, 0

    @property
    def for_matching(self) -> Self:
        return replace(self, is_matched=True)

    @property
    def unclustered(self) -> Self:
        return replace(self, cluster=1.0)

    def cells(self, examples: Examples) -> Iterator[Cells]:
        if (found := self.bins(examples)) is None:
            return
        is_counted, bins = found
        own = is_counted.nonzero()[0]
        yield examples.each(own, bins[own], *self.amounts(examples, own))
        a, b = examples.pairs_where(is_counted)
        if len(a):
            joint = (self.coarse(bins[a]) << _COARSE_BITS) + self.coarse(bins[b]) + 2 ** (_COARSE_BITS - 1)
            for kind, cell in ((_FIRST, bins[a]), (_SECOND, bins[b]), (_JOINT, joint)):
                yield examples.each_pair(a, b, 3 * cell + kind)

    def unit_sums(self, examples: Examples) -> tuple[Ints, Any, Ints] | None:
        if (found := self.bins(examples)) is None:
            return None
        answers = found[0].nonzero()[0]
        return answers, self.classes(found[1][answers]), 0 * answers

    def unit_cells(self, units: Units) -> Iterator[Cells]:
        """In each class, how many ordered pairs of examples share a unit."""
        answer, kind, n, _ = units.sums(self)
        yield units.each(answer, kind, n.clip(0, _LARGEST_UNIT) * (n.clip(0, _LARGEST_UNIT) - 1))

    def fitted(self, events: Lines, units: Lines | None) -> Self:
        """A unit's examples are taken to be as alike as they could be. The model with the largest units decides."""
        cluster = 1.0
        for model in np.unique(units.model).tolist() if units else ():
            assert units
            own = _Histogram.of(events.cell, events.amounts[0] * (events.model == model))
            if found := self.estimate(*own):
                kinds = self.classes(own.bins)
                beside = np.bincount(units.cell, units.amounts[0] * (units.model == model), 2)[kinds]
                sizes = 1 + beside / np.bincount(kinds, own.counts)[kinds]
                cluster = max(cluster, float(np.average(sizes, weights=own.counts * (found.influence**2 + 1e-12))))
        # In steps, so that the reading seldom changes.
        return replace(self, cluster=2 ** (ceil(8 * log2(cluster) - 0.01) / 8))

    def value(self, part: int, lines: Lines) -> Ints:
        return lines.amounts

    def figures(self, part: int, lines: Lines, *, by_unit: bool) -> tuple[Ints, Floats]:
        """Those of a bucket have the value of the stretch of time that it is in."""
        keys = np.stack((lines.experiment, lines.segment, lines.model, lines.other, lines.bucket))
        order, starts = sorted_runs(keys)
        keys, cell, count = keys.take(order[starts], axis=1), lines.cell[order], lines.amounts[0][order]
        edges = np.append(starts, len(order))
        row = np.arange(len(starts)).repeat(np.diff(edges))
        kinds, is_own = (self.classes(cell), 1) if part == MODELS else (self.classes(cell // 3), cell % 3 == _SECOND)
        sizes = np.array([np.bincount(row, count * is_own * (kinds == kind)) for kind in (0, 1)], dtype=float)
        is_matched = self.is_matched and part == MODELS
        weights, firsts = _matched(keys, sizes.sum(axis=0)) if is_matched else self._local(keys, sizes)
        figures = np.zeros((9 if part == MODELS else 7, len(starts)))
        for first, end in pairwise([*firsts, len(starts)]):
            rows, own = slice(first, end), slice(edges[first], edges[end])
            events = sizes[:, rows].sum(axis=0)
            weight = weights[rows] if weights[rows].any() else events
            counts = count[own] * (weight / np.maximum(events, 1))[row[own] - first]
            if found := (self._of_model if part == MODELS else self._of_pair)(cell[own], counts):
                estimate, baseline = found
                n = sizes[estimate.rests_on, rows]
                n = np.diff(np.ceil(n.cumsum() / self.cluster), prepend=0) if by_unit else n
                # Weighted examples are worth fewer than their number.
                variance = (
                    estimate.variance * (weight**2 / np.maximum(events, 1)).sum() * events.sum() / weight.sum() ** 2
                )
                figures[:, rows] = _sample(n, events, estimate.value, variance, baseline)
        return keys, figures

    def _local(self, keys: Ints, sizes: Floats) -> tuple[Floats, list[int]]:
        """Each stretch is as short as `fewest` allows. The buckets that are left over join the last."""
        firsts = []
        for first, end in pairwise([*run_starts(keys[:4]).tolist(), keys.shape[1]]):
            rarer = min((own for own in sizes[:, first:end] if own.any()), key=np.sum, default=np.zeros(1)).cumsum()
            at, seen = 0, 0.0
            while not at or rarer[-1] - seen >= self.fewest:
                firsts.append(first + at)
                at = min(int(rarer.searchsorted(seen + self.fewest)) + 1, len(rarer))
                seen = rarer[at - 1]
        return sizes.sum(axis=0), firsts

    def _of_model(self, bins: Ints, counts: Floats) -> tuple[Estimate, None] | None:
        found = self.estimate(*_Histogram.of(bins, counts))
        return (found, None) if found else None

    def _of_pair(self, cell: Ints, counts: Floats) -> tuple[Estimate, float] | None:
        """The difference, and the first model's value. Within a coarse bin the two are taken to be unrelated."""
        first, second, joint = (_Histogram.of(cell // 3, counts * (cell % 3 == kind)) for kind in range(3))
        a, b = self.estimate(*first), self.estimate(*second)
        if a is None or b is None:
            return None
        places = joint.bins >> _COARSE_BITS, joint.bins % 2**_COARSE_BITS - 2 ** (_COARSE_BITS - 1)
        together = joint.counts
        for own, found, place in zip((first, second), (a, b), places, strict=True):
            coarse, index = np.unique(self.coarse(own.bins), return_inverse=True)
            means = np.bincount(index, own.counts * found.influence) / np.bincount(index, own.counts)
            together = together * means[coarse.searchsorted(place)]
        covariance = together.sum() / second.counts[self.classes(second.bins) == b.rests_on].sum()
        variance = max(a.variance + b.variance - 2 * covariance, 0.0)
        return b._replace(value=b.value - a.value, variance=variance), a.value


def _matched(keys: Ints, sizes: Floats) -> tuple[Floats, list[int]]:
    """A bucket weighs what all but its busiest model have there. A stretch ends where any model begins or stops."""
    order, times = sorted_runs(keys[[0, 1, 4]])
    place = np.empty_like(order)
    place[order] = np.arange(len(times)).repeat(run_sizes(times, len(order)))
    busiest = np.zeros(place.max() + 1)
    np.maximum.at(busiest, place, sizes)
    starts = run_starts(keys[:3])
    is_edge = np.zeros(len(busiest) + 1, dtype=np.int64)
    is_edge[place[starts]] = is_edge[place[starts - 1] + 1] = 1
    return (np.bincount(place, sizes).astype(float) - busiest)[place], run_starts(
        np.vstack((keys[:3], is_edge.cumsum()[place]))
    ).tolist()


def _sample(n: Floats, events: Floats, value: float, variance: float, baseline: float | None) -> Floats:
    """The figures of so many numbers with this mean and variance, and no skew."""
    first = min(max(baseline or 0.0, 0.0), 1.0)
    x = min(max(value + (baseline or 0.0), 0.0), 1.0) - first
    powers = n * x, n * (x * x + variance), n * x * (x * x + 3 * variance)
    if baseline is None:
        return np.stack((n, *powers, n * (x != value), 0 * n, n * max(x - value, 0), n * max(value - x, 0), events))
    return np.stack((n, n * first, *powers, n * (baseline - first), n * round(value - x, 12)))
