"""The layers of experiments' settings that the database holds, and the log of what was decided. Both are JSON."""

from collections.abc import Collection, Mapping

from sqlalchemy import BigInteger, Column, Integer, LargeBinary, Table, Text, delete, func, insert, select, update

from storage.database import Connection, among
from storage.database.tables import digest, metadata

FILE = "file"  # the publisher's file, as it recorded it
DECIDED = "decided"  # where the log has led, written together with each of its entries
PROGRESS = "progress"  # what a rollout waits for. An experiment has this for just as long as one runs.
DEFAULTS = ""  # stands for the experiment's name in the file's `[defaults]`

layers = Table(
    "layers",
    metadata,
    Column("experiment_hash", LargeBinary, primary_key=True),  # a file may name an experiment that has no id yet
    Column("layer", Text, primary_key=True),
    Column("experiment", Text, nullable=False),
    Column("document", Text, nullable=False),
)

decisions = Table(
    "decisions",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("experiment_id", Integer, nullable=False, index=True),
    Column("document", Text, nullable=False),
    sqlite_autoincrement=True,
)

_EVERY = select(layers.c.layer, layers.c.experiment, layers.c.document)
_SOME = _EVERY.where(among(layers.c.experiment_hash, "hashes"))
_LISTED = 500  # for more experiments than this, reading all rows is quicker


def read_layers(snapshot: Connection, experiments: Collection[str]) -> dict[tuple[str, str], str]:
    """Documents by layer and name, for at least these experiments and the defaults."""
    if len(experiments) > _LISTED:
        rows = snapshot.execute(_EVERY)
    else:
        rows = snapshot.execute(_SOME, {"hashes": [digest(name) for name in (DEFAULTS, *experiments)]})
    return {(layer, name): document for layer, name, document in rows}


def read_layer(snapshot: Connection, layer: str) -> dict[str, str]:
    return {name: document for _, name, document in snapshot.execute(_EVERY.filter_by(layer=layer))}


def write_layer(transaction: Connection, layer: str, documents: Mapping[str, str | None]) -> None:
    """Replace these experiments' documents. None removes one."""
    hashes = {name: digest(name) for name in documents}
    transaction.execute(delete(layers).filter_by(layer=layer).where(layers.c.experiment_hash.in_(hashes.values())))
    rows = [
        {"experiment_hash": hashes[name], "layer": layer, "experiment": name, "document": document}
        for name, document in documents.items()
        if document is not None
    ]
    if rows:
        transaction.execute(insert(layers), rows)


def update_layer(transaction: Connection, layer: str, experiment: str, document: str) -> None:
    """Replace a document if there is one. Unlike `write_layer`, it needs no lock on the experiment."""
    own = update(layers).filter_by(layer=layer, experiment_hash=digest(experiment))
    transaction.execute(own.values(document=document))


def append_decision(transaction: Connection, experiment: int, document: str) -> None:
    """The caller holds the lock on the experiment, so the log's order is the order of the changes."""
    transaction.execute(insert(decisions), {"experiment_id": experiment, "document": document})


def latest_decisions(
    snapshot: Connection, experiment: int | None, limit: int, offset: int = 0
) -> list[tuple[int, str]]:
    """Each with its experiment, the newest first. None stands for every experiment."""
    query = select(decisions.c.experiment_id, decisions.c.document).order_by(decisions.c.id.desc())
    own = query if experiment is None else query.filter_by(experiment_id=experiment)
    return [(number, document) for number, document in snapshot.execute(own.limit(limit).offset(offset))]


def count_decisions(snapshot: Connection, experiment: int) -> int:
    return snapshot.execute(select(func.count(decisions.c.id)).filter_by(experiment_id=experiment)).scalar_one()
