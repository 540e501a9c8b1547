"""JSON in all its shapes, as one record a line."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial
from itertools import islice
from typing import Any, cast

import msgspec

from stream.files.content import Content, too_long
from stream.files.options import FileError, listed
from stream.files.table import SAMPLE_ROWS, Piece, Row, Table, Unusable, as_text, in_pieces
from stream.files.text import line_blocks, utf8_blocks
from stream.messages import UNDECODABLE, object_lines
from stream.text import decoded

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

    def pieces(self) -> Iterator[Piece[bytes]]:
        first = 1
        for block in self.blocks():
            lines = block.splitlines()
            numbers = range(first, first + len(lines))
            first += len(lines)
            if object_lines(block) == len(lines):
                yield Piece(numbers, lines)
            else:
                filled = [i for i, line in enumerate(lines) if line.strip()]
                yield Piece([numbers[i] for i in filled], [lines[i] for i in filled])

    @cached_property
    def sample(self) -> list[dict[str, Any]]:
        """The first records that are objects."""
        sample: list[dict[str, Any]] = []
        size = 0
        for line in islice((line for piece in self.pieces() for line in piece.rows), SAMPLE_ROWS):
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
        header = [".".join(path) for path in paths]
        return self.table_of(header, lambda record: [as_text(_at(record, path)) for path in paths])

    def table_of(self, header: Row, row_of: Callable[[dict[str, Any]], Row | None]) -> Table:
        def pieces() -> Iterator[Piece[Row]]:
            for piece in self.pieces():
                numbers, rows, unusable = [], [], []
                for number, line in zip(piece.numbers, piece.rows, strict=True):
                    try:
                        row = row_of(parse_record(line))
                    except (ValueError, RecursionError) as error:
                        unusable.append(Unusable(number, str(error), line))
                        continue
                    if row is not None:
                        numbers.append(number)
                        rows.append(row)
                yield Piece(numbers, rows, unusable)

        return Table(self.format, self.unit, header, pieces, self.blocks)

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


def read_records(content: Content, encoding: str, head: bytes) -> Records:
    """`head` is the start of the text."""
    first, _, rest = head.partition(b"\n")
    is_document = head.startswith(b"[") or first.rstrip().endswith((b"{", b"["))
    if not _START.match(head) or (
        not is_document and (_OBJECT_LINE.search(rest) or _is_one_record(first, content, encoding))
    ):
        return Records("JSON Lines", "line", partial(line_blocks, content, encoding))

    def blocks() -> Iterator[bytes]:
        text = utf8_blocks(content, encoding)
        if head.startswith(b"["):
            records = json_values(text, content.limits.message_bytes, in_array=True)
        else:
            values = json_values(text, content.limits.message_bytes)
            records = (record for value in values for record in _records_in(value))
        return (_ENCODER.encode_lines(piece.rows) for piece in in_pieces(records, 100))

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
    parts, text, at, count = decoded(blocks, "utf-8", "surrogateescape"), "", 0, 0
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


def _is_one_record(first: bytes, content: Content, encoding: str) -> bool:
    if not first.rstrip().endswith(b"}") and len(first) < len(content.head) // 4:
        return False
    line, _, rest = next(line_blocks(content, encoding)).lstrip().partition(b"\n")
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
        if len(lists) > 1:
            raise FileError(f"it holds several lists of records ({listed(lists)}); save each as a file of its own")
        shared = {key: part for key, part in value.items() if key in ("model", "experiment") and isinstance(part, str)}
        return [shared | record if isinstance(record, dict) else record for record in value[lists[0]]]
    if all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if all(isinstance(part, dict) for part in parts):
        if all(index.isdecimal() for index in parts[0]):
            return [{name: part.get(index) for name, part in value.items()} for index in parts[0]]
        if all(map(str.isdecimal, value)):
            return parts
    return [value]


def _paths(record: dict[str, Any], above: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    for key, value in islice(record.items(), 1000):
        if isinstance(value, dict) and len(above) < _NESTING - 1:
            yield from _paths(value, (*above, key))
        else:
            yield (*above, key)


def _at(value: Any, path: tuple[str, ...]) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
