"""Tables of integers as bytes: line after line, each number a zigzag varint as in Protocol Buffers."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from storage.arrays import Ints

_LONGER_FROM = 1 << np.arange(7, 64, 7, dtype=np.uint64)


def pack(table: Ints, sizes: Ints) -> list[bytes]:
    """One string of bytes for each run of lines of these sizes.

    >>> pack(np.array([[1, 3], [-1, 300]]), np.array([1, 0, 1]))
    [b'\\x02\\x01', b'', b'\\x06\\xd8\\x04']
    """
    numbers = table.T.ravel()
    coded = (numbers << 1 ^ numbers >> 63).view(np.uint64)
    long = (coded > 127).nonzero()[0]
    rest = coded[long]
    edges = np.ones(len(coded) + 1, dtype=np.int64)
    edges[0], edges[long + 1] = 0, _LONGER_FROM.searchsorted(rest, "right") + 1
    edges.cumsum(out=edges)
    data = np.empty(edges[-1], dtype=np.uint8)
    data[edges[:-1]] = coded.astype(np.uint8)
    at = edges[long]
    while len(at):
        data[at] |= 128
        at, rest = at + 1, rest >> np.uint64(7)
        data[at] = rest.astype(np.uint8)
        goes_on = rest > 127
        at, rest = at[goes_on], rest[goes_on]
    packed = data.tobytes()
    return [packed[start:stop] for start, stop in pairwise([0, *edges[sizes.cumsum() * len(table)].tolist()])]


def unpack(packed: Sequence[bytes], fields: int) -> tuple[Ints, Ints]:
    """The lines of all these strings as one table, and how many each has. Raises `ValueError` for a damaged one."""
    data = np.frombuffer(b"".join(packed), dtype=np.uint8)
    goes_on = data > 127
    lasts = (~goes_on).nonzero()[0]
    counts = lasts.searchsorted(np.fromiter(map(len, packed), np.int64, len(packed)).cumsum())
    if goes_on[-1:].any() or (counts % fields).any():
        raise ValueError("it ends in the middle of a line")
    coded = data[lasts].astype(np.uint64)
    long = goes_on[lasts - 1].nonzero()[0]
    at = lasts[long] - 1
    while len(long):
        coded[long] = coded[long] << 7 | data[at] & 127
        is_longer = goes_on[at - 1]
        long, at = long[is_longer], at[is_longer] - 1
    numbers = (coded >> 1).view(np.int64) ^ -(coded & 1).view(np.int64)
    counts[1:] -= counts[:-1].copy()
    return np.ascontiguousarray(numbers.reshape(-1, fields).T), counts // fields
