"""The schema. Times are Unix seconds. Users' names are stored as text, and indexed only by hash or number."""

from hashlib import blake2b

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    CheckConstraint,
    Column,
    DateTime,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

# For those who pass tables around, and write no SQL.
CountTable = Table
StateTable = Table
_EMPTY_HASH = blake2b(digest_size=16)
metadata = MetaData()

# SQLite turns an integer that overflows into a float without a word. Stopping at 2^60 leaves room for sums.
MAX_COUNT = 2**60
_SERIAL = BigInteger().with_variant(Integer, "sqlite")


def digest(name: str) -> bytes:
    """The 128-bit hash under which a user's name or id is indexed."""
    hashed = _EMPTY_HASH.copy()  # twice as quick as making one
    hashed.update(name.encode("utf-8", "surrogatepass"))
    return hashed.digest()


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
    Column("edition", BigInteger, nullable=False, server_default="0"),  # of its scheme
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


def _states(name: str) -> Table:
    return Table(
        name,
        metadata,
        Column("experiment_id", Integer, primary_key=True),
        Column("key", LargeBinary, primary_key=True),
        Column("state", LargeBinary, nullable=False),  # empty for the marker that an event_id leaves
        Column("created", Double, nullable=False),
        Column("updated", Double, nullable=False),
        # Indexing `updated` instead would make every late label rewrite both indexes on PostgreSQL.
        Index(f"{name}_by_age", "created"),
    )


examples, units = _states("examples"), _states("units")

# The values of `stateful`. Rows that stored examples and units explain can be verified. The others hold events without
# an example, and what has expired. Of those, what rests on a threshold is kept apart, to go when the threshold does.
STATELESS, STATEFUL, BY_THRESHOLD = range(3)


def _counts(name: str, keys: list[str], values: list[str]) -> CountTable:
    """A table of counts that add."""
    return Table(
        name,
        metadata,
        Column("experiment_id", Integer, primary_key=True),
        *(Column(key, BigInteger if key == "bucket" else Integer, primary_key=True) for key in keys),
        Column("stateful", Integer, primary_key=True, autoincrement=False),
        *(Column(value, BigInteger, nullable=False) for value in values),
        Column("written", Double, nullable=False),
        CheckConstraint(" AND ".join(f"{value} <= {MAX_COUNT}" for value in values), name=f"{name}_fit"),
        sqlite_with_rowid=False,
    )


_WHEN = ["resolution", "segment", "bucket"]
_OUTCOMES = ["successes", "failures", "unlabelled"]
model_buckets = _counts("model_buckets", [*_WHEN, "model"], [*_OUTCOMES, "unusable", "scores_only"])
pair_buckets = _counts("pair_buckets", [*_WHEN, "model_a", "model_b"], ["both_right", "only_a", "only_b", "neither"])
class_days = _counts("class_days", ["model", "bucket", "class_number"], ["predictions", "labels"])
confusions = _counts("confusions", ["model", "label", "prediction"], ["n"])
unmatched_labels = _counts("unmatched_labels", [], ["n"])
bin_buckets = _counts("bin_buckets", [*_WHEN, "model", "bin"], _OUTCOMES)
# These two are not split by segment.
agreement_buckets = _counts(
    "agreement_buckets",
    [*_WHEN, "model_a", "model_b"],
    ["same_labelled", "same_unlabelled", "differing_labelled", "differing_unlabelled"],
)
class_buckets = _counts(
    "class_buckets", [*_WHEN, "model", "class_number"], ["predictions", "labels", "labelled", "successes"]
)

# Each outcome's square and cube are cut into digits of 16 bits, whose sums cannot overflow before the others do.
_POWERS = ["squares_0", "squares_1", "cubes_0", "cubes_1", "cubes_2"]
_SERIES = ["measure", "scope", *_WHEN]
sum_buckets = _counts("sum_buckets", [*_SERIES, "model"], ["n", "total", *_POWERS, "clipped"])
pair_sum_buckets = _counts(
    "pair_sum_buckets", [*_SERIES, "model_a", "model_b"], ["n", "difference", *_POWERS, "total_a"]
)
# The steps by which scores lay outside their range, in two digits, lowest first.
excess_buckets = _counts("excess_buckets", [*_SERIES, "model"], ["below_0", "below_1", "above_0", "above_1"])

sheets = Table(
    "sheets",
    metadata,
    *(
        Column(key, BigInteger if key == "bucket" else Integer, primary_key=True)
        for key in ("experiment_id", "kind", *_SERIES, "stateful")
    ),
    Column("written", Double, nullable=False),
    Column("lines", LargeBinary, nullable=False),  # empty once all that it held has been taken back
)

schemes = Table(
    "schemes",
    metadata,
    Column("experiment_id", Integer, primary_key=True, autoincrement=False),
    Column("document", LargeBinary, nullable=False),
    Column("recounted", Integer, nullable=False),  # the generation that every stored state has reached
    Column("cursor", LargeBinary),  # how far the recount has got; null while there is none
)

# What the view `metric_values` is made from. Over a metric's rows, with the n and the total of each row's measure:
# value = sum(above_n * n + above_total * total) / sum(below_n * n + below_total * total)
metric_terms = Table(
    "metric_terms",
    metadata,
    Column("experiment_id", Integer, primary_key=True),
    Column("metric", Integer, primary_key=True),
    Column("measure", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("lacks_range", Integer, nullable=False),  # 1 where a clipped score would make the value meaningless
    *(Column(f"{part}_{of}", Double, nullable=False) for part in ("above", "below", "count") for of in ("n", "total")),
)

due_examples = Table(
    "due_examples",
    metadata,
    Column("id", _SERIAL, primary_key=True),
    Column("experiment_id", Integer, nullable=False),
    Column("due", Double, nullable=False, index=True),  # when these get the default label, unless they have their own
    Column("examples", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

kept_examples = Table(
    "kept_examples",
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
