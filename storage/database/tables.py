"""The schema. Times are Unix seconds. Users' names are stored as text, and indexed only by hash or number."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

_EMPTY_HASH = blake2b(digest_size=16)
metadata = MetaData()
_SERIAL = BigInteger().with_variant(Integer, "sqlite")


def digest(name: str) -> bytes:
    """The 128-bit hash under which a user's name or id is indexed."""
    return blake2b(name.encode("utf-8", "surrogatepass"), digest_size=16).digest()


def digests(names: Iterable[str], size: int) -> NDArray[np.void]:
    """The first bytes of the `digest` of each. They have been checked, so none holds a lone surrogate."""
    found, empty = bytearray(), _EMPTY_HASH.copy  # twice as quick as making one
    for name in names:
        hashed = empty()
        hashed.update(name.encode())
        found += hashed.digest()
    return np.ndarray(len(found) // 16, f"V{size}", found, strides=16).copy()


meta = Table(
    "meta",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

commits = Table(
    "commits",
    metadata,
    Column("number", _SERIAL, primary_key=True),
    Column("token", BigInteger, nullable=False),
    Column("made", Double, nullable=False),
)

experiments = Table(
    "experiments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name_hash", LargeBinary, unique=True),  # null from the moment of deletion until the rows are purged
    Column("name", Text, nullable=False),
    Column("created", Double, nullable=False),
    Column("updated", Double, nullable=False),
    Column("version", BigInteger, nullable=False, server_default="0"),  # rises with every change to its counts
    Column("stale_from", BigInteger),  # checkpoints past this time predate a late event
    Column("checkpoint_epoch", BigInteger, nullable=False, server_default="0"),
    Column("minutes_from", BigInteger),  # some minute buckets before this time have expired
    Column("hours_from", BigInteger),  # the same for hour buckets
    Column("edition", BigInteger, nullable=False, server_default="0"),  # of its definitions
    sqlite_autoincrement=True,  # other processes cache ids, so one is never used twice
)

names = Table(
    "names",
    metadata,
    Column("experiment_id", Integer, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("number", Integer, primary_key=True),  # in order of first appearance
    Column("key", Text, nullable=False),  # a segment's key; empty for the other kinds
    Column("value", Text, nullable=False),
    sqlite_with_rowid=False,
)


def _states(name: str, *more: Column[int] | Index) -> Table:
    return Table(
        name,
        metadata,
        Column("experiment_id", Integer, primary_key=True),
        Column("created", Integer, nullable=False),  # these two count seconds from 2030
        Column("updated", Integer, nullable=False),
        Column("key", LargeBinary, primary_key=True),
        Column("state", LargeBinary, nullable=False),
        # Indexing `updated` instead would make every late label rewrite both indexes on PostgreSQL.
        Index(f"{name}_by_creation", "created"),
        *more,
    )


# True of every unit. Only a query that says so gets the index, which PostgreSQL would otherwise scan to find a key.
ANY_HOUR = text("last_hour > -20000000")
examples = _states("example_states")
units = _states(
    "unit_states",
    Column("last_hour", Integer, nullable=False),  # of its latest event, counted from 1970
    Index("unit_states_by_last_hour", "experiment_id", "last_hour", postgresql_where=ANY_HOUR),
)

aggregates = Table(
    "aggregates",
    metadata,
    *(
        Column(key, Integer, primary_key=True)
        for key in ("experiment_id", "resolution", "statistic", "part", "segment")
    ),
    Column("bucket", BigInteger, primary_key=True),
    Column("origin", Integer, primary_key=True),
    Column("width", Integer, nullable=False),
    Column("written", Double, nullable=False),
    Column("cells", LargeBinary, nullable=False),  # empty once all that it held has been taken back
)

totals = Table(
    "totals",
    metadata,
    *(Column(key, Integer, primary_key=True) for key in ("experiment_id", "statistic", "model", "origin")),
    Column("n", BigInteger, nullable=False),
    Column("total", Double, nullable=False),
    Column("clipped", BigInteger, nullable=False),
    Column("last_day", BigInteger, nullable=False),
    Column("written", Double, nullable=False),
)

# Counts that a threshold decided, of a model that now has another. They count again if it gets that one back.
suspensions = Table(
    "suspensions", metadata, *(Column(key, Integer, primary_key=True) for key in ("experiment_id", "origin", "model"))
)

definitions = Table(
    "definitions",
    metadata,
    Column("experiment_id", Integer, primary_key=True, autoincrement=False),
    Column("document", LargeBinary, nullable=False),
    Column("recounted", Integer, nullable=False),
    Column("cursor", LargeBinary),  # how far the recount has got; null while there is none
)

# What the view `metric_values` is made from. Over a metric's rows, with the n and the total of each row's statistic:
# value = sum(above_n * n + above_total * total) / sum(below_n * n + below_total * total)
metric_terms = Table(
    "metric_terms",
    metadata,
    Column("experiment_id", Integer, primary_key=True),
    Column("metric", Integer, primary_key=True),
    Column("statistic", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("lacks_range", Integer, nullable=False),  # 1 where a clipped score would make the value meaningless
    *(Column(f"{part}_{of}", Double, nullable=False) for part in ("above", "below", "count") for of in ("n", "total")),
)

label_deadlines = Table(
    "label_deadlines",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("experiment_id", Integer, nullable=False),
    Column("due", Double, nullable=False, index=True),  # when these get the default label, unless they have their own
    Column("examples", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

failure_samples = Table(
    "failure_samples",
    metadata,
    Column("experiment_id", Integer, primary_key=True),
    Column("model", Integer, primary_key=True),
    Column("lists", LargeBinary, nullable=False),
)

notices = Table(
    "notices",
    metadata,
    Column("experiment_id", Integer, primary_key=True),
    Column("code", Text, primary_key=True),
    Column("subject_hash", LargeBinary, primary_key=True),
    Column("subject", Text, nullable=False),
    Column("n", BigInteger, nullable=False),
    Column("updated", Double, nullable=False),
    Column("latest", Double),  # the time of the latest event that it counts, where that is recorded
)

checkpoints = Table(
    "checkpoints",
    metadata,
    Column("experiment_id", Integer, primary_key=True),
    Column("scope", Text, primary_key=True),
    Column("until", BigInteger, primary_key=True),
    Column("state", LargeBinary, nullable=False),
)

positions = Table(
    "positions",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("source", Text, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("detail", JSON(none_as_null=True)),
    Column("experiment_hash", LargeBinary),  # set where the position should be deleted with an experiment
    Column("updated", Double, nullable=False),
)

partitions = Table(
    "partitions",
    metadata,
    Column("topic", Text, primary_key=True),
    Column("partition", Integer, primary_key=True),
    Column("position", BigInteger, nullable=False),
    Column("lag", BigInteger, nullable=False),
    Column("updated", Double, nullable=False),
)

gaps = Table(
    "gaps",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("topic", Text, nullable=False),
    Column("partition", Integer, nullable=False),
    Column("lost", BigInteger),
    Column("message", Text, nullable=False),
    Column("created", Double, nullable=False),
    sqlite_autoincrement=True,
)

requests = Table(
    "requests",
    metadata,
    Column("key_hash", LargeBinary, primary_key=True),
    Column("body_hash", LargeBinary, nullable=False),
    Column("answer", LargeBinary),
    Column("created", Double, nullable=False, index=True),
)

rejects = Table(
    "rejects",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("origin", Text, nullable=False),
    Column("reason", Text, nullable=False),
    Column("payload", LargeBinary, nullable=False),
    Column("default_time", Double, nullable=False),
    Column("default_experiment", Text, nullable=False),
    Column("context", JSON(none_as_null=True)),
    Column("size", BigInteger, nullable=False),
    Column("created", Double, nullable=False, index=True),
    Column("unusable", LargeBinary),  # what it adds to a model's `unusable`
    Column("awaits", LargeBinary, index=True),  # the hash of that model, until it has a usable event
    Column("experiment", Text),  # null where the event does not tell, or release 0.2.0 or earlier stored it
    sqlite_autoincrement=True,
)

counters = Table(
    "counters",
    metadata,
    Column("name", Text, primary_key=True),
    Column("minute", BigInteger, primary_key=True),  # -1 holds the running total
    Column("n", BigInteger, nullable=False),
)

leases = Table(
    "leases",
    metadata,
    Column("name", Text, primary_key=True),
    Column("holder", Text, nullable=False),
    Column("epoch", BigInteger, nullable=False),
    Column("expires", Double, nullable=False),
)

results = Table(
    "results",
    metadata,
    Column("experiment_hash", LargeBinary, primary_key=True),
    Column("period", Text, primary_key=True),
    Column("experiment", Text, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("fingerprint", LargeBinary),
    Column("document", LargeBinary),  # null is a tombstone
    Column("sent", Boolean, nullable=False, index=True),
    Column("published", Double, nullable=False),
)

comparisons = Table(
    "comparisons",
    metadata,
    Column("experiment", Text, nullable=False),
    Column("period", Text, nullable=False),
    Column("baseline", Text, nullable=False),
    Column("challenger", Text, nullable=False),
    Column("confidence", Double, nullable=False),
    Column("paired_confidence", Double),
    Column("verdict", Text),
    Column("as_of", DateTime(timezone=True), nullable=False),
    Column("experiment_hash", LargeBinary, nullable=False),
    Column("challenger_number", Integer, nullable=False),
    Index("comparisons_by_experiment", "experiment_hash", "period", "challenger_number", unique=True),
)
