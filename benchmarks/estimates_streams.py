"""Simulated certainties and audits, whose truth is known."""

from math import log

import numpy as np
from scipy.stats import beta

from betawatch.stats import estimates
from betawatch.stats.drop import DROP_TOLERANCE, allowance_after

_BINS, _GRID = 20, (np.arange(2000) + 0.5) / 2000
# The shapes of a Beta over certainties from 0.5 to 1.
USUAL, HARDER, SURE = (3, 1), (1.5, 1.2), (8, 0.4)
# The chance of being right, by certainty.
MODELS = {
    "calibrated": lambda certainty: certainty,
    "overconfident": lambda certainty: 0.15 + 0.7 * certainty,
    "uninformative": lambda certainty: 0 * certainty + 0.7,
}


def binned(shapes, model):
    """Each bin's share of the predictions, and its accuracy."""
    density = beta.pdf(2 * _GRID - 1, *shapes).reshape(_BINS, -1)
    mass = density.sum(axis=1)
    return mass / mass.sum(), (density * MODELS[model](_GRID).reshape(_BINS, -1)).sum(axis=1) / np.maximum(mass, 1e-300)


def certainty_coverage(random, model, before, after, labelled, pending, runs, hidden_fall=0.0):
    """How often the interval holds the share of the pending predictions that turn out right, and its mean width."""
    (shares, accuracies), (later_shares, later_accuracies) = binned(before, model), binned(after, model)
    n, m = random.multinomial(labelled, shares, runs), random.multinomial(pending, later_shares, runs)
    right = random.binomial(n, accuracies)
    truth = random.binomial(m, np.maximum(later_accuracies - hidden_fall, 0)).sum(axis=1) / pending
    low, high = estimates.from_certainty(estimates.calibrated(right, n - right), m).interval()
    return np.mean((low <= truth) & (truth <= high)), np.mean(high - low)


def judge(accuracy, passes_right, passes_wrong):
    """The shares of its two verdicts, and the accuracy within each."""
    said = accuracy * passes_right + (1 - accuracy) * passes_wrong
    shares = np.array([said, 1 - said])
    return shares, accuracy * np.array([passes_right, 1 - passes_right]) / shares


def audit_coverage(random, accuracy, checked, runs, judged=10_000):
    shares, accuracies = judge(accuracy, 0.95, 0.3)
    n = random.multinomial(checked, shares, runs)
    right = random.binomial(n, accuracies)
    bins = estimates.audited(right, n - right)
    low, high = estimates.from_audit(bins, random.multinomial(judged, shares, runs)).interval()
    return np.mean((low <= accuracy) & (accuracy <= high))


def checks_until_favour(random, passes_wrong, looks=200, checks=5):
    """Checks of each model until the warning, or None. Both are right 80% of the time, and 1 in 20 is checked."""
    leniencies = []
    for own in passes_wrong:
        shares, accuracies = judge(0.8, 0.95, own)
        n = random.multinomial(checks, shares, looks)
        right, judged = random.binomial(n, accuracies), n + random.multinomial(19 * checks, shares, looks)
        found = estimates.leniency(estimates.audited(right.cumsum(0), (n - right).cumsum(0)), judged.cumsum(0))
        leniencies.append(map(estimates.Estimate, found.mean, found.variance))
    evidence = (estimates.log_favour(*both) for both in zip(*leniencies, strict=True))
    return next((checks * (look + 1) for look, own in enumerate(evidence) if own >= log(20)), None)


def hours_of_traffic(random, pattern, days, rate, harder_from=None):
    """The right and the wrong predictions of each hour and bin."""
    hours = np.arange(24 * days)
    hard = {
        "steady": 0 * hours + 0.15,
        "nights": 0.15 + 0.15 * np.sin(hours * np.pi / 12),
        "weekends": 0.1 + 0.2 * (hours // 24 % 7 >= 5),
        "noisy days": random.normal(0.15, 0.05, days).clip(0, 1).repeat(24),
    }[pattern]
    if harder_from is not None:
        hard = hard + 0.5 * (hours >= 24 * harder_from)
    (usual, accuracies), (harder, _) = binned(USUAL, "calibrated"), binned(HARDER, "calibrated")
    n = random.multinomial(rate, np.outer(1 - hard, usual) + np.outer(hard, harder))
    right = random.binomial(n, accuracies)
    return right, n - right


def first_warning(right, wrong, delay, start=0):
    """The first hour at which `estimated_drop` would fire, looking every hour, with labels `delay` hours late."""
    width = min(24, delay)
    for hour in range(max(start, delay + 1), len(right)):
        reference = slice(max(0, hour - delay - 28 * 24), hour - delay)
        labelled, pending = right[reference] + wrong[reference], right[hour - width : hour] + wrong[hour - width : hour]
        if min(labelled.sum(), pending.sum()) < 100:
            continue
        periods = np.add.reduceat(labelled[::-1], np.arange(0, len(labelled), width))
        bins = estimates.calibrated(right[reference].sum(axis=0), wrong[reference].sum(axis=0))
        found = estimates.hardening(bins, periods, pending.sum(axis=0))
        if found.exceeds(allowance_after(len(labelled) // 24, DROP_TOLERANCE)):
            return hour
    return None
