"""The latest examples that a model failed on. The kept ids only point; each example's state says how it stands now."""

from collections.abc import Iterator, Mapping
from urllib.parse import quote

import numpy as np
from msgspec import Struct

from betawatch.durations import iso
from betawatch.experiments.metrics import Metric
from betawatch.experiments.subjects import Subject, find_model, find_segment, find_subject, read_segments
from betawatch.settings import Settings
from storage.aggregates.buckets import MINUTE
from storage.arrays import Floats, Ints
from storage.database import Connection
from storage.examples.samples import read_samples
from storage.examples.states import EXAMPLES, key_of, read_states
from storage.experiments import names
from storage.experiments.names import OTHER
from stream.aggregation.definitions import Generation, read_definitions
from stream.aggregation.deltas import examples_of
from stream.aggregation.statistics import Cells, Errors, Score
from stream.aggregation.statistics.scores import score_values
from stream.events.values import shown
from stream.state.examples import Examples as Answers
from stream.state.slots import NONE, States
from stream.state.tokens import NUMERIC, numbers_of


class FailedExample(Struct, kw_only=True):
    example_id: str
    at: str  # the minute under which it is counted
    prediction: str | None
    label: str | None
    score: float | None  # as it was sent, where the metric is a score; in a regression, the error
    baseline_right: bool | None  # null where the baseline has no outcome for it, or is the model itself
    segments: list[str]  # each KEY=VALUE
    url: str | None


class Examples(Struct, kw_only=True):
    """Regressions come first: those that the baseline got right. Within each part, the newest is first.

    For a number without bounds, the worst is first.
    """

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
    if subject.metric.is_open:
        found.sort(key=lambda one: one.score or 0.0, reverse=subject.metric.better == "lower")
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
    lists = read_samples(snapshot, [experiment], [model])[experiment].get(model, {})
    entries = sorted((one for own in lists.values() for one in own), key=lambda one: one[:2])
    ids = {key_of(example_id): example_id for *_, example_id in reversed(entries)}
    stored, classes = read_states(snapshot, EXAMPLES, experiment, list(ids)), names.class_names(snapshot, experiment)
    keys, definitions = [key for key in ids if key in stored], read_definitions(snapshot, [experiment])[experiment]
    found = {}
    for examples, generation, indexes in examples_of(States.unpack([stored[key] for key in keys]), definitions):
        values = _values(examples, metric)
        failed = _failed(examples, generation, metric, values)
        is_baseline = (examples.model == subject.baseline) & (examples.model != model) & (failed >= 0)
        baseline_right = dict(
            zip(examples.example[is_baseline].tolist(), (failed[is_baseline] == 0).tolist(), strict=True)
        )
        for answer in np.flatnonzero((examples.model == model) & (failed > 0)):
            example, minute = int(examples.example[answer]), int(examples.minute[answer]) * MINUTE
            if any(start <= minute < end for start, end in subject.excluded):
                continue
            example_id, tokens = ids[keys[indexes[example]]], (examples.prediction[answer], examples.label[answer])
            prediction, label = (_text(token, classes) for token in tokens)
            found[indexes[example]] = FailedExample(
                example_id=example_id,
                at=iso(minute),
                prediction=prediction,
                label=label,
                score=None if values is None or np.isnan(values[answer]) else float(values[answer]),
                baseline_right=baseline_right.get(example),
                segments=sorted(segments[own] for own in examples.memberships.of(np.array([example]))[1][1:].tolist()),
                url=template and template.replace("{example_id}", quote(example_id, safe="")),
            )
    return (found[index] for index in sorted(found))


def _text(token: int, classes: Mapping[int, str]) -> str | None:
    if token >= NUMERIC:
        return f"{numbers_of(np.array([token]), {})[0]:.13g}"
    return None if token == NONE else classes.get(token, OTHER)


def _values(examples: Answers, metric: Metric) -> Floats | None:
    """Each answer's own number, in the metric's units."""
    if isinstance(measure := metric.measure, Errors):
        return (Errors("absolute") if metric.is_root else measure).values(examples)
    is_counted = measure.score and Score(measure.score) in examples.scoring.numbers
    return score_values(examples, measure.score or "") if is_counted else None


def _failed(examples: Answers, generation: Generation, metric: Metric, values: Floats | None) -> Ints:
    """As `Statistic.failures` gives them. For a class, the failures are the errors that the metric counts.

    A number without bounds fails where it is worse than the baseline's value.
    """
    if metric.is_open and values is not None:
        return np.where(np.isnan(values), -1, (values - metric.value(metric.usual)) * np.sign(metric.slope()) < 0)
    measure, failed = metric.measure, np.full(len(examples.model), -1)
    measures = [measure if measure.adds else metric.source]
    if isinstance(measure, Cells):
        measures = [
            part for part, cell in zip(measure.parts, (measure.fn, measure.fp), strict=True) if cell is not None
        ]
    for one in measures:
        if one in generation.statistics.values() and (own := one.failures(examples, metric.is_reversed)) is not None:
            failed = np.maximum(failed, own)
    return failed


def _why_none(subject: Subject, model: int) -> str:
    if not subject.options.keep_examples:
        return "No examples are kept, since `keep_examples` is 0."
    return subject.metric.unfit or (
        f"None of the examples kept for {shown(subject.models[model])} is such a failure. Only events with an "
        "`example_id` are kept, and only for `retention.examples`."
    )
