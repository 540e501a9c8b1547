"""A model's events have stopped, or its predictions go on and their labels have stopped.

Silence is measured in arrival time, against the pauses that the same stream has taken before.
"""

from collections.abc import Iterator
from functools import partial

import msgspec
from msgspec.structs import replace

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from betawatch.durations import format_duration, iso
from betawatch.experiments.subjects import Subject
from storage import activity
from storage.alerts import NoteKey
from storage.buckets import DAY, MINUTE
from storage.counts import Counts
from stream.values import shown

_LEAST_PATIENCE = 30 * MINUTE
# Random arrivals outlast 4 times the longest of 20 or more earlier pauses with a chance below 0.001, ever.
_ARRIVALS, _TIMES_LONGEST = 20, 4
_MEMORY = 14 * DAY
_GRACE = 5 * MINUTE  # after an outage of our own, for the consumers to catch up


class _Pulse(msgspec.Struct, frozen=True, array_like=True):
    count: int
    first: float
    last: float  # when the count was last seen to have risen
    arrivals: int = 0
    longest: float = 0.0  # pause, in the present span of `_MEMORY`
    longest_before: float = 0.0  # and in the one before

    def after(self, count: int, now: float, watching_since: float) -> "_Pulse":
        if count <= self.count:
            return replace(self, count=count)
        pause = now - self.last if self.last >= watching_since else 0.0
        same_span = now // _MEMORY == self.last // _MEMORY
        longest = (max(self.longest, pause), self.longest_before) if same_span else (pause, self.longest)
        return _Pulse(count, self.first, now, self.arrivals + 1, *longest)

    def patience(self, fixed: float | None) -> float:
        if self.arrivals < (_ARRIVALS if fixed is None else 1):
            return float("inf")
        return fixed or max(_LEAST_PATIENCE, _TIMES_LONGEST * max(self.longest, self.longest_before))


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    notes, now = look.recall("silent", tuple[_Pulse, _Pulse]), look.now
    for tally in look.tallies:
        subject = tally.subject
        owner, options, fixed = subject.experiment.id, subject.options, subject.options.alerts.silent_after
        for model, name in look.watched[owner].items():
            own, key = tally.of(model), NoteKey(owner, "silent", model=model)
            total = own.scored + own.pending + own.expired
            if total < options.min_events:
                continue
            events, labels = notes.get(key) or (_Pulse(total, now, now), _Pulse(own.scored, now, now))
            events, labels = (
                events.after(total, now, look.watching_since),
                labels.after(own.scored, now, look.watching_since),
            )
            look.note(key, (events, labels))
            # The labels' silence is counted up to the last prediction, so a model that stops gives one alert.
            for about, pulse, overdue in (
                ("events", events, now - events.last > events.patience(fixed)),
                ("labels", labels, events.last - labels.last > labels.patience(fixed) + options.label_delay),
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
    newest = activity.last_minute(look.snapshot, subject.experiment.id, model)
    return newest is not None and newest > events.first


def _account(target: Target, counts: Counts, last: float, now: float) -> Account:
    name, quiet = shown(target.model), format_duration(now - last)
    if target.about == "labels":
        message = f"No label has come for {name} in {quiet}, and {counts.pending:,} of its predictions wait for one."
    else:
        message = (
            f"{name} has sent nothing for {quiet}, after {counts.scored + counts.pending + counts.expired:,} events. "
            "If it was taken out of service, add it to `alerts.retired`."
        )
    return message, {"last_seen": iso(last), "scored": counts.scored, "pending": counts.pending}


KIND = Kind(check, {Scope.PULSE}, "They are arriving again.")
