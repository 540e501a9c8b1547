"""May this challenger be promoted? Its case is read once, and then decided. Whatever is in doubt waits."""

from collections.abc import Sequence
from dataclasses import replace

from betawatch.client.gate import GateDecision
from betawatch.errors import BadInput, UnknownName
from betawatch.experiments.subjects import Subject, find_model, find_subject
from betawatch.results.cases import read_gate_case
from betawatch.settings import Settings
from betawatch.verdicts.doubt import Doubt
from betawatch.verdicts.gate import decide
from storage.database import Connection
from stream.events.values import shown

REQUIREMENTS = ("non-inferior", "better")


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
    case = read_gate_case(snapshot, subject, model, settings, now, min_duration, any_age=any_age)
    return decide(replace(case, must_be_better=require == "better", share=share), given)


def _objection(subject: Subject, challenger: int) -> str | None:
    name = shown(subject.models[challenger])
    if subject.options.baseline is None:
        return "No baseline is named, and the first model seen is only a guess. Give one, or set `baseline`."
    if challenger == subject.baseline:
        return f"{name} is the baseline itself; name another model as the challenger."
    return None
