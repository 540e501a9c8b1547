"""The one judge. Every verdict that is shown, sent or gated on comes from here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

import numpy as np

from betawatch.client.result import Verdict
from betawatch.experiments.contests import Contest, tolerance_of
from betawatch.experiments.tolerance import planned_tolerance
from betawatch.stats.arrays import Floats, rows_of
from betawatch.stats.bets import Bets, choose_bets, declared_stake
from betawatch.stats.evidence import Evidence, always_valid_interval
from betawatch.stats.one_look import OneLook
from betawatch.stats.plan import labels_needed, labels_until
from betawatch.stats.verdict import decide, handicap

GRAVE = 5  # tolerances: a loss that nobody would accept without being asked
_RATIO_EVENTS = 30  # below this the normal approximation is no guide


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
    estimate: float  # challenger less baseline, in the metric's own units

    @property
    def enough(self) -> bool:
        """Whether both models have `min_events`, of a metric that is fit for a verdict."""
        return self.verdict != "insufficient_data"


class Outlook(NamedTuple):
    interval: tuple[float, float]  # of the difference, in the metric's own units; always valid
    progress: float  # from 0 to 1: how far the strongest claim has come towards the threshold
    labels_needed: int | None


def judge(contests: Sequence[Contest]) -> list[Judgement]:
    """Hold each contest's counts against its experiment's settings. Many cost far less in one call than in many."""
    judgements = {}
    for members, evidence, alpha, tolerance, bets in _stacked(contests):
        found = decide(
            evidence, alpha=alpha, tolerance=tolerance, bets=bets, excess=[contests[i].excess for i in members]
        )
        for i, row in zip(members, rows_of(*(getattr(found, name) for name in Judgement._fields[1:])), strict=True):
            judgements[i] = _qualified(Judgement(contests[i], *row))
    return [judgements[i] for i in range(len(contests))]


def _qualified(found: Judgement) -> Judgement:
    contest, subject = found.contest, found.contest.subject
    found = found._replace(estimate=found.estimate * contest.slope + 0.0)
    is_rough = contest.is_of_ratios and contest.pair.n < _RATIO_EVENTS
    if subject.metric.unfit or is_rough or min(contest.baseline.n, contest.challenger.n) < subject.options.min_events:
        return found._replace(verdict="insufficient_data", non_inferior=False, materially_worse=False)
    if not found.materially_worse:
        return found
    # Any one of these fails a challenger, so they share the error rate. A pass needs all, so it shares none.
    ways = len(subject.gated) + bool(subject.options.guard_segments)
    is_shown = found.log_worse >= found.log_threshold + log(ways)
    return found._replace(materially_worse=is_shown and abs(found.estimate) > tolerance_of(contest.settled))


def shows(found: Judgement, lead: float, *, of_baseline: bool = False) -> bool:
    """Whether the challenger, or else the baseline, is shown to lead by more than this much merit."""
    evidence, lead, _, bets = _claim(found.contest, lead, of_baseline)
    return lead < 1 and bool(evidence.log_e(lead, bets)[0] >= found.log_threshold)


def _claim(contest: Contest, lead: float, of_baseline: bool) -> tuple[Evidence, float, Floats, Bets]:
    """The evidence from the claimant's side, the lead that it must show, and the rules."""
    [(_, evidence, alpha, _, bets)] = _stacked([contest])
    if of_baseline:
        return evidence.swapped(), lead + float(handicap(-contest.excess)), alpha, bets
    return evidence, lead + float(handicap(contest.excess)), alpha, bets


def outcomes_until(found: Judgement, lead: float, *, of_baseline: bool = False) -> int | None:
    """Roughly how many more outcomes it takes to show that lead, if they go on as they have."""
    evidence, lead, alpha, bets = _claim(found.contest, lead, of_baseline)
    more = float(labels_until(evidence, [_labels(found.contest)], lead, alpha=alpha, bets=bets)[0])
    return round(more) if found.enough and more < 1e15 else None


def intervals_over_time(contest: Contest, sums: Evidence) -> list[tuple[float, float]]:
    """The always-valid interval at each of the contest's earlier stages, whose sums are given as arrays."""
    [(_, _, alpha, _, bets)] = _stacked([contest])
    return [_scaled(ends, contest) for ends in rows_of(*always_valid_interval(sums, alpha, bets))]


def _scaled(ends: Sequence[float], contest: Contest) -> tuple[float, float]:
    slope, excess = contest.slope, contest.excess
    low, high = sorted(((ends[0] + min(excess, 0)) * slope, (ends[1] + max(excess, 0)) * slope))
    return low, high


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
            found[i] = Outlook(
                _scaled(interval, one.contest), progress, round(more) if one.enough and more < 1e15 else None
            )
    return [found[i] for i in range(len(judgements))]


def _labels(contest: Contest) -> int:
    return contest.pair.size if contest.design == "paired" else contest.baseline.n + contest.challenger.n


def _planned_tolerance(contest: Contest) -> float:
    return planned_tolerance(contest.subject.options, contest.subject.metric)


def _stake(contest: Contest) -> float:
    """The bet on the declared effect, or 0. Where equal models are expected, the effect to show is the tolerance."""
    options, models = contest.subject.options, contest.subject.models
    if options.expected_difference is None or contest.variance is None:
        return 0.0
    shares = [(options.split or {}).get(models[model or 0]) for model in (contest.model, contest.subject.baseline)]
    share = shares[0] / (shares[0] + shares[1]) if shares[0] and shares[1] else 0.5
    difference = contest.in_merit(options.expected_difference or _planned_tolerance(contest))
    return declared_stake(difference, contest.variance, paired=contest.design == "paired", share=share)


def _stacked(contests: Sequence[Contest]) -> Iterator[tuple[list[int], Evidence, Floats, Floats, Bets]]:
    """The places of the contests whose evidence is of one kind, with that evidence and their rules as arrays."""
    by_kind = defaultdict(list)
    for i, contest in enumerate(contests):
        by_kind[type(contest.evidence), contest.subject.is_finished].append(i)
    for (kind, is_finished), members in by_kind.items():
        own = [contests[i] for i in members]
        evidence = kind(*np.array([one.evidence.parts() for one in own], dtype=float).T)
        rules = np.array([(one.subject.options.alpha / one.tests, one.margin, _stake(one)) for one in own])
        alpha, tolerance, stake = rules.T
        planned = [_planned_tolerance(one) / one.subject.metric.step for one in own]
        yield members, OneLook.of(evidence) if is_finished else evidence, alpha, tolerance, choose_bets(planned, stake)
