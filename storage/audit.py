"""The stored counts, in the forms that verification holds against each other."""

from collections import defaultdict

from sqlalchemy import Table, func, select

from storage.database import Connection
from storage.database.tables import STATEFUL
from storage.deltas import Rows, key_columns, value_columns


def stateful_rows(snapshot: Connection, table: Table, experiment: int) -> Rows:
    """The rows that must equal the sum of the stored examples' contributions."""
    keys = key_columns(table)
    query = select(*table.c[*keys, *value_columns(table)]).filter_by(experiment_id=experiment, stateful=STATEFUL)
    return {tuple(row[: len(keys)]): list(row[len(keys) :]) for row in snapshot.execute(query)}


def series_columns(table: Table) -> list[str]:
    """The keys that a bucketed table's counts have at every resolution."""
    return [key for key in key_columns(table) if key not in {"experiment_id", "resolution", "bucket", "stateful"}]


def sums_by_resolution(
    snapshot: Connection, table: Table, experiment: int
) -> dict[tuple[int, ...], dict[int, list[int]]]:
    """By the values of `series_columns`, then resolution: the sums over all buckets."""
    group = table.c["resolution", *series_columns(table)]
    query = select(*group, *(func.sum(table.c[value]) for value in value_columns(table)))
    found: dict[tuple[int, ...], dict[int, list[int]]] = defaultdict(dict)
    for row in snapshot.execute(query.where(table.c.experiment_id == experiment).group_by(*group)):
        found[tuple(row[1 : len(group)])][row[0]] = list(map(int, row[len(group) :]))
    return found
