"""Reading and writing many rows by key. Rows are given as columns of integers or bytes, and are taken in that order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any

import msgspec
from sqlalchemy import Table

from storage.database.connections import Connection, is_postgres

Columns = Mapping[str, Sequence[int] | Sequence[bytes]]
Constants = Mapping[str, float]  # columns that have one value in all rows
_SQLITE_ROWS = 500  # to a statement


def look_up(
    transaction: Connection, table: Table, keys: Columns, constants: Constants, wanted: str, *, lock: bool = False
) -> list[Any]:
    """The `wanted` columns of those rows that exist."""
    same = [*(f"old.{name} = new.{name}" for name in keys), *(f"old.{k} = {v}" for k, v in constants.items())]
    matching = f"{table.name} AS old WHERE {' AND '.join(same)}"
    if is_postgres(transaction):
        # The LIMIT forces one look-up a key. Left to itself, the planner takes an experiment that is newer than its
        # statistics for empty, and compares each of its rows with every key.
        matching = f"LATERAL (SELECT {wanted} FROM {matching} LIMIT 1 {'FOR NO KEY UPDATE' * lock}) AS old"
    found: list[Any] = []
    for rows, parameters in as_sql(transaction, keys):
        query = f"SELECT old.{wanted.replace(', ', ', old.')} FROM ({rows}) AS new CROSS JOIN {matching}"
        found += transaction.exec_driver_sql(query, parameters).cursor.fetchall()
    return found


def put(
    transaction: Connection,
    table: Table,
    columns: Columns,
    constants: Constants,
    *,
    replacing: Sequence[str] | None = (),
    raising: str = "",
) -> None:
    """Insert the rows.

    In a row that exists, `replacing` names the columns to overwrite, and `raising` one that only ever rises. If it is
    None, no row may exist, which spares PostgreSQL a second look for each key.
    """
    changes = [f"{name} = excluded.{name}" for name in replacing or ()]
    if raising:
        larger = "GREATEST" if is_postgres(transaction) else "MAX"
        changes.append(f"{raising} = {larger}(old.{raising}, excluded.{raising})")
    action = f"UPDATE SET {', '.join(changes)}" if changes else "NOTHING"
    conflict = "" if replacing is None else f"ON CONFLICT ({', '.join(table.primary_key.c.keys())}) DO {action}"
    for rows, parameters in as_sql(transaction, columns):
        transaction.exec_driver_sql(
            f"INSERT INTO {table.name} AS old ({', '.join([*constants, *columns])}) "
            f"SELECT {', '.join([*map(str, constants.values()), '*'])} FROM ({rows}) AS new WHERE true {conflict}",
            parameters,
        )


def as_sql(transaction: Connection, columns: Columns) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Queries that give these rows, with their parameters."""
    if not (size := min(map(len, columns.values()))):
        return
    if is_postgres(transaction):
        selected, parameters = zip(*(_unnested(*column) for column in columns.items()), strict=True)
        yield f"SELECT {', '.join(selected)}", tuple(chain.from_iterable(parameters))
        return
    named = ", ".join(f"column{i} AS {name}" for i, name in enumerate(columns, 1))
    row = f"({','.join('?' * len(columns))})"
    for start in range(0, size, _SQLITE_ROWS):
        some = [own[start : start + _SQLITE_ROWS] for own in columns.values()]
        # The driver asks each `bytes` for an adapter, which takes longer than making a `bytearray` of it.
        quick = (map(bytearray, own) if isinstance(own[0], bytes) else own for own in some)
        values = tuple(chain.from_iterable(zip(*quick, strict=True)))
        yield f"SELECT {named} FROM (VALUES {','.join([row] * len(some[0]))})", values


def _unnested(name: str, values: Sequence[Any]) -> tuple[str, Sequence[bytes | str]]:
    """A column travels as one value, which the server cuts apart. The driver is slow to adapt many small ones.

    The subqueries hide the number of rows from the planner, which would scan a whole table to join many.
    """
    if not isinstance(values[0], bytes):
        return f"unnest((SELECT %s::bigint[])) AS {name}", [_array(values)]
    sizes = list(map(len, values))
    parameters = b"".join(values), _array(list(accumulate(sizes[:-1], initial=1))), _array(sizes)
    return f"substring(%b FROM unnest((SELECT %s::int[])) FOR unnest((SELECT %s::int[]))) AS {name}", parameters


def _array(numbers: Sequence[int]) -> str:
    return "{" + msgspec.json.encode(numbers).decode()[1:-1] + "}"
