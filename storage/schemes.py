"""An experiment's scheme: the definitions under which it is counted.

The database holds it, and no process's settings, so that every writer counts alike. Each change raises its edition,
which writers check once they hold the experiment's lock. A change that stored states must follow raises its generation
too. A state names the generation under which it is counted, and a recount brings the older ones up to date.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec
from msgspec import Struct
from sqlalchemy import Table, delete, func, insert, select, update

from storage import sheets
from storage.aggregates.buckets import ALL_TIME, MINUTE, OVERALL
from storage.database import Connection, among, tables, upsert
from storage.database.tables import (
    BY_THRESHOLD,
    STATEFUL,
    experiments,
    metric_terms,
    model_buckets,
    schemes,
    sum_buckets,
)
from storage.deltas import COUNT_TABLES
from storage.measures import Accuracy, Cells, Measure, Score, Served, Source

ACCURACY, SERVED = 0, 1  # the numbers of the two measures that every experiment has
# The scopes of a sum: outcomes that have no unit, those that have one, and the units' means.
ALONE, IN_UNIT, UNIT_MEANS = range(3)
_READ = select(schemes).where(among(schemes.c.experiment_id, "ids"))


# These three are stored as JSON, so a new field needs a default, and no name may change.
class Definition(Struct, omit_defaults=True):
    measure: Measure
    since: int = 0  # the generation from which states count in it
    complete_from: int | None = None
    unwanted_from: float | None = None
    source: Source = Source()


class Cut(Struct):
    """How a probability becomes a prediction, from one generation on."""

    since: int
    positive: str | None
    threshold: float
    thresholds: dict[str, float]  # by model
    classes: tuple[int, int]  # the tokens of the positive class, and of "any other"


class Scheme(Struct, omit_defaults=True):
    edition: int = 0
    generation: int = 0
    definitions: dict[int, Definition] = {}
    last_number: int = SERVED
    tokens: dict[str, int] = {}  # of the classes that the definitions name
    metrics: dict[str, int] = {}  # the scores' metrics that settings name, and the numbers of their measures
    positive: str | None = None
    costs: tuple[float, float] | None = None
    cuts: list[Cut] = []
    default_label: str | None = None
    label_delay: float = 0.0
    rescored: int = 0  # the last generation that changed which outcomes are right
    accuracy_from: int | None = None
    has_units: bool = False
    ignored_until: int | None = None  # up to here it was counted by a release that ignored scores and probabilities
    detailed_since: int = 0  # the generation from which states count in the agreement, class and excess buckets

    def numbers(self) -> dict[Measure, int]:
        own = {definition.measure: number for number, definition in self.definitions.items()}
        return {Accuracy(): ACCURACY, Served(): SERVED, **own}


@dataclass(frozen=True, slots=True)
class Counted:
    complete_from: int | None = None  # outcomes before this minute may be missing from its sums
    recounting: bool = False  # stored examples are still being counted into it, so its sums support no verdict
    source: Source = field(default_factory=Source)


@dataclass(frozen=True)
class Counting:
    """What is being counted for one experiment."""

    measures: Mapping[Measure, Counted] = field(default_factory=lambda: {Accuracy(): Counted(), Served(): Counted()})
    has_units: bool = False
    cut: Cut | None = None  # in force, if any event had a probability

    def get(self, measure: Measure) -> Counted | None:
        """None if it is not counted. Without units, any `Cells` is counted whose class is."""
        if isinstance(measure, Cells) and measure not in self.measures and not self.has_units:
            measure = measure.parts[0]
        return self.measures.get(measure)


def counted_measures(snapshot: Connection, ids: Collection[int]) -> dict[int, Counting]:
    found = dict.fromkeys(ids, Counting())
    for row in snapshot.execute(_READ, {"ids": list(ids)}):
        found[row.experiment_id] = _counting(row.document, row.recounted)
    return found


@lru_cache(maxsize=4096)
def _counting(document: bytes, recounted: int) -> Counting:
    scheme = _decode(document)
    is_rescoring = scheme.rescored > recounted
    accuracy = Counted(scheme.accuracy_from, is_rescoring)
    measures: dict[Measure, Counted] = {Accuracy(): accuracy, Served(): accuracy}
    for own in scheme.definitions.values():
        is_moving = own.since > recounted or (is_rescoring and not isinstance(own.measure, Score))
        measures[own.measure] = Counted(own.complete_from, is_moving, own.source)
    return Counting(measures, scheme.has_units, scheme.cuts[-1] if scheme.cuts else None)


def measure_numbers(snapshot: Connection, ids: Collection[int]) -> dict[int, Mapping[Measure, int]]:
    """By experiment. One with no scheme is left out."""
    return {row.experiment_id: _numbers(row.document) for row in snapshot.execute(_READ, {"ids": list(ids)})}


@lru_cache(maxsize=4096)
def _numbers(document: bytes) -> Mapping[Measure, int]:
    return _decode(document).numbers()


def read_schemes(snapshot: Connection, ids: Collection[int]) -> dict[int, Scheme]:
    stored = {row.experiment_id: row.document for row in snapshot.execute(_READ, {"ids": list(ids)})}
    return {experiment: _decode(stored.get(experiment, b"{}")) for experiment in ids}


def save_scheme(transaction: Connection, experiment: int, scheme: Scheme, *, is_new_generation: bool) -> None:
    """Store the next edition. The caller holds the naming lock and the experiment's."""
    scheme.edition += 1
    values: dict[str, object] = {"document": msgspec.json.encode(scheme)}
    if is_new_generation:
        values |= {"cursor": b""} if _has_states(transaction, experiment) else {"recounted": scheme.generation}
    row = upsert(transaction, schemes).values({"experiment_id": experiment, "recounted": 0, **values})
    transaction.execute(row.on_conflict_do_update(index_elements=["experiment_id"], set_=values))
    transaction.execute(update(experiments).filter_by(id=experiment).values(edition=scheme.edition))


def save_terms(transaction: Connection, experiment: int, terms: Iterable[tuple[object, ...]]) -> None:
    """Replace the rows of `metric_terms`, each given without its first column."""
    transaction.execute(delete(metric_terms).filter_by(experiment_id=experiment))
    if rows := [dict(zip(metric_terms.c.keys(), (experiment, *term), strict=True)) for term in terms]:
        transaction.execute(insert(metric_terms), rows)


def recount_cursors(snapshot: Connection) -> dict[int, bytes]:
    """How far each recount that is under way has got."""
    query = select(schemes.c.experiment_id, schemes.c.cursor).where(schemes.c.cursor.is_not(None))
    query = query.join(experiments, experiments.c.id == schemes.c.experiment_id)
    return {number: cursor for number, cursor in snapshot.execute(query.where(experiments.c.name_hash.is_not(None)))}


def move_cursor(transaction: Connection, experiment: int, cursor: bytes | None, generation: int) -> None:
    """None ends the recount."""
    values = {"cursor": cursor} if cursor is not None else {"cursor": None, "recounted": generation}
    transaction.execute(update(schemes).filter_by(experiment_id=experiment).values(values))


def scores_lost_until(transaction: Connection, experiment: int, measures: Collection[int], scope: int) -> int | None:
    """The end of the last minute in which these measures hold something that no state explains."""
    scopes = [UNIT_MEANS] if scope == UNIT_MEANS else [ALONE, IN_UNIT]
    last = _last_bucket(transaction, sum_buckets, experiment, MINUTE, "n", measure=measures, scope=scopes)
    return None if last is None else last + MINUTE


def outcomes_lost_until(transaction: Connection, experiment: int) -> int | None:
    """The same for predictions with a label."""
    last = _last_bucket(transaction, model_buckets, experiment, MINUTE, "successes", "failures")
    return None if last is None else last + MINUTE


def drop_by_threshold(transaction: Connection, experiment: int, models: Collection[int]) -> int | None:
    """Remove what these models' old thresholds made of events that cannot be recounted. Gives the time of its end."""
    last = _last_bucket(transaction, model_buckets, experiment, MINUTE, stateful=[BY_THRESHOLD], model=models)
    if last is None:
        return None
    for table in COUNT_TABLES:
        for column in (table.c[name] for name in ("model", "model_a", "model_b") if name in table.c):
            own = delete(table).filter_by(experiment_id=experiment, stateful=BY_THRESHOLD)
            transaction.execute(own.where(column.in_(models)))
    sheets.drop_by_threshold(transaction, experiment, models)
    return last + MINUTE


def drop_measures(transaction: Connection, experiment: int, numbers: Collection[int]) -> None:
    for table in (sum_buckets, tables.pair_sum_buckets, tables.excess_buckets, tables.sheets):
        transaction.execute(delete(table).filter_by(experiment_id=experiment).where(table.c.measure.in_(numbers)))


def _has_states(transaction: Connection, experiment: int) -> bool:
    examples = _last_bucket(transaction, model_buckets, experiment, ALL_TIME, stateful=[STATEFUL])
    units = _last_bucket(transaction, sum_buckets, experiment, ALL_TIME, stateful=[STATEFUL], measure=[SERVED])
    return examples is not None or units is not None


def _last_bucket(
    transaction: Connection, table: Table, experiment: int, resolution: int, *values: str, **only: Collection[int]
) -> int | None:
    query = select(func.max(table.c.bucket)).filter_by(experiment_id=experiment, resolution=resolution, segment=OVERALL)
    only.setdefault("stateful", [tables.STATELESS, BY_THRESHOLD])
    if values:
        query = query.where(sum((table.c[value] for value in values[1:]), table.c[values[0]] + 0) != 0)
    return transaction.execute(query.where(*(table.c[name].in_(own) for name, own in only.items()))).scalar()


_decode = msgspec.json.Decoder(Scheme).decode
