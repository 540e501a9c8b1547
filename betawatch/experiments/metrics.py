"""Metrics: what an experiment is judged on. Each says how an outcome becomes a number, and how people read that.

Above storage every outcome is a merit between 0, the worst, and 1, the best.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

from betawatch.client.result import Better
from betawatch.formats import number, percent, points
from betawatch.settings.directions import AMOUNTS, HIGHER, LOWER
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.metrics import MetricOptions
from stream.aggregation.rules import Rules
from stream.aggregation.statistics import Accuracy, Brier, Cells, Measure, Score


@dataclass(frozen=True, slots=True)
class Metric:
    name: str
    measure: Measure
    worst: float = 0.0  # the value of a merit of 0
    best: float = 1.0
    is_share: bool = True  # shown in percent
    is_reversed: bool = False  # the stored x is 1 less the merit
    is_f1: bool = False  # the value is 2 m / (1 + m), where m is the mean merit
    step: float = 1.0  # in its own units: what the experiment's `tolerance` is a share of
    tolerance: float | None = None  # its own, in its own units
    is_amount: bool = False  # a quantity such as a price or a time, and no rate
    has_direction: bool = True  # otherwise nothing says that higher is better
    has_range: bool = True
    # These come from the counts.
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
        return self.measure if isinstance(self.measure, Score) else Accuracy()

    @property
    def ratio(self) -> Cells | None:
        """Its cells, if the model's own prediction decides whether an example counts."""
        own = self.measure
        if isinstance(own, Cells) and ((own.tp is None) != (own.fn is None) or (own.fp is None) != (own.tn is None)):
            return own
        return None

    def value(self, merit: float) -> float:
        return 2 * merit / (1 + merit) if self.is_f1 else self.worst + merit * (self.best - self.worst)

    def merit(self, value: float) -> float:
        return value / (2 - value) if self.is_f1 else (value - self.worst) / (self.best - self.worst)

    def interval(self, merits: tuple[float, float]) -> tuple[float, float]:
        low, high = sorted(map(self.value, merits))
        return low, high

    def slope(self, merit: float = 0.0, other: float = 0.0) -> float:
        """The difference in value for each unit of difference between two merits. It is steepest at 0."""
        return 2 / ((1 + merit) * (1 + other)) if self.is_f1 else self.best - self.worst

    def show(self, value: float | None) -> str:
        return percent(value) if self.is_share else number(value)

    def show_change(self, difference: float) -> str:
        return f"{points(difference)} points" if self.is_share else number(difference, sign="+")


ACCURACY = Metric("accuracy", Accuracy())


def metrics_of(
    options: ExperimentOptions, scores: Iterable[str] = (), directions: Mapping[str, Better] = MappingProxyType({})
) -> dict[str, Metric]:
    """Accuracy, the metrics of the positive class, those that the settings name, and the other scores seen.

    `directions` has those that the events give, by score.
    """
    found = {metric.name: metric for metric in (ACCURACY, *_of_classes(options))}
    for name in filter(None, dict.fromkeys([*options.metrics, options.metric, *options.guardrails])):
        own = options.metrics.get(name) or MetricOptions()
        metric = found[name] if name in found and not own.is_of_a_score else _of_score(name, own, directions)
        found[name] = replace(metric, tolerance=own.tolerance)
    read = {metric.measure.name for metric in found.values() if isinstance(metric.measure, Score)}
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
    is_amount = own.range is not None or (score.lower() in AMOUNTS and not own.is_bounded)
    return Metric(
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
