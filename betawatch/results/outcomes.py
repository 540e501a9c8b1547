"""What was promoted and stopped lately, in all experiments, and what that did to the metric."""

from collections.abc import Iterator
from itertools import count
from typing import Literal

import msgspec
from msgspec import Struct

from betawatch.client.result import Better, Sides
from betawatch.experiments.subjects import Subject, read_subjects
from betawatch.experiments.tallies import Tally, read_tallies
from betawatch.settings import Settings
from storage.aggregates.buckets import DAY, MINUTE, OVERALL, Span, enclosing, floor
from storage.database import Connection
from storage.experiments import decisions, names
from stream.events.values import as_time

_PERIOD, _MOST, _PAGE = 7 * DAY, 100, 200


class OutcomeMetric(Struct):
    name: str
    percent: bool
    better: Better


class Outcome(Struct, kw_only=True):
    experiment: str
    outcome: Literal["promoted", "stopped", "rolled_back"]  # the last undid a promotion
    model: str
    other: str | None  # the baseline that it replaced, ran beside or gave way to
    at: str
    by: str
    metric: OutcomeMetric | None = None  # the experiment's, or the guardrail that it failed
    values: Sides = Sides()  # with `model` as the challenger; for a rollback, over its time as the baseline
    since: float | None = None  # a promoted model's value over its time as the baseline


class Outcomes(Struct):
    """The promotions, retirements and rollbacks of the last seven days, the newest first."""

    outcomes: list[Outcome]


# These read just the parts of a log's entry that are needed, since it holds a whole result.
class _Comparison(Struct):
    baseline: str
    challenger: str
    values: Sides = Sides()
    materially_worse: bool | None = None


class _Metric(Struct):
    percent: bool
    better: Better
    role: str
    comparisons: list[_Comparison]


class _Result(Struct):
    baseline: str | None = None
    metrics: dict[str, _Metric] = {}


class _Entry(Struct):
    action: str
    at: str
    by: str
    model: str | None = None
    baseline: str | None = None
    result: _Result | None = None


def read_outcomes(snapshot: Connection, settings: Settings, now: float) -> Outcomes:
    covered = {one.id: one for one in names.all_experiments(snapshot) if settings.covers(one.name)}
    entries = [
        (number, entry)
        for number, entry in _entries_since(snapshot, now - _PERIOD)
        if number in covered and entry.action in ("promote", "retire", "abort", "rollback")
    ][:_MOST]
    wanted = [covered[number] for number in dict(entries)]
    subjects = {one.experiment.id: one for one in read_subjects(snapshot, wanted, settings)}
    found = [(subjects[number], _outcome(subjects[number], entry)) for number, entry in entries]
    _add_values_since(snapshot, found)
    # Retiring a former baseline only tidies up.
    return Outcomes([one for subject, one in found if one.outcome != "stopped" or not _has_served(subject, one.model)])


def _has_served(subject: Subject, model: str) -> bool:
    return model in subject.decided.baselines


def _entries_since(snapshot: Connection, start: float) -> Iterator[tuple[int, _Entry]]:
    for offset in count(0, _PAGE):
        page = decisions.latest_decisions(snapshot, None, _PAGE, offset)
        for number, document in page:
            if as_time((entry := msgspec.json.decode(document, type=_Entry)).at) < start:
                return
            yield number, entry
        if len(page) < _PAGE:
            return


def _outcome(subject: Subject, entry: _Entry) -> Outcome:
    model, result = str(entry.model), entry.result or _Result()
    other = entry.baseline or (result.baseline if result.baseline != model else None)
    is_undone = any(
        move.at == entry.at and move.is_a_retreat and move.is_new_baseline for move in subject.decided.moves
    )
    found = Outcome(
        experiment=subject.experiment.name,
        outcome="promoted" if entry.action == "promote" else "rolled_back" if is_undone else "stopped",
        model=model,
        other=other,
        at=entry.at,
        by=entry.by,
    )
    compared = [
        (name, metric, one)
        for name, metric in result.metrics.items()
        for one in metric.comparisons
        if metric.role != "shown" and {one.baseline, one.challenger} == {model, other}
    ]
    if compared:
        is_stop = entry.action != "promote"
        name, metric, one = max(
            compared, key=lambda own: (is_stop and bool(own[2].materially_worse), own[1].role == "main")
        )
        found.metric = OutcomeMetric(name, metric.percent, metric.better)
        found.values = one.values if one.challenger == model else Sides(one.values.challenger, one.values.baseline)
    return found


def _add_values_since(snapshot: Connection, found: list[tuple[Subject, Outcome]]) -> None:
    """The figures since a promotion. Those of all time would hide why it was undone."""
    wanted = [
        (one, (subject.on(subject.metrics[one.metric.name]), OVERALL, span))
        for subject, one in found
        if one.metric and one.metric.name in subject.metrics and (span := _time_as_baseline(subject, one))
    ]
    for (one, _), tally in zip(wanted, read_tallies(snapshot, [place for _, place in wanted]), strict=True):
        if one.outcome == "promoted":
            one.since = _value(tally, one.model)
        else:
            one.values = Sides(_value(tally, one.other), _value(tally, one.model))


def _time_as_baseline(subject: Subject, outcome: Outcome) -> Span | None:
    if outcome.outcome == "stopped":
        return None
    moves = [move for move in subject.decided.moves if move.is_new_baseline]
    began = [move.at for move in moves if move.baseline == outcome.model and move.at <= outcome.at] or [outcome.at]
    end = next((as_time(move.at) for move in moves if move.baseline != outcome.model and move.at >= outcome.at), None)
    start = floor(as_time(began[-1]), MINUTE) + MINUTE
    return enclosing(subject.experiment, OVERALL, start, end and max(start, floor(end, MINUTE) + MINUTE))


def _value(tally: Tally, model: str | None) -> float | None:
    subject = tally.subject
    own = tally.of(subject.number(model or ""))
    return subject.metric.value(own.mean) if own.n >= subject.options.min_events else None
