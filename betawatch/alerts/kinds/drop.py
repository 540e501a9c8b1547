"""A model's accuracy has dropped from its own reference period, overall or on a segment."""

from collections.abc import Iterator, Mapping
from functools import partial

import msgspec
import numpy as np

from betawatch.alerts.drop_causes import Causes, MovedMix
from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, tallied
from betawatch.durations import iso
from betawatch.experiments.series import NO_ROWS, Rows, read_series
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import read_tallies, settled_until
from betawatch.experiments.totals import Totals
from betawatch.formats import percent
from betawatch.settings.alerts import AlertOptions
from betawatch.stats.drop import Drop, DropState, Reference, assess_drop
from betawatch.verdicts.wording import standing
from storage.alerts import NoteKey
from storage.buckets import DAY, EARLIEST, HOUR, MINUTE, OVERALL, Span, ceiling, floor
from stream.values import shown

_NO_HOURS = NO_ROWS[:, :3]


class _Note(msgspec.Struct):
    settings: tuple[int | None, int | None, float]  # a change to these starts afresh
    state: DropState = DropState()
    reference: Reference | None = None  # for when its hours have expired

    def after(self, drop: Drop | None) -> "_Note":
        if drop is None:
            # There is nothing to test in the hour of a recovery either, and that recovery must not be forgotten.
            return _Note(self.settings, DropState(resolved=self.state.resolved), self.reference)
        lasting = drop.firing or not drop.reference.provisional
        return _Note(self.settings, drop.state, drop.reference if lasting else None)


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    subject = look.subjects[0].per_event()
    owner, options = subject.experiment.id, subject.options.alerts
    overall = OVERALL in look.segments
    [totals] = read_tallies(look.snapshot, [(subject, OVERALL, Span())])
    models = {
        model: name
        for model, name in look.watched[owner].items()
        if totals.of(model).n >= subject.options.min_events and not subject.metric.unfit
    }
    if not models:
        return
    expired = None if overall else subject.experiment.hours_from
    hours_from = EARLIEST if expired is None else ceiling(expired, DAY)
    series = {OVERALL: _overall_hours(look, subject)} if overall else _segment_hours(look, subject, hours_from)
    notes, blank = look.recall("drop", _Note), _Note((*options.reference, options.drop_tolerance))
    tests, found = len(models) * max(1, len(look.every_segment)), []
    for segment, segment_name in look.segments.items():
        for model, name in models.items():
            key, target = NoteKey(owner, "drop", segment, model), Target(owner, name, segment_name)
            note = notes[key] if key in notes and notes[key].settings == blank.settings else blank
            rows = series[segment].get(model, _NO_HOURS)
            drop = _assess(rows, note, options, tests, hours_from)
            kept = note.after(drop)
            if key in notes or kept != blank:
                look.note(key, kept)
            # A segment that was crowded out by others must not take its turn once it is already mending.
            if drop and drop.firing and (target in firing or note.state.fired is None or _is_low(rows, drop)):
                causes = Causes(look.snapshot, subject, model, rows, drop, look.now)
                found += [(drop.log_evidence, finding) for finding in _findings(target, causes, firing)]
    yield from (finding for _, finding in sorted(found, key=lambda pair: -pair[0]))


def _findings(target: Target, causes: Causes, firing: Firing) -> Iterator[Finding]:
    """A moved mix is an alert of its own, so that a real fall on top of it is still news."""
    warning = target._replace(about="mix")
    warned = firing.get(warning)
    moved = None
    if not target.segment and target not in firing:
        moved = causes.moved_mix(warned.details["key"] if warned else None)
    if moved:
        yield Finding(warning, partial(_mix_account, target, causes, moved))
        return
    yield Finding(target, partial(_account, target, causes))
    if warned:
        yield Finding(warning, lambda: (warned.message, warned.details))


def _assess(rows: Rows, note: _Note, options: AlertOptions, tests: int, hours_from: int) -> Drop | None:
    start, end = options.reference
    rows = rows[(rows[:, 1] + rows[:, 2] > 0) & (rows[:, 0] >= (EARLIEST if start is None else start))]
    if len(rows) < 3:
        return None
    # A model that came after the chosen period has only its own first days to go by.
    period = (start, end) if start is not None and end is not None and rows[1, 0] < end else None
    # While its hours are there the reference is worked out anew, so that late events and backfills count.
    stored = note.reference if note.reference and note.reference.start < hours_from else None
    return assess_drop(
        rows[:, 0].astype(np.int64),
        rows[:, 1],
        rows[:, 2],
        note.state,
        tests=tests,
        drop_tolerance=options.drop_tolerance,
        period=period,
        reference=stored,
    )


def _is_low(rows: Rows, drop: Drop) -> bool:
    right, wrong = rows[-3:, 1:3].sum(axis=0)
    return bool(wrong > drop.reference.limit * (right + wrong))


def _overall_hours(look: Look, subject: Subject) -> Mapping[int, Rows]:
    """Hours up to the last minute that is closed and settled."""
    end = floor(look.now - subject.options.label_delay, MINUTE)
    last = floor(end, HOUR)
    series = {model: rows[rows[:, 0] < last, :3] for model, rows in look.hours(subject).items()}
    for model, rows in read_series(look.snapshot, subject, [OVERALL], MINUTE, Span(last, end))[OVERALL].items():
        series[model] = np.vstack([series.get(model, _NO_HOURS), [last, *rows[:, 1:3].sum(axis=0)]])
    return series


def _segment_hours(look: Look, subject: Subject, hours_from: int) -> dict[int, dict[int, Rows]]:
    """Settled hours, and before them days where the hours have expired."""
    end = min(settled_until(subject, min(look.segments), look.now), floor(look.now, HOUR) + HOUR)
    series: dict[int, dict[int, Rows]] = {segment: {} for segment in look.segments}
    for width, span in ((DAY, Span(EARLIEST, min(hours_from, floor(end, DAY)))), (HOUR, Span(hours_from, end))):
        if span.start < span.end:
            for segment, models in read_series(look.snapshot, subject, look.segments, width, span).items():
                for model, rows in models.items():
                    series[segment][model] = np.vstack([series[segment].get(model, _NO_HOURS), rows[:, :3]])
    return series


def _account(target: Target, causes: Causes) -> Account:
    fall, details = _fall(causes)
    message = f"The accuracy of {shown(target.model)} has dropped{target.where}: {fall}"
    worst = [] if target.segment else causes.worst_segments()
    if worst:
        falls = (f"{shown(one['segment'])} ({percent(one['before'])} to {percent(one['since'])})" for one in worst)
        message += f" Worst hit: {', '.join(falls)}."
    return message, {**details, "worst_segments": worst}


def _mix_account(target: Target, causes: Causes, moved: MovedMix) -> Account:
    fall, details = _fall(causes)
    message = (
        f"The mix of traffic to {shown(target.model)} has moved: {shown(moved.segment)} went from "
        f"{percent(moved.share_before)} to {percent(moved.share_since)} of it. That alone takes its accuracy to "
        f"{percent(moved.expected)}, and no fall beyond that is shown: {fall} "
        "To accept the new mix, set `alerts.reference_from`."
    )
    return message, {**details, "worst_segments": [], **moved._asdict()}


def _fall(causes: Causes) -> Account:
    drop, start = causes.drop, causes.start
    reference, onset = drop.reference, drop.onset
    before, since = (
        Totals(round(good + bad), good) for good, bad in ((reference.right, reference.wrong), causes.since)
    )
    metric = causes.subject.metric
    message = (
        f"{standing(causes.subject, since)} since {iso(start)}, "
        f"against {metric.show(metric.value(before.mean))} in its reference period."
    )
    if onset:
        message += f" It began between {iso(onset.earliest)} and {iso(onset.latest + HOUR)}."
    return message, {
        "start": iso(start),
        "start_range": [iso(onset.earliest), iso(onset.latest + HOUR)] if onset else None,
        "accuracy_now": onset.accuracy_now if onset else None,
        "since": tallied(since),
        "reference": {"from": iso(reference.start), "until": iso(reference.end), **tallied(before)},
        "log_evidence": drop.log_evidence,
        "log_threshold": drop.log_threshold,
    }


KIND = Kind(
    check, {Scope.HISTORY, Scope.SEGMENTS}, "Its accuracy is back at its reference, or the reference was changed."
)
