"""What the first cells of a column show it to hold."""

import math
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

import numpy as np

from stream.events.values import BadEvent, as_class
from stream.sources.files.cells import class_cell, count_cell, number_cell, optional_cell, outcome_cell
from stream.sources.files.table import Row, Table
from stream.sources.files.words import Words


class Column:
    def __init__(self, index: int, name: str, sample: Sequence[Row]) -> None:
        self.index, self.name = index, name
        self.cells = [optional_cell(row[index]) for row in sample]
        self.filled = list(filter(None, self.cells))
        self.values = set(self.filled)

    def says(self, *meanings: Words) -> bool:
        return any(meaning.within(self.name) for meaning in meanings)

    def means(self, *meanings: Words) -> bool:
        return any(meaning.make(self.name) for meaning in meanings)

    @cached_property
    def classes(self) -> list[str]:
        return list(map({cell: class_of(cell) for cell in {"", *self.values}}.__getitem__, self.cells))

    @cached_property
    def numbers(self) -> list[float]:
        """Empty unless it mostly holds numbers."""
        found = [number for number in map(number_cell, self.filled) if number == number]
        return found if len(found) > len(self.filled) / 2 else []

    @cached_property
    def is_binary(self) -> bool:
        """Mostly outcomes. A stray 0.5 or "error" is a bad cell, but several above 1 make it a count or an amount."""
        odd = {cell for cell in self.values if not isinstance(outcome_cell(cell), bool)}
        others, size = [cell for cell in self.filled if cell in odd], len(self.filled)
        numbers = sum(cell[-1].isdigit() for cell in others)
        large = sum(number_cell(cell) > 1 for cell in others)
        return len(others) <= size / 2 and numbers < size / 2 and large <= max(1, size / 50)

    @cached_property
    def counts(self) -> list[int]:
        """Empty unless it holds only whole numbers."""
        is_whole = self.values and all(count_cell(cell) is not None for cell in self.values)
        return [count_cell(cell) or 0 for cell in self.cells] if is_whole else []

    @property
    def is_fractional(self) -> bool:
        return any(number % 1 for number in self.numbers)

    @property
    def is_probability(self) -> bool:
        return self.is_fractional and min(self.numbers) >= 0 and max(self.numbers) <= 1

    @property
    def counts_rows(self) -> bool:
        return len(self.numbers) > 3 and all(b == a // 1 + 1 for a, b in pairwise(self.numbers))

    def agreement(self, label: "Column") -> float:
        return sum(a == b != "" for a, b in zip(self.classes, label.classes, strict=True)) / max(1, len(self.filled))

    def beats_chance(self, label: "Column") -> bool:
        """True too where the rows are too few to tell."""
        said, true, n = Counter(self.classes), Counter(label.classes), len(self.cells)
        chance = sum(said[name] * true[name] for name in said if name) / n**2
        return n < 50 or self.agreement(label) > chance + 2 * math.sqrt(chance * (1 - chance) / n)

    def predicts(self, label: "Column") -> bool:
        known, said = set(label.classes), list(filter(None, self.classes))
        if sum(own in known for own in said) >= len(said) / 2 > 0:
            return not self.is_fractional or label.is_fractional
        # Where answers are open, a wrong one is seldom some other example's label.
        return len(known) > len(self.cells) / 10 > 0.5 and self.agreement(label) > 0.05

    def estimates(self, label: "Column") -> bool:
        """Whether the two hold quantities that rise and fall together, on one scale."""
        pairs = self._beside(label)
        return self.is_near(label) and np.ptp(pairs[0]) > 0 and np.corrcoef(pairs)[0, 1] > 0.3

    def is_near(self, label: "Column") -> bool:
        true = self._beside(label)[1]
        return len(set(true)) >= 6 and self.distance(label) < 2 * true.std()

    def distance(self, label: "Column") -> float:
        said, true = self._beside(label)
        return float(np.abs(said - true).mean()) if len(true) else math.inf

    def _beside(self, other: "Column") -> np.ndarray:
        pairs = np.stack((self._floats, other._floats))
        return pairs[:, np.isfinite(pairs).all(axis=0)]

    @cached_property
    def _floats(self) -> np.ndarray:
        return np.array(list(map(number_cell, self.cells)))


def class_of(cell: str) -> str:
    with suppress(BadEvent):
        return as_class(class_cell(cell, decimal_comma=True), "label")
    return ""


def columns_of(table: Table) -> list[Column]:
    return [Column(i, name, table.sample) for i, name in enumerate(table.header)]
