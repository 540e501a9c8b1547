"""The two queries that read any bucketed table, with its sheets: totals over a span, and buckets one by one."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, ColumnElement, Select, Table, bindparam, cast, func, select, union_all

from storage.aggregates.buckets import Span, cover
from storage.database import Connection, among
from storage.deltas import value_columns
from storage.sheets import Lines, grouped, read_lines

PAIR = "model_a", "model_b"
_RUN = "resolution", "start", "end"


def totals(
    snapshot: Connection,
    table: Table,
    keys: tuple[str, ...],
    ids: Collection[int],
    segments: Collection[int],
    span: Span,
    **only: Collection[int],
) -> Sequence[Any]:
    """Rows of (experiment, segment, *keys, *sums). `only` names further columns, and the values that they may have."""
    runs = cover(span)
    if not runs or not ids:
        return []
    query = _totals_query(table, keys, len(runs), tuple(only))
    rows = snapshot.execute(query, _parameters(ids, segments, runs, only)).all()
    keys = "experiment_id", "segment", *keys
    lines = read_lines(snapshot, table, keys, runs, {"experiment_id": ids, "segment": segments, **only})
    return list(map(tuple, _together(rows, lines, len(keys)).tolist())) if len(lines) else rows


def series(
    snapshot: Connection,
    table: Table,
    keys: tuple[str, ...],
    ids: Collection[int],
    segments: Collection[int],
    resolution: int,
    span: Span,
    *,
    baseline: int | None = None,
    **only: Collection[int],
) -> dict[tuple[int, ...], NDArray[np.int64]]:
    """By (experiment, segment, *keys): rows of (bucket, *sums), oldest first, without those that hold nothing."""
    query = _series_query(table, keys, tuple(only))
    if baseline is not None:
        query = query.where((table.c.model_a == baseline) | (table.c.model_b == baseline))
    rows = snapshot.execute(query, _parameters(ids, segments, [(resolution, *span)], only)).cursor.fetchall()
    keys, chosen = ("experiment_id", "segment", *keys), {"experiment_id": ids, "segment": segments, **only}
    lines = read_lines(snapshot, table, (*keys, "bucket"), [(resolution, *span)], chosen, baseline)
    every, width = _together(rows, lines, len(keys) + 1), len(keys)
    edges = np.flatnonzero((every[1:, :width] != every[:-1, :width]).any(axis=1)) + 1
    return {
        tuple(own[0, :width].tolist()): own[own[:, width + 1 :].any(axis=1), width:]
        for own in np.split(every, edges)
        if len(own)
    }


def _together(rows: Sequence[Any], lines: Lines, keys: int) -> Lines:
    stored = np.array(list(map(tuple, rows)), dtype=np.int64).reshape(-1, lines.shape[1])
    return grouped(np.concatenate([stored, lines]), keys) if len(lines) else stored


def summed(column: ColumnElement[int]) -> ColumnElement[int]:
    return cast(func.sum(column), BigInteger)


def _run(table: Table, number: int, only: tuple[str, ...]) -> list[ColumnElement[bool]]:
    column = table.c
    return [
        among(column.experiment_id, "ids"),
        *(among(column[name], f"only_{name}") for name in only),
        column.resolution == bindparam(f"resolution{number}"),
        among(column.segment, "segments"),
        column.bucket >= bindparam(f"start{number}"),
        column.bucket < bindparam(f"end{number}"),
    ]


def _parameters(
    ids: Collection[int],
    segments: Collection[int],
    runs: Sequence[tuple[int, int, int]],
    only: dict[str, Collection[int]],
) -> dict[str, object]:
    edges = {f"{name}{i}": value for i, run in enumerate(runs) for name, value in zip(_RUN, run, strict=True)}
    lists = {f"only_{name}": list(values) for name, values in only.items()}
    return {"ids": list(ids), "segments": list(segments), **edges, **lists}


@cache
def _totals_query(table: Table, keys: tuple[str, ...], runs: int, only: tuple[str, ...]) -> Select[Any]:
    keys, values = ("experiment_id", "segment", *keys), value_columns(table)
    # One select per run, since an OR of ranges would not use the primary key.
    rows = union_all(*(select(*table.c[*keys, *values]).where(*_run(table, i, only)) for i in range(runs))).subquery().c
    return select(*rows[*keys], *map(summed, rows[*values])).group_by(*rows[*keys])


@cache
def _series_query(table: Table, keys: tuple[str, ...], only: tuple[str, ...]) -> Select[Any]:
    group = list(table.c["experiment_id", "segment", *keys, "bucket"])
    query = select(*group, *(summed(table.c[value]) for value in value_columns(table)))
    return query.where(*_run(table, 0, only)).group_by(*group).order_by(*group)
