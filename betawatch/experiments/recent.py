"""Evidence that a challenger has turned worse, whatever lead it built up before. Alerts and the gate share it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import log

import numpy as np

from betawatch.experiments.contests import Contest
from betawatch.experiments.matching import align
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import settled_until
from betawatch.stats.blocks import block_increments, increments_by_period
from betawatch.stats.evidence import Evidence, Matched, Paired
from betawatch.stats.verdict import RECENT_HOURS, log_recently_worse
from storage import counts
from storage.buckets import EARLIEST, HOUR, MINUTE, OVERALL, Span, floor
from storage.counts import NO_ROWS, Series
from storage.database import Connection

_FEW_HOURS = 6
_MOSTLY = 0.9  # of a challenger's examples


@dataclass(frozen=True, slots=True)
class Turn:
    log_evidence: float = -np.inf
    since: int = 0  # the hour from which the evidence is strongest
    difference: float = 0.0  # challenger less baseline, from that hour on


def read_hours(snapshot: Connection, subject: Subject) -> Mapping[int, Series]:
    """Each model's overall hours. They never expire."""
    experiment = subject.experiment.id
    return counts.model_series(snapshot, [experiment], [OVERALL], HOUR, Span())[experiment, OVERALL]


def read_turn(
    snapshot: Connection,
    contest: Contest,
    hours: Mapping[int, Series],
    now: float,
    *,
    screen: bool = False,
) -> Turn:
    """`screen` spares reading up to 60,000 minutes where whole hours show no sign of a turn."""
    subject, challenger = contest.subject, contest.model
    baseline, end = subject.baseline or UNSEEN_MODEL, settled_until(subject, OVERALL, now)
    own = hours.get(challenger, NO_ROWS)
    scored = own[(own[:, 1] + own[:, 2] > 0) & (own[:, 0] < end), 0]
    if not scored.size:
        return Turn()
    span, tolerance = Span(int(scored[-RECENT_HOURS:][0]), end), subject.options.tolerance
    paired = contest.design == "paired"
    # Pairs say nothing of a challenger that went on from a shadow run to traffic of its own.
    mixed = subject.options.design == "auto" and contest.pair.total < _MOSTLY * contest.challenger.scored
    turns = [_turn(*_paired_hours(snapshot, subject, challenger, span), scored, tolerance)] if paired else []
    if mixed or not paired:
        if screen and scored.size > _FEW_HOURS and _is_calm(hours.get(baseline, NO_ROWS), own, span, tolerance):
            turns.append(Turn())
        else:
            turns.append(_turn(*_matched_hours(snapshot, subject, challenger, span), scored, tolerance))
    # The largest of n e-values, divided by n, is an e-value.
    strongest = max(turns, key=lambda turn: turn.log_evidence)
    return replace(strongest, log_evidence=strongest.log_evidence - log(len(turns)))


def _is_calm(baseline: Series, challenger: Series, span: Span, tolerance: float) -> bool:
    times, joined = align(baseline, challenger)
    inside = (times >= span.start) & (times < span.end)
    # No weight is given to the hours before the span, so this errs towards reading the minutes.
    return log_recently_worse(block_increments(times[inside], joined[inside], HOUR), tolerance) < 0


def _turn(times: Series, hourly: Evidence, scored: Series, tolerance: float) -> Turn:
    if not times.size:
        return Turn()
    since = type(hourly)(*(np.cumsum(np.asarray(part)[::-1])[::-1] for part in hourly.parts()))
    strongest = int(np.argmax(since.swapped().log_e(tolerance)))
    log_evidence = log_recently_worse(hourly, tolerance, first=int(scored.searchsorted(times[0])) + 1)
    return Turn(log_evidence, int(times[strongest]), float(np.asarray(since.estimate())[strongest]))


def _paired_hours(snapshot: Connection, subject: Subject, challenger: int, span: Span) -> tuple[Series, Evidence]:
    experiment, whole = subject.experiment, floor(span.end, HOUR)
    start = max(span.start, EARLIEST if experiment.hours_from is None else experiment.hours_from)
    parts = [np.empty((0, 5), dtype=np.int64)]
    for width, part in ((HOUR, Span(start, whole)), (MINUTE, Span(whole, span.end))):
        if part.start < part.end:
            found = counts.pair_series(snapshot, experiment.id, subject.baseline or 0, [OVERALL], width, part)
            if len(rows := found.get((OVERALL, challenger), parts[0])):
                parts.append(rows if width == HOUR else np.array([[whole, *rows[:, 1:].sum(axis=0)]]))
    times, both, baseline_only, challenger_only, neither = np.concatenate(parts).T
    return times, Paired(baseline_only, challenger_only, both + neither)


def _matched_hours(snapshot: Connection, subject: Subject, challenger: int, span: Span) -> tuple[Series, Evidence]:
    """A block belongs to the hour in which it closes."""
    experiment = subject.experiment.id
    minutes = counts.model_series(snapshot, [experiment], [OVERALL], MINUTE, span)[experiment, OVERALL]
    times, joined = align(minutes.get(subject.baseline or UNSEEN_MODEL, NO_ROWS), minutes.get(challenger, NO_ROWS))
    own = times[joined[:, 2:].any(axis=1)]
    hours = np.unique(own // HOUR * HOUR)
    if not own.size:
        return hours, Matched(*np.zeros((4, 0)))
    # The first block opens with the challenger, or it would take in the baseline's minutes alone before that.
    inside = (times >= own[0]) & (times < hours[-1] + HOUR)
    return hours, increments_by_period(times[inside], joined[inside], MINUTE, hours)
