"""A challenger's segments, as the gate and the doubts judge them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from betawatch.experiments.contests import Contest, read_contests
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import Tally, read_segment_tallies, read_tallies, settled_until
from betawatch.verdicts.judge import Judgement, judge
from storage.aggregates.buckets import OVERALL, Span
from storage.database import Connection


def read_parts(
    snapshot: Connection, subject: Subject, contest: Contest, segments: Mapping[int, str], now: float
) -> dict[str, Judgement]:
    """Those that the challenger has served. Another metric's are costly to judge, so only where it looks worse.

    Segments settle by whole hours. While those hold little of the evidence, the younger predictions are read too.
    """
    model, is_main = contest.model, subject.metric.name == subject.main
    if segments and subject.options.label_delay:
        span = Span(end=settled_until(subject, min(segments), now))
        if 2 * read_tallies(snapshot, [(contest.subject, OVERALL, span)])[0].of(model).n < contest.challenger.n:
            subject = replace(subject, options=subject.options.model_copy(update={"label_delay": 0.0}))
    tallies = [
        own
        for own in read_segment_tallies(snapshot, subject, segments, Span())
        if (
            own.answers(model).answered
            if is_main
            else own.of(model).n and own.of(model).mean < own.of(subject.baseline).mean
        )
    ]
    found = judge([own[model] for own in read_contests(snapshot, tallies, now, len(segments))])
    return {segments[tally.segment]: own for tally, own in zip(tallies, found, strict=True)}


def may_be_uneven(contest: Contest, segments: Mapping[int, str], tallies: Sequence[Tally]) -> bool:
    """Whether the mix of some key's segments could account for half a tolerance. It is cheap, and only a screen."""
    by_key: dict[str, float] = defaultdict(float)
    for tally in tallies:
        old, new = tally.of(contest.subject.baseline), tally.of(contest.model)
        if old.n + new.n:
            more = new.n / max(1, contest.challenger.n) - old.n / max(1, contest.baseline.n)
            level = (old.good + new.good) / (old.n + new.n) - contest.baseline.mean
            by_key[segments[tally.segment].partition("=")[0]] += more * level
    return any(abs(effect) > contest.margin / 2 for effect in by_key.values())
