"""JSON in all its shapes, as one record a line."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from itertools import islice
from typing import Any, cast

import msgspec
import polars as pl

from stream.events.messages import UNDECODABLE, object_lines
from stream.sources.files.content import AS_IT_IS, Content, line_blocks, too_long, utf8_blocks
from stream.sources.files.options import FileError, listed
from stream.sources.files.pieces import Piece, Unusable
from stream.sources.files.table import SAMPLE_ROWS, Row, Table, as_text, in_frames
from stream.sources.files.words import KNOWN
from stream.sources.text import decoded

_ENCODER = msgspec.json.Encoder(decimal_format="number")
_DOCUMENTS = json.JSONDecoder(parse_float=Decimal, parse_constant=lambda name: None)
_OBJECT_LINE = re.compile(rb"^\{.*\}[ \t\r]*$", re.MULTILINE)
_START = re.compile(rb"\{\s*[\"}']|\[\s*[\[{\]]")
_NESTING = 3
_LATE_FIELDS = ("model", "correct", "prediction", "label")


@dataclass
class Records:
    format: str
    unit: str
    blocks: Callable[[], Iterator[bytes]]

    def pieces(self, after: int = 0) -> Iterator[Piece]:
        first = 1
        for block in self.blocks():
            lines = block.splitlines()
            numbers = range(first, first + len(lines))
            first += len(lines)
            if numbers[0] > after and object_lines(block) == len(lines):
                yield Piece(numbers, lines)
            elif filled := [i for i, line in enumerate(lines) if numbers[i] > after and line.strip()]:
                yield Piece([numbers[i] for i in filled], [lines[i] for i in filled])

    def parsed(self) -> Iterator[tuple[int, dict[str, Any]] | Unusable]:
        for piece in self.pieces():
            for number, line in zip(piece.numbers, piece.events, strict=True):
                try:
                    yield number, parse_record(line)
                except ValueError as error:
                    yield Unusable(number, str(error), line)

    @cached_property
    def sample(self) -> list[dict[str, Any]]:
        """The first records that are objects."""
        sample: list[dict[str, Any]] = []
        size = 0
        for line in islice((line for piece in self.pieces() for line in piece.events), SAMPLE_ROWS):
            with suppress(ValueError):
                sample.append(parse_record(line))
            if (size := size + len(line)) > 2**22:
                break
        return sample

    def as_table(self) -> Table:
        """Nested fields become columns with dotted names."""
        paths = list(dict.fromkeys(path for record in self.sample for path in _paths(record)))
        if ("example_id",) in paths:  # a log of events can hold thousands of predictions before its first label
            paths += [(name,) for name in _LATE_FIELDS if (name,) not in paths and self._has_field(name)]

        def row(record: dict[str, Any]) -> Row:
            return [_storable(as_text(value_at(record, path))) for path in paths]

        def frames() -> Iterator[pl.DataFrame]:
            rows = (own if isinstance(own, Unusable) else (own[0], row(own[1])) for own in self.parsed())
            return in_frames(rows, len(paths))

        return Table(
            self.format,
            self.unit,
            [".".join(path) for path in paths],
            frames,
            self.blocks,
            first=list(map(row, self.sample)),
        )

    def _has_field(self, name: str) -> bool:
        quoted = f'"{name}"'.encode()
        for block in self.blocks():
            for line in block.splitlines() if quoted in block else ():
                with suppress(ValueError):
                    if name in parse_record(line):
                        return True
        return False


def is_json(head: bytes) -> bool:
    """JSON Lines may start with a comment, or in the middle of a line."""
    lines = head.split(b"\n", 20)[:20]
    return bool(_START.match(head)) or sum(map(bool, map(_OBJECT_LINE.match, lines))) >= len(lines) / 2


def read_records(content: Content, head: bytes) -> Records:
    """`head` is the start of the text."""
    first, _, rest = head.partition(b"\n")
    is_document = head.startswith(b"[") or first.rstrip().endswith((b"{", b"["))
    if not _START.match(head) or (not is_document and (_OBJECT_LINE.search(rest) or _is_one_record(first, content))):
        return Records("JSON Lines", "line", partial(line_blocks, content, AS_IT_IS))

    def blocks() -> Iterator[bytes]:
        text = utf8_blocks(content, AS_IT_IS)
        if head.startswith(b"["):
            records = json_values(text, content.limits.message_bytes, in_array=True)
        else:
            values = json_values(text, content.limits.message_bytes)
            records = (record for value in values for record in _records_in(value))
        while some := list(islice(records, 100)):
            yield _json_lines(some)

    return Records("JSON", "record", blocks)


def parse_record(line: bytes) -> dict[str, Any]:
    """Raises `ValueError`."""
    try:
        record = msgspec.json.decode(line)
    except UNDECODABLE:
        try:
            record = json.loads(line.decode())  # it takes the NaN that Python writes
        except (ValueError, RecursionError) as error:
            raise ValueError(f"not valid JSON: {error}") from None
    if not isinstance(record, dict):
        raise ValueError("a record must be a JSON object")
    return record


def json_values(blocks: Iterable[bytes], limit: float, *, in_array: bool = False) -> Iterator[Any]:
    """The values that follow each other in a text or in its array, holding one at a time. NaN is null."""
    parts, text, at, count = decoded(blocks, "utf-8", AS_IT_IS), "", 0, 0
    gap, last = re.compile(r"[\s,\[\]]*" if in_array else r"\s*").match, ""
    while True:
        start = cast(re.Match[str], gap(text, at)).end()
        try:
            value, at = _DOCUMENTS.raw_decode(text, start)
        except RecursionError:
            raise FileError(f"JSON value {count + 1:,} is nested deeper than the limit of Python's parser") from None
        except (ValueError, ArithmeticError) as error:
            if len(text) - start > limit:
                raise too_long(f"JSON value {count + 1:,}", limit) from None
            # Reading as much again keeps the time linear, however long one value is.
            if more := "".join(islice(parts, 1 + (len(text) - start) // 2**16)):
                text, at, last = text[at:] + more, 0, more.rstrip()[-1:] or last
            elif start == len(text) and (last == "]" or not in_array):
                return
            else:
                cause = getattr(error, "msg", error)
                raise FileError(f"its JSON is cut off or corrupt after {count:,} whole records ({cause})") from None
        else:
            count += 1
            yield value


def document_of(content: Content) -> dict[str, Any]:
    """A tool's log that is one JSON object, however large."""
    return cast(dict[str, Any], next(json_values(utf8_blocks(content, AS_IT_IS), math.inf)))


def _json_lines(records: list[Any]) -> bytes:
    try:
        return _ENCODER.encode_lines(records)
    except UnicodeEncodeError:  # a lone surrogate, for which only its own record will be rejected
        return "".join(json.dumps(record, default=float) + "\n" for record in records).encode()


def _is_one_record(first: bytes, content: Content) -> bool:
    if not first.rstrip().endswith(b"}") and len(first) < len(content.head) // 4:
        return False
    line, _, rest = next(line_blocks(content, AS_IT_IS)).lstrip().partition(b"\n")
    try:
        record = parse_record(line)
    except ValueError:
        return False
    return bool(rest.strip()) or "doc_id" in record or list(_records_in(record)) == [record]


def _records_in(value: Any) -> Iterable[Any]:
    """The records in a document: one list of them, one of pandas' shapes, or the document itself."""
    if not isinstance(value, dict) or not value or value.keys() & {"doc_id"}:
        return [value]
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = list(map(as_text, value["columns"]))
        return [dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in value["data"]]
    lists = [key for key, part in value.items() if isinstance(part, list) and part and isinstance(part[0], dict)]
    if lists and not value.keys() & {"correct", "prediction", "label", "successes"}:
        if len(lists) > 1 and len({frozenset(value[key][0]) for key in lists}) == 1:
            return [{"(list)": key} | own for key in lists for own in value[key] if isinstance(own, dict)]
        if len(lists) > 1:
            raise FileError(f"it holds several lists of records ({listed(lists)}); save each as a file of its own")
        shared = {key: part for key, part in value.items() if key in ("model", "experiment") and isinstance(part, str)}
        return [shared | record if isinstance(record, dict) else record for record in value[lists[0]]]
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        if all(index.isdecimal() for index in parts[0]) or (KNOWN & value.keys() and not KNOWN & parts[0].keys()):
            return [{name: part.get(index) for name, part in value.items()} for index in parts[0]]
        if all(map(str.isdecimal, value)):
            return parts
        if len(parts) > 1 and all(part.keys() == parts[0].keys() for part in parts):
            return [{"(key)": name} | part for name, part in value.items()]
    return [value]


def _paths(record: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, value in islice(record.items(), 1000):
        if isinstance(value, dict) and len(above) < _NESTING - 1:
            yield from _paths(value, (*above, key))
        else:
            yield (*above, key)


def value_at(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _storable(text: str) -> str:
    """A frame holds no lone surrogate. A NUL in its place is refused in the same way, where the cell is used."""
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\0", text)
