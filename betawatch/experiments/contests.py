"""The counts on which a verdict rests, in the form that the judge takes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from betawatch.experiments.matching import Wanted, read_matches
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import Design, Tally, read_tallies, settled_until
from betawatch.stats.evidence import Evidence, Paired
from storage.buckets import EARLIEST, OVERALL, Span
from storage.counts import Counts, PairCounts
from storage.database import Connection
from storage.names import Experiment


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


def read_contests(
    snapshot: Connection, tallies: Sequence[Tally], now: float, segment_tests: int = 1
) -> list[dict[int, Contest]]:
    """For each tally, which must count from the experiment's start, the contest of each challenger.

    The error rate is shared among the challengers that have enough events and, for a segment, among `segment_tests`
    segments: all that the experiment has, whichever of them are asked for.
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

    contests = []
    for i, (tally, counted) in enumerate(zip(tallies, settled, strict=True)):
        subject, own = tally.subject, {}
        baseline, least = counted.of(subject.baseline), subject.options.min_events
        tests = max(1, sum(counted.of(model).scored >= least for model in subject.challengers))
        tests *= 1 if tally.segment == OVERALL else segment_tests
        for model in subject.challengers:
            challenger, pair, design = counted.of(model), counted.pair(model), tally.design(model)
            if design == "paired":
                evidence: Evidence = Paired(pair.baseline_only, pair.challenger_only, pair.both + pair.neither)
                moved = False
            else:
                evidence, moved = matches[i][model].blocks.matched, matches[i][model].split.moved
            own[model] = Contest(
                subject, tally.segment, model, design, evidence, baseline, challenger, pair, tests, moved
            )
        contests.append(own)
    return contests


def needs_matching(tally: Tally) -> bool:
    return any(tally.design(model) == "independent" for model in tally.subject.challengers)
