"""The counts over time that the gate looks at last, before a pass. A pass cannot be taken back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from betawatch.experiments.classes import Classes, read_classes
from betawatch.experiments.contests import Contest
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.series import (
    NO_ROWS,
    Rows,
    align,
    read_answer_series,
    read_last_minute,
    read_many_series,
    read_series,
)
from betawatch.experiments.subjects import UNSEEN_MODEL
from betawatch.experiments.tallies import read_segment_tallies
from betawatch.stats.arrays import Floats, Values
from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL, Span
from storage.database import Connection

_FEW_HOURS = 6  # so many are read by the minute
_FEW = 10  # outcomes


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
    classes: Sequence[Classes]  # in the last third of its run, the last ninth, and so on
    unserved: Mapping[str, float]  # by KEY=VALUE: the baseline's share of segments that the challenger is not given


def read_latest(
    snapshot: Connection,
    contest: Contest,
    hours: Mapping[int, Rows],
    served: Sequence[Contest],
    segments: Mapping[int, str],
) -> Latest:
    """The challenger must have outcomes. `hours` are every model's, and `served` are its contests by segment."""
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

    width, run = width_of(end - first), Span(first, contest.settled.span.end)
    # A percentile or a rank is read by the hour, once there are enough hours to tell which one is unusual.
    by_minute = [run] if end - first <= _FEW_HOURS / 2 * HOUR else []
    width = width if by_minute else max(width, subject.metric.measure.finest)
    settled = course(read_many_series(snapshot, [subject], [OVERALL], width, run, by_minute)[0][OVERALL], width)
    width, span = width_of(2 * HOUR + delay), Span(max(first, end - 2 * HOUR - delay))
    if subject.metric.measure == ACCURACY.measure:
        young = {
            model: _at_best(rows) for model, rows in read_answer_series(snapshot, [subject], width, span)[0].items()
        }
    else:
        singly = subject.on(replace(subject.metric, measure=subject.metric.measure.unclustered))
        young = read_series(snapshot, singly, [OVERALL], width, span)[OVERALL]
    last_day = Span(max(first, end - DAY - delay))
    parts = read_series(snapshot, subject, [one.segment for one in served], HOUR, last_day) if served else {}
    is_main, scores = subject.metric.name == subject.main, {}
    for metric in subject.unguarded if is_main else ():
        scores[metric.name] = course(read_series(snapshot, subject.on(metric), [OVERALL], width, span)[OVERALL], width)
    has_classes = subject.metric.name == subject.main == ACCURACY.name and not subject.options.metric
    return Latest(
        settled,
        course(young, width),
        {segment: course(rows, HOUR) for segment, rows in parts.items()},
        scores,
        list(_read_last_classes(snapshot, contest, first)) if has_classes else [],
        _read_unserved(snapshot, contest, served, segments, last_day) if is_main else {},
    )


def _read_last_classes(snapshot: Connection, contest: Contest, first: int) -> Iterator[Classes]:
    """A loss that began at any time fills most of one of these periods, or all of the next."""
    end = contest.settled.span.end
    last = read_last_minute(snapshot, contest.subject, contest.model, end) or first
    minutes = (last - first) // MINUTE
    while minutes:
        minutes //= 3
        [found] = read_classes(snapshot, [replace(contest.settled, span=Span(last - minutes * MINUTE, end))])
        if not found or sum(own.labels for own in found.models.get(contest.model, {}).values()) < _FEW:
            return
        yield found


def _read_unserved(
    snapshot: Connection, contest: Contest, served: Sequence[Contest], segments: Mapping[int, str], span: Span
) -> dict[str, float]:
    """Where the models share no value of a key, such as that of a host, the key names the model and not the traffic."""
    shared = [own.segment for own in served if own.baseline.n and own.challenger.n]
    keys = {segments[segment].partition("=")[0] for segment in shared}
    judged = {own.segment for own in served if own.settled.answers(contest.model).answered >= _FEW}
    thin = [segment for segment, name in segments.items() if segment not in judged and name.partition("=")[0] in keys]
    if not thin:
        return {}
    subject, found = contest.subject, {}
    whole, *tallies = read_segment_tallies(snapshot, subject, [OVERALL, *thin], span)
    for tally in tallies:
        share = tally.of(subject.baseline).n / max(1, whole.of(subject.baseline).n)
        if share * whole.of(contest.model).n >= _FEW * (1 + tally.of(contest.model).n):
            found[segments[tally.segment]] = share
    return found


def _at_best(answers: Floats) -> Rows:
    times, right, wrong, unlabelled = answers[:, :4].T
    good = right + unlabelled
    return np.column_stack([times, good, wrong, good + wrong, good, good])
