"""The one way to count. A statistic says which integer cells a batch adds to, and what sums of those cells mean.

Cells add and subtract, so late labels, corrections, windows, segments and expiry need nothing from a statistic.
"""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Sequence
from typing import Any, ClassVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from storage.aggregates.buckets import Run
from storage.aggregates.reading import Lines, read_lines
from storage.arrays import Ints, sorted_runs
from storage.database import Connection
from stream.state.answers import Cells
from stream.state.examples import Examples
from stream.state.units import Units

Figures = NDArray[Any]  # a matrix, with a column for each line


class Statistic(Struct, frozen=True, tag=True, cache_hash=True):
    """Definitions store one by its name and its fields' names, so neither may change."""

    by_segment: ClassVar[bool] = True
    follows_threshold: ClassVar[bool] = True  # it rests on predictions, which a threshold may have made

    @abstractmethod
    def cells(self, examples: Examples) -> Iterable[Cells]:
        """What a batch of examples contributes, for single models and for pairs."""

    @abstractmethod
    def value(self, part: int, lines: Lines) -> Figures:
        """What each line of cells means, in figures that add."""

    def unit_sums(self, examples: Examples) -> tuple[Ints, Any, Ints] | None:
        """What units are to keep of these examples: the indexes of some answers, and for each a cell and a number."""
        return None

    def unit_cells(self, units: Units) -> Iterable[Cells]:
        """What a batch of units contributes."""
        return ()

    def failures(self, examples: Examples, is_high: bool) -> Ints | None:
        """For each answer 1 if it failed, 0 if not, and -1 if it is not counted. `is_high` where less is better."""
        return None

    def read(
        self,
        snapshot: Connection,
        number: int,
        part: int,
        ids: Collection[int],
        segments: Collection[int],
        runs: Sequence[Run],
        by: Sequence[str],
    ) -> list[tuple[list[int], list[Any]]]:
        """Its figures, added up by these fields of `Lines` and in their order. It is stored under `number`."""
        lines = read_lines(snapshot, ids, number, part, segments, runs, by_bucket="bucket" in by)
        if lines is None:
            return []
        keys, figures = added_up(np.stack([getattr(lines, field) for field in by]), self.value(part, lines))
        return list(zip(keys.T.tolist(), figures.T.tolist(), strict=True))


def added_up(keys: Ints, figures: Figures) -> tuple[Ints, Figures]:
    """The distinct keys in order, and the sums of their figures."""
    order, starts = sorted_runs(keys)
    return keys.take(order[starts], axis=1), np.add.reduceat(figures.take(order, axis=1), starts, axis=1)


def histogram(cell: Ints, counts: Ints, size: int) -> Ints:
    """Figures with each line's count in the row of its cell."""
    figures: Ints = (cell == np.arange(size)[:, None]) * counts
    return figures
