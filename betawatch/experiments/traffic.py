"""How the traffic was shared between a challenger and the baseline, while both ran."""

from collections.abc import Iterable
from typing import NamedTuple

from betawatch.experiments.metrics import Metric
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import read_tallies
from storage.aggregates.buckets import EARLIEST, LATEST, MINUTE, OVERALL, Span
from storage.database import Connection
from stream.aggregation.statistics import Served
from stream.aggregation.statistics.outcomes import nth_minute

SERVED = Metric("served", Served())
_STAGGER = 5 * MINUTE


class Split(NamedTuple):
    """The answers, or units, of two models under one declared split."""

    baseline: int
    challenger: int
    ratio: float  # how many the challenger should have for each of the baseline's


def served(subject: Subject) -> Subject:
    """On what a split shares out: answers with or without a label, or their units."""
    return (subject.per_event() if subject.decided.is_by_request else subject).on(SERVED)


def all_running(snapshot: Connection, subject: Subject, models: Iterable[str]) -> int:
    """A baseline's time alone, before the canary began, is no mismatch. A smoke test begins no canary."""
    numbers, least = filter(None, map(subject.number, models)), subject.options.min_events
    firsts = [nth_minute(snapshot, subject.experiment.id, model, least) for model in numbers]
    known = [first for first in firsts if first is not None]
    return max(known) + MINUTE if known and max(known) - min(known) > _STAGGER else EARLIEST


def read_splits(snapshot: Connection, subject: Subject, challenger: int) -> list[Split]:
    """One for each declared split that named both."""
    old, new = (subject.models[model or UNSEEN_MODEL] for model in (subject.baseline, challenger))
    if not subject.options.split or not {old, new} <= subject.options.split.keys():
        return []
    declared = subject.decided.splits
    if not declared or declared[-1][1] != subject.options.split:
        declared = [(EARLIEST, subject.options.split)]
    start = all_running(snapshot, subject, (old, new))
    # The minute of a change belongs to neither split.
    ends = [since - MINUTE for since, _ in declared[1:]] + [LATEST]
    periods = [
        (Span(max(since, start), end), shares[new] / shares[old])
        for (since, shares), end in zip(declared, ends, strict=True)
        if {old, new} <= shares.keys() and max(since, start) < end
    ]
    tallies = read_tallies(snapshot, [(served(subject), OVERALL, span) for span, _ in periods])
    return [
        Split(tally.of(subject.baseline).n, tally.of(challenger).n, ratio)
        for tally, (_, ratio) in zip(tallies, periods, strict=True)
    ]
