"""Cutting a history into stretches of one accuracy each. It answers one look, and raises no alert."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import expit

from betawatch.stats.arrays import Values, log_sum
from betawatch.stats.beta import log_marginal
from betawatch.stats.hypotheses import ChangePoint, change_point

_MOST_CUTS = 24
_SURE = 0.95  # for changes after the first, since each stretch is one more chance of a false one
_WIDTHS = (60, 600, 3600, 6 * 3600, 86400)  # seconds, at which the noise is measured
_FEWEST_DEGREES = 4  # of freedom, for an estimate of the noise to be worth having
_MOST, _MOST_SQUARE = 0.7, 1.074  # that share of a standard normal's squares is below this
_OUTLYING = 10


@dataclass(frozen=True, slots=True)
class History:
    """Buckets that hold events, oldest first. A cut is the index of the first bucket of a stretch."""

    times: Values
    counts: Values
    """Rows of (right, wrong)."""
    width: int
    """Of the finest buckets, in seconds."""
    least_noise: float = 1.0
    """The variance of one outcome, as a share of what right-or-wrong would have at the same mean."""

    def edges(self) -> dict[int, float]:
        """0, the cuts and the end, in order, each with the probability that there is a change.

        A stretch is split while one change in it, or a passing one, is likelier than none. Only the second finds a
        short dip in a long history.
        """
        found, open_ = {0: 1.0, self.times.size: 1.0}, [(0, self.times.size)]
        while open_ and len(found) < _MOST_CUTS:
            start, end = open_.pop(0)
            cuts, probability = self._split(start, end, sorted(found))
            if probability > (_SURE if len(found) > 2 else 0.5):
                found |= dict.fromkeys(cuts, probability)
                open_ += pairwise([start, *cuts, end])
        edges = sorted(found)
        # Cuts that were placed before their neighbours were known may be off, or needless.
        i = 1
        while i < len(edges) - 1:
            change, probability = self.change(edges, i), found.pop(edges[i])
            if change is None or change.probability <= 0.5 or self._is_partial(edges, i):
                del edges[i]
                i = max(1, i - 1)
            else:
                edges[i] = int(self.times.searchsorted(change.start))
                found[edges[i]] = min(probability, change.probability)
                i += 1
        return {edge: found[edge] for edge in edges}

    def change(self, edges: Sequence[int], i: int, level: float = 0.95) -> ChangePoint | None:
        """When the change at `edges[i]` came, given the edges on either side."""
        own, noise = slice(edges[i - 1], edges[i + 1]), self._noise(edges, edges[i - 1 : i + 2])
        return change_point(self.times[own], *self.counts[own].T, overdispersion=noise, level=level)

    def accuracy(self, start: int, end: int) -> float:
        right, wrong = self.counts[start:end].sum(axis=0) / self.least_noise
        return float((right + 1) / (right + wrong + 2))

    def _is_partial(self, edges: Sequence[int], i: int) -> bool:
        """A change in the middle of a bucket leaves that bucket between the two accuracies."""
        if i < 2 or edges[i] - edges[i - 1] > 1:
            return False
        before, own, after = (self.accuracy(*pair) for pair in pairwise(edges[i - 2 : i + 2]))
        return (before - own) * (own - after) > 0

    def _split(self, start: int, end: int, edges: Sequence[int]) -> tuple[list[int], float]:
        """The likeliest cut or pair of cuts, and the probability of either against no change."""
        n = end - start
        if n < 2:
            return [], 0.0
        running = np.vstack([[0, 0], self.counts[start:end].cumsum(axis=0)])
        kinds = [np.column_stack([np.arange(1, n), np.full(n - 1, n)])]
        if n > 2:
            lengths = np.unique(np.geomspace(1, n - 2, int(2.5 * np.log(n))).astype(int))
            kinds.append(np.vstack([np.arange(1, n - length)[:, None] + [0, length] for length in lengths]))

        def log_odds(windows: Values, noise: float) -> Values:
            inside, whole = (running[windows[:, 1]] - running[windows[:, 0]]) / noise, running[-1] / noise
            outside = np.maximum(whole - inside, 0)
            apart = log_marginal(inside[:, 0], inside[:, 1], 1, 1) + log_marginal(outside[:, 0], outside[:, 1], 1, 1)
            return apart - log_marginal(whole[0], whole[1], 1, 1) - np.log(len(windows))

        weighed = []
        for windows in kinds:
            logs = log_odds(windows, self.least_noise)
            cuts = [start + int(one) for one in windows[logs.argmax()] if one < n]
            noise = self._noise(sorted([*edges, *cuts]), cuts if len(cuts) > 1 else [start, *cuts, end])
            weighed.append((float(log_sum(logs if noise == self.least_noise else log_odds(windows, noise))), cuts))
        (once, cut), (passing, cuts) = weighed[0], weighed[-1]
        return cuts if expit(passing - once) > _SURE else cut, float(expit(np.logaddexp(once, passing) - np.log(2)))

    def _noise(self, edges: Sequence[int], compared: Sequence[int]) -> float:
        """How many times more than chance the accuracy wanders, over times up to the shortest stretch `compared`.

        Taking that for chance would date a drop to the minute where there is none. It is measured between neighbouring
        buckets of one stretch and without outliers, so that changes which are yet to be found do not hide each other.
        """
        shortest = min(self.times[end - 1] - self.times[start] for start, end in pairwise(compared)) + self.width
        stretch = np.searchsorted(edges, np.arange(self.times.size), "right") - 1
        rates = np.array([self.accuracy(*pair) for pair in pairwise(edges)])
        noise = self.least_noise
        for width in (one for one in _WIDTHS if one >= self.width):
            firsts = np.flatnonzero(np.append(True, (np.diff(self.times // width) != 0) | (np.diff(stretch) != 0)))
            right, wrong = np.add.reduceat(self.counts, firsts).T
            n, p, alike = right + wrong, rates[stretch[firsts[1:]]], np.diff(stretch[firsts]) == 0
            squares = (np.diff(right / n) ** 2 / (p * (1 - p) * (1 / n[1:] + 1 / n[:-1])))[alike]
            if squares.size >= _FEWEST_DEGREES:
                usual = max(self.least_noise, float(np.quantile(squares, _MOST, method="lower")) / _MOST_SQUARE)
                noise = max(noise, float(squares[squares <= _OUTLYING * usual].mean()))
            if width >= shortest:
                break
        return noise
