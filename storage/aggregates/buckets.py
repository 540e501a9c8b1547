"""Time buckets: their widths, and the fewest of them that cover a stretch of time."""

from collections.abc import Iterable
from typing import NamedTuple

from storage.experiments.names import Experiment

ALL_TIME, MINUTE, HOUR, DAY = 0, 60, 3600, 86400
OVERALL = 0  # the segment number of counts that are not split by segment
EARLIEST, LATEST = -DAY * 10**7, DAY * 10**7  # beyond any date


class Span(NamedTuple):
    """From `start` up to, not including, `end`. Both are bucket edges."""

    start: int = EARLIEST
    end: int = LATEST


Run = tuple[int, int, int]  # of buckets: their resolution, and the start and the end


def without_span(spans: Iterable[Span], removed: Span) -> list[Span]:
    """
    >>> without_span([Span(0, 180)], Span(60, 120))
    [Span(start=0, end=60), Span(start=120, end=180)]
    """
    parts = (
        part
        for start, end in spans
        for part in (Span(start, min(end, removed.start)), Span(max(start, removed.end), end))
    )
    return [part for part in parts if part.start < part.end]


def floor(time: float, width: int) -> int:
    return int(time // width) * width


def ceiling(time: float, width: int) -> int:
    return -floor(-time, width)


def finest(experiment: Experiment, segment: int, time: float) -> int:
    """The narrowest buckets that are still complete at this time."""
    if experiment.hours_from is not None and time < ceiling(experiment.hours_from, DAY):
        return DAY
    if segment != OVERALL or (experiment.minutes_from is not None and time < ceiling(experiment.minutes_from, HOUR)):
        return HOUR
    return MINUTE


def enclosing(experiment: Experiment, segment: int, start: float | None, end: float | None) -> Span:
    """The smallest span of stored buckets that holds this stretch of time."""
    return Span(
        EARLIEST if start is None else floor(start, finest(experiment, segment, start)),
        LATEST if end is None else ceiling(end, finest(experiment, segment, end)),
    )


def cover(span: Span) -> list[Run]:
    """The fewest buckets that add up to the span.

    >>> cover(Span(3540, 7260))
    [(60, 3540, 3600), (60, 7200, 7260), (3600, 3600, 7200)]
    """
    if span == Span():
        return [(ALL_TIME, 0, 1)]
    start, end = span
    runs = []
    for fine, coarse in ((MINUTE, HOUR), (HOUR, DAY)):
        inner_start, inner_end = ceiling(start, coarse), floor(end, coarse)
        if inner_start >= inner_end:
            runs.append((fine, start, end))
            break
        runs += [(fine, start, inner_start), (fine, inner_end, end)]
        start, end = inner_start, inner_end
    else:
        runs.append((DAY, start, end))
    return [run for run in runs if run[1] < run[2]]
