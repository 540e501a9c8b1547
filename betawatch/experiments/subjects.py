"""Experiments as they are to be judged, and finding those, and the models and segments, that someone names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from betawatch.errors import BadInput, UnknownName
from betawatch.experiments.layers import read_layers
from betawatch.formats import listed
from betawatch.settings import Settings
from betawatch.settings.experiment import ExperimentOptions
from storage import names
from storage.buckets import Span
from storage.database import Connection
from storage.names import MODEL, SEGMENT, Experiment
from stream.values import composed, shown

UNSEEN_MODEL = 0  # the number of a configured baseline that has sent nothing yet


@dataclass(frozen=True, slots=True)
class Subject:
    """An experiment as it is to be judged."""

    experiment: Experiment
    options: ExperimentOptions
    models: Mapping[int, str]  # by number, in order of first appearance
    baseline: int | None  # None until a model is seen; a guess unless `options.baseline` names it
    excluded: tuple[Span, ...] = ()  # periods that are left out of all figures: in order, and apart
    cautions: tuple[tuple[str, str], ...] = ()  # the codes and messages of warnings about its settings

    @property
    def challengers(self) -> list[int]:
        return [model for model in self.models if model != self.baseline]

    def number(self, model: str) -> int | None:
        return next((number for number, name in self.models.items() if name == model), None)


def subject_of(experiment: Experiment, options: ExperimentOptions, models: Iterable[tuple[int, str]]) -> Subject:
    named = dict(models)
    if options.baseline is None:
        serving = [number for number, name in named.items() if name not in options.alerts.retired]
        return Subject(experiment, options, named, next(iter(serving or named), None))
    baseline = next((number for number, name in named.items() if name == options.baseline), UNSEEN_MODEL)
    return Subject(experiment, options, {**named, baseline: options.baseline}, baseline)


def read_subjects(snapshot: Connection, experiments: Sequence[Experiment], settings: Settings) -> list[Subject]:
    models = names.read_names(snapshot, [experiment.id for experiment in experiments], MODEL)
    every = read_layers(snapshot, [experiment.name for experiment in experiments], settings)
    subjects = []
    for experiment in experiments:
        layers = every[experiment.name]
        subject = subject_of(experiment, layers.options, [(name.number, name.value) for name in models[experiment.id]])
        running = {subject.models[model] for model in subject.challengers} - set(layers.options.alerts.retired)
        subjects.append(
            replace(subject, excluded=tuple(layers.decided.excluded), cautions=(*layers.cautions(running),))
        )
    return subjects


def find_experiment(snapshot: Connection, name: str, settings: Settings) -> Experiment:
    """Raises `UnknownName`."""
    experiment = names.find_experiment(snapshot, composed(name))
    if experiment is None or not settings.covers(experiment.name):
        raise unknown(
            "experiment", name, filter(settings.covers, (one.name for one in names.all_experiments(snapshot)))
        )
    return experiment


def find_subject(snapshot: Connection, name: str, settings: Settings, baseline: str | None = None) -> Subject:
    """The named experiment, with another baseline if one is given. Raises `UnknownName`."""
    [subject] = read_subjects(snapshot, [find_experiment(snapshot, name, settings)], settings)
    if baseline is None:
        return subject
    baseline = subject.models[find_model(subject, baseline)]
    seen = [(number, model) for number, model in subject.models.items() if number]
    other = subject_of(subject.experiment, subject.options.model_copy(update={"baseline": baseline}), seen)
    return replace(subject, options=other.options, models=other.models, baseline=other.baseline)


def find_model(subject: Subject, model: str) -> int:
    number = subject.number(composed(model))
    if number is None:
        raise unknown("model", model, subject.models.values())
    return number


def read_segments(snapshot: Connection, experiment: int) -> dict[int, str]:
    """An experiment's segments by number, each as KEY=VALUE. A key holds no equals sign."""
    return {
        name.number: f"{name.key}={name.value}"
        for name in names.read_names(snapshot, [experiment], SEGMENT)[experiment]
    }


def find_segment(segments: dict[int, str], segment: str) -> int:
    key, equals, value = composed(segment).partition("=")
    if not equals:
        raise BadInput(f"a segment is written KEY=VALUE, such as country=DE, not {shown(segment)}")
    number = next((number for number, name in segments.items() if name == f"{key.strip()}={value.strip()}"), None)
    if number is None:
        same_key = [name for name in segments.values() if name.startswith(f"{key}=")]
        raise unknown("segment", segment, same_key or segments.values())
    return number


def unknown(kind: str, name: str, known: Iterable[str]) -> UnknownName:
    others = listed(known)
    return UnknownName(
        f"there is no {kind} {shown(name)}; " + (f"choose from {others}" if others else "there are none yet")
    )
