"""An experiment's counts over time."""

from collections import defaultdict
from collections.abc import Collection

from betawatch.experiments.subjects import Subject
from storage import counts
from storage.buckets import Span
from storage.counts import Series
from storage.database import Connection


def read_series(
    snapshot: Connection, subject: Subject, segments: Collection[int], width: int, span: Span
) -> dict[int, dict[int, Series]]:
    """By segment, then model: rows that begin (bucket, right, wrong), oldest first. A missing segment gives {}."""
    found = counts.model_series(snapshot, [subject.experiment.id], segments, width, span)
    return defaultdict(dict, {segment: models for (_, segment), models in found.items()})
