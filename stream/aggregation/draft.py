"""Changing an experiment's definitions, as its events and its rules ask. No change deletes a count."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

import msgspec

from storage.aggregates import reading, totals
from storage.aggregates.buckets import DAY, EARLIEST, MINUTE, ceiling
from storage.aggregates.store import MODELS, UNITS, Series
from storage.database import Connection
from storage.experiments import definitions as stored
from storage.experiments import notices
from storage.experiments.locks import touch_experiments
from stream.aggregation.definitions import (
    THRESHOLD,
    Definition,
    Definitions,
    Exclusions,
    Threshold,
    decode_definitions,
    latest,
)
from stream.aggregation.rules import Rules
from stream.aggregation.statistics import ACCURACY, SERVED, Amount, Brier, Cells, Errors, Measure, Ranks, Score
from stream.aggregation.terms import terms_of
from stream.events.columns import Columns
from stream.events.extras import ScoreName
from stream.events.limits import Limits
from stream.events.values import number_in

# A definition that the settings have left is counted for this long, so that a mistaken change can be undone whole.
UNWANTED_FOR = 7 * DAY
OF_EXAMPLES, OF_UNITS = b"e", b"u"  # a recount's cursor is one of these and the last key done


@dataclass(frozen=True)
class Needs:
    """What a batch's events need of their experiment's definitions."""

    scores: list[ScoreName] = field(default_factory=list)
    units: bool = False
    threshold: bool = False

    @classmethod
    def of(cls, events: Columns, rules: Rules) -> "Needs":
        probability = events.numbers.get("probability")
        has_units = any(events.has(name).any() for name in ("unit_id", rules.unit or ""))
        return cls(events.score_names.values, has_units, probability is not None and bool((probability >= 0).any()))


def number_of(definitions: Definitions, rules: Rules) -> Callable[[ScoreName], int | None]:
    """The statistic that examples hold a value under. A counts event may name a metric that reads another score."""
    scores, numbers = definitions.scores, definitions.numbers

    def number(score: ScoreName) -> int | None:
        name, source = score
        if not source.has_counts:
            return scores.get(name)
        measure = rules.measures.get(name)
        return numbers.get(measure) if isinstance(measure, Score) else definitions.metrics.get(name, scores.get(name))

    return number


def covers(definitions: Definitions, rules: Rules, needs: Needs, limits: Limits) -> bool:
    numbers, number, is_full = (
        definitions.numbers,
        number_of(definitions, rules),
        len(definitions.scores) >= limits.metrics,
    )

    def knows(score: ScoreName) -> bool:
        own = definitions.statistics.get(number(score) or 0)
        return is_full if own is None else own.source | score[1] == own.source

    return (
        (definitions.has_units or not needs.units)
        and (bool(definitions.thresholds) or not needs.threshold)
        and all(measure in numbers for measure in _wanted(rules, definitions))
        and all(map(knows, needs.scores))
    )


class Draft:
    """`new` is changed in place. `token_of` gives a class its token, and the mappings hold the names' numbers."""

    def __init__(
        self,
        old: Definitions,
        token_of: Callable[[str], int],
        models: Mapping[str, int],
        classes: Mapping[str, int],
        limits: Limits,
        now: float,
        hashes_numbers: bool = False,
    ) -> None:
        self.old, self.new = old, decode_definitions(msgspec.json.encode(old))
        self._token_of, self._models, self._classes, self._limits, self._now = token_of, models, classes, limits, now
        self._hashes_numbers = hashes_numbers

    def extend(self, rules: Rules, needs: Needs) -> None:
        """Add what is lacking, and change nothing. Any writer may do this, whatever its settings."""
        new = self.new
        self._define_wanted(rules)
        number, room = number_of(new, rules), self._limits.metrics - len(new.scores)
        for score in needs.scores:
            if room > 0 and number(score) is None:
                self._define(Score(score[0]))
                number, room = number_of(new, rules), room - 1
            if own := new.statistics.get(number(score) or 0):
                own.source |= score[1]
        self._define_wanted(rules)
        if not new.has_units:
            self._follow_exclusions(rules)
        new.has_units |= needs.units
        if needs.threshold and not new.thresholds:
            new.thresholds = [_threshold(0, rules.positive or new.positive, rules.threshold)]
        self._name_in_thresholds()

    def follow(self, rules: Rules, *, leading: bool) -> None:
        """Make them what the rules ask for. Unless those are `leading`, what they leave unset stays as it is.

        The exception is the default label, which can be taken back without loss.
        """
        new = self.new
        self.extend(rules, Needs())
        named = {name: new.numbers[own] for name, own in rules.measures.items() if isinstance(own, Score)}
        new.metrics = named if leading else new.metrics | named
        if leading or rules.positive:
            new.positive, new.costs = rules.positive, rules.costs
        labelling = rules.default_label, rules.label_delay if rules.default_label else 0.0
        if labelling != (new.default_label, new.label_delay):
            new.default_label, new.label_delay = labelling
            new.rescored = self._next_generation()
            if rules.default_label:
                new.tokens[rules.default_label] = self._token_of(rules.default_label)
                self._define_wanted(rules)
        if new.thresholds:
            self._follow_threshold(rules, leading)
        self._follow_exclusions(rules)
        if leading:
            self._pause_unwanted(set(_wanted(rules, new)))

    def save(self, transaction: Connection, experiment: int) -> None:
        """The caller holds the naming lock and the experiment's, and has added no counts yet."""
        old, new = self.old, self.new
        if new == old:
            return
        if len(new.thresholds) > max(1, len(old.thresholds)):
            self._suspend(transaction, experiment)
        for number, own in new.statistics.items():
            if own.is_counted and own.measure not in old.numbers:
                own.complete_from = latest(own.complete_from, *self._gaps(transaction, experiment, number))
                if self._hashes_numbers and own.measure == Errors("absolute"):
                    own.complete_from = ceiling(self._now, MINUTE)
                    notices.add_notices(transaction, experiment, {(notices.VALUES_LOST, ""): 1}, {}, self._now)
        new.edition += 1
        stored.save_document(transaction, experiment, msgspec.json.encode(new), new.edition)
        if new.generation > old.generation:
            stored.move_cursor(transaction, experiment, self._cursor(transaction, experiment), new.generation)
        totals.replace_terms(transaction, experiment, terms_of(new))
        if new.positive:
            notices.clear_notices(transaction, experiment, notices.POSITIVE_UNKNOWN, [""])

    def _next_generation(self) -> int:
        self.new.generation = self.old.generation + 1
        return self.new.generation

    def _define_wanted(self, rules: Rules) -> None:
        for measure in _wanted(rules, self.new):
            if measure not in self.new.numbers:
                self._define(measure)
        if any(isinstance(measure, Errors) for measure in self.new.numbers):
            named = ((token, number_in(text)) for text, token in self._classes.items())
            self.new.numeric_classes |= {token: number for token, number in named if number is not None}

    def _define(self, measure: Measure) -> None:
        new = self.new
        own = next((one for one in new.statistics.values() if one.measure == measure), None)
        if measure.score and measure.score not in self.old.scores:
            # No stored example holds it yet. If there was no room for it before, some were left out.
            was_full = len(new.scores.keys() - {measure.score}) >= self._limits.metrics and new.edition
            own = Definition(measure, [0], ceiling(self._now, MINUTE) if was_full else None)
        elif own:
            own.switched.append(self._next_generation())
            return
        else:
            is_unused = isinstance(measure, Cells) and measure not in measure.parts and not new.has_units
            own = Definition(measure, [0 if is_unused else self._next_generation()])
        if isinstance(measure, Cells | Brier | Ranks):
            new.tokens[measure.positive] = self._token_of(measure.positive)
        new.statistics[max(new.statistics, default=SERVED) + 1] = own

    def _follow_threshold(self, rules: Rules, leading: bool) -> None:
        old = self.new.thresholds[-1]
        new = _threshold(old.since, rules.positive or (None if leading else old.positive), rules.threshold)
        if rules.threshold is None and not leading:
            new.value, new.by_model = old.value, old.by_model
        if new != old:
            new.since = self.new.rescored = self._next_generation()
            self.new.thresholds.append(new)
            self._name_in_thresholds()

    def _name_in_thresholds(self) -> None:
        for own in self.new.thresholds:
            self.new.tokens |= {name: self._token_of(name) for name in own.sides}
            self.new.models |= {name: self._models[name] for name in own.by_model if name in self._models}

    def _follow_exclusions(self, rules: Rules) -> None:
        new, periods = self.new, list(rules.excluded)
        if periods != (new.exclusions[-1].periods if new.exclusions else []):
            earlier = new.exclusions if new.has_units else []
            new.exclusions = [*earlier, Exclusions(self._next_generation() if new.has_units else 0, periods)]

    def _pause_unwanted(self, wanted: set[Measure]) -> None:
        for own in self.new.statistics.values():
            if own.measure in wanted or not own.is_counted or (isinstance(own.measure, Score) and own.measure.is_plain):
                own.unwanted_from = None
            elif own.unwanted_from is None:
                own.unwanted_from = self._now
            elif own.unwanted_from + UNWANTED_FOR <= self._now:
                own.switched.append(self._next_generation())
                own.unwanted_from = None

    def _suspend(self, transaction: Connection, experiment: int) -> None:
        """What another threshold made of events that cannot be recounted is left out, until that threshold is back."""
        suspended = self.new.suspended(self.new.generation, self._models.values())
        totals.replace_suspensions(transaction, experiment, suspended)
        self.new.suspended_until = reading.suspended_until(transaction, experiment, ACCURACY)
        touch_experiments(transaction, {experiment: EARLIEST}, None)

    def _gaps(self, transaction: Connection, experiment: int, number: int) -> Iterator[int | None]:
        """The ends of the stretches that a recount of this statistic cannot cover."""
        statistics, numbers = self.new.statistics, self.new.numbers
        measure, part = statistics[number].measure, MODELS
        if measure.score:
            sources = [] if measure == Score(measure.score) else [numbers[Score(measure.score)]]
        elif isinstance(measure, Cells) and measure not in measure.parts:
            sources, part = [numbers[own] for own in measure.parts], UNITS
        else:
            sources = [ACCURACY]
        for source in sources:
            yield self.new.outcomes_from if source == ACCURACY else statistics[source].complete_from
            yield reading.stateless_until(transaction, Series(experiment, source, part))

    def _cursor(self, transaction: Connection, experiment: int) -> bytes | None:
        if not reading.has_stateful(transaction, experiment):
            return None
        old, new = (self.new.under(own.generation) for own in (self.old, self.new))
        is_of_units = old.statistics == new.statistics and self.new.rescored <= self.old.generation
        is_under_way = not stored.recount_cursors(transaction).get(experiment, OF_UNITS).startswith(OF_UNITS)
        return OF_UNITS if is_of_units and not is_under_way else OF_EXAMPLES


def _wanted(rules: Rules, definitions: Definitions) -> Iterator[Measure]:
    """The measures to store, each after those that it rests on."""
    if rules.positive:
        yield from (*Cells(None, None, None, None, rules.positive).parts, Brier(rules.positive))
    for measure in rules.measures.values():
        if measure.score:
            yield Score(measure.score)
        elif isinstance(measure, Cells):
            yield from measure.parts
        yield measure.stored
    yield from map(Amount, definitions.scores)


def _threshold(since: int, positive: str | None, setting: float | Mapping[str, float] | None) -> Threshold:
    if isinstance(setting, Mapping):
        return Threshold(since, positive, THRESHOLD, dict(setting))
    return Threshold(since, positive, THRESHOLD if setting is None else setting, {})
