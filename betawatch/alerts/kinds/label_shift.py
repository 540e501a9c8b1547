"""The mix of labels, or of a model's predictions, has moved away from the reference period."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from math import log

import msgspec

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from betawatch.durations import iso
from betawatch.experiments.subjects import Subject
from betawatch.formats import percent
from betawatch.settings.alerts import AlertOptions
from betawatch.stats.drop import ENOUGH_EVENTS, REFERENCE_DAYS, first_regular
from betawatch.stats.mix import SHIFT_THRESHOLD, Shift, label_shift
from storage.aggregates.buckets import DAY, EARLIEST, LATEST, OVERALL, Span, ceiling, floor
from storage.experiments import names
from storage.publishing.alerts import NoteKey
from stream.aggregation.statistics.confusions import class_series
from stream.aggregation.statistics.outcomes import NO_ROWS, Series, model_series
from stream.events.values import shown

_COLUMNS = {"predictions": 2, "labels": 3}


class _Note(msgspec.Struct):
    """The reference of an alert that fires. Were it left to grow, it would take the shift in as normal."""

    settings: tuple[int | None, int | None]
    reference: Span


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    [subject] = look.subjects
    owner, options, watched = subject.experiment.id, subject.options, look.watched[subject.experiment.id]
    classes = names.class_names(look.snapshot, owner)
    if not watched or max(classes) <= names.OTHER_CLASS:
        return
    days = model_series(look.snapshot, [owner], [OVERALL], DAY, Span())[owner, OVERALL]
    notes, log_threshold = look.recall("label_shift", _Note), log(SHIFT_THRESHOLD * (len(watched) + 1))
    # Every model is scored on labels from the same source, so one model's labels stand for all.
    witness = subject.baseline if subject.baseline in watched else min(watched)
    cases = [(Target(owner, about="labels"), witness, 0)]
    cases += [(Target(owner, name, about="predictions"), model, model) for model, name in watched.items()]
    for target, model, number in cases:
        key, rows = NoteKey(owner, "label_shift", model=number), _kept(days.get(model, NO_ROWS), subject)
        if target.about == "labels":
            settled = floor(look.now - options.label_delay, DAY) if options.label_delay else LATEST
            times, events = rows[rows[:, 0] < settled, 0], rows[rows[:, 0] < settled, 1:3].sum(axis=1)
        else:
            times, events = rows[:, 0], rows[:, 1:4].sum(axis=1)
        held = notes.get(key) if target in firing else None
        if held and held.settings != options.alerts.reference:
            continue
        spans = _periods(times[events > 0], events[events > 0], options.alerts, held.reference if held else None)
        if spans is None:
            continue
        column = _COLUMNS[str(target.about)]
        before, since = (
            _mix(_kept(class_series(look.snapshot, owner, model, span), subject), column, classes) for span in spans
        )
        if min(before.total(), since.total()) < options.min_events:
            continue
        shift = label_shift(before, since)
        log_needed, size = (0.0, options.alerts.shift_size / 2) if held else (log_threshold, options.alerts.shift_size)
        if shift.log_evidence >= log_needed and shift.size >= size:
            look.note(key, _Note(options.alerts.reference, spans[0]))
            yield Finding(target, partial(_account, target, shift, *spans, since.total(), log_threshold))


def _kept(days: Series, subject: Subject) -> Series:
    """Classes are counted by the day, so a day that an excluded period touches is left out whole."""
    for start, end in subject.excluded:
        days = days[(days[:, 0] + DAY <= start) | (days[:, 0] >= end)]
    return days


def _periods(days: Series, events: Series, options: AlertOptions, reference: Span | None) -> tuple[Span, Span] | None:
    """The reference, and the latest two days after it, each extended to hold 500 events."""
    start, end = options.reference
    kept = days >= (EARLIEST if start is None else ceiling(start, DAY))
    if start is None and end is None:
        kept[: first_regular(days, events)] = False
    days, events = days[kept], events[kept]
    if events.sum() < 2 * ENOUGH_EVENTS:
        return None
    if reference is None and end is not None and days[0] < floor(end, DAY):
        reference = Span(int(days[0]), floor(end, DAY))
    # One day alone may be a few hours of one time of day.
    wanted = min(int(days[-1]) - DAY, int(days[::-1][events[::-1].cumsum().searchsorted(ENOUGH_EVENTS)]))
    if reference is None:
        least = int(days[events.cumsum().searchsorted(ENOUGH_EVENTS)]) + DAY
        reference = Span(int(days[0]), max(least, min(wanted, int(days[0]) + REFERENCE_DAYS * DAY)))
    latest = Span(max(wanted, reference.end), int(days[-1]) + DAY)
    return (reference, latest) if events[days >= latest.start].sum() >= ENOUGH_EVENTS else None


def _mix(rows: Series, column: int, classes: Mapping[int, str]) -> Counter[str]:
    mix: Counter[str] = Counter()
    for number, n in rows[:, [1, column]].tolist():
        mix[classes[number]] += n
    return mix


def _account(target: Target, shift: Shift, reference: Span, latest: Span, events: int, log_threshold: float) -> Account:
    what = f"the predictions of {shown(target.model)}" if target.model else "the labels"
    moves = ", ".join(
        f"{shown(one.name) if one.name else 'no answer'} from {percent(one.before)} to {percent(one.now)}"
        for one in shift.movers[:3]
    )
    moved = f"has moved by {shift.size * 100:.0f} points in {events:,} events since {iso(latest.start)}"
    return f"The mix of {what} {moved}: {moves}.", {
        "size": shift.size,
        "events": events,
        "since": iso(latest.start),
        "reference": {"from": iso(reference.start), "until": iso(reference.end)},
        "classes": [{"class": one.name, "before": one.before, "since": one.now} for one in shift.movers],
        "log_evidence": shift.log_evidence,
        "log_threshold": log_threshold,
    }


KIND = Kind(check, {Scope.HISTORY}, "The mix is back near its reference, or the reference was changed.")
