"""Whether two models still run, how fast, and for how long they have run together."""

import numpy as np

from betawatch.experiments.contests import Contest
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.series import NO_ROWS, read_last_minute, read_series
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import read_tallies, settled_until
from storage.aggregates.buckets import EARLIEST, HOUR, MINUTE, OVERALL, Span, ceiling, enclosing, floor
from storage.database import Connection

_SOME = 0.02
_SKEW = 5 * MINUTE  # an event dated further ahead shows nothing about now


def read_ages(snapshot: Connection, contest: Contest, now: float) -> dict[int, float | None]:
    subject, ages = _of_outcomes(contest.subject), {}
    for model in (subject.baseline or UNSEEN_MODEL, contest.model):
        newest = read_last_minute(snapshot, subject, model, ceiling(now + _SKEW, MINUTE))
        ages[model] = None if newest is None else now - newest - MINUTE
    return ages


def is_still_paired(snapshot: Connection, contest: Contest, now: float) -> bool:
    if contest.design != "paired":
        return True
    subject = _of_outcomes(contest.subject)
    oldest = now - subject.options.stale_after - subject.options.label_delay - 0.001
    span, model = enclosing(subject.experiment, OVERALL, oldest, now + _SKEW), contest.model
    events, units = read_tallies(snapshot, [(subject, OVERALL, span), (contest.subject, OVERALL, span)])
    if contest.subject.per_unit and units.pair(model).size >= _SOME * units.of(model).n:
        return True  # the models still serve the same units, though most do not come twice in so short a time
    return events.design(model) == "paired" and events.pair(model).size > 0


def read_pace(snapshot: Connection, contest: Contest, now: float) -> float:
    """Over the last settled hour, or as much of it as the challenger ran."""
    subject, end = contest.subject, ceiling(now - contest.subject.options.label_delay, MINUTE)
    series = read_series(snapshot, subject, [OVERALL], MINUTE, Span(end - HOUR, end))[OVERALL]
    own, other = (series.get(model or UNSEEN_MODEL, NO_ROWS) for model in (contest.model, subject.baseline))
    if len(own) < 2:
        return 0.0
    beside = 0.0 if contest.design == "paired" else other[other[:, 0] >= own[0, 0], 3].sum()
    return float((own[:, 3].sum() + beside) / (end - own[0, 0]))


def read_time_together(snapshot: Connection, contest: Contest, now: float, enough: float) -> float:
    """A pause longer than `stale_after` does not count, so yesterday's smoke test is no day of running."""
    subject, together = _of_outcomes(contest.subject), 0.0
    pause, settled = subject.options.stale_after + MINUTE, min(settled_until(subject, OVERALL, now) - MINUTE, now)
    for since in (max(EARLIEST, floor(settled - enough - 2 * pause, MINUTE)), EARLIEST):
        series = read_series(snapshot, subject, [OVERALL], MINUTE, Span(since, ceiling(now + _SKEW, MINUTE)))[OVERALL]
        minutes = [series.get(model or UNSEEN_MODEL, NO_ROWS)[:, 0] for model in (subject.baseline, contest.model)]
        if all(map(len, minutes)):
            start, end = max(own[0] for own in minutes), min(*(own[-1] for own in minutes), settled)
            together = min(np.diff(own.clip(start, max(start, end)))[np.diff(own) <= pause].sum() for own in minutes)
        if together >= enough:
            break
    return float(together)


def _of_outcomes(subject: Subject) -> Subject:
    """An hour without a positive says nothing against recall, so labels of any class show that a model is running."""
    return (subject.on(ACCURACY if subject.metric.is_of_labels else subject.metric.inputs)).per_event()
