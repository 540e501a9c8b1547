"""Messages that wait to reach a receiver. A row is removed once its receiver has accepted it."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from storage.database import Connection, among, upsert
from storage.database.tables import metadata
from storage.publishing.alerts import alerts

deliveries = Table(
    "deliveries",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("receiver", Text, nullable=False),
    Column("thread", LargeBinary, nullable=False),  # the messages of one thread reach a receiver in order
    Column("document", LargeBinary, nullable=False),
    Column("created", Double, nullable=False),
    Column("attempts", Integer, nullable=False),
    Column("due", Double, nullable=False),
    Column("error", Text),
    Index("deliveries_by_thread", "receiver", "thread", "id"),
    sqlite_autoincrement=True,
)

# What each receiver that people read knows of each open incident.
told = Table(
    "told",
    metadata,
    Column("receiver", Text, primary_key=True),
    Column("incident", Text, primary_key=True),
    Column("times", Integer, nullable=False),
    Column("severity", Text, nullable=False),
    Column("acknowledged", Boolean, nullable=False),
)


class Told(NamedTuple):
    times: int  # how often it was notified
    severity: str
    acknowledged: bool


class Backlog(NamedTuple):
    receiver: str
    messages: int
    error: str | None  # of one of them


class Delivery(NamedTuple):
    id: int
    thread: bytes
    document: bytes
    attempts: int


class Queued(NamedTuple):
    receiver: str
    thread: bytes
    document: bytes
    due: float


def add_deliveries(transaction: Connection, added: Iterable[tuple[str, bytes, bytes, float]], now: float) -> None:
    """Queue each (receiver, thread, document, time when it is due)."""
    rows = [
        {"receiver": receiver, "thread": thread, "document": document, "created": now, "attempts": 0, "due": due}
        for receiver, thread, document, due in added
    ]
    if rows:
        transaction.execute(insert(deliveries), rows)


def due_deliveries(snapshot: Connection, receiver: str, now: float, limit: int = 50) -> list[Delivery]:
    """Those whose time has come and that are first in their thread, the longest due first."""
    column, other = deliveries.c, deliveries.alias().c
    earlier = exists().where(other.receiver == column.receiver, other.thread == column.thread, other.id < column.id)
    query = select(*column[Delivery._fields]).where(column.receiver == receiver, column.due <= now, ~earlier)
    return [Delivery(*row) for row in snapshot.execute(query.order_by(column.due, column.id).limit(limit))]


def read_thread(snapshot: Connection, receiver: str, thread: bytes, limit: int = 1000) -> list[Delivery]:
    query = select(*deliveries.c[Delivery._fields]).filter_by(receiver=receiver, thread=thread)
    return [Delivery(*row) for row in snapshot.execute(query.order_by(deliveries.c.id).limit(limit))]


def queued_ids(snapshot: Connection) -> set[int]:
    return set(snapshot.execute(select(deliveries.c.id)).scalars())


def read_queued(snapshot: Connection, ids: Collection[int]) -> dict[int, Queued]:
    query = select(deliveries.c.id, *deliveries.c[Queued._fields]).where(among(deliveries.c.id, "ids"))
    return {number: Queued(*row) for number, *row in snapshot.execute(query, {"ids": list(ids)})} if ids else {}


def finish_deliveries(transaction: Connection, finished: Collection[int]) -> None:
    transaction.execute(delete(deliveries).where(among(deliveries.c.id, "ids")), {"ids": list(finished)})


def postpone_delivery(transaction: Connection, delivery: int, due: float, error: str) -> None:
    postponed = {"attempts": deliveries.c.attempts + 1, "due": due, "error": error}
    transaction.execute(update(deliveries).filter_by(id=delivery).values(postponed))


def count_deliveries(snapshot: Connection) -> int:
    return snapshot.execute(select(func.count()).select_from(deliveries)).scalar_one()


def backlogs(snapshot: Connection) -> list[Backlog]:
    """Each receiver that has messages waiting."""
    column = deliveries.c
    query = select(column.receiver, func.count(), func.max(column.error)).group_by(column.receiver)
    return [Backlog(*row) for row in snapshot.execute(query.order_by(column.receiver))]


def expire_deliveries(transaction: Connection, before: float, *, sparing: Collection[str] = ()) -> int:
    """Give up on messages made before this time, except those for the receivers named. Returns how many."""
    old = delete(deliveries).where(deliveries.c.created < before, deliveries.c.receiver.not_in(sparing))
    return len(transaction.execute(old.returning(deliveries.c.id)).all())


def read_told(snapshot: Connection, receiver: str, incident: str) -> Told | None:
    row = snapshot.execute(select(*told.c[Told._fields]).filter_by(receiver=receiver, incident=incident)).first()
    return Told(*row) if row else None


def all_told(snapshot: Connection) -> dict[tuple[str, str], Told]:
    """By receiver and incident."""
    return {(receiver, incident): Told(*row) for receiver, incident, *row in snapshot.execute(select(told))}


def save_told(transaction: Connection, receiver: str, incident: str, known: Told | None) -> None:
    if known is None:
        transaction.execute(delete(told).filter_by(receiver=receiver, incident=incident))
    else:
        new = upsert(transaction, told).values(receiver=receiver, incident=incident, **known._asdict())
        transaction.execute(new.on_conflict_do_update(index_elements=["receiver", "incident"], set_=known._asdict()))


def expire_told(transaction: Connection) -> None:
    """Forget incidents whose alerts are forgotten. They are left where a resolution was given up on."""
    transaction.execute(delete(told).where(~exists().where(alerts.c.incident == told.c.incident)))
