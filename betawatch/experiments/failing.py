"""Answers that a metric cannot use. A failed call has no error, rank or score, and a rejected event has nothing."""

from typing import NamedTuple

import numpy as np

from betawatch.experiments.contests import Contest
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.series import NO_ROWS, align, read_answer_series, read_series, sizes_at
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.stats.arrays import Floats, Values
from betawatch.stats.screens import clear_gap, collapse
from storage.aggregates.buckets import HOUR, MINUTE, OVERALL, Span
from storage.database import Connection
from stream.aggregation.statistics.outcomes import last_minute
from stream.aggregation.sums import unit_answers

_HINT = 0.05  # a gap between the models' shares that is worth a closer look


class Failing(NamedTuple):
    """The challenger's, over the part of its last two hours in which they stand out most."""

    since: int = 0
    share: float = 0.0  # of its answers
    gap: float = 0.0  # by which that exceeds the baseline's beyond chance, with each unit counted once
    with_wrong: bool = False  # wrong answers are among them


def read_failing(snapshot: Connection, contest: Contest) -> Failing:
    """Accuracy counts a failed call as wrong, but only after `label_delay`, which a rollout must not wait for."""
    subject = contest.subject.per_event()
    models, metric = (subject.baseline or UNSEEN_MODEL, contest.model), subject.metric
    with_wrong = bool(subject.decided.running and subject.options.label_delay and metric.source == ACCURACY.measure)
    span = Span((last_minute(snapshot, subject.experiment.id, contest.model) or 0) - 2 * HOUR)
    values = read_series(snapshot, subject.on(metric.inputs), [OVERALL], MINUTE, span)[OVERALL]
    [answers], minutes = read_answer_series(snapshot, [subject], MINUTE, span), {}
    for model in models:
        times, right, wrong, unlabelled, rejected, scores_only = answers.get(model, NO_ROWS).T
        served = right + wrong + unlabelled + scores_only
        failed = _failed(subject, with_wrong, served, right + wrong, wrong, sizes_at(values.get(model, NO_ROWS), times))
        minutes[model] = times, served, failed, rejected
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
