"""Precision, recall and confusions, from a confusion matrix by (label, prediction). No I/O.

A label's predictions have a Dirichlet posterior, and one cell against the rest of its row has that posterior's Beta
marginal. The prior is put on those two parts: one event for each of 1,000 classes would drown the data.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest

import numpy as np

from betawatch.explain.document import ClassFigures, Confusion, Rate
from betawatch.stats.beta import credible_interval
from storage.experiments.names import NO_ANSWER, OTHER_CLASS

Matrix = Mapping[tuple[int, int], int]


def class_figures(matrix: Matrix, names: Mapping[int, str], level: float) -> list[ClassFigures]:
    """Those whose recall is most surely low come first."""
    labels, predictions = _totals(matrix, 0), _totals(matrix, 1)
    # A pooled label beside a pooled prediction may be right or wrong, so the pool has no figures.
    classes = sorted((labels.keys() | predictions.keys()) - {NO_ANSWER, OTHER_CLASS})
    right = [matrix.get((one, one), 0) for one in classes]
    precisions = _rates(right, [predictions[one] for one in classes], level)
    recalls = _rates(right, [labels[one] for one in classes], level)
    figures = [
        ClassFigures(
            names[one], labels[one], predictions[one], n,
            precision if predictions[one] else None, recall if labels[one] else None,
        )
        for one, n, precision, recall in zip(classes, right, precisions, recalls, strict=True)
    ]  # fmt: skip
    return sorted(figures, key=lambda one: one.recall.interval[1] if one.recall else 2)


def commonest_confusions(matrix: Matrix, names: Mapping[int, str], level: float, most: int) -> list[Confusion]:
    labels = _totals(matrix, 0)
    cells = nlargest(most, (cell for cell in matrix if cell[0] != cell[1]), key=lambda cell: (matrix[cell], cell))
    shares = _rates([matrix[cell] for cell in cells], [labels[label] for label, _ in cells], level)
    return [
        Confusion(names[label], names[prediction], matrix[label, prediction], share)
        for (label, prediction), share in zip(cells, shares, strict=True)
    ]


def _totals(matrix: Matrix, side: int) -> Counter[int]:
    totals: Counter[int] = Counter()
    for cell, n in matrix.items():
        totals[cell[side]] += n
    return totals


def _rates(parts: Sequence[int], wholes: Sequence[int], level: float) -> list[Rate]:
    alpha, beta = np.array(parts) + 1.0, np.array(wholes) - np.array(parts) + 1.0
    ends = zip(*(np.asarray(end).tolist() for end in credible_interval(alpha, beta, level)), strict=True)
    return [
        Rate(part / whole if whole else 0.0, (part + 1) / (whole + 2), interval)
        for part, whole, interval in zip(parts, wholes, ends, strict=True)
    ]
