"""Answers that a metric cannot use. A failed call has no error, rank or score, and a rejected event has nothing."""

from typing import NamedTuple

import numpy as np

from betawatch.experiments.contests import Contest
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.series import NO_ROWS, align, read_answer_series, read_series, runs_of, sizes_at
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.stats.arrays import Floats, Values
from betawatch.stats.screens import clear_gap, collapse
from storage.aggregates.buckets import HOUR, MINUTE, OVERALL, Span, floor
from storage.database import Connection
from stream.aggregation.statistics import Cells
from stream.aggregation.statistics.confusions import unanswered
from stream.aggregation.statistics.outcomes import last_minute, nth_minute
from stream.aggregation.sums import unit_answers

_HINT = 0.05  # a gap between the models' shares that is worth a closer look


class Failing(NamedTuple):
    """The challenger's, since the time from which on they stand out most."""

    since: int = 0
    share: float = 0.0  # of its answers
    gap: float = 0.0  # by which that exceeds the baseline's beyond chance, with each unit counted once
    with_wrong: bool = False  # wrong answers are among them


def read_failing(snapshot: Connection, contest: Contest) -> Failing:
    """Where no gated metric counts failed calls against a model, those of its whole run matter too."""
    who = contest.subject.experiment.id, contest.model
    found = _read_since(snapshot, contest, MINUTE, (last_minute(snapshot, *who) or 0) - 2 * HOUR)
    if found.gap <= _HINT and _ignores_failures(contest.subject):
        return _read_since(snapshot, contest, HOUR, floor(nth_minute(snapshot, *who, 1) or 0, HOUR))
    return found


def _ignores_failures(subject: Subject) -> bool:
    """Then they can even help: a failed call is quick, and raises no false alarm."""
    measures = [own.measure for own in subject.gated]
    return not any(own == ACCURACY.measure or (isinstance(own, Cells) and own.fn is not None) for own in measures)


def _read_since(snapshot: Connection, contest: Contest, width: int, start: int) -> Failing:
    """Accuracy counts a failed call as wrong, but only after `label_delay`, which a rollout must not wait for."""
    subject, span = contest.subject.per_event(), Span(start)
    models, metric = (subject.baseline or UNSEEN_MODEL, contest.model), subject.metric
    with_wrong = bool(subject.decided.running and subject.options.label_delay and metric.source == ACCURACY.measure)
    values = read_series(snapshot, subject.on(metric.inputs), [OVERALL], width, span)[OVERALL]
    [answers], minutes = read_answer_series(snapshot, [subject], width, span), {}
    runs = [(own, *run) for own, run in runs_of(subject, OVERALL, width, span)] if _ignores_failures(subject) else []
    blanks = {model: unanswered(snapshot, subject.experiment.id, model, runs) for model in models}
    for model in models:
        times, right, wrong, unlabelled, rejected, scores_only = answers.get(model, NO_ROWS).T
        served = right + wrong + unlabelled + scores_only
        failed = _failed(subject, with_wrong, served, right + wrong, wrong, sizes_at(values.get(model, NO_ROWS), times))
        blank = np.bincount(times.searchsorted(blanks[model][0], "right") - 1, blanks[model][1], len(times))
        minutes[model] = times, served, np.maximum(failed, blank), rejected
    usable = (
        np.column_stack([times, good, failed + rejected, served + rejected, good, good])
        for times, served, failed, rejected in minutes.values()
        for good in [served - failed]
    )
    times, sums = align(*usable)
    if not (found := collapse(sums, _HINT, None)):
        return Failing()
    since, total = int(times[found[0]]), sums[found[0] :].sum(axis=0)
    if contest.subject.per_unit:
        units = unit_answers(snapshot, subject.experiment.id, metric.source, subject.kept(OVERALL, Span(since)))
        for place, model in zip((0, 4), models, strict=True):
            own, (times, *counts) = units[1:, units[0] == model], minutes[model]
            failed = _failed(subject, with_wrong, *own)
            if (blank := blanks[model][1, blanks[model][0] >= since].sum()) > failed.sum():
                failed = own[2] * min(1.0, blank / max(1, own[2].sum()))  # a unit keeps them among its wrong answers
            total[place : place + 3] = _by_unit(own[0], failed, np.array(counts)[:, times >= since])
    return Failing(since, 1 - found[1], float(clear_gap(total[None])[0]), with_wrong)


def _failed(
    subject: Subject, with_wrong: bool, served: Values, scored: Values, wrong: Values, values: Values
) -> Values:
    """A failed call is among the wrong answers, and has no value."""
    return wrong if with_wrong else np.clip((scored if subject.metric.is_of_labels else served) - values, 0, wrong)


def _by_unit(served: Values, failed: Values, minutes: Floats) -> tuple[float, float, float]:
    """The number of units, and the sums of their usable shares and of the squares.

    An event without a unit is one by itself. A rejected event's unit is not known, so those of a minute are one.
    """
    shares, (all_served, all_failed, rejected) = 1 - failed / served, minutes
    alone = max(0.0, all_served.sum() - served.sum())
    good = alone - np.clip(all_failed.sum() - failed.sum(), 0, alone)
    return len(shares) + alone + np.count_nonzero(rejected), shares.sum() + good, shares @ shares + good
