"""What events without an example add to the counts. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

import numpy as np

from storage.aggregates.buckets import MINUTE
from storage.database import tables
from storage.database.tables import CountTable
from storage.measures import MOST_EXCESS, ROUNDING, STEPS, Score
from storage.schemes import ALONE
from stream.catalog import Catalog
from stream.events.extras import UNIT, Extras
from stream.events.reader import Event
from stream.example import NO_OUTCOME, Summary, Values, values_of
from stream.scoring import class_parts
from stream.tally import RIGHT, SCORES_ONLY, UNUSABLE, WRONG, Contribution, Tally, amount_of, digits, excess_digits

_Place = tuple[int, int, tuple[int, ...]]  # model, minute, segments


def stateless(events: Iterable[Event], catalog: Catalog) -> tuple[Tally, dict[Summary, int]]:
    """The contributions of the usual events, and the others in the form of examples, which any definition can score."""
    outcomes: dict[_Place, int] = defaultdict(int)
    classes: dict[tuple[int, int, int, int | None], int] = defaultdict(int)
    samples: dict[str, dict[_Place, list[float]]] = defaultdict(lambda: defaultdict(list))
    others: dict[Summary, int] = defaultdict(int)
    tally: Tally = defaultdict(int)
    has_class_measures = bool(catalog.definitions.of_classes)
    for event in events:
        model, minute = catalog.models[event.model], int(event.time // MINUTE) * MINUTE
        place, extras = (model, minute, catalog.segment_tuple(event.segments)), event.extras
        if extras and extras.is_unusable:
            outcomes[place] += UNUSABLE * event.weight
            continue
        if extras and (extras.values or extras.metric):
            for own, n in _as_examples(event, extras, place, catalog):
                others[own] += n * event.weight
            continue
        for name, values in extras.scores.items() if extras else ():
            samples[name][place] += values if len(values) == event.weight else [*values] * event.weight
        if extras and not extras.has_outcome:
            outcomes[place] += SCORES_ONLY * event.weight
        elif event.prediction is not None and has_class_measures:
            others[_summary(event, place, (), catalog)] += event.weight * (event.successes + event.failures)
        else:
            outcomes[place] += (event.successes * RIGHT + event.failures * WRONG) * event.weight
            if event.prediction is not None:
                label = None if event.label is None else catalog.class_token(event.label)
                n = (event.successes + event.failures) * event.weight
                classes[model, minute, catalog.class_token(event.prediction), label] += n

    for (model, minute, segments), amount in outcomes.items():
        tally[Contribution(tables.model_buckets, minute, (model,)), segments] += amount
    for cell, n in classes.items():
        for part, amount in class_parts(*cell):
            tally[part, ()] += amount * n
    for name, by_place in samples.items():
        for number, _, measure in catalog.definitions.readers.get(catalog.definitions.scores.get(name, 0), ()):
            for table, amounts in _sums(measure, by_place.values()):
                for (model, minute, segments), amount in zip(by_place, amounts, strict=True):
                    tally[Contribution(table, minute, (model,), (number, ALONE)), segments] += amount
    return tally, others


def _sums(measure: Score, groups: Iterable[Sequence[float]]) -> Iterator[tuple[CountTable, Iterator[int]]]:
    """By table, each group's amount. This is `Score.steps` and `Score.excess` for many values at once."""
    groups = list(groups)
    values, (low, high) = np.fromiter(chain.from_iterable(groups), float), measure.bounds
    starts = list(accumulate(map(len, groups[:-1]), initial=0))

    def amounts(*columns: Any) -> Iterator[int]:
        sums = [np.add.reduceat(column, starts, dtype=np.int64).tolist() for column in columns]
        return map(amount_of, zip(*sums, strict=True))

    if measure.is_bounded:
        yield tables.sum_buckets, amounts(*digits(STEPS * ((low <= values) & (values <= high)).astype(np.int64)))
        return
    inside = values.clip(low, high)
    with np.errstate(over="ignore"):
        past = abs(values - inside) / (high - low) * STEPS
    x, clipped = np.rint((inside - low) / (high - low) * STEPS).astype(np.int64), past > ROUNDING
    yield tables.sum_buckets, amounts(*digits(x), clipped)
    if clipped.any():
        steps = np.rint(past.clip(1, MOST_EXCESS)).astype(np.int64) * clipped
        yield tables.excess_buckets, amounts(*excess_digits(np.where(values > high, steps, -steps)))


def _as_examples(event: Event, extras: Extras, place: _Place, catalog: Catalog) -> Iterator[tuple[Summary, int]]:
    values = values_of(extras, catalog)
    if not extras.is_counts:
        yield _summary(event, place, values if extras.has_outcome else ((NO_OUTCOME, 1), *values), catalog), 1
        return
    named = catalog.definitions.named(extras.metric, catalog.rules)
    # The first release counted it for accuracy, whatever its metric. It still does, until a setting names the metric.
    plain = None if extras.metric == "accuracy" else catalog.definitions.scores.get(extras.metric)
    for passed, n in ((True, event.successes), (False, event.failures)):
        if named is not None:
            own: Values = ((NO_OUTCOME, 1), (named, passed), *values)
        else:
            own = values if plain is None else ((plain, passed), *values)
        yield _summary(event, place, own, catalog, passed), n


def _summary(event: Event, place: _Place, values: Values, catalog: Catalog, correct: bool | None = None) -> Summary:
    model, minute, segments = place
    units = tuple(int(value) for key, value in values if key == UNIT)
    if units:
        values = tuple((key, 1 if key == UNIT else value) for key, value in values)
    prediction, label = (
        None if text is None else catalog.class_token(text) for text in (event.prediction, event.label)
    )
    said = model, minute, event.correct if correct is None else correct, prediction, label, values
    return (False, 0, catalog.definitions.scheme.generation, (), False, said), segments, units
