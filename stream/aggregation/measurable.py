"""What a statistic must offer for a metric to be made from it. Everything above the store reads only this."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np

from storage.aggregates.buckets import MINUTE
from storage.aggregates.reading import Lines
from storage.arrays import Floats, Ints
from stream.aggregation.statistic import Statistic
from stream.state.slots import FILED


class Measurable(Statistic, frozen=True):
    """It reads as a sample of numbers x between 0 and 1, with the figures of `Sums` and `PairSums`."""

    adds: ClassVar[bool] = True  # the figures of two stretches of time add up to those of both
    finest: ClassVar[int] = MINUTE  # the narrowest bucket in which it has figures
    rounding: ClassVar[float] = 0.0  # two values that differ by this share of their size may read as equal
    slot: ClassVar[int] = FILED  # unless it reads a score, it counts only the answers that have this

    @property
    def work(self) -> tuple[float, ...]:
        """The most lines of cells that it gives for an answer and for a pair, and then for each within a unit."""
        return 1, 1, 1, 1

    @property
    def score(self) -> str | None:
        """The one in events that it reads."""
        return None

    @property
    def stored(self) -> Self:
        """Without the fields that say only how it is read."""
        return self

    @property
    def terms(self) -> Sequence[tuple["Measurable", "Measurable"]]:
        """The statistics under which its answers are stored, each with the one that reads those cells."""
        return [(self.stored, self)]

    @property
    def for_matching(self) -> Self:
        """As it is read where two models are compared at the same times."""
        return self

    @property
    def unclustered(self) -> Self:
        """As it is read where a unit's events are taken to be unrelated."""
        return self

    def fitted(self, events: Lines, units: Lines | None) -> Self:
        """With what its reading takes from the experiment's own cells, such as a scale."""
        return self

    def lost_in_ties(self, events: Lines) -> dict[int, float]:
        """By model, roughly what its value lacks because numbers that differ share a cell. Little is left out."""
        return {}

    def steepness(self, variance: float) -> float:
        """The most that x moves for each share of its outcomes that is left out, where they have this variance."""
        return 1.0

    def outside_units(self, part: int, lines: Lines) -> Floats:
        """Read by unit, the answers within a unit give way to it. Their cells are odd."""
        figures: Floats = self.value(part, lines) * (lines.cell % 2 == 0)
        return figures

    def figures(self, part: int, lines: Lines, *, by_unit: bool) -> tuple[Ints, Floats]:
        """Keys of (experiment, segment, model, other model, bucket), and for each some figures."""
        keys = np.stack((lines.experiment, lines.segment, lines.model, lines.other, lines.bucket))
        return keys, self.outside_units(part, lines) if by_unit else self.value(part, lines)
