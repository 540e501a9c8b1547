"""An experiment's segments side by side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from betawatch.durations import iso
from betawatch.errors import BadInput
from betawatch.experiments.contests import read_contests, tolerance_of
from betawatch.experiments.subjects import Subject, find_model, read_segments
from betawatch.experiments.tallies import Tally, read_segment_tallies, read_tallies
from betawatch.results import posteriors
from betawatch.results.reading import ALL, Query, resolve
from betawatch.results.views import SegmentComparison, SegmentEntry, Segments
from betawatch.settings import Settings
from betawatch.verdicts.judge import Verdict, judge
from storage.aggregates.buckets import OVERALL, Span
from storage.database import Connection
from stream.events.values import shown

Order = Literal["largest", "worst"]
_PAGE_COMPARISONS = 2000


def read_segment_table(
    snapshot: Connection,
    experiment: str,
    settings: Settings,
    query: Query,
    now: float,
    *,
    challenger: str | None = None,
    key: str | None = None,
    order: Order = "largest",
    limit: int = 1000,
    offset: int = 0,
) -> Segments:
    """With many challengers a page holds fewer than `limit` segments. Raises `BadInput`."""
    view = resolve(snapshot, experiment, settings, query, now)
    subject, options = view.subject, view.subject.options
    chosen = narrowed(subject, challenger)
    models, challengers = chosen.models, chosen.challengers
    names = read_segments(snapshot, subject.experiment.id)
    wanted = [number for number, name in names.items() if key in (None, name.partition("=")[0])]
    # All segments have buckets of the same widths, so the span of one is the span of each.
    span = (
        resolve(snapshot, experiment, settings, replace(query, segment=names[wanted[0]]), now).span if wanted else None
    )

    tallies = read_segment_tallies(snapshot, subject, wanted, span or Span())
    [overall] = read_tallies(snapshot, [(subject, OVERALL, view.span)])
    sizes = {tally.segment: sum(tally.of(model).n for model in models) for tally in tallies}
    scored = sorted((one for one in tallies if sizes[one.segment]), key=lambda one: -sizes[one.segment])
    if order == "worst":
        if len(challengers) != 1:
            raise BadInput("to order segments by the worst, name a challenger")
        scored = _surest_losses_first(scored, challengers[0])
    page = scored[offset:][: min(limit, max(1, _PAGE_COMPARISONS // max(1, len(challengers))))]

    accuracies = iter(posteriors.accuracies([one.of(m) for one in page for m in models], subject))
    entries = {}
    for tally in page:
        name = names[tally.segment]
        own = {subject.models[model]: next(accuracies) for model in models}
        own_key, _, value = name.partition("=")
        entries[tally.segment] = SegmentEntry(name, own_key, value, own, [])
    rows = [(one, m) for one in page for m in challengers if one.of(subject.baseline).n and one.of(m).n]
    cases = [posteriors.case_of(*row) for row in rows]
    verdicts = read_verdicts(snapshot, rows, now, len(names)) if view.window == ALL else [None] * len(rows)
    figures = posteriors.confidences(cases), posteriors.differences(cases, options.level), verdicts
    for (tally, model), confidence, difference, verdict in zip(rows, *figures, strict=True):
        entries[tally.segment].comparisons.append(
            SegmentComparison(subject.models[model], tally.design(model), confidence, difference, verdict)
        )
    return Segments(
        experiment=subject.experiment.name,
        window=view.window,
        baseline=None if subject.baseline is None else subject.models[subject.baseline],
        level=options.level,
        tolerance=tolerance_of(overall),
        metric=subject.metric.name,
        total=len(scored),
        segments=sorted(entries.values(), key=lambda one: _gravity(one, subject))
        if order == "worst"
        else list(entries.values()),
        start=iso(span.start) if span and span.start > Span().start else None,
    )


def _surest_losses_first(tallies: Sequence[Tally], challenger: int) -> list[Tally]:
    """Confidence costs far less than an interval, so it chooses among all segments. Those without one come last."""
    compared = [one for one in tallies if one.of(one.subject.baseline).n and one.of(challenger).n]
    confidences = posteriors.confidences([posteriors.case_of(one, challenger) for one in compared])
    ranks = {one.segment: confidence for one, confidence in zip(compared, confidences, strict=True)}
    return sorted(tallies, key=lambda one: ranks.get(one.segment, 2))


def _gravity(entry: SegmentEntry, subject: Subject) -> tuple[bool, float]:
    """By the best that the difference may be, so that a segment of three events does not head the list."""
    if not entry.comparisons:
        return True, float("inf")
    [own] = entry.comparisons
    low, high = own.difference.interval
    return own.verdict != "worse", high if subject.metric.better == "higher" else -low


def narrowed(subject: Subject, challenger: str | None) -> Subject:
    """With only the baseline and this challenger, if one is named. Not for verdicts, whose error rate all share."""
    if challenger is None:
        return subject
    number = find_model(subject, challenger)
    if number == subject.baseline:
        raise BadInput(f"{shown(challenger)} is the baseline; name another challenger or another baseline")
    return replace(
        subject, models={one: name for one, name in subject.models.items() if one in (subject.baseline, number)}
    )


def read_verdicts(
    snapshot: Connection, rows: Sequence[tuple[Tally, int]], now: float, segment_tests: int
) -> list[Verdict]:
    """The verdict of each (segment's tally, challenger), all of one subject."""
    if not rows:
        return []
    tallies = {tally.segment: tally for tally, _ in rows}
    contests = dict(zip(tallies, read_contests(snapshot, list(tallies.values()), now, segment_tests), strict=True))
    own = [contests[tally.segment][challenger] for tally, challenger in rows]
    return [judgement.verdict for judgement in judge(own)]
