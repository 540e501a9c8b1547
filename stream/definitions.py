"""An experiment's scheme as a writer uses it: looking definitions up, and changing them as the rules ask."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import msgspec

from storage import schemes
from storage.aggregates.buckets import DAY, EARLIEST, MINUTE, ceiling
from storage.database import Connection
from storage.deltas import touch_experiments
from storage.errors import Conflict
from storage.experiments import notices
from storage.measures import Brier, Cells, Measure, Score, Source
from storage.schemes import ACCURACY, ALONE, SERVED, UNIT_MEANS, Cut, Definition, Scheme
from stream.events.extras import PROBABILITY, UNIT
from stream.events.limits import Limits
from stream.events.reader import Event
from stream.rules import Rules
from stream.terms import terms_of

TokenOf = Callable[[str], int]
THRESHOLD = 0.5
# A definition that the settings have left is counted for this long, so that a mistaken change can be undone whole.
UNWANTED_FOR = 7 * DAY
_AS_IS = Score("")
_VALUES, _COUNTS = Source(has_values=True), Source(has_counts=True)


@dataclass
class Needs:
    """What a batch's events need of their experiment's scheme."""

    scores: dict[str, Source] = field(default_factory=dict)  # in order of first appearance
    metrics: dict[str, None] = field(default_factory=dict)
    units: bool = False
    cut: bool = False


def needs_of(events: Iterable[Event]) -> dict[str, Needs]:
    found: dict[str, Needs] = defaultdict(Needs)
    for event in events:
        if extras := event.extras:
            needs = found[event.experiment]
            for name in extras.scores:
                source = extras.sources.get(name, _VALUES)
                if (old := needs.scores.setdefault(name, source)) != source:
                    needs.scores[name] = old | source
            needs.units |= UNIT in extras.values
            needs.cut |= PROBABILITY in extras.values
            if extras.metric and extras.metric != "accuracy":
                needs.metrics[extras.metric] = None
    return found


class Threshold(NamedTuple):
    """How one model's probability becomes a prediction."""

    number: int  # it changes whenever `cut.positive` or `value` does
    value: float
    cut: Cut


class Definitions:
    def __init__(self, scheme: Scheme, models: Mapping[str, int]) -> None:
        self.scheme = scheme
        self.edition = scheme.edition  # as it was read
        self._models = models
        self._stored, self._generation = msgspec.json.encode(scheme), scheme.generation
        self._has_new_model = False
        self._added: list[Definition] = []
        self._recut: set[int] = set()  # models whose threshold changed
        self._dropped: list[int] = []
        self.is_touched = False  # it may differ from what is stored
        self._index()

    def threshold(self, generation: int, model: int) -> Threshold:
        return self._threshold(generation, model)

    def named(self, metric: str, rules: Rules) -> int | None:
        """The number of the score's measure that the settings call by this name."""
        measure = rules.measures.get(metric)
        return self.numbers.get(measure) if isinstance(measure, Score) else self.scheme.metrics.get(metric)

    def covers(self, rules: Rules, needs: Needs, limits: Limits) -> bool:
        scheme = self.scheme
        return (
            (scheme.has_units or not needs.units)
            and (bool(scheme.cuts) or not needs.cut)
            and all(measure in self.numbers for measure in _wanted(rules))
            and (len(self.scores) >= limits.metrics or all(name in self.scores for name in self._names(rules, needs)))
            and all(own.source | source == own.source for own, source in self._sources(rules, needs))
        )

    def note_model(self) -> None:
        # Thresholds go by a model's name, so every writer must know it.
        if self.scheme.cuts:
            self.is_touched = self._has_new_model = True

    def extend(self, rules: Rules, needs: Needs, token_of: TokenOf, limits: Limits, now: float) -> None:
        """Add what is lacking, and change nothing. Any writer may do this, whatever its settings."""
        scheme, self.is_touched = self.scheme, True
        for measure in _wanted(rules):
            if measure not in self.numbers:
                self._define(measure, token_of, limits, now)
        for name in self._names(rules, needs):
            if name not in self.scores and len(self.scores) < limits.metrics:
                self._define(Score(name), token_of, limits, now)
        for own, source in self._sources(rules, needs):
            own.source |= source
        scheme.has_units |= needs.units
        if needs.cut and not scheme.cuts:
            scheme.cuts = [_cut(0, rules.positive or scheme.positive, rules.threshold, token_of)]

    def follow(self, rules: Rules, token_of: TokenOf, limits: Limits, now: float, *, leading: bool) -> None:
        """Make the scheme what the rules ask for. Unless they are `leading`, what they leave unset stays as it is.

        The exception is the default label, which can be taken back without loss.
        """
        scheme = self.scheme
        self.extend(rules, Needs(), token_of, limits, now)
        named = {name: self.numbers[own] for name, own in rules.measures.items() if isinstance(own, Score)}
        scheme.metrics = named if leading else scheme.metrics | named
        if leading or rules.positive:
            scheme.positive, scheme.costs = rules.positive, rules.costs
        labelling = rules.default_label, rules.label_delay if rules.default_label else 0.0
        if labelling != (scheme.default_label, scheme.label_delay):
            scheme.default_label, scheme.label_delay = labelling
            scheme.rescored = self._next_generation()
            if rules.default_label:
                scheme.tokens[rules.default_label] = token_of(rules.default_label)
        if scheme.cuts:
            self._follow_cut(rules, token_of, leading)
        if leading:
            self._drop_unwanted(set(_wanted(rules)), now)
        self._index()

    def is_changed(self) -> bool:
        return self.is_touched and (self._has_new_model or msgspec.json.encode(self.scheme) != self._stored)

    def save(self, transaction: Connection, experiment: int) -> None:
        """Store the changes. The caller holds the naming lock and the experiment's, and has added no counts yet."""
        scheme = self.scheme
        if self.is_changed():
            if lost := schemes.drop_by_threshold(transaction, experiment, self._recut) if self._recut else None:
                scheme.accuracy_from = _latest(scheme.accuracy_from, lost)
                for own in scheme.definitions.values():
                    if isinstance(own.measure, Cells):
                        own.complete_from = _latest(own.complete_from, lost)
            for own in self._added:
                own.complete_from = _latest(own.complete_from, *self._gaps(transaction, experiment, own.measure))
            if self._dropped:
                schemes.drop_measures(transaction, experiment, self._dropped)
            if lost or self._dropped:
                touch_experiments(transaction, {experiment: EARLIEST}, None)
            schemes.save_scheme(transaction, experiment, scheme, is_new_generation=scheme.generation > self._generation)
            schemes.save_terms(transaction, experiment, terms_of(scheme))
            notices.clear_notices(transaction, experiment, notices.METRIC_UNDECLARED, list(scheme.metrics))
            if scheme.positive:
                notices.clear_notices(transaction, experiment, notices.POSITIVE_UNKNOWN, [""])
        Definitions.__init__(self, scheme, self._models)

    def _index(self) -> None:
        definitions = self.scheme.definitions
        self.numbers = self.scheme.numbers()
        # A score is stored under the number of its plain measure, and each measure of that name reads it from there.
        self.scores = {own.name: n for own, n in self.numbers.items() if isinstance(own, Score) and _is_plain(own)}
        self.readers: dict[int, list[tuple[int, int, Score]]] = defaultdict(list)
        self.of_classes: list[tuple[int, int, Cells | Brier, int]] = []  # with the positive class's token
        self.of_units: list[tuple[int, int, Cells]] = []  # those whose outcomes are derived when they are read
        self.cut_shapes = {ACCURACY, SERVED}
        for number, own in definitions.items():
            measure = own.measure
            if isinstance(measure, Score):
                self.readers[self.scores[measure.name]].append((number, own.since, measure))
                if not _is_plain(measure):
                    self.readers[number].append((number, 0, _AS_IS))  # for a counts event's passes and fails
            elif isinstance(measure, Cells) and measure not in measure.parts:
                self.of_units.append((number, own.since, measure))
            elif isinstance(measure, Cells | Brier):
                self.of_classes.append((number, own.since, measure, self.scheme.tokens[measure.positive]))
            if isinstance(measure, Cells):
                self.cut_shapes.add(number)
        self._threshold = cache(self._find_threshold)

    def _find_threshold(self, generation: int, model: int) -> Threshold:
        name = next((name for name, number in self._models.items() if number == model), "")
        found = None
        for number, cut in enumerate(self.scheme.cuts, 1):
            value = cut.thresholds.get(name, cut.threshold)
            if cut.since <= generation and not (found and (found.value, found.cut.positive) == (value, cut.positive)):
                found = Threshold(number, value, cut)
        if found is None:
            raise Conflict("another writer has changed how this experiment is counted")
        return found

    def _names(self, rules: Rules, needs: Needs) -> Iterator[str]:
        yield from needs.scores
        yield from (name for name in needs.metrics if self.named(name, rules) is None)

    def _sources(self, rules: Rules, needs: Needs) -> Iterator[tuple[Definition, Source]]:
        """The forms in which the events bring scores, each with the definition under which they are stored."""
        found = [(self.scores.get(name), source) for name, source in needs.scores.items()]
        found += [(self.named(name, rules) or self.scores.get(name), _COUNTS) for name in needs.metrics]
        return ((self.scheme.definitions[number], source) for number, source in found if number)

    def _next_generation(self) -> int:
        self.scheme.generation = self._generation + 1
        return self.scheme.generation

    def _define(self, measure: Measure, token_of: TokenOf, limits: Limits, now: float) -> None:
        scheme, own = self.scheme, Definition(measure)
        if isinstance(measure, Score) and _is_plain(measure):
            # No stored example holds it yet. If there was no room for it before, some were left out.
            own.complete_from = ceiling(now, MINUTE) if len(self.scores) >= limits.metrics and self.edition else None
        elif not isinstance(measure, Cells) or measure in measure.parts or scheme.has_units:
            own.since = self._next_generation()
        if isinstance(measure, Cells | Brier):
            scheme.tokens[measure.positive] = token_of(measure.positive)
        scheme.last_number += 1
        scheme.definitions[scheme.last_number] = own
        self._added.append(own)
        self._index()

    def _gaps(self, transaction: Connection, experiment: int, measure: Measure) -> Iterator[int | None]:
        """The ends of the stretches that a recount of this new measure cannot cover."""
        if not isinstance(measure, Cells):
            yield self.scheme.ignored_until
        if isinstance(measure, Score):
            sources, scope = [own for own, _, _ in self.readers[self.scores[measure.name]]], ALONE
            yield self.scheme.definitions[self.scores[measure.name]].complete_from
        elif isinstance(measure, Cells) and measure not in measure.parts:
            sources, scope = [self.numbers[part] for part in measure.parts], UNIT_MEANS
            yield from (self.scheme.definitions[number].complete_from for number in sources)
        else:
            yield schemes.outcomes_lost_until(transaction, experiment)
            yield self.scheme.accuracy_from
            return
        yield schemes.scores_lost_until(transaction, experiment, sources, scope)

    def _follow_cut(self, rules: Rules, token_of: TokenOf, leading: bool) -> None:
        old = self.scheme.cuts[-1]
        new = _cut(old.since, rules.positive or (None if leading else old.positive), rules.threshold, token_of)
        if rules.threshold is None and not leading:
            new.threshold, new.thresholds = old.threshold, old.thresholds
        if new != old:
            new.since = self.scheme.rescored = self._next_generation()
            self.scheme.cuts = [*self.scheme.cuts, new]
            self._recut = {
                number
                for name, number in self._models.items()
                if len({(cut.positive, cut.thresholds.get(name, cut.threshold)) for cut in (old, new)}) > 1
            }

    def _drop_unwanted(self, wanted: set[Measure], now: float) -> None:
        definitions = self.scheme.definitions
        for number, own in list(definitions.items()):
            if own.measure in wanted or number in self.scores.values():
                own.unwanted_from = None
            elif own.unwanted_from is None:
                own.unwanted_from = now
            elif own.unwanted_from + UNWANTED_FOR <= now:
                self._dropped.append(number)
                del definitions[number]


def _wanted(rules: Rules) -> Iterator[Measure]:
    """The measures to store, each after those that it rests on."""
    if rules.positive:
        yield from (*Cells(None, None, None, None, rules.positive).parts, Brier(rules.positive))
    for measure in rules.measures.values():
        if isinstance(measure, Score):
            yield from (Score(measure.name), measure)
        elif isinstance(measure, Cells):
            yield from (*measure.parts, measure)
        elif isinstance(measure, Brier):
            yield measure


def _is_plain(measure: Score) -> bool:
    return measure == Score(measure.name)


def cut_classes(positive: str | None) -> tuple[str, str]:
    """The two classes that a probability can predict."""
    name = positive or "1"
    return name, {"1": "0", "0": "1"}.get(name, f"not {name}")


def _cut(since: int, positive: str | None, threshold: float | Mapping[str, float] | None, token_of: TokenOf) -> Cut:
    name, other = cut_classes(positive)
    by_model = dict(threshold) if isinstance(threshold, Mapping) else {}
    common = THRESHOLD if threshold is None or isinstance(threshold, Mapping) else threshold
    return Cut(since, positive, common, by_model, (token_of(name), token_of(other)))


def _latest(*times: int | None) -> int | None:
    return max((time for time in times if time is not None), default=None)
