"""Changing an experiment's settings. Every change takes the experiment's lock and is logged in the same transaction."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

import msgspec
from msgspec.structs import replace as revised
from pydantic import ValidationError

from betawatch.durations import iso
from betawatch.errors import BadInput, Questioned
from betawatch.experiments.decided import PROMOTIONS_KEPT, Decided, Decision
from betawatch.experiments.layers import Layers, Table, as_layer, read_layers
from betawatch.experiments.moves import with_move
from betawatch.experiments.subjects import read_subjects
from betawatch.rollouts.machine import Transition, heard_by
from betawatch.settings import Settings
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.table import describe, dotted, leaves, merged, nested, patched
from storage.aggregates.buckets import EARLIEST, MINUTE, OVERALL, ceiling
from storage.database import Connection
from storage.examples.samples import trim_samples
from storage.experiments import decisions, names
from storage.experiments.decisions import DECIDED, DEFAULTS, FILE, PROGRESS
from storage.experiments.locks import touch_experiments
from storage.experiments.names import Experiment
from stream.aggregation.statistics.outcomes import model_counts
from stream.events.values import BadEvent, as_name, as_time, shown

_STORED_BYTES = 2**16
_TEXT_LENGTH = 2000
_DEPTH = 8
_SPLITS = 24
_MISSED_TOLD = 3


def lock(transaction: Connection, experiment: Experiment, settings: Settings, version: int | None = None) -> Layers:
    """Wait for whoever else is changing the experiment, mark it as changed, and give its settings as they are then."""
    touch_experiments(transaction, {experiment.id: None}, None)
    layers = read_layers(transaction, [experiment.name], settings)[experiment.name]
    check_version(transaction, experiment, layers.decided, version)
    return layers


def check_version(snapshot: Connection, experiment: Experiment, decided: Decided, version: int | None) -> None:
    """Raises `Questioned`, with what has been done since the version that someone last saw."""
    if version is None or version == decided.version:
        return
    missed = max(0, decided.version - version)
    stored = decisions.latest_decisions(snapshot, experiment.id, min(missed, _MISSED_TOLD))
    entries = [msgspec.json.decode(document, type=Decision) for _, document in reversed(stored)]
    told = [f"{shown(one.by)}: {one.summary}" + f" {shown(one.note)}" * bool(one.note) for one in entries]
    made = "another change was" if missed < 2 else f"{missed:,} other changes were"
    raise Questioned(" ".join([f"nothing was changed, since {made} made meanwhile.", *told]), version=decided.version)


def record(
    transaction: Connection,
    experiment: Experiment,
    settings: Settings,
    old: Layers,
    new: Layers,
    entry: Decision,
    transition: Transition | None = None,
) -> Layers:
    """Store a change, its effect on the rollout, and its entry in the log. Gives the settings as they are then.

    `old` was read under the lock. `transition` is given where the change is the rollout's own.
    """
    new, entry.summary = with_move(old, new, entry, transition)
    decided = _with_history(new.decided, old.options, new.options, entry)
    decided = revised(decided, version=old.decided.version + 1, previous=_previous(old, new, entry))
    if changed := {key: value for key, value in old.rules.items() if new.rules[key] != value}:
        running = _with_results(transaction, experiment, settings, old.options.min_events)
        began_under = {model: changed | decided.began_under.get(model, {}) for model in running}
        decided = revised(decided, began_under=decided.began_under | began_under)
    if new.options.keep_examples < old.options.keep_examples:
        trim_samples(transaction, experiment.id, new.options.keep_examples)
    decisions.write_layer(transaction, DECIDED, {experiment.name: msgspec.json.encode(decided).decode()})
    if bool(decided.running) != bool(old.decided.running):
        decisions.write_layer(transaction, PROGRESS, {experiment.name: "{}" if decided.running else None})
    decisions.append_decision(transaction, experiment.id, msgspec.json.encode(entry).decode())
    return replace(new, decided=decided)


def _previous(old: Layers, new: Layers, entry: Decision) -> Table:
    """What was stored for each setting before its latest change."""
    changed = {dotted(key): value for key, value in old.stored.items() if new.stored[key] != value}
    if entry.action == "reload":
        changed = {}
    elif entry.baseline and old.options.baseline is None:  # a promotion replaced one that no setting named
        changed["baseline"] = entry.baseline
    return old.decided.previous | changed


def _with_history(decided: Decided, old: ExperimentOptions, new: ExperimentOptions, entry: Decision) -> Decided:
    """Note a new baseline or split, however it came about."""
    if new.split != old.split:
        minute = ceiling(as_time(entry.at), MINUTE)
        earlier = decided.splits or ([(EARLIEST, old.split)] if old.split else [])
        later = [(minute if earlier else EARLIEST, new.split or {})]
        if decided.running:  # no split holds until the clients have heard of the new one
            later = [(minute, {}), (heard_by(as_time(entry.at)), new.split or {})]
        decided = revised(decided, splits=[*earlier, *later][-_SPLITS:])
    replaced = old.baseline or entry.baseline
    if new.baseline in (None, old.baseline) or replaced in (None, new.baseline):
        return decided
    line = decided.baselines if decided.baselines[-1:] == [replaced] else [str(replaced)]
    # Going back to an earlier baseline undoes the promotions since.
    line = [*takewhile(lambda model: model != new.baseline, line), str(new.baseline)][-PROMOTIONS_KEPT - 1 :]
    if entry.action in ("rollback", "abort"):  # it writes no loss off
        return revised(decided, baselines=line)
    is_accepted = "ratchet" in (*new.accept, *entry.accepted)
    forgiven = new.baseline if entry.forced else replaced if is_accepted else decided.forgiven
    # Accepting the ratchet writes the loss off once. Left in the settings, it would switch the check off for good.
    stored = dict(decided.settings)
    if "ratchet" in stored.get("accept", ()):
        stored["accept"] = [code for code in stored["accept"] if code != "ratchet"]
    return revised(decided, baselines=line, forgiven=forgiven, settings=stored)


def with_patch(layers: Layers, patch: Mapping[str, Any]) -> tuple[Decided, Table]:
    """The state after a merge patch, and the patch in the form that is stored. Raises `BadInput`."""
    patch, stored = _checked_text(patch, _DEPTH), layers.decided.settings
    known = {key[:end] for key, _ in leaves(merged(layers.values, stored)) for end in range(1, len(key) + 1)}
    for key, value in leaves(patch):
        if value is None and key not in known:
            raise BadInput(f"bad setting: {dotted(key)}: no such key; check its spelling")
    try:
        options = ExperimentOptions.model_validate(merged(layers.filed, patched(stored, patch)))
    except ValidationError as error:
        raise BadInput(f"bad setting: {describe(error)}") from None
    # "2h" is stored as 7200, as a file's is, so that equal values are seen to be equal.
    canonical = dict(leaves(msgspec.json.decode(as_layer(options))))
    patch = nested({key: None if value is None else canonical.get(key, value) for key, value in leaves(patch)})
    stored = patched(stored, patch)
    if len(msgspec.json.encode(stored)) > _STORED_BYTES:
        raise BadInput(f"an experiment's stored settings are limited to {_STORED_BYTES:,} bytes")
    # The latest word on who is retired holds.
    lists_retired = ("alerts", "retired") in dict(leaves(patch))
    return revised(layers.decided, settings=stored, retired={} if lists_retired else layers.decided.retired), patch


def find_or_add(transaction: Connection, name: str, settings: Settings, now: float) -> Experiment:
    if (experiment := names.find_experiment(transaction, name)) is None:
        names.lock_names(transaction)
        experiment = names.find_experiment(transaction, name)
    if experiment is None:
        if names.count_experiments(transaction) >= (most := settings.limits.experiments):
            raise BadInput(f"a new experiment would pass the limit of {most:,} (limits.experiments)")
        [experiment] = names.all_experiments(transaction, [names.add_experiment(transaction, name, now)])
    return experiment


def record_file(transaction: Connection, settings: Settings, now: float) -> None:
    """Record the publisher's file for every other process, and log what it changes. It holds no secret."""
    wanted = {name: as_layer(options) for name, options in settings.experiments.items() if name.isprintable()}
    wanted[DEFAULTS] = as_layer(settings.defaults)
    if (before := decisions.read_layer(transaction, FILE)) == wanted:
        return
    changed = {
        one: document
        for one in names.all_experiments(transaction)
        if (document := before.get(one.name, before.get(DEFAULTS, "{}"))) != wanted.get(one.name, wanted[DEFAULTS])
    }
    touch_experiments(transaction, {one.id: None for one in changed}, None)
    decisions.write_layer(transaction, FILE, dict.fromkeys(before) | wanted)
    if not before:  # nobody knows what the settings were until now
        return
    layers = read_layers(transaction, [one.name for one in changed], settings)
    for experiment, document in changed.items():
        new, was = layers[experiment.name], msgspec.json.decode(document)
        earlier, later = dict(leaves(was)), dict(leaves(new.own))
        differing = [key for key in earlier | later if earlier.get(key) != later.get(key)]
        changes = nested({key: later.get(key) for key in differing})
        entry = Decision(action="reload", at=iso(now), by="the publisher's file", changes=changes)
        record(transaction, experiment, settings, replace(new, published=was, own={}), new, entry)


def checked_text(text: str, what: str, length: int = _TEXT_LENGTH) -> str:
    """As an event's names are read, so that the two match and every database takes it."""
    try:
        text = as_name(text, what, len(text) * 3)
    except BadEvent as error:
        raise BadInput(str(error)) from None
    if len(text) > length:
        raise BadInput(f"{what} has {len(text):,} characters, over the limit of {length:,}")
    return text


def _checked_text(value: Any, depth: int) -> Any:
    if not depth:
        raise BadInput("bad setting: no setting is nested this deeply")
    if isinstance(value, Mapping):
        return {checked_text(key, "a key"): _checked_text(inner, depth - 1) for key, inner in value.items()}
    if isinstance(value, list):
        return [_checked_text(inner, depth - 1) for inner in value]
    return checked_text(value, "a setting") if isinstance(value, str) else value


def _with_results(transaction: Connection, experiment: Experiment, settings: Settings, least: int) -> list[str]:
    [subject] = read_subjects(transaction, [experiment], settings)
    totals = model_counts(transaction, [experiment.id])[experiment.id, OVERALL]
    return [subject.models[model] for model in subject.challengers if model in totals and totals[model].scored >= least]
