"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl
import polars as pl

from stream.events.limits import Limits
from stream.sources.files.content import check_inflation, open_zip
from stream.sources.files.options import Ambiguous, FileError, ReadOptions, choose, flag_doubt
from stream.sources.files.sample import columns_of
from stream.sources.files.search import NoOutcome, find_layout
from stream.sources.files.table import Row, Table, as_text, find_header, fingerprint_of, in_frames

_LAST_ROW = 2**20


def read_workbook(path: Path, options: ReadOptions, limits: Limits) -> Table:
    """The sheet that was asked for, or the only one with results in it."""
    with open_zip(path) as archive:
        members = archive.infolist()
    check_inflation(path.stat().st_size, sum(member.file_size for member in members), limits)
    # Only sheets are streamed. The other parts, such as the table of texts, are held whole.
    held = sum(part.file_size for part in members if part.filename.endswith(".xml") and "sheets/" not in part.filename)
    if held > 4 * limits.message_bytes:
        raise FileError(f"its texts pass the limit of {4 * limits.message_bytes:,} bytes (4 x limits.message_bytes)")
    with _opened(path) as book:
        names = [sheet.title for sheet in book.worksheets]
        visible = [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    if options.sheet is None:
        names = [name for name in visible if len(visible) == 1 or _has_results(path, name, options)] or visible
    name, *others = choose(names, [options.sheet] if options.sheet else [], "sheet", "--sheet")
    if others:
        raise flag_doubt("it has several sheets", "--sheet", names, "{} holds the results")
    return _sheet(path, name)


def _has_results(path: Path, name: str, options: ReadOptions) -> bool:
    try:
        table = _sheet(path, name)
        find_layout(columns_of(table), options)
    except FileError as error:
        return isinstance(error, Ambiguous) and not isinstance(error, NoOutcome)
    return True


def _sheet(path: Path, name: str) -> Table:
    above, header, first = find_header(enumerate(_rows(path, name), 1), "row")
    width = len(header)

    def frames() -> Iterator[pl.DataFrame]:
        # A sheet stores no empty cells, and people write notes beside a table.
        rows = ((row + [""] * width)[:width] for row in islice(_rows(path, name), above, None))
        return in_frames(enumerate(rows, above + 1), width)

    return Table(
        f"sheet {name!r}",
        "row",
        header,
        frames,
        lambda: fingerprint_of(_rows(path, name)),
        first=[row[:width] for row in first],
    )


def _rows(path: Path, name: str) -> Iterator[Row]:
    with _opened(path) as book:
        sheet = book[name]
        sheet.reset_dimensions()  # many writers state a wrong size
        empty = 0
        for _, values in zip(range(_LAST_ROW), sheet.iter_rows(values_only=True), strict=False):
            row = list(map(as_text, values))
            while row and not row[-1]:
                row.pop()
            # Empty rows at the end are left out, since they are where the sheet will grow.
            if row:
                yield from ([] for _ in range(empty))
                yield row
            empty = 0 if row else empty + 1


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read
    try:
        with path.open("rb") as file, closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as book:
            yield book
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise FileError(f"the workbook is corrupt ({error}); open it in a spreadsheet and save it again") from None
