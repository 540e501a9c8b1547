"""A percentile of a named score."""

from math import frexp, sqrt
from typing import ClassVar, Self

import numpy as np
from msgspec.structs import replace

from storage.aggregates.reading import Lines
from storage.arrays import Flags, Floats, Ints
from stream.aggregation.statistics.distributions import Distribution, Estimate
from stream.aggregation.statistics.magnitudes import LARGEST, LEAST_EXPONENT
from stream.aggregation.statistics.scores import score_values
from stream.state.examples import Examples

_BINS = 128  # from one power of two to the next, so that a value is rounded by at most 0.4%
_COARSE_BITS = 4
_REACH = 3.0  # standard errors, which is about what a verdict takes
_ROOM = 4  # the scale reaches this many times as far as any model's percentile
_IN_THE_TAIL = 20


class Percentile(Distribution, frozen=True):
    """A bin is a value rounded to eight bits. `share` and `scale` say only how it is read."""

    rounding: ClassVar[float] = 1 / _BINS
    name: str
    share: float = 0.5  # of the values, which lie below it
    scale: tuple[float, float] | None = None

    @property
    def score(self) -> str:
        return self.name

    @property
    def stored(self) -> "Percentile":
        return Percentile(self.name)

    @property
    def fewest(self) -> float:
        return _IN_THE_TAIL / min(self.share, 1 - self.share)

    def steepness(self, variance: float) -> float:
        return sqrt(variance / (self.share * (1 - self.share)))

    def bins(self, examples: Examples) -> tuple[Flags, Ints] | None:
        if (values := score_values(examples, self.name)) is None:
            return None
        known = np.nan_to_num(values).clip(-LARGEST, LARGEST)
        mantissa, exponent = np.frexp(abs(known))
        size = (exponent - LEAST_EXPONENT) * _BINS + np.rint((2 * mantissa - 1) * _BINS)
        return ~np.isnan(values), (np.sign(known) * size).astype(np.int64)

    def coarse(self, bins: Ints) -> Ints:
        return bins >> _COARSE_BITS

    def fitted(self, events: Lines, units: Lines | None) -> Self:
        order = events.cell.argsort()
        values, counts, models = _values(events.cell[order]), events.amounts[0][order], events.model[order]
        own = [_quantile(values, counts * (models == model), self.share) for model in np.unique(models)]
        cap = 2.0 ** frexp(_ROOM * (max(map(abs, own)) or abs(values).max()))[1]
        return Distribution.fitted(replace(self, scale=(-cap if min(own) < 0 else 0.0, cap)), events, units)

    def estimate(self, bins: Ints, counts: Floats) -> Estimate | None:
        """The variance comes from Woodruff's interval, on its longer side, so a cliff nearby makes it large.

        Where that interval reaches past the last value, it goes to the end of the scale.
        """
        if not len(bins):
            return None
        (low, high), p, n = self.scale or (0.0, 1.0), self.share, counts.sum()
        x, reach = (_values(bins) - low) / (high - low), _REACH * sqrt(p * (1 - p) * self.cluster / n)
        value = _quantile(x, counts, p)
        ends = [_quantile(x, counts, own) if 0 < own < 1 else own > 0 for own in (p - reach, p + reach)]
        slope = float(np.diff(np.clip([ends[0], value, ends[1]], 0, 1)).max()) / reach
        above = ((counts.cumsum() - p * n) / counts).clip(0, 1)
        return Estimate(value, slope * slope * p * (1 - p), slope * (above - (1 - p)))


def _values(bins: Ints) -> Floats:
    exponent, step = np.divmod(abs(bins), _BINS)
    values: Floats = np.sign(bins) * np.ldexp((1 + step / _BINS) / 2, exponent + LEAST_EXPONENT)
    return values


def _quantile(values: Floats, counts: Floats | Ints, share: float) -> float:
    """As NumPy's, between the two nearest of the sorted values.

    >>> _quantile(np.array([1.0, 2.0, 10.0]), np.array([2, 1, 1]), 0.75)
    4.0
    """
    seen = counts.cumsum()
    whole, part = divmod(max(seen[-1] - 1, 0) * share, 1)
    below, above = values[seen.searchsorted(np.minimum([whole + 0.5, whole + 1.5], seen[-1]))]
    return float(below + part * (above - below))
