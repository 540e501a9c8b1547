"""Removing rows. Each function does a small piece of the work, so that ingestion never waits long for it."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, and_, case, delete, func, select, tuple_, update

from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL
from storage.database import Connection, tables
from storage.database.tables import counters, examples, experiments, model_buckets, pair_buckets, rejects
from storage.deltas import COUNT_TABLES, touch_experiments, value_columns
from storage.examples import fitting
from storage.experiments import decisions
from storage.experiments.names import Experiment
from storage.experiments.notices import USERS_REPEAT
from storage.ingestion.counters import TOTAL
from storage.ingestion.rejects import discard_rejects
from storage.publishing import published

PIECE = 2000


class Expired(NamedTuple):
    experiment: int
    key: bytes
    state: bytes
    created: float
    updated: float


class FineBuckets(NamedTuple):
    """Buckets that may expire, since coarser ones hold their counts. A model's overall buckets never do."""

    table: Table
    resolution: int


LASTING = model_buckets, tables.sum_buckets, tables.excess_buckets  # verdicts rest on their overall buckets
PASSING = pair_buckets, tables.pair_sum_buckets, tables.bin_buckets, tables.agreement_buckets, tables.class_buckets
FINE_BUCKETS = (
    *(FineBuckets(table, MINUTE) for table in PASSING),
    *(FineBuckets(table, HOUR) for table in (*PASSING, *LASTING, tables.sheets)),
)
_OWNED = (
    examples, tables.units, *COUNT_TABLES, tables.sheets, tables.checkpoints, tables.metric_terms, tables.schemes,
    tables.due_examples, tables.kept_examples, tables.notices, decisions.decisions, tables.names,
)  # fmt: skip


def take_expired(transaction: Connection, table: Table, cutoff: float, created_from: float) -> list[Expired]:
    """Delete some of the oldest examples or units that no event has changed since `cutoff`, and give their states.

    Those of an experiment that is being recounted stay, so that they leave their counts under the new definitions.
    """
    column = table.c
    recounting = select(tables.schemes.c.experiment_id).where(tables.schemes.c.cursor.is_not(None))
    live = select(experiments.c.id).where(experiments.c.name_hash.is_not(None), experiments.c.id.not_in(recounting))

    def older(states: Table) -> list[ColumnElement[bool]]:
        # "+ 0" keeps SQLite on the index by age.
        return [states.c.created <= cutoff, states.c.updated <= cutoff, (states.c.experiment_id + 0).in_(live)]

    # An example takes back from its unit what it gave, so units wait until no old example is left.
    if table is not examples and transaction.execute(select(examples.c.key).where(*older(examples)).limit(1)).first():
        return []
    old = select(column.experiment_id, column.key).where(column.created >= created_from, *older(table))
    old = old.order_by(column.created).limit(PIECE)
    sizes = transaction.execute(old.with_only_columns(func.length(column.state))).scalars().all()
    # A locked example is being changed, so it is no longer old.
    old = old.limit(fitting(sizes)).with_for_update(skip_locked=True)
    taken = delete(table).where(tuple_(column.experiment_id, column.key).in_(old))
    return [Expired(*row) for row in transaction.execute(taken.returning(*column))]


def expired_buckets(
    snapshot: Connection, experiment: int, fine: FineBuckets, cutoff: float
) -> Iterator[tuple[int, int, int]]:
    """(segment, first bucket, last bucket) of runs that hold expired buckets, each about a piece long."""
    column = fine.table.c
    query = select(column.segment, column.bucket).where(_has_expired(experiment, fine, cutoff))
    run: list[tuple[int, int]] = []
    for segment, bucket in snapshot.execute(query.order_by(column.segment, column.bucket).limit(100 * PIECE)):
        if run and (segment != run[0][0] or len(run) >= PIECE):
            yield *run[0], run[-1][1]
            run = []
        run.append((segment, bucket))
    if run:
        yield *run[0], run[-1][1]


def drop_buckets(
    transaction: Connection, experiment: int, fine: FineBuckets, cutoff: float, run: tuple[int, int, int]
) -> int:
    """Delete a run's expired buckets, and tell readers from when on this resolution is still complete."""
    column, (segment, first, last) = fine.table.c, run
    touch_experiments(transaction, {experiment: None}, None)
    gone = delete(fine.table).where(
        _has_expired(experiment, fine, cutoff), column.segment == segment, column.bucket.between(first, last)
    )
    rows = transaction.execute(gone.returning(column.bucket, *column[*value_columns(fine.table)])).all()
    if held_counts := [bucket for bucket, *values in rows if any(values)]:
        marker, end = (
            experiments.c["minutes_from" if fine.resolution == MINUTE else "hours_from"],
            max(held_counts) + fine.resolution,
        )
        transaction.execute(
            update(experiments).filter_by(id=experiment).values({marker: case((marker > end, marker), else_=end)})
        )
    return len(rows)


def drop_rejects(transaction: Connection, cutoff: float, now: float) -> int:
    some = select(rejects.c.id).where(rejects.c.created <= cutoff).limit(PIECE)
    return discard_rejects(transaction, some, now)


def drop_notices(transaction: Connection, cutoff: float) -> int:
    # Outcomes that were counted without their unit stay in the counts, so their notice stays too.
    column = tables.notices.c
    return _drop(transaction, tables.notices, (column.updated <= cutoff) & (column.code != USERS_REPEAT))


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


def _has_expired(experiment: int, fine: FineBuckets, cutoff: float) -> ColumnElement[bool]:
    column = fine.table.c
    # A row that a stored example still counts in stays, so that a correction always finds what it takes back.
    unclaimed = (column.stateful != tables.STATEFUL) | and_(
        *(column[value] == column[value].type.python_type() for value in value_columns(fine.table))
    )
    old = and_(
        column.experiment_id == experiment, column.resolution == fine.resolution, column.written <= cutoff, unclaimed
    )
    return old & (column.segment > OVERALL) if fine.table in LASTING else old


def _drop(transaction: Connection, table: Table, condition: ColumnElement[bool]) -> int:
    some = select(*table.primary_key).where(condition).limit(PIECE)
    return transaction.execute(delete(table).where(tuple_(*table.primary_key).in_(some))).rowcount
