"""The states of examples and units, read and written in bulk. A state is opaque bytes here."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, compress, takewhile
from math import floor
from operator import not_
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, Table, delete, func, select, tuple_
from sqlalchemy.exc import IntegrityError

from storage.aggregates.buckets import HOUR
from storage.database import Connection, bulk, is_postgres
from storage.database.tables import ANY_HOUR, definitions, digest, examples, experiments, units
from storage.errors import Conflict

EXAMPLES, UNITS = examples, units
StateTable = Table  # for those who name one of the two, and write no SQL
# They fill an entry of PostgreSQL's index. Among 1e12 examples, two share a key with a chance of 0.2%.
KEY_BYTES = 11
PIECE = 2000  # states in a small transaction, if they fit in `_PIECE_BYTES`
_PIECE_BYTES = 2**17
_CLAIMED = b"\x80"  # no state ends in the middle of a number
_EPOCH = 1_893_456_000  # 2030. Seconds from then on fit four bytes until 2098.


class Expired(NamedTuple):
    experiment: int
    key: bytes
    state: bytes
    created: int
    updated: int


def key_of(example_id: str) -> bytes:
    return digest(example_id)[:KEY_BYTES]


def read_states(
    transaction: Connection, table: Table, experiment: int, keys: Sequence[bytes], *, lock: bool = False
) -> dict[bytes, bytes]:
    """The states of those that exist. Writers give keys in order, which keeps their locks free of deadlocks."""
    return dict(bulk.look_up(transaction, table, {"key": keys}, {"experiment_id": experiment}, "key, state", lock=lock))


def write_states(
    transaction: Connection,
    table: Table,
    experiment: int,
    keys: Sequence[bytes],
    states: Sequence[bytes],
    now: float,
    **more: Sequence[int],
) -> None:
    """Write states that nobody else can be writing. With a `now` of 0, they keep their age."""
    columns: bulk.Columns = {"key": keys, "state": states, **more}
    bulk.put(transaction, table, columns, _constants(experiment, now), replacing=["state", *more], raising="updated")


def lock_examples(transaction: Connection, experiment: int, keys: Sequence[bytes], now: float) -> dict[bytes, bytes]:
    """The states of those that exist. Nobody else can write any of the keys now, and the caller must write the rest.

    A row that does not exist cannot be locked, and inserting first keeps writers free of deadlocks.
    """
    bulk.put(transaction, examples, {"key": keys, "state": [_CLAIMED] * len(keys)}, _constants(experiment, now))
    locked = read_states(transaction, examples, experiment, keys, lock=True)
    if len(locked) < len(keys):
        raise Conflict("an example expired while it was being locked")
    return {key: state for key, state in locked.items() if state != _CLAIMED}


def swap_examples(
    transaction: Connection,
    experiment: int,
    keys: Sequence[bytes],
    before: Sequence[bytes | None],
    states: Sequence[bytes],
    now: float,
) -> None:
    """Write states that were read without a lock. Raises `Conflict` if any is no longer as it was `before`."""
    if not is_postgres(transaction):  # SQLite has one writer
        write_states(transaction, examples, experiment, keys, states, now)
        return
    is_new = [own is None for own in before]
    new = {"key": list(compress(keys, is_new)), "state": list(compress(states, is_new))}
    try:
        bulk.put(transaction, examples, new, _constants(experiment, now), replacing=None)
    except IntegrityError:
        raise Conflict("another writer has added one of these examples") from None
    is_known = list(map(not_, is_new))
    known: dict[str, list[Any]] = {
        name: list(compress(column, is_known)) for name, column in (("key", keys), ("seen", before), ("state", states))
    }
    # As a constant, the experiment would tempt the planner to read all its rows. See `bulk.look_up`.
    for rows, parameters in bulk.as_sql(transaction, known | {"experiment_id": [experiment] * len(known["key"])}):
        transaction.exec_driver_sql("SET LOCAL enable_seqscan = off")  # a scan would lock rows out of order
        swap = (
            f"UPDATE {examples.name} AS old SET state = new.state, updated = GREATEST(updated, {_stamp(now)}) "
            f"FROM ({rows}) AS new WHERE (old.experiment_id, old.key, old.state) = (new.experiment_id, new.key, seen)"
        )
        if transaction.exec_driver_sql(swap, parameters).rowcount < len(known["key"]):
            raise Conflict("another writer has changed one of these examples")


def page_of_keys(snapshot: Connection, table: Table, experiment: int, after: bytes) -> tuple[list[bytes], bool]:
    """The keys that follow one, as many as a small transaction can work on, and whether they are the last."""
    query = select(table.c.key, func.length(table.c.state)).filter_by(experiment_id=experiment)
    rows = snapshot.execute(query.where(table.c.key > after).order_by(table.c.key).limit(PIECE)).all()
    keys = [key for key, _ in rows[: _fitting([size for _, size in rows])]]
    return keys, len(keys) == len(rows) < PIECE


def scan_states(snapshot: Connection, table: Table, experiment: int) -> Iterator[dict[bytes, bytes]]:
    query = select(table.c.key, table.c.state).filter_by(experiment_id=experiment)
    return _in_pages(snapshot, query)


def scan_recent_units(snapshot: Connection, experiment: int, since: int) -> Iterator[dict[bytes, bytes]]:
    """At least those units that have an event from this time on."""
    query = select(units.c.key, units.c.state).filter_by(experiment_id=experiment)
    return _in_pages(snapshot, query.where(units.c.last_hour >= since // HOUR, ANY_HOUR))


def take_expired(transaction: Connection, table: Table, cutoff: float, created_from: int | None) -> list[Expired]:
    """Delete some of the oldest examples or units that no event has changed since `cutoff`, and give their states.

    Those of an experiment that is being recounted stay, so that they leave their counts under the new definitions.
    """
    recounting = select(definitions.c.experiment_id).where(definitions.c.cursor.is_not(None))
    live = select(experiments.c.id).where(experiments.c.name_hash.is_not(None), experiments.c.id.not_in(recounting))
    column, stamp = table.c, max(_stamp(cutoff), _stamp(0))

    def older(states: Table) -> list[ColumnElement[bool]]:
        # "+ 0" keeps SQLite on the index by age.
        return [states.c.created <= stamp, states.c.updated <= stamp, (states.c.experiment_id + 0).in_(live)]

    # An example takes back from its unit what it gave, so units wait until no old example is left.
    if table is units and transaction.execute(select(examples.c.key).where(*older(examples)).limit(1)).first():
        return []
    old = select(column.experiment_id, column.key).where(*older(table)).order_by(column.created).limit(PIECE)
    old = old if created_from is None else old.where(column.created >= created_from - _EPOCH)
    sizes = transaction.execute(old.with_only_columns(func.length(column.state))).scalars().all()
    # A locked example is being changed, so it is no longer old.
    old = old.limit(_fitting(sizes)).with_for_update(skip_locked=True)
    taken = delete(table).where(tuple_(column.experiment_id, column.key).in_(old))
    rows = transaction.execute(taken.returning(*column["experiment_id", "key", "state", "created", "updated"]))
    return [Expired(number, key, state, made + _EPOCH, changed + _EPOCH) for number, key, state, made, changed in rows]


def _in_pages(snapshot: Connection, query: Select[bytes, bytes]) -> Iterator[dict[bytes, bytes]]:
    for rows in snapshot.execute(query, execution_options={"yield_per": PIECE}).partitions():
        yield {key: state for key, state in rows}


def _fitting(sizes: Sequence[int]) -> int:
    """Examples with many models take far longer than others."""
    return len(list(takewhile(_PIECE_BYTES.__gt__, accumulate(sizes[:-1], initial=0)))) if sizes else 0


def _stamp(time: float) -> int:
    return floor(time) - _EPOCH


def _constants(experiment: int, now: float) -> bulk.Constants:
    return {"experiment_id": experiment, "created": _stamp(now), "updated": _stamp(now)}
