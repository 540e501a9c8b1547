"""Experiments as they are to be judged, and finding those, and the models and segments, that someone names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from betawatch.errors import BadInput, UnknownName
from betawatch.experiments.advice import assignment, command
from betawatch.experiments.decided import Decided, joined
from betawatch.experiments.fitness import read_metrics
from betawatch.experiments.layers import read_layers
from betawatch.experiments.metrics import ACCURACY, Metric
from betawatch.experiments.runs import Run, read_runs
from betawatch.experiments.scales import with_scales
from betawatch.formats import listed
from betawatch.settings import Settings
from betawatch.settings.doubts import checked_codes
from betawatch.settings.experiment import ExperimentOptions
from storage.aggregates.buckets import DAY, EARLIEST, Span, enclosing, without_span
from storage.aggregates.totals import read_activity
from storage.database import Connection
from storage.experiments import decisions, names
from storage.experiments.names import MODEL, SEGMENT, Experiment
from stream.aggregation.sums import Within
from stream.events.values import composed, shown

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
    retired: frozenset[int] = frozenset()  # by a decision, or by falling silent `retire_after` before the others
    metrics: Mapping[str, Metric] = field(default_factory=lambda: {ACCURACY.name: ACCURACY})
    main: str = ACCURACY.name  # the metric that it is about
    metric: Metric = ACCURACY  # the one that is being read
    per_unit: bool = False
    is_finished: bool = False  # its events are a test set that is looked at one time
    units_from: int | None = None  # when the events of some units came before this is not known
    only: frozenset[int] | None = None  # the models that a question is about, if not all
    within: Span = Span()  # the times that a unit's mean covers  # noqa: RUF009 (frozen)
    decided: Decided = field(default_factory=Decided)
    runs: Mapping[int, Run] = field(default_factory=dict)  # by model in service
    serving: str | None = None  # the baseline that the settings name, whichever one is asked for
    accepted_for_now: frozenset[str] = (
        frozenset()
    )  # doubts that only this question overrules, which no advice may store

    @property
    def gated(self) -> list[Metric]:
        """The metrics that can fail a challenger: the main one, then the guardrails."""
        return [self.metrics[name] for name in dict.fromkeys([self.main, *self.options.guardrails])]

    @property
    def unguarded(self) -> list[Metric]:
        """The other scores whose direction is known, while nobody has said which metrics matter."""
        if self.options.names_metrics:
            return []
        scores = (own for own in self.metrics.values() if own.measure.score and own not in self.gated)
        return [own for own in scores if own.has_direction and not own.unfit]

    def facing(self, challenger: int) -> "Subject":
        """As this challenger is judged: without the events from before it began again."""
        if (run := self.runs.get(challenger)) is None or run.restart is None:
            return self
        return replace(self, excluded=tuple(joined([*self.excluded, Span(EARLIEST, run.start)])), runs={})

    def accepting_also(self, codes: Iterable[str]) -> "Subject":
        """Raises `BadInput` for a code that no doubt has."""
        accept = tuple(dict.fromkeys([*self.options.accept, *checked_codes(codes)]))
        options = self.options.model_copy(update={"accept": accept})
        runs = {model: run.given(accept) for model, run in self.runs.items()}
        for_now = self.accepted_for_now | {*accept} - {*self.options.accept}
        return replace(self, options=options, runs=runs, accepted_for_now=for_now)

    def command(self, verb: str, *arguments: str) -> str:
        return command(self.experiment.name, verb, *arguments)

    def setting(self, *assignments: str) -> str:
        return self.command("set", *assignments)

    def accepting(self, code: str) -> str:
        """The command that overrules a doubt."""
        lasting = (one for one in self.options.accept if one not in self.accepted_for_now)
        return self.setting(assignment(("accept",), [*dict.fromkeys([*lasting, code])]))

    def on(self, metric: Metric) -> "Subject":
        return self if metric is self.metric else replace(self, metric=metric)

    def per_event(self) -> "Subject":
        """A unit is filed under its first event, so what happens when is seen only by events."""
        return replace(self, per_unit=False, within=Span()) if self.per_unit else self

    def over(self, span: Span) -> "Subject":
        """With each unit's mean taken over this span, and filed under its first event there."""
        return replace(self, within=span) if self.per_unit and span != self.within else self

    @property
    def unit_times(self) -> Within | None:
        """What the readers of sums take to read by unit."""
        return tuple(reduce(without_span, self.excluded, [self.within])) if self.per_unit else None

    def kept(self, segment: int, span: Span) -> tuple[Span, ...]:
        """The span without the excluded periods, each widened to the buckets that this segment has."""
        spans = [span]
        for period in self.excluded:
            spans = without_span(spans, enclosing(self.experiment, segment, *period))
        return tuple(spans)

    @property
    def challengers(self) -> list[int]:
        models = self.models if self.only is None else filter(self.only.__contains__, self.models)
        return [model for model in models if model != self.baseline]

    def in_service(self, challenger: int) -> "Subject":
        """Retired models have no bearing on one that is not, so a question about it need not read them."""
        live = frozenset(self.models.keys() - self.retired | {self.baseline or UNSEEN_MODEL})
        return replace(self, only=live) if self.retired and challenger in live else self

    def number(self, model: str) -> int | None:
        return next((number for number, name in self.models.items() if name == model), None)


def read_subjects(snapshot: Connection, experiments: Sequence[Experiment], settings: Settings) -> list[Subject]:
    models = names.read_names(snapshot, [experiment.id for experiment in experiments], MODEL)
    every = read_layers(snapshot, [experiment.name for experiment in experiments], settings)
    metrics = read_metrics(
        snapshot, {one.id: one.name for one in experiments}, {one.id: every[one.name].options for one in experiments}
    )
    last_seen = _read_last_seen(snapshot, [number for number, own in models.items() if len(own) > 2])
    subjects = []
    for experiment in experiments:
        layers, own, seen = every[experiment.name], metrics[experiment.id], last_seen.get(experiment.id, {})
        options, named = layers.options, {name.number: name.value for name in models[experiment.id]}
        since = max(seen.values(), default=0) - options.alerts.retire_after - options.label_delay
        serving = [number for number, name in named.items() if name not in options.alerts.retired]
        live = [number for number in serving if seen.get(number, since) >= since]
        # With one model left there is nothing to compare it with but its forerunners.
        guess = next(iter(live if len(live) > 1 else serving or named), None)
        subject = Subject(
            experiment,
            options,
            named,
            guess,
            excluded=tuple(layers.decided.excluded),
            retired=frozenset(named.keys() - live),
            metrics=own.by_name,
            main=own.main,
            metric=own.by_name[own.main],
            per_unit=own.has_units,
            units_from=own.units_from,
            is_finished=settings.is_finished,
            decided=layers.decided,
            serving=options.baseline,
        )
        if options.baseline is not None:
            subject = against(subject, options.baseline)
        running = {named[model] for model in serving if model != subject.baseline}
        subjects.append(replace(subject, cautions=(*layers.cautions(running),)))
    serving_now = {
        one.experiment.id: (
            every[one.experiment.name],
            {m: name for m, name in one.models.items() if m not in one.retired},
        )
        for one in subjects
        if len(one.models) > 1
    }
    runs = read_runs(snapshot, serving_now, {one.experiment.id: one.metric.source for one in subjects if one.per_unit})
    subjects = with_scales(snapshot, subjects)
    return [replace(one, runs=runs[one.experiment.id]) if one.experiment.id in runs else one for one in subjects]


def _read_last_seen(snapshot: Connection, ids: Sequence[int]) -> dict[int, dict[int, float]]:
    """When each model last ran: its last arrival, or for a backfill the end of its last day."""
    active = read_activity(snapshot, ids)
    return {one: {model: min(own.day + DAY, own.arrival) for model, own in active[one].items()} for one in ids}


def against(subject: Subject, baseline: str) -> Subject:
    number = subject.number(baseline) or UNSEEN_MODEL
    models = {one: name for one, name in subject.models.items() if one != UNSEEN_MODEL} | {number: baseline}
    options = subject.options
    if options.baseline != baseline:
        options = options.model_copy(update={"baseline": baseline})
    return replace(subject, options=options, models=models, baseline=number)


def find_experiment(snapshot: Connection, name: str, settings: Settings) -> Experiment:
    """Raises `UnknownName`."""
    experiment = names.find_experiment(snapshot, composed(name))
    if experiment is None or not settings.covers(experiment.name):
        raise unknown(
            "experiment", name, filter(settings.covers, (one.name for one in names.all_experiments(snapshot)))
        )
    return experiment


def find_name(snapshot: Connection, name: str, settings: Settings) -> str:
    """The name of an experiment that exists, or that a file of settings describes. Raises `UnknownName`."""
    own = composed(name)
    try:
        return find_experiment(snapshot, name, settings).name
    except UnknownName:
        is_filed = own in settings.experiments or (decisions.FILE, own) in decisions.read_layers(snapshot, [own])
        if not (own and is_filed and settings.covers(own)):
            raise
    return own


def find_subject(
    snapshot: Connection, name: str, settings: Settings, baseline: str | None = None, metric: str | None = None
) -> Subject:
    """The named experiment, with another baseline and on another metric if they are given. Raises `UnknownName`."""
    [subject] = read_subjects(snapshot, [find_experiment(snapshot, name, settings)], settings)
    if baseline is not None:
        [subject] = with_scales(snapshot, [against(subject, subject.models[find_model(subject, baseline)])])
    if metric is None:
        return subject
    if composed(metric) not in subject.metrics:
        raise unknown("metric", metric, subject.metrics)
    return subject.on(subject.metrics[composed(metric)])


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
