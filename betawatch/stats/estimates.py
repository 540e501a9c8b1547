"""Accuracy from few labels: examples are sorted into bins by something known at once, and each bin is a Beta.

These answer one look, and feed no verdict. The last axis of every array is the bin.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from betawatch.stats.arrays import Values, non_negative, plain
from betawatch.stats.beta import credible_interval

_LEAST_WEIGHT = 0.01  # of a Beta; one example is right or wrong, which no Beta describes
_JUDGED = np.array([1.0, 0.0])  # the bins of an audit: the judge said right, and said wrong
_LIKELY_FAVOUR = 0.1  # the size of a judge's favour that the test is quickest to find
# Standard errors. Sampling gives a new look every hour for ever, and the traffic's own swings a new one every day.
_SAMPLING, _SWINGS = 4.0, 3.0
# Standard deviations of two errors that all bins share, so that they do not average out.
_MISCALIBRATION = 0.15  # of a model's certainty, as a guess at its accuracy
_HIDDEN_SHIFT = 0.4 / 20  # of accuracy within the 20 bins, if the whole mix has moved
_UNSEEN = 0.25  # labels of each outcome, so that a few that are all right do not make a bin's variance vanish


class Estimate(NamedTuple):
    mean: Values
    variance: Values
    step: Values = 0.0  # what one example adds, if it is a share of so many
    spare: int = 0

    def interval(self, level: ArrayLike = 0.95) -> tuple[Values, Values]:
        """That of the Beta with this mean and variance, stretched to the mean where the Beta is all at one end.

        Each end first takes the `spare` labels as against it, as Clopper and Pearson's interval does with one.
        """
        weight = np.maximum(self.mean * (1 - self.mean) / self.variance - 1, _LEAST_WEIGHT)
        right, wrong = self.mean * weight, (1 - self.mean) * weight
        low, _ = credible_interval(right, wrong + self.spare, level)
        _, high = credible_interval(right + self.spare, wrong, level)
        # A Beta never reaches 0 or 1, but a few predictions often are all right.
        low, high = np.where(low < self.step, 0.0, low), np.where(high > 1 - self.step, 1.0, high)
        return plain(np.minimum(low, self.mean)), plain(np.maximum(high, self.mean))


class Calibration(NamedTuple):
    """Each bin's accuracy is Beta(weight mean, weight (1 - mean)): its labels, and one more that is worth `prior`."""

    prior: Values
    mean: Values
    weight: Values

    @property
    def variance(self) -> Values:
        return self.mean * (1 - self.mean) / (self.weight + 1)


def calibrated(right: ArrayLike, wrong: ArrayLike, prior: ArrayLike | None = None) -> Calibration:
    """Without a `prior`, the bins are equal parts of certainty from 0 to 1, and each one's prior is its centre."""
    s, f = non_negative("right", right), non_negative("wrong", wrong)
    centres = (np.arange(s.shape[-1]) + 0.5) / s.shape[-1] if prior is None else np.asarray(prior)
    return Calibration(centres, (s + centres) / (s + f + 1), s + f + 1)


def from_certainty(bins: Calibration, pending: ArrayLike) -> Estimate:
    """The share of the `pending` predictions that will turn out right: a sum of Beta-binomials.

    Its variance also allows for priors that all err one way, and for a shift within the bins, which is taken to be as
    large as the shift between them.

    >>> round(from_certainty(calibrated([60, 190], [40, 10], [0.625, 0.875]), [500, 500]).mean, 6)
    0.774937
    """
    m = non_negative("pending", pending)
    total = m.sum(axis=-1)
    rates = (bins.mean * bins.weight + _UNSEEN) / (bins.weight + 2 * _UNSEEN)
    variance = (m * (bins.weight + m) * rates * (1 - rates) / (bins.weight + 1)).sum(axis=-1) / total**2
    shares, labels = m / total[..., None], bins.weight - 1
    from_priors = (shares / bins.weight).sum(axis=-1)
    moved = np.maximum(shares - labels / np.maximum(labels.sum(axis=-1, keepdims=True), 1), 0).sum(axis=-1)
    variance += (_MISCALIBRATION * from_priors) ** 2 + (_HIDDEN_SHIFT * moved) ** 2
    return Estimate(plain((m * bins.mean).sum(axis=-1) / total), plain(variance), 1 / total, spare=1)


def audited(right: ArrayLike, wrong: ArrayLike) -> Calibration:
    """What people found, where the judge said right and where it said wrong."""
    return calibrated(right, wrong, 0.5)


def from_audit(bins: Calibration, judged: ArrayLike) -> Estimate:
    """The accuracy that people would find on traffic like the `judged`.

    >>> round(from_audit(audited([76, 4], [6, 14]), [8200, 1800]).mean, 6)
    0.798415
    """
    return _over_verdicts(bins.mean, bins, judged)


def agreement(bins: Calibration, judged: ArrayLike) -> Estimate:
    """The share of the judge's verdicts that people would confirm, however the checks were shared between the two."""
    return _over_verdicts(1 - np.abs(_JUDGED - bins.mean), bins, judged)


def leniency(bins: Calibration, judged: ArrayLike) -> Estimate:
    """The judge's rate less the people's. It may be negative, so it has no Beta."""
    return _over_verdicts(_JUDGED - bins.mean, bins, judged)


def log_favour(one: Estimate, other: Estimate) -> float:
    """Evidence that two leniencies differ: a normal likelihood ratio, mixed over the size of the difference."""
    variance = one.variance + other.variance
    shrunk = variance / (variance + _LIKELY_FAVOUR**2)
    return float((np.log(shrunk) + (1 - shrunk) * (one.mean - other.mean) ** 2 / variance) / 2)


def _over_verdicts(values: Values, bins: Calibration, judged: ArrayLike) -> Estimate:
    m = non_negative("judged", judged)
    total = m.sum(axis=-1)
    shares = m / total[..., None]
    mean = (shares * values).sum(axis=-1)
    of_shares = (shares * (values - mean[..., None]) ** 2).sum(axis=-1) / (total + 1)
    return Estimate(plain(mean), plain((shares**2 * bins.variance).sum(axis=-1) + of_shares))


class Hardening(NamedTuple):
    """How much harder pending predictions look than labelled ones, in accuracy."""

    before: float
    fall: float
    doubt: float  # how much of a fall chance and the traffic's usual swings could explain

    def exceeds(self, tolerance: float) -> bool:
        """Whether the error rate is shown to be higher by more than this share of itself."""
        return self.fall - self.doubt > tolerance * (1 - self.before)


def hardening(bins: Calibration, labelled: ArrayLike, pending: ArrayLike) -> Hardening:
    """Hold `pending` against `labelled`, which has a row for each of some periods as long as that of `pending`.

    Both mixes are weighed by the same accuracies, so an error in those makes no fall where the mix is unchanged. Nor
    does it where the model has grown surer of itself.

    >>> found = hardening(calibrated([60, 190], [40, 10], [0.625, 0.875]), [[100, 200]], [900, 100])
    >>> round(found.fall, 3), found.exceeds(0.1)
    (0.198, True)
    """
    periods, m = non_negative("labelled", labelled), non_negative("pending", pending)
    n = periods.sum(axis=0)
    before, now = n @ bins.mean / n.sum(), m @ bins.mean / m.sum()
    # The larger variance, so that a few predictions in a rare bin do not pass for many standard errors.
    variance = max(n @ (bins.mean - before) ** 2 / n.sum(), m @ (bins.mean - now) ** 2 / m.sum())
    sampling = variance * (1 / n.sum() + 1 / m.sum())
    doubt = np.sqrt(_SAMPLING**2 * sampling + _SWINGS**2 * _swings(periods, bins.mean))
    is_less_sure = (n / n.sum() - m / m.sum()) @ bins.prior > 0
    return Hardening(float(before), float(before - now) if is_less_sure else 0.0, float(doubt))


def _swings(periods: Values, accuracies: Values) -> float:
    """The variance of a period's expected accuracy, beyond that of sampling, by the method of moments."""
    periods = periods[periods.any(axis=1)]
    if len(periods) < 2:
        return 0.0
    sizes, total = periods.sum(axis=1), periods.sum()
    means = periods @ accuracies / sizes
    between = sizes @ (means - sizes @ means / total) ** 2
    within = (periods * (accuracies - means[:, None]) ** 2).sum() / max(1, total - len(periods))
    return float(max(0.0, between - (len(periods) - 1) * within) / (total - sizes @ sizes / total))
