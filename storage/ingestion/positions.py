"""How far each source has been counted, and what the consumers report about Kafka."""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, insert, select, update

from storage.database import Connection, upsert
from storage.database.tables import digest, gaps, partitions, positions
from storage.errors import Fenced


class Position(NamedTuple):
    position: int
    detail: Any


class Move(NamedTuple):
    """A source's step from `expected` (None if it has no position yet) to `position`.

    `scope` groups sources, such as the partitions of a topic. Both it and `source` are indexed, so they are short.
    """

    scope: str
    source: str
    expected: int | None
    position: int
    detail: Any = None
    experiment: str | None = None  # forget the position when this experiment is deleted


class Lag(NamedTuple):
    topic: str
    partition: int
    position: int
    lag: int
    updated: float


class Gap(NamedTuple):
    """Records that were gone before they could be read. `lost` is None where their number is unknown."""

    topic: str
    partition: int
    lost: int | None
    message: str
    created: float


_GAPS = select(*gaps.c[*Gap._fields]).where(gaps.c.created >= bindparam("since")).order_by(gaps.c.id.desc()).limit(1000)


def read_positions(snapshot: Connection, scope: str) -> dict[str, Position]:
    query = select(positions.c.source, positions.c.position, positions.c.detail).where(positions.c.scope == scope)
    return {source: Position(position, detail) for source, position, detail in snapshot.execute(query)}


def positions_under(snapshot: Connection, prefix: str) -> dict[tuple[str, str], int]:
    """By scope and source, for the scopes that begin so."""
    query = select(*positions.c["scope", "source", "position"]).where(positions.c.scope.startswith(prefix))
    return {(scope, source): position for scope, source, position in snapshot.execute(query)}


def move_positions(transaction: Connection, moves: Iterable[Move], now: float) -> None:
    """Compare and set each position. Raises `Fenced` if someone else has moved one."""
    for move in sorted(moves, key=lambda move: (move.scope, move.source)):
        values = {"position": move.position, "detail": move.detail, "updated": now}
        if move.expected is None:
            owner = None if move.experiment is None else digest(move.experiment)
            first = upsert(transaction, positions).values(
                scope=move.scope, source=move.source, experiment_hash=owner, **values
            )
            moved = transaction.execute(first.on_conflict_do_nothing().returning(positions.c.position)).first()
        else:
            unmoved = update(positions).filter_by(scope=move.scope, source=move.source, position=move.expected)
            moved = transaction.execute(unmoved.values(values).returning(positions.c.position)).first()
        if moved is None:
            raise Fenced(f"another reader has moved {move.scope} {move.source} on from {move.expected or 0}")


def write_lag(transaction: Connection, lags: Collection[Lag]) -> None:
    if lags:
        new = upsert(transaction, partitions)
        latest = {name: new.excluded[name] for name in ("position", "lag", "updated")}
        statement = new.on_conflict_do_update(index_elements=["topic", "partition"], set_=latest)
        transaction.execute(statement, [lag._asdict() for lag in sorted(lags)])


def forget_lag(transaction: Connection, topic: str, count: int) -> None:
    """Drop the partitions that a topic no longer has, since it was made again with only `count`."""
    transaction.execute(delete(partitions).where(partitions.c.topic == topic, partitions.c.partition >= count))


def read_lag(snapshot: Connection) -> list[Lag]:
    return sorted(Lag(*row) for row in snapshot.execute(select(partitions)))


def add_gap(transaction: Connection, gap: Gap) -> None:
    transaction.execute(insert(gaps), gap._asdict())


def read_gaps(snapshot: Connection, since: float = 0.0) -> list[Gap]:
    """The latest thousand gaps, newest first."""
    return [Gap(*row) for row in snapshot.execute(_GAPS, {"since": since})]
