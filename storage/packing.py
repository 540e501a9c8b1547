"""Tables of integers as bytes: line after line, each number a zigzag varint as in Protocol Buffers."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from storage.arrays import Ints, ranges, run_sizes, run_starts

_LONGER_FROM = 1 << np.arange(7, 64, 7, dtype=np.uint64)


def pack(table: Ints, sizes: Ints) -> list[bytes]:
    """One string of bytes for each run of lines of these sizes.

    >>> pack(np.array([[1, 3], [-1, 300]]), np.array([1, 0, 1]))
    [b'\\x02\\x01', b'', b'\\x06\\xd8\\x04']
    """
    # Most numbers take one byte, so all are first written as if they did.
    low = table.astype(np.int8).T.ravel()
    data, ends = (low << 1 ^ low >> 7).view(np.uint8), sizes.cumsum() * len(table)
    if len(long := ((table + 64).view(np.uint64) > 127).T.ravel().nonzero()[0]):
        numbers = table[long % len(table), long // len(table)]
        coded = (numbers << 1 ^ numbers >> 63).view(np.uint64)
        more = _LONGER_FROM.searchsorted(coded, "right")
        shifts = np.concatenate(((0,), more.cumsum()))
        groups = coded.repeat(more) >> (7 * ranges(np.ones_like(more), more)).view(np.uint64)
        added = groups.astype(np.uint8) | 128
        added[shifts[1:] - 1] &= 127
        data[long] = coded.astype(np.uint8) | 128
        is_first, places = np.ones(len(data) + len(added), dtype=bool), ranges(long + shifts[:-1] + 1, more)
        is_first[places], firsts, data = False, data, np.empty(len(is_first), dtype=np.uint8)
        data[is_first], data[places], ends = firsts, added, ends + shifts[long.searchsorted(ends)]
    packed = data.tobytes()
    return [packed[start:stop] for start, stop in pairwise([0, *ends.tolist()])]


def unpack(packed: Sequence[bytes], fields: int) -> tuple[Ints, Ints]:
    """The lines of all these strings as one table, and how many each has. Raises `ValueError` for a damaged one."""
    data = np.frombuffer(b"".join(packed), dtype=np.uint8)
    ends = np.fromiter(map(len, packed), np.int64, len(packed)).cumsum()
    goes_on = data > 127
    followed = goes_on.nonzero()[0]  # the bytes that are not the last of their number
    counts = ends - followed.searchsorted(ends)
    if goes_on[-1:].any() or (counts % fields).any():
        raise ValueError("it ends in the middle of a line")
    lasts = data[~goes_on] if len(followed) else data
    table = ((lasts >> 1) ^ -(lasts & 1)).view(np.int8).reshape(-1, fields).T.astype(np.int64, order="C")
    if len(followed):
        number = followed - np.arange(len(followed))
        starts = run_starts(number[None])
        long, more = number[starts], run_sizes(starts, len(number))
        groups = (data[followed] & 127).astype(np.uint64) << (7 * ranges(0 * more, more)).view(np.uint64)
        coded = np.add.reduceat(groups, starts) | lasts[long].astype(np.uint64) << (7 * more).view(np.uint64)
        table[long % fields, long // fields] = (coded >> 1).view(np.int64) ^ -(coded & 1).view(np.int64)
    counts[1:] -= counts[:-1].copy()
    return table, counts // fields
