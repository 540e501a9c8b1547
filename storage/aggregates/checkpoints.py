"""Running sums up to a point in time, so that a read need not go back to the first minute.

A commit lowers its experiment's `stale_from` to the earliest minute that it changed, and readers ignore checkpoints
past that. Whoever renews checkpoints calls `begin_renewal`, then reads a snapshot, then calls `finish_renewal`.
A commit between those steps lowers `stale_from` anew, so the new checkpoints that it outdates are ignored as well.
"""

from collections.abc import Collection, Mapping

from sqlalchemy import bindparam, delete, select, tuple_, update

from storage.database import Connection, among, upsert
from storage.database.tables import checkpoints, experiments

Key = tuple[int, str, int]  # experiment, scope, until

_USABLE = (
    select(*checkpoints.primary_key)
    .join(experiments, experiments.c.id == checkpoints.c.experiment_id)
    .where(among(checkpoints.c.experiment_id, "ids"))
    .where(experiments.c.stale_from.is_(None) | (checkpoints.c.until <= experiments.c.stale_from))
)
# Experiments share their checkpoints' times, so three short lists do what one long list of keys would.
_STATES = select(checkpoints).where(*(among(column, f"part{i}") for i, column in enumerate(checkpoints.primary_key)))


def usable_checkpoints(snapshot: Connection, ids: Collection[int]) -> list[Key]:
    return [(row.experiment_id, row.scope, row.until) for row in snapshot.execute(_USABLE, {"ids": list(ids)})]


def read_checkpoints(snapshot: Connection, keys: Collection[Key]) -> dict[Key, bytes]:
    if not keys:
        return {}
    rows = snapshot.execute(_STATES, {f"part{i}": list(set(part)) for i, part in enumerate(zip(*keys, strict=True))})
    return {(experiment, scope, until): state for experiment, scope, until, state in rows}


def begin_renewal(transaction: Connection, ids: Collection[int]) -> dict[int, int]:
    """Drop the outdated checkpoints. Returns a ticket for each experiment, which voids those given out before."""
    column = experiments.c
    _lock(transaction, ids)
    stale_from = select(column.stale_from).where(column.id == checkpoints.c.experiment_id).scalar_subquery()
    transaction.execute(
        delete(checkpoints).where(checkpoints.c.experiment_id.in_(ids), checkpoints.c.until > stale_from)
    )
    reset = (
        update(experiments)
        .where(column.id.in_(ids))
        .values(stale_from=None, checkpoint_epoch=column.checkpoint_epoch + 1)
    )
    return {
        experiment: epoch
        for experiment, epoch in transaction.execute(reset.returning(column.id, column.checkpoint_epoch))
    }


def finish_renewal(
    transaction: Connection, tickets: Mapping[int, int], added: Mapping[Key, bytes], dropped: Collection[Key]
) -> None:
    held = {experiment for experiment, epoch in _lock(transaction, tickets).items() if tickets[experiment] == epoch}
    if dropped:
        key = tuple_(*checkpoints.primary_key) == tuple_(bindparam("e"), bindparam("s"), bindparam("u"))
        transaction.execute(delete(checkpoints).where(key), [dict(zip("esu", one, strict=True)) for one in dropped])
    rows = [
        {"experiment_id": experiment, "scope": scope, "until": until, "state": state}
        for (experiment, scope, until), state in added.items()
        if experiment in held
    ]
    if rows:
        transaction.execute(upsert(transaction, checkpoints).on_conflict_do_nothing(), rows)


def _lock(transaction: Connection, ids: Collection[int]) -> dict[int, int]:
    column = experiments.c
    query = select(column.id, column.checkpoint_epoch).where(column.id.in_(ids), column.name_hash.is_not(None))
    return {
        experiment: epoch
        for experiment, epoch in transaction.execute(query.order_by(column.id).with_for_update(key_share=True))
    }
