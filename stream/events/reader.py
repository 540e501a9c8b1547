"""Events: from the fields that a producer sent to one that can be counted."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from enum import IntEnum
from operator import attrgetter
from typing import Any

from msgspec import UNSET, Struct
from msgspec.structs import replace

from stream.events.extras import Extras, is_blank, read_extras
from stream.events.fields import OPTIONAL_FIELDS, Fields, Origin
from stream.events.limits import Limits
from stream.events.values import (
    YEAR_ONE,
    BadEvent,
    as_class,
    as_correct,
    as_count,
    as_measurement,
    as_name,
    as_time,
    shown,
)

REMEMBERED_SEGMENTS = 10_000  # combinations; with many keys, few of them ever come again
_REMEMBERED_PAIRS = 100_000
_EXTRAS = attrgetter(*OPTIONAL_FIELDS[1:])
_NO_EXTRAS = _EXTRAS(Fields())
MEASURED = "\0"  # stands for the class of a prediction or label that is a number, which `Extras.values` holds
_A_NUMBER = object()
Segments = tuple[tuple[str, str], ...]


class Says(IntEnum):
    """What an event says. The first four are outcomes, and are stored by number."""

    PREDICTION = 0  # or a probability: its label decides
    RIGHT = 1
    WRONG = 2
    FAILED = 3
    SCORES = 4  # and no outcome
    AUDIT = 5  # and nothing else
    LABEL = 6
    COUNTS = 7
    UNUSABLE = 8  # it stands for a rejected event


class Event(Struct, gc=False):
    """A checked event. With an empty `example_id`, it counts by itself."""

    experiment: str
    model: str
    time: float
    segments: Segments
    example_id: str
    event_id: str
    says: Says
    prediction: str | None  # empty for "no answer", None where the event carries no prediction
    label: str | None
    successes: int  # these two are those of a counts event
    failures: int
    origin: Origin
    extras: Extras | None = None
    number: int = 0  # its index within its message
    raw: Any = None  # what to store if it is rejected after all: bytes, or a dict of fields
    weight: int = 1  # how many alike events it stands for; with an example_id, how many alike new examples

    @property
    def size(self) -> int:
        """How many outcomes it brings."""
        return self.weight * (self.successes + self.failures if self.says == Says.COUNTS else 1)


class Unusable(Struct, array_like=True, gc=False):
    """A rejected event that names a model, and so leaves that model an outcome short. It is stored with its reject."""

    experiment: str
    model: str
    time: float
    segments: Segments
    example_id: str
    event_id: str
    counted_in: int = 0  # the experiment's id


class Reader:
    """Checks fields. It remembers the names that it has seen, so make one for each batch."""

    def __init__(self, limits: Limits, now: float, regressions: Collection[str] = ()) -> None:
        self.limits = limits
        self.regressions = regressions  # the experiments whose predictions and labels are numbers
        self.regressions_met: set[str] = set()
        self.latest = now + limits.future_seconds
        self._names: dict[str | None, str] = {None: ""}
        self._classes: dict[object, str | None] = {UNSET: None, _A_NUMBER: MEASURED}
        self._segments: dict[tuple[tuple[str, str], ...], Segments] = {}
        self._pairs: dict[tuple[str, str], tuple[str, str]] = {}

    def event(self, fields: Fields, origin: Origin) -> Event:
        """
        >>> fields = Fields(model="v1", prediction="1", label=1)
        >>> Reader(Limits(), now=0).event(fields, Origin("a test", 0)).label
        '1'
        """
        if not self.regressions or not self.is_regression(fields.experiment, origin):
            return self._event(fields, origin)
        numbers = {
            name: as_measurement(sent, name)
            for name in ("prediction", "label")
            if (sent := getattr(fields, name)) not in (UNSET, None, "")
        }
        event = self._event(replace(fields, **dict.fromkeys(numbers, _A_NUMBER)), origin)
        event.extras = event.extras or Extras({})
        event.extras.values |= numbers
        return event

    def is_regression(self, experiment: object, origin: Origin) -> bool:
        if (name := self._name(experiment, "experiment") or origin.experiment) not in self.regressions:
            return False
        self.regressions_met.add(name)
        return True

    def _event(self, fields: Fields, origin: Origin) -> Event:
        names, classes, length = self._names, self._classes, self.limits.name_length
        try:
            experiment, model = names[fields.experiment], names[fields.model]
            prediction, label = classes[fields.prediction], classes[fields.label] or None
        except (KeyError, TypeError):
            experiment, model = self._name(fields.experiment, "experiment"), self._name(fields.model, "model")
            prediction, label = self._class(fields.prediction, "prediction"), self._class(fields.label, "label") or None
        time = origin.time if fields.timestamp is None else self._time(fields.timestamp, origin)
        segments = () if fields.segments is None else self.segments(fields.segments)
        example_id = as_name(fields.example_id, "example_id", length)
        event_id = "" if example_id else as_name(fields.event_id, "event_id", length)
        extras = None if _EXTRAS(fields) == _NO_EXTRAS else read_extras(fields, model, example_id, length)
        successes = failures = 0
        if not model:
            _check_label(fields, example_id, prediction)
            says = Says.LABEL
        elif fields.successes is not None or fields.failures is not None:
            says, (successes, failures) = Says.COUNTS, self._counts(fields, example_id)
            prediction = label = None
        else:
            try:
                says = _outcome(fields, extras, prediction, label, example_id)
            except BadEvent as error:
                says, prediction = _without_outcome(fields, extras, prediction, label or example_id, error), None
        return Event(
            experiment or origin.experiment, model, time, segments, example_id, event_id,
            says, prediction, label, successes, failures, origin, extras,
        )  # fmt: skip

    def unusable(self, fields: Fields, origin: Origin) -> Unusable | None:
        """As much as can be read of an event that was rejected. None if it names no model."""
        try:
            experiment, model = self._name(fields.experiment, "experiment"), self._name(fields.model, "model")
        except BadEvent:
            return None
        if not model:
            return None
        found = Unusable(experiment or origin.experiment, model, origin.time, (), "", "")
        with suppress(BadEvent):
            found.time = self._time(fields.timestamp, origin)
        with suppress(BadEvent):
            found.segments = self.segments(fields.segments)
        with suppress(BadEvent):
            found.example_id = as_name(fields.example_id, "example_id", self.limits.name_length)
            found.event_id = "" if found.example_id else as_name(fields.event_id, "event_id", self.limits.name_length)
        return found

    def segments(self, sent: object) -> Segments:
        if not isinstance(sent, dict):
            raise BadEvent(f'segments must be an object such as {{"country": "DE"}}, not {shown(sent)}')
        items = tuple(sent.items())
        try:
            return self._segments[items]
        except (KeyError, TypeError):
            pass
        limit, length = self.limits.segment_keys, self.limits.name_length
        if len(items) > limit:
            raise BadEvent(f"segments has {len(items)} keys, over the limit of {limit} (limits.segment_keys)")
        try:
            segments = tuple(sorted(map(self._pairs.__getitem__, items)))
        except (KeyError, TypeError):
            segments = self._checked_segments(items, length)
        else:
            if len(self._segments) >= REMEMBERED_SEGMENTS:
                self._segments.clear()
            self._segments[items] = segments
        return segments

    def _checked_segments(self, items: Iterable[tuple[Any, Any]], length: int) -> Segments:
        checked = {}
        for key, value in items:
            if type(value) is str and (pair := self._pairs.get((key, value))):
                checked[key] = pair
                continue
            name = as_name(key, "a segment key", length)
            if not name or "=" in name:
                raise BadEvent(f"a segment key must not be empty or hold '=': {shown(key)}")
            spelt = str(value).lower() if isinstance(value, bool) else None if value != value else value
            if text := as_name(spelt, f"segment {shown(name)}", length):
                pair = name, text
                # Events share each pair, and one that is sent in this form is not checked again.
                checked[name] = self._pairs.setdefault(pair, pair) if len(self._pairs) < _REMEMBERED_PAIRS else pair
        return tuple(sorted(checked.values()))

    def _name(self, value: object, field: str) -> str:
        name = as_name(value, field, self.limits.name_length)
        if type(value) is str:
            self._names[value] = name
        return name

    def _class(self, value: object, field: str) -> str | None:
        if value is UNSET or value is _A_NUMBER:
            return self._classes[value]
        text = self._classes[value] = as_class(value, field)
        return text

    def _time(self, value: object, origin: Origin) -> float:
        if value == "":
            return origin.time
        time = as_time(value)
        if time > self.latest:
            hours = self.limits.future_seconds / 3600
            raise BadEvent(f"timestamp {shown(value)} is over {hours:g} hours ahead (limits.future_seconds)")
        if time < YEAR_ONE:
            raise BadEvent(f"timestamp {shown(value)} is before the year 1")
        return time

    def _counts(self, fields: Fields, example_id: str) -> tuple[int, int]:
        if example_id:
            raise BadEvent("successes and failures cannot have an example_id; use event_id to count them once")
        if fields.correct not in (None, UNSET):
            raise BadEvent("an event has either correct, or successes and failures, not both")
        if fields.successes is None or fields.failures is None:
            raise BadEvent(f"{'successes' if fields.successes is None else 'failures'} is missing; send 0 for none")
        limit = self.limits.count
        return as_count(fields.successes, "successes", limit), as_count(fields.failures, "failures", limit)


def _outcome(fields: Fields, extras: Extras | None, prediction: str | None, label: str | None, example_id: str) -> Says:
    sent = fields.correct
    # Schemas with nullable fields send a null `correct` beside a prediction. Alone, it is an error.
    if sent is not UNSET and not (sent is None and (prediction or (label and prediction == ""))):
        return Says.RIGHT if as_correct(sent) else Says.WRONG
    if prediction is None:
        raise BadEvent("an event with a model needs correct, or prediction, or successes and failures")
    if label is None and not example_id:
        raise BadEvent("a prediction needs a label, or an example_id by which its label can find it")
    if extras and not prediction and extras.values.pop("probability", None) is not None:
        extras.left_out += ("probability",)  # a blank prediction is "no answer", whatever it holds
    return Says.PREDICTION


def _without_outcome(
    fields: Fields, extras: Extras | None, prediction: str | None, joins: str, error: BadEvent
) -> Says:
    """What else makes an event usable that has neither `correct` nor a prediction that can be scored."""
    extras = extras or Extras({})
    if not is_blank(fields.correct):
        raise error
    if isinstance(fields.error, str) and fields.error.strip():
        return Says.FAILED
    if "probability" in extras.values and joins and not prediction:
        return Says.PREDICTION  # the threshold makes it
    if extras.scores or "audited" in extras.values:
        return Says.SCORES if extras.scores else Says.AUDIT
    if extras.left_out:
        raise BadEvent(f"{error}; its {', '.join(extras.left_out[:3])} cannot be used")
    if "probability" in extras.values:
        raise BadEvent("a probability needs a label, or an example_id by which its label can find it")
    raise error


def _check_label(fields: Fields, example_id: str, prediction: str | None) -> None:
    scores = fields.correct not in (UNSET, None) or fields.successes is not None or fields.failures is not None
    if scores or prediction or fields.label is UNSET:
        raise BadEvent("model is missing")
    if not example_id:
        raise BadEvent("a label without a model needs an example_id")
