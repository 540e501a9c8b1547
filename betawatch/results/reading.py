"""Results, from one snapshot of the counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from pydantic import ValidationError

from betawatch.client.result import MetricResult, Result, UnmatchedLabels
from betawatch.durations import iso, parse_duration
from betawatch.errors import BadInput
from betawatch.experiments.bins import read_binned
from betawatch.experiments.contests import read_contests
from betawatch.experiments.subjects import Subject, find_segment, find_subject, read_segments
from betawatch.experiments.tallies import Tally, read_tallies
from betawatch.results import estimates, figures, sentences
from betawatch.results.bases import Basis, read_bases
from betawatch.results.cases import read_cases, read_facts
from betawatch.results.warnings import add_doubts
from betawatch.settings import Settings
from betawatch.settings.experiment import ExperimentOptions, checked_window
from betawatch.settings.table import describe
from betawatch.verdicts.case import Case, Facts
from betawatch.verdicts.doubt import Doubt
from betawatch.verdicts.judge import Judgement, judge
from storage.aggregates.buckets import EARLIEST, LATEST, OVERALL, Span, enclosing
from storage.database import Connection
from storage.publishing import published
from stream.aggregation.statistics.unmatched import unmatched_label_counts
from stream.events.values import as_time

ALL = "all"


@dataclass(frozen=True)
class Query:
    """What someone asks of an experiment, in their own words. What is left out comes from the settings."""

    baseline: str | None = None
    window: str | None = None
    until: str | None = None
    segment: str | None = None
    margins: Sequence[float] = ()
    prior: Sequence[float] | None = None
    tolerance: float | None = None  # in the metric's own units
    metric: str | None = None


@dataclass(frozen=True)
class View:
    """A query with its names and times resolved."""

    subject: Subject
    window: str = ALL
    span: Span = Span()  # noqa: RUF009 (a tuple)
    segment: int = OVERALL
    segment_name: str | None = None


def read_result(
    snapshot: Connection, experiment: str, settings: Settings, query: Query, now: float, given: Sequence[Doubt] = ()
) -> Result:
    """`given` are doubts that the caller knows of.

    Raises `BadInput`, or `UnknownName` where the query names something that does not exist.
    """
    view = resolve(snapshot, experiment, settings, query, now)
    segments = 1 if view.segment == OVERALL else len(read_segments(snapshot, view.subject.experiment.id))
    [result] = read_results(snapshot, [view], settings, now, segments, given)
    result.revision = published.latest_revision(snapshot, experiment, view.window)
    return result


def resolve(snapshot: Connection, experiment: str, settings: Settings, query: Query, now: float) -> View:
    subject = find_subject(snapshot, experiment, settings, query.baseline, query.metric)
    asked = {"margins": query.margins or None, "prior": query.prior}
    try:
        given = ExperimentOptions.model_validate({key: value for key, value in asked.items() if value is not None})
        window = ALL if query.window in (None, ALL) else checked_window(str(query.window))
        until = None if query.until is None else as_time(query.until, "until")
    except ValidationError as error:
        raise BadInput(describe(error)) from None
    except ValueError as error:
        raise BadInput(str(error)) from None
    subject = replace(subject, options=subject.options.model_copy(update=given.model_dump(exclude_unset=True)))
    metric = subject.metric
    span = inf if metric.is_open else abs(metric.best - metric.worst)
    if any(abs(margin) >= span for margin in given.margins):
        hint = "; 0.02 is 2 percentage points" * metric.is_share
        raise BadInput(f"margins: give numbers between -{span:g} and {span:g}, in the units of {metric.name}{hint}")
    if query.tolerance is not None:
        metric = replace(metric, tolerance=query.tolerance)
        if not 0 <= query.tolerance < span:
            raise BadInput(f"tolerance: give at least 0 and less than {span:g}, in the units of {metric.name}")
        subject = replace(subject, metric=metric, metrics={**subject.metrics, metric.name: metric})
    if query.segment is None:
        return View(subject, window, span_of(subject, OVERALL, window, until, now))
    segments = read_segments(snapshot, subject.experiment.id)
    segment = find_segment(segments, query.segment)
    return View(subject, window, span_of(subject, segment, window, until, now), segment, segments[segment])


def span_of(subject: Subject, segment: int, window: str, until: float | None, now: float) -> Span:
    if window == ALL:
        return enclosing(subject.experiment, segment, None, until)
    # The moment `now` itself is inside the window, even when it falls on a bucket's edge.
    end = now + 0.001 if until is None else until
    return enclosing(subject.experiment, segment, end - parse_duration(window), end)


def read_results(
    snapshot: Connection,
    views: Sequence[View],
    settings: Settings,
    now: float,
    segment_tests: int = 1,
    given: Sequence[Doubt] = (),
) -> list[Result]:
    """A result for each view, with revision 0. Many views cost far less in one call than in many."""
    readings = _read_metrics(snapshot, views, now, segment_tests)
    chosen = [own[view.subject.metric.name] for view, own in zip(views, readings, strict=True)]
    models = figures.model_results([own.tally for own in chosen], [own.bases for own in chosen])

    ids = {view.subject.experiment.id for view in views}
    unmatched = unmatched_label_counts(snapshot, ids)
    asked = [(view.subject, [one.tally for one in own.values()]) for view, own in zip(views, readings, strict=True)]
    facts = read_facts(snapshot, asked, settings, now)
    cases = _read_cases(snapshot, facts, readings, now)
    binned = read_binned(snapshot, [(view.subject, view.segment, view.span) for view in views], now)
    results = []
    for i, (view, own) in enumerate(zip(views, chosen, strict=True)):
        subject, experiment = view.subject, view.subject.experiment
        estimates.add_estimates(models[i], own.tally, binned[i])
        result = Result(
            experiment=experiment.name,
            window=view.window,
            segment=view.segment_name,
            as_of=iso(now),
            revision=0,
            start=None if view.span.start == EARLIEST else iso(view.span.start),
            until=None if view.span.end == LATEST else iso(view.span.end),
            baseline=None if subject.baseline is None else subject.models[subject.baseline],
            tolerance=own.figures.tolerance,
            level=subject.options.level,
            models=models[i],
            comparisons=own.figures.comparisons,
            unmatched_labels=UnmatchedLabels(
                *(unmatched.get((experiment.id, waiting), 0) for waiting in (True, False))
            ),
            warnings=[],
            metric=subject.metric.name,
            metrics={name: one.figures for name, one in readings[i].items()},
        )
        add_doubts(result, facts[i], cases[i], given)
        sentences.add_sentences(result, subject.metrics)
        results.append(result)
    return results


class _Reading(NamedTuple):
    """One metric of one view."""

    tally: Tally
    figures: MetricResult
    judgements: list[Judgement]
    bases: dict[int, Basis]


def _read_metrics(
    snapshot: Connection, views: Sequence[View], now: float, segment_tests: int
) -> list[dict[str, _Reading]]:
    wanted = [(view, metric) for view in views for metric in view.subject.metrics.values()]
    tallies = read_tallies(snapshot, [(view.subject.on(metric), view.segment, view.span) for view, metric in wanted])

    # A sliding window would give chance a new try with every step, so it gets no verdict.
    judged = [i for i, (view, _) in enumerate(wanted) if view.window == ALL]
    contests = read_contests(snapshot, [tallies[i] for i in judged], now, segment_tests)
    by_place = dict(zip(judged, contests, strict=True))
    bases = read_bases(snapshot, tallies, [by_place.get(i, {}) for i in range(len(tallies))])
    comparisons = figures.comparison_results(tallies, bases)
    every = judge([contest for own in contests for contest in own.values()])
    figures.add_verdicts([comparison for i in judged for comparison in comparisons[i]], every)
    found = iter(every)
    judgements = {i: [next(found) for _ in comparisons[i]] for i in judged}

    readings = []
    for i, (tally, own) in enumerate(zip(tallies, figures.metric_results(tallies, comparisons), strict=True)):
        readings.append(_Reading(tally, own, judgements.get(i, []), bases[i]))
    rest = iter(readings)
    return [{name: next(rest) for name in view.subject.metrics} for view in views]


def _read_cases(
    snapshot: Connection, facts: Sequence[Facts], readings: Sequence[Mapping[str, _Reading]], now: float
) -> list[list[Case]]:
    """For each view that has verdicts, those of the challengers in the running."""
    asked = [
        [
            (known, {name: one.judgements[place] for name, one in own.items()})
            for place, found in enumerate(own[known.subject.main].judgements)
            if found.contest.model not in known.subject.retired
        ]
        for known, own in zip(facts, readings, strict=True)
    ]
    cases = iter(read_cases(snapshot, [one for own in asked for one in own], now))
    return [[next(cases) for _ in own] for own in asked]
