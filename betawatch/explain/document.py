"""The JSON document of `explain`. Fields may be added, never renamed or removed.

A `value` is in the metric's own units. A `risk` is how far that is from the best value towards the worst, as a share:
for accuracy, the chance of an error. `successes` and `failures` are right and wrong, whatever the metric.
"""

from typing import Literal

from msgspec import Struct, field

from betawatch.client.result import Better, Design, Difference, Interval, Verdict


class Risk(Struct):
    """A segment in which the model does worse than it does elsewhere."""

    segment: str
    successes: int
    failures: int
    risk: float  # by naive Bayes
    interval: Interval
    elsewhere: float  # the risk under the key's other values, and where the key is absent
    excess: float  # the least by which the risk is higher than that, allowing for how many segments there are
    count: int
    value: float
    value_interval: Interval
    value_elsewhere: float


class Given(Struct):
    """The risk for a combination of segment values, by naive Bayes."""

    segments: dict[str, str]
    unseen: list[str]  # those for which the model has no scored events; they do not move the risk
    risk: float
    note: str
    value: float


class Edge(Struct):
    """A segment in which a challenger differs from the baseline."""

    segment: str
    events: int  # the challenger's scored events, or units
    difference: Difference
    verdict: Verdict | None


class Contrast(Struct):
    """A challenger against the baseline."""

    baseline: str
    challenger: str
    design: Design
    prob_same: float  # that both have one value of the metric, from even odds beforehand
    wins: list[Edge]
    losses: list[Edge]


class Rate(Struct):
    mle: float
    mean: float
    interval: Interval


class ClassFigures(Struct):
    name: str
    labels: int
    predictions: int
    right: int
    precision: Rate | None  # null where the class was never predicted
    recall: Rate | None  # null where it was never the label


class Confusion(Struct):
    label: str
    prediction: str  # empty for no answer
    count: int
    share: Rate  # of the events with this label


class Onset(Struct):
    """A turn for the worse. Each `accuracy_` is a value of the metric. Times start buckets of `resolution` seconds."""

    probability: float  # that there was one, from even odds beforehand
    start: str
    earliest: str
    latest: str
    resolution: int
    accuracy_before: float
    accuracy_now: float  # averaged over the possible starts, and over there being none
    accuracy_during: float  # from the fall to the next change
    end: str | None  # when it won back half of the fall or more; null while it lasts
    end_range: tuple[str, str] | None


class ModelExplanation(Struct):
    successes: int
    failures: int
    risk: float | None  # over all events
    risks: list[Risk]
    given: Given | None
    class_count: int
    classes: list[ClassFigures]  # those most surely missed first
    confusions: list[Confusion]  # the commonest first
    drop: Onset | None  # the first of `falls`
    falls: list[Onset]  # likelier than not: those that last, the deepest first; then those that ended, the latest first
    count: int  # of outcomes of the metric, or units
    value: float | None


class Explanation(Struct):
    """Where models fail, and since when."""

    experiment: str
    baseline: str | None
    level: float
    models: dict[str, ModelExplanation]
    omitted_models: int  # of many models only the first are explained; ask for the others by name
    comparisons: list[Contrast]
    metric: str
    better: Better
    percent: bool  # whether its values are shares
    per: Literal["event", "unit"]  # what is counted; falls are always of events
    notes: list[str]
    window: str = "all"
    start: str | None = field(default=None, name="from")  # with segments, it may be earlier than the window's start
    until: str | None = None
