"""Reading counts back. No query here touches an example.

Most functions take many experiments at once, because the publisher reads a thousand of them every few seconds.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import BigInteger, ColumnElement, CursorResult, Select, Table, bindparam, cast, func, select, union_all

from storage.buckets import OVERALL, Span, cover
from storage.database import Connection, among
from storage.deltas import value_columns
from storage.tables import class_days, confusions, model_buckets, pair_buckets, unmatched_labels

Series = NDArray[np.int64]
NO_ROWS: Series = np.empty((0, 4), dtype=np.int64)  # of `model_series`
_RUN = "resolution", "start", "end"
_UNMATCHED = select(unmatched_labels).where(among(unmatched_labels.c.experiment_id, "ids"))


@dataclass(frozen=True, slots=True)
class Counts:
    """One model's outcomes. `pending` predictions wait for a label; `expired` ones never got it."""

    successes: int = 0
    failures: int = 0
    pending: int = 0
    expired: int = 0
    unusable: int = 0  # rejected events that named the model
    scores_only: int = 0  # answers that have scores, and no outcome

    @property
    def scored(self) -> int:
        return self.successes + self.failures


@dataclass(frozen=True, slots=True)
class PairCounts:
    """Which of two models was right, on the examples that both scored."""

    both: int = 0
    baseline_only: int = 0
    challenger_only: int = 0
    neither: int = 0

    @property
    def total(self) -> int:
        return self.both + self.baseline_only + self.challenger_only + self.neither


class Pairs(dict[tuple[int, int], PairCounts]):
    """2x2 tables, each stored once with the lower model number as its baseline."""

    def between(self, baseline: int, challenger: int) -> PairCounts:
        if baseline < challenger:
            return self.get((baseline, challenger), PairCounts())
        stored = self.get((challenger, baseline), PairCounts())
        return PairCounts(stored.both, stored.challenger_only, stored.baseline_only, stored.neither)


def model_counts(
    snapshot: Connection, ids: Collection[int], segments: Collection[int] = (OVERALL,), span: Span | None = None
) -> dict[tuple[int, int], dict[int, Counts]]:
    """Counts by (experiment, segment), then by model. A missing key gives an empty dict."""
    found: dict[tuple[int, int], dict[int, Counts]] = defaultdict(dict)
    rows = _totals(snapshot, model_buckets, ("model", "stateful"), ids, segments, span or Span())
    for experiment, segment, model, stateful, right, wrong, unlabelled in rows:
        models = found[experiment, segment]
        old = models.get(model) or Counts()
        pending, expired = (unlabelled, old.expired) if stateful else (old.pending, unlabelled)
        models[model] = Counts(old.successes + right, old.failures + wrong, pending, expired)
    return found


def pair_counts(
    snapshot: Connection, ids: Collection[int], segments: Collection[int] = (OVERALL,), span: Span | None = None
) -> dict[tuple[int, int], Pairs]:
    """2x2 tables by (experiment, segment). A missing key gives empty `Pairs`."""
    found: dict[tuple[int, int], Pairs] = defaultdict(Pairs)
    for experiment, segment, a, b, *cells in _totals(
        snapshot, pair_buckets, ("model_a", "model_b"), ids, segments, span or Span()
    ):
        found[experiment, segment][a, b] = PairCounts(*cells)
    return found


def model_series(
    snapshot: Connection, ids: Collection[int], segments: Collection[int], resolution: int, span: Span
) -> dict[tuple[int, int], dict[int, Series]]:
    """By (experiment, segment), then model: rows of (bucket, successes, failures, unlabelled), oldest first.

    Buckets that hold nothing are left out.
    """
    found: dict[tuple[int, int], dict[int, Series]] = defaultdict(dict)
    result = snapshot.execute(_series_query(model_buckets, "model"), _parameters(ids, segments, (resolution, *span)))
    for (experiment, segment, model), rows in _grouped(result, 3).items():
        found[experiment, segment][model] = rows
    return found


def pair_series(
    snapshot: Connection, experiment: int, baseline: int, segments: Collection[int], resolution: int, span: Span
) -> dict[tuple[int, int], Series]:
    """By (segment, challenger): rows of (bucket, both, baseline only, challenger only, neither), oldest first."""
    query = _series_query(pair_buckets, "model_a", "model_b")
    query = query.where((pair_buckets.c.model_a == baseline) | (pair_buckets.c.model_b == baseline))
    result = snapshot.execute(query, _parameters([experiment], segments, (resolution, *span)))
    return {
        (segment, b if a == baseline else a): rows if a == baseline else rows[:, [0, 1, 3, 2, 4]]
        for (_, segment, a, b), rows in _grouped(result, 4).items()
    }


def confusion_counts(snapshot: Connection, experiment: int, model: int) -> dict[tuple[int, int], int]:
    """All-time counts by (label, prediction), as class numbers."""
    cell = (confusions.c.label, confusions.c.prediction)
    query = select(*cell, _sum(confusions.c.n)).where(
        confusions.c.experiment_id == experiment, confusions.c.model == model
    )
    return {(label, prediction): n for label, prediction, n in snapshot.execute(query.group_by(*cell)) if n}


def class_series(snapshot: Connection, experiment: int, model: int, span: Span) -> Series:
    """Rows of (day, class number, predictions, labels), oldest first. Predictions count before they are labelled."""
    column = class_days.c
    cell = (column.bucket, column.class_number)
    query = select(*cell, _sum(column.predictions), _sum(column.labels)).group_by(*cell).order_by(*cell)
    query = query.where(
        column.experiment_id == experiment, column.model == model, column.bucket.between(span.start, span.end - 1)
    )
    return np.array([tuple(row) for row in snapshot.execute(query)], dtype=np.int64).reshape(-1, 4)


def unmatched_label_counts(snapshot: Connection, ids: Collection[int]) -> dict[tuple[int, bool], int]:
    """Labels without a prediction, by (experiment, whether they still wait for one)."""
    rows = snapshot.execute(_UNMATCHED, {"ids": list(ids)})
    return {(experiment, bool(waiting)): n for experiment, waiting, n, _ in rows}


def _sum(column: ColumnElement[int]) -> ColumnElement[int]:
    return cast(func.sum(column), BigInteger)


def _run(table: Table, number: int) -> list[ColumnElement[bool]]:
    column = table.c
    return [
        among(column.experiment_id, "ids"),
        column.resolution == bindparam(f"resolution{number}"),
        among(column.segment, "segments"),
        column.bucket >= bindparam(f"start{number}"),
        column.bucket < bindparam(f"end{number}"),
    ]


def _parameters(ids: Collection[int], segments: Collection[int], *runs: tuple[int, int, int]) -> dict[str, object]:
    edges = {f"{name}{i}": value for i, run in enumerate(runs) for name, value in zip(_RUN, run, strict=True)}
    return {"ids": list(ids), "segments": list(segments), **edges}


def _totals(
    snapshot: Connection,
    table: Table,
    keys: tuple[str, ...],
    ids: Collection[int],
    segments: Collection[int],
    span: Span,
) -> Sequence[Any]:
    runs = cover(span)
    if not runs or not ids:
        return []
    return snapshot.execute(_totals_query(table, keys, len(runs)), _parameters(ids, segments, *runs)).all()


@cache
def _totals_query(table: Table, keys: tuple[str, ...], runs: int) -> Select[Any]:
    keys, values = ("experiment_id", "segment", *keys), value_columns(table)
    # One select per run, since an OR of ranges would not use the primary key.
    rows = union_all(*(select(*table.c[*keys, *values]).where(*_run(table, i)) for i in range(runs))).subquery().c
    return select(*rows[*keys], *map(_sum, rows[*values])).group_by(*rows[*keys])


@cache
def _series_query(table: Table, *keys: str) -> Select[Any]:
    group = list(table.c["experiment_id", "segment", *keys, "bucket"])
    query = select(*group, *(_sum(table.c[value]) for value in value_columns(table)))
    return query.where(*_run(table, 0)).group_by(*group).order_by(*group)


def _grouped(result: CursorResult[Any], width: int) -> dict[tuple[int, ...], Series]:
    rows = result.cursor.fetchall()
    table = np.array(rows, dtype=np.int64)
    found, start = {}, 0
    for key, members in groupby(row[:width] for row in rows):
        end = start + sum(1 for _ in members)
        series = table[start:end, width:]
        found[key], start = series[series[:, 1:].any(axis=1)], end
    return found
