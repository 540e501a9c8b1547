"""Scores between 0 and 1, and ratios of counts, in the forms that the tests and posteriors take."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincc

from betawatch.stats.arrays import Values, clip, plain
from betawatch.stats.beta import credible_interval
from betawatch.stats.evidence import Approximate


def mean_posterior(n: float, total: float, squares: float, prior: Sequence[float] = (1.0, 1.0)) -> tuple[float, float]:
    """The Beta with the moments of the Bayesian bootstrap, where the prior adds so many ones and zeros.

        N = n + ones + zeros,  m = (total + ones) / N,  s2 = (squares + ones) / N - m^2
        nu = m (1 - m) (N + 1) / s2 - 1

    For right-or-wrong that is Beta(right + ones, wrong + zeros).

    >>> [round(shape, 6) for shape in mean_posterior(100, 76, 64.25)]
    [205.271507, 66.646593]
    """
    ones, zeros = prior
    if total == squares:
        return total + ones, n - total + zeros
    size = n + ones + zeros
    mean = (total + ones) / size
    return beta_with(mean, ((squares + ones) / size - mean * mean) / (size + 1))


def beta_with(mean: float, variance: float) -> tuple[float, float]:
    """The shapes of the Beta with these moments, or of the widest one that is of use.

    >>> beta_with(0.5, 0.05)
    (2.0, 2.0)
    """
    nu = max(mean * (1 - mean) / variance - 1, 0.2)
    return mean * nu, (1 - mean) * nu


def relative_variance(n: float, total: float, squares: float) -> float:
    """The variance of scores as a share of what right-or-wrong has at their mean, with one more 0 and one more 1.

    Sums that are divided by it are as sure of their mean as so many right and wrong would be.

    >>> relative_variance(10, 9, 9), round(relative_variance(98, 49, 24.5), 2)
    (1.0, 0.02)
    """
    return 1 - (total - squares) * (n + 2) / ((total + 1) * (n - total + 1))


def difference_posterior(n: float, total: float, squares: float) -> tuple[float, float]:
    """That of (D + 1) / 2, from the sums of n differences D and of their squares."""
    return mean_posterior(n, (total + n) / 2, (squares + 2 * total + n) / 4)


def prob_difference_above(alpha: Values, beta: Values, margin: Values) -> Values:
    return plain(betaincc(alpha, beta, clip((1 + margin) / 2, 0.0, 1.0)))


def difference_interval(alpha: Values, beta: Values, level: Values) -> tuple[Values, Values]:
    low, high = credible_interval(alpha, beta, level)
    return 2 * low - 1, 2 * high - 1


def difference_loss(alpha: Values, beta: Values) -> Values:
    """E[max(-D, 0)]."""
    below, weighted = 1 - betaincc(alpha, beta, 0.5), 1 - betaincc(alpha + 1, beta, 0.5)
    return plain(np.maximum(below - 2 * alpha / (alpha + beta) * weighted, 0.0))


def ratio_difference(
    cells: Values, above: tuple[Values, Values], below: tuple[Values, Values], half: bool
) -> tuple[float, Approximate]:
    """The baseline's ratio over shared examples, and evidence on the difference by the delta method. It is asymptotic.

    With c examples in each cell, and each model's numerator x and denominator z there:

        N = sum(c z),  R = sum(c x) / N,  psi = (xB - RB zB) / NB - (xA - RA zA) / NA,  delta = RB - RA
        h = min(NA, NB), halved where z can be 2;  s = h delta,  v = h^2 sum(c psi^2) + h delta^2,  c = -v
    """
    sizes = [float(cells @ z) for z in below]
    if not min(sizes):
        return 0.0, Approximate(0.0, 0.0, 0.0, 0.0)
    ratios = [float(cells @ x) / size for x, size in zip(above, sizes, strict=True)]
    a, b = ((x - ratio * z) / size for x, z, ratio, size in zip(above, below, ratios, sizes, strict=True))
    h, delta = min(sizes) / (1 + half), ratios[1] - ratios[0]
    v = h * h * float(cells @ (b - a) ** 2) + h * delta * delta
    return ratios[0], Approximate(h * delta, h, v, -v)
