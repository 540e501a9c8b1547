"""CSV, TSV and their kin."""

import csv
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from stream.sources.files.content import AS_IT_IS, Content, ends_within_a_letter, line_blocks
from stream.sources.files.pieces import Unusable
from stream.sources.files.table import NUMBER, SOUND, Numbered, Table, find_header, in_frames

_FORMATS = {"\t": "TSV", ";": "CSV with semicolons", ",": "CSV", "|": "CSV with bars"}
_RUN_BYTES = 2**23


def read_delimited(content: Content) -> Table:
    csv.field_size_limit(content.limits.event_bytes)
    head = next(_runs(content, 2**16), b"")
    # The mark that parts the most rows. A decimal comma loses, since the header has none.
    top = b"\n".join(head.split(b"\n", 100)[:100])
    parted = {
        mark: sum(isinstance(row[1], list) and len(row[1]) > 1 for row in _rows(top, 0, mark)) for mark in _FORMATS
    }
    mark = max(_FORMATS, key=lambda mark: (parted[mark], mark == "," and not parted[mark]))
    above, header, first = find_header(_all_rows(content, mark), "line")

    def frames() -> Iterator[pl.DataFrame]:
        done = 0
        for run in _runs(content, _RUN_BYTES):
            while done < above and run:
                done, run = done + 1, run.partition(b"\n")[2]
            lines = run.count(b"\n") + (not run.endswith(b"\n"))
            if (frame := _regular(run, lines, mark, len(header))) is not None:
                yield frame.with_columns(pl.int_range(done + 1, done + 1 + lines).alias(NUMBER), *SOUND)
            else:
                yield from in_frames(_rows(run, done, mark), len(header))
            done += run.count(b"\n") if frame is None else lines

    def fingerprint() -> Iterator[bytes]:
        return line_blocks(content, AS_IT_IS if ends_within_a_letter(content) else "cp1252")

    return Table(_FORMATS[mark], "line", header, frames, fingerprint, mark != ",", first)


def _runs(content: Content, size: int) -> Iterator[bytes]:
    """Whole lines, and no run ends within quotes."""
    run, quotes, held = [], 0, 0
    for block in line_blocks(content, "cp1252"):
        run.append(block)
        quotes, held = quotes + (b'"' in block and block.count(b'"')), held + len(block)
        if held >= size + quotes % 2 * content.limits.event_bytes:
            yield b"".join(run)
            run, quotes, held = [], 0, 0
    if run:
        yield b"".join(run)


def _all_rows(content: Content, mark: str) -> Iterator[Numbered]:
    done = 0
    for run in _runs(content, 2**16):
        yield from _rows(run, done, mark)
        done += run.count(b"\n")


def _regular(run: bytes, lines: int, mark: str, width: int) -> pl.DataFrame | None:
    """Polars is quick, but cannot say which line a row is on or which is short. So it gets runs of one row a line."""
    with suppress(pl.exceptions.PolarsError):
        schema = dict.fromkeys(map(str, range(width)), pl.String)
        frame = pl.read_csv(run, has_header=False, separator=mark, schema=schema)
        is_full = not frame[:, -1].null_count() or run.count(mark.encode()) == lines * (width - 1)
        if frame.height == lines and is_full and not (b'"' in run and f'{mark} "'.encode() in run):
            return frame.fill_null("")
    return None


def _rows(run: bytes, done: int, mark: str) -> Iterator[Numbered]:
    """A row goes by the number of its last line. A quote that never closes costs its own line, and no other."""
    lines, at = run.decode(errors="replace").removesuffix("\n").split("\n"), 0
    while at < len(lines):
        start, rest = at, (lines[i] + "\n" for i in range(at, len(lines)))
        reader = csv.reader(rest, delimiter=mark, skipinitialspace=True, strict=True)
        try:
            for row in reader:
                at = start + reader.line_num
                yield done + at, row
        except csv.Error:
            line, at = lines[at], at + 1
            if len(line) > (limit := csv.field_size_limit()):
                reason = f"a cell is longer than the limit of {limit:,} bytes (limits.event_bytes)"
                yield Unusable(done + at, reason, line[:1000].encode())
            elif start + reader.line_num > at or line.count('"') % 2:
                yield Unusable(done + at, "a quote opens here and does not close", line.encode())
            else:
                yield done + at, next(csv.reader([line], delimiter=mark, skipinitialspace=True))
