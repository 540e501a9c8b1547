"""Lengths and points of time, as people write and read them."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BeforeValidator, Field, WithJsonSchema

_UNITS = {"w": 604800, "d": 86400, "h": 3600, "m": 60, "s": 1}
_PART = r"(\d{1,9}(?:\.\d{1,9})?) ?([wdhms]) ?"
_LONGEST = 1000 * 366 * 86400
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def parse_duration(text: str) -> float:
    """
    >>> parse_duration("1h30m")
    5400.0
    """
    if text.strip() == "0":
        return 0.0
    if not re.fullmatch(f"(?:{_PART}){{1,5}}", text.strip()):
        raise ValueError(f"{text[:40]!r} is not a duration; write a number and a unit, such as 90s, 15m, 2h or 30d")
    seconds = sum(float(number) * _UNITS[unit] for number, unit in re.findall(_PART, text))
    if seconds > _LONGEST:
        raise ValueError(f"{text!r} is longer than 1,000 years")
    return seconds


def format_duration(seconds: float) -> str:
    """
    >>> format_duration(5400), format_duration(3 * 86400 + 5)
    ('90m', '3d')
    """
    unit = next((unit for unit in "dhm" if seconds >= 2 * _UNITS[unit] or seconds == _UNITS[unit]), "s")
    return f"{seconds / _UNITS[unit]:.0f}{unit}"


def iso(seconds: float) -> str:
    """
    >>> iso(-1)
    '1969-12-31T23:59:59Z'
    """
    within_calendar = min(max(seconds, -62135596800), 253402300799)
    return (_EPOCH + timedelta(seconds=within_calendar)).isoformat(timespec="seconds").replace("+00:00", "Z")


def _seconds(value: object) -> object:
    return parse_duration(value) if isinstance(value, str) and not value.replace(".", "", 1).isdigit() else value


# In settings: text with a unit, or a number of seconds.
Duration = Annotated[
    float,
    BeforeValidator(_seconds),
    Field(ge=0, le=_LONGEST, allow_inf_nan=False),
    WithJsonSchema({"type": "number", "format": "duration"}),
]
