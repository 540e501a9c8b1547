"""The state of one example, and how events merge into it. No I/O."""

from collections.abc import Iterable
from math import inf
from typing import Any

import msgspec
from msgspec import Struct

from storage.aggregates.buckets import LATEST
from storage.schemes import Scheme
from stream.catalog import Catalog
from stream.events.extras import AUDITED, FAILED, PROBABILITY, UNIT, Extras
from stream.events.reader import Event

MODELS_ALL_PAIRED = 20
MODELS_IN_ROWS = 5  # with more, its counts in segments go into sheets
NEVER = -inf
NO_OUTCOME = -6  # among an answer's values in a summary: it has scores or an audit, and nothing else

Values = tuple[tuple[int, float], ...]
# model, minute, correct, prediction, label, values
Said = tuple[int, int, bool | None, int | None, int | None, Values]
# (whether it has a label, baseline, generation, unusable, is_wide, *said), its segments, and the unit of each answer
Summary = tuple[tuple[Any, ...], tuple[int, ...], tuple[int, ...]]


# Both structs are stored as MessagePack arrays, so fields can be appended but never moved or removed.
class Answer(Struct, array_like=True, gc=False):
    """What one model said about the example."""

    minute: int  # where it is filed: the start of the minute of its earliest event
    time: float  # of the event that gave `correct` and `prediction`; NEVER while there is none
    correct: bool | None
    prediction: int | None
    label: int | None = None  # its own inline label, kept only while that is newer than the example's
    label_time: float | None = None
    values: dict[int, tuple[bool | int | float, float]] | None = None  # its scores and extras, each with its time


class Example(Struct, array_like=True, gc=False):
    answers: dict[int, Answer]
    segments: dict[int, tuple[int, float]]  # by key: the segment, and the time of the event that set it
    label: int | None = None
    label_time: float | None = None
    baseline: int = 0  # with too many models for all pairs, the one that the others are paired with
    generation: int = 0  # of the scheme under which it is counted
    default_label: int | None = None  # once that is due
    unit: tuple[int, float] | None = None  # what a label event said
    unusable: dict[int, tuple[int, tuple[int, ...]]] | None = None  # by model with no answer: a minute and segments
    is_wide: bool = False  # it counts in sheets. The first release had none, so this is stored and not derived.


pack = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(Example).decode


def merge(example: Example, events: Iterable[Event], catalog: Catalog, conflicts: set[tuple[str, int]]) -> Example:
    """Merge events into the example, in order of arrival. The later timestamp wins, and on a tie the later arrival.

    `conflicts` gains (example id, segment key) where a model's first event contradicts another model.
    """
    answers, segments = example.answers, example.segments
    for event in events:
        time, extras = event.time, event.extras
        model = catalog.models[event.model] if event.model else 0
        if extras and extras.is_unusable:
            _merge_unusable(example, event, model, catalog)
            continue
        if event.segments:
            for key, segment in catalog.segment_numbers(event.segments):
                old = segments.get(key)
                if old is None or time >= old[1]:
                    segments[key] = (segment, time)
                if old and old[0] != segment and model and answers and model not in answers:
                    conflicts.add((event.example_id, key))

        answer = None
        if model:
            minute = int(time // 60) * 60
            prediction = None if event.prediction is None else catalog.class_token(event.prediction)
            answer = answers.get(model)
            if extras and not extras.has_outcome:
                answer = answers[model] = answer or Answer(LATEST, NEVER, None, None)
                if extras.scores:  # an audit changes nothing of what it checks
                    answer.minute = min(answer.minute, minute)
            elif answer is None:
                answer = answers[model] = Answer(minute, time, event.correct, prediction)
            else:
                if time >= answer.time:
                    answer.time, answer.correct, answer.prediction = time, event.correct, prediction
                    if answer.values:
                        answer.values.pop(FAILED, None)
                if minute < answer.minute:
                    answer.minute = minute
            if example.unusable and answer.minute != LATEST:
                example.unusable.pop(model, None)
        if extras:
            _merge_extras(example, answer, extras, time, catalog)

        if event.label is None or (example.label_time is not None and time < example.label_time):
            continue
        label = catalog.class_token(event.label)
        if answer is None:
            example.label, example.label_time = label, time
            for other in answers.values():
                if other.label_time is not None and time >= other.label_time:
                    other.label = other.label_time = None
        elif answer.label_time is None or time >= answer.label_time:
            answer.label, answer.label_time = label, time
    if len(answers) > MODELS_IN_ROWS:
        example.is_wide = True
        if len(answers) > MODELS_ALL_PAIRED:
            example.baseline = catalog.baseline
    return example


def _merge_extras(example: Example, answer: Answer | None, extras: Extras, time: float, catalog: Catalog) -> None:
    if answer is None:
        if UNIT in extras.values and (example.unit is None or time >= example.unit[1]):
            example.unit = int(extras.values[UNIT]), time
        return
    values = answer.values = answer.values or {}
    for key, value in values_of(extras, catalog):
        if (key not in values or time >= values[key][1]) and (key != FAILED or time >= answer.time):
            values[key] = value, time


def values_of(extras: Extras, catalog: Catalog) -> Values:
    """One event's extras and scores, by the keys under which an answer holds them."""
    numbers = catalog.definitions.scores
    return *extras.values.items(), *[(numbers[name], own[0]) for name, own in extras.scores.items() if name in numbers]


def _merge_unusable(example: Example, event: Event, model: int, catalog: Catalog) -> None:
    if model not in example.answers or example.answers[model].minute == LATEST:
        unusable = example.unusable = example.unusable or {}
        place = int(event.time // 60) * 60, catalog.segment_tuple(event.segments)
        unusable[model] = min(place, unusable.get(model, place))


def label_delay(example: Example) -> float | None:
    """How long after a prediction that waited for it the example's label was given, if it was."""
    for answer in example.answers.values():
        if example.label_time is not None and answer.correct is None and NEVER < answer.time <= example.label_time:
            return example.label_time - answer.time
    return None


def settle(example: Example, scheme: Scheme, now: float) -> float | None:
    """Bring the example under the scheme in force. Gives the time at which it must be settled again, if any."""
    example.generation, example.default_label = scheme.generation, None
    if scheme.default_label is None or example.label is not None:
        return None
    waiting = [
        answer.minute
        for answer in example.answers.values()
        if answer.label is None and (answer.prediction is not None or PROBABILITY in (answer.values or ()))
    ]
    if not waiting:
        return None
    due = min(waiting) + scheme.label_delay
    if scheme.label_delay and due > now:
        return due
    example.default_label = scheme.tokens[scheme.default_label]
    return None


def summary(example: Example) -> Summary:
    """All of an example that its contribution depends on, as a value. Most examples of a batch share theirs."""
    label = example.default_label if example.label is None else example.label
    said, has_values = [], example.unit is not None
    for model, own in example.answers.items():
        if own.values is not None:
            has_values = True
        said.append((model, own.minute, own.correct, own.prediction, label if own.label is None else own.label, ()))
    units: tuple[int, ...] = ()
    if has_values:
        said, units = _with_values(example, said)  # type: ignore[assignment]
    unusable = tuple(example.unusable.items()) if example.unusable else ()
    scoring = (example.label is not None, example.baseline, example.generation, unusable, example.is_wide, *said)
    return scoring, tuple([own[0] for own in example.segments.values()]), units


def _with_values(example: Example, plain: Iterable[Said]) -> tuple[list[Said], tuple[int, ...]]:
    answers = example.answers.values()
    # An answer that names no unit belongs to the one that was named last for its example.
    named = [own.values[UNIT] for own in answers if own.values and UNIT in own.values]
    shared = max([*named, example.unit] if example.unit else named, key=lambda own: own[::-1], default=None)
    said, units = [], []
    for short, own in zip(plain, answers, strict=True):
        if own.minute == LATEST:  # an audit of nothing yet
            continue
        stored = own.values or {}
        values = [(key, value) for key, (value, _) in stored.items() if key != UNIT]
        if own.time == NEVER:
            values = [(NO_OUTCOME, 1), *(value for value in values if value[0] != AUDITED)]
        if shared:
            units.append(int(stored.get(UNIT, shared)[0]))
            values.append((UNIT, 1))
        said.append((*short[:5], tuple(values)))
    return said, tuple(units)
