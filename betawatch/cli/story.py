"""The demo's story: it does what a pipeline would, and each decision is the gate's own."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import urlencode

from betawatch.client.gate import GateDecision
from betawatch.errors import Declined
from betawatch.experiments.subjects import find_subject
from betawatch.formats import probability
from betawatch.results.gate import decide_gate
from betawatch.results.reading import Query, read_result
from betawatch.runtime import Runtime
from betawatch.service.deciding import Proposal, change_settings, decide
from betawatch.simulation import SHADOW, Traffic

_STEPS_TO_A_QUESTION = 4
_INTRODUCTIONS = {
    "v2": "It must be shown to be more accurate, and to answer within 200 ms as often (the guardrail 'fast').",
    "v3": "It is a larger model, and the same is asked of it.",
}


def story(runtime: Runtime, traffic: Traffic) -> Iterator[Sequence[str]]:
    """The lines to show after each step of traffic."""
    # In the settings' file, the first baseline would be at odds with every promotion.
    change_settings(runtime, runtime.settings, SHADOW, {"baseline": "v1"}, "the demo", None)
    for challenger, introduction in _INTRODUCTIONS.items():
        yield ["", f"{_start(runtime, traffic, challenger)} {introduction}"]
        # Someone may decide first, on the page.
        while _is_open(runtime, challenger):
            yield from [()] * (_STEPS_TO_A_QUESTION - 1)
            yield _ask(runtime, challenger)
    page = f"{runtime.settings.http.url}/?{urlencode({'experiment': SHADOW})}"
    yield [
        "",
        f"{_start(runtime, traffic, 'v4')} It is the most accurate of all. See why the gate refuses it:",
        f"  {page}",
    ]


def _start(runtime: Runtime, traffic: Traffic, challenger: str) -> str:
    with runtime.database.read() as snapshot:
        baseline = find_subject(snapshot, SHADOW, runtime.settings).options.baseline
    traffic.models = [*(model for model in traffic.models if model == baseline), challenger]
    return f"{challenger} now runs beside {baseline}."


def _is_open(runtime: Runtime, challenger: str) -> bool:
    with runtime.database.read() as snapshot:
        options = find_subject(snapshot, SHADOW, runtime.settings).options
    return challenger != options.baseline and challenger not in options.alerts.retired


def _ask(runtime: Runtime, challenger: str) -> list[str]:
    settings, now = runtime.settings, runtime.clock()
    with runtime.database.read() as snapshot:
        gate = decide_gate(snapshot, settings, now, experiment=SHADOW, challenger=challenger, require="better")
        if gate.decision == "wait":
            return []
        result = read_result(snapshot, SHADOW, settings, Query(), now)
    [comparison] = [one for one in result.comparisons if one.challenger == challenger]
    confidence = f"confidence {challenger} > {result.baseline}: {probability(comparison.leading.confidence)}"
    with suppress(Declined):
        decision = decide(runtime, settings, SHADOW, _proposal(challenger, gate), "the demo")
        return [f"  Accuracy: {confidence}", f"  Gate: {gate.decision}. {gate.reason}", f"  {decision.summary}"]
    return []


def _proposal(challenger: str, gate: GateDecision) -> Proposal:
    if gate.decision == "pass":
        return Proposal(action="promote", model=challenger, require="better", note=gate.reason)
    return Proposal(action="retire", model=challenger, note=gate.reason)
