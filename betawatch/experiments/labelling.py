"""The counts that show which outcomes are missing, and how they fall on the models and the classes."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.series import NO_ROWS, Rows, align, read_answer_series, read_many_series, sizes_at
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import Tally
from betawatch.stats.blocks import Blocks
from betawatch.stats.evidence import Matched
from betawatch.stats.missing import log_challenger_lacks, log_gap_above
from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL, Span
from storage.database import Connection


class Coverage(NamedTuple):
    """How many of two models' answers have an outcome, over the time that both ran."""

    gap: Matched  # of having one, challenger less baseline, over matched times
    baseline: float  # the share that has one
    challenger: float


@dataclass(frozen=True, slots=True)
class Labelling:
    """Of one experiment, among events older than `label_delay`."""

    tally: Tally  # of one of the gated metrics
    coverages: Mapping[int, Coverage]  # by challenger; none where no outcome is missing

    def outcomes(self, model: int | None) -> int:
        """The answers that the metric can use. A failed call is wrong, but it has no error and no probability."""
        return self.tally.answers(model).scored if self.uses_every_label else self.tally.events(model).outcomes

    def missing(self, model: int | None) -> int:
        own = self.tally.answers(model)
        return max(0, own.answered + own.unusable - self.outcomes(model))

    @property
    def is_of_labels(self) -> bool:
        return self.tally.subject.metric.is_of_labels

    @property
    def uses_every_label(self) -> bool:
        return self.tally.subject.metric.source == ACCURACY.measure

    def log_gap(self, coverage: Coverage, test: Callable[[Matched, float, float], float] = log_gap_above) -> float:
        """Evidence of a gap that could move the metric by its tolerance. Where few are labelled, a small one can."""
        share = tolerance_of(self.tally) / abs(self.tally.subject.metric.slope())
        # A unit's outcomes may go missing together, so they count as one.
        gap = Matched(*(part / self.cluster for part in coverage.gap.parts()))
        return test(gap, share * max(coverage.baseline, coverage.challenger), self._leverage)

    @property
    def _leverage(self) -> float:
        """How far a share of missing outcomes can move the metric. All may be of the rare class, or in the tail."""
        subject = self.tally.subject
        if not (own := self.tally.events(subject.baseline)).n:
            return 1.0
        steepness = subject.metric.measure.steepness(own.variance)
        return max(1.0, steepness * self.outcomes(subject.baseline) / own.n)

    @property
    def cluster(self) -> float:
        """The outcomes in a unit, on average."""
        events, units = (sum(own.n for own in one.values()) for one in (self.tally.by_event, self.tally.totals))
        return max(1.0, events / max(1, units))


def read_labellings(snapshot: Connection, settled: Sequence[Tally]) -> list[Labelling]:
    """Whole days come first, and the minutes are read only where those show a sign of a gap."""
    found = [Labelling(tally, {}) for tally in settled]
    by_span = defaultdict(list)
    for i, own in enumerate(found):
        if own.tally.subject.challengers and any(map(own.missing, own.tally.subject.models)):
            by_span[own.tally.span].append(i)
    for span, members in by_span.items():
        for i, days in zip(members, _read_presence(snapshot, [found[i] for i in members], DAY, span), strict=True):
            own, subject = found[i], settled[i].subject
            coverages = {model: _coverage(days, subject, model, HOUR) for model in subject.challengers}
            if suspects := [
                model
                for model, one in coverages.items()
                if max(own.log_gap(one), own.log_gap(one, log_challenger_lacks)) > 0
            ]:
                since = Span(int(min(days[model][0, 0] for model in suspects)) - MINUTE, span.end)
                [minutes] = _read_presence(snapshot, [own], MINUTE, since)
                coverages |= {model: _coverage(minutes, subject, model, MINUTE) for model in suspects}
            found[i] = Labelling(own.tally, coverages)
    return found


def _read_presence(snapshot: Connection, wanted: Sequence[Labelling], width: int, span: Span) -> list[dict[int, Rows]]:
    """By model, the rows of a metric that is 1 for an answer that has an outcome.

    Predictions that are too young to show a gap are left out of the number, and still count as lacking an outcome.
    """
    subjects = [own.tally.subject.per_event() for own in wanted]
    of_scores = [
        one.on(one.metric.inputs) for one, own in zip(subjects, wanted, strict=True) if not own.uses_every_label
    ]
    scores, found = iter(read_many_series(snapshot, of_scores, [OVERALL], width, span)), []
    for own, answers in zip(wanted, read_answer_series(snapshot, subjects, width, span), strict=True):
        scored, models = None if own.uses_every_label else next(scores)[OVERALL], {}
        for model, rows in answers.items():
            times, n, have = rows[:, 0], rows[:, 1:].sum(axis=1), rows[:, 1] + rows[:, 2]
            is_unstated = own.is_of_labels and width == MINUTE and not own.tally.subject.options.has_label_delay
            too_young = rows[:, 3] * is_unstated * (times == _joining(own.tally.subject, answers))
            if scored is not None:
                n = np.maximum(n, have := sizes_at(scored.get(model, NO_ROWS), times))
            models[model] = np.column_stack([times, have, n - have, np.maximum(n - too_young, have), have, have])
        found.append(models)
    return found


def _joining(subject: Subject, answers: Mapping[int, Rows]) -> float:
    """The minute in which the latest challenger joined a baseline that was running.

    Its predictions there are younger than the baseline's, so fewer of their labels have come.
    """
    firsts = {model: rows[0, 0] for model, rows in answers.items() if len(rows)}
    latest = max(firsts.values(), default=np.nan)
    return latest if latest > firsts.get(subject.baseline or UNSEEN_MODEL, latest) else np.nan


def _coverage(series: Mapping[int, Rows], subject: Subject, challenger: int, width: int) -> Coverage:
    both = [series.get(model or UNSEEN_MODEL, NO_ROWS) for model in (subject.baseline, challenger)]
    if not all(map(len, both)):
        return Coverage(Blocks().matched, 1.0, 1.0)
    times, joined = align(*both)
    start, end = max(own[0, 0] for own in both), min(own[-1, 0] for own in both)
    inside = (times >= start) & (times <= end)
    sums = [own[(own[:, 0] >= start) & (own[:, 0] <= end), 1:3].sum(axis=0).tolist() for own in both]
    gap = Blocks().extend(times[inside], joined[inside], width).matched
    return Coverage(gap, *(have / max(1, have + lack) for have, lack in sums))
