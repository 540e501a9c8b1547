"""Simulated traffic, watched through the product's own statistics. The benchmark and the quick tests share it.

A stream is an array with one row a minute: baseline right, baseline wrong, challenger right, challenger wrong.
"""

from typing import NamedTuple

import numpy as np

from betawatch.stats import drop, succession
from betawatch.stats.bets import USUAL, choose_bets, declared_stake
from betawatch.stats.blocks import block_increments, increments_by_period
from betawatch.stats.evidence import Matched, Paired, log_rate_wealth
from betawatch.stats.plan import Rule, plan_independent, plan_paired
from betawatch.stats.verdict import decide

ALPHA, TOLERANCE, LOOKS = 0.05, 0.01, 1000
HOUR = 3600


def independent_stream(random, accuracy, difference=0.0, share=0.5, events=100, looks=LOOKS):
    """`accuracy` (the baseline's) and `share` (the challenger's) are numbers, or arrays with one entry a minute."""
    challenger = random.binomial(events, share, looks)
    baseline = events - challenger
    a, b = random.binomial(baseline, accuracy), random.binomial(challenger, accuracy + difference)
    return np.column_stack([a, baseline - a, b, challenger - b])


def ramp_stream(random, accuracy, difference=0.0):
    """The challenger's share rises from 5% to 50% while both models improve, which flatters it in pooled counts."""
    errors = (1 - accuracy) * np.linspace(1.2, 0.8, LOOKS)
    return independent_stream(random, 1 - errors, difference, np.linspace(0.05, 0.5, LOOKS))


def increments(stream):
    return block_increments(60 * np.arange(len(stream)), stream, 60)


def watch_independent(stream, bets=USUAL):
    """The decision after each block. A look between two blocks' ends sees the earlier one's."""
    return decide(Matched(*np.cumsum(increments(stream).parts(), axis=1)), alpha=ALPHA, tolerance=TOLERANCE, bets=bets)


def watch_inside_minutes(stream, looks_a_minute=10):
    """Take the rows as parts of minutes, and decide after each one with the unfinished minute as a block."""
    so_far = stream.reshape(-1, looks_a_minute, 4).cumsum(axis=1)
    parts = np.reshape(increments(so_far.reshape(-1, 4)).parts(), (4, -1, looks_a_minute))
    finished = parts[:, :, -1:].cumsum(axis=1) - parts[:, :, -1:]
    return decide(Matched(*(finished + parts).reshape(4, -1)), alpha=ALPHA, tolerance=TOLERANCE)


def paired_stream(random, disagreement, difference=0.0, events=100, looks=LOOKS):
    """Each row is baseline only, challenger only, ties."""
    shares = [(disagreement - difference) / 2, (disagreement + difference) / 2, 1 - disagreement]
    return random.multinomial(events, shares, looks)


def watch_paired(stream, alpha=ALPHA):
    return decide(Paired(*stream.cumsum(axis=-2).T), alpha=alpha, tolerance=TOLERANCE)


def shown(decision, difference):
    """At which looks the challenger is shown to lead by more than `difference`, which is 0 or -tolerance."""
    return decision.non_inferior if difference < 0 else decision.verdict == "better"


class Case(NamedTuple):
    """A challenger that is `difference` ahead, to be shown `better`; or, with none, `non_inferior`."""

    accuracy: float
    difference: float
    share: float = 0.5
    disagreement: float | None = None  # makes it paired
    tolerance: float = TOLERANCE
    events: int = 100  # a minute
    looks: int = 800

    def rule(self, declared):
        variance, effect = self.accuracy * (1 - self.accuracy), declared * (self.difference or self.tolerance)
        stake = declared_stake(effect, variance, paired=self.disagreement is not None, share=self.share)
        return Rule("better" if self.difference else "non-inferior", ALPHA, self.tolerance, stake=stake)

    def planned(self, declared):
        if self.disagreement is None:
            return plan_independent(self.accuracy, self.difference, self.rule(declared), share=self.share)
        return plan_paired(self.difference, self.disagreement, self.rule(declared))

    def stream(self, random):
        if self.disagreement is None:
            return independent_stream(random, self.accuracy, self.difference, self.share, self.events, self.looks)
        return paired_stream(random, self.disagreement, self.difference, self.events, self.looks)

    def events_until(self, stream, declared):
        """How many events the verdict took, with a look each minute; inf if the stream ended first."""
        rule, totals, minutes = self.rule(declared), stream.cumsum(axis=0), 60 * np.arange(len(stream))
        if self.disagreement is None:
            evidence = Matched(*np.cumsum(increments_by_period(minutes, stream, 60, minutes).parts(), axis=1))
            fewest = np.minimum(totals[:, :2].sum(axis=1), totals[:, 2:].sum(axis=1))
        else:
            evidence, fewest = Paired(*totals.T), totals.sum(axis=1)
        decision = decide(evidence, alpha=ALPHA, tolerance=self.tolerance, bets=choose_bets(self.tolerance, rule.stake))
        hits = shown(decision, rule.margin) & (fewest >= rule.min_events)
        return totals[hits.argmax()].sum() if hits.any() else np.inf


def hourly_error_rates(random, pattern, hours):
    """Error rates around 0.10 that never drop for good: steady, a daily cycle of one point, or one point of jitter."""
    if pattern == "daily cycle":
        return 0.1 + 0.01 * np.sin(2 * np.pi * (np.arange(hours) / 24 + random.random()))
    return 0.1 + (pattern == "jitter") * random.normal(0, 0.01, hours)


def hourly_stream(random, error_rates, events_an_hour):
    """Right and wrong counts for each hour."""
    events = random.poisson(events_an_hour, error_rates.size)
    wrong = random.binomial(events, error_rates)
    return events - wrong, wrong


def first_alarm_after_promotion(right, wrong, changes):
    """The hours from the last of `changes`, at each of which a new model takes over, until `drop` fires, or None."""
    hours = succession.Hours(HOUR * np.arange(right.size), right, wrong)
    *earlier, own = (hours.only(part[(right + wrong)[part] > 0]) for part in np.split(np.arange(right.size), changes))
    inherited = succession.inherited_reference(list(enumerate(earlier, 1)), TOLERANCE)
    # A reference rests only on the hours before it serves, so they can all be found at once.
    references = succession.successor_references(own, inherited)
    for end in range(1, own.times.size + 1):
        if np.logaddexp.reduce(drop.log_starts(*own.only(slice(end)), references)) >= np.log(drop.THRESHOLD):
            return own.times[end - 1] // HOUR + 1 - changes[-1]
    return None


def first_drop_alarm(right, wrong):
    """The index of the first hour at whose end `assess_drop` fires, or None.

    R sums at most 1,000 means over bets, so it cannot reach the threshold unless one bet from one start, with its
    weight, reaches a thousandth of it. Only the hours where one does are assessed, which loses no alarm.
    """
    hours = HOUR * np.arange(right.size)
    candidates = np.zeros(right.size, dtype=bool)
    for reference in drop.choose_references(hours, right, wrong):
        if reference.limit < 1:
            young, first = reference.provisional, reference.end // HOUR
            own = slice(first, None)
            counts = (np.append(0, part[own]) / reference.overdispersion for part in (wrong, right))
            wealth = log_rate_wealth(*counts, reference.limit).cumsum(axis=0)
            starts = np.where((np.arange(len(wealth)) < 24)[:, None] | (not young), wealth, np.inf)
            best = (wealth - np.minimum.accumulate(starts)).max(axis=1)[1:] + young * np.log(drop.YOUNG_WEIGHT)
            candidates[own] |= best >= np.log(drop.THRESHOLD / drop.STARTS)
    for hour in candidates.nonzero()[0]:
        assessment = drop.assess_drop(hours[: hour + 1], right[: hour + 1], wrong[: hour + 1])
        if assessment is not None and assessment.firing:
            return int(hour)
    return None
