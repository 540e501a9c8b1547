"""How many labels a verdict needs.

Each bet's log wealth grows in proportion to the data, so the point where evidence that grows at its expected rate
meets the threshold is found without simulation. Half of all runs take longer than a median, some several times.
"""

import math
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from betawatch.stats.arrays import Values, finite, fraction, log_sum, non_negative, plain
from betawatch.stats.bets import Bets, choose_bets
from betawatch.stats.blocks import BLOCK_EVENTS
from betawatch.stats.evidence import Evidence, Matched, Paired

Goal: TypeAlias = Literal["better", "non-inferior"]

# Real evidence wanders, and so first touches the threshold sooner than its expected path does.
_EARLY = 0.87
# Chance leaves a block's two models unequal in events, and the surplus carries no weight.
_MATCHED = 0.94


def plan_independent(
    accuracy: float,
    difference: float,
    *,
    share: float = 0.5,
    goal: Goal = "better",
    alpha: float = 0.05,
    tolerance: float = 0.01,
    min_events: int = 30,
) -> int:
    """The median number of labelled events, of both models together, until the challenger is shown to meet `goal`.

    The baseline has `accuracy`; the challenger has `accuracy + difference` and `share` of the traffic.

    >>> round(plan_independent(0.9, 0.01), -3)
    28000
    """
    baseline = fraction("accuracy", accuracy)
    challenger = baseline + finite("difference", difference)
    if not 0 <= challenger <= 1:
        raise ValueError(f"accuracy + difference must be from 0 to 1, not {challenger:g}")
    smaller = min(fraction("share", share), 1 - share)
    # The busier model's events are averaged in groups of a whole number, which divides its variance.
    group_a, group_b = (max(1.0, part / smaller - 0.5) for part in (1 - share, share))
    squares = difference**2 + baseline * (1 - baseline) / group_a + challenger * (1 - challenger) / group_b
    pairs = _median(Matched(difference, 1.0, squares, difference), difference, goal, alpha, tolerance)
    surplus = _MATCHED if smaller > 0.45 else 1.0
    return math.ceil(max(pairs / surplus, min_events, BLOCK_EVENTS) / smaller)


def plan_paired(
    difference: float,
    disagreement: float,
    *,
    goal: Goal = "better",
    alpha: float = 0.05,
    tolerance: float = 0.01,
    min_events: int = 30,
) -> int:
    """The median number of labelled examples, each scored by both models, until the challenger meets `goal`.

    `disagreement` is the share of examples that exactly one of the models gets right.

    >>> round(plan_paired(0.01, disagreement=0.05), -2)
    3700
    """
    if not abs(finite("difference", difference)) <= disagreement <= 1:
        raise ValueError(
            f"disagreement must be from {abs(difference):g} to 1, not {disagreement:g}: "
            "models disagree at least as often as their accuracies differ"
        )
    example = Paired((disagreement - difference) / 2, (disagreement + difference) / 2, 1 - disagreement)
    return math.ceil(max(_median(example, difference, goal, alpha, tolerance), min_events))


def labels_needed(
    evidence: Evidence, labels_so_far: ArrayLike, *, alpha: ArrayLike, tolerance: ArrayLike, bets: Bets | None = None
) -> Values:
    """How many more labels until any verdict, if they go on as they have so far. Broadcasts.

    0 when there is a verdict, and inf when the data point to none. Early on it is as rough as the estimate is.

    >>> labels_needed(Paired(20, 30, 950), 1000, alpha=0.05, tolerance=0.01)
    3219.0
    """
    threshold, margin = -np.log(fraction("alpha", alpha)), -non_negative("tolerance", tolerance)
    bets = bets or choose_bets(tolerance)
    claims = [side.log_wealth(d, bets) for d in (0.0, margin) for side in (evidence, evidence.swapped())]
    *claims, _ = np.broadcast_arrays(*claims, threshold[..., None])
    better, worse, non_inferior, non_superior = _growth_needed(np.array(claims), threshold, bets)
    growth = np.minimum(np.minimum(better, worse), np.maximum(non_inferior, non_superior))
    more = np.where(growth < np.inf, growth - 1, 0.0) * non_negative("labels_so_far", labels_so_far)
    return plain(np.where(growth < np.inf, np.ceil(more), np.inf))


def _median(unit: Evidence, difference: float, goal: Goal, alpha: float, tolerance: float) -> float:
    if goal not in ("better", "non-inferior"):
        raise ValueError(f"goal must be better or non-inferior, not {goal!r}")
    d = 0.0 if goal == "better" else 0.0 - float(non_negative("tolerance", tolerance))
    if difference <= d:
        raise ValueError(f"to be shown {goal}, a challenger needs a difference above {d:g}, not {difference:g}")
    bets = choose_bets(tolerance)
    growth = float(_growth_needed(unit.log_wealth(d, bets), -np.log(fraction("alpha", alpha)), bets))
    if growth == math.inf:
        raise ValueError(f"a difference of {difference:g} is too near {d:g} for any number of labels to show it")
    return _EARLY * growth


def _growth_needed(rates: Values, threshold: Values, bets: Bets) -> Values:
    """The least c >= 1 for which c times the bets' log wealth has log E >= threshold; inf if no bet is gaining."""
    with np.errstate(divide="ignore"):
        alone = ((threshold[..., None] - bets.log_weights) / np.where(rates > 1e-100, rates, 0.0)).min(axis=-1)
    gaining = alone < np.inf
    # One bet alone gets there at this c, and log E is convex in c, so Newton's steps descend to the root.
    rates, growth = np.where(gaining[..., None], rates, 1.0), np.where(gaining, alone, 1.0)
    for _ in range(4):
        logs = growth[..., None] * rates + bets.log_weights
        total = log_sum(logs)
        growth = growth - (total - threshold) / (np.exp(logs - total[..., None]) * rates).sum(axis=-1)
    return np.where(gaining, np.maximum(growth, 1.0), np.inf)
