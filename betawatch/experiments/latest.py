"""The counts over time that the gate looks at last, before a pass. A pass cannot be taken back."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from betawatch.experiments.classes import Classes, read_classes
from betawatch.experiments.contests import Contest
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.series import NO_ROWS, Rows, align, read_answer_series, read_series
from betawatch.experiments.subjects import UNSEEN_MODEL
from betawatch.stats.arrays import Floats, Values
from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL, Span
from storage.database import Connection

_FEW_HOURS = 6  # so many are read by the minute


class Course(NamedTuple):
    """Two models' events over time, as `align` gives them."""

    times: Values
    sums: Floats
    width: int


class Latest(NamedTuple):
    settled: Course  # the challenger's whole run, as far as the verdict counts it
    young: Course  # its last hours, up to its last event. A prediction that has no label counts as right.
    segments: Mapping[int, Course]  # its last day in each
    scores: Mapping[str, Course]  # beside the main metric: the last hours of the scores that nothing guards
    classes: Classes | None  # and the classes in the last quarter of its run


def read_latest(snapshot: Connection, contest: Contest, hours: Mapping[int, Rows], segments: Collection[int]) -> Latest:
    """The challenger must have outcomes. `hours` are every model's, on the contest's metric."""
    subject, own = contest.subject.per_event(), hours[contest.model][:, 0]
    if subject != contest.subject:
        own = read_series(snapshot, subject, [OVERALL], HOUR, Span(int(own[0])))[OVERALL][contest.model][:, 0]
    first, end, delay = int(own[0]), int(own[-1]) + HOUR, -int(-subject.options.label_delay // HOUR) * HOUR

    def course(series: Mapping[int, Rows], width: int) -> Course:
        return Course(
            *align(series.get(subject.baseline or UNSEEN_MODEL, NO_ROWS), series.get(contest.model, NO_ROWS)), width
        )

    def width_of(length: int) -> int:
        return MINUTE if length <= _FEW_HOURS * HOUR else HOUR

    width = width_of(end - first)
    settled = course(
        read_series(snapshot, subject, [OVERALL], width, Span(first, contest.settled.span.end))[OVERALL], width
    )
    width, span = width_of(2 * HOUR + delay), Span(max(first, end - 2 * HOUR - delay))
    if subject.metric.measure == ACCURACY.measure:
        young = {
            model: _at_best(rows) for model, rows in read_answer_series(snapshot, [subject], width, span)[0].items()
        }
    else:
        young = read_series(snapshot, subject, [OVERALL], width, span)[OVERALL]
    parts = read_series(snapshot, subject, segments, HOUR, Span(max(first, end - DAY - delay))) if segments else {}
    is_main, scores, classes = subject.metric.name == subject.main, {}, None
    for metric in subject.unguarded if is_main else ():
        scores[metric.name] = course(read_series(snapshot, subject.on(metric), [OVERALL], width, span)[OVERALL], width)
    if subject.metric.name == subject.main == ACCURACY.name and not subject.options.metric:
        start = settled.times[len(settled.times) * 3 // 4] if len(settled.times) else first
        [classes] = read_classes(snapshot, [replace(contest.settled, span=Span(int(start), contest.settled.span.end))])
    by_segment = {segment: course(rows, HOUR) for segment, rows in parts.items()}
    return Latest(settled, course(young, width), by_segment, scores, classes)


def _at_best(answers: Floats) -> Rows:
    times, right, wrong, unlabelled = answers[:, :4].T
    good = right + unlabelled
    return np.column_stack([times, good, wrong, good + wrong, good, good])
