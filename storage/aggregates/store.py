"""Adding to the aggregates.

A row holds one statistic's cells for one segment and bucket of time, as lines of (model, other model, cell, *amounts).
A histogram has one amount a cell, and moments have several. The store only adds them, and never asks what they mean.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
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
_PIECE = 30_000  # lines that are merged with stored rows at once. A row counts as 30 more.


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
        identities = np.array(alike).T
        for keys, sizes, own in _in_every_resolution(number, lines):
            resolution, series, origin, segment, minute = keys
            experiment, statistic, part = identities[:, series]
            places = zip(
                *np.stack((experiment, resolution, statistic, part, segment, minute * MINUTE, origin)).tolist(),
                strict=True,
            )
            edges = np.concatenate(((0,), sizes.cumsum()))
            for piece in pieces(sizes + 30, _PIECE):
                found = stored(some := list(islice(places, piece.stop - piece.start)))
                old = [found.get(key, b"") for key in some]
                yield Rows(some, width, _added(old, own[:, edges[piece.start] : edges[piece.stop]], sizes[piece]))


def _in_every_resolution(number: Ints, delta: Ints) -> list[tuple[Ints, Ints, Ints]]:
    """Groups of rows: the (resolution, series, origin, segment, minute) and the size of each, and all their lines."""
    starts = run_starts(np.concatenate((number[None], delta[:3])))
    keys, lines = table_of(len(starts), MINUTE, number[starts], *delta[:3, starts]), delta[3:]
    sizes = run_sizes(starts, len(number))
    is_overall = keys[3] == OVERALL
    groups = [(keys[:, is_overall], sizes[is_overall], lines.compress(is_overall.repeat(sizes), axis=1))]
    for resolution in (HOUR, DAY, ALL_TIME):
        keys = table_of(len(sizes), resolution, *keys[1:4], resolution and keys[4] - keys[4] % (resolution // MINUTE))
        if len(starts := run_starts(keys)) < len(sizes):
            row = np.arange(len(starts)).repeat(np.add.reduceat(sizes, starts))
            keys, (sizes, lines) = keys[:, starts], _summed_by_row(row, lines, len(starts))
        groups.append((keys, sizes, lines))
    if len(number) > _PIECE // 10:
        return groups
    return [tuple(np.concatenate(own, axis=-1) for own in zip(*groups, strict=True))]  # type: ignore[list-item]


def _summed_by_row(row: Ints, lines: Ints, rows: int) -> tuple[Ints, Ints]:
    both = summed(np.concatenate((row[None], lines)), 1 + LINE_KEYS)
    return np.bincount(both[0], minlength=rows), both[1:]


def _added(old: list[bytes], lines: Ints, sizes: Ints) -> list[bytes]:
    if any(old):
        stored, stored_sizes = unpack(old, len(lines))
        known = slice(None) if all(old) else (stored_sizes > 0).repeat(sizes)
        # Usually a row gains no line that it lacks. Then, unless one comes to nothing, there is nothing to sort.
        if ((stored_sizes == sizes) | (stored_sizes == 0)).all() and (
            stored[:LINE_KEYS] == lines[:LINE_KEYS, known]
        ).all():
            lines = lines.copy()
            lines[LINE_KEYS:, known] += stored[LINE_KEYS:]
            stored, stored_sizes = stored[:, :0], 0 * sizes
        if stored.size or not lines[LINE_KEYS:].any(axis=0).all():
            row = np.tile(np.arange(len(old)), 2).repeat(np.concatenate((stored_sizes, sizes)))
            sizes, lines = _summed_by_row(row, np.concatenate((stored, lines), axis=1), len(old))
    if lines.max(initial=0) > MOST:
        raise Refused(f"a sum would pass {MOST:,}")
    return pack(lines, sizes)


def _columns(keys: list[tuple[int, ...]]) -> dict[str, tuple[int, ...] | list[bytes]]:
    return dict(zip(KEY, zip(*keys, strict=True), strict=True))
