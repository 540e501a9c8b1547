"""Events that were set aside, with all that is needed to read them again."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam, delete, func, insert, select, update

from storage.database import Connection
from storage.database.tables import rejects
from storage.errors import Fenced
from storage.ingestion.counters import REJECT_BYTES, REJECTS_UNSTORED, add_to_counters, read_counters

_ROW_OVERHEAD = 100  # bytes, so that a flood of tiny rejects is bounded too


class Reject(NamedTuple):
    origin: str
    reason: str
    payload: bytes
    default_time: float  # the time and experiment that the source gave to an event without its own
    default_experiment: str
    context: Any  # whatever else the source needs to read the payload again, as JSON values
    created: float
    unusable: bytes | None = None  # opaque here: what it adds to a model's `unusable`
    awaits: bytes | None = None  # the hash of that model, if the model has no usable event yet
    experiment: str | None = None
    id: int = 0


class Reason(NamedTuple):
    text: str
    experiment: str | None
    n: int
    first: float
    last: float
    latest: int  # the highest id


def add_rejects(transaction: Connection, added: Sequence[Reject], capacity: int | None) -> dict[str, int]:
    """Store the rejects that fit into `capacity` bytes. Returns what to add to the counters."""
    if not added:
        return {}
    room = float("inf") if capacity is None else capacity - read_counters(transaction)[REJECT_BYTES]
    rows, stored = [], 0
    for reject in added:
        size = len(reject.payload) + len(reject.reason) + len(reject.origin) + len(str(reject.context)) + _ROW_OVERHEAD
        if stored + size <= room:
            stored += size
            rows.append(dict(zip(Reject._fields[:-1], reject, strict=False), size=size))
    if rows:
        transaction.execute(insert(rejects), rows)
    return {REJECT_BYTES: stored, REJECTS_UNSTORED: len(added) - len(rows)}


def remove_rejects(transaction: Connection, ids: Collection[int]) -> tuple[int, list[bytes]]:
    """Remove these rejects. Gives the bytes freed, and what they had added to `unusable`.

    Raises `Fenced` if someone else has removed one.
    """
    if not ids:
        return 0, []
    gone = delete(rejects).where(rejects.c.id.in_(ids)).returning(*rejects.c["size", "unusable", "awaits"])
    rows = transaction.execute(gone).all()
    if len(rows) < len(ids):
        raise Fenced("another process is replaying or removing these rejects")
    return sum(row.size for row in rows), [row.unusable for row in rows if row.unusable and not row.awaits]


def discard_rejects(transaction: Connection, ids: Collection[int] | Select[tuple[int]], now: float) -> int:
    """Delete those of these rejects that are still stored, and give their number. Their `unusable` stays counted."""
    sizes = transaction.execute(delete(rejects).where(rejects.c.id.in_(ids)).returning(rejects.c.size)).scalars().all()
    add_to_counters(transaction, {REJECT_BYTES: -sum(sizes)}, now)
    return len(sizes)


def awaiting(transaction: Connection, models: Collection[bytes]) -> dict[int, bytes]:
    """By id, the `unusable` of the rejects that await these models. One that is being replayed counts itself."""
    query = select(rejects.c.id, rejects.c.unusable).with_for_update(skip_locked=True)
    hashes, found = list(models), {}
    for start in range(0, len(hashes), 1000):
        some = query.where(rejects.c.awaits.in_(hashes[start : start + 1000]))
        found.update({number: unusable for number, unusable in transaction.execute(some)})
    return found


def mark_counted(transaction: Connection, unusable: Mapping[int, bytes | None]) -> None:
    if unusable:
        mark = update(rejects).where(rejects.c.id == bindparam("number")).values(awaits=None, unusable=bindparam("new"))
        transaction.execute(mark, [{"number": number, "new": new} for number, new in unusable.items()])


def latest_rejects(
    snapshot: Connection,
    limit: int,
    *,
    before: int | None = None,
    ids: Collection[int] | None = None,
    preview: int | None = None,
) -> list[Reject]:
    """The newest rejects, with payloads cut to `preview` bytes if that is given."""
    payload = (
        rejects.c.payload
        if preview is None
        else func.substr(rejects.c.payload, 1, preview, type_=rejects.c.payload.type)
    )
    query = select(*(payload if field == "payload" else rejects.c[field] for field in Reject._fields))
    if before is not None:
        query = query.where(rejects.c.id < before)
    if ids is not None:
        query = query.where(rejects.c.id.in_(list(ids)))
    return [Reject(*row) for row in snapshot.execute(query.order_by(rejects.c.id.desc()).limit(limit))]


def next_rejects(snapshot: Connection, after: int, last: int, budget: int = 2**25) -> list[Reject]:
    """The oldest rejects with ids in (after, last]: up to a thousand, and about `budget` bytes."""
    wanted = select(rejects.c.id, rejects.c.size).where(rejects.c.id > after, rejects.c.id <= last)
    ids = []
    for number, size in snapshot.execute(wanted.order_by(rejects.c.id).limit(1000)).all():
        if budget > 0:
            ids.append(number)
        budget -= size
    query = select(*(rejects.c[field] for field in Reject._fields)).where(rejects.c.id.in_(ids))
    return [Reject(*row) for row in snapshot.execute(query.order_by(rejects.c.id))]


def count_reasons(snapshot: Connection) -> list[Reason]:
    column = rejects.c
    figures = func.count(), func.min(column.created), func.max(column.created), func.max(column.id)
    keys = column.reason, column.experiment
    return [Reason(*row) for row in snapshot.execute(select(*keys, *figures).group_by(*keys))]


def all_reasons(snapshot: Connection) -> Iterator[tuple[int, str, str | None]]:
    """The id, the reason and the experiment of each reject, the newest first."""
    query = select(rejects.c.id, rejects.c.reason, rejects.c.experiment).order_by(rejects.c.id.desc())
    return ((number, reason, experiment) for number, reason, experiment in snapshot.execute(query))


def count_rejects(snapshot: Connection) -> int:
    return snapshot.execute(select(func.count()).select_from(rejects)).scalar_one()
