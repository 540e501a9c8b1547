"""The state machine. `advance` is a pure function of the evidence and the clock. The rest is what people do."""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from betawatch.client.gate import Answer
from betawatch.durations import format_duration, iso
from betawatch.errors import Declined
from betawatch.rollouts.state import Progress, Rollout, RolloutSettings
from storage.aggregates.buckets import MINUTE, ceiling
from stream.events.values import shown

Action = Literal["start", "step", "pause", "resume", "abort", "promote", "rollback", "finish"]
HEARD_WITHIN = 10  # seconds, by which every client knows of a move


class Evidence(NamedTuple):
    """What the gate says of the model against the incumbent, for the rollout's next share."""

    decision: Answer
    reason: str
    seconds_left: float | None = None
    lacking: int = 0  # how many more outcomes of the model this step needs
    per_unit: bool = False
    label_delay: float = 0.0
    concern: str | None = None  # in the watch: a sign of harm that is no fail, or that harm would go unseen


class Transition(NamedTuple):
    action: Action
    rollout: Rollout  # afterwards
    message: str


class Change(NamedTuple):
    """What a person's decision about the experiment has led to."""

    baseline: str | None
    retired: str | None = None  # one of the rollout's two models, if this decision retired it
    afresh: str | None = None  # why the evidence so far is of no more use


def percent(share: float) -> str:
    return f"{100 * share:.4g}%"


def heard_by(now: float) -> int:
    """The first minute that holds only events which were assigned after a move made now."""
    return ceiling(now + HEARD_WITHIN, MINUTE)


def start(number: int, model: str, incumbent: str, settings: RolloutSettings, now: float, since: int) -> Transition:
    rollout = Rollout(
        number=number, model=model, incumbent=incumbent, settings=settings,
        started=now, entered=now, deadline=now + settings.timeout, heard=since, since=since,
    )  # fmt: skip
    message = f"Started to roll out {shown(model)} at {percent(rollout.share)}, beside {shown(incumbent)}."
    return Transition("start", rollout, message)


def advance(rollout: Rollout, evidence: Evidence, now: float) -> Transition | Progress:
    """The move that a running rollout makes now, or else what it waits for."""
    if evidence.decision == "fail":
        return _rolled_back(rollout, "rollback", evidence.reason)
    if rollout.state == "paused":
        return Progress(f"It stays at {percent(rollout.share)} until someone resumes it. A fail still rolls it back.")
    if rollout.state == "watching":
        return _watched(rollout, evidence, now)
    if (waiting := _waiting(rollout, evidence, now)) is None:
        if rollout.next_share == 1:
            return _promoted(rollout, now, f"Promoted {shown(rollout.model)} to baseline. {evidence.reason}")
        # Some users now change models, so units are compared within one step. Events need no such care.
        stepped = _entered(replace(rollout, step=rollout.step + 1), now, afresh=evidence.per_unit)
        message = f"Moved {shown(rollout.model)} to {percent(stepped.share)}. {evidence.reason}"
        return Transition("step", stepped, message)
    if now >= rollout.deadline:
        why = f"It was not promoted within the timeout of {format_duration(rollout.settings.timeout)}."
        return _rolled_back(replace(rollout, is_timed_out=True), "rollback", f"{why} {waiting.reason}")
    return waiting


def _waiting(rollout: Rollout, evidence: Evidence, now: float) -> Progress | None:
    earliest, name = rollout.entered + rollout.settings.step_time, shown(rollout.model)
    if evidence.decision == "wait" and now < rollout.since:
        return Progress(f"This step is judged on the events from {iso(rollout.since)} on, when all clients have it.")
    if evidence.decision == "wait":
        due = None if evidence.seconds_left is None else max(now + evidence.seconds_left, earliest)
        return Progress(evidence.reason, due)
    if evidence.lacking:
        what = "units" if evidence.per_unit else "outcomes"
        return Progress(f"{name} needs {evidence.lacking:,} more {what} at {percent(rollout.share)} (`min_events`).")
    if now < earliest:
        length = format_duration(rollout.settings.step_time)
        return Progress(f"{name} may move on once this step has run for {length} (`step_time`).", earliest)
    return None


def _watched(rollout: Rollout, evidence: Evidence, now: float) -> Transition | Progress:
    # Until its labels have come, the watch has seen nothing.
    end = rollout.entered + rollout.settings.watch + (evidence.label_delay if rollout.settings.watch else 0)
    new, old = shown(rollout.model), shown(rollout.incumbent)
    if evidence.concern and rollout.split and rollout.settings.watch:
        return Progress(f"The watch goes on until this is settled, or {old} is retired. {evidence.concern}")
    if now >= end:
        return _finished(rollout, "The watch has ended, and it was not shown to be worse.")
    if not rollout.split:
        return Progress(f"{new} is the baseline. With no holdback, there is nothing to compare it with.", end)
    return Progress(f"{new} is the baseline. It is rolled back if it is shown to be worse than {old}.", end)


def command(rollout: Rollout | None, action: Literal["pause", "resume", "abort"], now: float) -> Transition:
    """Raises `Declined` if the state is against it."""
    if rollout is None or not rollout.is_running:
        raise Declined(f"no rollout is running, so there is none to {action}")
    name = shown(rollout.model)
    match action, rollout.state:
        case "abort", _:
            return _rolled_back(rollout, action, "The rollout was aborted.")
        case "pause", "ramping":
            paused = replace(rollout, state="paused", paused=now)
            return Transition(action, paused, f"Paused the rollout of {name} at {percent(rollout.share)}.")
        case "resume", "paused":
            resumed = replace(rollout, state="ramping", deadline=rollout.deadline + now - rollout.paused)
            return Transition(action, resumed, f"Resumed the rollout of {name} at {percent(rollout.share)}.")
    able = "ramping" if action == "pause" else "paused"
    raise Declined(f"the rollout of {name} is {rollout.state}, and only one that is {able} can be {action}d")


def give_way(rollout: Rollout) -> Transition:
    """End a running rollout for the next one. Raises `Declined` unless it is only being watched."""
    if rollout.is_on_the_ramp:
        raise Declined(
            f"the rollout of {shown(rollout.model)} is still {rollout.state}, and an experiment has one at a time; "
            "wait for it, or abort it"
        )
    return _finished(rollout, "The next rollout has ended the watch.")


def follow(rollout: Rollout, change: Change, now: float) -> Transition | None:
    """What a person's decision does to a running rollout. None means that it goes on as it was."""
    expected = rollout.incumbent if rollout.is_on_the_ramp else rollout.model
    if change.baseline != expected:
        why = f"The baseline is {shown(change.baseline) if change.baseline else 'unset'} now."
        if change.baseline == rollout.model:
            return _promoted(rollout, now, "That ends the ramp.")
        if rollout.is_on_the_ramp or change.baseline == rollout.incumbent:
            return _rolled_back(rollout, "rollback", why)
        return _finished(rollout, why)
    if change.retired == rollout.model and rollout.is_on_the_ramp:
        return _rolled_back(rollout, "rollback", "It was retired.")
    if change.retired == rollout.incumbent and not rollout.is_on_the_ramp:
        return _finished(rollout, f"{shown(rollout.incumbent)} was retired, which ends the watch.")
    if change.afresh:
        what = f"step at {percent(rollout.share)}" if rollout.is_on_the_ramp else "watch"
        message = f"{change.afresh}, so the {what} of {shown(rollout.model)} begins again, on new events."
        return Transition("step", _entered(rollout, now, afresh=True), message)
    return None


def _entered(rollout: Rollout, now: float, *, afresh: bool) -> Rollout:
    return replace(rollout, entered=now, heard=heard_by(now), since=heard_by(now) if afresh else rollout.since)


def _promoted(rollout: Rollout, now: float, news: str) -> Transition:
    watched, old = _entered(replace(rollout, state="watching"), now, afresh=True), shown(rollout.incumbent)
    kept = f"{old} keeps {percent(rollout.settings.holdback)} for a watch of {format_duration(rollout.settings.watch)}"
    return Transition("promote", watched, f"{news} {kept}.")


def _rolled_back(rollout: Rollout, action: Action, why: str) -> Transition:
    where = f"at {percent(rollout.share)}" if rollout.is_on_the_ramp else "after its promotion"
    message = f"Rolled {shown(rollout.model)} back {where}. {why}"
    return Transition(action, replace(rollout, state="rolled_back"), message)


def _finished(rollout: Rollout, why: str) -> Transition:
    return Transition(
        "finish", replace(rollout, state="done"), f"Finished the rollout of {shown(rollout.model)}. {why}"
    )
