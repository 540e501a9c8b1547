"""Each model's totals as plain columns, for the SQL views and to tell when it was active."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import delete, exists, func, insert, select, text, update

from storage.database import Connection, among
from storage.database.tables import metric_terms, suspensions, totals


class Total(NamedTuple):
    experiment_id: int
    statistic: int
    model: int
    origin: int
    n: int
    total: float
    clipped: int
    last_day: int  # in event time
    written: float


class Activity(NamedTuple):
    arrival: float  # when an event last changed the model's counts
    day: int  # the last day, in event time, on which it has any


_SUMS = (f"{name} = old.{name} + excluded.{name}" for name in ("n", "total", "clipped"))
_LATEST = (
    f"{name} = CASE WHEN excluded.{name} > old.{name} THEN excluded.{name} ELSE old.{name} END"
    for name in ("last_day", "written")
)
_ADD = text(
    f"INSERT INTO totals AS old ({', '.join(Total._fields)}) VALUES (:{', :'.join(Total._fields)}) "
    f"ON CONFLICT (experiment_id, statistic, model, origin) DO UPDATE SET {', '.join([*_SUMS, *_LATEST])}"
)
_ACTIVITY = (
    select(*totals.c["experiment_id", "model"], func.max(totals.c.written), func.max(totals.c.last_day))
    .where(among(totals.c.experiment_id, "ids"), totals.c.statistic == 0)
    .group_by(*totals.c["experiment_id", "model"])
)


def add_totals(transaction: Connection, added: Sequence[Total]) -> None:
    """The caller holds the lock on their experiments."""
    if added:
        transaction.execute(_ADD, [one._asdict() for one in added])


def correct_totals(transaction: Connection, exact: Iterable[Total]) -> None:
    """Replace only the sums of these rows."""
    for one in exact:
        key = {name: getattr(one, name) for name in totals.primary_key.c.keys()}  # noqa: SIM118 (no dict)
        transaction.execute(update(totals).filter_by(**key).values(total=one.total))


def read_activity(snapshot: Connection, ids: Collection[int]) -> dict[int, dict[int, Activity]]:
    """By experiment, then model. A missing key gives an empty dict."""
    found: dict[int, dict[int, Activity]] = defaultdict(dict)
    for experiment, model, *own in snapshot.execute(_ACTIVITY, {"ids": list(ids)}) if ids else ():
        found[experiment][model] = Activity(*own)
    return found


def read_sizes(snapshot: Connection, experiment: int) -> dict[tuple[int, int], int]:
    """How many outcomes are counted, by statistic and model."""
    group = totals.c["statistic", "model"]
    query = select(*group, func.sum(totals.c.n)).filter_by(experiment_id=experiment).group_by(*group)
    query = query.where(~exists().where(*(column == totals.c[column.name] for column in suspensions.c)))
    return {(row.statistic, row.model): int(row[-1]) for row in snapshot.execute(query)}


def replace_terms(transaction: Connection, experiment: int, terms: Iterable[tuple[object, ...]]) -> None:
    """Each is a row of `metric_terms` without its first column."""
    transaction.execute(delete(metric_terms).filter_by(experiment_id=experiment))
    if rows := [dict(zip(metric_terms.c.keys(), (experiment, *term), strict=True)) for term in terms]:
        transaction.execute(insert(metric_terms), rows)


def replace_suspensions(transaction: Connection, experiment: int, suspended: Iterable[tuple[int, int]]) -> None:
    """Leave the counts of each (origin, model) out of every figure, and no others."""
    transaction.execute(delete(suspensions).filter_by(experiment_id=experiment))
    if rows := [{"experiment_id": experiment, "origin": origin, "model": model} for origin, model in suspended]:
        transaction.execute(insert(suspensions), rows)
