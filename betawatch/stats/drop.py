"""Has a model's accuracy dropped from its own reference period? A Shiryaev-Roberts sum of e-values.

The functions take one model's hour buckets as three arrays: `hours` (ascending starts in Unix seconds), `right` and
`wrong` (for a score, the sums of x and of 1 - x). The latest hour may be partial. Every time here is event time, so a
backfill behaves like live traffic.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from betawatch.stats.arrays import Values, log_sum, non_negative
from betawatch.stats.evidence import log_rate_above, log_rate_wealth
from betawatch.stats.hypotheses import ChangePoint, change_point
from betawatch.stats.special import quantile

THRESHOLD = 250_000
DROP_TOLERANCE = 0.10
REFERENCE_DAYS = 14
ENOUGH_EVENTS = 500
STARTS = 1000
YOUNG_WEIGHT = 25  # two weeks hold few starts, so each may take more of the false alarms
_WEEK_DAYS, _FIRST_WEEK_TOLERANCE = 7, 0.20  # a reference that lacks some weekdays may be a lucky one
_HOUR, _DAY = 3600, 86400


def allowance_after(days: float, drop_tolerance: float) -> float:
    """The share of itself by which an error rate may rise over a reference of this many days."""
    return max(drop_tolerance, _FIRST_WEEK_TOLERANCE) if days < _WEEK_DAYS else drop_tolerance


@dataclass(frozen=True, slots=True)
class Reference:
    """What is normal for a model. Plain numbers, so it can be stored and outlive its hour buckets."""

    start: int
    end: int
    """The period, in Unix seconds; `end` is not part of it."""
    right: float
    wrong: float
    error_rate: float
    """q = (wrong + 0.5) / (right + wrong + 1)."""
    overdispersion: float
    """phi: how many times more the error rate varied than chance explains."""
    limit: float
    """q0: an error rate above this is a drop. At 1 or more there can be no test."""
    provisional: bool
    """Shorter than the full period: it serves only the starts of the day after it."""
    model: int | None = None
    """The predecessor whose period it is, if it is not the model's own. `error_rate` then includes the tolerance."""
    since: int | None = None
    """The first hour that is held against it, unless that is `end`."""

    @property
    def serves_from(self) -> int:
        return self.end if self.since is None else self.since


@dataclass(frozen=True, slots=True)
class DropState:
    """All that one assessment hands to the next."""

    fired: int | None = None
    """The latest hour when the alarm went off; None while it is quiet."""
    resolved: int | None = None
    """The latest hour when an alarm last resolved. Only later hours can start another drop."""


@dataclass(frozen=True, slots=True)
class Drop:
    """One assessment."""

    state: DropState
    reference: Reference
    """While firing, that of the start which raised the alarm. Otherwise the longest."""
    log_evidence: float
    log_threshold: float
    onset: ChangePoint | None
    """While firing: when the drop began, and the accuracy now."""

    @property
    def firing(self) -> bool:
        return self.state.fired is not None


def assess_drop(
    hours: ArrayLike,
    right: ArrayLike,
    wrong: ArrayLike,
    state: DropState | None = None,
    *,
    tests: int = 1,
    drop_tolerance: float = DROP_TOLERANCE,
    period: tuple[int, int] | None = None,
    references: Sequence[Reference] = (),
) -> Drop | None:
    """Fire at R >= 250,000 `tests`, and resolve on recovery. None while there is nothing to test.

    Pass the `state` of the previous assessment. `tests` is how many models and segments share the false alarms.
    `period` is a reference period of the user's choice. `references` are for those that these hours do not give.

    >>> hours = np.arange(30) * 3600
    >>> wrong = np.where(hours < 27 * 3600, 10, 60)
    >>> drop = assess_drop(hours, 100 - wrong, wrong)
    >>> drop.firing, drop.onset.start // 3600
    (True, 27)
    """
    state = state or DropState()
    t, s, f = _buckets(hours, right, wrong)
    references = references or choose_references(t, s, f, tests=tests, drop_tolerance=drop_tolerance, period=period)
    later = t > (-np.inf if state.resolved is None else state.resolved)
    terms = log_starts(t[later], s[later], f[later], references)
    if not np.isfinite(terms).any():
        return None

    log_evidence, log_threshold = float(log_sum(terms)), float(np.log(THRESHOLD * tests))
    if state.fired is None and log_evidence >= log_threshold:
        # A dip that is first seen long after it, as in a backfill, is dated so that it can have recovered already.
        sooner = later & (t < _last_day(t, s, f))
        earlier = log_starts(t[sooner], s[sooner], f[sooner], references) if sooner.any() else [-np.inf]
        was_due = np.logaddexp.reduce(earlier) >= log_threshold
        state = replace(state, fired=int(t[sooner][-1] if was_due else t[-1]))
    reference = references[-1]
    if state.fired is not None:
        # A longer reference would take the drop in as normal.
        known = later & (t <= state.fired)
        if len(references) > 1 and known.any():
            strongest = t[known][log_starts(t[known], s[known], f[known], references).argmax()]
            reference = next((one for one in references[::-1] if one.serves_from <= strongest), references[0])
        if has_recovered(t, s, f, reference, state.fired):
            state, reference = DropState(resolved=int(t[-1])), references[-1]
    onset = None
    if state.fired is not None:
        watched = later & (t >= reference.serves_from)
        # The reference leads as one bucket, dated at its last hour.
        onset = change_point(
            np.append(reference.serves_from - _HOUR, t[watched]),
            np.append(reference.right, s[watched]),
            np.append(reference.wrong, f[watched]),
            overdispersion=reference.overdispersion,
            only_drops=True,
        )
    return Drop(state, reference, log_evidence, log_threshold, onset)


def choose_references(
    hours: ArrayLike,
    right: ArrayLike,
    wrong: ArrayLike,
    *,
    tests: int = 1,
    drop_tolerance: float = DROP_TOLERANCE,
    period: tuple[int, int] | None = None,
) -> list[Reference]:
    """The user's `period`, or else the first 1, 2, ..., 14 days, as far as they have passed. The shortest comes first.

    Each holds two hours, and all but `period` hold 500 events: if 14 days do not, the only one is the fewest days that
    do. With F wrong of N, K `tests`, and a drop tolerance of at least 0.2 for fewer than 7 days:

        q0 = quantile(1 - 0.01/K; Beta(F/phi + 1, (N - F)/phi)) + drop_tolerance q

    >>> references = choose_references(np.arange(400) * 3600, [90] * 400, [10] * 400)
    >>> [(one.end // 86400, round(one.limit, 4)) for one in (references[0], references[-1])]
    [(1, 0.1352), (14, 0.1139)]
    """
    non_negative("drop_tolerance", drop_tolerance)
    if tests < 1:
        raise ValueError(f"tests must be 1 or more, not {tests}")
    t, s, f = _buckets(hours, right, wrong)
    if period is not None:
        chosen = reference_over(t, s, f, *period, tests, drop_tolerance, provisional=False)
        return [chosen] if chosen else []
    first = first_regular(t, s + f)
    t, s, f = t[first:], s[first:], f[first:]
    enough = max(1, int((s + f).cumsum().searchsorted(ENOUGH_EVENTS)))
    if enough >= t.size:
        return []
    start = int(t[0])
    fewest, passed = (int(t[enough]) - start) // _DAY + 1, (int(t[-1]) - start) // _DAY
    found = []
    for days in range(fewest, min(passed, max(fewest, REFERENCE_DAYS)) + 1):
        allowance = allowance_after(days, drop_tolerance)
        found.append(
            reference_over(t, s, f, start, start + days * _DAY, tests, allowance, provisional=days < REFERENCE_DAYS)
        )
    return [one for one in found if one]


def reference_over(
    t: Values, s: Values, f: Values, start: int, end: int, tests: int, allowance: float, *, provisional: bool
) -> Reference | None:
    inside = slice(*t.searchsorted([start, end]))
    t, s, f = t[inside], s[inside], f[inside]
    if t.size < 2:
        return None
    return replace(summed_reference(t, s, f, tests, allowance), start=start, end=end, provisional=provisional)


def summed_reference(
    t: Values, s: Values, f: Values, tests: int, allowance: float, least_phi: float = 1.0
) -> Reference:
    """A provisional one over all these hours."""
    day = (t - t[0]) // _DAY
    phi = max(least_phi, overdispersion(s, f), overdispersion(np.bincount(day, s), np.bincount(day, f)))
    q, tail = _error_rate(s, f), 0.01 / tests
    upper = float(quantile(f.sum() / phi + 1, s.sum() / phi, 1 - tail, tail)[0]) if s.any() else 1.0
    return Reference(int(t[0]), int(t[-1]) + _HOUR, float(s.sum()), float(f.sum()), q, phi, upper + allowance * q, True)


def first_regular(times: Values, events: Values) -> int:
    """The first bucket after strays such as a smoke test, which would use up the days of a reference.

    Strays come over a day before the rest, and number less than a tenth of the first day after them.

    >>> first_regular(np.array([0, 20, 21]) * 86400, np.array([3, 900, 900]))
    1
    """
    so_far = events.cumsum()
    enough = max(1, int(so_far.searchsorted(ENOUGH_EVENTS)))
    for last in np.flatnonzero(np.diff(times[: enough + 1]) > _DAY)[::-1]:
        if 10 * so_far[last] < so_far[times.searchsorted(times[last + 1] + _DAY) - 1] - so_far[last]:
            return int(last) + 1
    return 0


def overdispersion(right: ArrayLike, wrong: ArrayLike) -> float:
    """phi = max(1, sum((f - n q)^2 / (n q (1 - q))) / (B - 1)) over the B buckets that hold events; 1 if B < 2.

    >>> round(overdispersion([90, 70], [10, 30]), 1)
    12.4
    """
    s, f = non_negative("right", right), non_negative("wrong", wrong)
    s, f = s[s + f > 0], f[s + f > 0]
    if s.size < 2:
        return 1.0
    n, q, p = s + f, _error_rate(s, f), _error_rate(f, s)
    return max(1.0, float(((f * p - s * q) ** 2 / (n * q * p)).sum() / (n.size - 1)))


def log_starts(hours: Values, right: Values, wrong: Values, references: Sequence[Reference]) -> Values:
    """The log of each hour's term in R, or -inf where it is no start. The latest 1,000 hours are starts, each held
    for good against the longest reference that ended before it. A provisional one multiplies its terms by 25.

        R = sum of U(wrong since the start / phi, right since the start / phi, q0)

    >>> normal = Reference(0, 0, 0, 0, 0.9, 1.0, 0.93, False)
    >>> log_starts(np.array([0]), np.array([50]), np.array([950]), [normal]).round(6).tolist()
    [1.530144]
    """
    terms = np.full(hours.size, -np.inf)
    own = np.searchsorted([one.serves_from for one in references], hours, "right") - 1
    # The last entry is for the hours before any reference has ended.
    known = [*((one.overdispersion, one.limit, one.provisional) for one in references), (1.0, 1.0, False)]
    phi, limit, young = np.array(known)[own].T
    starts = np.flatnonzero((limit < 1) & (np.arange(hours.size) >= hours.size - STARTS))
    s, f = (counts[::-1].cumsum()[::-1][starts] / phi[starts] for counts in (right, wrong))
    terms[starts] = log_rate_above(f, s, limit[starts]) + young[starts] * np.log(YOUNG_WEIGHT)
    return terms


def log_drop_above(right: Values, wrong: Values, limits: Values, overdispersion: float) -> float:
    """log R where each hour has a limit of its own, such as one that follows the mix of segments.

    >>> round(log_drop_above(np.array([50]), np.array([950]), np.array([0.93]), 1.0), 6)
    1.530144
    """
    hourly = log_rate_wealth(wrong / overdispersion, right / overdispersion, np.clip(limits, 0, 1))
    return float(log_sum(hourly[::-1][:STARTS].cumsum(axis=0).ravel()) - np.log(hourly.shape[-1]))


def has_recovered(hours: ArrayLike, right: ArrayLike, wrong: ArrayLike, reference: Reference, fired: int) -> bool:
    """Whether the latest 24 hours, extended to 500 events and all after `fired`, err at most (q + q0)/2 of the time.

    >>> normal = Reference(0, 0, 0, 0, 0.10, 1.0, 0.12, False)
    >>> [has_recovered(np.arange(n) * 3600, [90] * n, [10] * n, normal, fired=0) for n in (24, 25)]
    [False, True]
    """
    t, s, f = _buckets(hours, right, wrong)
    if not t.size or t[-1] - fired < _DAY or (s + f).sum() < ENOUGH_EVENTS:
        return False
    first = _last_day(t, s, f)
    error_rate = f[t >= first].sum() / (s + f)[t >= first].sum()
    return bool(first > fired and error_rate <= (reference.error_rate + reference.limit) / 2)


def _last_day(t: Values, s: Values, f: Values) -> int:
    """The first of the latest 24 hours, extended to hold 500 events if there are that many."""
    enough = t.size - 1 - int((s + f)[::-1].cumsum().searchsorted(ENOUGH_EVENTS))
    return int(t[max(0, min(enough, int(t.searchsorted(t[-1] - _DAY, "right"))))])


def _buckets(hours: ArrayLike, right: ArrayLike, wrong: ArrayLike) -> tuple[Values, Values, Values]:
    """The hours that hold events."""
    t, s, f = np.asarray(hours, dtype=np.int64), non_negative("right", right), non_negative("wrong", wrong)
    if not t.shape == s.shape == f.shape or (t[1:] <= t[:-1]).any():
        raise ValueError("hours must be ascending, with one count of right and of wrong for each")
    held = s + f > 0
    return t[held], s[held], f[held]


def _error_rate(right: Values, wrong: Values) -> float:
    return float((wrong.sum() + 0.5) / (right.sum() + wrong.sum() + 1))
