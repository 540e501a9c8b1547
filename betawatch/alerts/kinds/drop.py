"""A model has fallen from its reference period, or its predecessor's: overall, on a segment, or on a guardrail."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product

import msgspec
import numpy as np
from msgspec.structs import replace

from betawatch.alerts.drop_causes import Causes, MovedMix
from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, guardrail_of, tallied
from betawatch.durations import iso
from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.lineage import lineage
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.series import NO_ROWS, Rows, read_series
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import Tally, read_tallies, settled_until
from betawatch.experiments.totals import Totals
from betawatch.formats import percent
from betawatch.settings.alerts import AlertOptions
from betawatch.stats.drop import Drop, DropState, Reference, assess_drop
from betawatch.stats.succession import Hours, inherited_reference, successor_references
from betawatch.verdicts.judge import GRAVE
from betawatch.verdicts.wording import named, standing
from storage.aggregates.buckets import DAY, EARLIEST, HOUR, MINUTE, OVERALL, Span, ceiling, floor
from storage.publishing.alerts import NoteKey
from stream.events.values import shown

_NO_HOURS = NO_ROWS[:, :3]


class _Note(msgspec.Struct):
    settings: tuple[int | None, int | None, float]  # a change to these starts afresh
    state: DropState = DropState()
    reference: Reference | None = None  # for when its hours have expired
    metric: str = ""  # how it is counted, unless it is accuracy; a change starts afresh too
    excluded: tuple[Span, ...] = ()
    guardrails: dict[str, "_Note"] = {}

    @classmethod
    def under(cls, subject: Subject, old: "_Note | None") -> "_Note":
        """As much of an earlier note as still holds."""
        options, metric = subject.options.alerts, subject.metric
        counted = "" if metric.name == ACCURACY.name else msgspec.json.encode((metric.measure, metric.better)).decode()
        new = cls((*options.reference, options.drop_tolerance), metric=counted, excluded=subject.excluded)
        if old is None or old.settings != new.settings:
            return new
        if old.metric != new.metric:  # a scale that follows the counts may move, and a recovery still stands
            return new.knowing(old.state.resolved) if metric.is_open or not metric.measure.adds else new
        return replace(old, guardrails={}) if old.excluded == new.excluded else new.knowing(old.state.resolved)

    def knowing(self, resolved: int | None) -> "_Note":
        return replace(self, state=DropState(resolved=resolved))

    def after(self, drop: Drop | None) -> "_Note":
        if drop is None:
            # There is nothing to test in the hour of a recovery either, and that recovery must not be forgotten.
            return self.knowing(self.state.resolved)
        lasting = drop.firing or not drop.reference.provisional
        return replace(self, state=drop.state, reference=drop.reference if lasting else None)


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    main = look.subjects[0].per_event()
    owner, overall = main.experiment.id, OVERALL in look.segments
    expired = None if overall else main.experiment.hours_from
    hours_from = EARLIEST if expired is None else ceiling(expired, DAY)
    metrics = [metric for metric in (main.gated if overall else [main.metric]) if not metric.unfit]
    tallies = read_tallies(look.snapshot, [(main.on(metric), OVERALL, Span()) for metric in metrics])
    ready = [
        (tally, [model for model in look.watched[owner] if tally.of(model).n >= main.options.min_events])
        for tally in tallies
    ]
    tests, found = sum(len(models) for _, models in ready) * max(1, len(look.every_segment)), []
    notes = look.recall("drop", _Note) if tests else {}
    kept: dict[NoteKey, dict[str | None, _Note]] = defaultdict(dict)
    line = list(lineage(main, look.hours(main))) if tests and len(main.models) > 1 else []
    for tally, models in (one for one in ready if one[1]):
        subject, margin = tally.subject, _margin(tally) * (1 if overall else GRAVE)
        series = {OVERALL: _overall_hours(look, subject)} if overall else _segment_hours(look, subject, hours_from)
        about = guardrail_of(subject)
        for segment, model in product(look.segments, models):
            key = NoteKey(owner, "drop", segment, model)
            target, old = Target(owner, subject.models[model], look.segments[segment], about=about), notes.get(key)
            note = _Note.under(subject, old.guardrails.get(about) if old and about else old)
            rows = series[segment].get(model, _NO_HOURS)
            earlier = [(one, series[segment].get(one, _NO_HOURS)) for one in line[:0:-1] if model == line[0]]
            drop = _assess(rows, earlier, margin, note, subject.options.alerts, tests, hours_from)
            kept[key][about] = note.after(drop)
            # A segment that was crowded out by others must not take its turn once it is already mending.
            if drop and drop.firing and (target in firing or note.state.fired is None or _is_low(rows, drop)):
                causes = Causes(look.snapshot, subject, model, rows, drop, look.now)
                found += [(drop.log_evidence, finding) for finding in _findings(target, causes, firing)]
    blank = _Note.under(main, None)
    for key, own in kept.items():
        note = replace(own.get(None, blank), guardrails={about: one for about, one in own.items() if about})
        if key in notes or note != blank:
            look.note(key, note)
    yield from (finding for _, finding in sorted(found, key=lambda pair: -pair[0]))


def _findings(target: Target, causes: Causes, firing: Firing) -> Iterator[Finding]:
    """A moved mix is an alert of its own, so that a real fall on top of it is still news."""
    warning = target._replace(about=f"mix:{target.about}" if target.about else "mix")
    warned = firing.get(warning)
    moved = None
    if not target.segment and target not in firing:
        moved = causes.moved_mix(warned.details.get("key") if warned else None)
    if moved:
        yield Finding(warning, partial(_mix_account, target, causes, moved), is_mild=True)
        return
    yield Finding(target, partial(_account, target, causes))
    if warned:
        yield Finding(warning, lambda: (warned.message, warned.details))


def _margin(tally: Tally) -> float:
    """The tolerance, in merit."""
    merit = tally.of(tally.subject.baseline).mean
    return tolerance_of(tally) / abs(tally.subject.metric.slope(merit, merit))


def _assess(
    rows: Rows,
    predecessors: Sequence[tuple[int, Rows]],
    margin: float,
    note: _Note,
    options: AlertOptions,
    tests: int,
    hours_from: int,
) -> Drop | None:
    start, end = options.reference
    period = None if start is None or end is None else (start, end)
    hours, tolerance = _hours(rows, start), options.drop_tolerance
    if not hours.times.size:
        return None
    # A model that came after the chosen period has only its predecessor and its own first days to go by.
    own_period = period if period and hours.times.size > 1 and hours.times[1] < period[1] else None
    earlier = [(model, _hours(own, start)) for model, own in predecessors if not own_period]
    # While its hours are there the reference is worked out anew, so that late events and backfills count.
    if note.reference and note.reference.start < hours_from:
        references = [note.reference]
    elif inherited := inherited_reference(earlier, margin, tests=tests, drop_tolerance=tolerance, period=period):
        references = successor_references(hours, inherited, tests=tests, drop_tolerance=tolerance)
    else:
        references = []
    return assess_drop(
        *hours, note.state, tests=tests, drop_tolerance=tolerance, period=own_period, references=references
    )


def _hours(rows: Rows, start: int | None) -> Hours:
    rows = rows[(rows[:, 1] + rows[:, 2] > 0) & (rows[:, 0] >= (EARLIEST if start is None else start))]
    return Hours(rows[:, 0].astype(np.int64), rows[:, 1], rows[:, 2])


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
    metric = causes.subject.metric
    message = f"The {named(metric)} of {shown(target.model)} has {metric.worsened}{target.where}: {fall}"
    worst = [] if target.segment else causes.worst_segments()
    if worst:
        falls = (f"{shown(s['segment'])} ({metric.show(s['before'])} to {metric.show(s['since'])})" for s in worst)
        message += f" Worst hit: {', '.join(falls)}."
    return message, {**details, "worst_segments": worst}


def _mix_account(target: Target, causes: Causes, moved: MovedMix) -> Account:
    fall, details = _fall(causes)
    metric = causes.subject.metric
    message = (
        f"The mix of traffic to {shown(target.model)} has moved: {shown(moved.segment)} went from "
        f"{percent(moved.share_before)} to {percent(moved.share_since)} of it. That alone takes its {named(metric)} "
        f"to {metric.show(moved.expected)}, and nothing worse than that is shown: {fall} "
        "To accept the new mix, set `alerts.reference_from`."
    )
    return message, {**details, "worst_segments": [], **moved._asdict()}


def _fall(causes: Causes) -> Account:
    drop, start = causes.drop, causes.start
    reference, onset = drop.reference, drop.onset
    before, since = (
        Totals(round(good + bad), good) for good, bad in ((reference.right, reference.wrong), causes.since)
    )
    metric, owner = causes.subject.metric, causes.subject.models[reference.model or causes.model]
    period = f"the reference period of its predecessor {shown(owner)}" if reference.model else "its reference period"
    message = (
        f"{standing(causes.subject, since)} since {iso(start)}, "
        f"against {metric.show(metric.value(before.mean))} in {period}."
    )
    if onset:
        message += f" It began between {iso(onset.earliest)} and {iso(onset.latest + HOUR)}."
    return message, {
        "metric": metric.name,
        "value_before": metric.value(before.mean),
        "value_since": metric.value(since.mean),
        "start": iso(start),
        "start_range": [iso(onset.earliest), iso(onset.latest + HOUR)] if onset else None,
        "accuracy_now": metric.value(onset.accuracy_now) if onset else None,
        "since": tallied(since),
        "reference": {"from": iso(reference.start), "until": iso(reference.end), **tallied(before)},
        "predecessor": owner if reference.model else None,
        "log_evidence": drop.log_evidence,
        "log_threshold": drop.log_threshold,
    }


KIND = Kind(
    check,
    {Scope.HISTORY, Scope.SEGMENTS},
    "It is back at its reference, the reference was changed, or the period was excluded.",
    is_on_a_metric=True,
)
