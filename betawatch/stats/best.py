"""The probability that each of several models is the most accurate."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from betawatch.stats.arrays import Floats, positive
from betawatch.stats.beta import Beta, variance_of
from betawatch.stats.special import log_kernel, quantile, survival

_TAIL = 1e-11
_FIRST_STEPS, _MOST_STEPS = 32, 8192


def on_one_scale(pairs: Sequence[tuple[Beta, Beta]]) -> list[Beta]:
    """From (baseline, challenger) pairs that each cover other times, one Beta for the baseline and each challenger.

    The baseline's is its surest. Each challenger keeps its lead over the baseline, and the variance of that lead.

    >>> [round(own.mean, 2) for own in on_one_scale([(Beta(900, 100), Beta(880, 120)), (Beta(50, 50), Beta(55, 45))])]
    [0.9, 0.88, 0.95]
    """
    anchor = min((baseline for baseline, _ in pairs), key=_variance)
    found = [anchor]
    for baseline, challenger in pairs:
        if baseline == anchor:
            found.append(challenger)
            continue
        variance = _variance(challenger) + _variance(baseline) - _variance(anchor)
        # A lead may reach past 0 or 1 from the anchor, and a Beta cannot.
        edge = min(variance**0.5 / 10, anchor.mean, 1 - anchor.mean)
        mean = min(max(anchor.mean + challenger.mean - baseline.mean, edge), 1 - edge)
        size = max(mean * (1 - mean) / variance - 1, 0.1 / min(mean, 1 - mean))
        found.append(Beta(mean * size, (1 - mean) * size))
    return found


def _variance(own: Beta) -> float:
    return variance_of(own.alpha, own.beta)


def prob_best(alphas: ArrayLike, betas: ArrayLike) -> Floats:
    """For independent Betas, P(model i is best) = the integral of its density times the others' distributions.

    >>> prob_best([2, 1, 1], [1, 1, 1]).round(6)
    array([0.5 , 0.25, 0.25])
    """
    a, b = positive("alphas", alphas), positive("betas", betas)
    if a.ndim != 1 or a.shape != b.shape or not a.size:
        raise ValueError(f"alphas and betas need one number for each model, not shapes {a.shape} and {b.shape}")
    x, y = quantile(a, b, np.array([[_TAIL], [1 - _TAIL]]), np.array([[1 - _TAIL], [_TAIL]]))
    low, high = np.log(np.maximum(x, 1e-300)) - np.log(np.maximum(y, 1e-300))
    # The best accuracy lies above every model's lower end, so a model wholly below that point is out.
    running = high >= low.max()
    result: Floats = running.astype(np.float64)
    if running.sum() > 1:
        narrowest = max((high - low)[running].min(), 1e-12)
        result[running] = _integrate(a[running, None], b[running, None], low.max(), high.max(), narrowest)
    return result


def _integrate(a: Floats, b: Floats, low: float, high: float, narrowest: float) -> Floats:
    """The trapezoid rule on logit = low + narrowest sinh(t), halving the step until the answer stands still.

    Every model begins at or below `low`, so the narrow ones all sit there, where these nodes are closest.
    """
    end = np.arcsinh((high - low) / narrowest)

    def total(t: Floats) -> Floats:
        logit = low + narrowest * np.sinh(t)
        x, y = expit(logit), expit(-logit)
        log_below = np.log(np.maximum(survival(b, a, y, x), 1e-300))
        terms: Floats = np.exp(log_kernel(a, b, x, y) + log_below.sum(axis=0) - log_below) * np.cosh(t)
        # The floor leaves equal shares, rather than 0/0, where every model's mass is beyond what a double can hold.
        sums: Floats = np.maximum(terms.sum(axis=1), 1e-300)
        return sums

    steps = _FIRST_STEPS * int(np.ceil(max(end, 1.0)))
    sums = total(np.linspace(0, end, steps + 1))
    while steps < _MOST_STEPS:
        between = total((np.arange(steps) + 0.5) * (end / steps))
        change = np.abs(between - sums).max()
        sums, steps = sums + between, 2 * steps
        if change < 1e-6 * sums.sum():
            break
    shares: Floats = sums / sums.sum()
    return shares
