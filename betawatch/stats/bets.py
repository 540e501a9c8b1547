"""The bets whose weighted wealth is the evidence for a difference. They are fixed before the data are seen."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from betawatch.stats.arrays import Values, floats, log_sum, plain

THETAS = np.array([0.0, *(2.0 ** -np.arange(-1, 11))])
# Most of the weight lies where the best bet is for the effects that people test for.
_WEIGHTS = np.array([1, 4, 10, 17, 21, 21, 13, 6, 3, 2, 1, 0.5, 0.5]) / 100
_USUAL_TOLERANCE = 0.01
_NO_TOLERANCE = 0.0001  # stands in for 0, which would scale every bet away
_SCALED_WEIGHT, _DECLARED_WEIGHT = 0.75, 0.8


class Bets(NamedTuple):
    """Stakes from 0 to tanh(1), and the logarithms of weights that sum to 1, on the last axis. The first stake is 0."""

    stakes: Values
    log_weights: Values

    def log_e(self, log_wealth: Values) -> Values:
        return plain(log_sum(log_wealth + self.log_weights))


USUAL = Bets(np.tanh(THETAS / 2), np.log(_WEIGHTS))


def choose_bets(tolerance: ArrayLike, declared: ArrayLike = 0.0) -> Bets:
    """The usual bets, smaller ones where a small `tolerance` says that small effects matter, and a `declared` stake.

    >>> [len(choose_bets(*given).stakes) for given in [(0.01, 0), (0.001, 0), (0.01, 0.05)]]
    [13, 26, 14]
    """
    tolerance, declared = (own[..., None] for own in np.broadcast_arrays(floats(tolerance), floats(declared)))
    small, known = tolerance < _USUAL_TOLERANCE, declared > 0
    if not small.any() and not known.any():
        return USUAL
    rest = np.where(known, 1 - _DECLARED_WEIGHT, 1.0) * _WEIGHTS
    stakes, weights = [np.broadcast_to(USUAL.stakes, rest.shape)], [rest * (1 - small * _SCALED_WEIGHT)]
    if small.any():
        stakes.append(
            np.tanh(THETAS / 2 * np.where(small, np.where(tolerance, tolerance, _NO_TOLERANCE), 0) / _USUAL_TOLERANCE)
        )
        weights.append(rest * small * _SCALED_WEIGHT)
    if known.any():
        stakes.append(declared)
        weights.append(known * _DECLARED_WEIGHT)
    with np.errstate(divide="ignore"):
        return Bets(np.concatenate(stakes, axis=-1), np.log(np.concatenate(weights, axis=-1)))


def declared_stake(difference: float, variance: float, *, paired: bool, share: float = 0.5) -> float:
    """The best bet on an expected `difference`: that over the variance of one difference, and at most tanh(1).

    `variance` is that of one of the baseline's outcomes, and `share` is the challenger's, of the two models' traffic.

    >>> round(declared_stake(0.01, 0.9 * 0.1, paired=False), 4)
    0.0555
    """
    if paired:
        # Models that were trained alike share about three quarters of their errors.
        spread = max(difference, variance / 2 + difference / 2)
    else:
        # The busier model's outcomes are averaged in groups, which divides its variance.
        spread = variance / max(share, 1 - share) + difference**2
    return min(difference / spread, float(np.tanh(1))) if difference else 0.0
