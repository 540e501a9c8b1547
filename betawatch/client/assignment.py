"""Which model serves a unit. The client and the service share this, and other languages may copy it."""

from hashlib import sha256
from random import SystemRandom
from unicodedata import normalize

from msgspec import Struct

_random = SystemRandom().random  # the host may seed the usual generator alike in every process


def position(experiment: str, rollout: int, unit: object) -> float:
    """A unit's place in one rollout, from 0 up to 1. The model that is rolled out has the places below its share.

    >>> round(position("fraud", 1, "user-42"), 6)
    0.366088
    """
    text = f"{experiment}\n{rollout}\n{unit}"
    return int.from_bytes(sha256(text.encode("utf-8", "replace")).digest()[:4]) / 2**32


def _name_of(unit: object) -> str:
    """As an event's `unit_id` is read, so that what counts as one unit meets one model. It is blank for no unit."""
    if unit is None or unit != unit:
        return ""
    return normalize("NFC", str(int(unit) if isinstance(unit, float) and unit.is_integer() else unit).strip())


class Shares(Struct, kw_only=True):
    """The part of a rollout's document that assigns. Fields may be added, never renamed or removed."""

    experiment: str
    rollout: int = 0  # its number within the experiment; 0 if there has been none
    model: str | None = None  # the one that is rolled out
    incumbent: str | None = None  # the baseline that it began against
    baseline: str | None = None  # the experiment's, now
    weights: dict[str, float] = {}  # by model, its share of the traffic

    def assign(self, unit: object) -> str | None:
        """None if the experiment names no baseline. With no unit, each call draws afresh."""
        if len(self.weights) < 2:
            return self.baseline
        place = position(self.experiment, self.rollout, name) if (name := _name_of(unit)) else _random()
        return self.model if place < self.weights[self.model or ""] else self.incumbent
