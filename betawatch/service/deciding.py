"""Carrying out what people decide about an experiment. Commands and routes both come here."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import msgspec
from msgspec.structs import replace as revised

from betawatch.client.result import Result
from betawatch.durations import iso, parse_duration
from betawatch.errors import BadInput, Declined
from betawatch.experiments import changes
from betawatch.experiments.changes import checked_text
from betawatch.experiments.decided import Action, Decided, Decision, Decisions, joined
from betawatch.experiments.layers import InForce, Layers, read_layers
from betawatch.experiments.metrics import rules_of
from betawatch.experiments.moves import with_baseline
from betawatch.experiments.naming import question_names
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject, find_experiment, find_model, find_name, find_subject
from betawatch.results.gate import decide_gate
from betawatch.results.reading import Query, read_result
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.table import leaves
from storage.aggregates.buckets import HOUR, MINUTE, Span, ceiling, floor, without_span
from storage.database import Connection
from storage.database.history import era_of
from storage.errors import Conflict
from storage.experiments import decisions
from stream.aggregation.statistics.outcomes import last_minute
from stream.events.values import as_time, shown
from stream.maintenance.recount import catch_up

_ATTEMPTS = 20
_PERIODS = 100
_TAKES = {
    "promote": {"model", "force", "baseline", "require", "min_duration", "accept"},
    "rollback": {"model"},
    "retire": {"model"},
    "restore": {"model"},
    "exclude": {"from", "until"},
    "include": {"from", "until"},
    "note": set(),
}


class Proposal(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """A decision that someone asks for. `baseline`, `require`, `min_duration` and `accept` are those of the gate."""

    action: Action
    model: str | None = None  # a rollback needs none, and is refused if the baseline is not the one named
    force: bool = False
    baseline: str | None = None  # the promotion is refused if the experiment has another by then
    require: str | None = None
    min_duration: str | None = None
    accept: list[str] = []
    start: str | float | None = msgspec.field(default=None, name="from")
    until: str | float | None = None
    note: str | None = None


def read_settings(snapshot: Connection, experiment: str, settings: Settings) -> InForce:
    name = find_name(snapshot, experiment, settings)
    return read_layers(snapshot, [name], settings)[name].in_force()


def read_log(snapshot: Connection, experiment: str, settings: Settings, limit: int, offset: int = 0) -> Decisions:
    """The latest entries, after skipping the `offset` that are later still."""
    number = find_experiment(snapshot, experiment, settings).id
    stored = reversed(decisions.latest_decisions(snapshot, number, limit, offset))
    entries = [msgspec.json.decode(entry, type=Decision) for _, entry in stored]
    return Decisions(entries, decisions.count_decisions(snapshot, number))


def logged(result: Result, *concerned: str | None) -> dict[str, Any]:
    """A result as the log keeps it. With the models that retired long ago, the log would grow with its square."""
    kept = {name for name, own in result.models.items() if not own.retired} | {result.baseline, *concerned}
    document: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(result))
    for own in (document, *document["metrics"].values()):
        own["models"] = {name: figures for name, figures in own["models"].items() if name in kept}
        own["comparisons"] = [one for one in own["comparisons"] if one["challenger"] in kept]
    return document


def change_settings(
    runtime: Runtime,
    settings: Settings,
    experiment: str,
    patch: Mapping[str, Any],
    by: str,
    note: str | None,
    patience: float = 1.0,
    *,
    version: int | None = None,
    check_names: bool = False,
) -> InForce:
    """Apply a JSON merge patch to the stored settings. Setting something creates the experiment.

    A recount that it calls for is begun here, and left to the publisher after `patience` seconds.
    """
    note = checked_text(note or "", "the note") or None
    if not (name := checked_text(experiment, "the experiment's name", settings.limits.name_length)):
        raise BadInput("name an experiment")
    with runtime.database.write() as transaction:
        now, sets = runtime.clock(), any(value is not None for _, value in leaves(patch))
        found = (
            changes.find_or_add(transaction, name, settings, now)
            if sets
            else find_experiment(transaction, name, settings)
        )
        old = changes.lock(transaction, found, settings, version)
        decided, patch = changes.with_patch(old, patch)
        new = replace(old, decided=decided)
        if check_names:
            question_names(transaction, name, settings, old.options, new.options)
        if decided != old.decided or note:
            entry = Decision(
                action="set" if sets else "unset", at=iso(runtime.clock()), by=by, note=note, changes=patch
            )
            new = changes.record(transaction, found, settings, old, new, entry)
    if rules_of(new.options) != replace(rules_of(old.options), baseline=new.options.baseline):
        _recount(runtime, found.id, new, is_undoing=not sets, deadline=time.monotonic() + patience)
    return new.in_force()


def _recount(runtime: Runtime, experiment: int, layers: Layers, *, is_undoing: bool, deadline: float) -> None:
    """At once, or a promotion that follows the change would rest on the old definitions."""
    if layers.published is not None:  # this process's own file must not redefine what the publisher's has defined
        bare = runtime.settings.model_copy(update={"defaults": ExperimentOptions(), "experiments": {}})
        runtime = replace(runtime, settings=bare)
    for _ in catch_up(runtime.committer(), [experiment], leading=layers.published is not None or is_undoing):
        if time.monotonic() > deadline:
            return


def decide(
    runtime: Runtime, settings: Settings, experiment: str, proposal: Proposal, by: str, version: int | None = None
) -> Decision:
    """Raises `Declined` if the gate or the experiment's state is against it, and `BadInput` for a faulty proposal."""
    entry = _entry(proposal, by)
    for attempt in range(_ATTEMPTS):
        # The gate and the result take too long to hold up counting, so they are read first and checked under the lock.
        with runtime.database.read() as snapshot:
            subject, era = find_subject(snapshot, experiment, settings), era_of(snapshot)
            if not attempt:
                changes.check_version(snapshot, subject.experiment, subject.decided, version)
                baseline = subject.options.baseline
            elif proposal.action in ("promote", "rollback") and subject.options.baseline != baseline:
                raise Declined(f"the baseline has just become {shown(subject.options.baseline)}; ask the gate again")
            entry = _with_grounds(snapshot, subject, settings, runtime.clock(), proposal, entry)
        with runtime.database.write() as transaction:
            if era_of(transaction) is not era:
                continue
            old = changes.lock(transaction, subject.experiment, settings, version)
            if entry.model and (old.options, tuple(old.decided.excluded)) != (subject.options, subject.excluded):
                continue
            entry.at = iso(runtime.clock())
            new = replace(old, decided=_after(old, entry))
            # During a watch the old model is retired and still serves, and retiring it ends the watch.
            is_held_back = (rollout := old.decided.running) and rollout.incumbent == entry.model
            if entry.action == "retire" and new.decided == old.decided and not is_held_back:
                return revised(entry, summary=f"{shown(entry.model)} is retired already.")
            if entry.action == "restore":
                restored = new.decided.restored | {str(entry.model): _restart(transaction, subject, entry)}
                new = replace(new, decided=revised(new.decided, restored=restored))
            changes.record(transaction, subject.experiment, settings, old, new, entry)
        return entry
    raise Conflict("the experiment's settings keep changing; try again")


def _entry(proposal: Proposal, by: str) -> Decision:
    action = proposal.action
    given = set(msgspec.to_builtins(proposal)) - {"action", "note"}
    if foreign := given - _TAKES[action]:
        raise BadInput(f"{action} takes no `{min(foreign)}`")
    if missing := _TAKES[action] & {"model", "from", "until"} - given if action != "rollback" else ():
        raise BadInput(f"{action} needs `{min(missing)}`")
    entry = Decision(action=action, at="", by=by, note=checked_text(proposal.note or "", "the note") or None)
    if action == "note" and not entry.note:
        raise BadInput("a note needs some text")
    if "from" in given:
        try:
            start, end = as_time(proposal.start, "from"), as_time(proposal.until, "until")
        except ValueError as error:
            raise BadInput(str(error)) from None
        if start >= end:
            raise BadInput(f"from ({iso(start)}) must be earlier than until ({iso(end)})")
        entry.start, entry.until = iso(floor(start, MINUTE)), iso(ceiling(end, MINUTE))
    return entry


def _with_grounds(
    snapshot: Connection, subject: Subject, settings: Settings, now: float, proposal: Proposal, entry: Decision
) -> Decision:
    """Check a decision about a model, and add what was known when it was made."""
    if proposal.action == "rollback":
        return _with_result(snapshot, subject, settings, now, _going_back(subject, proposal, entry))
    if proposal.model is None:
        return entry
    model = subject.models[find_model(subject, proposal.model)]
    entry = revised(entry, model=model)
    if proposal.action == "restore":
        return entry
    if model == subject.options.baseline:
        advice = "already" if proposal.action == "promote" else "itself; promote another model in its place"
        raise Declined(f"{shown(model)} is the baseline {advice}")
    if proposal.action == "promote":
        entry = _past_the_gate(snapshot, subject, settings, now, proposal, entry)
    return _with_result(snapshot, subject, settings, now, entry)


def _going_back(subject: Subject, proposal: Proposal, entry: Decision) -> Decision:
    baseline, rollout = subject.options.baseline, subject.decided.running
    if proposal.model is not None and subject.models[find_model(subject, proposal.model)] != baseline:
        raise Declined(f"the baseline is {shown(baseline)}, not {shown(proposal.model)}")
    if (previous := subject.decided.predecessor(baseline)) is None:
        advice = f"; to stop {shown(rollout.model)}, abort its rollout" if rollout else ""
        raise Declined(f"there is no promotion to undo{advice}")
    return revised(entry, model=baseline, baseline=previous)


def _with_result(snapshot: Connection, subject: Subject, settings: Settings, now: float, entry: Decision) -> Decision:
    baseline = entry.baseline if entry.action == "promote" else None
    result = read_result(snapshot, subject.experiment.name, settings, Query(baseline=baseline), now)
    return revised(entry, result=logged(result, entry.model, entry.baseline))


def _past_the_gate(
    snapshot: Connection, subject: Subject, settings: Settings, now: float, proposal: Proposal, entry: Decision
) -> Decision:
    named, model = subject.options.baseline, str(entry.model)
    baseline = named if proposal.baseline is None else subject.models[find_model(subject, proposal.baseline)]
    if named is not None and baseline != named:
        raise Declined(f"the baseline is {shown(named)}, not {shown(baseline)}")
    try:
        least = parse_duration(proposal.min_duration or "0")
    except ValueError as error:
        raise BadInput(f"min_duration: {error}") from None
    gate = decide_gate(
        snapshot,
        settings,
        now,
        experiment=subject.experiment.name,
        challenger=model,
        baseline=baseline,
        require=proposal.require or "non-inferior",
        min_duration=least,
        accept=proposal.accept,
    )
    objection = f"the gate says {gate.decision}: {gate.reason}" if gate.decision != "pass" else None
    if model in subject.options.alerts.retired:
        objection = "it is retired."
    if objection and not proposal.force:
        raise Declined(f"{shown(model)} is not promoted, since {objection} To promote it all the same, use force.")
    if baseline is None and subject.baseline not in (None, UNSEEN_MODEL):
        baseline = subject.models[subject.baseline or UNSEEN_MODEL]
    answer = msgspec.json.decode(msgspec.json.encode(gate))
    accepted = list(subject.accepting_also(proposal.accept).options.accept)
    replaced = None if baseline == model else baseline
    return revised(entry, baseline=replaced, forced=bool(objection), gate=answer, accepted=accepted)


def _restart(transaction: Connection, subject: Subject, entry: Decision) -> int:
    """A time that parts a restored model's earlier events from its later ones. Segments need a whole hour."""
    now = as_time(entry.at)
    last = last_minute(transaction, subject.experiment.id, find_model(subject, str(entry.model)))
    edges = floor(now, HOUR), floor(now, MINUTE)
    return next((edge for edge in edges if last is None or last < edge), edges[1] + MINUTE)


def _after(layers: Layers, entry: Decision) -> Decided:
    decided, model = layers.decided, str(entry.model)
    match entry.action:
        case "promote":
            return with_baseline(decided, model, entry.baseline)
        case "rollback":
            return with_baseline(decided, str(entry.baseline), model)
        case "retire" | "restore":
            return revised(decided, retired=decided.retired | {model: entry.action == "retire"})
        case "exclude" | "include":
            span = Span(int(as_time(entry.start)), int(as_time(entry.until)))
            if entry.action == "exclude":
                exclusions = sorted({*decided.exclusions, span})
            elif span in decided.exclusions:  # any other that overlaps it still holds
                exclusions = [one for one in decided.exclusions if one != span]
            elif (exclusions := without_span(decided.exclusions, span)) == decided.exclusions:
                raise Declined(f"nothing from {entry.start} to {entry.until} is excluded")
            if len(exclusions) > _PERIODS and len(exclusions := joined(exclusions)) > _PERIODS:
                raise Declined(f"at most {_PERIODS} periods can be excluded; join some, or include old ones again")
            return revised(decided, exclusions=exclusions)
    return decided
