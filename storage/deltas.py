"""Adding to the stored counts."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from sqlalchemy import BigInteger, Double, Table, bindparam, case, func, select, update

from storage import sheets
from storage.database import Connection, among, is_postgres, tables
from storage.errors import Conflict

COUNT_TABLES = (
    tables.model_buckets,
    tables.pair_buckets,
    tables.class_days,
    tables.confusions,
    tables.unmatched_labels,
    tables.bin_buckets,
    tables.sum_buckets,
    tables.pair_sum_buckets,
    tables.agreement_buckets,
    tables.class_buckets,
    tables.excess_buckets,
)

Rows = dict[tuple[int, ...], list[int]]

_EXPERIMENT, _MINUTE = tables.experiments.c, bindparam("minute", type_=BigInteger)
_LIVE = select(*_EXPERIMENT["id", "edition"]).where(among(_EXPERIMENT.id, "ids"), _EXPERIMENT.name_hash.is_not(None))
_LOCK = _LIVE.order_by(_EXPERIMENT.id).with_for_update(key_share=True)
_TOUCH = (
    update(tables.experiments)
    .where(among(_EXPERIMENT.id, "ids"))
    .values(
        version=_EXPERIMENT.version + 1,
        updated=func.coalesce(bindparam("now", type_=Double), _EXPERIMENT.updated),
        stale_from=case(
            (_EXPERIMENT.stale_from > _MINUTE, _MINUTE), else_=func.coalesce(_EXPERIMENT.stale_from, _MINUTE)
        ),
    )
)


@cache
def key_columns(table: Table) -> list[str]:
    return [column.name for column in table.primary_key]


@cache
def value_columns(table: Table) -> list[str]:
    return [column.name for column in table.c if not column.primary_key and column.name != "written"]


class Deltas:
    """Changes to the count tables: for each, a row's primary key and what to add to its values."""

    def __init__(self) -> None:
        self.rows: dict[Table, Rows] = {
            table: defaultdict(([0] * len(value_columns(table))).copy) for table in COUNT_TABLES
        }
        self.sheets: sheets.Additions = defaultdict(list)
        self.earliest: dict[int, int] = {}  # by experiment, the first minute whose outcomes change


def touch_experiments(transaction: Connection, earliest: Mapping[int, int | None], now: float | None) -> dict[int, int]:
    """Lock the experiments, mark them as changed, and void their checkpoints past the given times.

    Every writer of an experiment's counts passes through here first, so count rows never deadlock.
    `now` is None for a change that no event caused. Returns the edition of each experiment's scheme.
    """
    if not earliest:
        return {}
    editions = {experiment: edition for experiment, edition in transaction.execute(_LOCK, {"ids": list(earliest)})}
    if len(editions) < len(earliest):
        raise Conflict("an experiment was deleted while its events were being counted")
    by_minute = defaultdict(list)
    for experiment, minute in earliest.items():
        by_minute[minute].append(experiment)
    for minute, ids in by_minute.items():
        transaction.execute(_TOUCH, {"ids": ids, "minute": minute, "now": now})
    return editions


def add_deltas(transaction: Connection, deltas: Deltas, written: float) -> None:
    """Move them into the counts. The caller holds the lock on their experiments."""
    sheets.add_to_sheets(transaction, deltas.sheets, written)
    deltas.sheets.clear()
    for table, changes in deltas.rows.items():
        rows = sorted((*key, *values) for key, values in changes.items() if any(values))
        changes.clear()
        if not rows:
            continue
        if is_postgres(transaction):
            # An array literal per column: several times quicker than having the driver adapt each value.
            arrays = ["{" + ",".join(map(str, column)) + "}" for column in zip(*rows, strict=True)]
            transaction.exec_driver_sql(_statement(table, postgres=True), (written, *arrays))
        else:
            transaction.exec_driver_sql(_statement(table, postgres=False), [(written, *row) for row in rows])


@cache
def _statement(table: Table, *, postgres: bool) -> str:
    columns = key_columns(table) + value_columns(table)
    if postgres:
        source, latest = f"SELECT %s, * FROM unnest({', '.join(['%s::bigint[]'] * len(columns))})", "GREATEST"
    else:
        source, latest = f"VALUES (?{', ?' * len(columns)})", "MAX"
    sums = ", ".join(f"{value} = old.{value} + excluded.{value}" for value in value_columns(table))
    return (
        f"INSERT INTO {table.name} AS old (written, {', '.join(columns)}) {source} "
        f"ON CONFLICT ({', '.join(key_columns(table))}) "
        f"DO UPDATE SET {sums}, written = {latest}(old.written, excluded.written)"
    )
