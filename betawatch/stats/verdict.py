"""From evidence to words. A verdict is a function of today's counts, and is never latched."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from betawatch.stats.arrays import Floats, floats, fraction, log_sum, non_negative
from betawatch.stats.bets import Bets, choose_bets
from betawatch.stats.evidence import Evidence

RECENT_HOURS = 1000
"""How many of the latest hours `log_recently_worse` tries as the start of a turn."""


@dataclass(frozen=True, slots=True)
class Decision:
    """What the evidence shows about a challenger. The fields are arrays of one shape, 0-d for scalar evidence."""

    verdict: NDArray[np.str_]
    """`better`, `worse`, `equivalent` or `undecided`."""
    non_inferior: NDArray[np.bool_]
    """Shown to be no more than the tolerance worse."""
    materially_worse: NDArray[np.bool_]
    """`worse`, not `non_inferior`, and estimated to be more than the tolerance behind."""
    log_better: Floats
    log_worse: Floats
    log_non_inferior: Floats
    log_non_superior: Floats
    log_threshold: Floats
    """log(1/alpha), which each log e-value is held against."""
    estimate: Floats
    """The estimated difference, challenger less baseline."""


def decide(
    evidence: Evidence, *, alpha: ArrayLike, tolerance: ArrayLike, bets: Bets | None = None, excess: ArrayLike = 0.0
) -> Decision:
    """Hold each claim's e-value against 1/alpha.

    `better` and `worse` are E(0) in either direction, and outrank `equivalent`, which is E(-tolerance) in both.
    `excess` is a part of the difference that the evidence lacks. It raises d for the model that it is against.

    >>> from betawatch.stats.evidence import Paired
    >>> decide(Paired(20, 60, 920), alpha=0.05, tolerance=0.01).verdict.item()
    'better'
    """
    margin, mirror = -non_negative("tolerance", tolerance), evidence.swapped()
    bets = bets or choose_bets(tolerance)
    against, in_favour = handicap(excess), handicap(-floats(excess))
    log_better, log_worse, log_non_inferior, log_non_superior, threshold, estimate = np.broadcast_arrays(
        evidence.log_e(against, bets),
        mirror.log_e(in_favour, bets),
        evidence.log_e(margin + against, bets),
        mirror.log_e(margin + in_favour, bets),
        -np.log(fraction("alpha", alpha)),
        evidence.estimate() + excess,
    )
    worse, non_inferior = log_worse >= threshold, log_non_inferior >= threshold
    otherwise = np.where(non_inferior & (log_non_superior >= threshold), "equivalent", "undecided")
    return Decision(
        verdict=np.where(log_better >= threshold, "better", np.where(worse, "worse", otherwise)),
        non_inferior=np.asarray(non_inferior),
        materially_worse=np.asarray(worse & ~non_inferior & (estimate < margin)),
        log_better=log_better,
        log_worse=log_worse,
        log_non_inferior=log_non_inferior,
        log_non_superior=log_non_superior,
        log_threshold=threshold,
        estimate=estimate,
    )


def handicap(excess: ArrayLike) -> Floats:
    """What a claim must be shown by besides. No evidence shows as much as 2."""
    return np.asarray(np.clip(-floats(excess), 0.0, 2.0))


def log_recently_worse(hourly: Evidence, tolerance: float, *, first: int = 1) -> float:
    """Evidence that, from some hour on, the challenger has been more than `tolerance` worse; 0 with no hours.

        sum over the latest 1,000 hours j of E(worse by more than the tolerance, from hour j on) / (j (j + 1))

    The weights sum to at most 1, so this is an e-value too. The fields of `hourly` are what each hour with data
    added, oldest first, and `first` is the number j of the oldest one given.

    >>> from betawatch.stats.evidence import Paired
    >>> round(log_recently_worse(Paired([10, 10, 80], [60, 60, 10], [930, 930, 910]), 0.01), 1)
    17.7
    """
    if first < 1:
        raise ValueError(f"hours are numbered from 1, so first cannot be {first}")
    newest_first = [np.atleast_1d(floats(part))[::-1] for part in hourly.parts()]
    hours = newest_first[0].size
    if not hours:
        return 0.0
    since = type(hourly)(*(part[:RECENT_HOURS].cumsum() for part in newest_first))
    j = first + hours - 1.0 - np.arange(min(hours, RECENT_HOURS))
    logs = since.swapped().log_e(non_negative("tolerance", tolerance), choose_bets(tolerance))
    return float(log_sum(logs - np.log(j * (j + 1))))
