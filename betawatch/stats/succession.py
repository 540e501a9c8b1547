"""The references of a model that replaced another. Its own first days may hold the very collapse that is looked for."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from betawatch.stats.arrays import Values
from betawatch.stats.drop import (
    DROP_TOLERANCE,
    ENOUGH_EVENTS,
    REFERENCE_DAYS,
    Reference,
    allowance_after,
    choose_references,
    first_regular,
    reference_over,
    summed_reference,
)
from betawatch.stats.evidence import log_rate_above

_HOUR, _DAY = 3600, 86400
# A reference of less than a day may hold only the easy hours. These are shares of the smaller of q and 1 - q.
_PART_OF_A_DAY, _FIRST_HOURS = 0.5, 1.0
_LOG_FALLEN = np.log(20)


class Hours(NamedTuple):
    """One model's hours that hold events."""

    times: Values
    right: Values
    wrong: Values

    def only(self, which: Values | slice) -> "Hours":
        return Hours(self.times[which], self.right[which], self.wrong[which])


def inherited_reference(
    predecessors: Sequence[tuple[int, Hours]],
    margin: float,
    *,
    tests: int = 1,
    drop_tolerance: float = DROP_TOLERANCE,
    period: tuple[int, int] | None = None,
) -> Reference | None:
    """What the latest of these models hands on. They come by number, the oldest first.

    One that did not complete its reference hands on the stricter of what it had so far and what it was handed, so that
    many small losses add up. A promotion may cost `margin`, which is allowed once.

    >>> day = lambda k, wrong: Hours((24 * k + np.arange(24)) * 3600, np.full(24, 1000 - wrong), np.full(24, wrong))
    >>> found = inherited_reference([(1, day(0, 100)), (2, day(1, 80)), (3, day(2, 85))], 0.01)
    >>> found.model, round(found.limit, 3)
    (2, 0.111)
    """
    handed, tests = None, tests * len(predecessors)
    for model, hours in predecessors:
        if period and (own := reference_over(*hours, *period, tests, drop_tolerance, provisional=False)):
            handed = replace(own, model=model)
            continue
        own = _so_far(_unfallen(hours, _allowing(handed, margin)) if handed else hours, tests, drop_tolerance)
        if own and (handed is None or not own.provisional or own.limit < handed.limit):
            handed = replace(own, model=model)
    return handed and replace(_allowing(handed, margin), provisional=True)


def successor_references(
    hours: Hours, inherited: Reference, *, tests: int = 1, drop_tolerance: float = DROP_TOLERANCE
) -> list[Reference]:
    """The strictest of those at hand, from the model's first hour until it has completed its own."""
    # What ran under this name before a pause was not what has been promoted.
    complete = min(_unfallen(hours, inherited).times[:1], default=np.inf) + REFERENCE_DAYS * _DAY
    first = max(np.flatnonzero((np.diff(hours.times) > _DAY) & (hours.times[1:] < complete)) + 1, default=0)
    found = [replace(inherited, since=int(hours.times[first]))]
    # A model that is far better than its predecessor can collapse and still be no worse than that was.
    run = hours.only(slice(first, None))
    last = max(1, int((run.right + run.wrong).cumsum().searchsorted(ENOUGH_EVENTS)))
    if last < run.times.size - 1 and run.times[last] - run.times[0] < _DAY - _HOUR:
        early = _whole(run.only(slice(last + 1)), tests, 0.0, _FIRST_HOURS, inherited.overdispersion)
        found += [early] if early.limit < inherited.limit else []
    strictest = found[-1]
    for own in choose_references(*_unfallen(hours, strictest), tests=tests, drop_tolerance=drop_tolerance):
        chosen = own if not own.provisional or own.limit < strictest.limit else strictest
        found.append(replace(chosen, since=max(own.end, strictest.serves_from)))
    return found


def _allowing(reference: Reference, margin: float) -> Reference:
    return replace(reference, error_rate=reference.error_rate + margin, limit=reference.limit + margin)


def _unfallen(hours: Hours, reference: Reference) -> Hours:
    """Without the days that were clearly over the reference's limit."""
    if reference.limit >= 1 or not hours.times.size:
        return hours
    day = (hours.times - hours.times[0]) // _DAY
    right, wrong = (np.bincount(day, own) / reference.overdispersion for own in (hours.right, hours.wrong))
    return hours.only(log_rate_above(wrong, right, reference.limit)[day] < _LOG_FALLEN)


def _so_far(hours: Hours, tests: int, drop_tolerance: float) -> Reference | None:
    """A model's reference as far as it got, be that a single hour."""
    if not hours.times.size:
        return None
    hours = hours.only(slice(first_regular(hours.times, hours.right + hours.wrong), None))
    start, events = int(hours.times[0]), (hours.right + hours.wrong).cumsum()
    size = max(hours.times.searchsorted(start + REFERENCE_DAYS * _DAY), events.searchsorted(ENOUGH_EVENTS) + 1)
    own = hours.only(slice(size))
    days = (int(own.times[-1]) + _HOUR - start) / _DAY
    found = _whole(own, tests, allowance_after(days, drop_tolerance), _PART_OF_A_DAY * (days < 1))
    return replace(found, provisional=bool(size >= hours.times.size))


def _whole(hours: Hours, tests: int, allowance: float, share: float, least_overdispersion: float = 1.0) -> Reference:
    """Over all these hours. The error rate q may rise by `allowance` q, or by `share` min(q, 1 - q) if that is more."""
    q = (hours.wrong.sum() + 0.5) / (hours.right.sum() + hours.wrong.sum() + 1)
    allowance = max(allowance, share * min(1.0, float((1 - q) / q)))
    return summed_reference(*hours, tests, allowance, least_overdispersion)
