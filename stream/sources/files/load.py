"""Counting files, a batch at a time, each batch in one transaction with the file's position."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import msgspec

from storage.database.tables import digest
from storage.errors import Fenced
from storage.ingestion.rejects import Reject
from stream.events.batch import Batch
from stream.events.fields import Origin
from stream.sources.files.account import Account
from stream.sources.files.destination import Destination, Part, doubts_of, scope_of
from stream.sources.files.ledger import Entry, Survey, check_respelt, find_entry, is_same_file, survey
from stream.sources.files.options import Caveat, FileError, ReadOptions
from stream.sources.files.pieces import Naming, Piece, add_pieces
from stream.sources.files.plan import File, about

BATCH_EVENTS = 50_000
_BATCH_BYTES = 2**24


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


Follow = Callable[[File, Iterator[Progress]], Progress]  # runs a file's steps, and gives the last


@dataclass
class Loader:
    """Loads the files of one command. They share one arrival time, so that rows without timestamps share a block."""

    destination: Destination
    experiment: str
    options: ReadOptions
    again: bool = False
    is_kept: bool = True  # false for a database that is thrown away
    accepted: int = 0
    rejected: int = 0

    def __post_init__(self) -> None:
        self._arrival, self._files = self.destination.clock(), list[File]()
        self._account, self._doubts, self._told = Account(self.options), Counter[str](), set[str]()

    def load_all(self, files: Sequence[File], follow: Follow) -> list[Caveat]:
        """Gives what was skipped, merged or assumed. After a `FileError` nothing is counted that will be kept.

        So what will be kept is accounted for in a rehearsal, and the rest as it is counted.
        """
        self._files, has_tables = list(files), any(file.source.is_table for file in files)
        named = {role: name for file in reversed(files) for role, name in file.source.columns.items()}
        self._account = account = Account(self.options, named)
        caveats = [one._replace(message=f"{file.name}: {one.message}") for file in files for one in file.source.caveats]
        for file in files:
            with about(file.name):
                if self.is_kept:
                    file.source.check_failures(file.source.rows)
                self._rehearse(file, account if self.is_kept else None)
        if self.is_kept:
            if has_tables:
                account.check(are_events=False, files=len(files))
            self._doubts = doubts_of(caveats := [*caveats, *account.caveats()])
        for file in files:
            with about(file.name):
                progress = follow(file, self.load(file))
            self.accepted, self.rejected = self.accepted + progress.accepted, self.rejected + progress.rejected
        if not self.is_kept:
            account.check(are_events=not has_tables, files=len(files))
            caveats += account.caveats()
        return caveats

    def _rehearse(self, file: File, account: Account | None) -> None:
        """Refuse a file with nothing to count. It stays unknown, so that it can be tried with other options."""
        first, accepted = list[Reject](), 0
        regressions = [self.experiment] if file.source.layout.is_measured or self.options.task == "regression" else []
        for piece in self._pieces(file, Naming(file.source.model, f"{id(file)}:", (), is_kept=False), 0):
            batch = Batch(self.destination.limits, self._arrival, regressions=regressions)
            add_pieces(batch, [piece], Origin(_place(file), self._arrival, self.experiment), is_kept=False)
            rejects = [reject for _, reject in batch.rejects]
            first, accepted = first or rejects[:1], accepted + batch.accepted
            if account:
                account.add(batch.columns(), rejects)
            elif accepted:
                return
        if not accepted:
            examples = (f"; {own.origin.removeprefix(file.name + ' ')}: {own.reason}" for own in first)
            raise FileError("no row can be used" + "".join(examples))

    def _pieces(self, file: File, naming: Naming, after: int) -> Iterator[Piece]:
        """Where nothing is kept, one example stands for all that are alike, unless another file may have its id."""
        source = file.source
        shares_ids = len(self._files) > 1 and source.layout.has("example_id")
        if source.alike and not naming.is_kept and not shares_ids and not after:
            return source.alike(naming)
        return source.events(naming, after)

    def load(self, file: File) -> Iterator[Progress]:
        """Yields before the first commit, and after each."""
        claim = self._claim(file, again=self.again)
        known = claim.entries.get(claim.key)
        if file.source.may_count_twice and not known and not self.again:
            check_respelt(claim.entries, claim.entry)
        stored = Counter(known.doubts if known else ())
        self._doubts -= stored
        changed = not known and not self.again and any(own.name == claim.entry.name for own in claim.entries.values())
        progress = Progress(claim.model, claim.found.rows, claim.entry.done, known.name if known else None, changed)
        yield progress
        while True:
            try:
                yield from self._count(file, claim, progress, stored if self._told else stored + self._doubts)
                return
            except Fenced:
                # Someone else is counting this file too. Go on from where they are.
                claim = self._claim(file, again=self.again and claim.step is None)

    def _count(self, file: File, claim: _Claim, progress: Progress, doubts: Counter[str]) -> Iterator[Progress]:
        rows = claim.found.rows
        if claim.entry.done >= rows or claim.entry.size > claim.found.size:  # nothing new, or an older copy
            return
        size = min(_BATCH_BYTES, self.destination.limits.message_bytes // 2)  # a service takes a part as one message
        naming = claim.naming._replace(is_kept=self.is_kept)
        for pieces, done in _batches(self._pieces(file, naming, claim.entry.done), rows, size):
            entry = msgspec.to_builtins(msgspec.structs.replace(claim.entry, done=done, doubts=dict(doubts)))
            part = Part(claim.model, claim.key, claim.step, entry, _place(file), self._arrival, pieces)
            part.doubts, part.told = dict(self._doubts), sorted(self._told)
            receipt, events = self.destination.count(self.experiment, part)
            claim.step = (claim.step or 0) + 1
            progress.done, progress.rejects = done, [reject for _, reject in receipt.rejected]
            self._told |= {kind.experiment for kind in events.kinds.values}
            if not self.is_kept:
                self._account.add(events, progress.rejects)
            progress.accepted += receipt.accepted
            progress.rejected += len(receipt.rejected)
            yield progress

    def _claim(self, file: File, *, again: bool) -> _Claim:
        source = file.source
        for run in count(1):
            model = source.model if run == 1 else f"{source.model} (run {run})"
            ledger = self.destination.ledger(self.experiment, model)
            entries = {key: msgspec.convert(listed.entry, Entry) for key, listed in ledger.items()}
            # Only now is the file's length fixed, so no entry that was just read can be of a later version of it.
            file.content.refresh()
            if not self.is_kept and len(self._files) == 1 and source.rows:  # it has nothing to be told from
                found = Survey(0, "", source.rows, False, {})
            else:
                found = survey(source.fingerprint(), {entry.size for entry in entries.values()})
            # A second log of one model and task would overwrite the first, example by example.
            rivals = [entry for entry in entries.values() if source.task is not None and entry.task == source.task]
            if not rivals or any(is_same_file(entry, found) for entry in rivals):
                break
        name, reading = _storable(file.name), _storable(source.reading)
        flags = _storable(repr({name: value for name, value in vars(self.options).items() if value}))
        new = Entry(
            name, found.size, found.hash, found.rows, 0, reading, flags, source.task, format=_storable(source.format)
        )
        key, entry = find_entry(entries, found, new, again=again)
        step = ledger[key].step if key in ledger else None
        return _Claim(model, scope_of(self.experiment, model), key, entry, step, found, entries)


def _place(file: File) -> str:
    return f"{file.name} {file.source.unit}".encode(errors="backslashreplace").decode()


def _batches(pieces: Iterable[Piece], rows: int, most_bytes: int) -> Iterator[tuple[list[Piece], int]]:
    """Pieces for one transaction each, with the number of rows that are then done."""
    gathered: list[Piece] = []
    events = size = 0
    for piece in pieces:
        if events >= BATCH_EVENTS or size >= most_bytes:
            yield gathered, max(own.last for own in gathered)
            gathered, events, size = [], 0, 0
        gathered.append(piece)
        events += len(piece.events) + len(piece.unusable)
        size += sum(map(len, piece.events)) + sum(len(row.raw) for row in piece.unusable)
    yield gathered, rows


def _storable(text: str) -> str:
    return text if text.isprintable() else ascii(text)[1:-1]
