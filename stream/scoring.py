"""What an example contributes to the counts, as a function of its summary and the definitions. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from storage.aggregates.buckets import DAY, floor
from storage.bins import audit_bin, certainty_bin
from storage.database import tables
from storage.experiments.names import NO_ANSWER, OTHER_CLASS
from storage.measures import STEPS, Brier
from storage.schemes import ACCURACY, ALONE, IN_UNIT, SERVED
from stream.definitions import Definitions
from stream.events.extras import AUDITED, CERTAINTY, FAILED, PROBABILITY, UNIT
from stream.example import NO_OUTCOME, Said, Summary, summary, unpack
from stream.tally import (
    COLUMNS,
    RIGHT,
    SCORES_ONLY,
    UNLABELLED,
    UNUSABLE,
    WRONG,
    Contribution,
    Tally,
    amount_of,
    excess_digits,
    pair_amount,
    score_amount,
)
from stream.work import example_pieces

_UNMATCHED = Contribution(tables.unmatched_labels, None, ())
_CLIPPED = COLUMNS[7]
_UNSEGMENTED = frozenset({tables.agreement_buckets, tables.class_buckets})
_DETAILS = _UNSEGMENTED | {tables.excess_buckets}


class Scored(Struct, gc=False):
    """One model's answer, under the definitions."""

    model: int
    minute: int
    outcome: int  # RIGHT, WRONG, UNLABELLED or SCORES_ONLY
    prediction: int | None
    label: int | None
    steps: dict[int, int]  # by measure: its x. Accuracy is here only within a unit.
    clipped: dict[int, int]  # by measure whose range the value lies outside: its excess
    cut: int = 0  # the number of the threshold that made its prediction, if one did
    certainty: float | None = None
    audited: bool | None = None
    lacks_positive: bool = False  # its probability cannot be held against its label


class Scorer:
    """Make one for each piece of work: it remembers what it has scored."""

    def __init__(self, definitions: Definitions) -> None:
        self.definitions = definitions
        # An lru_cache around a method would make a cycle, and keep every piece in memory until a full collection.
        self._scored: dict[tuple[Any, ...], list[Scored]] = {}

    def contributions(self, summaries: Mapping[Summary, int]) -> Tally:
        """What this many examples of each kind add to the counts."""
        by_scoring: dict[tuple[Any, ...], dict[tuple[int, ...], int]] = defaultdict(lambda: defaultdict(int))
        for (scoring, segments, _), n in summaries.items():
            if n:
                by_scoring[scoring][segments] += n
        tally: Tally = defaultdict(int)
        for scoring, counts in by_scoring.items():
            has_label, baseline, generation, unusable, is_wide, *_ = scoring
            answers, total = self.answers(scoring), sum(counts.values())
            if has_label and not answers:
                tally[_UNMATCHED, ()] += total
            for model, (minute, segments) in unusable:
                tally[Contribution(tables.model_buckets, minute, (model,)), segments] += UNUSABLE * total
            is_detailed = generation >= self.definitions.scheme.detailed_since
            for part, amount in self._parts(answers, baseline):
                if not is_detailed and part.table in _DETAILS:
                    continue
                if part.minute is None or part.table in _UNSEGMENTED:
                    tally[part, ()] += amount * total
                else:
                    if is_wide:
                        part = replace(part, is_wide=True)
                    for segments, n in counts.items():
                        tally[part, segments] += amount * n
        return tally

    def answers(self, scoring: tuple[Any, ...]) -> list[Scored]:
        if (known := self._scored.get(scoring)) is None:
            known = self._scored[scoring] = [self._score(said, scoring[2]) for said in sorted(scoring[5:])]
        return known

    def _score(self, said: Said, generation: int) -> Scored:
        model, minute, correct, prediction, label, sent = said
        own, values = Scored(model, minute, SCORES_ONLY, prediction, label, {}, {}), dict(sent)
        if NO_OUTCOME not in values:
            flags = (
                self._from_probability(own, values[PROBABILITY], correct, generation) if PROBABILITY in values else None
            )
            if correct is None and own.label is None:
                own.outcome = UNLABELLED
            else:
                own.outcome = RIGHT if (own.prediction == own.label if correct is None else correct) else WRONG
                own.audited = bool(values[AUDITED]) if AUDITED in values else None
            own.certainty = values.get(CERTAINTY, own.certainty)
            if label is not None:
                self._score_classes(
                    own, NO_ANSWER if FAILED in values else prediction, flags, label, values, generation
                )
        for key, value in sent:
            for number, since, measure in self.definitions.readers.get(key, ()):
                if since <= generation:
                    own.steps[number] = measure.steps(value)
                    # A state from before excesses were counted must take back the rounding errors that it added.
                    if measure.clips(value) and (
                        (excess := measure.excess(value)) or generation < self.definitions.scheme.detailed_since
                    ):
                        own.clipped[number] = excess
        if UNIT in values:
            own.steps[SERVED] = STEPS
            if own.outcome in (RIGHT, WRONG):
                own.steps[ACCURACY] = STEPS * (own.outcome == RIGHT)
        return own

    def _from_probability(self, own: Scored, probability: float, correct: bool | None, generation: int) -> bool | None:
        """Fill in its certainty, and if it has no other outcome, its prediction. Gives whether that is positive."""
        number, threshold, cut = self.definitions.threshold(generation, own.model)
        (positive, other), flags = cut.classes, None
        if own.prediction is None and correct is None:
            flags = probability >= threshold
            own.cut, own.prediction = number, positive if flags else other
            if own.label is not None and own.label not in cut.classes:
                # To guess that every other label means "no" would score a model by how seldom it says yes.
                own.label, own.lacks_positive = other if cut.positive else None, not cut.positive
        if own.prediction == positive:
            own.certainty = probability
        elif own.prediction == other or (own.prediction and cut.positive):
            own.certainty = 1 - probability
        return flags

    def _score_classes(
        self,
        own: Scored,
        prediction: int | None,
        flags: bool | None,
        label: int,
        values: Mapping[int, float],
        generation: int,
    ) -> None:
        for number, since, measure, positive in self.definitions.of_classes:
            is_positive = label == positive
            if since > generation:
                continue
            if isinstance(measure, Brier):
                if PROBABILITY in values:
                    own.steps[number] = round((1 - (values[PROBABILITY] - is_positive) ** 2) * STEPS)
            elif (measure.tp is not None) == is_positive and not (flags is None and prediction is None):
                own.steps[number] = STEPS * ((prediction == positive if flags is None else flags) == is_positive)

    def _parts(self, answers: list[Scored], baseline: int) -> Iterator[tuple[Contribution, int]]:
        cut_shapes = self.definitions.cut_shapes
        for own in answers:
            who, minute, cut = (own.model,), own.minute, bool(own.cut)
            yield Contribution(tables.model_buckets, minute, who, (), cut), own.outcome
            if own.prediction is not None:
                yield from class_parts(own.model, minute, own.prediction, own.label, cut)
            if own.certainty is not None:
                yield (
                    Contribution(tables.bin_buckets, minute, (*who, certainty_bin(own.certainty)), (), cut),
                    own.outcome,
                )
            if own.audited is not None:
                checked = Contribution(tables.bin_buckets, minute, (*who, audit_bin(own.outcome == RIGHT)), (), cut)
                yield checked, RIGHT if own.audited else WRONG
            scope = IN_UNIT if SERVED in own.steps else ALONE
            for number, x in own.steps.items():
                part = Contribution(tables.sum_buckets, minute, who, (number, scope), cut and number in cut_shapes)
                yield part, score_amount(x) + _CLIPPED if number in own.clipped else score_amount(x)
            for number, excess in own.clipped.items():
                yield (
                    Contribution(tables.excess_buckets, minute, who, (number, scope)),
                    amount_of(excess_digits(excess)),
                )
        for a, b in combinations(answers, 2):
            if baseline and baseline not in (a.model, b.model):
                continue
            pair, minute, cut = (a.model, b.model), max(a.minute, b.minute), bool(a.cut or b.cut)
            is_labelled = a.outcome <= WRONG and b.outcome <= WRONG
            if a.prediction is not None and b.prediction is not None:
                cell = COLUMNS[2 * (a.prediction != b.prediction) + (not is_labelled)]
                yield Contribution(tables.agreement_buckets, minute, pair, (), cut), cell
            if is_labelled:
                cell = COLUMNS[2 * (a.outcome == WRONG) + (b.outcome == WRONG)]
                yield Contribution(tables.pair_buckets, minute, pair, (), cut), cell
            scope = IN_UNIT if SERVED in a.steps else ALONE
            for number, x in a.steps.items():
                if number in b.steps and number != SERVED:
                    part = Contribution(
                        tables.pair_sum_buckets, minute, pair, (number, scope), cut and number in cut_shapes
                    )
                    yield part, pair_amount(x, b.steps[number])


def class_parts(
    model: int, minute: int, prediction: int, label: int | None, by_threshold: bool = False
) -> Iterator[tuple[Contribution, int]]:
    day, prediction = floor(minute, DAY), OTHER_CLASS if prediction < 0 else prediction
    yield Contribution(tables.class_days, None, (model, day, prediction), (), by_threshold), COLUMNS[0]
    predicted = Contribution(tables.class_buckets, minute, (model, prediction), (), by_threshold)
    if label is None:
        yield predicted, COLUMNS[0]
    else:
        label = OTHER_CLASS if label < 0 else label
        yield predicted, COLUMNS[0] + COLUMNS[2] + COLUMNS[3] * (label == prediction)
        yield Contribution(tables.class_buckets, minute, (model, label), (), by_threshold), COLUMNS[1]
        yield Contribution(tables.class_days, None, (model, day, label), (), by_threshold), COLUMNS[1]
        yield Contribution(tables.confusions, None, (model, label, prediction), (), by_threshold), COLUMNS[0]


def stored_contributions(states: Iterable[bytes], definitions: Definitions) -> Iterator[Tally]:
    """The contributions of packed examples, a piece at a time. An event id's empty marker has none."""
    for some, _ in example_pieces(Counter(map(summary, map(unpack, filter(None, states))))):
        yield Scorer(definitions).contributions(some)
