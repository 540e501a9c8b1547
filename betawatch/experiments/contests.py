"""The counts on which a verdict rests, in the form that the judge takes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import add

from betawatch.client.result import Design
from betawatch.experiments.matching import Match, read_matches_of
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import Tally, read_tallies, settled_until
from betawatch.experiments.tolerance import planned_tolerance, tolerance_at
from betawatch.experiments.totals import Shared, Totals, excesses
from betawatch.stats.evidence import Approximate, Evidence, Matched, Paired
from storage.aggregates.buckets import EARLIEST, OVERALL, Span
from storage.database import Connection
from stream.aggregation.statistics.outcomes import nth_minute

_EARLIER_EVENTS = 500
ALL_SHARED = 0.99


@dataclass(frozen=True, slots=True)
class Contest:
    """One challenger against the baseline on one metric, counting only events older than `label_delay`."""

    settled: Tally
    model: int  # the challenger
    design: Design
    evidence: Evidence
    tests: int  # how many comparisons share the error rate
    match: Match = Match()  # noqa: RUF009 (frozen). Empty in a paired design.
    variance: float | None = None  # of one outcome, as expected before this contest began

    @property
    def subject(self) -> Subject:
        return self.settled.subject

    @property
    def segment(self) -> int:
        return self.settled.segment

    @property
    def baseline(self) -> Totals:
        return self.settled.of(self.subject.baseline)

    @property
    def challenger(self) -> Totals:
        return self.settled.of(self.model)

    @property
    def pair(self) -> Shared:
        return self.settled.pair(self.model)

    @property
    def is_of_ratios(self) -> bool:
        """Then the evidence is asymptotic, and on a difference of values and not of merits."""
        return self.design == "paired" and self.subject.metric.ratio is not None

    @property
    def split_moved(self) -> bool:
        return self.match.split.moved

    @property
    def merits(self) -> tuple[float, float]:
        """The baseline's and the challenger's mean merit in the evidence or, while that is empty, in all outcomes."""
        if not self.evidence.weight():
            return self.baseline.mean, self.challenger.mean
        if self.design == "independent":
            baseline, challenger = self.match.blocks.samples
            return baseline.mean, challenger.mean
        return self.pair.merits(self.subject.metric)

    @property
    def excesses(self) -> tuple[float, float]:
        pair = self.pair if self.design == "paired" else None
        return excesses(self.subject.metric, self.baseline, self.challenger, pair)

    @property
    def excess(self) -> float:
        """The challenger's lead beyond the cap, which the evidence lacks. It counts only against a claim."""
        if not self.subject.metric.is_open:
            return 0.0
        baseline, challenger = self.excesses
        return challenger - baseline

    @property
    def values(self) -> tuple[float, float]:
        """`merits` in the metric's own units. The estimate is the second less the first, once there is evidence."""
        baseline, challenger = map(self.subject.metric.value, map(add, self.merits, self.excesses))
        return baseline, challenger

    @property
    def slope(self) -> float:
        """From the evidence's differences to those of the metric's values. It is negative where less is better."""
        return 1.0 if self.is_of_ratios else self.subject.metric.slope(*map(add, self.merits, self.excesses))

    @property
    def margin(self) -> float:
        """The tolerance as the evidence is held to it."""
        return self.in_merit(tolerance_of(self.settled))

    def in_merit(self, amount: float) -> float:
        """At most as much as this amount of the metric's value."""
        metric, merit = self.subject.metric, self.baseline.mean
        slope = metric.slope(merit, metric.merit(metric.value(merit) + amount)) if metric.is_root else metric.slope()
        return min(amount / (1.0 if self.is_of_ratios else abs(slope)), 1.0)


def tolerance_of(tally: Tally) -> float:
    """In the metric's own units."""
    subject, own = tally.subject, tally.of(tally.subject.baseline)
    if not own.n and not subject.metric.is_open:
        return planned_tolerance(subject.options, subject.metric)
    value = subject.metric.value(own.mean) if own.n else 0.0
    return float(f"{tolerance_at(subject.options, subject.metric, value):.12g}")


def paired_evidence(pair: Shared, *, is_binary: bool) -> Evidence:
    """The fields of `pair` may be arrays."""
    if not is_binary:
        kind = Matched if pair.covered is None else Approximate
        return kind(pair.difference, pair.n, pair.squares, pair.cubes)
    return Paired((pair.squares - pair.difference) / 2, (pair.squares + pair.difference) / 2, pair.n - pair.squares)


def read_contests(
    snapshot: Connection, tallies: Sequence[Tally], now: float, segment_tests: int = 1
) -> list[dict[int, Contest]]:
    """For each tally, which must count from the experiment's start, the contest of each challenger.

    The error rate is shared among the live challengers that have enough events and, for a segment, among
    `segment_tests` segments: all that the experiment has, whichever of them are asked for.
    """
    ends = [settled_until(tally.subject, tally.segment, now, tally.span.end) for tally in tallies]
    delayed = [i for i, tally in enumerate(tallies) if ends[i] != tally.span.end]
    settled = list(tallies)
    wanted = [(tallies[i].subject, tallies[i].segment, Span(EARLIEST, ends[i])) for i in delayed]
    for i, tally in zip(delayed, read_tallies(snapshot, wanted), strict=True):
        settled[i] = tally

    unpaired = [i for i, one in enumerate(tallies) if "independent" in map(one.design, one.subject.challengers)]
    matches = dict(zip(unpaired, read_matches_of(snapshot, [settled[i] for i in unpaired]), strict=True))

    contests = []
    for i, (tally, counted) in enumerate(zip(tallies, settled, strict=True)):
        subject, own = tally.subject, {}
        ready = {model for model in subject.challengers if counted.of(model).n >= subject.options.min_events}
        live = len(ready - subject.retired)
        for model in subject.challengers:
            # A retired model's verdict must not grow easier for having been taken out of the running.
            tests = max(1, len(ready) if model in subject.retired else live)
            if (design := tally.design(model)) == "paired":
                evidence, match = paired_evidence(counted.pair(model), is_binary=counted.is_binary(model)), Match()
            else:
                evidence, match = matches[i][model].blocks.matched, matches[i][model]
            tests *= 1 if tally.segment == OVERALL else segment_tests
            own[model] = Contest(counted, model, design, evidence, tests, match, _read_variance(snapshot, tally, model))
        contests.append(own)
    for model, later in read_restarted(snapshot, tallies):
        for i, own in zip(later, read_contests(snapshot, list(later.values()), now, segment_tests), strict=True):
            contests[i][model] = replace(own[model], tests=contests[i][model].tests)
    return contests


def read_restarted(snapshot: Connection, tallies: Sequence[Tally]) -> Iterator[tuple[int, dict[int, Tally]]]:
    """Each challenger that began again, with the counts since then of the tallies that it is in, by their places."""
    for model in {model for tally in tallies for model in _restarted(tally)}:
        places = {i: one for i, one in enumerate(tallies) if model in _restarted(one)}
        later = read_tallies(snapshot, [(one.subject.facing(model), one.segment, one.span) for one in places.values()])
        yield model, dict(zip(places, later, strict=True))


def _restarted(tally: Tally) -> list[int]:
    """The challengers whose earlier events are no evidence."""
    runs, baseline = tally.subject.runs, tally.subject.baseline
    return [model for model, run in runs.items() if run.restart and run.start < tally.span.end and model != baseline]


def _read_variance(snapshot: Connection, tally: Tally, challenger: int) -> float | None:
    """From `expected_accuracy`, or else the baseline's run before the challenger: never from the data under test."""
    subject, options = tally.subject, tally.subject.options
    if options.expected_difference is None or tally.segment != OVERALL or subject.metric.name != subject.main:
        return None
    if (merit := options.expected_accuracy) is not None:
        return merit * (1 - merit)
    first = nth_minute(snapshot, subject.experiment.id, challenger, 1)
    [earlier] = read_tallies(snapshot, [(subject, OVERALL, Span(end=EARLIEST if first is None else first))])
    if (own := earlier.of(subject.baseline)).n < _EARLIER_EVENTS:
        return None
    return (own.squares + 1) / (own.n + 2) - ((own.good + 1) / (own.n + 2)) ** 2


def needs_matching(tally: Tally) -> bool:
    """Whether it matters when each model ran. It does not where they scored the same examples."""
    baseline = tally.of(tally.subject.baseline).n
    return any(
        tally.design(model) == "independent" or tally.pair(model).size < ALL_SHARED * max(baseline, tally.of(model).n)
        for model in tally.subject.challengers
    )
