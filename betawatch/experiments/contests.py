"""The counts on which a verdict rests, in the form that the judge takes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from betawatch.experiments.matching import Wanted, read_matches
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import Design, Tally, read_tallies, settled_until
from betawatch.stats.evidence import Evidence, Paired
from storage import activity
from storage.buckets import EARLIEST, MINUTE, OVERALL, Span, floor
from storage.counts import Counts, PairCounts
from storage.database import Connection
from storage.names import Experiment

_EARLIER_EVENTS = 500


@dataclass(frozen=True, slots=True)
class Contest:
    """One challenger against the baseline, counting only events older than `label_delay`."""

    subject: Subject
    segment: int
    model: int  # the challenger
    design: Design
    evidence: Evidence
    baseline: Counts
    challenger: Counts
    pair: PairCounts
    tests: int  # how many comparisons share the error rate
    split_moved: bool = False
    variance: float | None = None  # of one outcome, as expected before this contest began

    @property
    def tolerance(self) -> float:
        return tolerance_of(self.subject, self.baseline)


def tolerance_of(subject: Subject, baseline: Counts) -> float:
    share = subject.options.relative_tolerance
    return subject.options.tolerance if share is None else share * baseline.failures / max(1, baseline.scored)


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

    groups: dict[tuple[Experiment, int, bool, int], list[int]] = defaultdict(list)
    for i, tally in enumerate(tallies):
        if needs_matching(tally):
            groups[
                tally.subject.experiment, tally.subject.baseline or UNSEEN_MODEL, tally.segment == OVERALL, ends[i]
            ].append(i)
    requests = [
        Wanted(experiment, baseline, tuple(tallies[i].segment for i in members), end)
        for (experiment, baseline, _, end), members in groups.items()
    ]
    states = zip(groups.values(), read_matches(snapshot, requests), strict=True)
    matches = {i: state[tallies[i].segment] for members, state in states for i in members}

    contests, live = [], _read_live(snapshot, tallies, now)
    for i, (tally, counted) in enumerate(zip(tallies, settled, strict=True)):
        subject, own = tally.subject, {}
        baseline, least = counted.of(subject.baseline), subject.options.min_events
        ready = {model for model in subject.challengers if counted.of(model).scored >= least}
        for model in subject.challengers:
            # A retired model's verdict must not grow easier for having been taken out of the running.
            rivals = ready & live[i] if model in live[i] else ready
            tests = max(1, len(rivals)) * (1 if tally.segment == OVERALL else segment_tests)
            challenger, pair, design = counted.of(model), counted.pair(model), tally.design(model)
            if design == "paired":
                evidence: Evidence = Paired(pair.baseline_only, pair.challenger_only, pair.both + pair.neither)
                moved = False
            else:
                evidence, moved = matches[i][model].blocks.matched, matches[i][model].split.moved
            own[model] = Contest(
                subject,
                tally.segment,
                model,
                design,
                evidence,
                baseline,
                challenger,
                pair,
                tests,
                moved,
                _read_variance(snapshot, tally, model),
            )
        contests.append(own)
    return contests


def _read_live(snapshot: Connection, tallies: Sequence[Tally], now: float) -> list[set[int]]:
    """For each, the challengers that are not retired and ran within `retire_after`; if none ran then, when ever."""
    keys, wanted = [(tally.subject.experiment.id, min(now, tally.span.end)) for tally in tallies], {}
    for key, tally in zip(keys, tallies, strict=True):
        subject, options = tally.subject, tally.subject.options
        if len(subject.challengers) > 1:
            start = floor(key[1] - options.alerts.retire_after - options.label_delay, MINUTE)
            wanted[key] = subject, OVERALL, Span(start, tally.span.end)
    lately = dict(zip(wanted, read_tallies(snapshot, list(wanted.values())), strict=True))
    found = []
    for key, tally in zip(keys, tallies, strict=True):
        subject = tally.subject
        kept = {model for model in subject.challengers if subject.models[model] not in subject.options.alerts.retired}
        found.append({model for model in kept if key in lately and lately[key].of(model) != Counts()} or kept)
    return found


def _read_variance(snapshot: Connection, tally: Tally, challenger: int) -> float | None:
    """From `expected_accuracy`, or else the baseline's run before the challenger: never from the data under test."""
    subject, options = tally.subject, tally.subject.options
    if options.expected_difference is None or tally.segment != OVERALL:
        return None
    if (accuracy := options.expected_accuracy) is None:
        first = activity.nth_minute(snapshot, subject.experiment.id, challenger, 1)
        [earlier] = read_tallies(snapshot, [(subject, OVERALL, Span(end=EARLIEST if first is None else first))])
        if (own := earlier.of(subject.baseline)).scored < _EARLIER_EVENTS:
            return None
        accuracy = (own.successes + 1) / (own.scored + 2)
    return accuracy * (1 - accuracy)


def needs_matching(tally: Tally) -> bool:
    return any(tally.design(model) == "independent" for model in tally.subject.challengers)
