"""Matched blocks: compare two models only over the same stretch of time, so that a moving split cannot mislead.

Consecutive buckets join until each model has 10 outcomes. Think of the block as h groups, each with one difference of
means, and average over all the ways of forming the groups. With m2 and m3 the central moments of a model's n outcomes:

    delta = mean(challenger) - mean(baseline)
    h = min(n(baseline), n(challenger)), or 10 if the block spans more than an hour
    for each model:  g = floor(n / h),  r = (n - g h) / h,  u(k) = (1 - r) / g^k + r / (g + 1)^k
                     v = m2 (n u1 - 1) / (n - 1),  t = m3 (n^2 u2 - 3 n u1 + 2) / ((n - 1) (n - 2))
    s += h delta,  h += h,  v += h (delta^2 + vA + vB),  c += h (delta^3 + 3 delta (vA + vB) + tB - tA)

If the last bucket has 10 events of each model, that bucket alone is the block, unless the earlier ones look like the
same traffic: within the hour, with both models, and at most twice as many of each. Otherwise, if the block spans more
than an hour and one model's events all came before the other's, it adds nothing. Where a block ends and what it weighs
depend on the traffic and never on the outcomes, which the guarantee needs.

With the same weights h, each model has a mean of its own, and the two differ by s / h. It is as sure as a plain mean of
sum(h)^2 / sum(h^2 / n) outcomes, which for one block is n.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from betawatch.stats.arrays import Floats, Values
from betawatch.stats.evidence import Matched

BLOCK_EVENTS = 10
_HOUR = 3600


class Sample(NamedTuple):
    """One model's outcomes: how many they are worth, and the sums of x and x^2 over so many."""

    n: float = 0.0
    good: float = 0.0
    squares: float = 0.0

    @property
    def mean(self) -> float:
        return self.good / self.n if self.n else 0.0


@dataclass(frozen=True, slots=True)
class Blocks:
    """The sums of the closed blocks, and the block that is still open: a checkpoint of plain numbers.

    >>> blocks = Blocks().extend([0], [[8550, 950, 470, 30]], width=60)
    >>> round(blocks.matched.log_e(0), 6)
    3.071629
    """

    closed: tuple[float, ...] = (0.0,) * 4  # s, h, v and c
    open_sums: tuple[float, ...] = (0.0,) * 8
    # The starts of the open block's first and last buckets that hold the baseline, then the challenger; 0 for none.
    open_times: tuple[int, ...] = (0,) * 4
    # Over the closed blocks: h mean(x), h mean(x^2) and h^2 / n of the baseline, then of the challenger.
    weighted: tuple[float, ...] = (0.0,) * 6

    @property
    def matched(self) -> Matched:
        """The evidence of the closed blocks."""
        return Matched(*self.closed)

    @property
    def samples(self) -> tuple[Sample, Sample]:
        """The baseline's and the challenger's outcomes in the closed blocks, weighted as the evidence weighs them.

        >>> [round(own.mean, 4) for own in Blocks().extend([0, 60], [[90, 810, 8, 92], [90, 210, 81, 219]], 60).samples]
        [0.25, 0.2225]
        """
        if not (h := self.closed[1]):
            return Sample(), Sample()
        baseline, challenger = (
            Sample(h * h / spread, h * good / spread, h * squares / spread)
            for good, squares, spread in (self.weighted[:3], self.weighted[3:])
        )
        return baseline, challenger

    def extend(self, times: ArrayLike, counts: ArrayLike, width: int) -> "Blocks":
        """Add later buckets. Any split of the buckets into calls gives the same result, to the last bit.

        `times` are ascending bucket starts in Unix seconds, and `width` is a bucket's length in seconds. Each row of
        `counts` is the baseline's n and sums of x, x^2 and x^3, then the challenger's; or, for right-or-wrong, baseline
        right, baseline wrong, challenger right, challenger wrong.
        """
        closed, rows, _, still_open = _cut(self, times, counts, width)
        weighted = [closed.h * part / rows[:, k] for k in (0, 4) for part in (rows[:, k + 1], rows[:, k + 2], closed.h)]
        # cumsum adds in order, where sum would group the terms by how many there are.
        sums = np.cumsum(np.column_stack([self.closed + self.weighted, [*closed.parts(), *weighted]]), axis=1)[:, -1]
        return replace(still_open, closed=tuple(sums[:4].tolist()), weighted=tuple(sums[4:].tolist()))


def block_increments(times: ArrayLike, counts: ArrayLike, width: int) -> Matched:
    """What each closed block adds, as arrays, oldest first. The arguments are those of `Blocks.extend`.

    >>> block_increments([0, 60, 120], [[9, 1, 4, 1], [9, 1, 5, 0], [40, 10, 45, 5]], 60).h
    array([10., 50.])
    """
    return _cut(Blocks(), times, counts, width)[0]


def increments_by_period(times: ArrayLike, counts: ArrayLike, width: int, starts: Values) -> Matched:
    """What the blocks that close in each period add. The periods begin at `starts`, and hold all the `times`."""
    closed, _, ends, _ = _cut(Blocks(), times, counts, width)
    periods = starts.searchsorted(ends, "right") - 1
    return Matched(*(np.bincount(periods, part, starts.size) for part in closed.parts()))


def block_sizes(baseline: Values, challenger: Values) -> tuple[Values, Values]:
    """From each model's outcomes in each bucket to its outcomes in each block, the open one included.

    >>> block_sizes(np.array([30, 0, 5]), np.array([0, 20, 1]))
    (array([30,  5]), array([20,  1]))
    """
    seen = np.append(0, baseline).cumsum(), np.append(0, challenger).cumsum()
    edges = np.unique(_edges(*seen))
    return np.diff(seen[0][edges]), np.diff(seen[1][edges])


def _cut(before: Blocks, times: ArrayLike, counts: ArrayLike, width: int) -> tuple[Matched, Floats, Values, Blocks]:
    """Of each block that these buckets close: what it adds, its sums, and its last bucket. Then the open block."""
    starts, new = np.asarray(times, dtype=np.int64), _as_sums(counts)
    if starts.shape != (len(new),) or (starts[1:] < starts[:-1]).any():
        raise ValueError("times must be ascending, one for each row of counts")
    # The open block goes in as a first bucket. It lacks events of one model, so it closes nothing by itself.
    rows = np.concatenate([[np.zeros(8), before.open_sums], new, [np.zeros(8)]])
    seen = rows[:-1, [0, 4]].astype(np.int64).cumsum(axis=0).T
    edges = _edges(*seen)

    # One entry a block from here on, the open one last.
    sums = np.add.reduceat(rows, edges[:-1] + 1)
    first_a, last_a = _extent(seen[0], edges, starts, *before.open_times[:2])
    first_b, last_b = _extent(seen[1], edges, starts, *before.open_times[2:])
    open_times = tuple(int(time[-1]) for time in (first_a, last_a, first_b, last_b))

    ends = np.maximum(last_a, last_b)[:-1]
    long = ends - np.minimum(first_a, first_b)[:-1] + width > _HOUR
    overlap = (np.maximum(first_a, first_b) <= np.minimum(last_a, last_b))[:-1]
    closing = rows[edges[1:-1]]
    last = closing[:, [0, 4]]
    earlier = sums[:-1, [0, 4]] - last
    alike = ~long & ((earlier > 0) & (earlier <= 2 * last)).all(axis=1)
    alone = (last >= BLOCK_EVENTS).all(axis=1) & ~alike
    used = overlap | ~long
    capped = np.where(alone, width > _HOUR, long)
    closed = np.where(alone[:, None], closing, sums[:-1])[used]
    still_open = Blocks(open_sums=tuple(sums[-1].tolist()), open_times=open_times)
    return _increments(closed, capped[used]), closed, ends[used], still_open


def _as_sums(counts: ArrayLike) -> Values:
    rows = np.asarray(counts, dtype=np.float64)
    if rows.shape[-1] == 8:
        return rows
    right, wrong = rows.reshape(-1, 2).T
    return np.column_stack([right + wrong, right, right, right]).reshape(-1, 8)


def _edges(seen_a: NDArray[np.int64], seen_b: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where blocks begin and end in the running totals, followed by the end of the data."""
    size = seen_a.size
    ends = np.maximum(seen_a.searchsorted(seen_a + BLOCK_EVENTS), seen_b.searchsorted(seen_b + BLOCK_EVENTS)).tolist()
    edges, edge = [], 0
    while edge < size:
        edges.append(edge)
        edge = ends[edge]
    return np.array([*edges, size - 1])


def _extent(seen: Values, edges: Values, starts: Values, first: int, last: int) -> tuple[Values, Values]:
    """The times of one model's first and last buckets in each block, or 0 where it has none."""
    before, after = seen[edges[:-1]], seen[edges[1:]]
    firsts = np.concatenate([[0, first], starts])[np.where(after > before, seen.searchsorted(before + 1), 0)]
    lasts = np.concatenate([[0, last], starts])[np.where(after > before, seen.searchsorted(after), 0)]
    return firsts, lasts


def _increments(sums: Values, capped: Values) -> Matched:
    n = sums[:, [0, 4]].T
    mean, square, cube = (sums[:, [k, k + 4]].T / n for k in (1, 2, 3))
    m2, m3 = np.maximum(square - mean * mean, 0.0), cube - 3 * mean * square + 2 * mean * mean * mean
    h = np.where(capped, BLOCK_EVENTS, np.minimum(n[0], n[1]))
    g = n // h
    r = (n - g * h) / h
    u1, u2 = (1 - r) / g + r / (g + 1), (1 - r) / (g * g) + r / ((g + 1) * (g + 1))
    v = (m2 * (n * u1 - 1) / (n - 1)).sum(axis=0)
    t = m3 * (n * n * u2 - 3 * n * u1 + 2) / ((n - 1) * (n - 2))
    delta = mean[1] - mean[0]
    return Matched(h * delta, h, h * (delta * delta + v), h * (delta * delta * delta + 3 * delta * v + t[1] - t[0]))
