"""An event's scores, unit, probability and the like. A value that cannot be used is left out, and costs no event."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from msgspec import UNSET, Struct

from storage.database.tables import digest
from storage.measures import Source
from stream.events.fields import USER_FIELDS, Fields
from stream.events.values import BadEvent, as_correct, as_name, as_pass, as_score

# An answer's state holds these under the same roof as its scores, whose numbers are positive. They are stored.
UNIT, PROBABILITY, CERTAINTY, AUDITED, FAILED = range(-1, -6, -1)
_SHOWN = 60  # characters of a name in a notice
_LABELLED = Source(has_labels=True)


class Judged(NamedTuple):
    """A score's value that its source also labelled as a pass or a fail."""

    value: float
    passed: bool


class Extras(Struct, gc=False):
    """One request can bring most of a million, so those that lack a part share one empty value."""

    values: dict[int, float]
    left_out: tuple[str, ...] = ()  # the fields that could not be used
    scores: Mapping[str, Sequence[float]] = MappingProxyType({})  # one value a name, or one for each summed event
    metric: str = ""  # what a counts event counted
    has_outcome: bool = True
    is_counts: bool = False
    is_unusable: bool = False  # it stands for a rejected event
    sources: Mapping[str, Source] = MappingProxyType({})  # of the scores that came with a pass or a fail


def is_blank(value: object) -> bool:
    return value is UNSET or value is None or value != value or (isinstance(value, str) and not value.strip())


def user_field(fields: Fields) -> str:
    """The first of `USER_FIELDS` that is not blank, or the empty string."""
    for name in USER_FIELDS:
        if (sent := getattr(fields, name)) is not None and not is_blank(sent):
            return name
    return ""


def read_extras(fields: Fields, model: str, example_id: str, length: int) -> Extras:
    is_counts = fields.successes is not None or fields.failures is not None
    extras = Extras({}, is_counts=is_counts)
    is_answer = bool(model) and not is_counts

    for field, key, applies in (
        ("unit_id", UNIT, True),
        ("probability", PROBABILITY, is_answer),
        ("certainty", CERTAINTY, is_answer),
        ("audited", AUDITED, is_answer and bool(example_id)),
    ):
        if (sent := getattr(fields, field)) is not None and not is_blank(sent):
            if applies and (value := _value(key, sent, length)) is not None:
                extras.values[key] = value
            else:
                extras.left_out += (field,)
    if isinstance(fields.scores, dict) and is_answer:
        _read_scores(fields.scores, extras, length)
    elif fields.scores != {} and not is_blank(fields.scores):
        extras.left_out += ("scores",)
    if not is_blank(fields.metric):
        extras.metric = _name(fields.metric, length) if is_counts else ""
        if not extras.metric:
            extras.left_out += ("metric",)
    return extras


def _value(key: int, sent: object, length: int) -> float | None:
    try:
        if key == UNIT:
            # Half a hash, since every example stores it: a collision would only join two units.
            return int.from_bytes(digest(as_name(sent, "unit_id", length))[:8])
        if key == AUDITED:
            return as_correct(sent)
        number = as_score(sent, "a probability")
    except BadEvent:
        return None
    return number if 0 <= number <= 1 else None


def _read_scores(sent: dict[object, object], extras: Extras, length: int) -> None:
    scores: dict[str, Sequence[float]] = {}
    left_out, sources = [], {}
    for key, value in sent.items():
        if value is None or value == "":  # as schemas with nullable fields and tables send a score that is absent
            continue
        if not (name := _name(key, length)):
            left_out.append("scores")
            continue
        if isinstance(value, Judged):
            ends, passed, value = (float(value.value),) * 2, value.passed, value.value
            sources[name] = Source(has_values=True, passing=ends if passed else None, failing=None if passed else ends)
        elif isinstance(value, str) and as_pass(value) is not None:
            sources[name] = _LABELLED
        try:
            scores[name] = (as_score(value, "a score"),)
        except BadEvent:
            left_out.append(f"scores.{name[:_SHOWN]}")
    extras.scores, extras.left_out = scores, (*extras.left_out, *left_out)
    if sources:
        extras.sources = sources


def _name(sent: object, length: int) -> str:
    try:
        return as_name(sent, "a name", length)
    except BadEvent:
        return ""
