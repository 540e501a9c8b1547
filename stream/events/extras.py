"""An event's scores, unit, probability and the like. A value that cannot be used is left out, and costs no event."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from msgspec import UNSET, Struct

from stream.events.fields import UNIT_FIELDS, Fields
from stream.events.values import BadEvent, as_correct, as_name, as_pass, as_score

_SHOWN = 60  # characters of a name in a notice


class Judged(NamedTuple):
    """A score's value that its source also labelled as a pass or a fail."""

    value: float
    passed: bool


class Source(Struct, frozen=True, omit_defaults=True, cache_hash=True):
    """The forms in which a score has come. It is stored by its fields' names.

    >>> (Source(passing=(0.1, 0.1)) | Source(passing=(0.3, 0.4))).passing
    (0.1, 0.4)
    """

    has_values: bool = False
    has_labels: bool = False  # a pass or a fail without a value
    has_counts: bool = False  # passes and fails in a counts event
    passing: tuple[float, float] | None = None  # the least and the greatest value that came with a pass
    failing: tuple[float, float] | None = None

    def __or__(self, other: "Source") -> "Source":
        return Source(
            self.has_values or other.has_values,
            self.has_labels or other.has_labels,
            self.has_counts or other.has_counts,
            _hull(self.passing, other.passing),
            _hull(self.failing, other.failing),
        )


VALUES, LABELS, COUNTS = Source(has_values=True), Source(has_labels=True), Source(has_counts=True)
ScoreName = tuple[str, Source]  # with `COUNTS`, it names a metric and not a score


class Extras(Struct, gc=False):
    """One request can bring most of a million, so those that lack a part share one empty value."""

    values: dict[str, float | str]  # by field: the units as text, and the others as numbers
    left_out: tuple[str, ...] = ()  # the fields that could not be used
    scores: Mapping[ScoreName, float] = MappingProxyType({})
    metric: str = ""  # what a counts event counted


def is_blank(value: object) -> bool:
    return value is UNSET or value is None or value != value or (isinstance(value, str) and not value.strip())


def read_extras(fields: Fields, model: str, example_id: str, length: int) -> Extras:
    is_counts = fields.successes is not None or fields.failures is not None
    extras, is_answer = Extras({}), bool(model) and not is_counts
    for field in (*UNIT_FIELDS, "probability", "certainty", "audited"):
        if (sent := getattr(fields, field)) is not None and not is_blank(sent):
            applies = field in UNIT_FIELDS or (is_answer and (field != "audited" or example_id))
            if applies and (value := _value(field, sent, length)) is not None:
                extras.values[field] = value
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


def _value(field: str, sent: object, length: int) -> float | str | None:
    try:
        if field in UNIT_FIELDS:
            return as_name(sent, field, length)
        if field == "audited":
            return as_correct(sent)
        number = as_score(sent, "a probability")
    except BadEvent:
        return None
    return number if 0 <= number <= 1 else None


def _read_scores(sent: dict[object, object], extras: Extras, length: int) -> None:
    scores, left_out = {}, []
    for key, value in sent.items():
        if value is None or value == "":  # as schemas with nullable fields and tables send a score that is absent
            continue
        if not (name := _name(key, length)):
            left_out.append("scores")
            continue
        source = LABELS if isinstance(value, str) and as_pass(value) is not None else VALUES
        if isinstance(value, Judged):
            ends, passed, value = (float(value.value),) * 2, value.passed, value.value
            source = Source(has_values=True, passing=ends if passed else None, failing=None if passed else ends)
        try:
            scores[name, source] = as_score(value, "a score")
        except BadEvent:
            left_out.append(f"scores.{name[:_SHOWN]}")
    extras.scores, extras.left_out = scores, (*extras.left_out, *left_out)


def _name(sent: object, length: int) -> str:
    try:
        return as_name(sent, "a name", length)
    except BadEvent:
        return ""


def _hull(a: tuple[float, float] | None, b: tuple[float, float] | None) -> tuple[float, float] | None:
    return (min(a[0], b[0]), max(a[1], b[1])) if a and b else a or b
