"""What one field's value means. Each function returns the canonical form or raises `BadEvent`."""

import math
import re
import unicodedata
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from hashlib import blake2b
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_TRUTH = {"true": True, "yes": True, "1": True, "1.0": True, "false": False, "no": False, "0": False, "0.0": False}
# Unlike true and false, these say which outcome is the good one.
_PASSES = dict.fromkeys(("pass", "passed", "correct", "relevant"), True)
_PASSES |= dict.fromkeys(("fail", "failed", "incorrect", "not_relevant"), False)
_SCORE_WORDS = _TRUTH | _PASSES
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)\.[0-9]+")
_NUMBER = re.compile(r"-?[0-9]{1,20}(\.[0-9]+)?")
_FLOAT = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_DAY_OR_MONTH_FIRST = re.compile(r"\d{1,2}[-/.]\d{1,2}[-/.]\d{2,4}\b")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_CLASS_LENGTH = 200
_ZONE = re.compile(r"(.*?)\s*\[!?([\w/+:-]{1,64})\]")
# As seconds this is the year 5138, and as milliseconds 1973. Each finer unit takes over at the same dates.
MILLISECONDS_FROM = 1e11
LARGEST_MEASUREMENT = 1e100
YEAR_ONE = -62135596800


class BadEvent(ValueError):
    """An event cannot be used. The message names the field and the cause."""


def shown(value: object) -> str:
    """A value made short and printable for a message.

    >>> shown("a\\nb"), shown(None)
    ("'a\\\\nb'", 'null')
    """
    if value is None:
        return "null"
    if isinstance(value, list | dict):
        return "an array" if isinstance(value, list) else "an object"
    text = repr(value[:61] + value[61:][-61:] if isinstance(value, str) else value)
    return text if len(text) <= 62 else f"{text[:29]}...{text[-30:]}"  # names often differ only at their ends


def as_correct(value: object) -> bool:
    """
    >>> as_correct("YES"), as_correct(0.0)
    (True, False)
    """
    if isinstance(value, str):
        truth = _TRUTH.get(as_class(value, "correct").lower())
        if truth is not None:
            return truth
    elif value == 1 or value == 0:
        return value == 1
    raise BadEvent(f"correct must be true/false, 1/0 or yes/no, not {shown(value)}")


def as_class(value: object, field: str) -> str:
    """The text by which predictions and labels are compared; empty for a blank.

    >>> [as_class(value, "label") for value in (1, 1.0, "1.0", True, "007", None)]
    ['1', '1', '1', '1', '007', '']
    """
    if isinstance(value, str):
        text = _storable(value.strip(), field)
    elif value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    elif isinstance(value, int | float):
        text = _number_text(value)
    else:
        raise BadEvent(f"{field} must be text, a number or a boolean, not {shown(value)}")
    if _DECIMAL.fullmatch(text):
        text = text.rstrip("0").rstrip(".")
    if len(text) > _CLASS_LENGTH:
        # A long answer keeps its identity without being stored whole.
        return f"{text[: _CLASS_LENGTH - 35]}...{blake2b(text.encode(), digest_size=16).hexdigest()}"
    return _TRUTH_CLASSES.get(text.lower(), text)


_TRUTH_CLASSES = {"true": "1", "false": "0", "-0": "0"}


def as_name(value: object, field: str, length: int) -> str:
    """A name or id as text, so that 7, 7.0 and "7" are one; empty for a blank."""
    if isinstance(value, str):
        text = _storable(value.strip(), field)
    elif value is None:
        return ""
    elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf:
        text = _number_text(value)
    else:
        raise BadEvent(f"{field} must be text or a number, not {shown(value)}")
    if len(text) > length:
        raise BadEvent(f"{field} has {len(text):,} characters, over the limit of {length:,} (limits.name_length)")
    return text


def as_count(value: object, field: str, limit: int) -> int:
    number = float(value) if isinstance(value, str) and _NUMBER.fullmatch(value.strip()) else value
    if isinstance(number, bool) or not isinstance(number, int | float) or not number >= 0 or number % 1:
        raise BadEvent(f"{field} must be a whole number of 0 or more, not {shown(value)}")
    if number > limit:
        raise BadEvent(f"{field} is over the limit of {limit:,} (limits.count)")
    return int(number)


def as_pass(label: str) -> bool | None:
    """
    >>> as_pass(" Passed"), as_pass("fail"), as_pass("true")
    (True, False, None)
    """
    return _PASSES.get(label.strip().lower())


def as_score(value: object, field: str) -> float:
    """
    >>> [as_score(value, "a score") for value in (True, "fail", "0.8", 310)]
    [1, 0, 0.8, 310.0]
    """
    if isinstance(value, bool):
        return int(value)
    if isinstance(value, str) and (truth := _SCORE_WORDS.get(value.strip().lower())) is not None:
        return int(truth)
    if isinstance(value, str | int | float):
        with suppress(ValueError, OverflowError):
            if math.isfinite(number := float(value)):
                return number
    raise BadEvent(f"{field} must be a number or true/false, not {shown(value)}")


def number_in(text: str) -> float | None:
    """
    >>> number_in("-1e3"), number_in("inf"), number_in("1_0"), number_in("cat")
    (-1000.0, None, None, None)
    """
    return number if _FLOAT.fullmatch(text) and abs(number := float(text)) <= LARGEST_MEASUREMENT else None


def as_measurement(value: object, field: str) -> float:
    """A prediction or a label where the task is regression."""
    number = number_in(value.strip()) if isinstance(value, str) else value
    if isinstance(number, int | float) and not isinstance(number, bool) and abs(number) <= LARGEST_MEASUREMENT:
        return float(number)
    raise BadEvent(f"{field} must be a finite number within ±1e100, as the task is regression, not {shown(value)}")


def as_time(value: object, field: str = "timestamp") -> float:
    """Unix seconds from ISO 8601 (UTC unless it says otherwise), or from Unix time in any unit down to nanoseconds.

    >>> as_time("2026-01-01T07:00+07:00[Asia/Bangkok]") == as_time(1767225600000) == 1767225600
    True
    """
    if isinstance(value, str):
        text = value.strip()
        # Eight digits are an ISO date. Python would read longer runs of digits as dates too, wrongly.
        if len(text) != 8 and _NUMBER.fullmatch(text):
            return as_time(float(text), field)
        try:
            return _iso_time(text)
        except (ValueError, ZoneInfoNotFoundError, OSError):
            problem = "is ambiguous (day or month first?)" if _DAY_OR_MONTH_FIRST.match(text) else "cannot be read"
            raise BadEvent(f"{field} {shown(value)} {problem}; write it as 2026-01-31T12:00:00Z") from None
    if isinstance(value, bool) or not isinstance(value, int | float) or value != value:
        raise BadEvent(f"{field} must be ISO 8601 text, or Unix seconds or milliseconds, not {shown(value)}")
    for per_second in (1, 10**3, 10**6, 10**9):
        if abs(value) < MILLISECONDS_FROM * per_second:
            return value / per_second
    raise BadEvent(f"{field} {shown(value)} is out of range; use Unix seconds or milliseconds")


def _iso_time(text: str) -> float:
    zoned = _ZONE.fullmatch(text) if text.endswith("]") else None
    moment = datetime.fromisoformat((zoned[1] if zoned else text).upper().removesuffix("UTC").rstrip())
    # Java writes both an offset and a zone. The offset is exact, even in the hour that clocks repeat.
    return seconds(moment.replace(tzinfo=ZoneInfo(zoned[2])) if zoned and not moment.tzinfo else moment)


def seconds(moment: datetime) -> float:
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _number_text(number: float) -> str:
    if isinstance(number, int) or number.is_integer():
        return str(int(number))
    return format(Decimal(repr(number)), "f")


def _storable(text: str, field: str) -> str:
    if not text.isprintable() and _UNSTORABLE.search(text):
        raise BadEvent(f"{field} holds a NUL, a lone surrogate or bytes that are not UTF-8: {shown(text)}")
    return composed(text)


def composed(text: str) -> str:
    """macOS often spells an accented letter as two characters. People see one name, so it is one."""
    return unicodedata.normalize("NFC", text)
