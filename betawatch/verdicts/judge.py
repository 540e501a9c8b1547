"""The one judge. Every verdict that is shown, sent or gated on comes from here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np

from betawatch.experiments.contests import Contest
from betawatch.stats.arrays import Floats, rows_of
from betawatch.stats.bets import Bets, choose_bets, declared_stake
from betawatch.stats.evidence import Evidence, always_valid_interval
from betawatch.stats.plan import labels_needed
from betawatch.stats.verdict import decide

Verdict = Literal["better", "worse", "equivalent", "undecided", "insufficient_data"]


class Judgement(NamedTuple):
    """What a contest shows. The logarithms are those of e-values, each held against `log_threshold`."""

    contest: Contest
    verdict: Verdict
    non_inferior: bool
    materially_worse: bool
    log_better: float
    log_worse: float
    log_non_inferior: float
    log_non_superior: float
    log_threshold: float
    estimate: float  # challenger less baseline

    @property
    def enough(self) -> bool:
        """Whether both models have `min_events`."""
        return self.verdict != "insufficient_data"


class Outlook(NamedTuple):
    interval: tuple[float, float]  # of the difference; always valid
    progress: float  # from 0 to 1: how far the strongest claim has come towards the threshold
    labels_needed: int | None


def judge(contests: Sequence[Contest]) -> list[Judgement]:
    """Hold each contest's counts against its experiment's settings. Many cost far less in one call than in many."""
    judgements = {}
    for members, evidence, alpha, tolerance, bets in _stacked(contests):
        found = decide(evidence, alpha=alpha, tolerance=tolerance, bets=bets)
        for i, row in zip(members, rows_of(*(getattr(found, name) for name in Judgement._fields[1:])), strict=True):
            contest = contests[i]
            judgements[i] = Judgement(contest, *row)
            if min(contest.baseline.scored, contest.challenger.scored) < contest.subject.options.min_events:
                judgements[i] = Judgement(contest, "insufficient_data", False, False, *row[3:])
    return [judgements[i] for i in range(len(contests))]


def outlooks(judgements: Sequence[Judgement]) -> list[Outlook]:
    """How near each is to a verdict. It is apart from `judge` because it costs ten times as much."""
    found = {}
    for members, evidence, alpha, tolerance, bets in _stacked([judgement.contest for judgement in judgements]):
        own = [judgements[i] for i in members]
        intervals = rows_of(*always_valid_interval(evidence, alpha, bets))
        needed = labels_needed(
            evidence, [_labels(one.contest) for one in own], alpha=alpha, tolerance=tolerance, bets=bets
        )
        for i, one, interval, more in zip(members, own, intervals, needed.tolist(), strict=True):
            strongest = max(one.log_better, one.log_worse, min(one.log_non_inferior, one.log_non_superior))
            progress = min(max(strongest / one.log_threshold, 0.0), 1.0)
            found[i] = Outlook(interval, progress, round(more) if one.enough and more < 1e15 else None)
    return [found[i] for i in range(len(judgements))]


def _labels(contest: Contest) -> int:
    return contest.pair.total if contest.design == "paired" else contest.baseline.scored + contest.challenger.scored


def _planned_tolerance(contest: Contest) -> float:
    """A relative tolerance moves with the data, and the bets must not."""
    options = contest.subject.options
    share = options.relative_tolerance
    return options.tolerance if share is None else share * (1 - (options.expected_accuracy or 0.9))


def _stake(contest: Contest) -> float:
    """The bet on the declared effect, or 0. Where equal models are expected, the effect to show is the tolerance."""
    options, models = contest.subject.options, contest.subject.models
    if options.expected_difference is None or contest.variance is None:
        return 0.0
    shares = [(options.split or {}).get(models[model or 0]) for model in (contest.model, contest.subject.baseline)]
    share = shares[0] / (shares[0] + shares[1]) if shares[0] and shares[1] else 0.5
    difference = options.expected_difference or _planned_tolerance(contest)
    return declared_stake(difference, contest.variance, paired=contest.design == "paired", share=share)


def _stacked(contests: Sequence[Contest]) -> Iterator[tuple[list[int], Evidence, Floats, Floats, Bets]]:
    """The places of the contests whose evidence is of one kind, with that evidence and their rules as arrays."""
    by_kind = defaultdict(list)
    for i, contest in enumerate(contests):
        by_kind[type(contest.evidence)].append(i)
    for kind, members in by_kind.items():
        own = [contests[i] for i in members]
        evidence = kind(*np.array([one.evidence.parts() for one in own], dtype=float).T)
        rules = np.array([(one.subject.options.alpha / one.tests, one.tolerance, _stake(one)) for one in own])
        alpha, tolerance, stake = rules.T
        yield members, evidence, alpha, tolerance, choose_bets([_planned_tolerance(one) for one in own], stake)
