"""What every format is turned into: frames of text under a header. Their columns are called "0", "1" and so on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import chain, islice, pairwise
from statistics import median_low

import msgspec
import polars as pl

from stream.sources.files.cells import name_cell, number_cell, outcome_cell
from stream.sources.files.options import FileError
from stream.sources.files.pieces import Unusable
from stream.sources.files.words import KNOWN, key

SAMPLE_ROWS = 1000
# Beside its cells, a row has the number by which people find it, why it is unusable if so, and what to keep of it then.
NUMBER, FAULT, RAW = "number", "fault", "raw"
SOUND = (pl.lit(None, pl.String).alias(FAULT), pl.lit(None, pl.Binary).alias(RAW))
WEIGHT = "weight"  # of a condensed frame: how many alike rows each stands for
Row = list[str]
Numbered = tuple[int, Row] | Unusable
TOTALS = {"total", "totals", "grand total", "summe", "gesamt", "gesamtergebnis", "overall", "average", "mean", "sum"}


@dataclass
class Table:
    format: str
    unit: str  # what the numbers count
    header: Row
    frames: Callable[[], Iterator[pl.DataFrame]]  # a cell that its row lacks is null
    # One line for each number. A file that has grown begins with the same bytes.
    fingerprint: Callable[[], Iterator[bytes]]
    decimal_comma: bool = False
    first: list[Row] | None = None  # its first rows, where the reader has them at hand
    is_queried: bool = False  # every row is data, and a later one is a later version
    is_respelt: bool = False  # 0.2.0 gave the same file another fingerprint

    @cached_property
    def sample(self) -> list[Row]:
        """The rows from which the layout is worked out."""
        frames = self.frames() if self.first is None else in_frames(enumerate(self.first), len(self.header))
        sound = (_tidy(frame, self.header).filter(pl.col(FAULT).is_null()).head(SAMPLE_ROWS) for frame in frames)
        rows = (row for frame in sound for row in frame.drop(NUMBER, FAULT, RAW).fill_null("").iter_rows())
        return list(map(list, islice(rows, SAMPLE_ROWS)))

    def data(self) -> Iterator[pl.DataFrame]:
        return self.frames() if self.is_queried else (_tidy(frame, self.header) for frame in self.frames())

    def where(self, column: int, cell: str, *, is_wanted: bool) -> "Table":
        is_it = pl.col(str(column)).str.strip_chars().is_in([cell, f"{cell}.0"])
        is_kept = (is_it == is_wanted) | pl.col(FAULT).is_not_null()
        return replace(self, frames=lambda: (frame.filter(is_kept) for frame in self.frames()), first=None)

    def with_constants(self, cells: dict[str, str]) -> "Table":
        added = [pl.lit(cell).alias(str(i)) for i, cell in enumerate(cells.values(), len(self.header))]
        frames = lambda: (frame.with_columns(added) for frame in self.frames())  # noqa: E731
        return replace(self, header=[*self.header, *cells], frames=frames, first=None) if cells else self


def in_frames(rows: Iterable[Numbered], width: int) -> Iterator[pl.DataFrame]:
    schema = {**dict.fromkeys(map(str, range(width)), pl.String), NUMBER: pl.Int64, FAULT: pl.String, RAW: pl.Binary}
    remaining, nulls = iter(rows), [None] * width

    def whole(row: Numbered) -> list[object]:
        if isinstance(row, Unusable):
            return [*nulls, *row]
        number, cells = row
        if any(map(str.strip, cells[width:])):
            return [*nulls, number, f"it has {len(cells)} cells, and the header {width}", raw_cells(cells)]
        return [*cells[:width], *nulls[len(cells) :], number, None, None]

    while some := list(map(whole, islice(remaining, 2000))):
        yield pl.DataFrame(dict(zip(schema, zip(*some, strict=True), strict=True)), schema)


def find_header(rows: Iterable[Numbered], unit: str) -> tuple[int, Row, list[Row]]:
    """The header's number and names, among the titles and notes above a table, and the first rows below it."""
    sound = (row for row in rows if not isinstance(row, Unusable))
    spaced = ((*row, not any(map(str.strip, above[1]))) for above, row in pairwise(chain([(0, ["top"])], sound)))
    if not (top := list(islice((row for row in spaced if any(map(str.strip, row[1]))), SAMPLE_ROWS))):
        raise FileError("it is empty")
    filled = [sum(map(bool, map(str.strip, row))) for _, row, _ in top]
    usual = median_low(filled[len(filled) // 2 :])
    candidates: list[tuple[int, int, bool, int]] = []
    for i, (_, row, is_below_gap) in enumerate(top[:20]):
        known = len({key(cell) for cell in row} & KNOWN)
        # An index has no name, so a header can have a cell fewer than its rows.
        has_index = not row[0].strip()
        if filled[i] + has_index >= usual or known > 1 or filled[i] > max(1, usual / 2):
            if candidates and known < 2 and any(_is_outcome(cell) or number_cell(cell) % 1 > 0 for cell in row):
                break
            candidates.append((known, len(set(filter(None, row))) + has_index, is_below_gap, -i))
    at = -max(candidates)[-1] if candidates else 0
    number, header, below = top[at][0], list(map(name_cell, top[at][1])), [row for _, row, _ in top[at + 1 :]]
    if all(_is_outcome(cell) for cell in header if cell):
        raise FileError(f"{unit} {number} holds outcomes, not names; add a first row that names the columns")
    # R writes the names of its rows, and no header for them.
    if below and all(len(row) == len(header) + 1 and row[0] == str(i + 1) for i, row in enumerate(below)):
        header.insert(0, "")
    return number, header, below


def mapped(cells: pl.Series, convert: Callable[[str], object], kind: type[pl.DataType]) -> pl.Series:
    """Each distinct cell is converted once."""
    distinct = (cells := cells.fill_null("")).unique()
    return cells.replace_strict(distinct, pl.Series(map(convert, distinct), dtype=kind), return_dtype=kind)


def raw_cells(cells: Iterable[str | None]) -> bytes:
    return msgspec.json.encode({"cells": [cell for cell in cells if cell is not None]})


def fingerprint_of(rows: Iterable[Row]) -> Iterator[bytes]:
    """For formats that are written anew when they grow, so that only their rows stay the same."""
    return (msgspec.json.encode(row) + b"\n" for row in rows)


def as_text(value: object) -> str:
    """
    >>> [as_text(value) for value in (None, True, 7.0, float("nan"), ["B"], date(2026, 1, 31))]
    ['', 'true', '7', '', 'B', '2026-01-31']
    """
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, list) and len(value) == 1 and not isinstance(value[0], list):
        return as_text(value[0])
    return value.isoformat() if isinstance(value, date) else str(value)


def _is_outcome(cell: str) -> bool:
    return key(cell) not in KNOWN and isinstance(outcome_cell(cell), bool)


def _tidy(frame: pl.DataFrame, header: Row) -> pl.DataFrame:
    """Without empty rows and the headers that `cat` repeats. A closing row of totals is unusable."""
    names = list(map(str, range(len(header))))
    if frame["0"].null_count() or any((frame["0"] == own).any() for own in ("", " ", header[0], "\ufeff" + header[0])):
        cells = [pl.col(name).fill_null("").str.strip_chars("\ufeff \t\xa0") for name in names]
        blank = pl.all_horizontal(cell == "" for cell in cells) & pl.col(FAULT).is_null()
        frame = frame.filter(
            ~blank & pl.any_horizontal(cell != own for cell, own in zip(cells, header, strict=True))
            | pl.col(FAULT).is_not_null()
        )
    last = frame.select(names).row(-1) if frame.height else ()
    name, first = next(((name, cell) for name, cell in zip(names, last, strict=False) if cell), ("", ""))
    if first.strip().lower() in TOTALS and (frame[name] == first).sum() == 1:
        closing = frame.tail(1).with_columns(fault=pl.lit("it is a row of totals"), raw=pl.lit(raw_cells(last)))
        return pl.concat([frame.head(-1), closing])
    return frame
