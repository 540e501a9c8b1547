"""Tests of whether outcomes go missing by chance. Like a verdict's, they may be watched without pause."""

from math import log

import numpy as np

from betawatch.stats.arrays import Values
from betawatch.stats.blocks import Blocks
from betawatch.stats.evidence import Matched, log_rate_above

LOG_THRESHOLD = log(100)
_TIMES = 2.0


def log_gap_above(gap: Matched, share: float, cluster: float = 1.0) -> float:
    """Evidence that one model's chance of an outcome exceeds the other's by this much, whichever that is.

    Outcomes of one unit may go missing together, so `cluster` of them count as one.
    """
    own = Matched(*(part / cluster for part in gap.parts()))
    return float(max(own.log_e(share), own.swapped().log_e(share)))


def log_labels_selective(predictions: Values, labelled: Values) -> Values:
    """For each predicted class, evidence that a label is twice as likely there as elsewhere, or half as likely.

    At r times the chance, a class with a share p of the predictions has r p / (r p + 1 - p) of the labels.

    >>> (log_labels_selective(np.array([100, 900]), np.array([100, 0])) > LOG_THRESHOLD).tolist()
    [True, True]
    """
    p, others = predictions / max(1.0, float(predictions.sum())), labelled.sum() - labelled
    more, fewer = _TIMES * p / (_TIMES * p + 1 - p), _TIMES * (1 - p) / (_TIMES * (1 - p) + p)
    either = np.logaddexp(log_rate_above(labelled, others, more), log_rate_above(others, labelled, fewer))
    return either - log(2 * max(1, int(np.count_nonzero(predictions))))


def log_recall_lower(baseline: tuple[int, int], challenger: tuple[int, int], by: float) -> float:
    """Evidence that the challenger finds less of a class, by this much. Each is (found, missed)."""
    return float(Blocks().extend([0], [[*baseline, *challenger]], 1).matched.swapped().log_e(by))
