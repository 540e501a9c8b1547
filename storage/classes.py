"""Each model's predictions and labels by class."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, Table, case, select

from storage.aggregates.buckets import OVERALL, Span
from storage.database import Connection, among
from storage.database.tables import class_buckets, class_days, confusions
from storage.ranges import summed, totals


class ClassCounts(NamedTuple):
    predictions: int  # of this class, labelled or not
    labels: int  # examples that are of this class
    labelled: int  # predictions of this class that have a label
    right: int


def _by_class(table: Table, column: ColumnElement[int], *sums: ColumnElement[int]) -> Select[*tuple[Any, ...]]:
    group = table.c.experiment_id, table.c.model, column
    return select(*group, *map(summed, sums)).where(among(table.c.experiment_id, "ids")).group_by(*group)


_SEEN = _by_class(class_days, class_days.c.class_number, class_days.c.predictions, class_days.c.labels)
_SCORED = _by_class(
    confusions,
    confusions.c.prediction,
    confusions.c.n,
    case((confusions.c.label == confusions.c.prediction, confusions.c.n), else_=0),
)


def class_counts(snapshot: Connection, ids: Collection[int]) -> dict[int, dict[int, dict[int, ClassCounts]]]:
    """Over all time, by experiment, model and class. A missing experiment gives an empty dict."""
    found: dict[int, dict[int, dict[int, ClassCounts]]] = defaultdict(dict)
    if seen := snapshot.execute(_SEEN, {"ids": list(ids)}).all() if ids else []:
        scored = {tuple(row[:3]): row[3:] for row in snapshot.execute(_SCORED, {"ids": list(ids)})}
        for experiment, model, number, *own in seen:
            counts = ClassCounts(*own, *scored.get((experiment, model, number), (0, 0)))
            found[experiment].setdefault(model, {})[number] = counts
    return found


def class_counts_within(snapshot: Connection, ids: Collection[int], span: Span) -> Sequence[Any]:
    """Rows of (experiment, segment, model, class, *the fields of `ClassCounts`)."""
    return totals(snapshot, class_buckets, ("model", "class_number"), ids, [OVERALL], span)
