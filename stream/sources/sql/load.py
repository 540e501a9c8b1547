"""Counting the new rows of a query, a batch at a time, each batch in one transaction with its mark."""

import pickle
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import compress, pairwise, takewhile
from tempfile import TemporaryFile
from typing import IO, Any

import msgspec
import polars as pl

from storage.database.tables import digest
from storage.errors import Fenced
from stream.commit import Receipt
from stream.events.values import shown
from stream.sources.files.destination import Destination, Part, doubts_of
from stream.sources.files.options import FileError, ReadOptions
from stream.sources.files.pieces import Naming
from stream.sources.files.table import NUMBER, SOUND, as_text
from stream.sources.sql.reading import Reading, first_reading
from stream.sources.sql.warehouse import Query, rows_since
from stream.sources.sql.window import KINDS, Mark, Window, packed_cursor, packed_hashes, seconds_of

_SHELF = " queries"  # in the ledger, in place of a model's name, none of which begins with a space
Rows = tuple[pl.DataFrame, list[Any]]  # their cells, and their cursors


@dataclass
class QueryLoader:
    """One read of the query."""

    destination: Destination
    experiment: str
    query: Query
    options: ReadOptions
    model: str
    lookback: float
    again: bool
    note: Callable[[str], None]
    _steps: dict[str, int] = field(default_factory=dict)

    def load(self) -> Iterator[Receipt]:
        while True:
            try:
                yield from self._load()
                return
            except Fenced:  # someone else is reading this query too; go on from where they are
                continue

    def _load(self) -> Iterator[Receipt]:
        query, ledger = self.query, self.destination.ledger(self.experiment, _SHELF)
        name = digest(ascii([query.place, query.sql.rstrip("; \n").split(), query.cursor.lower(), self.model])).hex()
        self._steps = {key: own.step for key, own in ledger.items()}
        marks = {key: msgspec.convert(own.entry, Mark) for key, own in ledger.items()}
        window, started = (
            Window({key: own for key, own in marks.items() if own.query == name}),
            self.destination.clock(),
        )
        # The rows wait on disk, so the source's transaction is short, and a fault there leaves nothing half counted.
        with TemporaryFile(prefix="betawatch-") as spool:
            header, known = self._spool(spool, window)
            if not (first := next(_spooled(spool), None)):
                return
            if window.latest:
                reading = Reading.of(window.latest).checked(header, self.options)
            else:
                reading = first_reading(first[0], header, query.cursor, self.options, self.model)
                reading.check_new([] if self.again else list(map(Reading.of, marks.values())))
            self.note(f"Reading {query.place}: {reading.layout.describe(reading.header)}.")
            for rows, cursors in self._batches(self._due(spool, known, window, reading, header), reading):
                yield self._commit(rows, cursors, name, window, reading, started)

    def _spool(self, spool: IO[bytes], window: Window) -> tuple[list[str], int]:
        """Gives the columns, and the number of rows up to the greatest cursor that has been counted."""
        done, known, rank, top, before = 0, 0, 0, window.top, list[Any]()
        with rows_since(self.query, window.floor) as (header, at, chunks):
            for chunk in chunks:
                columns = list(zip(*chunk, strict=True))
                cursors = list(columns[at])
                self._check_cursors([*before, *cursors], top)
                cells = {str(i): list(map(as_text, own)) for i, own in enumerate(columns)}
                steps = pl.Series([a != b for a, b in pairwise([*(before or [None]), *cursors])]).cum_sum() + rank
                frame = pl.DataFrame(cells, dict.fromkeys(cells, pl.String)).with_columns(
                    pl.int_range(done + 1, done + 1 + len(chunk)).alias(NUMBER), *SOUND, rank=steps
                )
                pickle.dump((frame, cursors), spool)
                known += 0 if top is None else bisect_right(cursors, top)
                done, rank, before = done + len(chunk), steps[-1], cursors[-1:]
        return header, known

    def _check_cursors(self, cursors: list[Any], top: Any) -> None:
        name = shown(self.query.cursor)
        if None in cursors:
            raise FileError(f"{name} is null in some rows; give them a value, or leave them out with WHERE")
        try:
            is_ordered = cursors == sorted(cursors) and bool(sorted([cursors[0], cursors[0] if top is None else top]))
        except TypeError:
            is_ordered = False
        if not is_ordered or not set(map(type, cursors)) <= set(KINDS.values()):
            raise FileError(f"--cursor needs numbers or times of one kind, and {name} holds {shown(str(cursors[-1]))}")
        if isinstance(cursors[0], str) and None in map(seconds_of, (cursors[0], cursors[-1])):  # "9" comes after "10"
            problem = f"{name} holds text such as {shown(cursors[-1])}, which does not sort as numbers or times do"
            raise FileError(f"{problem}; cast it in the query to a number, or to a time such as 2026-01-31 09:00")

    def _due(self, spool: IO[bytes], known: int, window: Window, reading: Reading, header: list[str]) -> Iterator[Rows]:
        def hashed() -> Iterator[Rows]:
            return ((reading.with_hashes(frame, header), cursors) for frame, cursors in _spooled(spool))

        early = takewhile(lambda rows: rows[0][NUMBER][0] <= known, hashed() if known else ())
        hashes = [frame.select("row", "example", "rank") for frame, _ in early]
        due = window.due(pl.concat(hashes).head(known)) if known else pl.Series([], dtype=pl.Boolean)
        del hashes
        for frame, cursors in hashed():
            marks = due[frame[NUMBER][0] - 1 : frame[NUMBER][-1]]
            marks = marks.extend_constant(True, frame.height - len(marks))
            yield frame.filter(marks), list(compress(cursors, marks))

    def _batches(self, due: Iterator[Rows], reading: Reading) -> Iterator[Rows]:
        """A service takes each as one message."""
        for frame, cursors in due:
            size = (frame.estimated_size() + 200 * frame.height) * max(1, len(reading.layout.models))
            step = max(1, int(frame.height * self.destination.limits.message_bytes / 2 / max(1, size)))
            yield from ((frame[i : i + step], cursors[i : i + step]) for i in range(0, frame.height, step))

    def _commit(
        self, rows: pl.DataFrame, cursors: list[Any], name: str, window: Window, reading: Reading, started: float
    ) -> Receipt:
        number, source = window.latest.number + 1 if window.latest else 1, reading.source(rows, self.options)
        for caveat in source.caveats:
            self.note(caveat.message + ".")
        pieces = list(source.events(Naming(self.model, f"row:{name[:16]}:{number}:", ()), 0))
        floor = window.floor_after(cursors, self.lookback, started)
        hashes = packed_hashes(rows[0 if floor is None else bisect_left(cursors, floor) :])
        lowest, top = None if floor is None else packed_cursor(floor), packed_cursor(cursors[-1])
        mark = Mark(name, number, self.destination.clock(), lowest, top, hashes, reading.packed())
        key = window.spare_key() or str(len(self._steps))
        place = f"{self.query.place} row"
        part = Part(_SHELF, key, self._steps.get(key), msgspec.to_builtins(mark), place, started, pieces)
        part.doubts = dict(doubts_of(source.caveats))
        receipt, _ = self.destination.count(self.experiment, part)
        self._steps[key], window.marks[key] = self._steps.get(key, 0) + 1, mark
        return receipt


def _spooled(spool: IO[bytes]) -> Iterator[Rows]:
    spool.seek(0)
    with suppress(EOFError):
        while True:
            yield pickle.load(spool)
