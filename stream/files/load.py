"""Counting files, a batch at a time, each batch in one transaction with the file's position."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

import msgspec
import numpy as np

from storage.errors import Fenced
from storage.rejects import Reject
from storage.tables import digest
from stream.batch import Batch
from stream.events import Origin
from stream.files.destination import Destination, Part, add_lines, lines_of, scope_of
from stream.files.ledger import Entry, Survey, find_entry, is_same_file, survey
from stream.files.options import FileError
from stream.files.plan import File
from stream.files.rows import Naming
from stream.files.table import Piece

BATCH_EVENTS = 50_000
_BATCH_BYTES = 2**24
_IDS_WATCHED = 2**22


@dataclass
class Progress:
    """How far one file has got. `rejects` are those of the latest batch."""

    model: str
    rows: int
    done: int
    known_as: str | None  # the name under which part of it was counted before
    changed: bool  # another file of this name was counted before
    accepted: int = 0
    rejected: int = 0
    rejects: Sequence[Reject] = ()


@dataclass
class _Claim:
    """A file's place in the ledger."""

    model: str
    scope: str
    key: str
    entry: Entry
    step: int | None
    found: Survey
    entries: dict[str, Entry]

    @property
    def naming(self) -> Naming:
        prefix = f"row:{digest(f'{self.scope} {self.key}').hex()[:16]}:"
        return Naming(self.model, prefix, {self.entry.reopened, self.found.rows if self.found.is_open else 0})


@dataclass
class Loader:
    """Loads the files of one command. They share one arrival time, so that rows without timestamps share a block."""

    destination: Destination
    experiment: str
    flags: str  # the reading options, as text
    again: bool = False
    _ids: "array[int]" = field(default_factory=lambda: array("q"))

    def __post_init__(self) -> None:
        self._arrival = self.destination.clock()

    def check(self, file: File) -> None:
        """Refuse a file with nothing to count. It stays unknown, so that it can be tried with other options."""
        first: Reject | None = None
        for piece in file.source.events(Naming(file.source.model, "row:", ()), 0):
            batch = Batch(self.destination.limits, self._arrival)
            add_lines(batch, [lines_of(piece)], Origin(_place(file), self._arrival, self.experiment))
            if batch.accepted:
                return
            first = first or next((reject for _, reject in batch.rejects), None)
        example = f"; {first.origin.removeprefix(file.name + ' ')}: {first.reason}" if first else ""
        raise FileError(f"no row can be used{example}")

    def load(self, file: File) -> Iterator[Progress]:
        """Yields before the first commit, and after each."""
        claim = self._claim(file, again=self.again)
        known = claim.entries.get(claim.key)
        changed = not known and not self.again and any(own.name == claim.entry.name for own in claim.entries.values())
        progress = Progress(claim.model, claim.found.rows, claim.entry.done, known.name if known else None, changed)
        yield progress
        while True:
            try:
                yield from self._count(file, claim, progress)
                return
            except Fenced:
                # Someone else is counting this file too. Go on from where they are.
                claim = self._claim(file, again=self.again and claim.step is None)

    def merged(self) -> int:
        """How many events repeated a model and an id, among the first few million with ids."""
        ids = np.sort(np.frombuffer(self._ids, dtype=np.int64))
        return int(np.count_nonzero(ids[1:] == ids[:-1]))

    def _count(self, file: File, claim: _Claim, progress: Progress) -> Iterator[Progress]:
        rows = claim.found.rows
        if claim.entry.done >= rows or claim.entry.size > claim.found.size:  # nothing new, or an older copy
            return
        size = min(_BATCH_BYTES, self.destination.limits.message_bytes // 2)  # a service takes a part as one message
        for pieces, done in _batches(file.source.events(claim.naming, claim.entry.done), rows, size):
            entry, lines = msgspec.structs.replace(claim.entry, done=done), list(map(lines_of, pieces))
            part = Part(claim.model, claim.key, claim.step, entry, _place(file), self._arrival, lines)
            receipt, events = self.destination.count(self.experiment, part)
            claim.step = (claim.step or 0) + 1
            if len(self._ids) < _IDS_WATCHED:
                identified = (event for event in events if event.example_id)
                self._ids.extend(hash((event.experiment, event.model, event.example_id)) for event in identified)
            progress.done, progress.rejects = done, [reject for _, reject in receipt.rejected]
            progress.accepted += receipt.accepted
            progress.rejected += len(receipt.rejected)
            yield progress

    def _claim(self, file: File, *, again: bool) -> _Claim:
        source = file.source
        for run in count(1):
            model = source.model if run == 1 else f"{source.model} (run {run})"
            ledger = self.destination.ledger(self.experiment, model)
            entries = {key: listed.entry for key, listed in ledger.items()}
            # Only now is the file's length fixed, so no entry that was just read can be of a later version of it.
            file.content.refresh()
            found = survey(source.fingerprint(), {entry.size for entry in entries.values()})
            # A second log of one model and task would overwrite the first, example by example.
            rivals = [entry for entry in entries.values() if source.task is not None and entry.task == source.task]
            if not rivals or any(is_same_file(entry, found) for entry in rivals):
                break
        name, reading = _storable(file.name), _storable(source.reading)
        new = Entry(name, found.size, found.hash, found.rows, 0, reading, _storable(self.flags), source.task)
        key, entry = find_entry(entries, found, new, again=again)
        step = ledger[key].step if key in ledger else None
        return _Claim(model, scope_of(self.experiment, model), key, entry, step, found, entries)


def _place(file: File) -> str:
    return f"{file.name} {file.source.unit}".encode(errors="backslashreplace").decode()


def _batches(pieces: Iterable[Piece[bytes]], rows: int, most_bytes: int) -> Iterator[tuple[list[Piece[bytes]], int]]:
    """Pieces for one transaction each, with the number of rows that are then done."""
    gathered: list[Piece[bytes]] = []
    events = size = 0
    for piece in pieces:
        if events >= BATCH_EVENTS or size >= most_bytes:
            yield gathered, max(own.last for own in gathered)
            gathered, events, size = [], 0, 0
        gathered.append(piece)
        events += len(piece.rows) + len(piece.unusable)
        size += sum(map(len, piece.rows)) + sum(len(row.raw) for row in piece.unusable)
    yield gathered, rows


def _storable(text: str) -> str:
    return text if text.isprintable() else ascii(text)[1:-1]
