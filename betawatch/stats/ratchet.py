"""What a run of promotions has lost altogether, when each was allowed to lose a little."""

from math import log

import numpy as np

from betawatch.stats.evidence import Matched

_LOG_COUNTED = log(3)


def debt(losses: Matched) -> float:
    """Each of `losses` is the evidence that one promoted model is worse than its predecessor, the latest first.

    An estimate made at the moment of passing is too kind, but the sums add without bias. For the latest k:

        loss(k) = k S / H,  counted if E(0) on the added sums is at least 3

    The debt is the largest that counts. One long contest would speak for all k, so a loss is also at most the sum of
    the single estimates, each with two standard errors added.

    >>> round(debt(Matched(*np.array([[100, 20_000, 3600, 100]] * 3).T)), 6)
    0.015
    """
    s, h, v, c = (np.asarray(part, dtype=float) for part in losses.parts())
    if not h.size:
        return 0.0
    added = Matched(s.cumsum(), h.cumsum(), v.cumsum(), c.cumsum())
    loss = np.minimum(np.arange(1, h.size + 1) * added.estimate(), ((s + 2 * np.sqrt(v)) / h).cumsum())
    return float(loss.max(initial=0.0, where=added.log_e(0.0) >= _LOG_COUNTED))
