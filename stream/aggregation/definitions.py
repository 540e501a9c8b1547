"""An experiment's metric definitions: what is counted, and how.

The database holds them, and no process's settings, so that every writer counts alike. Each change raises their edition,
which writers check once they hold the experiment's lock. A change that stored states must follow raises their
generation too. A state names the generation under which it is counted, and a recount brings older ones up to date.
"""

from bisect import bisect_right
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import NamedTuple

import msgspec
from msgspec import Struct

from storage.aggregates.buckets import Span, without_span
from storage.aggregates.store import BY_THRESHOLD, STATELESS
from storage.database import Connection
from storage.experiments.definitions import Stored, read_documents
from stream.aggregation.statistic import Statistic
from stream.aggregation.statistics import ACCURACY, BUILT_IN, SERVED, Accuracy, Cells, Measure, Score, Served
from stream.events.extras import Source
from stream.state.examples import Scoring

THRESHOLD = 0.5


# These four are stored as JSON, so a new field needs a default, and no name may change.
class Definition(Struct, omit_defaults=True):
    measure: Measure
    switched: list[int]  # the generations at which counting it began, paused, began again, and so on
    complete_from: int | None = None
    unwanted_from: float | None = None
    source: Source = Source()

    @property
    def is_counted(self) -> bool:
        return len(self.switched) % 2 == 1


class Threshold(Struct):
    """How a probability becomes a prediction, from one generation on."""

    since: int
    positive: str | None
    value: float
    by_model: dict[str, float]

    @property
    def sides(self) -> tuple[str, str]:
        """The two classes that a probability can predict."""
        name = self.positive or "1"
        return name, {"1": "0", "0": "1"}.get(name, f"not {name}")

    def of(self, model: str) -> tuple[str | None, float]:
        return self.positive, self.by_model.get(model, self.value)


class Exclusions(Struct):
    """The periods that units leave out of their means, from one generation on."""

    since: int
    periods: list[Span]


class Generation(NamedTuple):
    """The definitions as one generation has them."""

    statistics: dict[int, Statistic]
    scoring: Scoring
    origin: int  # of what its threshold decides
    kept: list[Span]  # the times that units' means cover


class Definitions(Struct, omit_defaults=True):
    edition: int = 0
    generation: int = 0
    statistics: dict[int, Definition] = {}
    tokens: dict[str, int] = {}  # of the classes that are named here
    numeric_classes: dict[int, float] = {}  # by token: what came as classes before the task was regression
    models: dict[str, int] = {}  # the numbers of the models that thresholds name
    metrics: dict[str, int] = {}  # the scores' metrics that settings name, and the numbers of their statistics
    positive: str | None = None
    costs: tuple[float, float] | None = None
    thresholds: list[Threshold] = []
    exclusions: list[Exclusions] = []
    default_label: str | None = None
    label_delay: float = 0.0
    rescored: int = 0  # the last generation that changed which outcomes are right
    outcomes_from: int | None = None  # some outcomes before this time are missing
    suspended_until: int | None = None  # the same, for as long as the threshold that decided them is out of force
    has_units: bool = False
    units_from: int | None = None  # when the events of some units came before this is not known

    @property
    def numbers(self) -> dict[object, int]:
        """Of the measures that are being counted."""
        own: dict[object, int] = {one.measure: number for number, one in self.statistics.items() if one.is_counted}
        return {Accuracy(): ACCURACY, Served(): SERVED, **own}

    @property
    def scores(self) -> dict[str, int]:
        """By name, the number that examples hold each score under."""
        return {own.name: number for own, number in self.numbers.items() if isinstance(own, Score) and own.is_plain}

    def under(self, generation: int) -> Generation:
        own = {n: one.measure for n, one in self.statistics.items() if bisect_right(one.switched, generation) % 2}
        numbers = {one.measure: number for number, one in self.statistics.items()}
        scoring, origin = Scoring(self.tokens, self.numbers | numbers, numeric_classes=self.numeric_classes), STATELESS
        if index := sum(one.since <= generation for one in self.thresholds):
            threshold, origin = self.thresholds[index - 1], BY_THRESHOLD + index - 1
            scoring = scoring._replace(
                threshold=threshold.value,
                thresholds={self.models[name]: own for name, own in threshold.by_model.items() if name in self.models},
                sides=(self.tokens[threshold.sides[0]], self.tokens[threshold.sides[1]]),
                is_positive_named=bool(threshold.positive),
            )
        periods = next((one.periods for one in reversed(self.exclusions) if one.since <= generation), [])
        return Generation(BUILT_IN | own, scoring, origin, reduce(without_span, periods, [Span()]))

    def suspended(self, generation: int, models: Collection[int]) -> list[tuple[int, int]]:
        """Each (origin, model) whose threshold is not the one that the model has in this generation."""
        names = {number: name for name, number in self.models.items()}
        current = [one for one in self.thresholds if one.since <= generation][-1:]
        return [
            (origin, model)
            for origin, threshold in enumerate(self.thresholds, BY_THRESHOLD)
            for model in models
            if threshold.of(names.get(model, "")) != current[0].of(names.get(model, ""))
        ]


decode_definitions = msgspec.json.Decoder(Definitions).decode
shared_definitions = lru_cache(maxsize=4096)(decode_definitions)  # nobody may change what this gives


def read_definitions(snapshot: Connection, ids: Collection[int]) -> dict[int, Definitions]:
    """Only for reading. A `Draft` changes them."""
    return {experiment: shared_definitions(own.document) for experiment, own in read_documents(snapshot, ids).items()}


@dataclass(frozen=True, slots=True)
class Counted:
    complete_from: int | None = None  # outcomes before this minute may be missing from its sums
    recounting: bool = False  # stored examples are still being counted into it, so its sums support no verdict
    source: Source = field(default_factory=Source)


@dataclass(frozen=True)
class Counting:
    """What is being counted for one experiment."""

    measures: Mapping[Measure, Counted]
    has_units: bool = False
    threshold: Threshold | None = None  # in force, if any event had a probability
    units_from: int | None = None

    def get(self, measure: Measure) -> Counted | None:
        """None if it is not counted. Without units, any `Cells` is counted whose class is."""
        if isinstance(measure, Cells) and measure not in self.measures and not self.has_units:
            measure = measure.parts[0]
        return self.measures.get(measure.stored)


def counted_measures(snapshot: Connection, ids: Collection[int]) -> dict[int, Counting]:
    return {experiment: _counting(own) for experiment, own in read_documents(snapshot, ids).items()}


def latest(*times: int | None) -> int | None:
    return max((time for time in times if time is not None), default=None)


@lru_cache(maxsize=4096)
def _counting(stored: Stored) -> Counting:
    definitions = shared_definitions(stored.document)
    is_rescoring, suspended = definitions.rescored > stored.recounted, definitions.suspended_until
    accuracy = Counted(latest(definitions.outcomes_from, suspended), is_rescoring)
    measures: dict[Measure, Counted] = {Accuracy(): accuracy, Served(): accuracy}
    for own in definitions.statistics.values():
        if own.is_counted:
            measures[own.measure] = Counted(
                latest(own.complete_from, suspended if own.measure.follows_threshold else None),
                own.switched[-1] > stored.recounted or (is_rescoring and not own.measure.score),
                own.source,
            )
    threshold = definitions.thresholds[-1] if definitions.thresholds else None
    return Counting(measures, definitions.has_units, threshold, definitions.units_from)
