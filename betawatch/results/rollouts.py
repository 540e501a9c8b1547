"""Reading a rollout: the evidence that moves it, and the document that people and clients are given."""

from collections.abc import Collection
from dataclasses import replace

import msgspec

from betawatch.client.assignment import Shares
from betawatch.client.gate import Answer, GateDecision, Remedy
from betawatch.durations import iso
from betawatch.experiments.advice import remedies_in
from betawatch.experiments.layers import Layers, read_layers
from betawatch.experiments.subjects import Subject, against, find_name
from betawatch.experiments.tallies import read_tallies, settled_until
from betawatch.results.cases import read_gate_case
from betawatch.results.gate import ask_gate
from betawatch.rollouts.machine import Evidence
from betawatch.rollouts.state import Move, Progress, Rollout, RolloutSettings, State
from betawatch.settings import Settings
from betawatch.verdicts.gate import concern, decide
from storage.aggregates.buckets import DAY, OVERALL, Span
from storage.database import Connection
from storage.experiments import decisions
from stream.events.values import as_time, shown

_WATCH_SHARE = 0.25  # of alpha. The ramp has had its own chance of a false fail.
_PATIENCE = 1800  # seconds at a step. Until then, having no estimate says little.


class RolloutDocument(Shares, kw_only=True):
    """An experiment's latest rollout, and each model's share of the traffic."""

    state: State | None = None
    decision: Answer = "wait"  # pass once it is promoted, and fail once it is rolled back before its timeout
    reason: str  # what it waits for, or why it ended
    seconds_left: int | None = None  # a rough guess at when it will next move
    held: bool = False  # it is paused, or no move is in sight long after the last
    remedies: tuple[Remedy, ...] = ()  # the commands that `reason` names
    step: int | None = None  # an index into the steps
    settings: RolloutSettings  # its own or, if there has been none, those that one would have
    started_at: str | None = None
    previous: str | None = None  # the baseline that a rollback would bring back
    history: tuple[Move, ...] = ()  # its latest moves, the oldest first


def shares_of(experiment: str, layers: Layers) -> Shares:
    rollout, baseline = layers.decided.rollout, layers.options.baseline
    shares = Shares(experiment=experiment, baseline=baseline, weights={baseline: 1.0} if baseline else {})
    if rollout:
        shares.rollout, shares.model, shares.incumbent = rollout.number, rollout.model, rollout.incumbent
        shares.weights = rollout.split or shares.weights
    return shares


def read_shares(snapshot: Connection, settings: Settings, experiment: str) -> Shares:
    """Raises `UnknownName`."""
    name = find_name(snapshot, experiment, settings)
    return shares_of(name, read_layers(snapshot, [name], settings)[name])


def read_rollout(snapshot: Connection, settings: Settings, now: float, *, experiment: str) -> RolloutDocument:
    """It reads no counts, since every client asks every few seconds. Raises `UnknownName`."""
    name = find_name(snapshot, experiment, settings)
    stored = decisions.read_layers(snapshot, [name]).get((decisions.PROGRESS, name), "{}")
    return _document(name, read_layers(snapshot, [name], settings)[name], stored, now)


def read_current(
    snapshot: Connection, experiments: Collection[str], settings: Settings, now: float
) -> dict[str, RolloutDocument]:
    """By experiment, the rollouts that run or have ended within a day."""
    running = decisions.read_layer(snapshot, decisions.PROGRESS)
    return {
        name: _document(name, layers, running.get(name, "{}"), now)
        for name, layers in read_layers(snapshot, experiments, settings).items()
        if name in running or any(move.rollout and now - as_time(move.at) < DAY for move in layers.decided.moves[-1:])
    }


def _document(name: str, layers: Layers, stored: str, now: float) -> RolloutDocument:
    rollout, baseline = layers.decided.rollout, layers.options.baseline
    document = RolloutDocument(
        **msgspec.structs.asdict(shares_of(name, layers)),
        reason="No rollout has been started.",
        settings=rollout.settings if rollout else RolloutSettings(**dict(layers.options.rollout)),
        previous=layers.decided.predecessor(baseline),
    )
    if rollout is None:
        return document
    history = [move for move in layers.decided.moves if move.rollout == rollout.number]
    progress = msgspec.json.decode(stored, type=Progress)
    remedies = remedies_in(progress.reason, name) if rollout.is_running else ()
    # A doubt that can only be overruled may well be one that more events will clear.
    needs_a_fact = any(own.key != ("accept",) for one in remedies for own in one.settings)
    patience = max(rollout.settings.step_time, 0 if needs_a_fact else _PATIENCE) + layers.options.label_delay
    is_stuck = rollout.is_running and now > rollout.entered + patience and progress.due is None
    if progress.after != layers.decided.last_move:
        is_stuck, remedies = False, ()  # the publisher has yet to look
        progress = Progress(history[-1].message if history else "It has ended.")
    is_undecided = rollout.is_on_the_ramp or rollout.is_timed_out
    return msgspec.structs.replace(
        document,
        state=rollout.state,
        decision="wait" if is_undecided else "fail" if rollout.state == "rolled_back" else "pass",
        reason=progress.reason,
        # In whole minutes, so that the ETag holds from one poll to the next.
        seconds_left=None if progress.due is None else max(0, -int((now - progress.due) // 60) * 60),
        held=is_stuck or rollout.state == "paused",
        remedies=remedies,
        step=rollout.step,
        started_at=iso(rollout.started),
        history=tuple(history),
    )


def read_evidence(
    snapshot: Connection, subject: Subject, rollout: Rollout, settings: Settings, now: float
) -> tuple[Evidence, GateDecision]:
    """The gate's answer for the rollout's next share, and that in the form which the state machine takes."""
    subject, options = against(subject, rollout.incumbent), subject.options
    model, lacking, worry = subject.number(rollout.model), 0, None
    if model is None:
        advice = "Check its spelling, and that the application calls `assign` and logs the model that it gives."
        gate = GateDecision("wait", f"{shown(rollout.model)} has sent no events yet. {advice}")
    elif rollout.state == "watching":
        stricter = subject.options.model_copy(update={"alpha": options.alpha * _WATCH_SHARE})
        case = read_gate_case(snapshot, replace(subject, options=stricter), model, settings, now, 0.0, any_age=False)
        gate, worry = decide(case), concern(case)
    else:
        # A step has too few outcomes to clear every segment, and can be taken back. One that fails still stops it.
        is_last = rollout.next_share == 1
        asked = subject if is_last else subject.accepting_also(["segments"])
        require = rollout.settings.require if is_last else "non-inferior"
        gate = ask_gate(snapshot, asked, model, settings, now, require=require, share=rollout.next_share)
        if gate.decision == "pass":
            lacking = max(0, options.min_events - _read_own(snapshot, subject, model, rollout, now))
    waits = [check.seconds_left for check in gate.checks if check.decision == "wait"]
    left = None if None in waits else max(filter(None, waits), default=None)
    return Evidence(gate.decision, gate.reason, left, lacking, subject.per_unit, options.label_delay, worry), gate


def _read_own(snapshot: Connection, subject: Subject, model: int, rollout: Rollout, now: float) -> int:
    """The model's outcomes at the present step that have had time to get their labels."""
    if (end := settled_until(subject, OVERALL, now)) <= rollout.heard:
        return 0
    return read_tallies(snapshot, [(subject, OVERALL, Span(rollout.heard, end))])[0].of(model).n
