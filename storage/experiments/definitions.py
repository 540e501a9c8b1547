"""Each experiment's metric definitions, which are opaque here, and how far a recount under them has got."""

from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import select, update

from storage.database import Connection, among, upsert
from storage.database.tables import definitions, experiments


class Stored(NamedTuple):
    document: bytes = b"{}"
    recounted: int = 0  # the generation that every stored state has reached


_READ = select(*definitions.c["experiment_id", *Stored._fields]).where(among(definitions.c.experiment_id, "ids"))
_CURSORS = (
    select(*definitions.c["experiment_id", "cursor"])
    .join(experiments, experiments.c.id == definitions.c.experiment_id)
    .where(definitions.c.cursor.is_not(None), experiments.c.name_hash.is_not(None))
)


def read_documents(snapshot: Connection, ids: Collection[int]) -> dict[int, Stored]:
    found = {experiment: Stored(*own) for experiment, *own in snapshot.execute(_READ, {"ids": list(ids)})}
    return dict.fromkeys(ids, Stored()) | found


def save_document(transaction: Connection, experiment: int, document: bytes, edition: int) -> None:
    """The caller holds the naming lock and the experiment's."""
    row = upsert(transaction, definitions).values(experiment_id=experiment, document=document, recounted=0)
    transaction.execute(row.on_conflict_do_update(index_elements=["experiment_id"], set_={"document": document}))
    transaction.execute(update(experiments).filter_by(id=experiment).values(edition=edition))


def recount_cursors(snapshot: Connection) -> dict[int, bytes]:
    """How far each recount that is under way has got."""
    return {experiment: cursor for experiment, cursor in snapshot.execute(_CURSORS)}


def move_cursor(transaction: Connection, experiment: int, cursor: bytes | None, generation: int) -> None:
    """None ends the recount."""
    values = {"cursor": cursor} if cursor is not None else {"cursor": None, "recounted": generation}
    transaction.execute(update(definitions).filter_by(experiment_id=experiment).values(values))
