"""Reading the aggregates back. Every figure comes through `read_lines`, and none touches an example.

It takes many experiments at once, because the publisher reads a thousand of them every few seconds.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import func, select

from storage.aggregates.buckets import ALL_TIME, MINUTE, OVERALL, Run
from storage.aggregates.store import BY_THRESHOLD, KEY, LINE_KEYS, MODELS, STATEFUL, Series
from storage.arrays import Ints, summed
from storage.database import Connection
from storage.database.tables import aggregates, suspensions
from storage.packing import unpack

_KEYS = 4 + LINE_KEYS
_ROWS_AT_ONCE = 2000


class Lines(NamedTuple):
    """Cells with their places, as one array for each field."""

    experiment: Ints
    segment: Ints
    bucket: Ints  # 0 where the buckets were added up
    origin: Ints
    model: Ints
    other: Ints  # the higher number of a pair, or 0
    cell: Ints
    amounts: Ints  # a matrix

    @classmethod
    def of(cls, table: Ints) -> "Lines":
        return cls._make((*table[:_KEYS], table[_KEYS:]))


def read_lines(
    snapshot: Connection,
    ids: Collection[int],
    statistic: int,
    part: int,
    segments: Collection[int],
    runs: Sequence[Run],
    *,
    by_bucket: bool = False,
    model: int | None = None,
) -> Lines | None:
    """The cells in these runs of buckets, of all models or of pairs with one. None if there are none."""
    if not (ids and segments and runs):
        return None
    columns = f"experiment_id, segment, {'bucket' if by_bucket else 0}, origin, width, cells"
    chosen = f"experiment_id IN ({_listed(ids)}) AND segment IN ({_listed(segments)})"
    # One select for each run, since an OR of ranges would not use the primary key.
    query = " UNION ALL ".join(
        f"SELECT {columns} FROM aggregates WHERE {chosen} AND statistic = {statistic:d} AND part = {part:d} "
        f"AND resolution = {resolution:d} AND bucket >= {start:d} AND bucket < {end:d}"
        for resolution, start, end in runs
    )
    cursor, tables = snapshot.exec_driver_sql(query).cursor, []
    while rows := cursor.fetchmany(_ROWS_AT_ONCE):
        *keys, widths, cells = zip(*rows, strict=True)
        lines, sizes = unpack(cells, LINE_KEYS + widths[0])
        table = np.concatenate((np.array(keys).repeat(sizes, axis=1), lines))
        if model is not None:
            table = table.compress((lines[:2] == model).any(axis=0), axis=1)
        tables.append(table if by_bucket or len(rows) < _ROWS_AT_ONCE else summed(table, _KEYS))
    if not tables or not (table := _in_force(snapshot, ids, np.concatenate(tables, axis=1))).size:
        return None
    return Lines.of(table)


def stateless_until(transaction: Connection, series: Series) -> int | None:
    """The end of the last minute that holds something which no stored state explains."""
    column = aggregates.c
    query = select(func.max(column.bucket) + MINUTE).where(column.origin != STATEFUL, func.length(column.cells) > 0)
    own = {"experiment_id": series.experiment, "statistic": series.statistic, "part": series.part}
    return transaction.execute(query.filter_by(**own, resolution=MINUTE, segment=OVERALL)).scalar()


def suspended_until(transaction: Connection, experiment: int, statistic: int) -> int | None:
    """The end of the last minute that holds something which is suspended."""
    suspended = {(origin, model) for _, origin, model in _suspensions(transaction, [experiment])}
    query = select(*aggregates.c["bucket", "origin", "width", "cells"]).order_by(aggregates.c.bucket.desc())
    query = query.filter_by(
        experiment_id=experiment, resolution=MINUTE, statistic=statistic, part=MODELS, segment=OVERALL
    )
    query = query.where(aggregates.c.origin.in_({origin for origin, _ in suspended}))
    for bucket, origin, width, cells in transaction.execute(query).all():
        if any((origin, model) in suspended for model in unpack([cells], LINE_KEYS + width)[0][0].tolist()):
            return int(bucket) + MINUTE
    return None


def has_stateful(transaction: Connection, experiment: int) -> bool:
    """Whether any stored example or unit has been counted."""
    query = select(aggregates.c.width).filter_by(experiment_id=experiment, resolution=ALL_TIME, origin=STATEFUL)
    return transaction.execute(query.limit(1)).first() is not None


def scan_rows(snapshot: Connection, experiment: int) -> Iterator[Any]:
    """Each row as (*KEY, width, cells), with those of one statistic, part and segment together."""
    query = select(*aggregates.c[*KEY, "width", "cells"]).filter_by(experiment_id=experiment)
    query = query.order_by(*aggregates.c["statistic", "part", "segment"])
    return iter(snapshot.execute(query, execution_options={"yield_per": _ROWS_AT_ONCE}))


def _in_force(snapshot: Connection, ids: Collection[int], table: Ints) -> Ints:
    """Without what was decided by a threshold that its model no longer has."""
    lines = Lines.of(table)
    if lines.origin.max(initial=0) < BY_THRESHOLD:
        return table
    is_kept = np.ones(table.shape[1], dtype=bool)
    for experiment, origin, model in _suspensions(snapshot, ids):
        is_kept &= (
            (lines.experiment != experiment)
            | (lines.origin != origin)
            | (lines.model != model) & (lines.other != model)
        )
    return table.compress(is_kept, axis=1)


def _suspensions(snapshot: Connection, ids: Collection[int]) -> Sequence[Any]:
    return snapshot.execute(select(suspensions).where(suspensions.c.experiment_id.in_(ids))).all()


def _listed(numbers: Collection[int]) -> str:
    return ",".join(f"{number:d}" for number in numbers)
