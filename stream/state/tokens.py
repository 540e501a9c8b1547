"""A prediction or a label is held as a token: a class's number, a negative hash, or from `NUMERIC` on a number."""

from collections.abc import Mapping

import numpy as np

from storage.arrays import Floats, Ints

NUMERIC = 2**59
_DROPPED = 5  # bits of a float, which leaves 14 digits


def tokens_of(numbers: Floats) -> Ints:
    tokens: Ints = NUMERIC + (numbers.view(np.uint64) + 2 ** (_DROPPED - 1) >> _DROPPED).view(np.int64)
    return tokens


def numbers_of(tokens: Ints, classes: Mapping[int, float]) -> Floats:
    """NaN for a token that is neither a number nor one of these classes.

    >>> numbers_of(np.array([*tokens_of(np.array([-2.5, 0.0])), 7, 8]), {7: 3.0})
    array([-2.5,  0. ,  3. ,  nan])
    """
    numbers = np.where(tokens >= NUMERIC, (tokens << _DROPPED).view(np.float64), np.nan)
    if classes and len(named := ((tokens > 0) & (tokens < NUMERIC)).nonzero()[0]):
        numbers[named] = [classes.get(token, np.nan) for token in tokens[named].tolist()]
    return numbers
