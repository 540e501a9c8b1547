"""Has the challenger's share of the traffic moved? Then pooled counts compare different times, not only models."""

from dataclasses import dataclass
from math import sqrt

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, slots=True)
class SplitDrift:
    """Sums over time buckets, which add like the counts themselves.

    >>> SplitDrift().extend(np.array([9500, 5000]), np.array([500, 5000])).moved
    True
    >>> SplitDrift().extend(np.array([9500, 9480]), np.array([500, 520])).moved
    False
    """

    buckets: int = 0
    events: float = 0.0
    challenger: float = 0.0
    squares: float = 0.0  # of challenger^2 / events
    ranks: float = 0.0  # of the challenger's events' places in the stream

    def extend(self, baseline: NDArray[np.int64], challenger: NDArray[np.int64]) -> "SplitDrift":
        """Add later buckets, given as each model's number of events. No bucket is empty."""
        b, n = challenger.astype(np.float64), (baseline + challenger).astype(np.float64)
        middles = self.events + n.cumsum() - n / 2
        return SplitDrift(
            self.buckets + len(n),
            self.events + float(n.sum()),
            self.challenger + float(b.sum()),
            self.squares + float((b * b / n).sum()),
            self.ranks + float(b @ middles),
        )

    @property
    def moved(self) -> bool:
        """Whether time explains at least 1% of which model got an event, by far more than chance would."""
        return self._exceeds(self.events / 100)

    @property
    def is_steady(self) -> bool:
        """Whether chance can explain how the share varied. A canary that goes from 0.1% to 1% is not steady."""
        return not self._exceeds(0)

    def _exceeds(self, least: float) -> bool:
        """A chi-square over the buckets sees any change in busy traffic; a rank trend sees a ramp in thin traffic."""
        n, b = self.events, self.challenger
        if not 0 < b < n:
            return False
        variance = b / n * (1 - b / n)
        excess = (self.squares - b * b / n) / variance - (self.buckets - 1)
        trend = (self.ranks - b * n / 2) ** 2 / (variance * n**3 / 12)
        return excess > max(25 + 6 * sqrt(2 * self.buckets), least) or trend > max(25, least)
