"""Whether the units of two models had the same chance to add to their totals."""

from math import isclose
from typing import NamedTuple

import numpy as np

from betawatch.experiments.contests import Contest
from betawatch.experiments.series import NO_ROWS, align, read_series
from betawatch.experiments.subjects import UNSEEN_MODEL
from betawatch.experiments.tallies import read_tallies
from storage.aggregates.buckets import HOUR, MINUTE, OVERALL, Span
from storage.database import Connection

_HOURS_BY_MINUTE = 100  # in a longer run, a pause within one hour moves the totals by under 1%
_MISSED = 15  # whole units at its usual share, which no model misses by chance


class Exposure(NamedTuple):
    shared: float  # as `read_shared` gives it
    missed: float  # the largest share of one model's events that came while the other had paused
    pause: Span  # the one that holds the most of those


def unit_sizes(contest: Contest) -> tuple[float, float]:
    """The mean number of values in a unit of the baseline, and of the challenger. Both must have some."""
    settled = contest.settled
    old, new = (settled.events(own).n / settled.of(own).n for own in (contest.subject.baseline, contest.model))
    return old, new


def read_shared(snapshot: Connection, contest: Contest) -> float:
    """The share of the smaller model's units that met the other too, unless both answered the same examples."""
    if not contest.pair.n:
        return 0.0
    [events] = read_tallies(snapshot, [(contest.subject.per_event(), OVERALL, contest.settled.span)])
    if 2 * events.pair(contest.model).n >= events.of(contest.model).n and isclose(*unit_sizes(contest), rel_tol=0.1):
        return 0.0
    return contest.pair.n / min(contest.baseline.n, contest.challenger.n)


def read_exposure(snapshot: Connection, contest: Contest) -> Exposure:
    found, subject = Exposure(read_shared(snapshot, contest), 0.0, Span()), contest.subject.per_event()
    if contest.design == "paired":
        return found
    for width in (HOUR, MINUTE):
        series = read_series(snapshot, subject, [OVERALL], width, contest.settled.span)[OVERALL]
        times, joined = align(*(series.get(own or UNSEEN_MODEL, NO_ROWS) for own in (subject.baseline, contest.model)))
        if len(times) > _HOURS_BY_MINUTE:
            break
    for own, other in (joined[:, [0, 4]].T, joined[:, [4, 0]].T):
        # Each bucket in which this model is silent gets the number of those in which it has spoken so far.
        silence = (own > 0).cumsum()
        unmatched = np.bincount(silence, other * (own == 0))
        unmatched *= unmatched * own.sum() >= _MISSED * max(unit_sizes(contest)) * other.sum()
        if (missed := unmatched.sum() / max(1, other.sum())) > found.missed:
            pause = times[(silence == unmatched.argmax()) & (own == 0)]
            found = found._replace(missed=float(missed), pause=Span(int(pause[0]), int(pause[-1]) + width))
    return found
