"""Results, from one snapshot of the counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from betawatch.durations import iso, parse_duration
from betawatch.errors import BadInput
from betawatch.experiments.contests import read_contests
from betawatch.experiments.subjects import Subject, find_segment, find_subject, read_segments
from betawatch.experiments.tallies import read_tallies
from betawatch.results import cautions, figures
from betawatch.results.document import Caution, Result, UnmatchedLabels
from betawatch.settings import Settings
from betawatch.settings.experiment import ExperimentOptions, checked_window
from betawatch.settings.table import describe
from betawatch.verdicts.judge import judge
from storage import counts, names, positions, published
from storage.buckets import DAY, EARLIEST, LATEST, OVERALL, Span, enclosing
from storage.database import Connection
from stream.values import as_time

ALL = "all"
_GAP_WARNING = 7 * DAY


@dataclass(frozen=True)
class Query:
    """What someone asks of an experiment, in their own words. What is left out comes from the settings."""

    baseline: str | None = None
    window: str | None = None
    until: str | None = None
    segment: str | None = None
    margins: Sequence[float] = ()
    prior: Sequence[float] | None = None
    tolerance: float | None = None


@dataclass(frozen=True)
class View:
    """A query with its names and times resolved."""

    subject: Subject
    window: str = ALL
    span: Span = Span()  # noqa: RUF009 (a tuple)
    segment: int = OVERALL
    segment_name: str | None = None


def read_result(snapshot: Connection, experiment: str, settings: Settings, query: Query, now: float) -> Result:
    """Raises `BadInput`, or `UnknownName` where the query names something that does not exist."""
    view = resolve(snapshot, experiment, settings, query, now)
    segments = 1 if view.segment == OVERALL else len(read_segments(snapshot, view.subject.experiment.id))
    [result] = read_results(snapshot, [view], now, segments)
    result.revision = published.latest_revision(snapshot, experiment, view.window)
    return result


def resolve(snapshot: Connection, experiment: str, settings: Settings, query: Query, now: float) -> View:
    subject = find_subject(snapshot, experiment, settings, query.baseline)
    asked = {"margins": query.margins or None, "prior": query.prior, "tolerance": query.tolerance}
    try:
        given = ExperimentOptions.model_validate({key: value for key, value in asked.items() if value is not None})
        window = ALL if query.window in (None, ALL) else checked_window(str(query.window))
        until = None if query.until is None else as_time(query.until, "until")
    except ValidationError as error:
        raise BadInput(describe(error)) from None
    except ValueError as error:
        raise BadInput(str(error)) from None
    subject = replace(subject, options=subject.options.model_copy(update=given.model_dump(exclude_unset=True)))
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


def read_results(snapshot: Connection, views: Sequence[View], now: float, segment_tests: int = 1) -> list[Result]:
    """A result for each view, with revision 0. Many views cost far less in one call than in many."""
    tallies = read_tallies(snapshot, [(view.subject, view.segment, view.span) for view in views])
    comparisons = figures.comparison_results(tallies)
    models = figures.model_results(tallies, comparisons)

    # A sliding window would give chance a new try with every step, so it gets no verdict.
    judged = [i for i, view in enumerate(views) if view.window == ALL]
    contests = read_contests(snapshot, [tallies[i] for i in judged], now, segment_tests)
    every = judge([contest for own in contests for contest in own.values()])
    figures.add_verdicts([comparison for i in judged for comparison in comparisons[i]], every)
    found = iter(every)
    judgements = {i: [next(found) for _ in comparisons[i]] for i in judged}

    ids = {view.subject.experiment.id for view in views}
    unmatched = counts.unmatched_label_counts(snapshot, ids)
    pooled = names.read_names(snapshot, ids, names.POOLED)
    gaps = positions.read_gaps(snapshot, now - _GAP_WARNING)
    results = []
    for i, (view, tally) in enumerate(zip(views, tallies, strict=True)):
        subject, experiment = view.subject, view.subject.experiment
        warnings = [
            *(Caution(*caution) for caution in subject.cautions),
            *cautions.about_classes(snapshot, tally),
            *cautions.about_counts(tally, [name.key for name in pooled[experiment.id]], gaps),
            *cautions.about_verdicts(tally, judgements.get(i, [])),
        ]
        result = Result(
            experiment=experiment.name,
            window=view.window,
            segment=view.segment_name,
            as_of=iso(now),
            revision=0,
            start=None if view.span.start == EARLIEST else iso(view.span.start),
            until=None if view.span.end == LATEST else iso(view.span.end),
            baseline=None if subject.baseline is None else subject.models[subject.baseline],
            tolerance=subject.options.tolerance,
            level=subject.options.level,
            models=models[i],
            comparisons=comparisons[i],
            unmatched_labels=UnmatchedLabels(
                *(unmatched.get((experiment.id, waiting), 0) for waiting in (True, False))
            ),
            warnings=warnings,
        )
        results.append(result)
    return results
