"""Outcomes by bin: of the model's own certainty, and of a judge's verdict where a person checked it."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import numpy as np

from storage.aggregates.buckets import OVERALL, Span, cover
from storage.aggregates.reading import Lines, read_lines
from storage.aggregates.store import MODELS, STATEFUL
from storage.arrays import Ints
from storage.database import Connection
from stream.aggregation.statistic import Statistic, histogram
from stream.state.answers import Cells
from stream.state.examples import UNLABELLED, WRONG, Examples
from stream.state.slots import AUDITED, CERTAINTY, PROBABILITY

NUMBER = -1
CERTAINTY_BINS = 20
BINS = CERTAINTY_BINS + 2  # the last two: the judge said right, and wrong. There, right and wrong are the person's.
Bins = Ints  # a row for each bin: right, wrong, pending


class Calibration(Statistic, frozen=True):
    """A cell is 3 times its bin, plus the outcome."""

    def cells(self, examples: Examples) -> Iterator[Cells]:
        if examples.has(CERTAINTY) or examples.has(PROBABILITY):
            answers = (~np.isnan(examples.certainty)).nonzero()[0]
            number = (examples.certainty[answers] * CERTAINTY_BINS + 1e-9).astype(np.int64)
            yield examples.each(answers, 3 * np.minimum(number, CERTAINTY_BINS - 1) + examples.outcome[answers])
        if examples.has(AUDITED):
            audited = examples.number(AUDITED)
            answers = (~np.isnan(audited) & (examples.outcome <= WRONG)).nonzero()[0]
            yield examples.each(answers, 3 * (CERTAINTY_BINS + examples.outcome[answers]) + (audited[answers] == 0))

    def value(self, part: int, lines: Lines) -> Ints:
        """Right, wrong and pending. A prediction that has expired waits for nothing."""
        outcome = lines.cell % 3
        return histogram(outcome, lines.amounts[0] * ((outcome != UNLABELLED) | (lines.origin == STATEFUL)), 3)


def bin_counts(
    snapshot: Connection, ids: Collection[int], segments: Collection[int] = (OVERALL,), span: Span | None = None
) -> dict[tuple[int, int], dict[int, Bins]]:
    """By (experiment, segment), then model. A missing key gives an empty dict."""
    found: dict[tuple[int, int], dict[int, Bins]] = defaultdict(dict)
    by = "experiment", "segment", "model", "cell"
    for (experiment, segment, model, cell), counts in Calibration().read(
        snapshot, NUMBER, MODELS, ids, segments, cover(span or Span()), by
    ):
        found[experiment, segment].setdefault(model, np.zeros((BINS, 3), dtype=np.int64))[cell // 3] += counts
    return found


def bin_series(snapshot: Connection, experiment: int, segment: int, resolution: int, span: Span) -> dict[int, Ints]:
    """By model: rows of (bucket, bin, right, wrong, pending), in no order. A bucket and bin may have several."""
    lines = read_lines(snapshot, [experiment], NUMBER, MODELS, [segment], [(resolution, *span)], by_bucket=True)
    if lines is None:
        return {}
    rows = np.vstack((lines.bucket, lines.cell // 3, Calibration().value(MODELS, lines))).T
    return {model: rows[lines.model == model] for model in np.unique(lines.model).tolist()}
