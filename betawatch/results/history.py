"""Figures over time. They are derived from the buckets, so a backfill has a history too."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from betawatch.durations import iso, parse_duration
from betawatch.errors import BadInput
from betawatch.experiments.subjects import UNSEEN_MODEL
from betawatch.experiments.tallies import Tally, read_tallies
from betawatch.results import posteriors
from betawatch.results.reading import Query, View, resolve
from betawatch.results.segments import narrowed
from betawatch.results.views import ComparisonPoint, History, ModelPoint, Point
from betawatch.settings import Settings
from storage import counts
from storage.buckets import DAY, HOUR, MINUTE, Span, cover, finest
from storage.counts import Series
from storage.database import Connection

_WIDTHS = (
    *(MINUTE * n for n in (1, 2, 5, 10, 15, 30)),
    *(HOUR * n for n in (1, 2, 3, 6, 12)),
    *(DAY * n for n in (1, 2, 4)),
    *(DAY * 7 * 2**k for k in range(20)),
)
_POINTS, _POINTS_ON_REQUEST = 200, 1000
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
    every = max(1, len(view.subject.models))
    view = replace(view, subject=narrowed(view.subject, challenger))
    subject, options = view.subject, view.subject.options
    try:
        narrowest = parse_duration(resolution) if resolution else MINUTE
    except ValueError as error:
        raise BadInput(f"resolution: {error}") from None
    most = min(_POINTS_ON_REQUEST if resolution else _POINTS, max(10, _MODEL_POINTS // max(1, len(subject.models))))
    stored, series = _finest_useful(snapshot, view, narrowest, max(5, min(most, _MODEL_POINTS // every) // 2))
    times = _scored_times(series.values())
    widths = (width for width in _WIDTHS if width >= max(stored, narrowest))
    width = next(width for width in widths if len(np.unique(times // width)) <= most)
    starts = np.unique(times // width) * width

    [tally] = read_tallies(snapshot, [(subject, view.segment, view.span)])
    models = {model: _binned(series.get(model, ()), starts, 2) for model in subject.models}
    coarsest = max(one for one in (MINUTE, HOUR, DAY) if width % one == 0)
    shared = _pair_series(snapshot, view, coarsest) if tally.pairs else {}
    pairs = {model: _binned(shared.get(model, ()), starts, 4) for model in subject.challengers}
    points = [
        Point(iso(max(start, view.span.start)), iso(min(start + width, view.span.end)), {}, {})
        for start in starts.tolist()
    ]
    if points:
        _add_models(points, tally, models)
        _add_comparisons(points, tally, models, pairs)
    return History(
        experiment=subject.experiment.name,
        window=view.window,
        segment=view.segment_name,
        baseline=None if subject.baseline is None else subject.models[subject.baseline],
        level=options.level,
        tolerance=options.tolerance,
        resolution=width,
        designs={subject.models[model]: tally.design(model) for model in subject.challengers},
        points=points,
    )


def _finest_useful(snapshot: Connection, view: View, narrowest: float, few: int) -> tuple[int, dict[int, list[Series]]]:
    """Days first, and finer buckets only while there are `few`, so that a long history is never read by the minute."""
    stored, series = DAY, _model_series(snapshot, view, DAY)
    for finer in (HOUR, MINUTE):
        times = _scored_times(series.values())
        if narrowest >= stored or len(np.unique(times // stored)) > few:
            break
        # Cumulative figures would be wrong if the earliest of the finer buckets had expired.
        if finer < finest(view.subject.experiment, view.segment, times[0] if len(times) else view.span.end):
            break
        stored, series = finer, _model_series(snapshot, view, finer)
    return stored, series


def _runs(span: Span, coarsest: int) -> list[tuple[int, Span]]:
    if span == Span():
        return [(coarsest, span)]
    return [(min(width, coarsest), Span(start, end)) for width, start, end in cover(span)]


def _model_series(snapshot: Connection, view: View, coarsest: int) -> dict[int, list[Series]]:
    experiment, found = view.subject.experiment.id, defaultdict(list)
    for run in _runs(view.span, coarsest):
        series = counts.model_series(snapshot, [experiment], [view.segment], *run)[experiment, view.segment]
        for model in series.keys() & view.subject.models.keys():
            rows = series[model]
            found[model].append(rows[rows[:, 1:3].any(axis=1), :3])
    return found


def _pair_series(snapshot: Connection, view: View, coarsest: int) -> dict[int, list[Series]]:
    experiment, baseline, found = view.subject.experiment.id, view.subject.baseline or UNSEEN_MODEL, defaultdict(list)
    for run in _runs(view.span, coarsest):
        for (_, challenger), rows in counts.pair_series(snapshot, experiment, baseline, [view.segment], *run).items():
            found[challenger].append(rows)
    return found


def _scored_times(series: Iterable[list[Series]]) -> Series:
    return np.unique(np.concatenate([np.empty(0, np.int64), *(rows[:, 0] for own in series for rows in own)]))


def _binned(runs: Iterable[Series], starts: Series, columns: int) -> Series:
    """One row of sums for each of `starts`."""
    sums = np.zeros((len(starts), columns), dtype=np.int64)
    for rows in runs:
        np.add.at(sums, np.maximum(starts.searchsorted(rows[:, 0], "right") - 1, 0), rows[:, 1:])
    return sums


def _add_models(points: list[Point], tally: Tally, models: Mapping[int, Series]) -> None:
    rows = np.concatenate([np.hstack([own, own.cumsum(axis=0)]).reshape(-1, 2) for own in models.values()])
    found = iter(posteriors.accuracies(rows.tolist(), tally.subject.options))
    for model in models:
        for point in points:
            point.models[tally.subject.models[model]] = ModelPoint(next(found), next(found))


def _add_comparisons(
    points: list[Point], tally: Tally, models: Mapping[int, Series], pairs: Mapping[int, Series]
) -> None:
    subject = tally.subject
    baseline = models[subject.baseline or UNSEEN_MODEL].cumsum(axis=0).tolist()
    places, pooled, shared, leading = [], [], [], []
    for model, tables in pairs.items():
        is_paired = tally.design(model) == "paired"
        own = models[model].cumsum(axis=0).tolist()
        for point, a, b, table in zip(points, baseline, own, tables.cumsum(axis=0).tolist(), strict=True):
            if any(a) and any(b):
                places.append((point, subject.models[model], any(table)))
                pooled.append(posteriors.independent_case(a, b, subject.options.prior))
                shared.append(posteriors.paired_case(*table))
                leading.append(shared[-1] if is_paired and any(table) else pooled[-1])
    differences = posteriors.differences(leading, subject.options.level)
    figures = zip(places, posteriors.confidences(pooled), posteriors.confidences(shared), differences, strict=True)
    for (point, challenger, has_pairs), confidence, paired, difference in figures:
        point.comparisons[challenger] = ComparisonPoint(confidence, paired if has_pairs else None, difference)
