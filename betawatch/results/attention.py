"""Which experiments need a person today, and what the list of experiments says of them first."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal

import msgspec

from betawatch.client.result import Comparison, Result
from betawatch.durations import format_duration
from betawatch.experiments.layers import Layers, read_layers
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.formats import listed
from betawatch.results.reading import ALL
from betawatch.results.rollouts import RolloutDocument
from betawatch.settings import Settings
from storage.aggregates.buckets import DAY
from storage.database import Connection
from storage.experiments import names
from storage.experiments.names import MODEL, Experiment
from storage.publishing import documents
from storage.publishing.alerts import Alert
from stream.events.values import as_time, shown

Kind = Literal["attention", "worse", "silent"]
Firing = Counter[tuple[str, str]]  # an experiment's alerts, by kind and severity
Setback = Literal["turned_worse", "past_floor", "segment", "guardrail"]
_RESULT = msgspec.json.Decoder(Result)
# What the verdict of all time does not tell. An alert's own figures are those of when it fired, so they are left out.
# The key is an alert's kind, and whether it is about a segment.
_SETBACKS: dict[tuple[str, bool], tuple[Setback, str]] = {
    ("recently_worse", False): ("turned_worse", "{0.model} has turned worse than {0.baseline} lately."),
    ("drop", False): ("turned_worse", "{0.model} is doing worse than it used to."),
    ("below_floor", False): ("past_floor", "{0.model} is on the wrong side of the `floor`."),
    ("worse", True): ("segment", "{0.model} is worse than {0.baseline} on {0.segment}."),
}


def read_published(snapshot: Connection, experiments: list[str]) -> dict[str, Result]:
    """The latest published all-time results."""
    return {name: _RESULT.decode(one) for name, one in documents.documents_of(snapshot, experiments, ALL).items()}


def read_kinds(
    snapshot: Connection,
    found: Sequence[Experiment],
    firing: Mapping[str | None, Firing],
    rollouts: Mapping[str, RolloutDocument],
    settings: Settings,
    now: float,
) -> dict[Kind, set[str]]:
    """The names of the experiments that each filter lets through."""
    layers = read_layers(snapshot, [one.name for one in found], settings)
    options = {name: own.options for name, own in layers.items()}

    def alerted(*kinds: str) -> set[str]:
        return {name for name in options if any(kind in kinds for kind, _ in firing.get(name, ()))}

    behind = read_published(snapshot, list(documents.experiments_with_verdict(snapshot, "worse") & options.keys()))
    losses = {name: list(_losses(result)) for name, result in behind.items()}
    quiet = {one.name for one in found if now - one.updated > options[one.name].stale_after}
    models = names.read_names(
        snapshot, [one.id for one in found if options[one.name].baseline or one.name in quiet], MODEL
    )

    def needs_attention(experiment: Experiment) -> bool:
        name, seen = experiment.name, {model.value for model in models.get(experiment.id, ())}
        return (
            any(severity != "info" for _, severity in firing.get(name, ()))
            or any(one.materially_worse for one in losses.get(name, ()))
            or (bool(seen) and options[name].baseline not in (None, *seen))
            or (bool(seen) and name in quiet and _fell_silent_early(experiment, layers[name], now))
            or (name in rollouts and rollouts[name].held)
            or any(move.is_a_retreat and now - as_time(move.at) < DAY for move in layers[name].decided.moves[-1:])
        )

    return {
        "attention": {one.name for one in found if needs_attention(one)},
        "worse": alerted("worse", "recently_worse") | {name for name, own in losses.items() if own},
        "silent": alerted("silent") | quiet,
    }


def _fell_silent_early(experiment: Experiment, layers: Layers, now: float) -> bool:
    """The alert has to learn an experiment's usual pauses first, so it may not fire for one that stops at once."""
    alerts = layers.options.alerts
    is_expected = "silent" in alerts.off or alerts.silent_after or now - experiment.updated > alerts.retire_after
    return experiment.updated - experiment.created < DAY and not is_expected


def _losses(result: Result) -> Iterator[Comparison]:
    """Of the challengers that are still in the running, on the metrics that gate them."""
    every = chain(result.comparisons, _on_guardrails(result))
    return (one for one in every if one.verdict == "worse" and not result.models[one.challenger].retired)


def _on_guardrails(result: Result) -> Iterator[Comparison]:
    return (one for own in result.metrics.values() if own.role == "guardrail" for one in own.comparisons)


def _setbacks(alerts: Sequence[Alert]) -> Iterator[tuple[str | None, Setback, str]]:
    """Each with its model and its sentence, the gravest first."""
    for key, (setback, sentence) in _SETBACKS.items():
        yield from (
            (one.model, setback, sentence.format(one)) for one in alerts if (one.kind, bool(one.segment)) == key
        )


def setback_of(challenger: str, result: Result, alerts: Sequence[Alert]) -> Setback | None:
    for model, setback, _ in _setbacks(alerts):
        if model == challenger:
            return setback
    is_failing = any(one.materially_worse and one.challenger == challenger for one in _on_guardrails(result))
    return "guardrail" if is_failing else None


def summary_of(
    subject: Subject, result: Result | None, alerts: Sequence[Alert], rollout: RolloutDocument | None, silence: float
) -> str:
    """The most pressing thing that is known. `silence` is for how long it has been silent, if it is."""
    others = [name for model, name in subject.models.items() if model != UNSEEN_MODEL]
    if subject.baseline == UNSEEN_MODEL and others:
        baseline = shown(subject.options.baseline)
        return f"The baseline {baseline} has sent no events, so nothing is judged. The models are {listed(others)}."
    headline = result.headline if result and result.headline else "No result is published yet."
    if subject.serving and subject.challengers and subject.retired.issuperset(subject.challengers):
        headline = f"{subject.serving} is the baseline, and has no challenger."
    is_failing = result is not None and any(one.materially_worse for one in _losses(result))
    if not is_failing and (setback := next(_setbacks(alerts), None)):
        return setback[-1]
    if not is_failing and rollout and rollout.state != "done":
        return rollout.reason
    return f"Nothing has arrived for {format_duration(silence)}. {headline}" if silence else headline
