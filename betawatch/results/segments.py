"""An experiment's segments side by side."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from betawatch.client.result import Verdict
from betawatch.durations import iso
from betawatch.errors import BadInput
from betawatch.experiments.contests import Contest, read_contests, tolerance_of
from betawatch.experiments.subjects import Subject, find_model, read_segments
from betawatch.experiments.tallies import Tally, read_segment_tallies, read_tallies
from betawatch.results import posteriors
from betawatch.results.bases import Basis, read_bases
from betawatch.results.figures import brief_pooled
from betawatch.results.reading import Query, resolve
from betawatch.results.views import SegmentComparison, SegmentEntry, Segments
from betawatch.settings import Settings
from betawatch.verdicts.judge import judge
from storage.aggregates.buckets import EARLIEST, OVERALL, Span
from storage.database import Connection
from stream.events.values import composed, shown

Order = Literal["largest", "worst"]
_PAGE_COMPARISONS = 2000


class Compared(NamedTuple):
    """A challenger against the baseline in one segment."""

    tally: Tally
    challenger: int
    basis: Basis
    contest: Contest | None  # a sliding window has none


def read_segment_table(
    snapshot: Connection,
    experiment: str,
    settings: Settings,
    query: Query,
    now: float,
    *,
    challenger: str | None = None,
    key: str | None = None,
    search: str = "",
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
    part = composed(search).strip().casefold()
    wanted = [n for n, name in names.items() if key in (None, name.partition("=")[0]) and part in name.casefold()]
    # All segments have buckets of the same widths, so the span of one is the span of each.
    span = (
        resolve(snapshot, experiment, settings, replace(query, segment=names[wanted[0]]), now).span if wanted else None
    )

    tallies = read_segment_tallies(snapshot, subject, wanted, span or Span())
    [overall] = read_tallies(snapshot, [(subject, OVERALL, view.span)])
    sizes = {tally.segment: sum(tally.of(model).n for model in models) for tally in tallies}
    scored = sorted((one for one in tallies if sizes[one.segment]), key=lambda one: -sizes[one.segment])
    if order == "worst" and len(challengers) != 1:
        raise BadInput("to order segments by the worst, name a challenger")
    size = min(limit, max(1, _PAGE_COMPARISONS // max(1, len(challengers))))
    compared = read_compared(
        snapshot, scored if order == "worst" else scored[offset:][:size], challengers, now, len(names)
    )
    if order == "worst":
        # Confidence costs far less than an interval, so it chooses among all segments. Those without one come last.
        chances = posteriors.confidences([one.basis.leading for one in compared])
        ranks = {one.tally.segment: chance for one, chance in zip(compared, chances, strict=True)}
        scored.sort(key=lambda one: ranks.get(one.segment, 2))
    page = scored[offset:][:size]

    accuracies = iter(posteriors.accuracies([one.of(m) for one in page for m in models], subject))
    entries = {}
    for tally in page:
        name = names[tally.segment]
        own = {subject.models[model]: next(accuracies) for model in models}
        own_key, _, value = name.partition("=")
        entries[tally.segment] = SegmentEntry(name, own_key, value, own, [])
    rows = [one for one in compared if one.tally.segment in entries]
    cases, pooled = [one.basis.leading for one in rows], brief_pooled([one.basis for one in rows])
    figures = posteriors.confidences(cases), posteriors.differences(cases, options.level), verdicts_of(rows), pooled
    for (tally, model, basis, _), confidence, difference, verdict, other in zip(rows, *figures, strict=True):
        name, design = subject.models[model], tally.design(model)
        entries[tally.segment].comparisons.append(
            SegmentComparison(name, design, confidence, difference, verdict, basis.values, basis.name, other)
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


def read_compared(
    snapshot: Connection, tallies: Sequence[Tally], challengers: Sequence[int], now: float, segment_tests: int
) -> list[Compared]:
    """Wherever both models have outcomes. The tallies are of one subject and span."""
    tallies = [one for one in tallies if one.of(one.subject.baseline).n and any(one.of(m).n for m in challengers)]
    is_judged = all(one.span.start == EARLIEST for one in tallies)
    contests = read_contests(snapshot, tallies, now, segment_tests) if is_judged else [{}] * len(tallies)
    return [
        Compared(tally, model, bases[model], own.get(model))
        for tally, bases, own in zip(tallies, read_bases(snapshot, tallies, contests), contests, strict=True)
        for model in challengers
        if tally.of(model).n
    ]


def verdicts_of(rows: Sequence[Compared]) -> list[Verdict | None]:
    found = iter(judge([one.contest for one in rows if one.contest]))
    return [next(found).verdict if one.contest else None for one in rows]
