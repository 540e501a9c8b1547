"""Events: from the fields that a producer sent to one that can be counted."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from msgspec import UNSET, Struct

from stream.events.extras import AUDITED, FAILED, PROBABILITY, Extras, is_blank, read_extras, user_field
from stream.events.fields import Fields, Origin
from stream.events.limits import Limits
from stream.events.values import YEAR_ONE, BadEvent, as_class, as_correct, as_count, as_name, as_time, shown

REMEMBERED_SEGMENTS = 10_000  # combinations; with many keys, few of them ever come again
_REMEMBERED_PAIRS = 100_000
Segments = tuple[tuple[str, str], ...]


class Event(Struct, gc=False):
    """A checked event. An empty `model` makes it a label; an empty `example_id` makes it a delta by itself."""

    experiment: str
    model: str
    time: float
    segments: Segments
    example_id: str
    event_id: str
    correct: bool | None
    prediction: str | None  # empty for "no answer", None where the event carries no prediction
    label: str | None
    successes: int  # these two are used only where there is no example_id
    failures: int
    origin: Origin
    extras: Extras | None = None
    user_field: str = ""  # the first of `USER_FIELDS` that it carries
    number: int = 0  # its index within its message
    raw: Any = None  # what to store if it is rejected after all: bytes, or a dict of fields
    weight: int = 1  # how many alike events it stands for; with an example_id, how many alike new examples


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

    def __init__(self, limits: Limits, now: float, units: Mapping[str, str] | None = None) -> None:
        self._limits = limits
        self.units = units or {}  # by experiment, the field that its settings make the unit
        self.latest = now + limits.future_seconds
        self._names: dict[str | None, str] = {None: ""}
        self._classes: dict[object, str | None] = {UNSET: None}
        self._segments: dict[tuple[tuple[str, str], ...], Segments] = {}
        self._pairs: dict[tuple[str, str], tuple[str, str]] = {}

    def event(self, fields: Fields, origin: Origin) -> Event:
        """
        >>> fields = Fields(model="v1", prediction="1", label=1)
        >>> Reader(Limits(), now=0).event(fields, Origin("a test", 0)).successes
        1
        """
        # This runs for every event with an id, so the usual cases are decided in place, without a call.
        names, classes, length = self._names, self._classes, self._limits.name_length
        try:
            experiment, model = names[fields.experiment], names[fields.model]
            prediction, label = classes[fields.prediction], classes[fields.label] or None
        except (KeyError, TypeError):
            experiment, model = self.name(fields.experiment, "experiment"), self.name(fields.model, "model")
            prediction, label = self._class(fields.prediction, "prediction"), self._class(fields.label, "label") or None
        time = fields.timestamp
        if type(time) is not float or not 0 <= time <= self.latest:
            time = origin.time if time is None else self._time(time, origin)
        segments = () if fields.segments is None else self.segments(fields.segments)
        example_id, event_id = fields.example_id, ""
        if not (
            type(example_id) is str and len(example_id) <= length and example_id.isascii() and "\0" not in example_id
        ):
            example_id = as_name(example_id, "example_id", length)
        if not (example_id := example_id.strip()) and fields.event_id is not None:
            event_id = as_name(fields.event_id, "event_id", length)
        correct, successes, failures, extras, user = None, 0, 0, None, ""
        if not fields.user_id is fields.session_id is fields.conversation_id is None:
            user, unit = user_field(fields), self.units.get(experiment or origin.experiment)
            if unit and not is_blank(named := getattr(fields, unit)):
                fields.unit_id = named
        if not (
            fields.scores is fields.unit_id is fields.probability is fields.certainty is None
            and fields.metric is fields.audited is None
        ):
            extras = read_extras(fields, model, example_id, length)

        if not model:
            _check_label(fields, example_id, prediction)
        elif fields.successes is not None or fields.failures is not None:
            successes, failures = self._counts(fields, example_id)
            prediction = label = None
        else:
            sent = fields.correct
            try:
                if sent is True or sent is False:
                    correct = sent
                elif sent is not UNSET and not (sent is None and (prediction or (label and prediction == ""))):
                    # Schemas with nullable fields send a null `correct` beside a prediction. Alone, it is an error.
                    correct = as_correct(sent)
                elif prediction is None:
                    raise BadEvent("an event with a model needs correct, or prediction, or successes and failures")
                elif label is None and not example_id:
                    raise BadEvent("a prediction needs a label, or an example_id by which its label can find it")
                elif extras and not prediction and PROBABILITY in extras.values:
                    extras.left_out += ("probability",)  # a blank prediction is "no answer", whatever it holds
                    del extras.values[PROBABILITY]
            except BadEvent as error:
                extras = _without_outcome(fields, extras or Extras({}), prediction, label or example_id, error)
                correct, prediction = False if FAILED in extras.values else None, None
            right = prediction == label if correct is None else correct
            successes, failures = (1, 0) if right else (0, 1)
        return Event(
            experiment or origin.experiment, model, time, segments, example_id, event_id,
            correct, prediction, label, successes, failures, origin, extras, user,
        )  # fmt: skip

    def unusable(self, fields: Fields, origin: Origin) -> Unusable | None:
        """As much as can be read of an event that was rejected. None if it names no model."""
        try:
            experiment, model = self.name(fields.experiment, "experiment"), self.name(fields.model, "model")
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
            found.example_id = as_name(fields.example_id, "example_id", self._limits.name_length)
            found.event_id = "" if found.example_id else as_name(fields.event_id, "event_id", self._limits.name_length)
        return found

    def segments(self, sent: object) -> Segments:
        if not isinstance(sent, dict):
            raise BadEvent(f'segments must be an object such as {{"country": "DE"}}, not {shown(sent)}')
        items = tuple(sent.items())
        try:
            return self._segments[items]
        except (KeyError, TypeError):
            pass
        limit, length = self._limits.segment_keys, self._limits.name_length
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

    def name(self, value: object, field: str) -> str:
        name = as_name(value, field, self._limits.name_length)
        if type(value) is str:
            self._names[value] = name
        return name

    def _class(self, value: object, field: str) -> str | None:
        text = self._classes[value] = None if value is UNSET else as_class(value, field)
        return text

    def _time(self, value: object, origin: Origin) -> float:
        if value == "":
            return origin.time
        time = as_time(value)
        if time > self.latest:
            hours = self._limits.future_seconds / 3600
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
        limit = self._limits.count
        return as_count(fields.successes, "successes", limit), as_count(fields.failures, "failures", limit)


def _without_outcome(fields: Fields, extras: Extras, prediction: str | None, joins: str, error: BadEvent) -> Extras:
    """What else makes an event usable that has neither `correct` nor a prediction that can be scored."""
    if not is_blank(fields.correct):
        raise error
    if isinstance(fields.error, str) and fields.error.strip():
        extras.values[FAILED] = True
    elif PROBABILITY in extras.values and joins and not prediction:
        pass  # the threshold makes its prediction
    elif extras.scores or AUDITED in extras.values:
        extras.has_outcome = False
    elif extras.left_out:
        raise BadEvent(f"{error}; its {', '.join(extras.left_out[:3])} cannot be used")
    elif PROBABILITY in extras.values:
        raise BadEvent("a probability needs a label, or an example_id by which its label can find it")
    else:
        raise error
    return extras


def _check_label(fields: Fields, example_id: str, prediction: str | None) -> None:
    scores = fields.correct not in (UNSET, None) or fields.successes is not None or fields.failures is not None
    if scores or prediction or fields.label is UNSET:
        raise BadEvent("model is missing")
    if not example_id:
        raise BadEvent("a label without a model needs an example_id")
