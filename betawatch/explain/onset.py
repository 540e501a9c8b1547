"""Since when a model's accuracy has been lower."""

from collections.abc import Collection

import numpy as np

from betawatch.durations import iso
from betawatch.explain.document import Onset
from betawatch.stats.drop import overdispersion
from betawatch.stats.hypotheses import change_point
from storage import counts
from storage.buckets import DAY, HOUR, LATEST, MINUTE, OVERALL, Span, ceiling
from storage.counts import NO_ROWS, Series
from storage.database import Connection
from storage.names import Experiment

_DAYS_BY_MINUTE, _DAYS_BY_HOUR = 2, 42
_FEWEST_DEGREES = 4  # of freedom, for an estimate of the noise to be worth having


def read_onsets(
    snapshot: Connection, experiment: Experiment, models: Collection[int], level: float
) -> dict[int, Onset]:
    """A short history is read by the minute. Of a longer one the latest weeks are read by the hour, the rest by day."""

    def read(width: int, span: Span) -> dict[int, Series]:
        return counts.model_series(snapshot, [experiment.id], [OVERALL], width, span)[experiment.id, OVERALL]

    daily = read(DAY, Span())
    days = sorted({day for model in models for day in daily.get(model, NO_ROWS)[:, 0].tolist()})
    if not days:
        return {}
    width, fine_from = MINUTE, days[0]
    if len(days) > _DAYS_BY_MINUTE:
        width, fine_from = HOUR, max(days[-_DAYS_BY_HOUR:][0], ceiling(experiment.hours_from or days[0], DAY))
    fine, found = read(width, Span(fine_from, LATEST)), {}
    for model in models:
        coarse = daily.get(model, NO_ROWS)
        rows = np.concatenate([coarse[coarse[:, 0] < fine_from], fine.get(model, NO_ROWS)])
        if onset := find_onset(rows, level, width, fine_from):
            found[model] = onset
    return found


def find_onset(rows: Series, level: float, width: int, fine_from: int) -> Onset | None:
    """`rows` are (start, right, wrong): days before `fine_from`, and buckets of `width` from then on."""
    times, right, wrong = rows[:, 0], rows[:, 1], rows[:, 2]
    rough = change_point(times, right, wrong, only_drops=True)
    if rough is None:
        return None
    # Real accuracy wanders. Taking that for chance would date a drop to the minute where there is none.
    at = int(times.searchsorted(rough.start))
    sides = rows[: at - 1], rows[at + 1 :]
    noise = max(_noise(sides, one) for one in (MINUTE, HOUR, DAY) if one >= width)
    found = change_point(times, right, wrong, overdispersion=noise, level=level, only_drops=True)
    if found is None or found.probability <= 0.5:
        return None
    return Onset(
        probability=found.probability,
        start=iso(found.start),
        earliest=iso(found.earliest),
        latest=iso(found.latest),
        resolution=width if found.latest >= fine_from else DAY,
        accuracy_before=found.accuracy_before,
        accuracy_now=found.accuracy_now,
    )


def _noise(sides: Collection[Series], width: int) -> float:
    """The overdispersion among buckets of this width, within each side of the change."""
    degrees, weighted = 0, 0.0
    for rows in sides:
        scored = rows[rows[:, 1:3].any(axis=1)]
        starts, bucket = np.unique(scored[:, 0] // width, return_inverse=True)
        own = max(0, len(starts) - 1)
        degrees += own
        weighted += own * overdispersion(np.bincount(bucket, scored[:, 1]), np.bincount(bucket, scored[:, 2]))
    return weighted / degrees if degrees >= _FEWEST_DEGREES else 1.0
