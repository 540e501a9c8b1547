"""Reading and writing many rows by key. Rows are given as columns of integers or bytes, and are taken in that order."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain
from typing import Any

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
    for rows, parameters in _as_sql(transaction, keys):
        query = f"SELECT old.{wanted.replace(', ', ', old.')} FROM ({rows}) AS new CROSS JOIN {matching}"
        found += transaction.exec_driver_sql(query, parameters).cursor.fetchall()
    return found


def put(
    transaction: Connection,
    table: Table,
    columns: Columns,
    constants: Constants,
    *,
    replacing: Sequence[str] = (),
    raising: str = "",
) -> int:
    """Insert the rows, and give how many were written.

    A row that exists is left alone, unless `replacing` names columns to overwrite. `raising` only ever rises.
    """
    changes = [f"{name} = excluded.{name}" for name in replacing]
    if raising:
        larger = "GREATEST" if is_postgres(transaction) else "MAX"
        changes.append(f"{raising} = {larger}(old.{raising}, excluded.{raising})")
    action = f"UPDATE SET {', '.join(changes)}" if changes else "NOTHING"
    written = 0
    for rows, parameters in _as_sql(transaction, columns):
        written += transaction.exec_driver_sql(
            f"INSERT INTO {table.name} AS old ({', '.join([*constants, *columns])}) "
            f"SELECT {', '.join([*map(str, constants.values()), '*'])} FROM ({rows}) AS new WHERE true "
            f"ON CONFLICT ({', '.join(table.primary_key.c.keys())}) DO {action}",
            parameters,
            execution_options={"preserve_rowcount": True},
        ).rowcount
    return written


def _as_sql(transaction: Connection, columns: Columns) -> Iterator[tuple[str, tuple[Any, ...]]]:
    """Queries that give these rows, with their parameters."""
    if not all(map(len, columns.values())):
        return
    if is_postgres(transaction):
        yield _unnested(columns)
        return
    named = ", ".join(f"column{i} AS {name}" for i, name in enumerate(columns, 1))
    row, step = f"({','.join('?' * len(columns))})", _SQLITE_ROWS * len(columns)
    # The driver asks each `bytes` for an adapter, which takes longer than making a `bytearray` of it.
    quick = (map(bytearray, own) if isinstance(own[0], bytes) else own for own in columns.values())
    values = tuple(chain.from_iterable(zip(*quick, strict=True)))
    for start in range(0, len(values), step):
        some = values[start : start + step]
        yield f"SELECT {named} FROM (VALUES {','.join([row] * (len(some) // len(columns)))})", some


def _unnested(columns: Columns) -> tuple[str, tuple[Any, ...]]:
    """Each column travels as one value, which the server cuts apart. The driver is slow to adapt many small ones."""
    selected, joined = [], []
    arrays: dict[str, Sequence[Any]] = {}
    for name, values in columns.items():
        if isinstance(values[0], bytes):
            joined.append(b"".join(values))  # type: ignore[arg-type]
            arrays[f"{name}_size"] = sizes = list(map(len, values))  # type: ignore[arg-type]
            arrays[f"{name}_at"] = list(accumulate(sizes[:-1], initial=1))
            selected.append(f"substring(%b FROM {name}_at::int FOR {name}_size::int) AS {name}")
        else:
            arrays[name] = values
            selected.append(name)
    source = f"unnest({', '.join(['%s::bigint[]'] * len(arrays))}) AS cut ({', '.join(arrays)})"
    literals = ("{" + str(list(values))[1:-1] + "}" for values in arrays.values())
    return f"SELECT {', '.join(selected)} FROM {source}", (*joined, *literals)
