"""Which part of a file has been counted before. No I/O.

A file is known by its content, never by its name. Its entry holds the size and hash of all that it had when it was
last opened, and how many of those rows are counted. A file is that entry's only if it begins with all of those bytes,
so one that merely starts alike is another file, even while the first is half counted.
"""

from collections.abc import Collection, Iterable, Mapping
from hashlib import sha256
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from stream.sources.files.options import Ambiguous, FileError

_VERSIONS_KEPT = 20


class Entry(Struct, frozen=True):
    name: str
    size: int
    hash: str
    rows: int
    done: int  # rows counted so far
    reading: str
    flags: str
    task: str | None = None
    reopened: int = 0  # a row that was counted while it was still being written
    earlier: tuple[str, ...] = ()  # the hashes of its last versions, since copies of those count nothing either
    doubts: dict[str, int] = {}  # those that were stored with its rows, and are not stored again when it grows
    format: str = ""  # 0.2.0 and earlier did not record it


class Prefix(NamedTuple):
    hash: str
    splits_row: bool  # the prefix ends in the middle of a row


class Survey(NamedTuple):
    """What one pass over a file's fingerprint finds."""

    size: int
    hash: str
    rows: int
    is_open: bool  # its last row has no line end
    prefixes: dict[int, Prefix]


def survey(fingerprint: Iterable[bytes], sizes: Collection[int]) -> Survey:
    """
    >>> found = survey([b"a,1\\nb,", b"0"], sizes=[3, 6])
    >>> found.rows, found.is_open, found.prefixes[3].splits_row, found.prefixes[6].splits_row
    (2, True, False, True)
    """
    wanted, prefixes = sorted(sizes, reverse=True), {}
    hashed, size, rows, last = sha256(), 0, 0, b"\n"
    for block in filter(None, fingerprint):
        start = 0
        while wanted and wanted[-1] < size + len(block):
            end = wanted.pop() - size
            hashed.update(block[start:end])
            around = block[end - 1 : end + 1] if end else last + block[:1]
            prefixes[size + end], start = Prefix(hashed.hexdigest(), b"\n" not in around), end
        hashed.update(block[start:])
        size, rows, last = size + len(block), rows + block.count(b"\n"), block[-1:]
    prefixes[size] = Prefix(hashed.hexdigest(), False)
    return Survey(size, hashed.hexdigest(), rows + (last != b"\n"), last != b"\n", prefixes)


def find_entry(entries: Mapping[str, Entry], found: Survey, new: Entry, *, again: bool) -> tuple[str, Entry]:
    """The file's key and its entry from now on. `new` is the entry that it gets if it is unknown."""
    known = [key for key, entry in entries.items() if is_same_file(entry, found)]
    alike = [key for key in known if new.reading == entries[key].reading or new.flags == entries[key].flags]
    key = max(alike, key=lambda key: (entries[key].size, int(key)), default=None)
    if key is None and known and not again:
        raise FileError(
            f"it was counted before with other options, as {entries[known[0]].reading}; read it that way, "
            "or use another --experiment, or count it on top of that with --again"
        )
    # Repeating an interrupted --again finishes it.
    if key is None or (again and entries[key].done == entries[key].rows):
        # Two newcomers at once ask for the same key, so the database refuses one, which then looks again.
        return str(len(entries)), new
    entry = entries[key]
    if entry.size >= found.size:
        return key, entry
    done, reopened = entry.done, entry.reopened
    if done == entry.rows and found.prefixes[entry.size].splits_row:
        done, reopened = done - 1, done
    return key, replace(new, done=done, reopened=reopened, earlier=(*entry.earlier, entry.hash)[-_VERSIONS_KEPT:])


def check_respelt(entries: Mapping[str, Entry], new: Entry) -> None:
    """For an unknown file whose cells 0.2.0 spelt otherwise, so that its hash cannot say if it was counted then.

    It may be a copy of any file of its length, or have grown from the last one with its name or its columns.
    """
    shorter = [entries[key] for key in sorted(entries, key=int) if entries[key].rows <= new.rows]
    namesakes = [own for own in shorter if own.name == new.name]
    alike = [own for own in shorter if own.reading == new.reading and own.format in ("", new.format)]
    for own in (*namesakes[-1:], *(own for own in shorter if own.rows == new.rows), *alike[-1:]):
        if not own.format:
            problem = f"betawatch 0.2.0 may have counted {own.rows:,} of its rows, as {own.name}, and they have no ids"
            advice = "If it did, leave the file out, or save only the rows after those."
            raise Ambiguous(problem, {"this is another file": "--again"}, advice=advice)


def is_same_file(entry: Entry, found: Survey) -> bool:
    prefix = found.prefixes.get(entry.size)
    return (prefix is not None and prefix.hash == entry.hash) or found.hash in entry.earlier
