"""Shares: is the traffic split as declared, has the mix of classes moved, and what does a mix explain?"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from betawatch.stats.arrays import Values, log_sum, non_negative
from betawatch.stats.dirichlet import log_marginal_classes

SPLIT_THRESHOLD = 1000
SHIFT_THRESHOLD = 20
# The alternative is as sure of the expected shares as this many events would make it.
_CONCENTRATION = 100
_LEAST_SHARE = 1e-9
_FEWEST_EVENTS = 30  # for a segment to have an error rate of its own


def log_split_mismatch(counts: ArrayLike, shares: ArrayLike) -> float:
    """Evidence that the models' event `counts` do not follow the declared `shares`, which are scaled to sum to 1.

        log E = D(counts, 100 shares) - sum(counts log(shares)),  with D the Dirichlet's log marginal likelihood

    >>> [log_split_mismatch([9500, 500], shares) > 6.9 for shares in ([0.95, 0.05], [0.5, 0.5])]
    [False, True]
    """
    c, p = non_negative("counts", counts), non_negative("shares", shares)
    if c.ndim != 1 or c.shape != p.shape or not p.any():
        raise ValueError("give one count and one share for each model, and at least one share above 0")
    # A model declared at 0 is a mismatch from its second event on, rather than an infinite one at its first.
    p = np.maximum(p / p.sum(), _LEAST_SHARE) * ((p > 0) | (c > 0))
    c, p = c[p > 0], p[p > 0] / p.sum()
    return float(log_marginal_classes(c, _CONCENTRATION * p) - c @ np.log(p))


@dataclass(frozen=True, slots=True)
class Mover:
    """One class's share of the reference, and of the events since."""

    name: str
    before: float
    now: float


@dataclass(frozen=True, slots=True)
class Shift:
    """How the mix of classes has moved."""

    log_evidence: float
    size: float
    """The share of events that changed class (total variation), less what sampling noise accounts for."""
    movers: tuple[Mover, ...]
    """The five classes whose shares moved most, the furthest first."""


def label_shift(reference: Mapping[str, float], current: Mapping[str, float]) -> Shift:
    """Evidence that the `current` class counts, all later than the `reference`, come from another mix.

        for counts c, with r = reference + 0.5:  log E = D(c, 100 r / sum(r)) - D(c, r)

    Half the weight goes to that over all classes. The other half is spread over the classes, each set against all
    the others pooled, which keeps the power when most classes are rare. Pooling the classes that *look* rare would
    raise false alarms, since they were picked for being under-counted.

    >>> shift = label_shift({"cat": 5000, "dog": 5000}, {"cat": 700, "dog": 300})
    >>> shift.log_evidence > 3, round(shift.size, 2)
    (True, 0.2)
    """
    names = [name for name in {**reference, **current} if reference.get(name) or current.get(name)]
    r = non_negative("reference", [reference.get(name, 0) for name in names])
    c = non_negative("current", [current.get(name, 0) for name in names])
    if len(names) < 2 or not r.any() or not c.any():
        return Shift(0.0, 0.0, ())
    each = _log_shift(np.column_stack([r, r.sum() - r]), np.column_stack([c, c.sum() - c]))
    log_evidence = np.logaddexp(_log_shift(r, c), log_sum(each) - np.log(each.size)) - np.log(2)

    before, now, pooled = r / r.sum(), c / c.sum(), (r + c) / (r + c).sum()
    moves = np.abs(now - before)
    noise = np.sqrt(2 / np.pi * pooled * (1 - pooled) * (1 / r.sum() + 1 / c.sum()))
    movers = (Mover(names[i], float(before[i]), float(now[i])) for i in np.argsort(-moves, kind="stable")[:5])
    return Shift(float(log_evidence), float(max(moves.max(), (moves - noise).sum() / 2)), tuple(movers))


def _log_shift(reference: Values, current: Values) -> Values:
    shapes = reference + 0.5
    loose = _CONCENTRATION * shapes / shapes.sum(axis=-1, keepdims=True)
    return log_marginal_classes(current, loose) - log_marginal_classes(current, shapes)


@dataclass(frozen=True, slots=True)
class SegmentMix:
    """A reference period's counts under each value of one segment key."""

    right: Values
    wrong: Values

    def rise(self, events: Values) -> Values:
        """How far the error rate rises if the values get these `events` (the last axis), and none of them changes.

        A value that the reference hardly saw counts as average: nothing shows that it was always harder.

        >>> round(float(SegmentMix(np.array([950, 70]), np.array([50, 30])).rise(np.array([100, 1000]))), 3)
        0.205
        """
        return self._moved(events) @ self._rates()[0]

    def doubt(self, events: Values) -> float:
        """The standard error of `rise`, for one row of events."""
        return float(np.sqrt(self._moved(events) ** 2 @ self._rates()[1]))

    def _moved(self, events: Values) -> Values:
        before = self.right + self.wrong
        return events / np.maximum(events.sum(axis=-1, keepdims=True), _LEAST_SHARE) - before / before.sum()

    def _rates(self) -> tuple[Values, Values]:
        """Each value's error rate less the overall one, and the variance of that."""
        n = np.maximum(self.right + self.wrong, 1)
        known, rates = n >= _FEWEST_EVENTS, self.wrong / n
        return known * (rates - self.wrong.sum() / (self.right + self.wrong).sum()), known * rates * (1 - rates) / n
