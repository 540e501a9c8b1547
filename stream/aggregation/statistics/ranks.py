"""How well probabilities put the positive examples above the others: AUC, and average precision."""

from math import erf
from typing import Any, ClassVar, Literal

import numpy as np

from storage.aggregates.reading import Lines
from storage.arrays import Flags, Floats, Ints
from stream.aggregation.statistics.distributions import Distribution, Estimate
from stream.state.examples import Examples
from stream.state.slots import NONE, PROBABILITY

_BINS = 256  # from some odds to twice those odds
_NEAR, _FAR_BITS = 16 * _BINS, 4  # beyond odds of 2^16 either way, a bin is 16 times as wide
_COARSE_BITS, _FINE_BITS = 6, 12
_LITTLE = 0.002


class Ranks(Distribution, frozen=True):
    """A bin is twice the place of the odds on a logarithmic scale, plus 1 for a positive. `kind` is how it is read."""

    slot: ClassVar[int] = PROBABILITY
    positive: str
    kind: Literal["auc", "average_precision"] = "auc"

    @property
    def stored(self) -> "Ranks":
        return Ranks(self.positive)

    @property
    def fewest(self) -> float:
        return 50

    def bins(self, examples: Examples) -> tuple[Flags, Ints] | None:
        if not examples.has(PROBABILITY):
            return None
        label = examples.given_label
        bins = 2 * (_places(examples.probability) >> _FINE_BITS) + (label == examples.scoring.classes[self.positive])
        return ~np.isnan(examples.probability) & (label != NONE), bins

    def amounts(self, examples: Examples, answers: Ints) -> tuple[Any, ...]:
        """With the first two powers of the place within the bin, which tell true ties from those of rounding."""
        within = _places(examples.probability[answers]) % 2**_FINE_BITS
        return 1, within, within * within

    def lost_in_ties(self, events: Lines) -> dict[int, float]:
        """Within a bin, each class is taken to be normal. So many positives are moved out as make up for its order."""
        lost = {}
        for model in np.unique(events.model).tolist():
            cell, amounts = events.cell[events.model == model], events.amounts[:, events.model == model]
            places, index = np.unique(cell >> 1, return_inverse=True)
            n, total, squares = (
                np.bincount(2 * index + cell % 2, own, 2 * len(places)).reshape(-1, 2).T for own in amounts
            )
            mean = total / np.maximum(n, 1)
            variance = (squares / np.maximum(n, 1) - mean * mean).clip(1 / 12)
            order = n.all(axis=0) * np.vectorize(erf)((mean[1] - mean[0]) / np.sqrt(2 * variance.sum(axis=0)))
            bins = np.concatenate((6 * places, 6 * places + 1, 6 * places + 1 + np.where(order > 0, 2, -2)))
            tied, untied = (np.concatenate((n[0], n[1] * (1 - own), n[1] * own)) for own in (0, abs(order)))
            before, after = (self.estimate(bins[own > 0], own[own > 0]) for own in (tied, untied))
            if before and after and abs(after.value - before.value) > _LITTLE:
                lost[model] = after.value - before.value
        return lost

    def classes(self, bins: Ints) -> Ints:
        return bins % 2

    def coarse(self, bins: Ints) -> Ints:
        return 2 * (bins >> _COARSE_BITS + 1) + self.classes(bins)

    def estimate(self, bins: Ints, counts: Floats) -> Estimate | None:
        """For AUC the influences are DeLong's placements.

        >>> bins, counts = np.array([0, 3, 4, 7]), np.ones(4)  # from the lowest up: no, yes, no, yes
        >>> [round(Ranks("1", kind).estimate(bins, counts).value, 4) for kind in ("auc", "average_precision")]
        [0.75, 0.8333]
        """
        is_positive, (_, place) = bins & 1 == 1, np.unique(-(bins >> 1), return_inverse=True)
        yes, no = np.bincount(place, counts * is_positive), np.bincount(place, counts * ~is_positive)
        if not yes.any() or not no.any():
            return None
        found, mistaken = yes.cumsum(), no.cumsum()
        positives, negatives = found[-1], mistaken[-1]
        if self.kind == "auc":
            beaten = 1 - (mistaken - no / 2) / negatives
            value = yes @ beaten / positives
            of_yes, of_no = (beaten - value) / positives, ((found - yes / 2) / positives - value) / negatives
        else:
            flagged = found + mistaken
            value = yes @ (found / flagged) / positives
            gain, loss = ((yes * own / flagged**2)[::-1].cumsum()[::-1] for own in (mistaken, found))
            of_yes, of_no = (found / flagged - value + gain) / positives, -loss / positives
        n = min(positives, negatives)
        influence = n * np.where(is_positive, of_yes[place], of_no[place])
        return Estimate(float(value), float(counts @ influence**2 / n), influence, int(positives <= negatives))


def _places(probabilities: Floats) -> Ints:
    """Logarithms would differ from one machine to another, and a correction must take back what was added."""
    p, steps = np.nan_to_num(probabilities), _BINS << _FINE_BITS
    mantissa, exponent = np.frexp(np.maximum(p / np.maximum(1 - p, 2.0**-60), 5e-324))
    place = exponent.astype(np.int64) * steps + ((2 * mantissa - 1) * steps).astype(np.int64)
    near = place.clip(-_NEAR << _FINE_BITS, _NEAR << _FINE_BITS)
    places: Ints = near + (place - near >> _FAR_BITS)
    return places
