"""Array types, checks on arguments, and the choice of a method row by row."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Values: TypeAlias = Any
"""A float, or an array of floats. Which one follows from the arguments, and NumPy's types cannot say so."""

_ROWS_AT_ONCE = 4096


def floats(value: ArrayLike) -> Values:
    """An array of doubles, or a NumPy scalar, whose arithmetic is ten times quicker than a 0-d array's."""
    return np.asarray(value, dtype=np.float64)[()]


def plain(value: Values) -> Values:
    """A Python float for a scalar; an array as it is."""
    return value if np.ndim(value) else float(value)


def _checked(name: str, value: ArrayLike, rule: str, holds: Callable[[Values], Values]) -> Values:
    try:
        numbers = floats(value)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"{name} must be {rule}, not {value!r}") from None
    good = holds(numbers)
    if not (good.all() if good.ndim else good):
        raise ValueError(f"{name} must be {rule}, not {np.extract(~good, numbers)[0]:g}")
    return numbers


def positive(name: str, value: ArrayLike) -> Values:
    """A shape parameter, checked."""
    rule = "a finite number above 0 (a count plus its prior)"
    return _checked(name, value, rule, lambda x: (x > 0) & (x < np.inf))


def non_negative(name: str, value: ArrayLike) -> Values:
    """A count or a tolerance, checked."""
    return _checked(name, value, "a finite number, 0 or more", lambda x: (x >= 0) & (x < np.inf))


def fraction(name: str, value: ArrayLike) -> Values:
    """A level, an error rate or a share, checked."""
    return _checked(name, value, "above 0 and below 1", lambda x: (x > 0) & (x < 1))


def finite(name: str, value: ArrayLike) -> Values:
    """A margin or a difference, checked."""
    return _checked(name, value, "a finite number", np.isfinite)


def together(*values: Values) -> tuple[Values, ...]:
    """Broadcast to one shape, leaving scalars alone when there is no array among them."""
    return tuple(np.broadcast_arrays(*values)) if any(value.ndim for value in values) else values


def clip(value: Values, low: Values, high: Values) -> Values:
    """`np.clip` without its overhead, which would dominate a call on scalars."""
    return np.minimum(np.maximum(value, low), high)


def either(condition: Values, when: Callable[..., Values], otherwise: Callable[..., Values], *rows: Values) -> Values:
    """Like `np.where`, but each method sees only its own rows, and few enough to bound its memory."""
    if not condition.ndim:
        return when(*rows) if condition else otherwise(*rows)
    if condition.size == 1:  # scalars are quicker
        return np.full(condition.shape, either(condition.flat[0], when, otherwise, *(row.flat[0] for row in rows)))
    result = np.empty(condition.size)
    for chosen, method in ((condition, when), (~condition, otherwise)):
        index = np.flatnonzero(chosen)
        for start in range(0, index.size, _ROWS_AT_ONCE):
            part = index[start : start + _ROWS_AT_ONCE]
            result[part] = method(*(row.flat[part] for row in rows))
    return result.reshape(condition.shape)


def log_sum(logs: Values) -> Values:
    """log(sum(exp(logs))) over the last axis, for finite logs; SciPy's takes ten times as long on small arrays.

    >>> float(log_sum(np.log([1.0, 3.0])).round(6))
    1.386294
    """
    top = logs.max(axis=-1)
    return top + np.log(np.exp(logs - top[..., None]).sum(axis=-1))


def rows_of(*columns: Values) -> list[Any]:
    """Columns of NumPy values as rows of Python values."""
    return list(zip(*(np.asarray(column).tolist() for column in columns), strict=True))
