"""Contributions, and the rows that they change: every bucket width, overall and per segment. No I/O.

What a contribution adds to a row's columns is held in one integer, an amount, with a lane of bits for each column.
Amounts add and scale like the lists that they stand for, many times quicker.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import add
from typing import Any

import numpy as np
from msgspec import Struct

from storage import sheets
from storage.aggregates.buckets import ALL_TIME, DAY, HOUR, MINUTE, OVERALL
from storage.database import tables
from storage.database.tables import BY_THRESHOLD, STATEFUL, STATELESS, CountTable
from storage.deltas import Deltas
from storage.measures import EXCESS_BITS

_LANE = 112  # bits: far more than any batch can add up to
_MASK, _HALF = 2**_LANE - 1, 2 ** (_LANE - 1)
COLUMNS = tuple(1 << (_LANE * column) for column in range(8))  # the amounts that add 1 to one column
RIGHT, WRONG, UNLABELLED, UNUSABLE, SCORES_ONLY = COLUMNS[:5]
_SCORED = 2 ** (2 * _LANE) - 1


class Contribution(Struct, frozen=True, gc=False, cache_hash=True):
    """Where something counts."""

    table: CountTable
    minute: int | None  # None in a table without buckets
    who: tuple[int, ...]  # the rest of the row's key: the model or the pair, then any class or bin
    series: tuple[int, ...] = ()  # of a sum: its measure and scope
    by_threshold: bool = False
    overall: bool = True  # else it counts only in its segments
    is_wide: bool = False  # in its segments it counts in sheets


Tally = dict[tuple[Contribution, tuple[int, ...]], int]  # by contribution and segments: the amount


def amount_of(values: Iterable[int]) -> int:
    return sum(value * column for value, column in zip(values, COLUMNS, strict=False))


def digits(x: Any) -> tuple[Any, ...]:
    """1, x, and x^2 and x^3 in digits of 16 bits, lowest first. x is a number of steps, or an array of them."""
    square = x * x
    cube = square * x
    return x * 0 + 1, x, square & 0xFFFF, square >> 16, cube & 0xFFFF, cube >> 16 & 0xFFFF, cube >> 32


@lru_cache(maxsize=2**16)
def score_amount(x: int) -> int:
    """What one score adds to a model's sums."""
    return amount_of(digits(x))


def excess_digits(excess: Any) -> tuple[Any, ...]:
    """The values of `excess_buckets` for a signed number of steps, or an array of them."""
    below, above, mask = -excess * (excess < 0), excess * (excess > 0), 2**EXCESS_BITS - 1
    return below & mask, below >> EXCESS_BITS, above & mask, above >> EXCESS_BITS


def pair_amount(a: int, b: int) -> int:
    """What two models' scores of one example add to their pair's sums."""
    return _difference_amount(b - a) + a * COLUMNS[7]


@lru_cache(maxsize=2**16)
def _difference_amount(difference: int) -> int:
    sign = -1 if difference < 0 else 1
    return amount_of(
        own * by for own, by in zip(digits(abs(difference)), (1, sign, 1, 1, sign, sign, sign), strict=True)
    )


def spread(
    tally: Mapping[tuple[Contribution, tuple[int, ...]], int], experiment: int, into: Deltas, *, stateful: bool
) -> None:
    """Add each amount to every row in which it counts."""
    # Summing in stages keeps the work near one step a contribution, where a direct fan-out would take ten or more.
    by_part: dict[Contribution, dict[tuple[int, ...], int]] = defaultdict(dict)
    for (part, segments), amount in tally.items():
        if amount:
            by_part[part][segments] = amount
    rows: dict[CountTable, dict[tuple[int, ...], int]] = defaultdict(lambda: defaultdict(int))
    hours: dict[tuple[Any, ...], dict[tuple[int, ...], int]] = defaultdict(lambda: defaultdict(int))
    changed = []
    for part, amounts in by_part.items():
        table, minute = part.table, part.minute
        end = (*part.who, STATEFUL if stateful else BY_THRESHOLD if part.by_threshold else STATELESS)
        if minute is None:
            rows[table][experiment, *end] += sum(amounts.values())
            continue
        start = (experiment, *part.series)
        if part.overall:
            rows[table][*start, MINUTE, OVERALL, minute, *end] += sum(amounts.values())
        hour = hours[table, start, minute - minute % HOUR, end, part.overall, part.is_wide]
        for segments, amount in amounts.items():
            hour[segments] += amount
        if table is tables.sum_buckets or (
            table is tables.model_buckets and any(own & _SCORED for own in amounts.values())
        ):
            changed.append(minute)

    blocks: dict[tuple[Any, ...], dict[tuple[int, ...], int]] = defaultdict(lambda: defaultdict(int))
    for (table, start, hour_start, end, overall, is_wide), combinations in hours.items():
        by_segment: dict[int, int] = defaultdict(int)
        if overall:
            by_segment[OVERALL] = sum(combinations.values())
        for segments, amount in combinations.items():
            if is_wide:
                blocks[table, start, hour_start, end[-1], segments][end[:-1]] += amount
            else:
                for segment in segments:
                    by_segment[segment] += amount
        own = rows[table]
        for segment, amount in by_segment.items():
            own[*start, HOUR, segment, hour_start, *end] += amount
            own[*start, DAY, segment, hour_start - hour_start % DAY, *end] += amount
            own[*start, ALL_TIME, segment, 0, *end] += amount
    for table, own in rows.items():
        _add_amounts(own, into.rows[table])
    for (table, start, hour_start, part_of, segments), amounts in blocks.items():
        _add_block(table, start, hour_start, part_of, segments, amounts, into.sheets)
    if changed:
        into.earliest[experiment] = min(*changed, into.earliest.get(experiment, changed[0]))


def _add_block(
    table: CountTable,
    start: tuple[int, ...],
    hour: int,
    stateful: int,
    segments: tuple[int, ...],
    amounts: Mapping[tuple[int, ...], int],
    into: sheets.Additions,
) -> None:
    """One array stands for all of a kind of example's models or pairs, and every sheet that it counts in shares it."""
    width = len(sheets.line_columns(table)[1])
    rows = [who + _values(amount, width) for who, amount in sorted(amounts.items()) if amount] if segments else []
    if not rows:
        return
    lines, (experiment, *series) = np.array(rows, dtype=np.int64), start
    kind, (measure, scope) = sheets.KINDS.index(table), series or (0, 0)
    for resolution, bucket in ((HOUR, hour), (DAY, hour - hour % DAY), (ALL_TIME, 0)):
        for segment in segments:
            into[sheets.Key(experiment, kind, measure, scope, resolution, segment, bucket, stateful)].append(lines)


def _add_amounts(amounts: Mapping[tuple[int, ...], int], rows: Mapping[tuple[int, ...], list[int]]) -> None:
    for key, amount in amounts.items():
        row = rows[key]
        row[:] = map(add, row, _values(amount, len(row)))


@lru_cache(maxsize=2**14)
def _values(amount: int, width: int) -> tuple[int, ...]:
    values = []
    for _ in range(width):
        values.append(value := ((amount + _HALF) & _MASK) - _HALF)
        amount = (amount - value) >> _LANE
    return tuple(values)
