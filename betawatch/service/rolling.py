"""Carrying out rollouts: what people ask for, and the moves that the publisher makes."""

import logging
import time
from typing import Any, Literal

import msgspec
from pydantic import ValidationError

from betawatch.durations import format_duration, iso
from betawatch.errors import BadInput, Declined
from betawatch.experiments import changes
from betawatch.experiments.changes import checked_text
from betawatch.experiments.decided import Decision
from betawatch.experiments.layers import Layers
from betawatch.experiments.subjects import Subject, find_name, find_subject
from betawatch.formats import printable
from betawatch.results.reading import Query, read_result
from betawatch.results.rollouts import RolloutDocument, read_evidence, read_rollout
from betawatch.rollouts import machine
from betawatch.rollouts.machine import Transition
from betawatch.rollouts.state import Progress, RolloutSettings
from betawatch.runtime import Runtime
from betawatch.service.deciding import logged
from betawatch.settings import Settings
from betawatch.settings.rollout import RolloutOptions
from betawatch.settings.table import describe
from storage.aggregates.buckets import MINUTE, floor
from storage.database import Connection
from storage.experiments import decisions
from storage.experiments.names import Experiment
from storage.publishing.leases import Lease
from stream.aggregation.statistics.outcomes import last_minute
from stream.events.values import shown

log = logging.getLogger(__name__)

_BY = "the rollout"
_REST = 2  # seconds, for each that a look overran


class RolloutRequest(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    """What someone asks of a rollout. Only `start` takes a model and settings, which default to the experiment's."""

    action: Literal["start", "pause", "resume", "abort"]
    model: str | None = None
    steps: list[float] | None = None
    step_time: str | float | None = None
    watch: str | float | None = None
    holdback: float | None = None
    timeout: str | float | None = None
    by: str | None = None
    require: str | None = None
    note: str | None = None


def direct(
    runtime: Runtime, settings: Settings, experiment: str, request: RolloutRequest, by: str, version: int | None = None
) -> RolloutDocument:
    """Raises `Declined` if the experiment's state is against it, and `BadInput` for a faulty request."""
    given = msgspec.to_builtins(request)
    del given["action"]
    note = checked_text(given.pop("note", ""), "the note") or None
    if given and request.action != "start":
        raise BadInput(f"{request.action} takes no `{min(given)}`")
    with runtime.database.write() as transaction:
        found = changes.find_or_add(
            transaction, find_name(transaction, experiment, settings), settings, runtime.clock()
        )
        layers, now = changes.lock(transaction, found, settings, version), runtime.clock()
        if request.action == "start":
            transitions = _starting(transaction, found, settings, layers, given, now)
        else:
            transitions = [machine.command(layers.decided.rollout, request.action, now)]
        for transition in transitions:
            entry = Decision(action=transition.action, at=iso(now), by=by, note=note)
            layers = _record(transaction, found, settings, layers, transition, entry)
        return read_rollout(transaction, settings, now, experiment=found.name)


def _starting(
    transaction: Connection, found: Experiment, settings: Settings, layers: Layers, given: dict[str, Any], now: float
) -> list[Transition]:
    if not (model := checked_text(given.pop("model", ""), "the model's name", settings.limits.name_length)):
        raise BadInput("start needs `model`")
    try:
        own = RolloutSettings(**dict(RolloutOptions.model_validate(dict(layers.options.rollout) | given)))
    except ValidationError as error:
        raise BadInput(describe(error)) from None
    if own.timeout <= (least := len(own.steps) * own.step_time) and "timeout" not in given:
        raise BadInput(f"the steps take {format_duration(least)} or more, so give a `timeout` that is longer than that")
    subject, last = find_subject(transaction, found.name, settings), layers.decided.rollout
    if (baseline := layers.options.baseline) is None:
        raise Declined(f"a rollout needs a named baseline; run {subject.setting('baseline=MODEL')}")
    ending = [machine.give_way(last)] if last and last.is_running else []
    if model == baseline:
        raise Declined(f"{shown(model)} is the baseline already")
    since = _first_minute(transaction, subject, model, own, now)
    return [*ending, machine.start(last.number + 1 if last else 1, model, baseline, own, now, since)]


def _first_minute(transaction: Connection, subject: Subject, model: str, own: RolloutSettings, now: float) -> int:
    """The present one, so that a disaster shows at once, unless that would let earlier events count for the model.

    Its users have met the baseline in this minute, so it will not do for the step that decides a promotion by unit.
    """
    number, minute = subject.number(model), floor(now, MINUTE)
    last = last_minute(transaction, subject.experiment.id, number) if number else None
    is_mixed = (last is not None and last >= minute) or (own.by == "unit" and len(own.steps) == 1)
    return machine.heard_by(now) if is_mixed else minute


def _record(
    transaction: Connection, found: Experiment, settings: Settings, old: Layers, move: Transition, entry: Decision
) -> Layers:
    entry.model, entry.baseline = move.rollout.model, move.rollout.incumbent
    return changes.record(transaction, found, settings, old, old, entry, move)


class Roller:
    """The publisher's part. All that it must not lose is in the database, so any publisher can carry on."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._due: dict[str, float] = {}  # by experiment, when it may next be looked at

    def tick(self, lease: Lease, budget: float) -> None:
        """Look at the running rollouts, the longest waiting first, for about `budget` seconds.

        A look reads every unit of the step. One that overruns the budget rests, so that results still go out.
        """
        with self._runtime.database.read() as snapshot:
            running = decisions.read_layer(snapshot, decisions.PROGRESS)
        self._due, started = {name: self._due.get(name, 0.0) for name in running}, time.monotonic()
        for name in sorted(running, key=self._due.__getitem__):
            if (began := time.monotonic()) < self._due[name] or began - started > budget:
                return
            try:
                self._look(lease, name, running[name])
            except (ArithmeticError, LookupError, ValueError):
                log.exception("cannot judge the rollout in experiment %r", name)
            ended = time.monotonic()
            self._due[name] = ended + _REST * max(0.0, ended - began - budget)

    def _look(self, lease: Lease, name: str, stored: str) -> None:
        runtime, settings = self._runtime, self._runtime.settings
        with runtime.database.read() as snapshot:
            lease.era.confirm(snapshot)
            subject, now = find_subject(snapshot, name, settings), runtime.clock()
            if (rollout := subject.decided.running) is None:
                return
            evidence, gate = read_evidence(snapshot, subject, rollout, settings, now)
            outcome = machine.advance(rollout, evidence, now)
            is_final = isinstance(outcome, Transition) and outcome.action in ("promote", "rollback")
            result = read_result(snapshot, name, settings, Query(), now) if is_final else None
        if isinstance(outcome, Progress):
            progress = msgspec.json.encode(msgspec.structs.replace(outcome, after=subject.decided.last_move)).decode()
            if progress != stored:
                with runtime.database.write() as transaction:
                    lease.hold(transaction, runtime.clock())
                    decisions.update_layer(transaction, decisions.PROGRESS, name, progress)
            return
        entry = Decision(action=outcome.action, at=iso(now), by=_BY, accepted=list(subject.options.accept))
        if outcome.action != "finish":  # the clock ends a watch, and the gate may well be waiting then
            entry.gate = msgspec.json.decode(msgspec.json.encode(gate))
        entry.result = None if result is None else logged(result, rollout.model, rollout.incumbent)
        with runtime.database.write() as transaction:
            # A deposed publisher stops here, and one that a person has overtaken judges again in its next round.
            lease.hold(transaction, runtime.clock())
            layers = changes.lock(transaction, subject.experiment, settings)
            if (layers.decided, layers.options) != (subject.decided, subject.options):
                return
            if runtime.clock() - now > 1:  # clients cannot hear of it sooner, however long the judging took
                outcome, entry.at = machine.advance(rollout, evidence, now := runtime.clock()), iso(now)
            assert isinstance(outcome, Transition)
            _record(transaction, subject.experiment, settings, layers, outcome, entry)
        log.info("%s", printable(f"rollout in {name}: {outcome.message}"))
