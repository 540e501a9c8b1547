"""Outcomes by bin: of the model's own certainty, and of a judge's verdict where a person checked it."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from storage import ranges
from storage.aggregates.buckets import OVERALL, Span
from storage.database import Connection
from storage.database.tables import STATEFUL, bin_buckets

CERTAINTY_BINS = 20
JUDGED_RIGHT, JUDGED_WRONG = CERTAINTY_BINS, CERTAINTY_BINS + 1  # in these two, right and wrong are the person's
BINS = CERTAINTY_BINS + 2
_KEYS = "model", "bin", "stateful"

Bins = NDArray[np.int64]  # a row for each bin: right, wrong, pending


def certainty_bin(certainty: float) -> int:
    """
    >>> certainty_bin(0.0), certainty_bin(1 - 0.9), certainty_bin(1.0)
    (0, 2, 19)
    """
    return min(int(certainty * CERTAINTY_BINS + 1e-9), CERTAINTY_BINS - 1)


def audit_bin(judged_right: bool) -> int:
    return JUDGED_RIGHT if judged_right else JUDGED_WRONG


def bin_counts(
    snapshot: Connection, ids: Collection[int], segments: Collection[int] = (OVERALL,), span: Span | None = None
) -> dict[tuple[int, int], dict[int, Bins]]:
    """By (experiment, segment), then model. A missing key gives an empty dict."""
    found: dict[tuple[int, int], dict[int, Bins]] = defaultdict(dict)
    rows = ranges.totals(snapshot, bin_buckets, _KEYS, ids, segments, span or Span())
    for experiment, segment, model, number, stateful, right, wrong, unlabelled in rows:
        bins = found[experiment, segment].setdefault(model, np.zeros((BINS, 3), dtype=np.int64))
        bins[number] += right, wrong, unlabelled * (stateful == STATEFUL)
    return found


def bin_series(
    snapshot: Connection, experiment: int, segment: int, resolution: int, span: Span
) -> dict[int, NDArray[np.int64]]:
    """By model: rows of (bucket, bin, right, wrong, pending), in no order. A bucket and bin may have several."""
    pieces = defaultdict(list)
    stored = ranges.series(snapshot, bin_buckets, _KEYS, [experiment], [segment], resolution, span)
    for (*_, model, number, stateful), rows in stored.items():
        pieces[model].append(np.insert(rows * [1, 1, 1, stateful == STATEFUL], 1, number, axis=1))
    return {model: np.concatenate(own) for model, own in pieces.items()}
