"""Adding to the aggregates.

A row holds one statistic's cells for one segment and bucket of time, as lines of (model, other model, cell, *amounts).
A histogram has one amount a cell, and moments have several. The store only adds them, and never asks what they mean.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from storage.aggregates.buckets import ALL_TIME, DAY, HOUR, MINUTE, OVERALL
from storage.arrays import Ints, pieces, run_sizes, run_starts, summed, table_of
from storage.database import Connection, bulk
from storage.database.tables import aggregates
from storage.errors import Refused
from storage.packing import pack, unpack

MODELS, PAIRS, UNITS, UNIT_PAIRS = range(4)  # the parts of a statistic; the odd ones are of two models
# The origins. What stored examples and units explain can be verified; the rest had no id, or has expired. Of that
# rest, what a threshold decided has an origin for each threshold, from `BY_THRESHOLD` up.
STATELESS, STATEFUL, BY_THRESHOLD = range(3)
MOST = 2**61  # in one amount, which leaves room for sums
LINE_KEYS = 3  # model, other model, cell
DELTA_KEYS = 3 + LINE_KEYS  # before those: origin, segment, and the time in minutes
KEY = aggregates.primary_key.c.keys()
_PIECE = 60_000  # lines that are merged with stored rows at once. A row counts as 30 more.


class Series(NamedTuple):
    experiment: int
    statistic: int
    part: int


class Rows(NamedTuple):
    keys: list[tuple[int, ...]]  # each with the fields of `KEY`
    width: int  # the amounts in a line
    cells: list[bytes]


def add_deltas(transaction: Connection, deltas: Mapping[Series, Ints], written: float) -> None:
    """The caller holds the lock on their experiments."""

    def stored(keys: list[tuple[int, ...]]) -> dict[tuple[int, ...], bytes]:
        found = bulk.look_up(transaction, aggregates, _columns(keys), {}, ", ".join([*KEY, "cells"]))
        return {row[:-1]: row[-1] for row in found}

    for keys, width, cells in rows_after(deltas, stored):
        columns, constants = _columns(keys) | {"cells": cells}, {"width": width, "written": written}
        bulk.put(transaction, aggregates, columns, constants, replacing=["cells"], raising="written")


def rows_after(
    deltas: Mapping[Series, Ints], stored: Callable[[list[tuple[int, ...]]], Mapping[tuple[int, ...], bytes]]
) -> Iterator[Rows]:
    """The rows that these deltas change, as they are then. Each delta is `summed`, and a segment's times are hours."""
    by_width = defaultdict(list)
    for series, lines in deltas.items():
        by_width[len(lines) - DELTA_KEYS].append(series)
    for width, alike in by_width.items():
        lines = np.concatenate([deltas[series] for series in alike], axis=1)
        number = np.arange(len(alike)).repeat([deltas[series].shape[1] for series in alike])
        keys, sizes, lines = _in_every_resolution(np.concatenate((number[None], lines)))
        resolution, number, origin, segment, minute = keys
        experiment, statistic, part = np.array(alike).T[:, number]
        keys = np.stack((experiment, resolution, statistic, part, segment, minute * MINUTE, origin))
        edges = np.concatenate(((0,), sizes.cumsum()))
        for piece in pieces(sizes + 30, _PIECE):
            own = list(map(tuple, keys[:, piece].T.tolist()))
            found = stored(own)
            old = [found.get(key, b"") for key in own]
            yield Rows(own, width, _added(old, lines[:, edges[piece.start] : edges[piece.stop]], sizes[piece]))


def _in_every_resolution(lines: Ints) -> tuple[Ints, Ints, Ints]:
    """Each row's (resolution, series, origin, segment, minute) and number of lines, and the lines of them all."""
    levels = {MINUTE: lines.compress(lines[2] == OVERALL, axis=1)}
    for resolution in (HOUR, DAY, ALL_TIME):
        rows, lines = len(run_starts(lines[:4])), lines.copy()
        lines[3] -= lines[3] % (resolution // MINUTE) if resolution else lines[3]
        levels[resolution] = lines = summed(lines, 1 + DELTA_KEYS) if len(run_starts(lines[:4])) < rows else lines
    keys, sizes = [], []
    for resolution, own in levels.items():
        starts = run_starts(own[:4])
        keys.append(table_of(len(starts), resolution, *own[:4, starts]))
        sizes.append(run_sizes(starts, own.shape[1]))
    return np.concatenate(keys, 1), np.concatenate(sizes), np.concatenate([own[4:] for own in levels.values()], 1)


def _added(old: list[bytes], lines: Ints, sizes: Ints) -> list[bytes]:
    if any(old):
        stored, stored_sizes = unpack(old, len(lines))
        rows = np.arange(len(old))
        row = np.concatenate((rows.repeat(stored_sizes), rows.repeat(sizes)))
        both = summed(np.concatenate((row[None], np.concatenate((stored, lines), axis=1))), 1 + LINE_KEYS)
        lines, sizes = both[1:], np.bincount(both[0], minlength=len(old))
    if lines.max(initial=0) > MOST:
        raise Refused(f"a sum would pass {MOST:,}")
    return pack(lines, sizes)


def _columns(keys: list[tuple[int, ...]]) -> dict[str, tuple[int, ...] | list[bytes]]:
    return dict(zip(KEY, zip(*keys, strict=True), strict=True))
