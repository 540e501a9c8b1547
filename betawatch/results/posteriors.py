"""Posterior figures, for many cases at once. No I/O."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from betawatch.client.result import Difference, Interval
from betawatch.experiments.metrics import Metric
from betawatch.experiments.subjects import Subject
from betawatch.experiments.totals import Shared, Totals
from betawatch.results.views import Accuracy
from betawatch.stats import independent, paired, scores
from betawatch.stats.arrays import rows_of
from betawatch.stats.beta import credible_interval
from betawatch.stats.blocks import Sample

Row = tuple[float, ...]
_WIDEST = 1 - 1e-12  # margin
_LEAST_SPREAD = 1e-6


INDEPENDENT, TABLE, DIFFERENCES = range(3)


class Case(NamedTuple):
    """The shapes of a difference's posterior: two Betas, the Dirichlet of a 2x2 table, or the Beta of differences."""

    form: int
    shapes: Row
    slope: float = 1.0  # from merit to the metric's own units


def shapes_of(own: Totals | Sample, subject: Subject) -> tuple[float, float]:
    if not subject.metric.is_open or not own.n:
        return scores.mean_posterior(own.n, own.good, own.squares, subject.options.prior)
    error = min(sqrt(variance_of_mean(subject.metric, own.n, own.good, own.squares)), 0.2)
    return scores.beta_with(min(max(own.mean, error / 2), 1 - error / 2), error * error)


def variance_of_mean(metric: Metric, n: float, total: float, squares: float) -> float:
    """For a number without bounds. Its scale has no true ends, so the prior is one deviation as large as its value."""
    usual = max(abs(metric.usual - metric.merit(0.0)), _LEAST_SPREAD)
    return (max(squares - total * total / n, 0.0) + usual * usual) / n / max(n - 1, 1) if n else 1.0


def normal_case(lead: float, variance: float, slope: float) -> Case:
    """As a Beta whose ends are too far away to matter."""
    reach = abs(lead) + 30 * sqrt(variance := max(variance, (_LEAST_SPREAD * lead) ** 2))
    return Case(DIFFERENCES, scores.beta_with((1 + lead / reach) / 2, variance / reach**2 / 4), slope * reach)


def independent_case(subject: Subject, baseline: Totals | Sample, challenger: Totals | Sample) -> Case:
    shapes = *shapes_of(baseline, subject), *shapes_of(challenger, subject)
    return Case(INDEPENDENT, shapes, subject.metric.slope(baseline.mean, challenger.mean))


def paired_case(subject: Subject, pair: Shared, *, is_binary: bool) -> Case:
    slope = subject.metric.slope() if pair.covered is None else 1.0
    if not is_binary:
        return Case(DIFFERENCES, scores.difference_posterior(pair.n, pair.difference, pair.squares), slope)
    own = pair.table
    return Case(TABLE, (own.both + 1.0, own.baseline_only + 1.0, own.challenger_only + 1.0, own.neither + 1.0), slope)


def credible_intervals(shapes: Sequence[Row], levels: Sequence[float]) -> list[Interval]:
    """For each (alpha, beta)."""
    alpha, beta = np.array(shapes, dtype=float).reshape(-1, 2).T
    return rows_of(*credible_interval(alpha, beta, levels))


def accuracies(totals: Sequence[Totals], subject: Subject) -> list[Accuracy]:
    shapes, metric = [shapes_of(own, subject) for own in totals], subject.metric
    intervals = credible_intervals(shapes, [subject.options.level])
    return [
        Accuracy(
            round(own.good),
            own.n - round(own.good),
            metric.value(a / (a + b)),
            metric.interval(ends),
            metric.value(own.mean + own.excess),
            own.outcomes,
        )
        if own.n
        else Accuracy(0, 0, None, None)
        for own, (a, b), ends in zip(totals, shapes, intervals, strict=True)
    ]


def confidences(cases: Sequence[Case], margins: Sequence[float] | None = None) -> list[float]:
    """The probability that the challenger is better by more than the margin, which is in the metric's own units."""
    given = zip(cases, margins or [0.0] * len(cases), strict=True)
    merits = [max(-_WIDEST, min(margin / abs(case.slope), _WIDEST)) for case, margin in given]
    return [own[0] for own in _by_form(cases, _CONFIDENCE, merits)]


def differences(cases: Sequence[Case], levels: float | Sequence[float]) -> list[Difference]:
    ends = _by_form(cases, _INTERVAL, [levels] * len(cases) if isinstance(levels, float | int) else levels)
    return [
        Difference(_mean(case) * case.slope + 0.0, (min(own), max(own)))
        for case, both in zip(cases, ends, strict=True)
        for own in [[end * case.slope for end in both]]
    ]


def expected_losses(cases: Sequence[Case]) -> list[float]:
    return [own[0] * abs(case.slope) for case, own in zip(cases, _by_form(cases, _LOSS), strict=True)]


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


def _for_each_form(*formulas: Callable[..., Any]) -> list[_Remembering]:
    return [_Remembering(formula) for formula in formulas]


_CONFIDENCE = _for_each_form(independent.prob_greater, paired.prob_greater_paired, scores.prob_difference_above)
_INTERVAL = _for_each_form(
    independent.difference_interval, paired.paired_difference_interval, scores.difference_interval
)
_LOSS = _for_each_form(independent.expected_loss, paired.paired_expected_loss, scores.difference_loss)


def _by_form(cases: Sequence[Case], formulas: Sequence[_Remembering], *columns: Sequence[float]) -> list[Row]:
    rows: list[list[Row]] = [[] for _ in formulas]
    for case, *more in zip(cases, *columns, strict=True):
        rows[case.form].append((*case.shapes, *more))
    answers = [iter(formula(own)) for formula, own in zip(formulas, rows, strict=True)]
    return [next(answers[case.form]) for case in cases]


def _mean(case: Case) -> float:
    if case.form == DIFFERENCES:
        return (case.shapes[0] - case.shapes[1]) / sum(case.shapes)
    a, b, c, d = case.shapes
    return (c - b) / (a + b + c + d) if case.form == TABLE else c / (c + d) - a / (a + b)
