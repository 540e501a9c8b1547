"""Metrics: what an experiment is judged on. Each says how an outcome becomes a number, and how people read that.

Above storage every outcome is a merit between 0, the worst, and 1, the best.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import sqrt
from types import MappingProxyType

from betawatch.client.result import Better
from betawatch.formats import number, percent, points
from betawatch.settings.directions import HIGHER, LOWER, names_an_amount
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.metrics import MetricOptions
from stream.aggregation.rules import Rules
from stream.aggregation.statistics import Accuracy, Amount, Brier, Cells, Errors, Measure, Percentile, Ranks, Score
from stream.aggregation.statistics.magnitudes import Magnitudes


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    measure: Measure
    worst: float = 0.0  # the value of a merit of 0
    best: float = 1.0
    is_share: bool = True  # shown in percent
    is_reversed: bool = False  # the stored x is 1 less the merit
    is_f1: bool = False  # the value is 2 m / (1 + m), where m is the mean merit
    is_root: bool = False  # the value is the root of a mean of squares
    is_open: bool = False  # it has no bounds, so `worst` and `best` come from the counts
    usual_tolerance: float | None = None  # where it does not follow the baseline's value
    step: float = 1.0  # in its own units: what the experiment's `tolerance` is a share of
    tolerance: float | None = None  # its own, in its own units
    is_amount: bool = False  # a quantity such as a price or a time, and no rate
    has_direction: bool = True  # otherwise nothing says that higher is better
    has_range: bool = True
    # These come from the counts.
    usual: float = 0.0  # the merit at which differences are converted, where no other is given
    left_out: int = 0  # labelled predictions for which it has no value
    lost_in_ties: tuple[tuple[int, float], ...] = ()  # models, each with the merit that rounding hides
    complete_from: int | None = None
    is_contradicted: bool = False  # its events give passes, which its direction takes for the bad outcome
    unfit: str | None = None  # why it supports no verdict just now, and what to do

    @property
    def better(self) -> Better:
        return "higher" if self.best > self.worst else "lower"

    @property
    def worsened(self) -> str:
        return "dropped" if self.best > self.worst else "risen"

    @property
    def source(self) -> Measure:
        """The measure that counts every answer for which this metric's input has come."""
        own = self.measure
        if isinstance(own, Ranks):
            return Brier(own.positive)
        return Score(own.name) if isinstance(own, Percentile) else Accuracy() if isinstance(own, Cells) else own

    @property
    def inputs(self) -> "Metric":
        """A metric that counts those answers."""
        return Metric(self.name, self.source)

    @property
    def is_of_labels(self) -> bool:
        return self.measure.score is None

    @property
    def ratio(self) -> Cells | None:
        """Its cells, if the model's own prediction decides whether an example counts."""
        own = self.measure
        if isinstance(own, Cells) and ((own.tp is None) != (own.fn is None) or (own.fp is None) != (own.tn is None)):
            return own
        return None

    def reading(self, measure: Measure) -> "Metric":
        """With this measure, and on its scale if it has one."""
        if not isinstance(measure, Magnitudes | Percentile) or measure.scale is None:
            return replace(self, measure=measure)
        low, high = map(sqrt, measure.scale) if self.is_root else measure.scale
        worst, best = (high, low) if self.is_reversed else (low, high)
        return replace(self, measure=measure, worst=worst, best=best, step=high - low)

    def unbounded(self, measure: Measure) -> "Metric":
        return replace(self, measure=measure, is_open=True, is_share=False, is_amount=True, has_range=False)

    def size(self, value: float) -> float:
        """What a relative tolerance is a share of: a number, or the smaller of a rate and its error."""
        return abs(value) if self.is_open else min(abs(value - self.worst), abs(self.best - value))

    def value(self, merit: float) -> float:
        if self.is_root:
            return self.worst * sqrt(max(1 - merit, 0.0))
        return 2 * merit / (1 + merit) if self.is_f1 else self.worst + merit * (self.best - self.worst)

    def merit(self, value: float) -> float:
        if self.is_root:
            return 1 - (value / self.worst) ** 2
        return value / (2 - value) if self.is_f1 else (value - self.worst) / (self.best - self.worst)

    def interval(self, merits: tuple[float, float]) -> tuple[float, float]:
        low, high = sorted(map(self.value, merits))
        return low, high

    def slope(self, *merits: float) -> float:
        """The difference in value for each unit of difference between two merits. That of F1 is steepest at 0."""
        merit, other = merits or (self.usual, self.usual)
        if self.is_root:
            return -self.worst * (self.worst / (self.value(merit) + self.value(other) or self.worst))
        return 2 / ((1 + merit) * (1 + other)) if self.is_f1 else self.best - self.worst

    def show(self, value: float | None) -> str:
        return percent(value) if self.is_share else number(value)

    def show_change(self, difference: float) -> str:
        return f"{points(difference)} points" if self.is_share else number(difference, sign="+")


ACCURACY = Metric("accuracy", Accuracy())
_ERROR = Metric("", Accuracy(), worst=1.0, best=0.0, is_reversed=True)
ERRORS = (
    replace(_ERROR, name="mae").unbounded(Errors("absolute")),
    replace(_ERROR, name="rmse", is_root=True).unbounded(Errors("squared")),
    replace(_ERROR, name="mape").unbounded(Errors("relative")),
)


def metrics_of(
    options: ExperimentOptions, scores: Iterable[str] = (), directions: Mapping[str, Better] = MappingProxyType({})
) -> dict[str, Metric]:
    """Accuracy, the metrics of the positive class, those that the settings name, and the other scores seen.

    `directions` has those that the events give, by score.
    """
    found = {metric.name: metric for metric in (ACCURACY, *_of_classes(options), *ERRORS * options.is_regression)}
    for name in filter(None, dict.fromkeys([*options.metrics, options.metric, *options.guardrails])):
        own = options.metrics.get(name) or MetricOptions()
        metric = found[name] if name in found and not own.is_of_a_score else _of_score(name, own, directions)
        found[name] = replace(metric, tolerance=own.tolerance)
    read = {metric.measure.score for metric in found.values()}
    for score in scores:
        if score not in read:
            name = f"scores.{score}" if score in found else score
            found[name] = _of_score(name, MetricOptions(score=score), directions)
    return found


def rules_of(options: ExperimentOptions) -> Rules:
    """What these settings ask of counting."""
    metrics, costs = [one for one in metrics_of(options).values() if one.name != ACCURACY.name], options.costs
    named = {metric.name for metric in metrics}
    return Rules(
        baseline=options.baseline,
        retired=frozenset(options.alerts.retired),
        retire_after=options.alerts.retire_after,
        label_delay=options.label_delay,
        default_label=options.default_label,
        measures={metric.name: metric.measure for metric in metrics},
        lower_is_better=frozenset(metric.name for metric in metrics if metric.is_reversed) | (LOWER - named),
        is_regression=options.is_regression,
        positive=options.positive,
        threshold=options.threshold,
        costs=(costs.false_positive, costs.false_negative) if costs else None,
        unit=options.unit,
        keep_examples=options.keep_examples,
    )


def _of_classes(options: ExperimentOptions) -> list[Metric]:
    if not (positive := options.positive):
        return []
    found = [
        Metric("recall", Cells(1.0, None, 0.0, None, positive)),
        Metric("precision", Cells(1.0, 0.0, None, None, positive)),
        Metric("f1", Cells(1.0, 0.0, 0.0, None, positive), is_f1=True),
        Metric("false_positive_rate", Cells(None, 0.0, None, 1.0, positive), worst=1.0, best=0.0),
        Metric("brier", Brier(positive), worst=1.0, best=0.0, is_share=False),
        *(
            Metric(kind, Ranks(positive, kind), is_share=False, usual_tolerance=0.01)
            for kind in ("auc", "average_precision")
        ),
    ]
    if costs := options.costs:
        least, most = sorted((costs.false_positive, costs.false_negative))
        cells = Cells(1.0, 1 - costs.false_positive / most, 1 - costs.false_negative / most, 1.0, positive)
        found.append(Metric("cost", cells, worst=most, best=0.0, is_share=False, step=least))
    return found


def _of_score(name: str, own: MetricOptions, directions: Mapping[str, Better]) -> Metric:
    (low, high), score = own.range or (0.0, 1.0), own.score or name
    by_name = "lower" if score.lower() in LOWER else "higher" if score.lower() in HIGHER else None
    better = "higher" if own.is_bounded else own.better or directions.get(score) or by_name
    is_amount = own.range is not None or (names_an_amount(score) and not own.is_bounded)
    metric = Metric(
        name,
        Score(score, low, high, own.at_most, own.at_least),
        *((high, low) if better == "lower" else (low, high)),
        is_share=not is_amount,
        is_reversed=better == "lower",
        step=high - low,
        is_amount=is_amount,
        has_direction=better is not None,
        has_range=own.range is not None or own.is_bounded,
    )
    if own.percentile:
        return metric.unbounded(Percentile(score, own.percentile / 100))
    return metric.unbounded(Amount(score, per_unit="sum")) if own.per_unit == "sum" else metric
