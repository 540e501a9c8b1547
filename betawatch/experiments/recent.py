"""Evidence that a challenger has turned worse, whatever lead it built up before. Alerts and the gate share it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import log

import numpy as np

from betawatch.experiments.contests import Contest, paired_evidence
from betawatch.experiments.matching import read_matches_of
from betawatch.experiments.series import NO_ROWS, Rows, align, read_pair_series, read_series
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import read_tallies, settled_until
from betawatch.experiments.totals import Shared
from betawatch.stats.arrays import Values
from betawatch.stats.blocks import block_increments, increments_by_period
from betawatch.stats.evidence import Evidence, Matched
from betawatch.stats.screens import clear_loss
from betawatch.stats.verdict import RECENT_HOURS, log_recently_worse
from storage.aggregates.buckets import DAY, EARLIEST, HOUR, MINUTE, OVERALL, Span, ceiling
from storage.database import Connection

_FEW_HOURS = 6
_MOSTLY = 0.9  # of a challenger's examples


@dataclass(frozen=True, slots=True)
class Turn:
    log_evidence: float = -np.inf
    since: int = 0  # the hour from which the evidence is strongest
    difference: float = 0.0  # challenger less baseline from that hour on, in the metric's units
    # In merit. The proof costs more the later a turn begins, so a clear sign can come long before it.
    clear_loss: float = 0.0


def read_hours(snapshot: Connection, subject: Subject) -> Mapping[int, Rows]:
    """Each model's overall hours. They never expire."""
    return read_series(snapshot, subject, [OVERALL], HOUR, Span())[OVERALL]


def read_shared_hours(snapshot: Connection, subject: Subject) -> Mapping[int, Rows]:
    """The same, from the day before a second model began. What one did alone before that compares with nothing."""
    days = read_series(snapshot, subject.per_event(), [OVERALL], DAY, Span())[OVERALL]
    firsts = sorted(int(rows[0, 0]) for rows in days.values() if len(rows))
    return read_series(snapshot, subject, [OVERALL], HOUR, Span(firsts[1] - DAY if firsts[1:] else EARLIEST))[OVERALL]


def read_turn(
    snapshot: Connection,
    contest: Contest,
    hours: Mapping[int, Rows],
    now: float,
    *,
    screen: bool = False,
) -> Turn:
    """`screen` spares reading up to 60,000 minutes where whole hours show no sign of a turn."""
    subject, challenger = contest.subject, contest.model
    baseline, end = subject.baseline or UNSEEN_MODEL, settled_until(subject, OVERALL, now)
    own = hours.get(challenger, NO_ROWS)
    scored = own[own[:, 0] < end, 0]
    if not scored.size:
        return Turn()
    span, tolerance = Span(int(scored[-RECENT_HOURS:][0]), end), contest.margin
    paired = contest.design == "paired" and not contest.is_of_ratios
    # Pairs say nothing of a challenger that went on from a shadow run to traffic of its own.
    mixed = subject.options.design == "auto" and contest.pair.size < _MOSTLY * contest.challenger.n
    turns = [_turn(*_paired_hours(snapshot, contest, span), scored, tolerance)] if paired else []
    if mixed or not paired:
        if screen and scored.size > _FEW_HOURS and _is_calm(hours.get(baseline, NO_ROWS), own, span, tolerance):
            turns.append(Turn())
        else:
            turns.append(_turn(*_matched_hours(snapshot, subject, challenger, span), scored, tolerance))
    if subject.per_unit:
        turns.append(_turn_of_returning_units(snapshot, contest, end))
    # The largest of n e-values, divided by n, is an e-value.
    log_evidence = max(turn.log_evidence for turn in turns) - log(len(turns))
    clearest = max(turns, key=lambda turn: (max(turn.clear_loss, tolerance), turn.log_evidence))
    slope = subject.metric.slope(contest.baseline.mean, contest.challenger.mean)
    return replace(clearest, log_evidence=log_evidence, difference=clearest.difference * slope)


def _turn_of_returning_units(snapshot: Connection, contest: Contest, end: int) -> Turn:
    """A unit is filed under its first event. So events point to the hour, and its mean since then is judged."""
    events, challenger, tolerance = contest.subject.per_event(), contest.model, contest.margin
    hours = read_hours(snapshot, events)
    own = hours.get(challenger, NO_ROWS)
    scored = own[own[:, 0] < end, 0]
    span = Span(int(scored[-RECENT_HOURS:][0]) if scored.size else end, end)
    if scored.size > _FEW_HOURS and _is_calm(hours.get(events.baseline or UNSEEN_MODEL, NO_ROWS), own, span, tolerance):
        return Turn()
    hint = _turn(*_matched_hours(snapshot, events, challenger, span), scored, tolerance)
    if hint.log_evidence <= 0 and hint.clear_loss <= tolerance:
        return Turn()
    [since] = read_tallies(snapshot, [(contest.subject, OVERALL, Span(hint.since, end))])
    if since.design(challenger) == "paired":
        evidence = paired_evidence(since.pair(challenger), is_binary=since.is_binary(challenger))
    else:
        evidence = read_matches_of(snapshot, [since])[0][challenger].blocks.matched
    # This is one term of the sum over hours, so it is an e-value whichever hour was chosen.
    log_evidence = log_recently_worse(evidence, tolerance, first=int(scored.searchsorted(hint.since)) + 1)
    return Turn(log_evidence, hint.since, float(evidence.estimate()), float(clear_loss(evidence)))


def _is_calm(baseline: Rows, challenger: Rows, span: Span, tolerance: float) -> bool:
    times, joined = align(baseline, challenger)
    inside = (times >= span.start) & (times < span.end)
    # No weight is given to the hours before the span, so this errs towards reading the minutes.
    hourly = block_increments(times[inside], joined[inside], HOUR)
    return log_recently_worse(hourly, tolerance) < 0 and not np.any(clear_loss(_since(hourly)) > tolerance)


def _since(hourly: Evidence) -> Evidence:
    return type(hourly)(*(np.cumsum(np.asarray(part)[::-1])[::-1] for part in hourly.parts()))


def _turn(times: Values, hourly: Evidence, scored: Values, tolerance: float) -> Turn:
    if not times.size:
        return Turn()
    since = _since(hourly)
    strongest = int(np.argmax(since.swapped().log_e(tolerance)))
    log_evidence = log_recently_worse(hourly, tolerance, first=int(scored.searchsorted(times[0])) + 1)
    difference, loss = (np.asarray(own)[strongest].item() for own in (since.estimate(), clear_loss(since)))
    return Turn(log_evidence, int(times[strongest]), difference, loss)


def _paired_hours(snapshot: Connection, contest: Contest, span: Span) -> tuple[Values, Evidence]:
    expired = contest.subject.experiment.hours_from
    kept = Span(max(span.start, EARLIEST if expired is None else ceiling(expired, HOUR)), span.end)
    [pairs] = read_pair_series(snapshot, contest.subject, OVERALL, HOUR, kept)
    times, *sums = pairs.get(contest.model, NO_ROWS).T
    return times, paired_evidence(Shared(*sums), is_binary=contest.settled.is_binary(contest.model))


def _matched_hours(snapshot: Connection, subject: Subject, challenger: int, span: Span) -> tuple[Values, Evidence]:
    """A block belongs to the hour in which it closes."""
    minutes = read_series(snapshot, subject, [OVERALL], MINUTE, span)[OVERALL]
    times, joined = align(minutes.get(subject.baseline or UNSEEN_MODEL, NO_ROWS), minutes.get(challenger, NO_ROWS))
    own = times[joined[:, 4] > 0]
    hours = np.unique(own // HOUR * HOUR)
    if not own.size:
        return hours, Matched(*np.zeros((4, 0)))
    # The first block opens with the challenger, or it would take in the baseline's minutes alone before that.
    inside = (times >= own[0]) & (times < hours[-1] + HOUR)
    return hours, increments_by_period(times[inside], joined[inside], MINUTE, hours)
