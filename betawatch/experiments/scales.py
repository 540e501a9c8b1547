"""What a metric's reading takes from the experiment's own counts. After that, it reads like any other metric.

A number without bounds gets a range, and what lies beyond it is known as an excess.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from betawatch.experiments.metrics import Metric
from storage.aggregates.buckets import OVERALL, Span
from storage.aggregates.reading import Lines
from storage.aggregates.store import MODELS, UNITS
from storage.database import Connection
from stream.aggregation import sums

if TYPE_CHECKING:
    from betawatch.experiments.subjects import Subject


def with_scales(snapshot: Connection, subjects: Sequence["Subject"]) -> list["Subject"]:
    """Retired models and excluded periods play no part, so that their values do not slow the others' verdicts."""
    wanted = defaultdict(list)
    for i, subject in enumerate(subjects):
        for metric in subject.metrics.values():
            if metric.is_open or not metric.measure.adds:
                wanted[metric.measure, subject.kept(OVERALL, Span()), subject.per_unit].append((i, metric))
    metrics = [dict(subject.metrics) for subject in subjects]
    for (measure, spans, per_unit), members in wanted.items():
        ids = {subjects[i].experiment.id for i, _ in members}
        events = list(sums.overall_lines(snapshot, ids, spans, measure, MODELS))
        units = list(sums.overall_lines(snapshot, ids, spans, measure, UNITS)) if per_unit else []
        for i, metric in members:
            if own := _lines_of(subjects[i], events):
                metric = metric.reading(measure.fitted(own, _lines_of(subjects[i], units)))
                lost = tuple(measure.lost_in_ties(own).items())
                metrics[i][metric.name] = replace(metric, usual=_usual(subjects[i], metric, own), lost_in_ties=lost)
    return [
        subject if own == subject.metrics else replace(subject, metrics=own, metric=own[subject.metric.name])
        for subject, own in zip(subjects, metrics, strict=True)
    ]


def _lines_of(subject: "Subject", every: Sequence[Lines]) -> Lines | None:
    for lines in every:
        if (is_own := lines.experiment == subject.experiment.id).any():
            is_live = is_own & ~np.isin(lines.model, list(subject.retired - {subject.baseline}))
            return Lines._make(field[..., is_live if is_live.any() else is_own] for field in lines)
    return None


def _usual(subject: "Subject", metric: Metric, lines: Lines) -> float:
    """The baseline's merit, or that of all models while it has none."""
    keys, figures = metric.measure.figures(MODELS, lines, by_unit=False)
    is_baseline = keys[2] == subject.baseline
    n, total = figures[:2, is_baseline | ~is_baseline.any()].sum(axis=1).tolist()
    mean: float = total / max(n, 1)
    return 1 - mean if metric.is_reversed else mean
