"""Removing rows. Each function does a small piece of the work, so that ingestion never waits long for it."""

from typing import Any

from sqlalchemy import ColumnElement, Table, and_, case, delete, func, literal, select, tuple_, update

from storage.aggregates.buckets import DAY, MINUTE, OVERALL
from storage.aggregates.store import STATEFUL
from storage.database import Connection, tables
from storage.database.tables import aggregates, counters, experiments, rejects
from storage.experiments import decisions
from storage.experiments.locks import touch_experiments
from storage.experiments.names import Experiment
from storage.experiments.notices import OF_FILES, USERS_REPEAT
from storage.ingestion.counters import TOTAL
from storage.ingestion.rejects import discard_rejects
from storage.publishing import published

PIECE = 2000
Key = tuple[int, ...]
_OWNED = (
    tables.examples, tables.units, aggregates, tables.totals, tables.suspensions, tables.checkpoints,
    tables.metric_terms, tables.definitions, tables.label_deadlines, tables.failure_samples, tables.notices,
    decisions.decisions, tables.names,
)  # fmt: skip
_IN_RESOLUTION = tuple_(*aggregates.c["statistic", "part", "segment", "bucket", "origin"])


def is_lasting(statistic: Any, part: Any, segment: Any) -> Any:
    """A model's overall buckets of a metric never expire, because verdicts rest on them. It takes columns too."""
    return (statistic >= 0) & (part % 2 == 0) & (segment == OVERALL)


def expired_buckets(snapshot: Connection, experiment: int, resolution: int, cutoff: float) -> list[tuple[Key, Key]]:
    """The first and the last key of runs that each hold about a piece of expired buckets."""
    query = select(*_IN_RESOLUTION.clauses).where(_has_expired(experiment, resolution, cutoff))
    keys = [tuple(key) for key in snapshot.execute(query.order_by(*_IN_RESOLUTION.clauses).limit(100 * PIECE))]
    return [(keys[start], keys[start : start + PIECE][-1]) for start in range(0, len(keys), PIECE)]


def drop_buckets(transaction: Connection, experiment: int, resolution: int, cutoff: float, run: tuple[Key, Key]) -> int:
    """Delete a run's expired buckets, and tell readers from when on this resolution is still complete."""
    touch_experiments(transaction, {experiment: None}, None)
    first, last = (tuple_(*map(literal, key)) for key in run)
    gone = delete(aggregates).where(_has_expired(experiment, resolution, cutoff), _IN_RESOLUTION.between(first, last))
    rows = transaction.execute(gone.returning(aggregates.c.bucket, func.length(aggregates.c.cells))).all()
    if held_counts := [bucket for bucket, size in rows if size]:
        marker = experiments.c["minutes_from" if resolution == MINUTE else "hours_from"]
        end = max(held_counts) + resolution
        transaction.execute(
            update(experiments).filter_by(id=experiment).values({marker: case((marker > end, marker), else_=end)})
        )
    return len(rows)


def drop_rejects(transaction: Connection, cutoff: float, now: float) -> int:
    some = select(rejects.c.id).where(rejects.c.created <= cutoff).limit(PIECE)
    return discard_rejects(transaction, some, now)


def drop_notices(transaction: Connection, cutoff: float) -> int:
    # Outcomes that were counted without their unit, or from a doubtful file, stay in the counts, so their notices do.
    column = tables.notices.c
    is_lasting = (column.code == USERS_REPEAT) | column.code.startswith(OF_FILES)
    return _drop(transaction, tables.notices, (column.updated <= cutoff) & ~is_lasting)


def drop_bookkeeping(transaction: Connection, now: float) -> int:
    """Idempotency keys, counters by minute and lag reports are kept for a day; gaps for a year."""
    return (
        _drop(transaction, tables.requests, tables.requests.c.created < now - DAY)
        + _drop(transaction, tables.gaps, tables.gaps.c.created < now - 365 * DAY)
        + _drop(transaction, tables.partitions, tables.partitions.c.updated < now - DAY)
        + _drop(transaction, counters, and_(counters.c.minute != TOTAL, counters.c.minute < now - DAY))
    )


def mark_deleted(transaction: Connection, experiment: Experiment, now: float) -> None:
    """Hide an experiment and free its name at once. `purge_deleted` removes its rows."""
    owned = tables.positions.c.experiment_hash == tables.digest(experiment.name)
    transaction.execute(delete(tables.positions).where(owned))
    transaction.execute(update(experiments).filter_by(id=experiment.id).values(name_hash=None))
    for layer in (decisions.DECIDED, decisions.PROGRESS):
        decisions.write_layer(transaction, layer, {experiment.name: None})
    published.withdraw(transaction, experiment.name, now)


def purge_deleted(transaction: Connection) -> int:
    """Remove some rows of a deleted experiment. Gives 0 when none are left."""
    deleted = transaction.execute(select(experiments.c.id).where(experiments.c.name_hash.is_(None)).limit(1)).scalar()
    if deleted is None:
        return 0
    for table in _OWNED:
        if dropped := _drop(transaction, table, table.c.experiment_id == deleted):
            return dropped
    return _drop(transaction, experiments, experiments.c.id == deleted)


def _has_expired(experiment: int, resolution: int, cutoff: float) -> ColumnElement[bool]:
    column = aggregates.c
    # A row that a stored example still counts in stays, so that a correction always finds what it takes back.
    may_go = (column.origin != STATEFUL) & ~is_lasting(column.statistic, column.part, column.segment)
    old = and_(column.experiment_id == experiment, column.resolution == resolution, column.written <= cutoff)
    return and_(old, may_go | (func.length(column.cells) == 0))


def _drop(transaction: Connection, table: Table, condition: ColumnElement[bool]) -> int:
    some = select(*table.primary_key).where(condition).limit(PIECE)
    return transaction.execute(delete(table).where(tuple_(*table.primary_key).in_(some))).rowcount
