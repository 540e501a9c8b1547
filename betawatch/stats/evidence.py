"""E-values: evidence that may be watched without pause.

While a claim is false, the chance that its e-value ever reaches 1/alpha is at most alpha (Ville's inequality).
Each e-value here is the mean wealth of several bets on the claim.
All take raw counts, with no prior, broadcast over arrays, and return natural logarithms.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from betawatch.stats.arrays import Values, clip, floats, fraction, log_sum, plain
from betawatch.stats.bets import THETAS, USUAL, Bets
from betawatch.stats.roots import solve

_GROWTHS = np.expm1(THETAS)
# At d = -1 the paired stake is infinite.
_LOWEST = -1 + 1e-12


def _per_bet(value: ArrayLike) -> Values:
    return floats(value)[..., None]


def log_rate_above(successes: ArrayLike, failures: ArrayLike, rate: ArrayLike) -> Values:
    """Evidence that the chance of success is above `rate`; swap the counts and use 1 - rate for below.

        U = mean over theta of exp(theta s) / (1 + rate (exp(theta) - 1))^(s + f)

    >>> round(log_rate_above(950, 50, 0.93), 6)
    1.530144
    """
    return plain(log_sum(log_rate_wealth(successes, failures, rate)) - np.log(THETAS.size))


def log_rate_wealth(successes: ArrayLike, failures: ArrayLike, rate: ArrayLike) -> Values:
    """The log of each bet's term in `log_rate_above`, on a new last axis."""
    s, f = _per_bet(successes), _per_bet(failures)
    return THETAS * s - (s + f) * np.log1p(_per_bet(rate) * _GROWTHS)


@dataclass(frozen=True, slots=True)
class Paired:
    """Examples that both models scored. The fields are numbers, or arrays of one shape."""

    baseline_only: Values
    """Examples that only the baseline got right."""
    challenger_only: Values
    """Examples that only the challenger got right."""
    ties: Values
    """Examples that both got right, or both wrong."""

    def log_e(self, d: ArrayLike, bets: Bets = USUAL) -> Values:
        """Evidence that the challenger's accuracy less the baseline's is above d. With L = stake / (1 + d):

            E = mean over bets of (1 + L (1 - d))^challenger_only (1 - L d)^ties (1 - L (1 + d))^baseline_only

        >>> round(Paired(20, 45, 935).log_e(0), 6)
        3.293012
        """
        return bets.log_e(self.log_wealth(d, bets))

    def log_wealth(self, d: ArrayLike, bets: Bets = USUAL) -> Values:
        """The log of each bet's term in `log_e`, on a new last axis."""
        margin = clip(_per_bet(d), _LOWEST, 1.0)
        stake = bets.stakes / (1 + margin)
        return (
            _per_bet(self.challenger_only) * np.log1p(stake * (1 - margin))
            + _per_bet(self.ties) * np.log1p(-stake * margin)
            + _per_bet(self.baseline_only) * np.log1p(-bets.stakes)
        )

    def swapped(self) -> "Paired":
        """The same examples with the models' roles exchanged."""
        return Paired(self.challenger_only, self.baseline_only, self.ties)

    def estimate(self) -> Values:
        """The observed difference, challenger less baseline; 0 with no data."""
        return _ratio(floats(self.challenger_only) - self.baseline_only, self.weight())

    def weight(self) -> Values:
        """How many examples the evidence rests on."""
        return floats(self.baseline_only) + self.challenger_only + self.ties

    def squares(self) -> Values:
        """The sum of the examples' squared differences."""
        return floats(self.baseline_only) + self.challenger_only

    def parts(self) -> tuple[Values, ...]:
        """The fields, which add over time."""
        return self.baseline_only, self.challenger_only, self.ties


@dataclass(frozen=True, slots=True)
class Matched:
    """Sums over differences in [-1, 1], challenger less baseline. Numbers, or arrays of one shape.

    The differences are those of shared examples, or of outcomes that were matched in time (see `blocks`).
    """

    s: Values
    """The sum of the differences."""
    h: Values
    """How many there are."""
    v: Values
    """The sum of their squares."""
    c: Values
    """The sum of their cubes."""

    def log_e(self, d: ArrayLike, bets: Bets = USUAL) -> Values:
        """Evidence that the challenger's mean less the baseline's is above d. With L a bet's stake:

            E = mean over bets of exp(L (s - d h) + log(1 - L^2) v / 2 + (atanh(L) - L) c)

        For one difference x and d = 0 that term is at most 1 + L x, with equality at -1, 0 and 1.

        >>> round(Matched(s=7.75, h=100, v=5.5625, c=1.140625).log_e(0), 6)
        1.755115
        """
        return bets.log_e(self.log_wealth(d, bets))

    def log_wealth(self, d: ArrayLike, bets: Bets = USUAL) -> Values:
        """The log of each bet's term in `log_e`, on a new last axis."""
        stake = bets.stakes
        return (
            stake * _per_bet(self.s - floats(d) * self.h)
            + np.log1p(-stake * stake) / 2 * _per_bet(self.v)
            + (np.arctanh(stake) - stake) * _per_bet(self.c)
        )

    def swapped(self) -> "Matched":
        """The same blocks with the models' roles exchanged."""
        return Matched(-self.s, self.h, self.v, -self.c)

    def estimate(self) -> Values:
        """The weighted mean difference s / h, challenger less baseline; 0 with no data."""
        return _ratio(floats(self.s), self.weight())

    def weight(self) -> Values:
        """How many matched pairs the evidence rests on."""
        return floats(self.h)

    def squares(self) -> Values:
        """The sum of the pairs' squared differences."""
        return floats(self.v)

    def parts(self) -> tuple[Values, ...]:
        """The fields, which add over time."""
        return self.s, self.h, self.v, self.c


@dataclass(frozen=True, slots=True)
class Approximate(Matched):
    """Sums whose cubes are unknown. `c` is the least that they can be, -v, whichever model is the challenger."""

    def swapped(self) -> "Approximate":
        return Approximate(-self.s, self.h, self.v, self.c)


Evidence: TypeAlias = Paired | Matched


def _ratio(total: Values, weight: Values) -> Values:
    return plain(total / np.where(weight > 0, weight, 1.0))


def always_valid_interval(evidence: Evidence, alpha: ArrayLike, bets: Bets = USUAL) -> tuple[Values, Values]:
    """An interval for the difference that, with chance 1 - alpha, holds the truth at every look.

    It runs from the largest d with E(d) >= 2/alpha to the same point with the models swapped, within [-1, 1].

    >>> [round(end, 3) for end in always_valid_interval(Paired(20, 45, 935), 0.05)]
    [-0.001, 0.053]
    """
    kind = type(evidence)
    *parts, log_threshold = np.broadcast_arrays(*map(floats, evidence.parts()), np.log(2 / fraction("alpha", alpha)))
    both = kind(*np.stack([parts, kind(*parts).swapped().parts()], axis=1))
    shape, size = both.weight().shape, bets.stakes.shape[-1]
    stakes, log_weights = (np.broadcast_to(own, (*shape, size)).reshape(-1, size) for own in bets)
    least = log_weights[:, 0]

    # The bet of size 0 keeps E above its weight, and from there log E grows like a square: its root is nearly straight.
    def score(d: Values, target: Values, row: Values, *sums: Values) -> Values:
        log_e = kind(*sums).log_e(d, Bets(stakes[row], log_weights[row]))
        return np.sqrt(2 * np.maximum(log_e - least[row], 0.0)) - target

    rows = np.arange(least.size).reshape(shape)
    target = np.sqrt(2 * (log_threshold - least[rows]))
    bounded = score(-1.0, target, rows, *both.parts()) > 0
    some, ends = kind(*(part[bounded] for part in both.parts())), np.full(shape, -1.0)
    estimate, error, target = some.estimate(), np.sqrt(some.squares() + 2) / some.weight(), target[bounded]
    ends[bounded] = solve(score, estimate - target * error, error, estimate, target, rows[bounded], *some.parts())
    return plain(ends[0]), plain(-ends[1])
