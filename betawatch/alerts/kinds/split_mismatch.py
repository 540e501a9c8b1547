"""Traffic is not shared among the models as `split` declares, which often means that events are being lost."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import log

import msgspec

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import read_tallies
from betawatch.experiments.traffic import all_running, served
from betawatch.formats import percent
from betawatch.stats.mix import SPLIT_THRESHOLD, log_split_mismatch
from storage.aggregates.buckets import DAY, EARLIEST, MINUTE, OVERALL, Span, ceiling
from storage.publishing.alerts import NoteKey
from stream.events.values import shown

_LOG_THRESHOLD = log(SPLIT_THRESHOLD)
_MATTERS = 0.01  # of a model's declared share; no router is exact over a billion events
_CONVINCING = 100_000


class _Note(msgspec.Struct):
    shares: dict[str, float]
    since: int = EARLIEST  # earlier events belong to another split, or to a fault that was mended


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    [subject] = look.subjects
    owner, split = subject.experiment.id, subject.options.split
    key, target = NoteKey(owner, "split_mismatch"), Target(owner)
    notes = look.recall("split_mismatch", _Note)
    if not split or not split.keys().isdisjoint(subject.options.alerts.retired):
        look.note(key, _Note({}))  # so that a split declared later is not held against today's traffic
        return
    if not look.watched[owner]:
        return
    shares = {name: round(share / sum(split.values()), 12) for name, share in sorted(split.items())}
    note, afresh = notes.get(key, _Note(shares)), _Note(shares, ceiling(look.now, MINUTE))
    if note.shares != shares:
        note = afresh
    elif (alert := firing.get(target)) and look.now - alert.started >= DAY:
        # The old events would hold the evidence up for ever, so a clean day that is large enough clears it.
        day = _events(look, subject, shares, ceiling(look.now - DAY, MINUTE))
        if sum(day.values()) >= min(sum(alert.details["events"].values()), _CONVINCING) and _log_e(day, shares) < 0:
            note = afresh
    look.note(key, note)
    heard = subject.decided.splits[-1][0] if subject.decided.running else EARLIEST
    events = _events(look, subject, shares, max(note.since, heard, all_running(look.snapshot, subject, shares)))
    if (total := sum(events.values())) < subject.options.min_events:
        return
    log_evidence, error = _log_e(events, shares), max(abs(events[name] / total / shares[name] - 1) for name in shares)
    log_needed, size = (0.0, _MATTERS / 2) if target in firing else (_LOG_THRESHOLD, _MATTERS)
    if log_evidence >= log_needed and error >= size:
        yield Finding(
            target, partial(_account, "units" if served(subject).per_unit else "events", events, shares, log_evidence)
        )


def _events(look: Look, subject: Subject, shares: Mapping[str, float], since: int) -> dict[str, int]:
    """Answers, labelled or not, so the labels' delay plays no part. Traffic that is split by unit counts units."""
    [tally] = read_tallies(look.snapshot, [(served(subject), OVERALL, Span(since))])
    return {name: tally.of(subject.number(name)).n for name in shares}


def _log_e(events: Mapping[str, int], shares: Mapping[str, float]) -> float:
    return log_split_mismatch([events[name] for name in shares], list(shares.values()))


def _account(what: str, events: dict[str, int], shares: dict[str, float], log_evidence: float) -> Account:
    total = sum(events.values())
    furthest = sorted(shares, key=lambda name: -abs(events[name] / total - shares[name]))[:4]
    seen = "; ".join(
        f"{shown(name)} has {events[name]:,} {what}, {percent(events[name] / total)} and not {percent(shares[name])}"
        for name in furthest
    )
    details = {"events": events, "declared": shares, "log_evidence": log_evidence, "log_threshold": _LOG_THRESHOLD}
    return f"Traffic is not split as declared: {seen}.", details


KIND = Kind(check, {Scope.HISTORY}, "Traffic follows the declared split, or the split was changed.")
