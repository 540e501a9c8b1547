"""Reading counts back. No query here touches an example.

Most functions take many experiments at once, because the publisher reads a thousand of them every few seconds.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select

from storage.aggregates.buckets import OVERALL, Span
from storage.database import Connection, among
from storage.database.tables import (
    STATEFUL,
    agreement_buckets,
    class_days,
    confusions,
    model_buckets,
    pair_buckets,
    unmatched_labels,
)
from storage.ranges import PAIR, series, summed, totals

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

    @property
    def is_never_right(self) -> bool:
        return bool(self.failures) and not self.successes

    @property
    def unlabelled(self) -> int:
        return self.pending + self.expired

    @property
    def answered(self) -> int:
        """Every event that was counted, with or without an outcome."""
        return self.scored + self.pending + self.expired + self.scores_only


_NONE = Counts()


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
    rows = totals(snapshot, model_buckets, ("model", "stateful"), ids, segments, span or Span())
    for experiment, segment, model, stateful, right, wrong, unlabelled, unusable, scores_only in rows:
        models = found[experiment, segment]
        old = models.get(model) or _NONE
        models[model] = Counts(
            old.successes + right,
            old.failures + wrong,
            old.pending + unlabelled * (stateful == STATEFUL),
            old.expired + unlabelled * (stateful != STATEFUL),
            old.unusable + unusable,
            old.scores_only + scores_only,
        )
    return found


def pair_counts(
    snapshot: Connection, ids: Collection[int], segments: Collection[int] = (OVERALL,), span: Span | None = None
) -> dict[tuple[int, int], Pairs]:
    """2x2 tables by (experiment, segment). A missing key gives empty `Pairs`."""
    found: dict[tuple[int, int], Pairs] = defaultdict(Pairs)
    for experiment, segment, a, b, *cells in totals(snapshot, pair_buckets, PAIR, ids, segments, span or Span()):
        found[experiment, segment][a, b] = PairCounts(*cells)
    return found


def agreement_counts(snapshot: Connection, ids: Collection[int], span: Span) -> Sequence[Any]:
    """Rows of (experiment, segment, the lower model, the higher, *the values of `agreement_buckets`)."""
    return totals(snapshot, agreement_buckets, PAIR, ids, [OVERALL], span)


def model_series(
    snapshot: Connection, ids: Collection[int], segments: Collection[int], resolution: int, span: Span
) -> dict[tuple[int, int], dict[int, Series]]:
    """By (experiment, segment), then model: rows of (bucket, successes, failures, unlabelled, unusable, scores only).

    The oldest comes first. Buckets that hold nothing are left out.
    """
    found: dict[tuple[int, int], dict[int, Series]] = defaultdict(dict)
    stored = series(snapshot, model_buckets, ("model",), ids, segments, resolution, span)
    for (experiment, segment, model), rows in stored.items():
        found[experiment, segment][model] = rows
    return found


def pair_series(
    snapshot: Connection, experiment: int, baseline: int, segments: Collection[int], resolution: int, span: Span
) -> dict[tuple[int, int], Series]:
    """By (segment, challenger): rows of (bucket, both, baseline only, challenger only, neither), oldest first."""
    stored = series(snapshot, pair_buckets, PAIR, [experiment], segments, resolution, span, baseline=baseline)
    return {
        (segment, b if a == baseline else a): rows if a == baseline else rows[:, [0, 1, 3, 2, 4]]
        for (_, segment, a, b), rows in stored.items()
    }


def confusion_counts(snapshot: Connection, experiment: int, model: int) -> dict[tuple[int, int], int]:
    """All-time counts by (label, prediction), as class numbers."""
    cell = (confusions.c.label, confusions.c.prediction)
    query = select(*cell, summed(confusions.c.n)).where(
        confusions.c.experiment_id == experiment, confusions.c.model == model
    )
    return {(label, prediction): n for label, prediction, n in snapshot.execute(query.group_by(*cell)) if n}


def class_series(snapshot: Connection, experiment: int, model: int, span: Span) -> Series:
    """Rows of (day, class number, predictions, labels), oldest first. Predictions count before they are labelled."""
    column = class_days.c
    cell = (column.bucket, column.class_number)
    query = select(*cell, summed(column.predictions), summed(column.labels)).group_by(*cell).order_by(*cell)
    query = query.where(
        column.experiment_id == experiment, column.model == model, column.bucket.between(span.start, span.end - 1)
    )
    return np.array([tuple(row) for row in snapshot.execute(query)], dtype=np.int64).reshape(-1, 4)


def unmatched_label_counts(snapshot: Connection, ids: Collection[int]) -> dict[tuple[int, bool], int]:
    """Labels without a prediction, by (experiment, whether they still wait for one)."""
    rows = snapshot.execute(_UNMATCHED, {"ids": list(ids)})
    return {(experiment, bool(waiting)): n for experiment, waiting, n, _ in rows}
