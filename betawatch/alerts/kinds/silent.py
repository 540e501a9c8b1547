"""A model's events have stopped, or its predictions go on and their labels have stopped.

Silence is measured in arrival time, against the pauses that the same stream has taken before.
"""

import dataclasses
from collections.abc import Iterator
from functools import partial
from math import exp

import msgspec
from msgspec.structs import replace

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from betawatch.durations import format_duration, iso
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import read_tallies
from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL, Span
from storage.publishing.alerts import NoteKey
from stream.aggregation.statistics.outcomes import Counts, last_minute
from stream.events.values import shown

_LEAST_PATIENCE = 30 * MINUTE
# Random arrivals outlast 4 times the longest of 20 or more earlier pauses with a chance below 0.001, ever.
_ARRIVALS, _TIMES_LONGEST = 20, 4
_MEMORY = 14 * DAY
_NIGHT = 18 * HOUR
_LATELY = 10 * MINUTE
_BUSY = 10 * _LATELY  # ten events a second do not fall to none because evening has come
_MISSED = 100  # events that should have come, going by the other models' traffic
_GRACE = 5 * MINUTE  # after an outage of our own, for the consumers to catch up


class _Pulse(msgspec.Struct, frozen=True, array_like=True):
    count: int
    first: float
    last: float  # when the count was last seen to have risen
    arrivals: int = 0
    longest: float = 0.0  # pause, in the present span of `_MEMORY`
    longest_before: float = 0.0  # and in the one before
    lately: float = 0.0  # events up to `last`, each fading over `_LATELY`
    others: int = 0  # the other models' count at `last`
    others_lately: float = 0.0

    def after(self, count: int, others: int, now: float, watching_since: float) -> "_Pulse":
        if count <= self.count:
            return replace(self, count=count)
        pause = now - self.last if self.last >= watching_since else 0.0
        same_span = now // _MEMORY == self.last // _MEMORY
        longest = (max(self.longest, pause), self.longest_before) if same_span else (pause, self.longest)
        kept = exp(min(0.0, self.last - now) / _LATELY)
        return _Pulse(
            count, self.first, now, self.arrivals + 1, *longest,
            lately=kept * self.lately + count - self.count,
            others=others,
            others_lately=kept * self.others_lately + max(0, others - self.others),
        )  # fmt: skip

    def patience(self, fixed: float | None, others: int) -> float:
        if self.arrivals < (_ARRIVALS if fixed is None else 1):
            return float("inf")
        learnt = max(_LEAST_PATIENCE, _TIMES_LONGEST * max(self.longest, self.longest_before))
        busy = self.lately >= _BUSY and learnt == _LEAST_PATIENCE
        left_behind = self.lately * (others - self.others) > _MISSED * self.others_lately
        # The hours of the day in which it has not been watched yet may be its night.
        night = 0.0 if busy or left_behind else min(_NIGHT, self.first + DAY + HOUR - self.last)
        return fixed or max(learnt, night)


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    notes, now = look.recall("silent", tuple[_Pulse, _Pulse]), look.now
    # An exclusion changes no arrival.
    wanted = [
        (dataclasses.replace(one.per_event().on(ACCURACY), excluded=()), OVERALL, Span()) for one in look.subjects
    ]
    for tally in read_tallies(look.snapshot, wanted):
        subject = tally.subject
        owner, options, fixed = subject.experiment.id, subject.options, subject.options.alerts.silent_after
        all_sent, all_scored = (
            sum(one.answered for one in tally.models.values()),
            sum(one.scored for one in tally.models.values()),
        )
        for model, name in look.watched[owner].items():
            own, key = tally.answers(model), NoteKey(owner, "silent", model=model)
            if (sent := own.answered) < options.min_events:
                continue
            others_sent, others_scored = all_sent - sent, all_scored - own.scored
            events, labels = notes.get(key) or (
                _Pulse(sent, now, now, others=others_sent),
                _Pulse(own.scored, now, now, others=others_scored),
            )
            events = events.after(sent, others_sent, now, look.watching_since)
            labels = labels.after(own.scored, others_scored, now, look.watching_since)
            look.note(key, (events, labels))
            # The labels' silence is counted up to the last prediction, so a model that stops gives one alert.
            unlabelled = events.last - labels.last - options.label_delay
            for about, pulse, overdue in (
                ("events", events, now - events.last > events.patience(fixed, others_sent)),
                (
                    "labels",
                    labels,
                    own.pending + own.expired > 0 and unlabelled > labels.patience(fixed, others_scored),
                ),
            ):
                target = Target(owner, name, about=about)
                if alert := firing.get(target):
                    holds = pulse.last <= alert.started
                else:
                    settled = now - look.watching_since >= min(_GRACE, fixed or _GRACE)
                    holds = overdue and settled and _was_live(look, subject, model, events)
                if holds:
                    yield Finding(target, partial(_account, target, own, pulse.last, now))


def _was_live(look: Look, subject: Subject, model: int, events: _Pulse) -> bool:
    """All the events of a backfill happened before it began."""
    newest = last_minute(look.snapshot, subject.experiment.id, model)
    return newest is not None and newest > events.first


def _account(target: Target, counts: Counts, last: float, now: float) -> Account:
    name, quiet = shown(target.model), format_duration(now - last)
    if target.about == "labels":
        message = f"No label has come for {name} in {quiet}, and {counts.pending:,} of its predictions wait for one."
    else:
        message = (
            f"{name} has sent nothing for {quiet}, after {counts.answered:,} events. "
            "If it was taken out of service, add it to `alerts.retired`."
        )
    return message, {"last_seen": iso(last), "scored": counts.scored, "pending": counts.pending}


KIND = Kind(check, {Scope.PULSE}, "They are arriving again.")
