"""Kafka's record format, read for many records at once. It only ever declines: kafka-python's parser is the judge.

A record is its length, an unused byte, its time and offset as differences from its batch's, its key, its value and
its headers. Every number is a zigzag varint, and every piece of bytes has its length before it.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from stream.sources.kafka.runs import HeaderTable, Ints, Run, Spans

# Further headers of a record are not looked at. Millions of them pack into a few bytes.
_MOST_HEADERS = 1000

Unpacked = tuple[int, int, bool, int, bytes]
"""A batch's first offset and time, whether that time is the broker's and holds for all, its count, and its records."""


def decode(batches: Sequence[Unpacked], next_offset: int) -> Run | None:
    """The records of consecutive batches, or None unless every byte is accounted for."""
    *numbers, payloads = zip(*batches, strict=True)
    first_offsets, first_times, time_is_fixed, counts = (np.array(column, np.int64) for column in numbers)
    joined = b"".join(payloads)
    data = np.frombuffer(joined, np.uint8)
    try:
        edges = _guessed_edges(data, total := int(counts.sum()))
        edges = np.array(_edges(joined, total)) if edges is None else edges
        if (edges[counts.cumsum()] != np.cumsum(list(map(len, payloads)))).any():
            return None
        lengths, at = _varints(data, edges[:-1])
        if (at + lengths != edges[1:]).any() or (data[at] >= 128).any():
            return None
        later, at = _varints(data, at + 1)
        further, at = _varints(data, at)
        offsets = first_offsets.repeat(counts) + further
        keys, at = _spans(data, at)
        values, at = _spans(data, at)
        headers = _headers(data, at, edges[1:], offsets)
    except (IndexError, ValueError):
        return None
    if (offsets[1:] <= offsets[:-1]).any() or offsets[-1] >= next_offset:
        return None
    timestamps = first_times.repeat(counts) + later * (1 - time_is_fixed).repeat(counts)
    return Run(joined, offsets, timestamps, keys, values, headers, next_offset)


def varint(data: bytes, at: int) -> tuple[int, int]:
    """The number at a place, and the place after it.

    >>> varint(b"\\x01", 0), varint(b"\\xac\\x02", 0)
    ((-1, 1), (150, 2))
    """
    value = 0
    for shift in range(0, 70, 7):
        byte, at = data[at], at + 1
        value |= (byte & 127) << shift
        if byte < 128:
            return (value >> 1) ^ -(value & 1), at
    raise ValueError("a number has over ten bytes")


def _guessed_edges(data: NDArray[np.uint8], count: int) -> Ints | None:
    """A JSON object with no headers ends its record with `}` and 0. The records' lengths confirm that."""
    if data[-2:].tobytes() != b"}\0":
        return None
    braces = np.flatnonzero(data[:-1] == ord("}"))
    edges = np.append(0, braces[data[braces + 1] == 0] + 2)
    if len(edges) != count + 1:
        return None
    lengths, at = _varints(data, edges[:-1])
    return edges if (at + lengths == edges[1:]).all() else None


def _edges(data: bytes, count: int) -> list[int]:
    """Where each record starts, and where the last one ends. This is the one step that goes record by record."""
    at, edges = 0, [0]
    for _ in range(count):
        if (low := data[at]) < 128:
            at += low // 2 + 1
        elif (high := data[at + 1]) < 128:
            at += high * 64 + low // 2 - 62
        else:
            length, at = varint(data, at)
            at += min(abs(length), len(data))
        edges.append(at)
    return edges


def _varints(data: NDArray[np.uint8], at: Ints) -> tuple[Ints, Ints]:
    first, at = data[at], at + 1
    values, rows, shift = (first & 127).astype(np.uint64), np.flatnonzero(first >= 128), 7
    while len(rows):
        if shift > 63:
            raise ValueError("a number has over ten bytes")
        more = data[at[rows]]
        values[rows] |= (more & 127).astype(np.uint64) << shift
        at[rows] += 1
        rows, shift = rows[more >= 128], shift + 7
    return (values >> 1).view(np.int64) ^ -(values & 1).view(np.int64), at


def _spans(data: NDArray[np.uint8], at: Ints) -> tuple[Spans, Ints]:
    lengths, starts = _varints(data, at)
    return Spans(starts, np.maximum(lengths, -1)), starts + np.maximum(lengths, 0)


def _headers(data: NDArray[np.uint8], at: Ints, ends: Ints, offsets: Ints) -> HeaderTable:
    counts, at = _varints(data, at)
    rows, found = np.flatnonzero(counts > 0), [np.empty((5, 0), np.int64)]
    while len(rows) and len(found) <= _MOST_HEADERS:
        names, after = _spans(data, at[rows])
        values, at[rows] = _spans(data, after)
        found.append(np.array([offsets[rows], *names, *values]))
        rows = rows[counts[rows] >= len(found)]
    at[rows] = np.maximum(at[rows], ends[rows])
    table = np.concatenate(found, axis=1)
    if (at != ends).any() or (counts < 0).any() or (table[2] < 0).any():
        raise ValueError("a record's parts do not add up to its length")
    owners, *spans = table[:, np.argsort(table[0], kind="stable")]
    return HeaderTable(owners, Spans(*spans[:2]), Spans(*spans[2:]))
