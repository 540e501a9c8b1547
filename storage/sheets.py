"""Sheets: all of a segment's counts for one bucket in one row, for examples that many models answered.

Twenty models make 190 pairs. As rows, in 16 segments and 3 widths of bucket, one example would write 10,000; as sheets
it writes 96. A count is the sum of its row, if it has one, and its line of a sheet, if it has one.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Select, bindparam, select

from storage.aggregates.buckets import OVERALL
from storage.database import Connection, among, is_postgres, tables
from storage.database.tables import BY_THRESHOLD, CountTable, sheets

# Stored by position, so a table can only be appended.
KINDS = (
    tables.model_buckets, tables.pair_buckets, tables.bin_buckets, tables.sum_buckets, tables.pair_sum_buckets,
    tables.excess_buckets,
)  # fmt: skip
# A line for each model or pair: the rest of its key, then its values. They are in order, and none is all zeros.
Lines = NDArray[np.int64]
_AT_ONCE = 1000  # sheets


class Key(NamedTuple):
    experiment_id: int
    kind: int
    measure: int  # this and the scope are 0 in a table that has neither
    scope: int
    resolution: int
    segment: int
    bucket: int
    stateful: int


Additions = dict[Key, list[Lines]]

_ALL = select(*sheets.c[*Key._fields, "lines"])
_SHARED = [name for name in Key._fields if name != "segment"]
_OF_SEGMENTS = select(sheets.c.segment, sheets.c.lines).where(
    *(sheets.c[name] == bindparam(name) for name in _SHARED), among(sheets.c.segment, "segments")
)


@cache
def line_columns(table: CountTable) -> tuple[list[str], list[str]]:
    """The keys and the values of a line."""
    own = [column for column in table.c if column.name not in (*Key._fields, "written")]
    return [column.name for column in own if column.primary_key], [one.name for one in own if not one.primary_key]


def pack(lines: Lines) -> bytes:
    """The width of its numbers, then the numbers. Most sheets need a byte or two for each."""
    if not len(lines):
        return b""
    width = 1 << (int(np.abs(lines).max()).bit_length() // 8).bit_length()
    return bytes([width]) + lines.astype(f"<i{width}").tobytes()


def unpack(packed: bytes, table: CountTable) -> Lines:
    """
    >>> unpack(pack(np.array([[1, 2, 0, 127, -128, 2**40]])), tables.pair_buckets).tolist()
    [[1, 2, 0, 127, -128, 1099511627776]]
    """
    numbers = np.frombuffer(packed, f"<i{packed[0]}", offset=1) if packed else np.empty(0)
    return numbers.astype(np.int64).reshape(-1, sum(map(len, line_columns(table))))


def grouped(lines: Lines, keys: int) -> Lines:
    """Lines that share their first columns, added up and in order.

    >>> grouped(np.array([[2, 5], [1, 1], [2, -1]]), 1).tolist()
    [[1, 1], [2, 4]]
    """
    if not len(lines):
        return lines
    lines = lines[np.lexsort(lines[:, keys - 1 :: -1].T)]
    starts = np.flatnonzero(np.append(True, (lines[1:, :keys] != lines[:-1, :keys]).any(axis=1)))
    return np.hstack([lines[starts, :keys], np.add.reduceat(lines[:, keys:], starts)])


def total(parts: Sequence[Lines], table: CountTable) -> Lines:
    keys, lines = len(line_columns(table)[0]), parts[0]
    who = lines[:, :keys].tobytes()
    if any(part[:, :keys].tobytes() != who for part in parts[1:]):
        lines = grouped(np.concatenate(parts), keys)
    elif len(parts) > 1:  # the usual case: the same models again
        lines = sum(parts[1:], lines)
        lines[:, :keys] = parts[0][:, :keys]
    else:
        return lines
    kept = lines[:, keys:].any(axis=1)
    return lines if kept.all() else lines[kept]


def add_to_sheets(transaction: Connection, additions: Additions, written: float) -> None:
    """The caller holds the lock on their experiments."""
    alike: dict[Key, list[int]] = defaultdict(list)
    for key in additions:
        alike[Key(*key[:5], OVERALL, *key[6:])].append(key.segment)
    changed = {}
    for shared, segments in alike.items():
        table = KINDS[shared.kind]
        stored = dict(transaction.execute(_OF_SEGMENTS, {**shared._asdict(), "segments": segments}).cursor.fetchall())
        for segment in segments:
            key = Key(*shared[:5], segment, *shared[6:])
            old = [unpack(stored[segment], table)] if stored.get(segment) else []
            changed[key] = pack(total(old + additions[key], table))
    _write(transaction, changed, written)


def read_lines(
    snapshot: Connection,
    table: CountTable,
    keys: Sequence[str],
    runs: Sequence[tuple[int, int, int]],
    only: Mapping[str, Collection[int]],
    baseline: int | None = None,
) -> Lines:
    """The sums of the sheets in these runs of buckets, as lines of (*keys, *values). `only` filters by any key."""
    who, values = line_columns(table)
    names = [*Key._fields, *who, *values]
    wanted = [names.index(name) for name in (*keys, *values)]
    parts = [np.empty((0, len(wanted)), dtype=np.int64)]
    outer = {name: list(own) for name, own in only.items() if name in Key._fields}
    for resolution, start, end in runs if any(segment != OVERALL for segment in only["segment"]) else ():
        parameters = {**outer, "kind": KINDS.index(table), "resolution": resolution, "start": start, "end": end}
        for some in snapshot.execute(_run_query(tuple(outer)), parameters).partitions(_AT_ONCE):
            own = [unpack(row[-1], table) for row in some]
            lines = np.concatenate(own)
            kept = np.ones(len(lines), dtype=bool) if baseline is None else (lines[:, :2] == baseline).any(axis=1)
            for name in only.keys() - outer.keys():
                kept &= np.isin(lines[:, who.index(name)], list(only[name]))
            places = np.repeat(np.array([row[:-1] for row in some]), list(map(len, own)), axis=0)
            parts.append(grouped(np.hstack([places[kept], lines[kept]])[:, wanted], len(keys)))
    return grouped(np.concatenate(parts), len(keys)) if len(parts) > 2 else parts[-1]


def scan_sheets(snapshot: Connection, experiment: int, *only: ColumnElement[bool]) -> Iterator[tuple[Key, bytes]]:
    """In order of their series and segment, then of resolution."""
    query = _ALL.where(sheets.c.experiment_id == experiment, *only)
    query = query.order_by(*sheets.c["kind", "measure", "scope", "segment", "resolution"])
    for *key, packed in snapshot.execute(query):
        yield Key(*key), packed


def drop_by_threshold(transaction: Connection, experiment: int, models: Collection[int]) -> None:
    """Remove these models' lines from the sheets that rest on a threshold."""
    changed = {}
    for key, packed in scan_sheets(transaction, experiment, sheets.c.stateful == BY_THRESHOLD):
        lines, who = unpack(packed, KINDS[key.kind]), line_columns(KINDS[key.kind])[0]
        named = lines[:, [place for place, name in enumerate(who) if name.startswith("model")]]
        changed[key] = pack(lines[~np.isin(named, list(models)).any(axis=1)])
    _write(transaction, changed, 0.0)


@cache
def _run_query(only: tuple[str, ...]) -> Select[Any]:
    column = sheets.c
    return _ALL.where(
        *(among(column[name], name) for name in only),
        *(column[name] == bindparam(name) for name in ("kind", "resolution")),
        *(column[name] == 0 for name in ("measure", "scope") if name not in only),
        column.bucket >= bindparam("start"),
        column.bucket < bindparam("end"),
    )


def _write(transaction: Connection, changed: Mapping[Key, bytes], written: float) -> None:
    if not changed:
        return
    rows, columns = [(*key, changed[key]) for key in sorted(changed)], ", ".join(Key._fields)
    if is_postgres(transaction):
        source, latest = f"SELECT %s, * FROM unnest({'%s::bigint[], ' * len(Key._fields)}%b::bytea[])", "GREATEST"
        *keys, packed = zip(*rows, strict=True)
        parameters: object = (written, *("{" + ",".join(map(str, column)) + "}" for column in keys), list(packed))
    else:
        source, latest = f"VALUES (?, ?{', ?' * len(Key._fields)})", "MAX"
        parameters = [(written, *row) for row in rows]
    transaction.exec_driver_sql(
        f"INSERT INTO sheets AS old (written, {columns}, lines) {source} ON CONFLICT ({columns}) "
        f"DO UPDATE SET lines = excluded.lines, written = {latest}(old.written, excluded.written)",
        parameters,  # type: ignore[arg-type]
    )
