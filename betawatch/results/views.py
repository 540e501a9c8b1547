"""The JSON documents of an experiment's history and of its segments. Fields may be added, never renamed or removed."""

from msgspec import Struct, field

from betawatch.client.result import BasisName, Design, Difference, Estimate, Interval, Sides, Verdict


class Accuracy(Struct):
    """The metric's posterior mean, credible interval and observed value, which are null without outcomes.

    `successes` and `failures` add up to the number of outcomes. Of a graded metric they are its merit, rounded.
    """

    successes: int
    failures: int
    mean: float | None
    interval: Interval | None
    value: float | None = None
    count: int = 0


class ModelPoint(Struct):
    bucket: Accuracy
    cumulative: Accuracy  # from the start of the history to the end of the bucket
    estimated: Estimate | None = None  # of the bucket, by the labels known now


class BriefPooled(Struct):
    """The figures of all events, where the others rest on matched time."""

    confidence: float
    difference: Difference


class ComparisonPoint(Struct):
    """Cumulative figures. Like any confidence they answer one look, and are no verdict."""

    confidence: float
    paired_confidence: float | None
    difference: Difference  # paired where the design is and examples are shared
    always_valid: Interval | None = None  # the verdict's interval at that time
    values: Sides = Sides()
    pooled: BriefPooled | None = None


class Point(Struct):
    start: str = field(name="from")
    until: str
    models: dict[str, ModelPoint]
    comparisons: dict[str, ComparisonPoint]  # by challenger, once it and the baseline have scored events


class History(Struct):
    """Figures over event time, oldest first. A bucket with no outcome and no estimate has no point."""

    experiment: str
    window: str
    segment: str | None
    baseline: str | None
    level: float
    tolerance: float
    resolution: int  # the seconds in a bucket
    designs: dict[str, Design]  # by challenger
    points: list[Point]
    metric: str = "accuracy"
    caveat: str | None = None  # what the points' estimates cannot see; null if there are none


class SegmentComparison(Struct):
    challenger: str
    design: Design
    confidence: float  # this and `difference` are those of the design
    difference: Difference
    verdict: Verdict | None  # with the error rate shared among all segments; null in a sliding window
    values: Sides = Sides()
    basis: BasisName = "all"
    pooled: BriefPooled | None = None


class SegmentEntry(Struct):
    segment: str  # KEY=VALUE
    key: str
    value: str
    models: dict[str, Accuracy]
    comparisons: list[SegmentComparison]  # only where both models have scored events


class Segments(Struct):
    """An experiment's segments, by default those with the most scored events first."""

    experiment: str
    window: str
    baseline: str | None
    level: float
    tolerance: float
    total: int  # the segments with scored events, on all pages
    segments: list[SegmentEntry]
    # Segments have coarser buckets, so this may be earlier than the window's start. Null without a window.
    start: str | None = field(default=None, name="from")
    metric: str = "accuracy"
