"""A named score, within a range or against a bound."""

from collections.abc import Iterator
from math import inf
from typing import ClassVar

import numpy as np

from storage.aggregates.reading import Lines
from storage.aggregates.store import MODELS
from storage.arrays import Floats, Ints
from stream.aggregation.statistics.means import ABOVE, BELOW, CLIPPED, NOT_COUNTED, STEPS, Mean, moments
from stream.state.answers import Cells
from stream.state.examples import Examples
from stream.state.slots import SCORES

_EXCESS_BITS = 28  # in each of the two digits of an excess, so that it can be over 1e12 times the range
_ROUNDING = 1e-9 * STEPS  # a value that is no further past its range than this is inside it


class Score(Mean, frozen=True):
    """Its place within a range, or with a bound, 1 if it keeps to the bound and else 0.

    Beside its moments it counts the values outside the range, and their excess. Those above it have cells 2 and 3.
    """

    follows_threshold: ClassVar[bool] = False
    name: str
    low: float = 0.0
    high: float = 1.0
    at_most: float | None = None
    at_least: float | None = None

    @property
    def is_plain(self) -> bool:
        """Examples hold a score under the number of its plain statistic, and the others read it from there."""
        return self == Score(self.name)

    @property
    def is_bounded(self) -> bool:
        return self.at_most is not None or self.at_least is not None

    @property
    def bounds(self) -> tuple[float, float]:
        """The values that pass, or the range."""
        if not self.is_bounded:
            return self.low, self.high
        return -inf if self.at_least is None else self.at_least, inf if self.at_most is None else self.at_most

    @property
    def score(self) -> str:
        return self.name

    def sent(self, examples: Examples) -> Floats:
        return examples.number(SCORES + examples.scoring.numbers[Score(self.name)])

    def steps(self, examples: Examples) -> Ints | None:
        numbers = examples.scoring.numbers
        own = SCORES + numbers[self]
        if not examples.has(own) and not examples.has(SCORES + numbers[Score(self.name)]):
            return None
        values, (low, high) = self.sent(examples), self.bounds
        x = (low <= values) & (values <= high) if self.is_bounded else (values.clip(low, high) - low) / (high - low)
        x = np.where(np.isnan(values), np.nan if self.is_plain else examples.number(own), x)  # a counts event's passes
        return np.where(np.isnan(x), NOT_COUNTED, np.rint(x * STEPS)).astype(np.int64)

    def cells(self, examples: Examples) -> Iterator[Cells]:
        if (x := self.steps(examples)) is None:
            return
        values = self.sent(examples)
        with np.errstate(over="ignore"):
            past = np.maximum(self.low - values, values - self.high) / (self.high - self.low) * STEPS
        is_clipped = (past > _ROUNDING) & (not self.is_bounded)
        excess = np.where(is_clipped, np.rint(past.clip(1, 2.0 ** (2 * _EXCESS_BITS))), 0).astype(np.int64)
        cell = 2 * (is_clipped & (values > self.high)) + examples.in_unit
        yield from moments(examples, x, cell, is_clipped * 1, excess % 2**_EXCESS_BITS, excess >> _EXCESS_BITS)

    def value(self, part: int, lines: Lines) -> Floats:
        figures = super().value(part, lines)
        if part == MODELS:
            clipped, low, high = lines.amounts[-3:]
            excess, is_above = (low + high * 2.0**_EXCESS_BITS) / STEPS, lines.cell >= 2
            figures[CLIPPED], figures[BELOW], figures[ABOVE] = clipped, excess * ~is_above, excess * is_above
        return figures

    def outside_units(self, part: int, lines: Lines) -> Floats:
        """How many values lay outside the range is told by event, and how far is not told."""
        figures = super().outside_units(part, lines)
        if part == MODELS:
            figures[CLIPPED], figures[BELOW:] = lines.amounts[-3], 0
        return figures


def score_values(examples: Examples, name: str) -> Floats | None:
    """Each answer's, or NaN. None if no answer has the score."""
    slot = SCORES + examples.scoring.numbers[Score(name)]
    return examples.number(slot) if examples.has(slot) else None
