"""A model's accuracy has dropped from its own reference period, overall or on a segment."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import sqrt
from typing import Any

import msgspec
import numpy as np

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, score, tallied
from betawatch.durations import iso
from betawatch.experiments.subjects import Subject, read_segments
from betawatch.experiments.tallies import settled_until
from betawatch.formats import percent
from betawatch.settings.alerts import AlertOptions
from betawatch.stats.drop import Drop, DropState, Reference, assess_drop
from storage import counts
from storage.alerts import NoteKey
from storage.buckets import DAY, EARLIEST, HOUR, MINUTE, OVERALL, Span, ceiling, enclosing, floor
from storage.counts import NO_ROWS, Counts, Series
from stream.values import shown

_WORST_SEGMENTS = 3


class _Note(msgspec.Struct):
    settings: tuple[int | None, int | None, float]  # a change to these starts afresh
    state: DropState = DropState()
    reference: Reference | None = None  # for when its hours have expired

    def after(self, drop: Drop | None) -> "_Note":
        if drop is None:
            # There is nothing to test in the hour of a recovery either, and that recovery must not be forgotten.
            return _Note(self.settings, DropState(resolved=self.state.resolved), self.reference)
        return _Note(self.settings, drop.state, None if drop.reference.provisional else drop.reference)


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    [subject] = look.subjects
    owner, options = subject.experiment.id, subject.options.alerts
    overall = OVERALL in look.segments
    totals = counts.model_counts(look.snapshot, [owner])[owner, OVERALL]
    models = {
        model: name for model, name in look.watched[owner].items() if totals[model].scored >= subject.options.min_events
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
            rows = series[segment].get(model, NO_ROWS)
            drop = _assess(rows, note, options, tests, hours_from)
            kept = note.after(drop)
            if key in notes or kept != blank:
                look.note(key, kept)
            # A segment that was crowded out by others must not take its turn once it is already mending.
            if drop and drop.firing and (target in firing or note.state.fired is None or _is_low(rows, drop)):
                found.append((drop.log_evidence, Finding(target, partial(_account, look, target, model, rows, drop))))
    yield from (finding for _, finding in sorted(found, key=lambda pair: -pair[0]))


def _assess(rows: Series, note: _Note, options: AlertOptions, tests: int, hours_from: int) -> Drop | None:
    start, end = options.reference
    rows = rows[(rows[:, 1] + rows[:, 2] > 0) & (rows[:, 0] >= (EARLIEST if start is None else start))]
    if len(rows) < 3:
        return None
    # A model that came after the chosen period has only its own first days to go by.
    period = (start, end) if start is not None and end is not None and rows[1, 0] < end else None
    # While its hours are there the reference is worked out anew, so that late events and backfills count.
    stored = note.reference if note.reference and note.reference.start < hours_from else None
    return assess_drop(
        rows[:, 0],
        rows[:, 1],
        rows[:, 2],
        note.state,
        tests=tests,
        drop_tolerance=options.drop_tolerance,
        period=period,
        reference=stored,
    )


def _is_low(rows: Series, drop: Drop) -> bool:
    right, wrong = rows[-3:, 1:3].sum(axis=0)
    return bool(wrong > drop.reference.limit * (right + wrong))


def _overall_hours(look: Look, subject: Subject) -> Mapping[int, Series]:
    """Hours up to the last minute that is closed and settled."""
    owner, end = subject.experiment.id, floor(look.now - subject.options.label_delay, MINUTE)
    last = floor(end, HOUR)
    series = {model: rows[rows[:, 0] < last] for model, rows in look.hours.items()}
    for model, rows in counts.model_series(look.snapshot, [owner], [OVERALL], MINUTE, Span(last, end))[
        owner, OVERALL
    ].items():
        series[model] = np.vstack([series.get(model, NO_ROWS), [last, *rows[:, 1:].sum(axis=0)]])
    return series


def _segment_hours(look: Look, subject: Subject, hours_from: int) -> dict[int, dict[int, Series]]:
    """Settled hours, and before them days where the hours have expired."""
    owner = subject.experiment.id
    end = min(settled_until(subject, min(look.segments), look.now), floor(look.now, HOUR) + HOUR)
    series: dict[int, dict[int, Series]] = {segment: {} for segment in look.segments}
    for width, span in ((DAY, Span(EARLIEST, min(hours_from, floor(end, DAY)))), (HOUR, Span(hours_from, end))):
        if span.start < span.end:
            for (_, segment), models in counts.model_series(look.snapshot, [owner], look.segments, width, span).items():
                for model, rows in models.items():
                    series[segment][model] = np.vstack([series[segment].get(model, NO_ROWS), rows])
    return series


def _account(look: Look, target: Target, model: int, rows: Series, drop: Drop) -> Account:
    reference, onset = drop.reference, drop.onset
    start = onset.start if onset else reference.end
    before, since = (
        Counts(reference.right, reference.wrong),
        Counts(*rows[rows[:, 0] >= start, 1:3].sum(axis=0).tolist()),
    )
    worst = [] if target.segment else _worst_segments(look, model, reference, start)
    message = (
        f"The accuracy of {shown(target.model)} has dropped{target.where}: {score(since)} since {iso(start)}, "
        f"against {percent(before.successes / before.scored)} in its reference period."
    )
    if onset:
        message += f" It began between {iso(onset.earliest)} and {iso(onset.latest + HOUR)}."
    if worst:
        falls = (f"{shown(one['segment'])} ({percent(one['before'])} to {percent(one['since'])})" for one in worst)
        message += f" Worst hit: {', '.join(falls)}."
    return message, {
        "start": iso(start),
        "start_range": [iso(onset.earliest), iso(onset.latest + HOUR)] if onset else None,
        "accuracy_now": onset.accuracy_now if onset else None,
        "since": tallied(since),
        "reference": {"from": iso(reference.start), "until": iso(reference.end), **tallied(before)},
        "worst_segments": worst,
        "log_evidence": drop.log_evidence,
        "log_threshold": drop.log_threshold,
    }


def _worst_segments(look: Look, model: int, reference: Reference, start: int) -> list[dict[str, Any]]:
    """Ranked by the fall less three standard errors, so that a handful of events cannot lead."""
    [subject] = look.subjects
    experiment, names = subject.experiment, read_segments(look.snapshot, subject.experiment.id)
    if not names:
        return []
    any_segment, falls = min(names), []
    spans = (
        enclosing(experiment, any_segment, reference.start, reference.end),
        Span(enclosing(experiment, any_segment, start, None).start, settled_until(subject, any_segment, look.now)),
    )
    tables = [counts.model_counts(look.snapshot, [experiment.id], names, span) for span in spans]
    for segment, name in names.items():
        before, since = (table[experiment.id, segment].get(model, Counts()) for table in tables)
        if before.scored and since.scored:
            rates = [(own.successes + 1) / (own.scored + 2) for own in (before, since)]
            error = sqrt(sum(p * (1 - p) / own.scored for p, own in zip(rates, (before, since), strict=True)))
            seen = {"before": before.successes / before.scored, "since": since.successes / since.scored}
            falls.append((rates[0] - rates[1] - 3 * error, {"segment": name, **seen, "events": since.scored}))
    return [entry for fall, entry in sorted(falls, key=lambda pair: -pair[0])[:_WORST_SEGMENTS] if fall > 0]


KIND = Kind(
    check, {Scope.HISTORY, Scope.SEGMENTS}, "Its accuracy is back at its reference, or the reference was changed."
)
