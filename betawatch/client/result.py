"""The result: one JSON document for `--json`, HTTP and Kafka. Fields may be added, never renamed or removed."""

from typing import Literal

from msgspec import Struct, field

from .gate import Remedy

Verdict = Literal["better", "worse", "equivalent", "undecided", "insufficient_data"]
Better = Literal["higher", "lower"]
Design = Literal["paired", "independent"]
Interval = tuple[float, float]
Method = Literal["certainty", "audit"]
# What a comparison's `values` rest on. "settled" is any of the others without the events that verdicts leave out.
BasisName = Literal["all", "matched_time", "shared_examples", "settled"]


class Estimate(Struct):
    """An accuracy, whatever the result's metric. It answers one look, and feeds no verdict."""

    value: float
    interval: Interval
    method: Method
    count: int  # what it is about: the pending predictions that have a certainty, or the judge's verdicts


class Estimated(Estimate):
    labels: int  # those that it rests on
    headline: str
    caveat: str  # what it cannot see; show it wherever the estimate shows


class CalibrationBin(Struct):
    """The predictions of one range of certainty. The labelled ones count from the start, whatever the window."""

    certainty: Interval
    successes: int
    failures: int
    pending: int


class Audit(Struct):
    """The judge's verdicts that people checked, from the start."""

    rightly_passed: int
    wrongly_passed: int
    wrongly_failed: int
    rightly_failed: int
    agreement: float  # the estimated share of all its verdicts that people would confirm
    interval: Interval


class ModelResult(Struct):
    """One model's counts, and the posterior of the result's metric. `alpha` and `beta` are those of its merit."""

    successes: int
    failures: int
    pending: int  # predictions that wait for a label
    expired: int  # predictions that never got one
    coverage: float | None  # the share of predictions that are scored
    alpha: float
    beta: float
    mle: float | None
    map: float | None
    mean: float
    interval: Interval
    prob_best: float | None  # among the models that have scored events
    unusable: int = 0  # rejected events that named it
    units: int | None = None  # null unless events have a `unit_id`
    retired: bool = False
    estimated: Estimated | None = None
    calibration: list[CalibrationBin] = []
    audit: Audit | None = None


class MarginResult(Struct):
    margin: float
    confidence: float


class Difference(Struct):
    """The challenger's value less the baseline's, in the metric's own units."""

    mean: float
    interval: Interval


class Sides(Struct, frozen=True):
    """Each model's value, like with like, in the metric's own units. Null while there are no such outcomes."""

    baseline: float | None = None
    challenger: float | None = None

    @property
    def difference(self) -> float | None:
        return None if self.baseline is None or self.challenger is None else self.challenger - self.baseline


class Pooled(Struct):
    """The figures of all events, whenever each came. They compare times as well as models."""

    confidence: float
    margins: list[MarginResult]
    difference: Difference
    expected_loss: float


class Posterior(Struct):
    """The fields mean what a model's do."""

    alpha: float
    beta: float
    mean: float
    interval: Interval


class MatchedPosteriors(Struct):
    baseline: Posterior
    challenger: Posterior


class PairedResult(Struct):
    """The figures of the examples that both models scored. The 2x2 table is null unless each is right or wrong."""

    both: int | None
    baseline_only: int | None
    challenger_only: int | None
    neither: int | None
    confidence: float
    margins: list[MarginResult]
    difference: Difference
    expected_loss: float
    count: int = 0


class EvidenceResult(Struct):
    """The e-values behind a verdict, as natural logarithms."""

    log_better: float
    log_worse: float
    log_non_inferior: float
    log_threshold: float
    estimate: float
    interval: Interval  # always valid
    progress: float  # from 0 to 1: how far the strongest claim has come towards the threshold
    labels_needed: int | None  # an estimate of how many more outcomes a verdict takes


class Sampled(Struct):
    """`confidence`, estimated by drawing from the posteriors."""

    samples: int
    seed: int
    confidence: float
    margins: list[MarginResult]


class Comparison(Struct):
    """A challenger against the baseline. In a sliding window the verdict and its companions are null."""

    baseline: str
    challenger: str
    confidence: float
    margins: list[MarginResult]
    difference: Difference
    expected_loss: float
    paired: PairedResult | None
    design: Design
    verdict: Verdict | None = None
    non_inferior: bool | None = None
    materially_worse: bool | None = None
    evidence: EvidenceResult | None = None
    sampled: Sampled | None = None
    per: Literal["event", "unit"] = "event"
    headline: str = ""  # what one look at the counts says
    conclusion: str | None = None  # the verdict in words
    values: Sides = Sides()  # the two figures that the estimate is the difference of
    basis: BasisName = "all"
    # These two are null while `confidence`, `margins`, `difference` and `expected_loss` rest on all events.
    pooled: Pooled | None = None
    matched: MatchedPosteriors | None = None  # what those figures rest on instead
    doubts: list[str] = []  # the codes of the warnings that put its verdict in doubt

    @property
    def leading(self) -> "Comparison | PairedResult":
        """The figures that suit the design."""
        return self.paired if self.paired and self.design == "paired" else self


class MetricValue(Struct):
    """One model on one metric, in the metric's own units."""

    count: int  # of outcomes
    value: float | None  # as observed, also past the range; with units, the mean of their means
    interval: Interval | None
    clipped: int = 0  # outcomes that lay outside the range


class MetricResult(Struct, kw_only=True):
    better: Better
    tolerance: float
    role: Literal["main", "guardrail", "shown"]
    percent: bool  # whether people read it as a percentage
    complete_from: str | None  # outcomes before this time may be missing from it
    models: dict[str, MetricValue]
    comparisons: list[Comparison]

    def misleads(self, one: Comparison) -> bool:
        """Whether the two models' values on all their events could tell another story than their comparison."""
        if one.basis == "all" or (lead := one.values.difference) is None:
            return False
        overall = Sides(self.models[one.baseline].value, self.models[one.challenger].value)
        return one.pooled is not None or lead * (overall.difference or 0) < 0


class UnmatchedLabels(Struct):
    """Labels without a prediction, over the whole experiment."""

    waiting: int
    expired: int


class Caution(Struct):
    """A doubt."""

    code: str
    message: str
    models: list[str] = []  # those that it concerns; none stands for all
    metrics: list[str] = []
    holds: bool = False  # whether it holds the gate of a challenger, under the default requirement
    remedies: tuple[Remedy, ...] = ()


class Result(Struct, kw_only=True):
    schema: int = 1
    experiment: str
    window: str
    segment: str | None
    as_of: str
    revision: int
    start: str | None = field(name="from")
    until: str | None
    baseline: str | None
    tolerance: float
    level: float
    models: dict[str, ModelResult]
    comparisons: list[Comparison]
    unmatched_labels: UnmatchedLabels
    warnings: list[Caution]
    metric: str = "accuracy"  # the one that `models`, `comparisons` and `tolerance` are about
    metrics: dict[str, MetricResult] = {}
    headline: str = ""  # the most important thing that is known
