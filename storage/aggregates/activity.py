"""When models were active, and how many segments there are to watch."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import Select, func, select

from storage.aggregates.buckets import ALL_TIME, DAY, MINUTE, OVERALL
from storage.database import Connection
from storage.database.tables import model_buckets, names
from storage.experiments.names import SEGMENT


def last_arrivals(snapshot: Connection, ids: Collection[int]) -> dict[int, dict[int, float]]:
    """By experiment, then model: when an event last changed its counts."""
    column = model_buckets.c
    query = select(column.experiment_id, column.model, func.max(column.written)).where(column.experiment_id.in_(ids))
    query = query.filter_by(resolution=ALL_TIME, segment=OVERALL).group_by(column.experiment_id, column.model)
    found: dict[int, dict[int, float]] = defaultdict(dict)
    for experiment, model, written in snapshot.execute(query):
        found[experiment][model] = written
    return found


def last_days(snapshot: Connection, ids: Collection[int]) -> dict[int, dict[int, int]]:
    """By experiment, then model: the last day, in event time, on which it has any count."""
    column = model_buckets.c
    query = select(column.experiment_id, column.model, func.max(column.bucket)).where(column.experiment_id.in_(ids))
    query = query.filter_by(resolution=DAY, segment=OVERALL).group_by(column.experiment_id, column.model)
    found: dict[int, dict[int, int]] = defaultdict(dict)
    for experiment, model, day in snapshot.execute(query):
        found[experiment][model] = day
    return found


def last_minute(snapshot: Connection, experiment: int, model: int) -> int | None:
    """The last minute, in event time, with a prediction of this model, labelled or not."""
    return snapshot.execute(_minutes(experiment, model).order_by(model_buckets.c.bucket.desc()).limit(1)).scalar()


def nth_minute(snapshot: Connection, experiment: int, model: int, n: int) -> int | None:
    """The minute of this model's nth prediction, or of its last if it has fewer."""
    minute = None
    for minute, predictions in snapshot.execute(_minutes(experiment, model).order_by("bucket").limit(max(n, 1))).all():
        if (n := n - predictions) <= 0:
            return int(minute)
    return minute


def segment_counts(snapshot: Connection, ids: Collection[int]) -> dict[int, int]:
    """How many segments each experiment has. One with none is left out."""
    query = select(names.c.experiment_id, func.count()).where(names.c.experiment_id.in_(ids), names.c.kind == SEGMENT)
    return {experiment: n for experiment, n in snapshot.execute(query.group_by(names.c.experiment_id))}


def _minutes(experiment: int, model: int) -> Select[int, int]:
    column = model_buckets.c
    predictions = column.successes + column.failures + column.unlabelled + column.scores_only
    query = select(column.bucket, predictions).where(predictions > 0)
    return query.filter_by(experiment_id=experiment, resolution=MINUTE, segment=OVERALL, model=model)
