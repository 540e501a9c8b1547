"""Tables of integers in memory. A table is a matrix with one column for each line, so that a field is one array."""

from collections.abc import Iterator
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
_FEW = 100  # lines, below which the number of calls matters more than the kind of sort
# glibc hands freed arrays back to the system, and faults their pages in again, until it has seen one this large freed.
np.empty(30 * 2**20, dtype=np.uint8)


def table_of(size: int, *fields: Any) -> Ints:
    """Each field is an array, or one number for all lines."""
    table = np.empty((len(fields), size), dtype=np.int64)
    for i, field in enumerate(fields):
        table[i] = field
    return table


def run_starts(keys: Ints) -> Ints:
    """Where each run of equal keys begins."""
    is_start = np.empty(keys.shape[1], dtype=bool)
    is_start[:1] = True
    (keys[:, 1:] != keys[:, :-1]).any(axis=0, out=is_start[1:])
    return is_start.nonzero()[0]


def run_sizes(starts: Ints, total: int) -> Ints:
    return np.concatenate((starts[1:], (total,)))[: len(starts)] - starts


def sorted_runs(keys: Ints) -> tuple[Ints, Ints]:
    """The stable order of the lines by their keys, and where in that order each run of equal keys begins.

    >>> [part.tolist() for part in sorted_runs(np.array([[2, 1, 2, 1], [0, 5, 0, 4]]))]
    [[3, 1, 0, 2], [0, 1, 2]]
    """
    return _sorted_runs(keys, *_coded(keys))


def summed(table: Ints, keys: int) -> Ints:
    """Add up the lines that share their first fields. The result is in order, without lines that come to nothing.

    >>> summed(np.array([[2, 1, 2, 3], [5, 1, -1, 0]]), 1).tolist()
    [[1, 2], [1, 4]]
    """
    if not (size := table.shape[1]):
        return table
    code, span = _coded(table[:keys])
    if code is not None and span <= size:  # so few keys are possible that each can have a place, and nothing is sorted
        sums, lines = np.zeros((len(table) - keys, span), dtype=np.int64), np.zeros(span, dtype=np.int64)
        lines[code] = np.arange(size)
        for total, amounts in zip(sums, table[keys:], strict=True):
            np.add.at(total, code, amounts)
    else:
        order, starts = _sorted_runs(table[:keys], code, span)
        sums, lines = table[keys:].take(order, axis=1), order[starts]
        if 4 * len(starts) > size > _FEW:  # `reduceat` is slow on short runs
            sums = np.diff(sums.cumsum(axis=1).take(np.append(starts[1:], size) - 1, axis=1), prepend=0)
        else:
            sums = np.add.reduceat(sums, starts, axis=1)
    if not (is_left := sums.any(axis=0)).all():
        lines, sums = lines[is_left], sums.compress(is_left, axis=1)
    return np.concatenate((table[:keys].take(lines, axis=1), sums))


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """
    >>> ranges(np.array([10, 0]), np.array([2, 3])).tolist()
    [10, 11, 0, 1, 2]
    """
    places: Ints = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return places + np.arange(len(places))


def pieces(sizes: Ints, most: int) -> Iterator[slice]:
    """Cut items into runs whose sizes add up to about `most`.

    >>> [(piece.start, piece.stop) for piece in pieces(np.array([3, 3, 9, 1]), 5)]
    [(0, 2), (2, 3), (3, 4)]
    """
    if sizes.sum() <= most:
        return iter([slice(0, len(sizes))] if len(sizes) else [])
    starts = run_starts((sizes.cumsum() - sizes)[None] // most).tolist()
    return (slice(start, stop) for start, stop in pairwise([*starts, len(sizes)]))


def _coded(keys: Ints) -> tuple[Ints | None, int]:
    """One number for each line that sorts as its keys do, if that fits and is worth it, and how many are possible."""
    if keys.shape[1] <= _FEW:
        return None, 0
    lows = keys.min(axis=1).tolist()
    spans = [high - low + 1 for low, high in zip(lows, keys.max(axis=1).tolist(), strict=True)]
    if prod(spans) >= 2**63:
        return None, 0
    code = np.zeros(keys.shape[1], dtype=np.int64)
    for key, low, span in zip(keys, lows, spans, strict=True):
        if span > 1:
            code *= span
            code += key - low if low else key
    return code, prod(spans)


def _sorted_runs(keys: Ints, code: Ints | None, span: int) -> tuple[Ints, Ints]:
    if code is None:
        order = np.lexsort(keys[::-1])
        return order, run_starts(keys.take(order, axis=1))
    if span << (bits := len(code).bit_length()) >= 2**63:
        order = code.argsort(kind="stable")
        return order, run_starts(code[None, order])
    # Sorting numbers is many times quicker than sorting their places, so each number carries its place.
    code <<= bits
    code |= np.arange(len(code))
    code.sort()
    return code & (1 << bits) - 1, run_starts(code[None] >> bits)
