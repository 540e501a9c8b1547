"""Statistics that give each answer a number x between 0 and 1, and are judged by its mean.

A cell is odd for an answer within a unit. Read by unit, such answers give way to their units' means.
"""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

import numpy as np

from storage.aggregates.reading import Lines
from storage.aggregates.store import UNITS
from storage.arrays import Floats, Ints
from stream.aggregation.measurable import Measurable
from stream.state.answers import Answers, Cells
from stream.state.examples import Examples
from stream.state.units import Units

# x is counted in whole steps, so that adding and taking back are exact. Thousandths are exact, and so are the grades
# of any scale with up to eleven.
STEPS = 63_000
NOT_COUNTED = -1
# The figures of a model. Those of a pair are n, the first model's sum of x, and the sums of D, D^2 and D^3.
N, TOTAL, SQUARES, CUBES, CLIPPED, OF_UNITS, BELOW, ABOVE = range(8)
_DIGIT = 2.0**16


class Mean(Measurable, frozen=True):
    """Its cells are moments."""

    @abstractmethod
    def steps(self, examples: Examples) -> Ints | None:
        """Each answer's x, or `NOT_COUNTED`. None if no answer has one."""

    def cells(self, examples: Examples) -> Iterator[Cells]:
        if (x := self.steps(examples)) is not None:
            yield from moments(examples, x, examples.in_unit)

    def value(self, part: int, lines: Lines) -> Floats:
        n, first, squares_0, squares_1, cubes_0, cubes_1, cubes_2, *more = lines.amounts.astype(float)
        squares, cubes = squares_0 + squares_1 * _DIGIT, cubes_0 + (cubes_1 + cubes_2 * _DIGIT) * _DIGIT
        powers = first / STEPS, squares / STEPS**2, cubes / STEPS**3
        if part % 2:
            return np.stack((n, more[0] / STEPS, *powers))
        figures = np.zeros((ABOVE + 1, len(n)))
        figures[:CLIPPED], figures[OF_UNITS] = (n, *powers), n * (part == UNITS)
        return figures

    def unit_sums(self, examples: Examples) -> tuple[Ints, Any, Ints] | None:
        if (x := self.steps(examples)) is None:
            return None
        answers = (x >= 0).nonzero()[0]
        return answers, 0, x[answers]

    def unit_steps(self, units: Units) -> Ints:
        n, total = units.totals(self)
        return np.where(n > 0, (2 * total + n) // np.maximum(2 * n, 1), NOT_COUNTED)

    def unit_cells(self, units: Units) -> Iterator[Cells]:
        return moments(units, self.unit_steps(units), np.zeros_like(units.model))

    def failures(self, examples: Examples, is_high: bool) -> Ints | None:
        """An answer fails in the worse half of the range."""
        if (x := self.steps(examples)) is None:
            return None
        return np.where(x < 0, NOT_COUNTED, 2 * (STEPS - x if is_high else x) < STEPS)


class Share(Mean, frozen=True):
    """A mean of answers that are right or wrong. Its cells are a histogram, and for pairs the 2x2 table."""

    @property
    def worth(self) -> tuple[float | None, ...]:
        """The x of a right answer and of a wrong one, or None for one that is not counted."""
        return 1.0, 0.0

    def cells(self, examples: Examples) -> Iterator[Cells]:
        if (x := self.steps(examples)) is not None:
            answers = (x >= 0).nonzero()[0]
            yield examples.each(answers, 2 * (x[answers] == 0) + examples.in_unit[answers])
            yield two_by_two(examples, x)

    def value(self, part: int, lines: Lines) -> Floats:
        if part >= UNITS:
            return super().value(part, lines)
        worth = np.array(self.worth, dtype=float)
        if part % 2:
            a, d = worth.repeat(2), np.tile(worth, 2) - worth.repeat(2)
            table = np.stack((np.ones(4), a, d, d**2, d**3))
        else:
            table = np.zeros((ABOVE + 1, 5))  # the other outcomes count for nothing
            table[:CLIPPED, : len(worth)] = np.ones_like(worth), worth, worth**2, worth**3
        table[:, np.isnan(table).any(axis=0)] = 0
        figures: Floats = table @ lines.amounts if part % 2 else table.take(lines.cell >> 1, axis=1) * lines.amounts[0]
        return figures


def two_by_two(examples: Examples, x: Ints) -> Cells:
    """One line for a pair, whose amounts are both right, only the first, only the second, and neither."""
    a, b = examples.pairs_where(x >= 0)
    is_wrong = x == 0
    return examples.each_pair(a, b, examples.in_unit[a], *(2 * is_wrong[a] + is_wrong[b] == np.arange(4)[:, None]))


def moments(answers: Answers, x: Ints, cell: Any, *more: Ints) -> Iterator[Cells]:
    """For models and for pairs. `cell` and any `more` amounts of a model have an entry for each answer."""
    is_counted = x >= 0
    own = is_counted.nonzero()[0]
    yield answers.each(own, cell[own], *_digits(x[own]), *(amount[own] for amount in more))
    a, b = answers.pairs_where(is_counted)
    if len(a):
        sign, (n, first, squares_0, squares_1, *cubes) = np.sign(x[b] - x[a]), _digits(abs(x[b] - x[a]))
        amounts = n, sign * first, squares_0, squares_1, *(sign * digit for digit in cubes), x[a]
        yield answers.each_pair(a, b, cell[a] & 1, *amounts)


def _digits(x: Ints) -> tuple[Any, ...]:
    """1, x, and x^2 and x^3 in digits of 16 bits, whose sums cannot overflow before the others do."""
    square = x * x
    cube = square * x
    return 1, x, square & 0xFFFF, square >> 16, cube & 0xFFFF, cube >> 16 & 0xFFFF, cube >> 32
