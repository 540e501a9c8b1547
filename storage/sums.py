"""Reading any measure's sums back, per outcome or per unit. No query here touches an example.

Per unit, each unit's mean is one score, and so is each outcome that has no unit. Figures are in units of x.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Table

from storage import ranges
from storage.aggregates.buckets import OVERALL, Span
from storage.database import Connection
from storage.database.tables import excess_buckets, model_buckets, pair_buckets, pair_sum_buckets, sum_buckets
from storage.measures import EXCESS_BITS, STEPS, Accuracy, Cells, Measure, Served
from storage.schemes import ALONE, IN_UNIT, UNIT_MEANS, measure_numbers

Floats = NDArray[np.float64]
_Key = tuple[int, ...]
_DIGIT = 2.0**16


@dataclass(frozen=True, slots=True)
class Sums:
    """One model's scores: their number, and the sums of x, x^2 and x^3."""

    n: int = 0
    total: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0
    clipped: int = 0  # outcomes whose value lay outside the measure's range
    units: int = 0  # how many of the n are units
    below: float = 0.0  # how far the clipped outcomes lay below x = 0, in all; 0 per unit
    above: float = 0.0  # and above x = 1


@dataclass(frozen=True, slots=True)
class PairSums:
    """What two models both scored: the baseline's sum of x, and the sums of D, D^2 and D^3, with D = x - baseline's."""

    n: int = 0
    baseline_total: float = 0.0
    difference: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0


class SumPairs(dict[tuple[int, int], PairSums]):
    """Each stored once, with the lower model number as its baseline."""

    def between(self, baseline: int, challenger: int) -> PairSums:
        if baseline < challenger:
            return self.get((baseline, challenger), PairSums())
        own = self.get((challenger, baseline), PairSums())
        return PairSums(own.n, own.baseline_total + own.difference, 0 - own.difference, own.squares, 0 - own.cubes)


def model_sums(
    snapshot: Connection,
    ids: Collection[int],
    segments: Collection[int] = (OVERALL,),
    span: Span | None = None,
    measure: Measure = Accuracy(),  # noqa: B008
    per_unit: bool = False,
) -> dict[tuple[int, int], dict[int, Sums]]:
    """By (experiment, segment), then by model. A missing key gives an empty dict."""
    found: dict[tuple[int, int], dict[int, Sums]] = defaultdict(dict)
    for (experiment, segment, model), row in _totals(snapshot, ids, segments, span, measure, per_unit, _MODELS):
        n, total, squares, cubes, clipped, units = row
        found[experiment, segment][model] = Sums(round(n), total, squares, cubes, round(clipped), round(units))
    clipping = {key[0] for key, models in found.items() if any(own.clipped for own in models.values())}
    for number, some in _by_number(measure_numbers(snapshot, clipping), measure) if clipping and not per_unit else ():
        only = {"measure": [number], "scope": [ALONE, IN_UNIT]}
        rows = ranges.totals(snapshot, excess_buckets, _MODELS.keys, some, segments, span or Span(), **only)
        for experiment, segment, model, *digits in rows:
            below, above = ((low + (high << EXCESS_BITS)) / STEPS for low, high in (digits[:2], digits[2:]))
            if below or above:
                models = found[experiment, segment]
                models[model] = replace(models[model], below=below, above=above)
    return found


def pair_sums(
    snapshot: Connection,
    ids: Collection[int],
    segments: Collection[int] = (OVERALL,),
    span: Span | None = None,
    measure: Measure = Accuracy(),  # noqa: B008
    per_unit: bool = False,
) -> dict[tuple[int, int], SumPairs]:
    """By (experiment, segment). A missing key gives empty `SumPairs`."""
    found: dict[tuple[int, int], SumPairs] = defaultdict(SumPairs)
    for (experiment, segment, a, b), (n, *sums) in _totals(snapshot, ids, segments, span, measure, per_unit, _PAIRS):
        found[experiment, segment][a, b] = PairSums(round(n), *sums)
    return found


def model_sum_series(
    snapshot: Connection,
    ids: Collection[int],
    segments: Collection[int],
    resolution: int,
    span: Span,
    measure: Measure,
    per_unit: bool = False,
) -> dict[tuple[int, int], dict[int, Floats]]:
    """By (experiment, segment), then model: rows of (bucket, n, sum x, sum x^2, sum x^3), oldest first.

    Buckets that hold nothing are left out.
    """
    found: dict[tuple[int, int], dict[int, Floats]] = defaultdict(dict)
    for key, rows in _series(snapshot, ids, segments, resolution, span, measure, per_unit, _MODELS, None):
        found[key[0], key[1]][key[2]] = rows[:, :5]
    return found


def pair_sum_series(
    snapshot: Connection,
    experiment: int,
    baseline: int,
    segments: Collection[int],
    resolution: int,
    span: Span,
    measure: Measure,
    per_unit: bool = False,
) -> dict[tuple[int, int], Floats]:
    """By (segment, challenger): rows of (bucket, n, baseline total, sum D, sum D^2, sum D^3), oldest first."""
    found = {}
    stored = _series(snapshot, [experiment], segments, resolution, span, measure, per_unit, _PAIRS, baseline)
    for (_, segment, a, b), rows in stored:
        if a != baseline:
            rows[:, 2] += rows[:, 3]
            rows[:, [3, 5]] = 0 - rows[:, [3, 5]]
        found[segment, b if a == baseline else a] = rows
    return found


class _Shape(NamedTuple):
    """Models or pairs: their tables, and how stored columns become figures."""

    counts: Table
    sums: Table
    keys: tuple[str, ...]
    outcomes: Callable[[float, float], list[list[float]]]  # the figures of one right or wrong outcome, by column
    cells: Callable[[Floats], Floats]  # from the stored sums of right-or-wrong scores to those columns
    figures: Callable[[Floats], Floats]  # from the stored sums of any scores


def _powers(stored: Floats) -> tuple[Floats, Floats, Floats]:
    _, first, squares_0, squares_1, cubes_0, cubes_1, cubes_2, _ = stored.T
    squares, cubes = squares_0 + squares_1 * _DIGIT, cubes_0 + (cubes_1 + cubes_2 * _DIGIT) * _DIGIT
    return first / STEPS, squares / STEPS**2, cubes / STEPS**3


def _model_cells(stored: Floats) -> Floats:
    right = np.rint(stored[:, 1] / STEPS)
    return np.column_stack([right, stored[:, 0] - right])


def _pair_cells(stored: Floats) -> Floats:
    difference, squares, _ = _powers(stored)
    only_a, only_b = np.rint((squares - difference) / 2), np.rint((squares + difference) / 2)
    both = np.rint(stored[:, 7] / STEPS) - only_a
    return np.column_stack([both, only_a, only_b, stored[:, 0] - both - only_a - only_b])


_MODELS = _Shape(
    model_buckets,
    sum_buckets,
    ("model",),
    lambda right, wrong: [[1, x, x**2, x**3, 0, 0] for x in (right, wrong)],
    _model_cells,
    lambda stored: np.column_stack([stored[:, 0], *_powers(stored), stored[:, 7], 0 * stored[:, 0]]),
)
_PAIRS = _Shape(
    pair_buckets,
    pair_sum_buckets,
    ranges.PAIR,
    lambda right, wrong: [[1, a, b - a, (b - a) ** 2, (b - a) ** 3] for a in (right, wrong) for b in (right, wrong)],
    _pair_cells,
    lambda stored: np.column_stack([stored[:, 0], stored[:, 7] / STEPS, *_powers(stored)]),
)


class _Source(NamedTuple):
    """Stored rows that go into a measure's figures."""

    table: Table
    ids: Collection[int]
    only: dict[str, list[int]]
    figures: Callable[[Floats], Floats]


def _sources(
    snapshot: Connection, ids: Collection[int], measure: Measure, per_unit: bool, shape: _Shape
) -> Iterator[_Source]:
    def weighted(right: float | None, wrong: float | None, sign: int = 1) -> Callable[[Floats], Floats]:
        weights = sign * np.array(shape.outcomes(right or 0.0, wrong or 0.0))
        # In the order of `outcomes`, whether each column's cells are all counted.
        counted = [right is not None, wrong is not None]
        weights[~np.array(counted if shape is _MODELS else [a and b for a in counted for b in counted])] = 0
        return lambda stored: shape.cells(stored) @ weights

    def stored(own: Measure, scopes: list[int], figures: Callable[[Floats], Floats]) -> Iterator[_Source]:
        for number, some in _by_number(numbers, own):
            yield _Source(shape.sums, some, {"measure": [number], "scope": scopes}, figures)

    is_built_in = isinstance(measure, Accuracy | Served)
    numbers = measure_numbers(snapshot, ids) if per_unit or not is_built_in else {}
    outcomes = [ALONE] if per_unit else [ALONE, IN_UNIT]
    if isinstance(measure, Accuracy):
        weights = np.array(shape.outcomes(1.0, 0.0))
        yield _Source(shape.counts, ids, {}, lambda counts: counts[:, : len(weights)] @ weights)
        yield from stored(measure, [IN_UNIT], weighted(1.0, 0.0, sign=-1))
    elif isinstance(measure, Served):
        if shape is _PAIRS:
            return
        # Every column but `unusable`.
        answers = np.outer([1, 1, 1, 0, 1], shape.outcomes(1.0, 0.0)[0])
        yield _Source(shape.counts, ids, {}, lambda counts: counts @ answers)
        yield from stored(measure, [IN_UNIT], weighted(1.0, 0.0, sign=-1))
    elif isinstance(measure, Cells):
        yield from stored(measure.parts[0], outcomes, weighted(measure.tp, measure.fn))
        yield from stored(measure.parts[1], outcomes, weighted(measure.tn, measure.fp))
    else:
        yield from stored(measure, outcomes, shape.figures)
        if per_unit and shape is _MODELS:
            yield from stored(measure, [IN_UNIT], lambda sums: shape.figures(sums) * [0, 0, 0, 0, 1, 0])
    if per_unit:
        yield from stored(measure, [UNIT_MEANS], _as_units if shape is _MODELS else shape.figures)


def _by_number(numbers: Mapping[int, Mapping[Measure, int]], measure: Measure) -> Iterable[tuple[int, list[int]]]:
    """The experiments that count the measure, by the number that they give it."""
    found = defaultdict(list)
    for experiment, known in numbers.items():
        if measure in known:
            found[known[measure]].append(experiment)
    return found.items()


def _as_units(stored: Floats) -> Floats:
    figures = _MODELS.figures(stored)
    figures[:, 5] = figures[:, 0]
    return figures


def _totals(
    snapshot: Connection,
    ids: Collection[int],
    segments: Collection[int],
    span: Span | None,
    measure: Measure,
    per_unit: bool,
    shape: _Shape,
) -> Iterator[tuple[_Key, Sequence[float]]]:
    found: dict[_Key, list[float]] = {}
    width = 2 + len(shape.keys)
    for source in _sources(snapshot, ids, measure, per_unit, shape):
        rows = ranges.totals(snapshot, source.table, shape.keys, source.ids, segments, span or Span(), **source.only)
        if not rows:
            continue
        figures = source.figures(np.array([row[width:] for row in rows], dtype=float)).tolist()
        for row, own in zip(rows, figures, strict=True):
            key = row[:width]
            found[key] = [a + b for a, b in zip(found[key], own, strict=True)] if key in found else own
    return iter(found.items())


def _series(
    snapshot: Connection,
    ids: Collection[int],
    segments: Collection[int],
    resolution: int,
    span: Span,
    measure: Measure,
    per_unit: bool,
    shape: _Shape,
    baseline: int | None,
) -> Iterator[tuple[_Key, Floats]]:
    pieces: dict[_Key, list[Floats]] = defaultdict(list)
    for table, some, only, figures in _sources(snapshot, ids, measure, per_unit, shape):
        stored = ranges.series(snapshot, table, shape.keys, some, segments, resolution, span, baseline=baseline, **only)
        for key, rows in stored.items():
            pieces[key].append(np.column_stack([rows[:, 0], figures(rows[:, 1:].astype(float))]))
    for key, own in pieces.items():
        merged = own[0] if len(own) == 1 else _by_bucket(np.concatenate(own))
        yield key, merged[merged[:, 1] > 0]


def _by_bucket(rows: Floats) -> Floats:
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    buckets, starts = np.unique(rows[:, 0], return_index=True)
    return np.column_stack([buckets, np.add.reduceat(rows[:, 1:], starts)])
