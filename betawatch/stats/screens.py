"""Rough looks at a class or a segment, which shows its harm long after the whole has shown a lead.

They only put a pass off until more outcomes have come, so they need no guarantee.
"""

from collections.abc import Sequence
from math import sqrt
from typing import NamedTuple

from betawatch.stats.evidence import Evidence

RECALL_KEPT = 0.8
_SURE = 1.65  # standard errors


class Lead(NamedTuple):
    """The challenger's, as observed."""

    size: float
    error: float

    def rules_out(self, loss: float, crowding: float) -> bool:
        """Among many parts some always look bad, so less is asked of each: `crowding` times less, if that is over 1."""
        return self.size + loss > self.error * _SURE / max(1.0, crowding)


def lead_of(evidence: Evidence, baseline: Sequence[float], challenger: Sequence[float]) -> Lead:
    """Until there is evidence, it goes by each model's number of outcomes, their sum and their sum of squares."""
    if weight := float(evidence.weight()):
        return Lead(float(evidence.estimate()), sqrt(evidence.squares() + 1) / weight)
    (m, a, aa), (n, b, bb) = baseline, challenger
    variance = (aa + bb + 1) / (m + n + 2) - ((a + b + 1) / (m + n + 2)) ** 2
    return Lead(b / n - a / m, sqrt(variance * (1 / m + 1 / n)))


def may_lose_recall(baseline: tuple[int, int], challenger: tuple[int, int], classes: int) -> bool:
    """Whether the loss of a fifth of a class's recall is not ruled out. Each is (found, of).

    Half as much is asked where no loss is seen at all.

    >>> may_lose_recall((60, 100), (55, 100), 2), may_lose_recall((600, 1000), (550, 1000), 2)
    (True, False)
    """
    (a, m), (b, n) = baseline, challenger
    if not m or not n:
        return True
    rate = (a + b + 1) / (m + n + 2)
    lead = Lead(b / n - RECALL_KEPT * a / m, sqrt(rate * (1 - rate) * (RECALL_KEPT**2 / m + 1 / n)))
    return not lead.rules_out(0.0, classes / 2 * (1 if b / n < a / m else 2))
