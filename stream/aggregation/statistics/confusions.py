"""Each model's predictions by class, against their labels. A failed call predicts "no answer"."""

from collections.abc import Collection, Iterator
from typing import ClassVar, NamedTuple

import numpy as np

from storage.aggregates.buckets import DAY, OVERALL, Run, Span, cover
from storage.aggregates.reading import Lines, read_lines
from storage.aggregates.store import MODELS
from storage.arrays import Ints, summed
from storage.database import Connection
from storage.experiments.names import NO_ANSWER, OTHER_CLASS
from stream.aggregation.statistic import Statistic
from stream.state.answers import Cells
from stream.state.examples import Examples
from stream.state.slots import NONE
from stream.state.tokens import NUMERIC

NUMBER = -2
_UNLABELLED = 0  # no label is "no answer", so its number is free


class ClassCounts(NamedTuple):
    predictions: int  # of this class, labelled or not
    labels: int  # examples that are of this class
    labelled: int  # predictions of this class that have a label
    right: int


class Confusions(Statistic, frozen=True):
    """A cell is Cantor's number for (label, prediction), which stays small however many classes there may be."""

    by_segment: ClassVar[bool] = False

    def cells(self, examples: Examples) -> Iterator[Cells]:
        answers = ((examples.prediction != NONE) | examples.failed).nonzero()[0]
        both = examples.label[answers], np.where(examples.failed, NO_ANSWER, examples.prediction)[answers]
        label, prediction = (np.where((own < 0) | (own >= NUMERIC), OTHER_CLASS, own) for own in both)
        label[both[0] == NONE] = _UNLABELLED
        yield examples.each(answers, (label + prediction) * (label + prediction + 1) // 2 + prediction)

    def value(self, part: int, lines: Lines) -> Ints:
        return lines.amounts


def confusion_counts(snapshot: Connection, experiment: int, model: int, span: Span) -> dict[tuple[int, int], int]:
    """Counts by (label, prediction), as class numbers."""
    if not (lines := read_lines(snapshot, [experiment], NUMBER, MODELS, [OVERALL], cover(span), model=model)):
        return {}
    cells = summed(np.stack((*_classes(lines), lines.amounts[0])), 2).T.tolist()
    return {(label, prediction): n for label, prediction, n in cells if label != _UNLABELLED}


def class_counts(snapshot: Connection, ids: Collection[int], span: Span) -> list[list[int]]:
    """Rows of (experiment, model, class, *the fields of `ClassCounts`)."""
    rows: list[list[int]] = np.delete(_by_class(snapshot, ids, cover(span)), 2, axis=0).T.tolist()
    return rows


def class_series(snapshot: Connection, experiment: int, model: int, span: Span) -> Ints:
    """Rows of (day, class number, predictions, labels), oldest first. Predictions count before they are labelled."""
    return _by_class(snapshot, [experiment], [(DAY, *span)], model)[2:6].T


def unanswered(snapshot: Connection, experiment: int, model: int, runs: list[Run]) -> Ints:
    """Lines of (bucket, failed calls and blank predictions)."""
    _, _, bucket, number, predictions, *_ = _by_class(snapshot, [experiment], runs, model)
    return np.stack((bucket, predictions)).compress((number == NO_ANSWER) & (predictions > 0), axis=1)


def _by_class(snapshot: Connection, ids: Collection[int], runs: list[Run], model: int | None = None) -> Ints:
    """Lines of (experiment, model, bucket, class, *the fields of `ClassCounts`). One model's are by bucket."""
    lines = read_lines(snapshot, ids, NUMBER, MODELS, [OVERALL], runs, by_bucket=model is not None, model=model)
    if lines is None:
        return np.empty((8, 0), dtype=np.int64)
    (label, prediction), [n], keys = _classes(lines), lines.amounts, (lines.experiment, lines.model, lines.bucket)
    labelled, none = n * (label != _UNLABELLED), 0 * n
    predicted = np.stack((*keys, prediction, n, none, labelled, labelled * (label == prediction)))
    return summed(np.concatenate((predicted, np.stack((*keys, label, none, labelled, none, none))), axis=1), 4)


def _classes(lines: Lines) -> tuple[Ints, Ints]:
    diagonal = ((np.sqrt(8.0 * lines.cell + 1) - 1) // 2).astype(np.int64)
    prediction = lines.cell - diagonal * (diagonal + 1) // 2
    return diagonal - prediction, prediction
