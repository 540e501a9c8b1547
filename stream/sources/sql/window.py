"""Which rows of a query have been counted. No I/O.

A cursor alone cannot say: rows share its value, and a slow transaction commits a row behind it. So each read starts at
a floor some way back, and each commit leaves a mark with the hashes of its rows above that floor. A mark whose rows
have all sunk below the floor is overwritten by a later one.
"""

from base64 import b64decode, b64encode
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import msgspec
import numpy as np
import polars as pl

from stream.events.values import BadEvent, as_time

KINDS = {kind.__name__: kind for kind in (int, float, Decimal, datetime, date, str)}
MOST_REMEMBERED = 1_000_000  # rows behind a cursor that is no time
_ROWS_AT_ONCE = 100_000
_HASHES = np.dtype([("row", "<u8"), ("example", "<u8")])  # an example of 0 stands for a row without an id


class Mark(msgspec.Struct, frozen=True):
    query: str  # a hash of the database, the query and its cursor
    number: int  # of the commit, among those of this query
    time: float
    floor: str | None  # the next read starts here
    top: str  # the greatest cursor among its rows
    hashes: str
    reading: str


@dataclass
class Window:
    """The marks of one query, by their keys in the ledger."""

    marks: dict[str, Mark]

    @property
    def latest(self) -> Mark | None:
        return max(self.marks.values(), key=lambda own: own.number, default=None)

    @property
    def floor(self) -> Any:
        return self.latest and self.latest.floor and _unpacked(self.latest.floor)

    @property
    def top(self) -> Any:
        return max((_unpacked(own.top) for own in self.marks.values()), default=None)

    def spare_key(self) -> str | None:
        """It follows from the marks alone, so two readers at once ask for the same one, and one of them is refused."""
        floor = self.floor
        sunk = [key for key, own in self.marks.items() if floor is not None and _unpacked(own.top) < floor]
        return max(sunk, key=lambda key: (len(self.marks[key].hashes), key), default=None)

    def due(self, rows: pl.DataFrame) -> pl.Series:
        """Which of the rows up to the top are to be sent. They are in order, with their hashes and their `rank`."""
        packed = b"".join(b64decode(own.hashes) for own in sorted(self.marks.values(), key=lambda own: own.number))
        sent, rows = pl.DataFrame(np.frombuffer(packed, _HASHES)), rows.with_row_index()
        count = 1 + rows.height // _ROWS_AT_ONCE
        share = pl.when(pl.col("example") == 0).then("row").otherwise("example") % count
        due = pl.concat(_due(rows.filter(share == i), sent.filter(share == i)) for i in range(count))
        return rows["index"].is_in(due["index"].implode())

    def floor_after(self, cursors: Sequence[Any], lookback: float, now: float) -> Any:
        """The greatest cursor seen that is `lookback` behind these. A counter is judged by the clock."""
        floor, tops = self.floor, [(_unpacked(own.top), own) for own in self.marks.values()]
        if (newest := seconds_of(cursors[-1])) is not None:
            seen = sorted([*(top for top, _ in tops), *cursors])
            old = seen[: bisect_right(seen, newest - lookback, key=lambda own: seconds_of(own) or 0)][-1:]
        else:
            old, behind = [cursors[-1]] * (not lookback), 0
            for top, own in sorted(tops, key=lambda pair: -pair[1].number):
                old += [min(top, cursors[-1])] * (own.time <= now - lookback or behind >= MOST_REMEMBERED)
                behind += len(own.hashes) * 3 // 4 // _HASHES.itemsize
        return max([*old, *[floor] * (floor is not None)], default=None)


def _due(rows: pl.DataFrame, sent: pl.DataFrame) -> pl.DataFrame:
    """A row is new unless as many like it were sent. The last row sent for an example is the one that counts, so its
    newest rows are sent again unless it is one of them, as after an older row that came late."""
    rows = rows.join(sent.group_by("row").len(), "row", how="left", maintain_order="left")
    rows = rows.with_columns(new=pl.int_range(pl.len()).over("row") >= pl.col("len").fill_null(0))
    last = pl.concat([sent, rows.filter("new").select(sent.columns)]).group_by("example").agg(last=pl.last("row"))
    rows = rows.join(last, "example", how="left")
    rows = rows.with_columns(newest=(pl.col("rank") == pl.max("rank").over("example")) & (pl.col("example") != 0))
    is_settled = (pl.col("newest") & (pl.col("row") == pl.col("last"))).any().over("example")
    return rows.filter(pl.col("new") | (pl.col("newest") & ~is_settled)).select("index")


def packed_hashes(rows: pl.DataFrame) -> str:
    return b64encode(rows.select(*_HASHES.names or ()).to_numpy(structured=True).astype(_HASHES).tobytes()).decode()


def packed_cursor(value: Any) -> str:
    """
    >>> packed_cursor(date(2026, 1, 31)), _unpacked(packed_cursor(Decimal("1.50")))
    ('date "2026-01-31"', Decimal('1.50'))
    """
    return f"{type(value).__name__} {msgspec.json.encode(value).decode()}"


def _unpacked(packed: str) -> Any:
    kind, _, value = packed.partition(" ")
    return msgspec.json.decode(value, type=KINDS[kind])


def seconds_of(cursor: Any) -> float | None:
    with suppress(BadEvent):
        if isinstance(cursor, date | str) and str(cursor)[4:5] == "-":
            return as_time(str(cursor))
    return None
