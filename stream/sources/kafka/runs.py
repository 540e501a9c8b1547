"""A run: consecutive records of one partition, as columns over one buffer. No Python object is made for a record."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Headers = Sequence[tuple[str, bytes | None]]


class Record(NamedTuple):
    offset: int
    timestamp: int  # in milliseconds, or negative for none
    key: bytes | None
    value: bytes | None
    headers: Headers


class Spans(NamedTuple):
    """Pieces of a buffer, in order. A length of -1 stands for null."""

    starts: Ints
    lengths: Ints

    def at(self, which: slice | NDArray[np.bool_]) -> "Spans":
        return Spans(self.starts[which], self.lengths[which])

    def of(self, data: bytes) -> list[bytes | None]:
        pairs = zip(self.starts.tolist(), self.lengths.tolist(), strict=True)
        return [None if length < 0 else data[start : start + length] for start, length in pairs]


class HeaderTable(NamedTuple):
    """The headers of many records, in order, each with its record's offset."""

    owners: Ints
    names: Spans
    values: Spans


@dataclass(frozen=True)
class Run:
    data: bytes
    offsets: Ints
    timestamps: Ints
    keys: Spans
    values: Spans
    headers: HeaderTable
    """It may also hold those of records that were cut away."""
    next_offset: int
    """Where reading goes on. It is past the markers, aborted records and holes that follow the last record."""
    unread: str | None = None
    """Why these offsets could not be unpacked. The run then has one record, whose value is the batch as it came."""

    @classmethod
    def of(cls, records: Sequence[Record], next_offset: int, unread: str | None = None) -> Self:
        data = bytearray()

        def place(piece: bytes | None) -> tuple[int, int]:
            data.extend(piece or b"")
            return len(data) - len(piece or b""), -1 if piece is None else len(piece)

        rows, header_rows = [], []
        for offset, timestamp, key, value, headers in records:
            rows.append((offset, timestamp, *place(key), *place(value)))
            data.append(0)  # where a batch has the count of headers
            header_rows += [(offset, *place(name.encode()), *place(text)) for name, text in headers]
        offsets, timestamps, *spans = np.array(rows, np.int64).reshape(-1, 6).T
        owners, *pairs = np.array(header_rows, np.int64).reshape(-1, 5).T
        table = HeaderTable(owners, Spans(*pairs[:2]), Spans(*pairs[2:]))
        return cls(bytes(data), offsets, timestamps, Spans(*spans[:2]), Spans(*spans[2:]), table, next_offset, unread)

    def __len__(self) -> int:
        return len(self.offsets)

    def __getitem__(self, which: slice | NDArray[np.bool_]) -> Self:
        keys, values = self.keys.at(which), self.values.at(which)
        return replace(self, offsets=self.offsets[which], timestamps=self.timestamps[which], keys=keys, values=values)

    @property
    def size(self) -> int:
        return int(self.values.starts[-1] + self.values.lengths[-1] - self.keys.starts[0]) if len(self) else 0

    def split(self, records: int, size: int) -> tuple[Self, Self | None]:
        """The first records, as many as fit in `records` and in `size` bytes but at least one, and the rest."""
        if self.size > size:
            ends = self.values.starts[:records] + self.values.lengths[:records]
            records = max(1, int(np.searchsorted(ends, self.keys.starts[0] + size, "right")))
        if records >= len(self):
            return self, None
        return replace(self[:records], next_offset=int(self.offsets[records])), self[records:]

    def records(self) -> list[Record]:
        data, (rows, names, values) = self.data, self._own_headers()
        headers: list[Headers] = [()] * len(self)
        if len(rows):
            texts = [(name or b"").decode(errors="replace") for name in names.of(data)]
            pairs = list(zip(texts, values.of(data), strict=True))
            edges = np.searchsorted(rows, np.arange(len(self) + 1)).tolist()
            headers = [pairs[start:end] for start, end in pairwise(edges)]
        columns = self.offsets.tolist(), self.timestamps.tolist(), self.keys.of(data), self.values.of(data), headers
        return list(map(Record._make, zip(*columns, strict=True)))

    def header(self, name: str) -> Spans:
        """Each record's last header of this name."""
        data, wanted, (rows, names, values) = np.frombuffer(self.data, np.uint8), name.encode(), self._own_headers()
        alike = np.flatnonzero(names.lengths == len(wanted))
        for place, byte in enumerate(wanted if len(alike) else b""):
            alike = alike[data[names.starts[alike] + place] == byte]
        found = Spans(np.zeros(len(self), np.int64), np.full(len(self), -1))
        found.starts[rows[alike]], found.lengths[rows[alike]] = values.starts[alike], values.lengths[alike]
        return found

    def _own_headers(self) -> HeaderTable:
        """With each record's index in place of its offset."""
        owners, names, values = self.headers
        if not len(owners) or not len(self):
            return HeaderTable(owners[:0], names.at(slice(0)), values.at(slice(0)))
        near = slice(*np.searchsorted(owners, [self.offsets[0], self.offsets[-1] + 1]))
        rows = np.searchsorted(self.offsets, owners[near])
        own = self.offsets[rows] == owners[near]
        return HeaderTable(rows[own], names.at(near).at(own), values.at(near).at(own))

    def lines(self, longest: int) -> bytes | None:
        """The values as JSON Lines, if each is one line from a `{` to a `}`, of at most `longest` bytes.

        No JSON value holds `}` and `{` with only a newline between them, so each line holds whole values.
        """
        starts, lengths = self.values
        if lengths.min() < 2 or lengths.max() > longest:
            return None
        first = int(starts[0])
        if self.data.find(b"\n", first, first + lengths[0] - 1) >= 0:
            return None
        # Each value is followed by at least its count of headers. That byte becomes the newline.
        data = np.frombuffer(self.data, np.uint8)[first : starts[-1] + lengths[-1] + 1].copy()
        starts = starts - first
        ends = starts + lengths
        ends -= data[ends - 1] == ord("\n")
        if (data[starts] != ord("{")).any() or (data[ends - 1] != ord("}")).any():
            return None
        data[ends] = ord("\n")
        stretches = np.diff(np.column_stack([starts, ends + 1]).ravel())  # a line, what lies between, a line...
        lines = data[: ends[-1] + 1][np.repeat(np.arange(len(stretches)) & 1 == 0, stretches)]
        return lines[:-1].tobytes() if np.count_nonzero(lines == ord("\n")) == len(self) else None
