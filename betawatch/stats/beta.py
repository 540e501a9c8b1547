"""The Beta posterior of one accuracy."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, xlog1py, xlogy

from betawatch.stats.arrays import Floats, Values, clip, finite, fraction, non_negative, plain, positive, together
from betawatch.stats.special import log_kernel, quantile


def credible_interval(alpha: ArrayLike, beta: ArrayLike, level: ArrayLike = 0.95) -> tuple[Values, Values]:
    """The quantiles (1 - level)/2 and (1 + level)/2 of Beta(alpha, beta). Broadcasts over arrays.

    >>> [round(end, 3) for end in credible_interval(3, 7)]
    [0.075, 0.6]
    """
    a, b, tail = together(positive("alpha", alpha), positive("beta", beta), (1 - fraction("level", level)) / 2)
    tails = np.array([tail, 1 - tail])
    (low, high), _ = quantile(a, b, tails, tails[::-1])
    return plain(low), plain(high)


def variance_of(alpha: float, beta: float) -> float:
    return alpha * beta / ((alpha + beta) ** 2 * (alpha + beta + 1))


def log_marginal(successes: Values, failures: Values, alpha: Values, beta: Values) -> Values:
    """log(B(alpha + s, beta + f) / B(alpha, beta)): the chance of one sequence with these counts. Broadcasts.

    >>> float(np.exp(log_marginal(1, 1, 1, 1)).round(6))
    0.166667
    """
    return betaln(alpha + successes, beta + failures) - betaln(alpha, beta)


@dataclass(frozen=True, slots=True)
class Beta:
    """A belief about an accuracy. The default is the uniform prior.

    >>> posterior = Beta().update(successes=2, failures=6)
    >>> posterior, posterior.mean, posterior.mode
    (Beta(alpha=3.0, beta=7.0), 0.3, 0.25)
    """

    alpha: float = 1.0
    """The prior's first shape plus the successes."""
    beta: float = 1.0
    """The prior's second shape plus the failures."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "alpha", float(positive("alpha", self.alpha)))
        object.__setattr__(self, "beta", float(positive("beta", self.beta)))

    def update(self, successes: float = 0, failures: float = 0) -> "Beta":
        """Beta(alpha + successes, beta + failures). Batches may come in any size and order."""
        return Beta(self.alpha + non_negative("successes", successes), self.beta + non_negative("failures", failures))

    @property
    def mean(self) -> float:
        """alpha / (alpha + beta), which is also the chance that the next example is right."""
        return self.alpha / (self.alpha + self.beta)

    @property
    def mode(self) -> float | None:
        """The MAP estimate (alpha - 1) / (alpha + beta - 2), or the end where the density peaks; None if not unique.

        >>> Beta(5, 0.5).mode, Beta(1, 1).mode, Beta(0.5, 0.5).mode
        (1.0, None, None)
        """
        a, b = self.alpha, self.beta
        if a > 1 and b > 1:
            return (a - 1) / (a + b - 2)
        if (a < 1 and b < 1) or a == b:
            return None
        return float(a > b)

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """The credible interval with equal tails."""
        return credible_interval(self.alpha, self.beta, level)

    def pdf(self, x: ArrayLike) -> Values:
        """The density x^(alpha - 1) (1 - x)^(beta - 1) / B(alpha, beta); 0 outside [0, 1]. Takes arrays.

        >>> round(Beta(2, 2).pdf(0.5), 6)
        1.5
        """
        a, b, given = self.alpha, self.beta, finite("x", x)
        point = clip(given, 0.0, 1.0)
        inside = (point > 0) & (point < 1)
        safe = np.where(inside, point, 0.5)
        at_end = xlogy(a - 1, point) + xlog1py(b - 1, -point) - betaln(a, b)
        logs = np.where(inside, log_kernel(a, b, safe, 1 - safe) - np.log(safe * (1 - safe)), at_end)
        return plain(np.where(point == given, np.exp(logs), 0.0))

    def sample(self, size: int, *, seed: int | np.random.Generator | None = None) -> Floats:
        """Random accuracies drawn from this belief."""
        return np.random.default_rng(seed).beta(self.alpha, self.beta, size)

    def predictive(self, successes: ArrayLike, trials: ArrayLike) -> Values:
        """The Beta-binomial chance of k `successes` in the next m `trials`. Takes arrays.

            C(m, k) B(alpha + k, beta + m - k) / B(alpha, beta)

        >>> Beta().predictive([0, 1, 2, 3, 4], trials=3).round(6)
        array([0.25, 0.25, 0.25, 0.25, 0.  ])
        """
        k, m = non_negative("successes", successes), non_negative("trials", trials)
        if np.any(k % 1) or np.any(m % 1):
            raise ValueError("successes and trials must be whole numbers")
        rest = np.maximum(m - k, 0.0)
        # Prior times likelihood over posterior, at the posterior's mean, so that large shapes lose no digits.
        a, b = self.alpha + k, self.beta + rest
        x, y = a / (a + b), b / (a + b)
        binomial = log_kernel(k + 1, rest + 1, x, y) - np.log(x * y * (m + 1))
        logs = log_kernel(self.alpha, self.beta, x, y) + binomial - log_kernel(a, b, x, y)
        return plain(np.where(k <= m, np.exp(logs), 0.0))

    def log_marginal_likelihood(self, successes: float, failures: float) -> float:
        """log(B(alpha + s, beta + f) / B(alpha, beta)): the chance of one sequence with these counts.

        >>> round(Beta().log_marginal_likelihood(1, 0), 6)
        -0.693147
        """
        counts = non_negative("successes", successes), non_negative("failures", failures)
        return float(log_marginal(*counts, self.alpha, self.beta))
