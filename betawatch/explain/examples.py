"""The latest examples that a model failed on. The kept ids only point; each example's state says how it stands now."""

from collections.abc import Iterator, Mapping
from urllib.parse import quote

from msgspec import Struct

from betawatch.durations import iso
from betawatch.experiments.metrics import Metric
from betawatch.experiments.subjects import Subject, find_model, find_segment, find_subject, read_segments
from betawatch.settings import Settings
from storage import examples
from storage.database import Connection
from storage.database.tables import digest
from storage.experiments import names
from storage.experiments.names import OTHER
from storage.kept import read_kept
from storage.measures import Cells, Score
from storage.schemes import read_schemes
from stream.definitions import Definitions
from stream.events.values import shown
from stream.example import Example, summary, unpack
from stream.kept import fails
from stream.scoring import Scored, Scorer


class FailedExample(Struct, kw_only=True):
    example_id: str
    at: str  # the minute under which it is counted
    prediction: str | None
    label: str | None
    score: float | None  # as it was sent, where the metric is a score
    baseline_right: bool | None  # null where the baseline has no outcome for it, or is the model itself
    segments: list[str]  # each KEY=VALUE
    url: str | None


class Examples(Struct, kw_only=True):
    """Regressions come first: those that the baseline got right. Within each part, the newest is first."""

    experiment: str
    model: str
    baseline: str | None
    metric: str
    examples: list[FailedExample]
    note: str | None  # why there are none


def read_examples(
    snapshot: Connection,
    experiment: str,
    settings: Settings,
    *,
    model: str,
    baseline: str | None = None,
    metric: str | None = None,
    segment: str | None = None,
) -> Examples:
    """Raises `BadInput`."""
    subject = find_subject(snapshot, experiment, settings, baseline, metric)
    number, segments = find_model(subject, model), read_segments(snapshot, subject.experiment.id)
    wanted = None if segment is None else segments[find_segment(segments, segment)]
    found = [one for one in _failures(snapshot, subject, number, segments) if wanted in (None, *one.segments)]
    found.sort(key=lambda one: not one.baseline_right)
    del found[subject.options.keep_examples :]
    return Examples(
        experiment=subject.experiment.name,
        model=subject.models[number],
        baseline=None if subject.baseline is None else subject.models[subject.baseline],
        metric=subject.metric.name,
        examples=found,
        note=None if found else _why_none(subject, number),
    )


def _failures(
    snapshot: Connection, subject: Subject, model: int, segments: Mapping[int, str]
) -> Iterator[FailedExample]:
    """The newest first. It looks at those kept for any measure, since the metric may be defined anew."""
    experiment, metric, template = subject.experiment.id, subject.metric, subject.options.example_url
    lists = read_kept(snapshot, [experiment])[experiment].get(model, {})
    entries = sorted((one for own in lists.values() for one in own), key=lambda one: one[:2])
    ids = {digest(example_id): example_id for *_, example_id in reversed(entries)}
    states, classes = examples.read_states(snapshot, experiment, ids), names.class_names(snapshot, experiment)
    models = {name: number for number, name in subject.models.items()}
    scorer = Scorer(definitions := Definitions(read_schemes(snapshot, [experiment])[experiment], models))
    for key, example_id in ids.items():
        if not states.get(key):
            continue
        example = unpack(states[key])
        answers = {answer.model: answer for answer in scorer.answers(summary(example)[0])}
        own, other = answers.get(model), None if model == subject.baseline else answers.get(subject.baseline or 0)
        if own is None or not _fails(own, metric, definitions):
            continue
        if any(start <= own.minute < end for start, end in subject.excluded):
            continue
        failed_too = None if other is None else _fails(other, metric, definitions)
        yield FailedExample(
            example_id=example_id,
            at=iso(own.minute),
            prediction=None if own.prediction is None else classes.get(own.prediction, OTHER),
            label=None if own.label is None else classes.get(own.label, OTHER),
            score=_score(example, model, metric, definitions),
            baseline_right=None if failed_too is None else not failed_too,
            segments=sorted(segments[number] for number, _ in example.segments.values()),
            url=template and template.replace("{example_id}", quote(example_id, safe="")),
        )


def _fails(answer: Scored, metric: Metric, definitions: Definitions) -> bool | None:
    """None where the metric has no outcome for it. For a class, the failures are the errors that the metric counts."""
    measures = [measure := metric.measure]
    if isinstance(measure, Cells):
        measures = [
            part for part, cell in zip(measure.parts, (measure.fn, measure.fp), strict=True) if cell is not None
        ]
    numbers = [definitions.numbers[one] for one in measures if one in definitions.numbers]
    outcomes = {fails(answer, number, metric.is_reversed, definitions) for number in numbers} - {None}
    return any(outcomes) if outcomes else None


def _score(example: Example, model: int, metric: Metric, definitions: Definitions) -> float | None:
    if not isinstance(metric.measure, Score):
        return None
    sent = (example.answers[model].values or {}).get(definitions.scores[metric.measure.name])
    return None if sent is None else float(sent[0])


def _why_none(subject: Subject, model: int) -> str:
    if not subject.options.keep_examples:
        return "No examples are kept, since `keep_examples` is 0."
    return subject.metric.unfit or (
        f"None of the examples kept for {shown(subject.models[model])} is such a failure. Only events with an "
        "`example_id` are kept, and only for `retention.examples`."
    )
