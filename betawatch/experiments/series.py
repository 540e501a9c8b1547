"""An experiment's counts over time, without its excluded periods."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any, TypeVar

import numpy as np

from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.totals import reversed_powers
from betawatch.stats.arrays import Floats, Values
from storage.aggregates.buckets import DAY, EARLIEST, HOUR, MINUTE, OVERALL, Run, Span, cover, without_span
from storage.database import Connection
from stream.aggregation import sums
from stream.aggregation.statistics.outcomes import model_series

# (bucket, good, bad, n, sum of squares, sum of cubes), oldest first. For accuracy, good and bad are right and wrong.
Rows = Floats
NO_ROWS: Rows = np.empty((0, 6))
Series = dict[int, dict[int, Rows]]  # by segment, then model; a missing segment gives {}
_Key = TypeVar("_Key", bound=Hashable)
_Runs = tuple[tuple[int, Span], ...]


def read_series(snapshot: Connection, subject: Subject, segments: Collection[int], width: int, span: Span) -> Series:
    """The merits of the subject's metric, in buckets of this width. Buckets that hold nothing are left out."""
    return read_many_series(snapshot, [subject], segments, width, span)[0]


def read_many_series(
    snapshot: Connection,
    subjects: Sequence[Subject],
    segments: Collection[int],
    width: int,
    span: Span,
    by_minute: Sequence[Span] = (),
) -> list[Series]:
    """Subjects with the same measure and exclusions share their queries.

    No bucket is finer than its measure's, except in the parts of the span that are to be read `by_minute`.
    """
    found: list[Series] = [defaultdict(dict) for _ in subjects]
    for members, _ in _grouped(
        subjects, segments, width, span, lambda one: (one.metric.measure, one.unit_times, one.only)
    ):
        first, ids = subjects[members[0]], {subjects[i].experiment.id for i in members}
        measure = first.metric.measure, first.unit_times, first.only
        runs, own_width = _for_sums(first, segments, width, span, by_minute)
        stored = sums.model_sum_series(snapshot, ids, segments, runs, own_width, *measure)
        for i in members:
            for segment in segments:
                for model, rows in stored.get((subjects[i].experiment.id, segment), {}).items():
                    times, n, *powers = rows.T
                    good, squares, cubes = reversed_powers(n, *powers) if subjects[i].metric.is_reversed else powers
                    found[i][segment][model] = np.column_stack([times, good, n - good, n, squares, cubes])
    return found


def read_answer_series(
    snapshot: Connection, subjects: Sequence[Subject], width: int, span: Span
) -> list[dict[int, Floats]]:
    """By model: overall rows of (bucket, right, wrong, unlabelled, unusable, scores only)."""
    found: dict[int, dict[int, Floats]] = {}
    for members, runs in _grouped(subjects, [OVERALL], width, span, lambda one: None):
        ids = {subjects[i].experiment.id for i in members}
        stored = _joined((model_series(snapshot, ids, [OVERALL], *run) for run in runs), width)
        found |= {i: stored.get((subjects[i].experiment.id, OVERALL), {}) for i in members}
    return [found[i] for i in range(len(subjects))]


def read_pair_series(
    snapshot: Connection, subject: Subject, segment: int, width: int, span: Span
) -> list[dict[int, Floats]]:
    """For each of `Tally.pairs`, by challenger: rows of a bucket and the sums of `Shared`."""
    metric, per_unit, found = subject.metric, subject.per_unit, []
    who = subject.experiment.id, subject.baseline or UNSEEN_MODEL, [segment]
    for part in metric.ratio.parts if metric.ratio and not per_unit else [metric.measure]:
        buckets = _for_sums(subject, [segment], width, span)
        stored = sums.pair_sum_series(snapshot, *who, *buckets, part, subject.unit_times)
        found.append({challenger: rows for (_, challenger), rows in stored.items()})
    for rows in found[0].values() if metric.is_reversed else ():
        rows[:, 2] = rows[:, 1] - rows[:, 2]
        rows[:, [3, 5]] = 0 - rows[:, [3, 5]]
    return found


def read_last_minute(snapshot: Connection, subject: Subject, model: int, before: int) -> int | None:
    """The last minute in which the model has an outcome of the subject's metric."""
    span = Span(EARLIEST, before)
    for width in (DAY, HOUR, MINUTE):
        rows = read_series(snapshot, subject.per_event(), [OVERALL], width, span)[OVERALL].get(model, NO_ROWS)
        if not len(rows):
            return None if width == DAY else span.start
        span = Span(int(rows[-1, 0]), min(before, int(rows[-1, 0]) + width))
    return span.start


def align(baseline: Rows, challenger: Rows) -> tuple[Values, Floats]:
    """The times at which either scored, and for each the sums that `Blocks` takes."""
    times = np.union1d(baseline[:, 0], challenger[:, 0])
    joined = np.zeros((len(times), 8))
    joined[times.searchsorted(baseline[:, 0]), :4] = baseline[:, [3, 1, 4, 5]]
    joined[times.searchsorted(challenger[:, 0]), 4:] = challenger[:, [3, 1, 4, 5]]
    return times.astype(np.int64), joined


def sizes_at(rows: Rows, times: Floats) -> Floats:
    """The number of outcomes at each of these times."""
    sizes = np.zeros_like(times)
    sizes[np.isin(times, rows[:, 0])] = rows[np.isin(rows[:, 0], times), 3]
    return sizes


def _grouped(
    subjects: Sequence[Subject], segments: Collection[int], width: int, span: Span, key: Callable[[Subject], Hashable]
) -> Iterator[tuple[list[int], _Runs]]:
    groups = defaultdict(list)
    for i, subject in enumerate(subjects):
        groups[key(subject), runs_of(subject, max(segments, default=OVERALL), width, span)].append(i)
    return ((members, runs) for (_, runs), members in groups.items())


def runs_of(subject: Subject, segment: int, width: int, span: Span) -> _Runs:
    """The stored buckets to read: those of this width, and finer ones at ends that fall inside one."""
    runs: list[tuple[int, Span]] = []
    for kept in subject.kept(segment, span):
        for stored, start, end in sorted(cover(kept), key=lambda run: run[1]) if kept != Span() else [(width, *kept)]:
            own = min(stored, width)
            if runs and runs[-1][0] == own and runs[-1][1].end == start:
                start = runs.pop()[1].start
            runs.append((own, Span(start, end)))
    return tuple(runs)


def _for_sums(
    subject: Subject, segments: Collection[int], width: int, span: Span, by_minute: Sequence[Span] = ()
) -> tuple[list[Run], int]:
    width, segment = max(width, subject.metric.measure.finest), max(segments, default=OVERALL)
    parts = [(width, own) for own in reduce(without_span, by_minute, [span])] + [(MINUTE, own) for own in by_minute]
    runs = [(own, *run) for part in parts for own, run in runs_of(subject, segment, *part)]
    return runs, MINUTE if by_minute else width


def _joined(runs: Iterable[Mapping[_Key, Mapping[Any, Values]]], width: int) -> dict[_Key, dict[Any, Floats]]:
    pieces: dict[_Key, dict[Any, list[Values]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for key, found in run.items():
            for who, rows in found.items():
                pieces[key][who].append(rows)
    return {key: {who: _binned(own, width) for who, own in found.items()} for key, found in pieces.items()}


def _binned(pieces: Sequence[Values], width: int) -> Floats:
    rows = np.concatenate(pieces, dtype=float)
    if not (rows[:, 0] % width).any():
        return rows
    times, starts = np.unique(rows[:, 0] // width * width, return_index=True)
    return np.column_stack([times, np.add.reduceat(rows[:, 1:], starts)])
