"""When a model turned worse, and whether it came back."""

from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from betawatch.durations import iso
from betawatch.experiments.metrics import ACCURACY, Metric
from betawatch.experiments.series import Rows, read_series
from betawatch.experiments.subjects import Subject
from betawatch.explain.document import Onset
from betawatch.stats.drop import DROP_TOLERANCE
from betawatch.stats.scores import relative_variance
from betawatch.stats.stretches import History
from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL, Span, ceiling
from storage.database import Connection

_DAYS_BY_MINUTE, _DAYS_BY_HOUR = 2, 42
_MOST_FALLS = 5
_ALL_TIME = Span()


def read_falls(
    snapshot: Connection, subject: Subject, models: Collection[int], level: float, span: Span, end: int
) -> dict[int, list[Onset]]:
    """A short history is read by the minute. Of a longer one the latest weeks are read by the hour, the rest by day.

    A fall shows only against what came before it, so the whole history is read up to `end`, whatever the span.
    """
    daily = read_series(snapshot, subject.per_event(), [OVERALL], DAY, Span(end=end))[OVERALL]
    daily = {model: daily[model] for model in models if model in daily}
    days = sorted({int(day) for rows in daily.values() for day in rows[:, 0]})
    if not days:
        return {}
    width, fine_from = MINUTE, days[0]
    if len(days) > _DAYS_BY_MINUTE:
        width, fine_from = HOUR, max(days[-_DAYS_BY_HOUR:][0], ceiling(subject.experiment.hours_from or days[0], DAY))
    fine, found = read_series(snapshot, subject.per_event(), [OVERALL], width, Span(fine_from, end))[OVERALL], {}
    for model, coarse in daily.items():
        rows = np.concatenate([coarse[coarse[:, 0] < fine_from], fine.get(model, coarse[:0])])
        found[model] = find_falls(rows, level, width, fine_from, subject.metric, span)
    return found


def find_falls(
    rows: Rows, level: float, width: int, fine_from: int, metric: Metric = ACCURACY, span: Span = _ALL_TIME
) -> list[Onset]:
    """Falls that last, the deepest first, and then dips that have ended, the latest first. Each overlaps `span`.

    `rows` are days before `fine_from`, and buckets of `width` from then on.
    """
    rows = rows[rows[:, 1:3].any(axis=1)]
    if len(rows) < 2:
        return []
    history = History(
        rows[:, 0].astype(np.int64), rows[:, 1:3], width, relative_variance(*rows[:, [3, 1, 4]].sum(axis=0))
    )
    probabilities = history.edges()
    edges = list(probabilities)
    rates = [history.accuracy(*pair) for pair in pairwise(edges)]
    events = [float(history.counts[start:end].sum()) for start, end in pairwise(edges)]
    lasting, ended = [], []
    for i, (before, during) in enumerate(pairwise(rates), 1):
        if during >= before or _ends_a_blip(rates, events, i) or not (fall := history.change(edges, i, level)):
            continue
        back = next((j for j in range(i + 1, len(rates)) if rates[j] >= (before + during) / 2), None)
        rise = history.change(edges, back, level) if back else None
        if fall.start >= span.end or (rise and rise.start <= span.start):
            continue
        onset = Onset(
            probability=probabilities[edges[i]],
            start=iso(fall.start),
            earliest=iso(fall.earliest),
            latest=iso(fall.latest),
            resolution=width if fall.latest >= fine_from else DAY,
            accuracy_before=metric.value(fall.accuracy_before),
            accuracy_now=metric.value(fall.accuracy_now if i == len(rates) - 1 else rates[-1]),
            accuracy_during=metric.value(fall.accuracy_now),
            end=iso(rise.start) if rise else None,
            end_range=(iso(rise.earliest), iso(rise.latest)) if rise else None,
        )
        if not rise:
            lasting.append((during - before, onset))
        elif before - during >= DROP_TOLERANCE * (1 - before):
            ended.append(onset)
    return [*(onset for _, onset in sorted(lasting, key=lambda pair: pair[0])), *ended[::-1]][:_MOST_FALLS]


def _ends_a_blip(rates: Sequence[float], events: Sequence[float], i: int) -> bool:
    """A return to the usual accuracy after a short spell above it is no fall."""
    return i > 1 and 4 * events[i - 1] < events[i - 2] and 4 * abs(rates[i] - rates[i - 2]) < rates[i - 1] - rates[i]
