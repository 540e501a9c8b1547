"""The bytes in which every state and aggregate is stored, and the sums of tables."""

from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from storage.arrays import summed
from storage.packing import pack, unpack

NUMBER = st.integers(-200, 200) | st.integers(-(2**63), 2**63 - 1)


def varint(number):
    coded = 2 * number if number >= 0 else -2 * number - 1
    groups = [coded >> shift & 127 for shift in range(0, max(1, coded.bit_length()), 7)]
    return bytes([*(group | 128 for group in groups[:-1]), groups[-1]])


@given(st.lists(st.lists(st.tuples(NUMBER, NUMBER), max_size=3), min_size=1, max_size=4))
def test_lines_are_packed_as_varints_and_come_back(runs):
    table, sizes = (
        np.array([line for run in runs for line in run], dtype=np.int64).reshape(-1, 2).T,
        list(map(len, runs)),
    )
    packed = pack(table, np.array(sizes))
    assert packed == [b"".join(varint(number) for line in run for number in line) for run in runs]
    assert [part.tolist() for part in unpack(packed, 2)] == [table.tolist(), sizes]


def test_sums_are_right_however_widely_the_keys_range():
    draw = np.random.default_rng(0)
    for scale in (1, 2**10, 2**27, 2**60):
        table = draw.integers(-2, 3, (3, 500)) * [[scale], [scale], [1]]
        sums = Counter()
        for *key, amount in table.T.tolist():
            sums[*key] += amount
        assert summed(table, 2).T.tolist() == [[*key, n] for key, n in sorted(sums.items()) if n]
