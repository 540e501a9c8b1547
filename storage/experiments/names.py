"""Experiments, and the numbers that stand for their models, segments and classes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Set
from typing import NamedTuple

from sqlalchemy import bindparam, func, insert, select

from storage.database import Connection, among, is_postgres
from storage.database.tables import digest, experiments, names

MODEL, SEGMENT, CLASS = "model", "segment", "class"
POOLED = "pooled"  # marks a segment key, or with an empty key the classes, as having overflowed
OTHER = "__other__"
NO_ANSWER, OTHER_CLASS = 0, 1  # class numbers that have no row
_NAMING_LOCK = 0x62657461_00000002


class Experiment(NamedTuple):
    id: int
    name: str
    created: float
    updated: float
    version: int
    stale_from: int | None
    minutes_from: int | None
    hours_from: int | None


class Name(NamedTuple):
    kind: str
    number: int
    key: str
    value: str


_LIVE = select(*(experiments.c[field] for field in Experiment._fields)).where(experiments.c.name_hash.is_not(None))
_BY_NAME = _LIVE.where(experiments.c.name_hash == bindparam("hash"))
_NAMES = select(names).where(among(names.c.experiment_id, "ids"), among(names.c.kind, "kinds")).order_by(names.c.number)


def all_experiments(snapshot: Connection, ids: Collection[int] | None = None) -> list[Experiment]:
    query = _LIVE if ids is None else _LIVE.where(experiments.c.id.in_(ids))
    return [Experiment(*row) for row in snapshot.execute(query.order_by(experiments.c.id))]


def find_experiment(snapshot: Connection, name: str) -> Experiment | None:
    row = snapshot.execute(_BY_NAME, {"hash": digest(name)}).first()
    return Experiment(*row) if row else None


def find_experiments(snapshot: Connection, wanted: Set[str]) -> list[Experiment]:
    if len(wanted) > 100:
        return [experiment for experiment in all_experiments(snapshot) if experiment.name in wanted]
    return [experiment for name in wanted if (experiment := find_experiment(snapshot, name))]


def count_experiments(snapshot: Connection) -> int:
    return snapshot.execute(select(func.count(experiments.c.name_hash))).scalar_one()


def read_names(snapshot: Connection, ids: Collection[int], *kinds: str) -> dict[int, list[Name]]:
    """Each experiment's names of the given kinds, in order of first appearance."""
    found: dict[int, list[Name]] = defaultdict(list)
    for experiment, *name in snapshot.execute(_NAMES, {"ids": list(ids), "kinds": kinds}):
        found[experiment].append(Name(*name))
    return found


def class_names(snapshot: Connection, experiment: int) -> dict[int, str]:
    """Classes by number. The empty name is a prediction that gave no answer."""
    stored = {name.number: name.value for name in read_names(snapshot, [experiment], CLASS)[experiment]}
    return {NO_ANSWER: "", OTHER_CLASS: OTHER, **stored}


def segment_counts(snapshot: Connection, ids: Collection[int]) -> dict[int, int]:
    """How many segments each experiment has. One with none is left out."""
    query = select(names.c.experiment_id, func.count()).where(names.c.experiment_id.in_(ids), names.c.kind == SEGMENT)
    return {experiment: n for experiment, n in snapshot.execute(query.group_by(names.c.experiment_id))}


def lock_names(transaction: Connection) -> None:
    """Be the only transaction that adds names, so that numbers are unique and limits exact."""
    if is_postgres(transaction):
        transaction.execute(select(func.pg_advisory_xact_lock(_NAMING_LOCK)))


def add_experiment(transaction: Connection, name: str, now: float) -> int:
    values = {"name_hash": digest(name), "name": name, "created": now, "updated": now}
    return int(transaction.execute(insert(experiments).returning(experiments.c.id), values).scalar_one())


def add_names(transaction: Connection, experiment: int, added: Iterable[Name]) -> None:
    if rows := [{"experiment_id": experiment, **name._asdict()} for name in added]:
        transaction.execute(insert(names), rows)
