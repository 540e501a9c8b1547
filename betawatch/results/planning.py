"""How many labels a verdict is likely to need, before a test has begun."""

import math
from dataclasses import dataclass, replace

from msgspec import Struct
from pydantic import ValidationError

from betawatch.errors import BadInput
from betawatch.experiments.metrics import ACCURACY, ERRORS, Metric, metrics_of
from betawatch.experiments.tolerance import tolerance_at
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.table import describe
from betawatch.stats.bets import declared_stake
from betawatch.stats.plan import Goal, Rule, plan_independent, plan_paired

# Models that were trained alike share most of their errors. Those that share them only by chance are the far end.
_SHARED_ERRORS = (0.9, 0.75, 0.5)
_LEAST_SHARE = 0.0001
_TAIL = 6  # standard deviations


@dataclass(frozen=True)
class Question:
    """Amounts are in the metric's own units. What is left out comes from the settings."""

    accuracy: float  # the baseline's value
    difference: float  # how much better the challenger is
    share: float = 0.5
    disagreement: float | None = None
    require: Goal = "better"
    tolerance: float | None = None
    alpha: float | None = None
    expected_difference: float | None = None
    metric: str | None = None
    deviation: float | None = None  # of one outcome; by default the most that the range allows, or else the value


class IndependentPlan(Struct):
    """Each example goes to one of the models."""

    share: float  # the challenger's, of the traffic
    labels: int
    baseline_labels: int
    challenger_labels: int


class PairedPlan(Struct):
    """Both models score every example."""

    disagreement: float  # the share of examples that exactly one of them gets right
    labels: int
    correlation: float  # of the two models' outcomes, which is what `disagreement` comes to for a score


class Plan(Struct):
    """The median number of labels that the metric counts until a verdict. Half of all runs take longer."""

    accuracy: float
    difference: float
    require: Goal
    tolerance: float
    alpha: float
    expected_difference: float | None  # the effect that is declared to the test
    independent: IndependentPlan
    paired: list[PairedPlan]  # for the disagreement that was given, or else for a range of them
    metric: str
    challenger: float  # its value


def planned_metric(question: Question, options: ExperimentOptions) -> Metric:
    """A plan needs no class's name, and a score needs no entry in the settings."""
    name = question.metric or options.metric or (ERRORS[0] if options.is_regression else ACCURACY).name
    if name == "cost" and not options.costs and name not in options.metrics:
        raise BadInput("a plan for cost needs `costs` in the settings; give --config, and --experiment if it is there")
    given = {"positive": options.positive or "1", "task": "regression", "metric": name}
    metric, value = metrics_of(options.model_copy(update=given))[name], question.accuracy
    if not (metric.is_open or (not metric.has_range and (metric.is_amount or not 0 <= value <= 1))):
        return metric
    # The cap that the values would get, if their tail is not very heavy.
    cap = abs(value) + abs(question.difference) + _TAIL * (question.deviation or abs(value)) or 1.0
    if metric.is_root and value:  # that many deviations of the squared error
        cap = math.sqrt(abs(value) * (2 * cap - abs(value)))
    low = -cap if value < 0 else 0.0
    worst, best = (cap, low) if metric.is_reversed else (low, cap)
    metric = replace(metric.unbounded(metric.measure), worst=worst, best=best, step=cap - low)
    return replace(metric, usual=metric.merit(value))


def make_plan(question: Question, defaults: ExperimentOptions) -> Plan:
    """Raises `BadInput`."""
    if not _LEAST_SHARE <= question.share <= 1 - _LEAST_SHARE:
        raise BadInput(f"share must be from {_LEAST_SHARE:g} to {1 - _LEAST_SHARE:g}, such as 0.05 for a 5% canary")
    try:
        return _plan(question, defaults, planned_metric(question, defaults))
    except ValidationError as error:
        raise BadInput(describe(error)) from None
    except ValueError as error:
        raise BadInput(str(error)) from None


def _plan(question: Question, defaults: ExperimentOptions, metric: Metric) -> Plan:
    value, (low, high) = question.accuracy, sorted((metric.worst, metric.best))
    other = value + (question.difference if metric.better == "higher" else -question.difference)
    if not low < value < high:
        raise ValueError(f"{metric.name} must be between {low:g} and {high:g}, not {value:g}")
    if not low <= other <= high:
        raise ValueError(f"{metric.name} + difference must be from {low:g} to {high:g}, not {other:g}")
    merit, scale = metric.merit(value), abs(metric.slope())
    lead = question.difference / abs(metric.slope(merit, metric.merit(other)))
    most = math.sqrt(merit * (1 - merit))
    deviation = abs(value) if metric.is_open and question.deviation is None else question.deviation
    spread = 1.0 if deviation is None else deviation / scale / most
    if not 0 < spread <= 1:
        raise ValueError(f"deviation must be above 0, and at most {most * scale:.3g} for a mean of {value:g}")

    tolerance = (
        float(f"{tolerance_at(defaults, metric, value):.10g}") if question.tolerance is None else question.tolerance
    )
    declared = defaults.expected_difference if question.expected_difference is None else question.expected_difference
    alpha = defaults.alpha if question.alpha is None else question.alpha
    ExperimentOptions(tolerance=tolerance / scale, alpha=alpha, expected_difference=declared)  # checks their bounds
    effect = 0.0 if declared is None else (declared or tolerance) / scale

    def rule(*, paired: bool) -> Rule:
        stake = declared_stake(effect, (spread * most) ** 2, paired=paired, share=question.share)
        return Rule(question.require, alpha, tolerance / scale, defaults.min_events, stake)

    labels = plan_independent(merit, lead, rule(paired=False), share=question.share, spread=spread)
    challenger = math.ceil(labels * question.share)
    independent = IndependentPlan(question.share, labels, labels - challenger, challenger)
    variances = most**2, max((merit + lead) * (1 - merit - lead), 1e-12)
    paired = [
        PairedPlan(
            one,
            plan_paired(lead, one, rule(paired=True), spread=spread),
            (sum(variances) - one + lead**2) / (2 * math.sqrt(math.prod(variances))),
        )
        # How a paired ratio varies depends on the whole confusion table, which nobody knows beforehand.
        for one in ([] if metric.ratio else _disagreements(merit, lead, question.disagreement))
    ]
    asked = value, question.difference, question.require
    return Plan(*asked, tolerance, alpha, declared, independent, paired, metric.name, other)


def _disagreements(accuracy: float, difference: float, given: float | None) -> list[float]:
    """
    >>> _disagreements(0.9, 0.01, None)
    [0.028, 0.055, 0.1, 0.172]
    """
    errors = 1 - accuracy, 1 - accuracy - difference
    least, most = abs(difference), min(sum(errors), 2 - sum(errors))
    if given is not None:
        if given > most + 1e-12:
            raise ValueError(f"models with these accuracies disagree on at most {most:g} of the examples")
        return [given]
    by_chance = sum(errors) - 2 * errors[0] * errors[1]
    shared = [least + 2 * (1 - part) * min(errors) for part in _SHARED_ERRORS]
    return sorted({max(least, float(f"{min(one, by_chance):.3g}")) for one in (*shared, by_chance)})
