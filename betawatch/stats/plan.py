"""How many labels a verdict needs.

A plan runs the real test on simulated traffic, from a fixed seed: no formula was within 10% for small tests, or for a
declared effect that is not the true one. Half of all runs take longer than a median, some several times.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from betawatch.stats.arrays import Values, finite, fraction, log_sum, non_negative, plain
from betawatch.stats.bets import Bets, choose_bets
from betawatch.stats.blocks import BLOCK_EVENTS, block_increments
from betawatch.stats.evidence import Evidence, Matched, Paired
from betawatch.stats.one_look import OneLook

Goal: TypeAlias = Literal["better", "non-inferior"]

_RUNS, _LOOKS = 5000, 100  # the standard error of the median is then about 2%
_MOST_LABELS = 2**53


@dataclass(frozen=True, slots=True)
class Rule:
    """What is to be shown, and by which test."""

    goal: Goal = "better"
    alpha: float = 0.05
    tolerance: float = 0.01
    min_events: int = 30
    stake: float = 0.0
    """The bet on a declared effect; 0 for none."""

    @property
    def margin(self) -> float:
        return 0.0 if self.goal == "better" else 0.0 - float(non_negative("tolerance", self.tolerance))


_USUAL = Rule()


def plan_independent(
    accuracy: float, difference: float, rule: Rule = _USUAL, *, share: float = 0.5, spread: float = 1.0
) -> int:
    """The median number of labelled events, of both models together, until the challenger meets the rule's goal.

    The baseline has `accuracy`; the challenger has `accuracy + difference` and `share` of the traffic. For a score,
    `spread` is its standard deviation as a share of what right-or-wrong has at the same mean.

    >>> round(plan_independent(0.9, 0.01), -3)
    24000
    """
    means = np.array([fraction("accuracy", accuracy), accuracy + finite("difference", difference)])
    if not 0 <= means[1] <= 1:
        raise ValueError(f"accuracy + difference must be from 0 to 1, not {means[1]:g}")
    smaller = min(float(fraction("share", share)), 1 - share)
    variance = spread**2 * float(means * (1 - means) @ [smaller / (1 - share), smaller / share])
    pairs = _expected(Matched(difference, 1.0, difference**2 + variance, spread**2 * difference), rule, smaller)
    events = math.ceil(max(pairs / _LOOKS, BLOCK_EVENTS) / smaller)
    low = means * (1 - spread)

    def look(random: np.random.Generator, runs: int) -> tuple[Evidence, Values]:
        challenger = random.binomial(events, share, runs)
        n = np.column_stack([events - challenger, challenger])
        # Traffic goes on to both models until the one that is short has enough for a block.
        short = np.maximum(BLOCK_EVENTS - n, 0)
        n += short + (random.negative_binomial(np.maximum(short, 1), [1 - share, share]) * (short > 0))[:, ::-1]
        highs = random.binomial(n, means)
        sums = np.stack([highs * (low + spread) ** k + (n - highs) * low**k for k in range(4)], axis=-1)
        return block_increments(np.zeros(runs), sums.reshape(runs, 8), 60), n.sum(axis=1)

    return _simulated_median(look, rule, rule.min_events / smaller)


def plan_paired(difference: float, disagreement: float, rule: Rule = _USUAL, *, spread: float = 1.0) -> int:
    """The median number of labelled examples, each scored by both models, until the challenger meets the rule's goal.

    `disagreement` is the share of examples that exactly one of the models gets right. A score's differences are those
    of right-or-wrong, drawn towards their mean by `spread`.

    >>> round(plan_paired(0.01, disagreement=0.05), -2)
    3400
    """
    if not abs(finite("difference", difference)) <= disagreement <= 1:
        raise ValueError(
            f"disagreement must be from {abs(difference):g} to 1, not {disagreement:g}: "
            "models disagree at least as often as their accuracies differ"
        )
    shares = np.array([(disagreement - difference) / 2, (disagreement + difference) / 2, 1 - disagreement])
    values = difference + spread * (np.array([-1, 1, 0]) - difference)

    def evidence(cells: Values) -> Evidence:
        return Paired(*cells.T) if spread == 1 else Matched(*(cells @ values**k for k in (1, 0, 2, 3)))

    examples = math.ceil(_expected(evidence(shares), rule, 1.0) / _LOOKS)

    def look(random: np.random.Generator, runs: int) -> tuple[Evidence, Values]:
        return evidence(random.multinomial(examples, shares, runs)), examples

    return _simulated_median(look, rule, rule.min_events)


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
    better, worse, non_inferior, non_superior = (
        _growth_until(side, d, threshold, bets) for d in (0.0, margin) for side in (evidence, evidence.swapped())
    )
    growth = np.minimum(np.minimum(better, worse), np.maximum(non_inferior, non_superior))
    return _more(growth, labels_so_far)


def labels_until(evidence: Evidence, labels_so_far: ArrayLike, d: float, *, alpha: ArrayLike, bets: Bets) -> Values:
    """The same for one claim: that the difference is above d."""
    return _more(_growth_until(evidence, d, -np.log(fraction("alpha", alpha)), bets), labels_so_far)


def _growth_until(evidence: Evidence, d: ArrayLike, threshold: Values, bets: Bets) -> Values:
    if isinstance(evidence, OneLook):
        return evidence.growth_needed(d, threshold)
    return _growth_needed(np.broadcast_arrays(evidence.log_wealth(d, bets), threshold[..., None])[0], threshold, bets)


def _more(growth: Values, labels_so_far: ArrayLike) -> Values:
    more = np.where(growth < np.inf, growth - 1, 0.0) * non_negative("labels_so_far", labels_so_far)
    return plain(np.where(growth < np.inf, np.ceil(more), np.inf))


def _expected(unit: Evidence, rule: Rule, weight_a_label: float) -> float:
    """How many such units bring evidence that grows at its expected rate to the threshold. It spaces the looks."""
    if rule.goal not in ("better", "non-inferior"):
        raise ValueError(f"goal must be better or non-inferior, not {rule.goal!r}")
    d, difference = rule.margin, round(float(unit.estimate()), 15)
    if difference <= d:
        raise ValueError(f"to be shown {rule.goal}, a challenger needs a difference above {d:g}, not {difference:g}")
    bets = choose_bets(rule.tolerance, rule.stake)
    growth = float(_growth_needed(unit.log_wealth(d, bets), -np.log(fraction("alpha", rule.alpha)), bets))
    if growth == math.inf:
        raise ValueError(f"a difference of {difference:g} is too near {d:g} for any number of labels to show it")
    if growth > _MOST_LABELS * weight_a_label:
        raise ValueError("no test could gather enough labels; plan for a larger difference, or a more even share")
    return growth


def _simulated_median(
    look: Callable[[np.random.Generator, int], tuple[Evidence, Values]], rule: Rule, fewest: float
) -> int:
    """`look` gives what the next look adds to each of so many runs, and the labels that it takes."""
    random, bets = np.random.default_rng(0), choose_bets(rule.tolerance, rule.stake)
    wealth, labels, ends = np.zeros((_RUNS, bets.stakes.size)), np.zeros(_RUNS), np.empty(0)
    for _ in range(10 * _LOOKS):
        evidence, more = look(random, labels.size)
        wealth, labels = wealth + evidence.log_wealth(rule.margin, bets), labels + more
        shown = bets.log_e(wealth) >= -math.log(rule.alpha)
        wealth, labels, ends = wealth[~shown], labels[~shown], np.append(ends, labels[shown])
        if ends.size > _RUNS / 2:
            break
    return math.ceil(max(float(np.median(np.append(ends, labels))), fewest))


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
