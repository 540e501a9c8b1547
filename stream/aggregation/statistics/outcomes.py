"""Accuracy: how many of each model's answers were right, wrong, or had no outcome."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from storage.aggregates.buckets import DAY, MINUTE, OVERALL, Run, Span, cover
from storage.aggregates.reading import Lines, read_lines
from storage.aggregates.store import MODELS, STATEFUL
from storage.arrays import Floats, Ints, run_starts
from storage.database import Connection
from stream.aggregation.statistic import added_up, histogram
from stream.aggregation.statistics.means import NOT_COUNTED, STEPS, Mean, Share, moments, two_by_two
from stream.state.answers import Cells
from stream.state.examples import RIGHT, SCORES_ONLY, UNLABELLED, UNUSABLE, WRONG, Examples
from stream.state.units import Units

ACCURACY, SERVED = 0, 1
_EXPIRED = SCORES_ONLY + 1
Series = Ints  # rows of (bucket, successes, failures, unlabelled, unusable, scores only), oldest first
NO_ROWS: Series = np.empty((0, 6), dtype=np.int64)


class Accuracy(Share, frozen=True):
    """1 for right and 0 for wrong. Its histogram also counts the answers that are neither."""

    def steps(self, examples: Examples) -> Ints:
        return np.where(examples.outcome <= WRONG, STEPS * (examples.outcome == RIGHT), NOT_COUNTED)

    def cells(self, examples: Examples) -> Iterator[Cells]:
        yield examples.each(np.arange(len(examples.model)), 2 * examples.outcome + examples.in_unit)
        yield two_by_two(examples, self.steps(examples))
        if len(examples.unusable[0]):
            yield examples.without_answer(*examples.unusable, 2 * UNUSABLE)


class Served(Share, frozen=True):
    """1 for every answer, scored or not. By unit, it counts the units that a model served. It has no pairs."""

    @property
    def terms(self) -> Sequence[tuple[Mean, Mean]]:
        return [(Accuracy(), self)]

    @property
    def worth(self) -> tuple[float | None, ...]:
        return tuple(None if outcome == UNUSABLE else 1.0 for outcome in range(SCORES_ONLY + 1))

    def steps(self, examples: Examples) -> Ints:
        return np.full(len(examples.model), STEPS)

    def cells(self, examples: Examples) -> Iterator[Cells]:
        return iter(())

    def value(self, part: int, lines: Lines) -> Floats:
        return np.zeros((5, len(lines.cell))) if part % 2 else super().value(part, lines)

    def unit_cells(self, units: Units) -> Iterator[Cells]:
        yield next(moments(units, self.unit_steps(units), np.zeros_like(units.model)))

    def failures(self, examples: Examples, is_high: bool) -> None:
        return None


class Counts(NamedTuple):
    """One model's outcomes. `pending` predictions wait for a label; `expired` ones never got it."""

    successes: int = 0
    failures: int = 0
    pending: int = 0
    expired: int = 0
    unusable: int = 0  # rejected events that named the model
    scores_only: int = 0  # answers that have scores, and no outcome

    @property
    def scored(self) -> int:
        return self.successes + self.failures

    @property
    def is_never_right(self) -> bool:
        return bool(self.failures) and not self.successes

    @property
    def unlabelled(self) -> int:
        return self.pending + self.expired

    @property
    def answered(self) -> int:
        """Every event that was counted, with or without an outcome."""
        return self.scored + self.pending + self.expired + self.scores_only


def model_counts(
    snapshot: Connection, ids: Collection[int], segments: Collection[int] = (OVERALL,), span: Span | None = None
) -> dict[tuple[int, int], dict[int, Counts]]:
    """By (experiment, segment), then by model. A missing key gives an empty dict."""
    found: dict[tuple[int, int], dict[int, Counts]] = defaultdict(dict)
    if lines := read_lines(snapshot, ids, ACCURACY, MODELS, segments, cover(span or Span())):
        outcome = np.where((lines.cell >> 1 == UNLABELLED) & (lines.origin != STATEFUL), _EXPIRED, lines.cell >> 1)
        figures = histogram(outcome, lines.amounts[0], _EXPIRED + 1)
        keys, figures = added_up(np.stack((lines.experiment, lines.segment, lines.model)), figures)
        counts = figures[[RIGHT, WRONG, UNLABELLED, _EXPIRED, UNUSABLE, SCORES_ONLY]].T.tolist()
        for (experiment, segment, model), own in zip(keys.T.tolist(), counts, strict=True):
            found[experiment, segment][model] = Counts(*own)
    return found


def model_series(
    snapshot: Connection, ids: Collection[int], segments: Collection[int], resolution: int, span: Span
) -> dict[tuple[int, int], dict[int, Series]]:
    """By (experiment, segment), then by model. Buckets that hold nothing are left out."""
    found: dict[tuple[int, int], dict[int, Series]] = defaultdict(dict)
    runs: list[Run] = [(resolution, *span)]
    if lines := read_lines(snapshot, ids, ACCURACY, MODELS, segments, runs, by_bucket=True):
        keys = np.stack((lines.experiment, lines.segment, lines.model, lines.bucket))
        keys, figures = added_up(keys, histogram(lines.cell >> 1, lines.amounts[0], _EXPIRED))
        rows, starts = np.concatenate((keys[3:], figures)).T, run_starts(keys[:3])
        for (experiment, segment, model), own in zip(
            keys[:3, starts].T.tolist(), np.split(rows, starts[1:]), strict=True
        ):
            found[experiment, segment][model] = own[own[:, 1:].any(axis=1)]
    return found


def last_minute(snapshot: Connection, experiment: int, model: int) -> int | None:
    """The last minute, in event time, with a prediction of this model, labelled or not."""
    return nth_minute(snapshot, experiment, model, 2**62)


def nth_minute(snapshot: Connection, experiment: int, model: int, n: int) -> int | None:
    """The minute of this model's nth prediction, or of its last if it has fewer."""
    span = Span()
    for width in (DAY, MINUTE):
        rows = model_series(snapshot, [experiment], [OVERALL], width, span)[experiment, OVERALL].get(model, NO_ROWS)
        answers = rows[:, 1:].sum(axis=1) - rows[:, 1 + UNUSABLE]
        times, answers = rows[answers > 0, 0], answers[answers > 0]
        if not len(times):
            return None
        at = min(int(answers.cumsum().searchsorted(n)), len(times) - 1)
        span, n = Span(int(times[at]), int(times[at]) + width), n - int(answers[:at].sum())
    return span.start
