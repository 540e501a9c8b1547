from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import msgpack

from betawatch.stats.blocks import Blocks, block_increments

count = st.sampled_from([0, 0, 0, 1, 2, 5, 9, 40])
buckets = st.lists(st.tuples(st.sampled_from([1, 1, 2, 45, 200]), st.tuples(count, count, count, count)), max_size=30)
widths = st.sampled_from([60, 3600, 86400])


def arrays(rows, width):
    """Times begin before 1970, and pass through 0."""
    times = (np.cumsum([gap for gap, _ in rows], dtype=int) - 3) * width
    return times, np.array([counts for _, counts in rows], dtype=int).reshape(-1, 4)


def one_bucket_at_a_time(times, counts, width):
    sums, block = np.zeros(2), []
    for time, row in zip(times, counts, strict=True):
        block += [(time, row)] if row.any() else []
        total = sum((row for _, row in block), np.zeros(4)).reshape(2, 2)
        if total.sum(axis=1).min() < 10:
            continue
        a, b = ([t for t, row in block if row[model].any()] for model in (slice(2), slice(2, 4)))
        long, block = time + width - block[0][0] > 3600, []
        last = row.reshape(2, 2).sum(axis=1)
        alike = not long and all(own < whole <= 3 * own for own, whole in zip(last, total.sum(axis=1), strict=True))
        if last.min() >= 10 and not alike:
            total, long = row.reshape(2, 2), width > 3600
        elif long and (a[-1] < b[0] or b[-1] < a[0]):
            continue
        n = total.sum(axis=1)
        p, h = total[:, 0] / n, 10 if long else n.min()
        sums += [h * (p[1] - p[0]), h]
    return sums


@given(buckets, widths)
def test_sums_match_a_plain_loop(rows, width):
    times, counts = arrays(rows, width)
    expected = pytest.approx(one_bucket_at_a_time(times, counts, width), abs=1e-9)
    assert Blocks().extend(times, counts, width).matched.parts()[:2] == expected
    assert np.sum(block_increments(times, counts, width).parts()[:2], axis=1) == expected


def test_squares_and_cubes_are_averages_over_every_way_of_forming_the_groups():
    a, b = np.random.default_rng(0).random(23) ** 3, np.random.default_rng(1).random(10)
    # Ten groups: seven hold two of the baseline's outcomes, three hold three, and each holds one of the challenger's.
    differences = {size: np.subtract.outer(b, np.mean(list(combinations(a, size)), axis=1)) for size in (2, 3)}
    s, v, c = (7 * (differences[2] ** k).mean() + 3 * (differences[3] ** k).mean() for k in (1, 2, 3))
    row = [(own**k).sum() for own in (a, b) for k in range(4)]
    assert Blocks().extend([0], [row], 60).matched.parts() == pytest.approx((s, 10, v, c))


@given(buckets, widths, st.lists(st.integers(0, 30), max_size=4))
def test_any_split_through_stored_checkpoints_equals_one_call(rows, width, cuts):
    times, counts = arrays(rows, width)
    blocks = Blocks()
    for part in zip(np.split(times, sorted(cuts)), np.split(counts, sorted(cuts)), strict=True):
        blocks = msgpack.decode(msgpack.encode(blocks.extend(*part, width)), type=Blocks)
    assert blocks == Blocks().extend(times, counts, width)


@pytest.mark.parametrize("width", [60, 3600, 86400])
def test_models_on_alternate_days_are_never_compared(width):
    times = np.arange(0, 6 * 86400, width)
    counts = np.where((times // 86400 % 2)[:, None], [0, 0, 10, 90], [90, 10, 0, 0])
    assert Blocks().extend(times, counts, width).matched.h == 0


def test_slow_models_are_compared_without_ever_sharing_a_minute():
    counts = [[1, 0, 0, 0], [0, 0, 0, 1]] * 20
    assert Blocks().extend(600 * np.arange(40), counts, 60).matched.parts() == (-20, 20, 20, -20)


def test_a_baseline_that_ran_alone_does_not_spoil_the_first_shared_minute():
    shared_minute = [900, 100, 950, 50]
    after_a_day_alone = Blocks().extend([0, 86400], [[10, 5000, 0, 0], shared_minute], 60)
    assert after_a_day_alone == Blocks().extend([86400], [shared_minute], 60)


def test_a_baseline_that_ran_alone_within_the_same_hour_plays_no_part_either():
    blocks = Blocks().extend([0, 3000], [[45_000, 5000, 0, 0], [500, 500, 500, 500]], 60)
    assert blocks.matched.parts()[:2] == (0, 1000)


def test_a_minute_just_short_of_a_block_joins_the_next():
    assert Blocks().extend([0, 60], [[8, 1, 12, 0], [10, 1, 9, 1]], 60).matched.h == 20


def test_times_out_of_order_are_refused():
    with pytest.raises(ValueError, match="ascending"):
        Blocks().extend([60, 0], [[1, 1, 1, 1]] * 2, 60)
