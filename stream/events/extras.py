"""An event's scores, unit, probability and the like. A value that cannot be used is left out, and costs no event."""

from collections.abc import Mapping, Sequence
from types import MappingProxyType

from msgspec import UNSET, Struct

from storage.database.tables import digest
from stream.events.fields import Fields
from stream.events.values import BadEvent, as_correct, as_name, as_score

# An answer's state holds these under the same roof as its scores, whose numbers are positive. They are stored.
UNIT, PROBABILITY, CERTAINTY, AUDITED, FAILED = range(-1, -6, -1)
_SHOWN = 60  # characters of a name in a notice


class Extras(Struct, gc=False):
    """One request can bring most of a million, so those that lack a part share one empty value."""

    values: dict[int, float]
    left_out: tuple[str, ...] = ()  # the fields that could not be used
    scores: Mapping[str, Sequence[float]] = MappingProxyType({})  # one value a name, or one for each summed event
    metric: str = ""  # what a counts event counted
    has_outcome: bool = True
    is_counts: bool = False
    is_unusable: bool = False  # it stands for a rejected event


def is_blank(value: object) -> bool:
    return value is UNSET or value is None or value != value or (isinstance(value, str) and not value.strip())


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
    left_out = []
    for key, value in sent.items():
        if value is None or value == "":  # as schemas with nullable fields and tables send a score that is absent
            continue
        if not (name := _name(key, length)):
            left_out.append("scores")
            continue
        try:
            scores[name] = (as_score(value, "a score"),)
        except BadEvent:
            left_out.append(f"scores.{name[:_SHOWN]}")
    extras.scores, extras.left_out = scores, (*extras.left_out, *left_out)


def _name(sent: object, length: int) -> str:
    try:
        return as_name(sent, "a name", length)
    except BadEvent:
        return ""
