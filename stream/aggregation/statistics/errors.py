"""How far a numeric prediction is from its label."""

from typing import ClassVar, Literal

import numpy as np

from storage.arrays import Floats, Ints
from stream.aggregation.statistics.magnitudes import Magnitudes
from stream.state.examples import Examples


class Errors(Magnitudes, frozen=True):
    """A relative error is a share of the label, so a label of 0 has none."""

    follows_threshold: ClassVar[bool] = False
    kind: Literal["absolute", "squared", "relative"]

    def values(self, examples: Examples) -> Floats | None:
        prediction, label = examples.measurements
        error = abs(prediction - label)
        if np.isnan(error).all():
            return None
        with np.errstate(over="ignore"):
            if self.kind == "relative":
                return error / np.where(label == 0, np.nan, abs(label))
            return error * error if self.kind == "squared" else error

    def failures(self, examples: Examples, is_high: bool) -> Ints | None:
        """The largest squared errors are the largest absolute ones."""
        return None if self.kind == "squared" else super().failures(examples, True)
