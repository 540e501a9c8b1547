"""Statistics that are the mean of a number without bounds.

A cell holds the values of one sign and one power of two, with the sums of their mantissas' first three powers. So a
reader can cap them at any power of two, and still knows what lies beyond.
"""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, Self

import numpy as np
from msgspec.structs import replace

from storage.aggregates.reading import Lines
from storage.aggregates.store import MODELS, UNITS
from storage.arrays import Floats, Ints, run_sizes, run_starts
from stream.aggregation.measurable import Measurable
from stream.aggregation.statistics.means import NOT_COUNTED
from stream.state.answers import Answers, Cells
from stream.state.examples import Examples
from stream.state.units import Units

PerUnit = Literal["mean", "sum", "size"]
LARGEST = 1e250  # so that sums stay finite
LEAST_EXPONENT = -1100
_BITS, _DIGIT = 32, 16  # of a mantissa, and of each of the two amounts that hold it
# A cell is 16 times its magnitude, plus 4 times the place of its `PerUnit` here, plus `_OF_FIRST`, plus 1 in a unit.
_PER_UNIT: tuple[PerUnit, ...] = "mean", "sum", "size"
_OF_FIRST = 2  # in a pair: the first model's value, where the other cells have the difference
_BEYOND = 0.001  # the share of the values other than 0 that may lie beyond the cap
_MOST_FAILURES = 50


class Magnitudes(Measurable, frozen=True, kw_only=True):
    """Its fields say only how it is read. A value's x is its place between the ends of the `scale`."""

    of_units: ClassVar[tuple[PerUnit, ...]] = ("mean",)
    scale: tuple[float, float] | None = None
    per_unit: PerUnit = "mean"

    @abstractmethod
    def values(self, examples: Examples) -> Floats | None:
        """Each answer's, or NaN. None if no answer has one."""

    @property
    def work(self) -> tuple[float, ...]:
        return 1, 2, len(self.of_units), 2 * len(self.of_units)

    @property
    def stored(self) -> Self:
        return replace(self, scale=None, per_unit="mean")

    def cells(self, examples: Examples) -> Iterator[Cells]:
        if (values := self.values(examples)) is not None:
            yield from _moments(examples, values, examples.in_unit * 1)

    def unit_sums(self, examples: Examples) -> tuple[Ints, Any, Ints] | None:
        if (values := self.values(examples)) is None:
            return None
        answers = (~np.isnan(values)).nonzero()[0]
        magnitude, mantissa = _split(values[answers])
        return answers, magnitude, np.rint(mantissa * 2**_BITS).astype(np.int64)

    def unit_cells(self, units: Units) -> Iterator[Cells]:
        answer, magnitude, n, total = units.sums(self)
        if not len(answer):
            return
        size, whole = (np.bincount(answer, own, len(units.model)) for own in (n, total / 2**_BITS * _power(magnitude)))
        size[size <= 0] = np.nan
        values: dict[PerUnit, Any] = {"mean": whole / size, "sum": whole + 0 * size, "size": size}
        for own in self.of_units:
            yield from _moments(units, values[own], np.full(len(size), 4 * _PER_UNIT.index(own)))

    def fitted(self, events: Lines, units: Lines | None) -> Self:
        """Capped at the power of two above the 99.9th percentile, of events and of units."""
        parts = [self._chosen(MODELS, events), *([self._chosen(UNITS, units)] if units else [])]
        magnitudes, counts = zip(*((own.cell >> 4, own.amounts[0]) for own in parts), strict=True)
        cap = max(map(_cap, magnitudes, counts)) or 1.0
        seen = np.concatenate(magnitudes)[np.concatenate(counts) > 0]
        low = -cap if (seen < 0).any() else 0.0
        return replace(self, scale=(low, cap if not low or (seen > 0).any() else 0.0))

    def value(self, part: int, lines: Lines) -> Floats:
        (low, high), lines = self.scale or (0.0, 1.0), self._chosen(part, lines)
        n, is_first = lines.amounts[0].astype(float), lines.cell & _OF_FIRST > 0
        is_difference = ~is_first & bool(part % 2)
        size, start = _power(lines.cell >> 4) / (high - low), np.where(is_difference, 0.0, -low / (high - low))
        first, squares, cubes = (lines.amounts[1::2] * 2.0**_DIGIT + lines.amounts[2::2]) / 2**_BITS
        held = size.clip(-start - is_difference, 1 - start)
        is_beyond = held != size
        excess = is_beyond * (first * size - n * held)
        first, squares, cubes = (
            np.where(is_beyond, n, own) * held**k for k, own in enumerate((first, squares, cubes), 1)
        )
        cubes += start * (3 * squares + start * (3 * first + start * n))
        squares += start * (2 * first + start * n)
        first += start * n
        if part % 2:
            figures = n, 0 * n, first, squares, cubes, 0 * n, excess
            return np.where(is_first, (0 * n, first, 0 * n, 0 * n, 0 * n, excess, 0 * n), figures)
        below, above = -excess * (size < 0), excess * (size > 0)
        return np.stack((n, first, squares, cubes, n * is_beyond, n * (part == UNITS), below, above))

    def failures(self, examples: Examples, is_high: bool) -> Ints | None:
        """A number has no wrong answers, so those are the worst tenth of each model's in a batch."""
        if (values := self.values(examples)) is None or not len(own := (~np.isnan(values)).nonzero()[0]):
            return None
        own = own[np.lexsort((values[own] * (-1 if is_high else 1), examples.model[own]))]
        starts = run_starts(examples.model[None, own])
        sizes, failed = run_sizes(starts, len(own)), np.full(len(values), NOT_COUNTED)
        failed[own] = np.arange(len(own)) - starts.repeat(sizes) < np.minimum(sizes / 10, _MOST_FAILURES).repeat(sizes)
        return failed

    def _chosen(self, part: int, lines: Lines) -> Lines:
        """With nothing in the cells that `per_unit` does not ask for. An event by itself is a unit of size 1."""
        if part >= UNITS:
            return lines._replace(amounts=lines.amounts * (lines.cell >> 2 & 3 == _PER_UNIT.index(self.per_unit)))
        if self.per_unit != "size":
            return lines
        is_one = (lines.cell & _OF_FIRST > 0) | (part == MODELS)
        magnitude, mantissa = _split(is_one.astype(float))
        return lines._replace(cell=16 * magnitude + (lines.cell & 3), amounts=lines.amounts[0] * _amounts(mantissa))


def _split(values: Floats) -> tuple[Ints, Floats]:
    """Each value's magnitude, which is its exponent with its sign, and a mantissa above 1/2 and up to 1.

    >>> magnitude, mantissa = _split(np.array([-3.0, 0.0, 8.0]))
    >>> _power(magnitude), mantissa
    (array([-4.,  0.,  8.]), array([0.75, 0.  , 1.  ]))
    """
    mantissa, exponent = np.frexp(np.minimum(abs(values), LARGEST))
    is_power = mantissa == 0.5
    return np.sign(values).astype(np.int64) * (exponent - is_power - LEAST_EXPONENT), mantissa + is_power / 2


def _power(magnitude: Ints) -> Floats:
    power: Floats = np.ldexp(np.sign(magnitude), abs(magnitude) + LEAST_EXPONENT)
    return power


def _amounts(mantissa: Floats) -> Ints:
    """1, then each power as two digits, whose sums cannot overflow before a count does."""
    square = mantissa * mantissa
    powers = np.rint(np.stack((mantissa, square, square * mantissa)) * 2**_BITS).astype(np.int64)
    amounts = np.ones((7, len(mantissa)), dtype=np.int64)
    amounts[1::2], amounts[2::2] = powers >> _DIGIT, powers & 2**_DIGIT - 1
    return amounts


def _moments(answers: Answers, values: Floats, flags: Ints) -> Iterator[Cells]:
    is_counted = ~np.isnan(values)
    values = np.where(is_counted, values, 0.0).clip(-LARGEST, LARGEST)
    (magnitude, mantissa), own = _split(values), is_counted.nonzero()[0]
    cell = 16 * magnitude + flags
    yield answers.each(own, cell[own], *_amounts(mantissa[own]))
    a, b = answers.pairs_where(is_counted)
    if len(a):
        yield answers.each_pair(a, b, cell[a] + _OF_FIRST, *_amounts(mantissa[a]))
        magnitude, mantissa = _split(values[b] - values[a])
        yield answers.each_pair(a, b, 16 * magnitude + flags[a], *_amounts(mantissa))


def _cap(magnitude: Ints, n: Ints) -> float:
    """0 if all the values are."""
    order = abs(magnitude).argsort()[::-1]
    beyond = (n * (magnitude != 0))[order].cumsum()
    if not beyond[-1]:
        return 0.0
    return float(abs(_power(magnitude[order][beyond > _BEYOND * beyond[-1]][0])))
