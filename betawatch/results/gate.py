"""May this challenger be promoted? This reads what the gate's checks need. Whatever is in doubt waits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from betawatch.client.gate import GateDecision
from betawatch.errors import BadInput, UnknownName
from betawatch.experiments.contests import Contest
from betawatch.experiments.latest import read_latest
from betawatch.experiments.lineage import debt_of, with_predecessors
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.recent import Turn, read_shared_hours, read_turn
from betawatch.experiments.series import NO_ROWS, read_last_minute, read_series
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject, find_model, find_subject, read_segments
from betawatch.experiments.tallies import Tally, read_tallies, settled_until
from betawatch.results.cases import read_case
from betawatch.results.parts import read_parts
from betawatch.settings import Settings
from betawatch.verdicts import doubts
from betawatch.verdicts.case import Record
from betawatch.verdicts.doubt import Doubt, weigh
from betawatch.verdicts.gate import run_checks
from storage.aggregates.buckets import EARLIEST, HOUR, MINUTE, OVERALL, Span, ceiling, enclosing, floor
from storage.database import Connection
from storage.publishing.alerts import find_alerts
from stream.events.values import shown

REQUIREMENTS = ("non-inferior", "better")
_SKEW = 5 * MINUTE  # an event dated further ahead shows nothing about now


def decide_gate(
    snapshot: Connection,
    settings: Settings,
    now: float,
    *,
    experiment: str,
    challenger: str,
    baseline: str | None = None,
    require: str = "non-inferior",
    min_duration: float = 0.0,
    metric: str | None = None,
    accept: Sequence[str] = (),
    any_age: bool = False,
    given: Sequence[Doubt] = (),
) -> GateDecision:
    """Decide from the counts, so that no publisher need be running. `given` are doubts that the caller knows of.

    Raises `BadInput` only for a bad `require` or `accept`.
    """
    if require not in REQUIREMENTS:
        raise BadInput(f"require is {' or '.join(REQUIREMENTS)}, not {shown(require)}")
    try:
        subject = find_subject(snapshot, experiment, settings, baseline, metric).accepting_also(accept)
        model = find_model(subject, challenger)
    except UnknownName as unknown:
        return GateDecision("wait", f"T{str(unknown)[1:]}.")
    if metric is not None:
        named = subject.options.model_copy(update={"metric": subject.metric.name})
        subject = replace(subject, options=named, main=subject.metric.name)
    if objection := _objection(subject, model):
        return GateDecision("wait", objection)
    return ask_gate(
        snapshot,
        subject,
        model,
        settings,
        now,
        require=require,
        min_duration=min_duration,
        any_age=any_age,
        given=given,
    )


def ask_gate(
    snapshot: Connection,
    subject: Subject,
    model: int,
    settings: Settings,
    now: float,
    *,
    require: str = "non-inferior",
    min_duration: float = 0.0,
    share: float = 1.0,
    any_age: bool = False,
    given: Sequence[Doubt] = (),
) -> GateDecision:
    """May this challenger have so large a share of the traffic? All of it is a promotion."""
    subject = subject.in_service(model)
    case = read_case(snapshot, subject, model, settings, now)
    firing = find_alerts(snapshot, experiment=subject.experiment.name, firing=True)
    turned = (one.started for one in firing if (one.kind, one.model) == ("recently_worse", subject.models[model]))
    segments, contest = read_segments(snapshot, subject.experiment.id), case.records[0].found.contest
    case = replace(
        case,
        records=[
            _with_history(snapshot, record, tally, segments, now, any_age)
            for record, tally in zip(case.records, case.facts.tallies, strict=False)
        ],
        unguarded=[
            part
            for _, whole in case.unguarded
            for metric in [whole.contest.subject.metric]
            for part in [("", whole), *read_parts(snapshot, subject.on(metric), whole.contest, segments, now).items()]
        ],
        must_be_better=require == "better",
        min_duration=min_duration,
        share=share,
        together=_read_time_together(snapshot, contest, now, min_duration) if min_duration else 0.0,
        turned_since=min(turned, default=None),
    )
    return run_checks(case, weigh(case, [*given, *doubts.of_experiment(case.facts), *doubts.of_case(case)]))


def _with_history(
    snapshot: Connection, record: Record, tally: Tally, segments: Mapping[int, str], now: float, any_age: bool
) -> Record:
    """`tally` counts from the experiment's start, whenever the challenger's evidence does."""
    contest, hours = record.found.contest, read_shared_hours(snapshot, with_predecessors(tally.subject))
    own = hours if contest.subject.excluded == tally.subject.excluded else read_shared_hours(snapshot, contest.subject)
    parts = record.segments or read_parts(snapshot, tally.subject, contest, segments, now)
    is_near = record.found.non_inferior and not record.metric.ratio
    return replace(
        record,
        turn=read_turn(snapshot, contest, own, now, screen=True) if record.found.enough else Turn(),
        ages={} if any_age else _read_ages(snapshot, contest, now),
        is_still_paired=any_age or _is_still_paired(snapshot, contest, now),
        pace=0.0 if any_age else _read_pace(snapshot, contest, now),
        debt=debt_of(tally, hours, contest.model),
        segments=parts,
        latest=read_latest(snapshot, contest, own, [one.contest.segment for one in parts.values()])
        if is_near
        else None,
    )


def _objection(subject: Subject, challenger: int) -> str | None:
    name = shown(subject.models[challenger])
    if subject.options.baseline is None:
        return "No baseline is named, and the first model seen is only a guess. Give one, or set `baseline`."
    if challenger == subject.baseline:
        return f"{name} is the baseline itself; name another model as the challenger."
    return None


def _of_outcomes(subject: Subject) -> Subject:
    """An hour without a positive says nothing against recall, so labels of any class show that a model is running."""
    return (subject.on(ACCURACY) if subject.metric.source == ACCURACY.measure else subject).per_event()


def _read_ages(snapshot: Connection, contest: Contest, now: float) -> dict[int, float | None]:
    subject, ages = _of_outcomes(contest.subject), {}
    for model in (subject.baseline or UNSEEN_MODEL, contest.model):
        newest = read_last_minute(snapshot, subject, model, ceiling(now + _SKEW, MINUTE))
        ages[model] = None if newest is None else now - newest - MINUTE
    return ages


def _is_still_paired(snapshot: Connection, contest: Contest, now: float) -> bool:
    if contest.design != "paired":
        return True
    subject = _of_outcomes(contest.subject)
    oldest = now - subject.options.stale_after - subject.options.label_delay - 0.001
    span, model = enclosing(subject.experiment, OVERALL, oldest, now + _SKEW), contest.model
    events, units = read_tallies(snapshot, [(subject, OVERALL, span), (contest.subject, OVERALL, span)])
    if contest.subject.per_unit and (not units.of(model).n or units.design(model) == "paired"):
        return True  # its latest events are those of units that both models have served
    return events.design(model) == "paired" and events.pair(model).size > 0


def _read_pace(snapshot: Connection, contest: Contest, now: float) -> float:
    """Over the last settled hour, or as much of it as the challenger ran."""
    subject, end = contest.subject, ceiling(now - contest.subject.options.label_delay, MINUTE)
    series = read_series(snapshot, subject, [OVERALL], MINUTE, Span(end - HOUR, end))[OVERALL]
    own, other = (series.get(model or UNSEEN_MODEL, NO_ROWS) for model in (contest.model, subject.baseline))
    if len(own) < 2:
        return 0.0
    beside = 0.0 if contest.design == "paired" else other[other[:, 0] >= own[0, 0], 3].sum()
    return float((own[:, 3].sum() + beside) / (end - own[0, 0]))


def _read_time_together(snapshot: Connection, contest: Contest, now: float, enough: float) -> float:
    """A pause longer than `stale_after` does not count, so yesterday's smoke test is no day of running."""
    subject, together = _of_outcomes(contest.subject), 0.0
    pause, settled = subject.options.stale_after + MINUTE, min(settled_until(subject, OVERALL, now) - MINUTE, now)
    for since in (max(EARLIEST, floor(settled - enough - 2 * pause, MINUTE)), EARLIEST):
        series = read_series(snapshot, subject, [OVERALL], MINUTE, Span(since, ceiling(now + _SKEW, MINUTE)))[OVERALL]
        minutes = [series.get(model or UNSEEN_MODEL, NO_ROWS)[:, 0] for model in (subject.baseline, contest.model)]
        if all(map(len, minutes)):
            start, end = max(own[0] for own in minutes), min(*(own[-1] for own in minutes), settled)
            together = min(np.diff(own.clip(start, max(start, end)))[np.diff(own) <= pause].sum() for own in minutes)
        if together >= enough:
            break
    return float(together)
