"""Cutting a message (one JSON object, an array of them, or JSON Lines) into its events, and decoding those."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec
import numpy as np

from stream.events.fields import FIELD_NAMES, OPTIONAL_FIELDS, Fields
from stream.events.limits import Limits
from stream.events.values import BadEvent, shown

_FIELDS = msgspec.json.Decoder(Fields)
_UNREAD_EXTRAS = msgspec.json.Decoder(
    msgspec.defstruct("Unread", [(name, msgspec.Raw, None) for name in OPTIONAL_FIELDS], bases=(Fields,), gc=False)
)
_ARRAY = msgspec.json.Decoder(list[msgspec.Raw])
_ONE_VALUE = msgspec.json.Decoder(msgspec.Raw)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_NOT_OPENERS_OR_NEWLINE = bytes(set(range(256)) - set(b"[{\n"))
_STEPS = bytes(1 if byte in b"[{" else 255 if byte in b"]}" else 0 for byte in range(256))  # in depth, as int8
_CHUNK = 2**20
_BOM = b"\xef\xbb\xbf"
_SPREAD_OBJECT = re.compile(rb'\{\s*\n|\{[^\n]*,\s*\n\s*"')
_OBJECT_LINE = re.compile(rb"^[^\S\n]*\{.*\}[^\S\n]*$", re.MULTILINE)
_TRAILING_COMMA = re.compile(rb",\s*[}\]]")
# msgspec raises these too: the first on bytes that are not UTF-8, the second on extreme nesting.
UNDECODABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


def runs(data: bytes, size: int) -> Iterator[bytes]:
    """The message as JSON Lines, in runs of at most `size` bytes. A longer event is a run by itself.

    >>> list(runs(b'[{"a": 1}, {"b": 2}]', 100))
    [b'{"a": 1}\\n{"b": 2}']
    """
    data = data.removeprefix(_BOM).strip()
    if data.startswith(b"[") and (data.endswith(b"]") or not _is_one_value(data.partition(b"\n")[0])):
        data = _array_as_lines(data)
    elif b"\n" in data and _SPREAD_OBJECT.match(data) and (_is_one_value(data) or not _OBJECT_LINE.search(data)):
        # One event, though perhaps a faulty one: no line of it could count by itself.
        data = data.replace(b"\n", b" ")
    start = 0
    while start < len(data):
        end = len(data) if len(data) - start <= size else data.rfind(b"\n", start, start + size + 1)
        if end < 0:
            end = data.find(b"\n", start + size)
        end = len(data) if end < 0 else end
        yield data[start:end]
        start = end + 1


def split(data: bytes) -> Iterator[bytes]:
    """Each event of a message, as its own bytes."""
    for run in runs(data, 2**20):
        yield from filter(None, map(bytes.strip, run.split(b"\n")))


def decode_fields(data: bytes, limits: Limits, is_small: bool = False) -> Fields:
    """One event's fields. `is_small` says that it is known to be within the limits. Raises `BadEvent`."""
    if not is_small:
        _check_size(data, limits)
    try:
        return _FIELDS.decode(data)
    except UNDECODABLE:
        try:
            return fields_of(decode_object(data, limits))
        except BadEvent as error:
            return _with_unreadable_extras(data, error)


def decode_lines(lines: bytes) -> list[Fields]:
    """The fields of each line, or none unless all are strict JSON. The caller has checked the limits."""
    try:
        return _FIELDS.decode_lines(lines)
    except UNDECODABLE:
        return []


def _with_unreadable_extras(data: bytes, error: BadEvent) -> Fields:
    """No event is lost to bytes that are not text in a field that it can do without."""
    try:
        sent = msgspec.structs.asdict(_UNREAD_EXTRAS.decode(data))
    except UNDECODABLE:
        raise error from None
    for name in OPTIONAL_FIELDS:
        if (raw := sent[name]) is not None:
            try:
                sent[name] = msgspec.json.decode(raw)
            except UNDECODABLE:
                sent[name] = "unreadable" if name == "error" else []  # which no other field takes
    return Fields(**sent)


def decode_object(data: bytes, limits: Limits) -> dict[str, Any]:
    """One event with all of its fields, known or not. Raises `BadEvent`.

    Python's parser takes the NaN that Python's producers write, so that a reason can name the field, and a NaN in a
    field that nobody reads costs no event.
    """
    _check_size(data, limits)
    try:
        value = json.loads(data.decode("utf-8"))
    except UnicodeDecodeError as error:
        raise BadEvent(f"not UTF-8 text: byte 0x{data[error.start]:02X} at position {error.start}") from None
    except ValueError as error:
        if comma := _TRAILING_COMMA.search(_blank_strings(data)):
            position = len(data[: comma.start()].decode())
            raise BadEvent(f"not valid JSON: a trailing comma at position {position}; remove it") from None
        raise BadEvent(f"not valid JSON: {error}") from None
    if not isinstance(value, dict):
        raise BadEvent(f"an event must be a JSON object, not {shown(value)}")
    return value


def fields_of(sent: dict[str, Any]) -> Fields:
    return Fields(**{name: sent[name] for name in FIELD_NAMES if name in sent})


def object_lines(lines: bytes) -> int | None:
    """How many lines there are, if each one begins with a brace.

    >>> object_lines(b"{}\\n{}\\n"), object_lines(b"{}\\n {}")
    (2, None)
    """
    data = np.frombuffer(lines, np.uint8)  # several times quicker than bytes.count
    firsts = data[1:][data[:-1] == ord("\n")]
    return len(firsts) + 1 if lines.startswith(b"{") and (firsts == ord("{")).all() else None


def is_shallow(lines: bytes, depth: int) -> bool:
    """A quick look that proves, for nearly all real input, that no line nests deeper than `depth`."""
    return b"[" * (depth + 1) not in lines.translate(_OPENERS_ALIKE, _NOT_OPENERS_OR_NEWLINE)


_OPENERS_ALIKE = bytes.maketrans(b"{", b"[")


def _check_size(data: bytes, limits: Limits) -> None:
    if len(data) > limits.event_bytes:
        raise BadEvent(
            f"the event has {len(data):,} bytes, over the limit of {limits.event_bytes:,} (limits.event_bytes)"
        )
    if data.count(b"{") + data.count(b"[") <= limits.depth:
        return
    steps = np.frombuffer(_blank_strings(data).translate(_STEPS, _NOT_BRACKETS), np.int8)
    if steps.cumsum(dtype=np.int32).max(initial=0) > limits.depth:
        raise BadEvent(f"the event is nested deeper than the limit of {limits.depth} (limits.depth)")


def _blank_strings(data: bytes) -> bytes:
    """With spaces for what is inside each string. Like all that junk can reach, it takes no step of Python a byte.

    >>> _blank_strings(rb'["a\\"]", 1]')
    b'["    ", 1]'
    """
    if b'"' not in data:
        return data
    marks = np.frombuffer(data.replace(b"\\\\", b"??").replace(b'\\"', b"??"), np.uint8)
    is_quote = marks == ord('"')
    return np.where(np.logical_xor.accumulate(is_quote) > is_quote, np.uint8(ord(" ")), marks).tobytes()


def _is_one_value(data: bytes) -> bool:
    try:
        _ONE_VALUE.decode(_blank_strings(data).replace(b"NaN", b"0").replace(b"Infinity", b"0"))
    except UNDECODABLE:
        return False
    return True


def _array_as_lines(data: bytes) -> bytes:
    # A newline outside a string is only spacing, and valid JSON has none inside one.
    flat = data.replace(b"\n", b" ")
    # Millions of tiny elements would cost far more memory as a list than they do as bytes.
    if flat.count(b",") < len(flat) // 8 + 1000:
        try:
            return b"\n".join(_ARRAY.decode(flat))
        except UNDECODABLE:
            pass
    # Some element is not strict JSON. Cut at the outermost commas, so that its neighbours still count.
    lines, bare, depth = bytearray(flat), _blank_strings(flat), 0
    for start in range(0, len(flat), _CHUNK):
        chunk = bare[start : start + _CHUNK]
        marks = np.frombuffer(chunk, np.uint8)
        depths = np.frombuffer(chunk.translate(_STEPS), np.int8).cumsum(dtype=np.int32) + depth
        is_cut = (depths == 1) & ((marks == ord(",")) | (marks == ord("["))) | (depths == 0) & (marks == ord("]"))
        np.putmask(np.frombuffer(lines, np.uint8)[start : start + _CHUNK], is_cut, ord("\n"))
        depth = int(depths[-1])
    return bytes(lines).strip() if depth == 0 else flat
