"""A test for data that are looked at one time. It needs fewer examples than one that may be watched without pause."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammainc, gammaincc

from betawatch.stats.arrays import Values, floats, plain
from betawatch.stats.bets import USUAL, Bets
from betawatch.stats.evidence import Evidence, Matched, Paired

_SYMMETRIC = 1e-3  # a skewness that stands in for any smaller one
_GROWTHS = 1.02 ** np.arange(1000)


@dataclass(frozen=True, slots=True)
class OneLook(Matched):
    """The same sums, with 1 / p in the place of the e-value. It is held against the same 1 / alpha."""

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        if isinstance(evidence, Paired):
            lead = floats(evidence.challenger_only) - evidence.baseline_only
            return cls(lead, evidence.weight(), evidence.squares(), lead)
        return cls(*evidence.parts())

    def log_e(self, d: ArrayLike, bets: Bets = USUAL) -> Values:
        """Gaffke's test that the mean is above d. One more difference, the worst possible, joins the others:

            p = P(sum(g (x - d)) <= 0),  with an independent standard exponential g for each difference x

        That sum is taken to be the shifted gamma variable with its first three cumulants. For right-or-wrong pairs
        at d = 0 the test is McNemar's exact one, where 5 against 0 gives 1/32.

        >>> round(float(np.exp(-OneLook.of(Paired(0, 5, 95)).log_e(0))), 2)
        0.03
        """
        d = floats(d)
        s, h, v, c = self.s - 1, self.h + 1, self.v + 1, self.c - 1
        variance = np.maximum(v - 2 * d * s + d * d * h, 1e-100)
        skew = 2 * (c - 3 * d * v + 3 * d * d * s - d * d * d * h) / variance**1.5
        size = np.clip(abs(skew), _SYMMETRIC, 2.0)
        shape, distance = 4 / (size * size), 2 * (s - d * h) / np.sqrt(variance) / size
        rising, falling = gammainc(shape, np.maximum(shape - distance, 0)), np.maximum(shape + distance, 0)
        return plain(-np.log(np.maximum(np.where(skew > 0, rising, gammaincc(shape, falling)), 1e-300)))

    def swapped(self) -> "OneLook":
        return OneLook(-self.s, self.h, self.v, -self.c)

    def growth_needed(self, d: ArrayLike, log_threshold: Values) -> Values:
        """How many times as many such differences it takes to show a mean above d; inf if no number would."""
        grown = OneLook(*(floats(part)[..., None] * _GROWTHS for part in self.parts()))
        is_shown = grown.log_e(floats(d)[..., None]) >= floats(log_threshold)[..., None]
        return np.where(is_shown.any(axis=-1), _GROWTHS[is_shown.argmax(axis=-1)], np.inf)
