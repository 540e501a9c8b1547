"""Posterior figures, for many cases at once. No I/O."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from betawatch.experiments.tallies import Tally
from betawatch.results.document import Difference, Interval
from betawatch.results.views import Accuracy
from betawatch.settings.experiment import ExperimentOptions
from betawatch.stats import independent, paired
from betawatch.stats.arrays import rows_of
from betawatch.stats.beta import credible_interval

Row = tuple[float, ...]


class Case(NamedTuple):
    """The four shapes of a difference's posterior: a Dirichlet's if paired, else those of two Betas."""

    paired: bool
    shapes: Row


def paired_case(both: int, baseline_only: int, challenger_only: int, neither: int) -> Case:
    return Case(True, (both + 1.0, baseline_only + 1.0, challenger_only + 1.0, neither + 1.0))


def independent_case(baseline: Sequence[int], challenger: Sequence[int], prior: tuple[float, float]) -> Case:
    """Each model's counts are (successes, failures)."""
    alpha, beta = prior
    return Case(False, (baseline[0] + alpha, baseline[1] + beta, challenger[0] + alpha, challenger[1] + beta))


def case_of(tally: Tally, challenger: int) -> Case:
    """The case that suits the tally's design."""
    pair, a, b = tally.pair(challenger), tally.of(tally.subject.baseline), tally.of(challenger)
    if pair.total and tally.design(challenger) == "paired":
        return paired_case(pair.both, pair.baseline_only, pair.challenger_only, pair.neither)
    return independent_case((a.successes, a.failures), (b.successes, b.failures), tally.subject.options.prior)


def credible_intervals(shapes: Sequence[Row], levels: Sequence[float]) -> list[Interval]:
    """For each (alpha, beta)."""
    alpha, beta = np.array(shapes, dtype=float).reshape(-1, 2).T
    return rows_of(*credible_interval(alpha, beta, levels))


def accuracies(counts: Sequence[Sequence[int]], options: ExperimentOptions) -> list[Accuracy]:
    """For each (successes, failures)."""
    shapes = [(right + options.prior[0], wrong + options.prior[1]) for right, wrong in counts]
    intervals = credible_intervals(shapes, [options.level])
    return [
        Accuracy(right, wrong, alpha / (alpha + beta), interval) if right or wrong else Accuracy(0, 0, None, None)
        for (right, wrong), (alpha, beta), interval in zip(counts, shapes, intervals, strict=True)
    ]


def confidences(cases: Sequence[Case], margins: Sequence[float] | None = None) -> list[float]:
    """P(challenger > baseline + margin)."""
    return [own[0] for own in _by_design(cases, _CONFIDENCE, margins or [0.0] * len(cases))]


def differences(cases: Sequence[Case], levels: float | Sequence[float]) -> list[Difference]:
    ends = _by_design(cases, _INTERVAL, [levels] * len(cases) if isinstance(levels, float | int) else levels)
    return [Difference(_mean(case), (low, high)) for case, (low, high) in zip(cases, ends, strict=True)]


def expected_losses(cases: Sequence[Case]) -> list[float]:
    return [own[0] for own in _by_design(cases, _LOSS)]


class _Remembering:
    """A vectorised formula that keeps its latest answers: a dashboard asks again and again, and few rows change."""

    def __init__(self, formula: Callable[..., Any], size: int = 10_000) -> None:
        self._formula = formula
        self._size = size
        self._known: OrderedDict[Row, Row] = OrderedDict()
        self._lock = threading.Lock()

    def __call__(self, rows: Sequence[Row]) -> list[Row]:
        with self._lock:
            found = {row: self._known.pop(row) for row in set(rows) if row in self._known}
            self._known.update(found)
        if new := list(set(rows) - found.keys()):
            answers = np.reshape(self._formula(*np.array(new).T), (-1, len(new))).T.tolist()
            found.update(zip(new, map(tuple, answers), strict=True))
            with self._lock:
                self._known.update(found)
                while len(self._known) > self._size:
                    self._known.popitem(last=False)
        return [found[row] for row in rows]


_Formulas = tuple[_Remembering, _Remembering]  # for independent cases, and for paired ones
_CONFIDENCE = _Remembering(independent.prob_greater), _Remembering(paired.prob_greater_paired)
_INTERVAL = _Remembering(independent.difference_interval), _Remembering(paired.paired_difference_interval)
_LOSS = _Remembering(independent.expected_loss), _Remembering(paired.paired_expected_loss)


def _by_design(cases: Sequence[Case], formulas: _Formulas, *columns: Sequence[float]) -> list[Row]:
    rows: tuple[list[Row], list[Row]] = [], []
    for case, *more in zip(cases, *columns, strict=True):
        rows[case.paired].append((*case.shapes, *more))
    answers = [iter(formula(own)) for formula, own in zip(formulas, rows, strict=True)]
    return [next(answers[case.paired]) for case in cases]


def _mean(case: Case) -> float:
    a, b, c, d = case.shapes
    return (c - b) / (a + b + c + d) if case.paired else c / (c + d) - a / (a + b)
