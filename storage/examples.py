"""The states of examples and units, read and written in bulk. A state is opaque bytes here.

Writers insert first and lock second, each in key order, which is free of deadlocks within one experiment.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate

from sqlalchemy import Table, select

from storage.database import Connection, is_postgres
from storage.database.tables import examples

_SQLITE_KEYS = 500  # keys to a query
_PIECE_BYTES = 2**17
_INTO = "INSERT INTO {table} AS old (experiment_id, key, state, created, updated)"
_OR_REPLACE = (
    "ON CONFLICT (experiment_id, key) DO UPDATE SET state = excluded.state, "
    "updated = CASE WHEN excluded.updated > old.updated THEN excluded.updated ELSE old.updated END"
)

# Keys and states travel to PostgreSQL as single byte strings, cut apart by the server: the driver spends more on
# adapting an array of values than the server spends on looking them up.
# The LIMIT forces one look-up a key, in the keys' order. Left to itself, the planner takes an experiment that is newer
# than its statistics for empty, and compares each of its rows with every key.
_READ = (
    "SELECT key, state FROM generate_series(0, %(last)s::int) AS n, LATERAL (SELECT key, state FROM {table} "
    "WHERE experiment_id = %(experiment)s AND key = substring(%(keys)b FROM n * 16 + 1 FOR 16) LIMIT 1 {lock}) AS one"
)
_STATES = (
    "SELECT substring(%(keys)b FROM n::int * 16 - 15 FOR 16) AS key, substring(%(states)b FROM at FOR size) AS state "
    "FROM unnest(%(starts)s::int[], %(sizes)s::int[]) WITH ORDINALITY AS cut (at, size, n)"
)
_INSERT = (
    f"WITH new AS ({_STATES}), added AS ({_INTO} "
    "SELECT %(experiment)s, key, state, %(now)s, %(now)s FROM new ON CONFLICT DO NOTHING RETURNING key"
    ") SELECT key FROM new EXCEPT SELECT key FROM added"
)
# Unlike a join, this never tempts the planner into a full scan.
_UPDATE = f"{_INTO} SELECT %(experiment)s, key, state, %(now)s, %(now)s FROM ({_STATES}) AS new {_OR_REPLACE}"


def read_states(
    transaction: Connection, experiment: int, keys: Collection[bytes], *, lock: bool = False, table: Table = examples
) -> dict[bytes, bytes]:
    """The states of those examples that exist."""
    ordered = sorted(keys)
    if not ordered:
        return {}
    if is_postgres(transaction):
        parameters = {"experiment": experiment, "keys": b"".join(ordered), "last": len(ordered) - 1}
        query = _READ.format(table=table.name, lock="FOR NO KEY UPDATE" if lock else "")
        return dict(transaction.exec_driver_sql(query, parameters).cursor.fetchall())
    found: dict[bytes, bytes] = {}
    for start in range(0, len(ordered), _SQLITE_KEYS):
        some = ordered[start : start + _SQLITE_KEYS]
        query = f"SELECT key, state FROM {table.name} WHERE experiment_id = ? AND key IN ({','.join('?' * len(some))})"
        found.update(transaction.exec_driver_sql(query, (experiment, *some)).cursor.fetchall())
    return found


def insert_states(transaction: Connection, experiment: int, states: Mapping[bytes, bytes], now: float) -> list[bytes]:
    """Insert examples that `read_states` did not find. Returns the keys that another writer has inserted since."""
    if not states:
        return []
    if is_postgres(transaction):
        return list(
            transaction.exec_driver_sql(_INSERT.format(table=examples.name), _packed(experiment, states, now)).scalars()
        )
    _write_to_sqlite(transaction, examples, experiment, states, now)
    return []


def lock_states(
    transaction: Connection, experiment: int, seen: dict[bytes, bytes], others: Collection[bytes]
) -> dict[bytes, bytes]:
    """Lock examples that were read without a lock, and some others, and give their current states."""
    if not is_postgres(transaction):
        return seen  # SQLite has one writer, so nothing has changed and nobody else has inserted
    return read_states(transaction, experiment, [*seen, *others], lock=True)


def update_states(
    transaction: Connection, experiment: int, states: Mapping[bytes, bytes], now: float, table: Table = examples
) -> None:
    """Write states that nobody else can be writing. With a `now` of 0, they keep their age."""
    if not states:
        return
    if is_postgres(transaction):
        transaction.exec_driver_sql(_UPDATE.format(table=table.name), _packed(experiment, states, now))
    else:
        _write_to_sqlite(transaction, table, experiment, states, now)


def page_of_states(
    snapshot: Connection, experiment: int, after: bytes, size: int, table: Table = examples
) -> dict[bytes, bytes]:
    """The states that follow a key, in order of their keys."""
    page = select(table.c.key, table.c.state).where(table.c.experiment_id == experiment, table.c.key > after)
    return {key: state for key, state in snapshot.execute(page.order_by(table.c.key).limit(size))}


def fitting(sizes: Iterable[int]) -> int:
    """How many states of these sizes one small transaction can work on. Examples with many models take far longer."""
    return sum(1 for before in list(accumulate(sizes, initial=0))[:-1] if before < _PIECE_BYTES)


def scan_states(snapshot: Connection, experiment: int, table: Table = examples) -> Iterator[list[bytes]]:
    """Every state of an experiment, a page at a time."""
    after = b""
    while page := page_of_states(snapshot, experiment, after, 5000, table):
        yield list(page.values())
        after = max(page)


def _write_to_sqlite(
    transaction: Connection, table: Table, experiment: int, states: Mapping[bytes, bytes], now: float
) -> None:
    # Many rows to a statement take a third less time than `executemany`, which runs it once for each.
    values = [value for key in sorted(states) for value in (key, states[key])]
    for start in range(0, len(values), 2 * _SQLITE_KEYS):
        some = values[start : start + 2 * _SQLITE_KEYS]
        rows = ",".join(["(?,?)"] * (len(some) // 2))
        query = f"{_INTO} SELECT ?1, column1, column2, ?2, ?2 FROM (VALUES {rows}) WHERE true {_OR_REPLACE}"
        transaction.exec_driver_sql(query.replace("{table}", table.name), (experiment, now, *some))


def _packed(experiment: int, states: Mapping[bytes, bytes], now: float) -> dict[str, object]:
    keys = sorted(states)
    values = [states[key] for key in keys]
    sizes = list(map(len, values))
    return {
        "experiment": experiment,
        "now": now,
        "keys": b"".join(keys),
        "states": b"".join(values),
        "starts": "{" + ",".join(map(str, accumulate(sizes[:-1], initial=1))) + "}",
        "sizes": "{" + ",".join(map(str, sizes)) + "}",
    }
