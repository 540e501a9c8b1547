"""Tests of whether outcomes go missing by chance. Like a verdict's, they may be watched without pause."""

from math import log

import numpy as np

from betawatch.stats.arrays import Values
from betawatch.stats.bets import Bets
from betawatch.stats.evidence import Matched, log_rate_above

LOG_THRESHOLD, LOG_SUSPICIOUS = log(100), log(10)
_BOLD = Bets(np.array([0, 0.95, 0.8, 0.55, 0.3, 0.15]), np.log([0.01, 0.5, 0.25, 0.12, 0.07, 0.05]))
_TIMES = 2.0


def log_gap_above(gap: Matched, share: float, leverage: float) -> float:
    """Evidence that one model's chance of an outcome exceeds the other's by this much, whichever that is.

    Where the challenger has the fewer, a gap that is `leverage` times smaller counts.
    """
    return float(max(gap.log_e(share), gap.swapped().log_e(share / leverage)))


def log_challenger_lacks(gap: Matched, share: float, leverage: float) -> float:
    """The same where the challenger has the fewer, with bets on a stark gap.

    Unreported errors raise a challenger's accuracy as fast as they show as a gap, so with the usual bets it would often
    pass first.
    """
    return float(gap.swapped().log_e(share / leverage, _BOLD))


def log_labels_selective(predictions: Values, labelled: Values, cluster: float = 1.0) -> Values:
    """For each group of predictions, evidence that having a label, or lacking one, is twice or half as likely there.

    At r times the chance, a group with a share p of the predictions has r p / (r p + 1 - p) of the labels. So many
    as `cluster` go missing together.

    >>> (log_labels_selective(np.array([100, 900]), np.array([60, 900])) > LOG_THRESHOLD).tolist()
    [True, True]
    """
    p = predictions / max(1.0, float(predictions.sum()))
    more, fewer = _TIMES * p / (_TIMES * p + 1 - p), _TIMES * (1 - p) / (_TIMES * (1 - p) + p)
    own = np.array([labelled, np.maximum(predictions - labelled, 0)]) / cluster
    others = own.sum(axis=1, keepdims=True) - own
    each = np.concatenate([log_rate_above(own, others, more), log_rate_above(others, own, fewer)])
    return np.asarray(np.logaddexp.reduce(each) - log(4 * max(1, int(np.count_nonzero(predictions)))))
