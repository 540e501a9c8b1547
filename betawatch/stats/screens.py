"""Rough looks at a class, a segment or a period, which shows its harm long after the whole has shown a lead.

They only put a pass off until more outcomes have come, so they need no guarantee.
"""

from collections.abc import Sequence
from math import log, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from betawatch.stats.arrays import Floats, Values
from betawatch.stats.evidence import Evidence

RECALL_KEPT = 0.8
_SURE, BEYOND_CHANCE = 1.65, 3.5  # standard errors
_MANY_CLASSES = 20


class Lead(NamedTuple):
    """The challenger's, as observed."""

    size: float
    error: float

    def rules_out(self, loss: float, crowding: float) -> bool:
        """Among many parts some always look bad, so less is asked of each: `crowding` times less, if that is over 1."""
        return self.size + loss > self.error * _SURE / max(1.0, crowding)

    def shows_loss(self, loss: float) -> bool:
        """Beyond what chance gives at any of many looks."""
        return self.size + loss < -BEYOND_CHANCE * self.error


def lead_of(evidence: Evidence, baseline: Sequence[float], challenger: Sequence[float]) -> Lead:
    """Until there is evidence, it goes by each model's number of outcomes, their sum and their sum of squares."""
    if weight := float(evidence.weight()):
        return Lead(float(evidence.estimate()), sqrt(evidence.squares() + 1) / weight)
    (m, a, aa), (n, b, bb) = baseline, challenger
    variance = (aa + bb + 1) / (m + n + 2) - ((a + b + 1) / (m + n + 2)) ** 2
    return Lead(b / n - a / m, sqrt(variance * (1 / m + 1 / n)))


def clear_loss(evidence: Evidence) -> Values:
    """The largest loss that `Lead.shows_loss` would find. The evidence may be of arrays."""
    error = np.sqrt(evidence.squares() + 1) / np.maximum(evidence.weight(), 1)
    return np.asarray(-evidence.estimate() - BEYOND_CHANCE * error)


def recall_lead(baseline: tuple[int, int], challenger: tuple[int, int]) -> Lead:
    """Over four fifths of the baseline's recall. Each is (found, of)."""
    (a, m), (b, n) = baseline, challenger
    rate = (a + b + 1) / (m + n + 2)
    return Lead(b / n - RECALL_KEPT * a / m, sqrt(rate * (1 - rate) * (RECALL_KEPT**2 / m + 1 / n)))


def may_lose_recall(baseline: tuple[int, int], challenger: tuple[int, int], classes: int) -> bool:
    """Whether the loss of a fifth of a class's recall is not ruled out. Each is (found, of).

    Half as much is asked where no loss is seen at all. Among very many classes, the loss must be shown.

    >>> may_lose_recall((60, 100), (55, 100), 2), may_lose_recall((600, 1000), (550, 1000), 2)
    (True, False)
    """
    (a, m), (b, n) = baseline, challenger
    if not m or not n:
        return classes <= _MANY_CLASSES
    lead = recall_lead(baseline, challenger)
    if classes > _MANY_CLASSES:
        return lead.shows_loss(0.0)
    return not lead.rules_out(0.0, classes / 2 * (1 if b / n < a / m else 2))


def may_be_selective(predictions: Values, labelled: Values, cluster: float) -> Values:
    """For each group of predictions, whether its odds of a label look twice those of the rest, or half.

    So many as `cluster` go missing together.

    >>> may_be_selective(np.array([30, 355]), np.array([20, 335]), 1.0).tolist()
    [True, True]
    """
    have, lack = labelled / cluster + 0.5, np.maximum(predictions - labelled, 0) / cluster + 0.5
    rest_have, rest_lack = (own.sum() - own - 0.5 * (len(own) - 2) for own in (have, lack))
    log_odds = np.abs(np.log(have * rest_lack / (lack * rest_have)))
    error = np.sqrt(1 / have + 1 / lack + 1 / rest_have + 1 / rest_lack)
    needed = -NormalDist().inv_cdf(0.1 / max(2, len(have)))
    return np.asarray(
        (predictions > 0) & (predictions < predictions.sum()) & (log_odds >= np.maximum(log(2), needed * error))
    )


def collapse(sums: Floats, loss: float, level: float | None) -> tuple[int, float] | None:
    """The row from which on the challenger is shown to trail by this much, and its mean there.

    Each row of `sums` is as `Blocks` takes it. The challenger must trail the baseline, if that ran too, and the `level`
    that the baseline had before, if one is given.

    >>> collapse(np.array([[100, 90, 90, 90, 100, 93, 93, 93], [0, 0, 0, 0, 100, 20, 20, 20]]), 0.05, 0.9)
    (1, 0.2)
    """
    since = sums[::-1].cumsum(axis=0)[::-1]
    (old, old_error), (new, new_error), is_beside = _means(since[:, :4]), _means(since[:, 4:]), since[:, 0] > 0
    if level is not None:  # a baseline that looks as usual, on too few outcomes to tell anything, is as good as absent
        is_beside &= (old < level - loss) | (old_error < level - new)
    margins = np.where(is_beside, clear_gap(since) - loss, np.inf)
    alone = np.where(is_beside, np.inf, -1.0) if level is None else level - new - loss - BEYOND_CHANCE * new_error
    margins = np.where(since[:, 4] > 0, np.minimum(margins, alone), -1.0)
    return (start := int(margins.argmax()), float(new[start])) if margins.max(initial=0.0) > 0 else None


def clear_gap(sums: Floats) -> Floats:
    """For each row, by how much the challenger's mean trails the baseline's beyond chance."""
    (old, old_error), (new, new_error) = _means(sums[:, :4]), _means(sums[:, 4:])
    return np.asarray(old - new - BEYOND_CHANCE * np.hypot(old_error, new_error))


def outages(sums: Floats, loss: float) -> Values:
    """Which rows have the baseline far below its usual self, and the challenger far above its usual lead."""
    (old, old_error), (new, new_error) = _means(sums[:, :4]), _means(sums[:, 4:])
    weights = np.minimum(sums[:, 0], sums[:, 4])
    if np.count_nonzero(weights) < 3:
        return np.zeros(len(sums), dtype=bool)
    usual, usual_lead = (np.quantile(own, 0.5, weights=weights, method="inverted_cdf") for own in (old, new - old))
    is_low = usual - old > loss + BEYOND_CHANCE * old_error
    return np.asarray(
        (weights > 0) & is_low & (new - old - usual_lead > loss + BEYOND_CHANCE * np.hypot(old_error, new_error))
    )


def _means(sums: Floats) -> tuple[Floats, Floats]:
    """With their standard errors. Each row begins with a number of outcomes, their sum and their sum of squares."""
    n, total, squares = np.maximum(sums[:, 0], 1), sums[:, 1], sums[:, 2]
    return total / n, np.sqrt(np.maximum((squares + 1) / (n + 2) - ((total + 1) / (n + 2)) ** 2, 0) / n)
