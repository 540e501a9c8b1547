"""Figures over time. They are derived from the buckets, so a backfill has a history too."""

from bisect import bisect_right
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from betawatch.durations import iso, parse_duration
from betawatch.errors import BadInput
from betawatch.experiments.bins import Binned, read_bin_series, read_binned
from betawatch.experiments.contests import Contest, needs_matching, paired_evidence, read_contests, tolerance_of
from betawatch.experiments.matching import TRAIL, Match, Matches, read_matches_of, read_trail
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.series import NO_ROWS, Rows, read_pair_series, read_series
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import Tally, read_tallies
from betawatch.experiments.totals import Shared, Totals, shared_of
from betawatch.results import estimates, posteriors
from betawatch.results.bases import pooled_basis, read_bases
from betawatch.results.figures import brief_pooled
from betawatch.results.reading import ALL, Query, View, resolve
from betawatch.results.segments import narrowed
from betawatch.results.views import ComparisonPoint, History, ModelPoint, Point
from betawatch.settings import Settings
from betawatch.stats.arrays import Floats, Values
from betawatch.stats.evidence import Evidence, Matched
from betawatch.verdicts.judge import intervals_over_time
from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL, Span, finest
from storage.database import Connection

_WIDTHS = (
    *(MINUTE * n for n in (1, 2, 5, 10, 15, 30)),
    *(HOUR * n for n in (1, 2, 3, 6, 12)),
    *(DAY * n for n in (1, 2, 4)),
    *(DAY * 7 * 2**k for k in range(20)),
)
_POINTS, _POINTS_ON_REQUEST = 200, 1000
_POINTS_SINGLY = 48  # where each has to be read by itself
_MODEL_POINTS = 2000  # of all models together


def read_history(
    snapshot: Connection,
    experiment: str,
    settings: Settings,
    query: Query,
    now: float,
    *,
    challenger: str | None = None,
    resolution: str | None = None,
) -> History:
    """`resolution` is the narrowest bucket wanted; buckets widen until the points are few enough. Raises `BadInput`."""
    view = resolve(snapshot, experiment, settings, query, now)
    whole, every = view.subject, max(1, len(view.subject.models))
    view = replace(view, subject=narrowed(view.subject, challenger))
    subject, options = view.subject, view.subject.options
    try:
        narrowest = parse_duration(resolution) if resolution else MINUTE
    except ValueError as error:
        raise BadInput(f"resolution: {error}") from None
    most = min(_POINTS_ON_REQUEST if resolution else _POINTS, max(10, _MODEL_POINTS // max(1, len(subject.models))))
    if not (is_summed := subject.metric.measure.adds and not subject.metric.is_open):
        most, narrowest = (
            min(most, _POINTS if resolution else _POINTS_SINGLY),
            max(narrowest, subject.metric.measure.finest),
        )
    [binned] = read_binned(snapshot, [(subject, view.segment, view.span)], now)
    few = max(5, min(most, _MODEL_POINTS // every) // 2)
    stored, (times, series, unlabelled) = _finest_useful(snapshot, view, binned, narrowest, few)
    widths = (width for width in _WIDTHS if width >= max(stored, narrowest))
    width = next(width for width in widths if len(np.unique(times // width)) <= most)
    starts = np.unique(times // width) * width

    # The only challenger shown is compared from when it last began. Each model's own figures count all its events.
    compared = subject.facing(subject.challengers[0]) if len(subject.challengers) == 1 else subject
    [tally] = read_tallies(snapshot, [(compared, view.segment, view.span)])
    ends = np.minimum(starts + width, view.span.end).tolist()
    points = [
        Point(iso(max(start, view.span.start)), iso(end), {}, {})
        for start, end in zip(starts.tolist(), ends, strict=True)
    ]
    if points:
        is_judged = view.window == ALL and view.segment == OVERALL
        is_matched = needs_matching(tally) and (
            is_judged or any(one.matched for one in read_bases(snapshot, [tally])[0].values())
        )
        if is_summed:
            stages = _summed_stages(snapshot, view, tally, series, stored, width, starts)
            trail = read_trail(snapshot, tally, ends) if is_matched else [Matches()] * len(ends)
        else:
            stages, so_far = _single_stages(snapshot, view, tally, starts.tolist(), ends)
            trail = read_matches_of(snapshot, so_far) if is_matched else [Matches()] * len(ends)
        _add_models(points, tally, stages)
        _add_comparisons(points, tally, stages, trail, is_judged=is_judged)
        if is_judged and len(subject.challengers) == 1:
            [model] = subject.challengers
            # All challengers share the error rate, whichever of them is shown.
            [contests] = read_contests(snapshot, read_tallies(snapshot, [(whole, OVERALL, view.span)]), now)
            _add_always_valid(points, ends, contests[model], stages.pairs[model], [own[model] for own in trail])
    for model, rows in unlabelled.items():
        found = estimates.estimated(binned[model], _binned(rows, starts), options.level)
        for point, own in zip(points, found, strict=True):
            point.models[subject.models[model]].estimated = own
    caveats = sorted({estimates.CAVEATS[estimates.method_of(binned[model])] for model in unlabelled})
    return History(
        experiment=subject.experiment.name,
        window=view.window,
        segment=view.segment_name,
        baseline=None if subject.baseline is None else subject.models[subject.baseline],
        level=options.level,
        tolerance=tolerance_of(tally),
        metric=subject.metric.name,
        resolution=width,
        designs={subject.models[model]: tally.design(model) for model in subject.challengers},
        points=points,
        caveat=" ".join(caveats) or None,
    )


class _Buckets(NamedTuple):
    times: Values  # those that hold anything
    series: dict[int, Rows]
    unlabelled: dict[int, Floats]  # by model: a bucket, and the examples to estimate there


def _finest_useful(
    snapshot: Connection, view: View, binned: Mapping[int, Binned], narrowest: float, few: int
) -> tuple[int, _Buckets]:
    """Days first, and finer buckets only while there are `few`, so that a long history is never read by the minute."""
    stored, found = DAY, _read_buckets(snapshot, view, binned, DAY)
    for finer in (HOUR, MINUTE):
        if narrowest >= stored or len(found.times) > few:
            break
        # Cumulative figures would be wrong if the earliest of the finer buckets had expired.
        first = max(found.times[0], view.span.start) if len(found.times) else view.span.end
        if finer < finest(view.subject.experiment, view.segment, first):
            break
        stored, found = finer, _read_buckets(snapshot, view, binned, finer)
    return stored, found


def _read_buckets(snapshot: Connection, view: View, binned: Mapping[int, Binned], width: int) -> _Buckets:
    def read(subject: Subject, models: Collection[int]) -> dict[int, Rows]:
        found = read_series(snapshot, subject, [view.segment], width, view.span)[view.segment] if models else {}
        return {model: rows for model, rows in found.items() if model in models}

    subject = view.subject
    audited = [model for model, own in binned.items() if estimates.method_of(own) == "audit"]
    unlabelled = {model: rows[:, :3] for model, rows in read(subject.on(ACCURACY).per_event(), audited).items()}
    if waiting := [model for model, own in binned.items() if model not in audited and own.pending.any()]:
        for model, own in read_bin_series(snapshot, (subject, view.segment, view.span), width).items():
            if model in waiting:
                unlabelled[model] = np.column_stack([own.times, own.pending])[own.pending.any(axis=1)]
    series = read(subject, subject.models)
    times = [np.empty(0), *(rows[:, 0] for rows in (*series.values(), *unlabelled.values()))]
    return _Buckets(np.unique(np.concatenate(times)).astype(np.int64), series, unlabelled)


def _binned(rows: Rows, starts: Values) -> Floats:
    """One row of sums for each of `starts`."""
    sums = np.zeros((len(starts), rows.shape[1] - 1))
    np.add.at(sums, np.maximum(starts.searchsorted(rows[:, 0], "right") - 1, 0), rows[:, 1:])
    return sums


class _Stages(NamedTuple):
    """By model, one entry for each point."""

    each: dict[int, list[Totals]]
    so_far: dict[int, list[Totals]]
    compared: dict[int, list[Totals]]  # so far, but only since the challenger last began
    pairs: dict[int, list[Shared]]  # so far


def _summed_stages(
    snapshot: Connection, view: View, tally: Tally, series: Mapping[int, Rows], stored: int, width: int, starts: Values
) -> _Stages:
    def totals(series: Mapping[int, Rows], *, so_far: bool) -> dict[int, list[Totals]]:
        sums = {model: _binned(series.get(model, NO_ROWS), starts)[:, [2, 0, 3, 4]] for model in subject.models}
        return {
            model: [Totals(round(n), *powers) for n, *powers in (own.cumsum(axis=0) if so_far else own).tolist()]
            for model, own in sums.items()
        }

    subject = tally.subject
    is_whole = subject.excluded == view.subject.excluded
    since = series if is_whole else _read_buckets(snapshot, replace(view, subject=subject), {}, stored).series
    coarsest = max(one for one in (MINUTE, HOUR, DAY) if width % one == 0)
    parts = read_pair_series(snapshot, subject, view.segment, coarsest, view.span) if any(tally.pairs) else [{}]
    pairs = {
        model: _shared(subject, [_binned(own.get(model, NO_ROWS), starts).cumsum(axis=0) for own in parts])
        for model in subject.challengers
    }
    return _Stages(totals(series, so_far=False), totals(series, so_far=True), totals(since, so_far=True), pairs)


def _single_stages(
    snapshot: Connection, view: View, tally: Tally, starts: Sequence[int], ends: Sequence[int]
) -> tuple[_Stages, list[Tally]]:
    """Where the buckets' figures do not add up to the value, each point is read as a window is."""

    def read(subject: Subject, firsts: Sequence[int]) -> list[Tally]:
        spans = (Span(max(start, view.span.start), end) for start, end in zip(firsts, ends, strict=True))
        return read_tallies(snapshot, [(subject, view.segment, span) for span in spans])

    subject, firsts = view.subject, [view.span.start] * len(ends)
    so_far = read(subject, firsts)
    compared = so_far if tally.subject.excluded == subject.excluded else read(tally.subject, firsts)
    totals = (
        {m: [one.of(m) for one in own] for m in subject.models} for own in (read(subject, starts), so_far, compared)
    )
    each, whole, since = totals
    return _Stages(each, whole, since, {m: [one.pair(m) for one in compared] for m in subject.challengers}), compared


def _shared(subject: Subject, parts: Sequence[Floats]) -> list[Shared]:
    return [
        shared_of(subject.metric, [Shared(*row) for row in rows])
        for rows in zip(*(own.tolist() for own in parts), strict=True)
    ]


def _add_models(points: list[Point], tally: Tally, stages: _Stages) -> None:
    both = (zip(stages.each[model], stages.so_far[model], strict=True) for model in stages.each)
    found = iter(posteriors.accuracies([one for own in both for point in own for one in point], tally.subject))
    for model in stages.each:
        for point in points:
            point.models[tally.subject.models[model]] = ModelPoint(next(found), next(found))


def _add_comparisons(
    points: list[Point],
    tally: Tally,
    stages: _Stages,
    trail: Sequence[Matches],
    *,
    is_judged: bool,
) -> None:
    subject = tally.subject
    baseline = stages.compared[subject.baseline or UNSEEN_MODEL]
    places, bases = [], []
    for model, pairs in stages.pairs.items():
        last, own = pooled_basis(tally, model), stages.compared[model]
        for point, a, b, pair, matches in zip(points, baseline, own, pairs, trail, strict=True):
            if a.n and b.n:
                places.append((point, subject.models[model]))
                basis = replace(last, totals=(a, b), pair=pair)
                bases.append(basis.given(matches[model], is_judged=is_judged))
    figures = (
        posteriors.confidences([one.independent for one in bases]),
        posteriors.confidences([one.paired for one in bases]),
        posteriors.differences([one.leading for one in bases], subject.options.level),
        brief_pooled(bases),
    )
    for (point, challenger), one, confidence, paired, difference, pooled in zip(places, bases, *figures, strict=True):
        point.comparisons[challenger] = ComparisonPoint(
            confidence, paired if one.pair.n else None, difference, values=one.values, pooled=pooled
        )


def _add_always_valid(
    points: Sequence[Point], ends: Sequence[int], contest: Contest, pairs: Sequence[Shared], trail: Sequence[Match]
) -> None:
    """Where the points are settled, and for matched blocks only as far back as they are the verdict's own."""
    subject, settled = contest.subject, contest.settled.span.end
    name, last = subject.models[contest.model], bisect_right(ends, settled)
    first = 0 if contest.design == "paired" else bisect_right(ends, ends[-1] - TRAIL)
    if first >= last or subject.metric.unfit:
        return
    sums: Evidence
    if contest.design == "paired":
        shared = Shared(*np.array([pair[:5] for pair in pairs[:last]]).T)
        shared = shared._replace(covered=contest.pair.covered)
        sums = paired_evidence(shared, is_binary=contest.settled.is_binary(contest.model))
    else:
        sums = Matched(*np.array([match.blocks.closed for match in trail[first:last]]).T)
    intervals = zip(points[first:last], intervals_over_time(contest, sums), np.asarray(sums.weight()), strict=True)
    for point, interval, weight in intervals:
        if weight and name in point.comparisons:
            point.comparisons[name].always_valid = interval
