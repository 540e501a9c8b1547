"""The queue of examples that will get the default label, unless their own comes first."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import msgspec
from sqlalchemy import Select, delete, func, insert, select

from storage.database import Connection
from storage.database.tables import experiments, label_deadlines

Known = str | bytes  # an example's id, or where that is not at hand, its key
_PIECE = 2000
_decode = msgspec.msgpack.Decoder(list).decode


def add_deadlines(transaction: Connection, experiment: int, by_time: Mapping[float, Sequence[Known]]) -> None:
    rows = [
        {"experiment_id": experiment, "due": due, "examples": msgspec.msgpack.encode(own[start : start + _PIECE])}
        for due, own in by_time.items()
        for start in range(0, len(own), _PIECE)
    ]
    if rows:
        transaction.execute(insert(label_deadlines), rows)


def is_any_due(snapshot: Connection, now: float) -> bool:
    return snapshot.execute(_due(now).limit(1)).first() is not None


def take_due(transaction: Connection, now: float) -> dict[int, list[Known]]:
    """Remove some of the examples that are due from the queue, and give them by experiment."""
    column = label_deadlines.c
    numbers, room = [], 40 * _PIECE  # bytes
    for number, size in transaction.execute(_due(now).limit(_PIECE).with_for_update(skip_locked=True)).all():
        if room > 0:
            numbers.append(number)
        room -= size
    taken = delete(label_deadlines).where(column.id.in_(numbers)).returning(column.experiment_id, column.examples)
    found: dict[int, list[Known]] = defaultdict(list)
    for experiment, packed in transaction.execute(taken):
        found[experiment] += _decode(packed)
    return found


def _due(now: float) -> Select[int, int]:
    column = label_deadlines.c
    live = select(experiments.c.id).where(experiments.c.name_hash.is_not(None))
    query = select(column.id, func.length(column.examples)).order_by(column.due)
    return query.where(column.due <= now, column.experiment_id.in_(live))
