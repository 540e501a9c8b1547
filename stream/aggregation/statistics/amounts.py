"""A named score that has no range, such as revenue."""

from typing import ClassVar

import numpy as np

from storage.arrays import Floats, Ints
from stream.aggregation.statistics.magnitudes import Magnitudes, PerUnit
from stream.aggregation.statistics.scores import score_values
from stream.state.examples import Examples


class Amount(Magnitudes, frozen=True):
    """Every score is counted so from its first event, since a later value may be the first outside 0 to 1."""

    follows_threshold: ClassVar[bool] = False
    of_units: ClassVar[tuple[PerUnit, ...]] = "mean", "sum", "size"
    name: str

    @property
    def score(self) -> str:
        return self.name

    def values(self, examples: Examples) -> Floats | None:
        return score_values(examples, self.name)

    def failures(self, examples: Examples, is_high: bool) -> Ints | None:
        """Those of true and false are kept for the score itself."""
        values = self.values(examples)
        if values is None or np.isin(values[~np.isnan(values)], (0, 1)).all():
            return None
        return super().failures(examples, is_high)
