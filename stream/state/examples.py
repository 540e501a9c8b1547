"""What the states of many examples say, answer by answer. Statistics are computed from this."""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from storage.aggregates.buckets import MINUTE, OVERALL
from storage.arrays import Flags, Floats, Ints, run_sizes, run_starts
from stream.events.reader import Says
from stream.state import slots
from stream.state.answers import Answers, Memberships
from stream.state.slots import BASELINE, COPIES, DEFAULT_LABEL, MICROSECONDS, NONE, States, as_numbers
from stream.state.tokens import numbers_of

RIGHT, WRONG, UNLABELLED, UNUSABLE, SCORES_ONLY = range(5)  # the outcomes


class Scoring(NamedTuple):
    """What one generation of definitions says about reading a state."""

    classes: Mapping[str, int]  # the tokens of those that the definitions name
    numbers: Mapping[object, int]  # of the statistics
    threshold: float = 0.5
    thresholds: Mapping[int, float] = {}  # by model
    sides: tuple[int, int] = (0, 0)  # the tokens of the classes that a probability can predict: positive, and other
    is_positive_named: bool = False
    numeric_classes: Mapping[int, float] = {}  # by token


def outcome_value(says: Says, prediction: int | None) -> int:
    """The slot `OUTCOME` holds both, since a later event replaces both."""
    return says if prediction is None else prediction << 3 | 4 | says


class Examples(Answers):
    """Classes are tokens, and `NONE` where there is none. Numbers are NaN where there is none."""

    def __init__(self, states: States, scoring: Scoring) -> None:
        self.states, self.scoring = states, scoring
        self.weight, self.baseline = states.headers[COPIES] + 1, states.headers[BASELINE]
        example, model, slot, time, value = states.slots
        # A holder is a model within an example, or the example itself. `_values` has a column for each, and one more.
        starts = run_starts(states.slots[:2])
        holder, row = np.arange(len(starts)).repeat(run_sizes(starts, len(slot))), np.maximum(slot, -1) + 1
        rows = np.bincount(row).nonzero()[0]
        self._rows = {own - 1: i for i, own in enumerate(rows.tolist())}
        self._values = np.full((len(rows) + 1, len(starts) + 1), NONE)
        self._values[rows.searchsorted(row), holder] = value
        filed = (slot == slots.FILED).nonzero()[0]
        self._holder: Ints = holder[filed]
        self.example, self.model = example[filed], model[filed]
        self.time = time[filed]
        self.minute = self.time // (MINUTE * MICROSECONDS)
        itself = (model[starts] == 0).nonzero()[0]
        self._example_holder = np.full(len(states), -1)
        self._example_holder[example[starts[itself]]] = itself
        marks = (slot == slots.UNUSABLE).nonzero()[0]
        marks = marks[self._slot(slots.FILED)[holder[marks]] == NONE]
        self.unusable = example[marks], time[marks] // (MINUTE * MICROSECONDS), model[marks]
        self.memberships = self._memberships()
        self._score()

    def has(self, slot: int) -> bool:
        return slot in self._rows

    def own(self, slot: int) -> Ints:
        """Each answer's value of a slot."""
        return self._slot(slot).take(self._holder)

    def shared(self, slot: int) -> Ints:
        """Each example's."""
        return self._slot(slot).take(self._example_holder)

    def number(self, slot: int) -> Floats:
        return as_numbers(self.own(slot))

    @cached_property
    def unit(self) -> Ints:
        """An answer that names no unit belongs to the one that was named last for its example."""
        own = self.own(slots.UNIT)
        if self.has(slots.UNIT) and (own == NONE).any():
            example, _, _, time, unit = self.states.slots.compress(self.states.slots[slots.SLOT] == slots.UNIT, axis=1)
            order, last = np.lexsort((unit, time)), np.full(len(self.states), -1)
            np.maximum.at(last, example[order], np.arange(len(order)))
            own = np.where(own == NONE, np.append(unit[order], NONE)[last[self.example]], own)
        return own

    @cached_property
    def in_unit(self) -> Flags:
        return np.not_equal(self.unit, NONE)

    @cached_property
    def certainty(self) -> Floats:
        """As it was sent, or else the probability of the class that was predicted."""
        (positive, other), prediction = self.scoring.sides, self.prediction
        is_other = (prediction == other) | (prediction != NONE) & (prediction != 0) & self.scoring.is_positive_named
        derived = np.where(prediction == positive, self.probability, np.where(is_other, 1 - self.probability, np.nan))
        sent = self.number(slots.CERTAINTY)
        return np.where(self.outcome == SCORES_ONLY, np.nan, np.where(np.isnan(sent), derived, sent))

    @cached_property
    def measurements(self) -> tuple[Floats, Floats]:
        """Each answer's prediction and label, as numbers."""
        prediction, classes = np.where(self.by_threshold, NONE, self.prediction), self.scoring.numeric_classes
        return numbers_of(prediction, classes), numbers_of(self.given_label, classes)

    def calls(self, positive: str) -> tuple[Flags, Flags, Flags]:
        """Whether an answer can be held against this class, whether it is the label, and whether it was predicted."""
        token = self.scoring.classes[positive]
        says_so = self.prediction == np.where(self.by_threshold, self.scoring.sides[0], token)
        return (
            (self.given_label != NONE) & ((self.prediction != NONE) | self.failed),
            self.given_label == token,
            says_so,
        )

    def _slot(self, slot: int) -> Ints:
        values: Ints = self._values[self._rows.get(slot, -1)]
        return values

    def _memberships(self) -> Memberships:
        size, is_segment = len(self.states), self.states.slots[slots.SLOT] < 0
        example = self.states.slots[slots.EXAMPLE][is_segment]
        segments = np.full(size + len(example), OVERALL)
        segments[np.arange(len(example)) + example + 1] = self.states.slots[slots.VALUE][is_segment]
        return Memberships(size, np.arange(size).repeat(np.bincount(example, minlength=size) + 1), segments)

    def _score(self) -> None:
        packed, default = self.own(slots.OUTCOME), self.states.headers[DEFAULT_LABEL]
        has_outcome, says = packed != NONE, packed & 3
        shared, own = self.shared(slots.LABEL), self.own(slots.LABEL)
        shared = np.where((shared == NONE) & (default != 0), default, shared)
        self.failed = says == Says.FAILED
        self.prediction = np.where(packed & 4, packed >> 3, NONE)
        # `label` may differ from it, where a threshold knows only two classes.
        self.given_label = self.label = np.where(has_outcome, np.where(own == NONE, shared[self.example], own), NONE)
        self.probability = np.full(len(packed), np.nan)
        self.by_threshold = self.lacks_positive = np.zeros(len(packed), dtype=bool)
        if self.has(slots.PROBABILITY):
            self.probability = np.where(has_outcome, self.number(slots.PROBABILITY), np.nan)
            self._apply_threshold((packed == Says.PREDICTION) & ~np.isnan(self.probability))
        by_label = np.where(self.label == NONE, UNLABELLED, self.prediction != self.label)
        given = np.where(says == Says.PREDICTION, by_label, says != Says.RIGHT)
        self.outcome: Ints = np.where(has_outcome, given, SCORES_ONLY)

    def _apply_threshold(self, applies: Flags) -> None:
        scoring, label = self.scoring, self.label
        (positive, other), threshold = scoring.sides, np.full(len(applies), scoring.threshold)
        for model, own in scoring.thresholds.items():
            threshold[self.model == model] = own
        self.by_threshold = applies
        self.prediction = np.where(applies, np.where(self.probability >= threshold, positive, other), self.prediction)
        # To guess that every other label means "no" would score a model by how seldom it says yes.
        is_third = applies & (label != NONE) & (label != positive) & (label != other)
        self.label = np.where(is_third, other if scoring.is_positive_named else NONE, label)
        self.lacks_positive = is_third & (not scoring.is_positive_named)
