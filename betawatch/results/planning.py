"""How many labels a verdict is likely to need, before a test has begun."""

import math
from dataclasses import dataclass

from msgspec import Struct
from pydantic import ValidationError

from betawatch.errors import BadInput
from betawatch.settings.experiment import ExperimentOptions
from betawatch.settings.table import describe
from betawatch.stats.arrays import fraction
from betawatch.stats.bets import declared_stake
from betawatch.stats.plan import Goal, Rule, plan_independent, plan_paired

# Models that were trained alike share most of their errors. Those that share them only by chance are the far end.
_SHARED_ERRORS = (0.9, 0.75, 0.5)
_LEAST_SHARE = 0.0001


@dataclass(frozen=True)
class Question:
    """`tolerance`, `alpha` and `expected_difference` come from the settings where they are left out."""

    accuracy: float
    difference: float
    share: float = 0.5
    disagreement: float | None = None
    require: Goal = "better"
    tolerance: float | None = None
    alpha: float | None = None
    expected_difference: float | None = None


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


class Plan(Struct):
    """The median number of labels until a verdict. Half of all runs take longer."""

    accuracy: float
    difference: float
    require: Goal
    tolerance: float
    alpha: float
    expected_difference: float | None  # the effect that is declared to the test
    independent: IndependentPlan
    paired: list[PairedPlan]  # for the disagreement that was given, or else for a range of them


def make_plan(question: Question, defaults: ExperimentOptions) -> Plan:
    """Raises `BadInput`."""
    accuracy, difference, goal = question.accuracy, question.difference, question.require
    asked = {key: getattr(question, key) for key in ("tolerance", "alpha", "expected_difference")}
    if asked["tolerance"] is None and defaults.relative_tolerance and 0 < accuracy < 1:
        asked["tolerance"] = round(defaults.relative_tolerance * (1 - accuracy), 12)
    if not _LEAST_SHARE <= question.share <= 1 - _LEAST_SHARE:
        raise BadInput(f"share must be from {_LEAST_SHARE:g} to {1 - _LEAST_SHARE:g}, such as 0.05 for a 5% canary")
    try:
        options = ExperimentOptions.model_validate(
            {key: getattr(defaults, key) if value is None else value for key, value in asked.items()}
        )
        declared = options.expected_difference
        effect = 0.0 if declared is None else declared or options.tolerance
        variance = float(fraction("accuracy", accuracy)) * (1 - accuracy)

        def rule(*, paired: bool) -> Rule:
            stake = declared_stake(effect, variance, paired=paired, share=question.share)
            return Rule(goal, options.alpha, options.tolerance, defaults.min_events, stake)

        labels = plan_independent(accuracy, difference, rule(paired=False), share=question.share)
        paired = [PairedPlan(one, plan_paired(difference, one, rule(paired=True))) for one in _disagreements(question)]
    except ValidationError as error:
        raise BadInput(describe(error)) from None
    except ValueError as error:
        raise BadInput(str(error)) from None
    challenger = math.ceil(labels * question.share)
    independent = IndependentPlan(question.share, labels, labels - challenger, challenger)
    return Plan(accuracy, difference, goal, options.tolerance, options.alpha, declared, independent, paired)


def _disagreements(question: Question) -> list[float]:
    """
    >>> _disagreements(Question(accuracy=0.9, difference=0.01))
    [0.028, 0.055, 0.1, 0.172]
    """
    errors = 1 - question.accuracy, 1 - question.accuracy - question.difference
    least, most = abs(question.difference), min(sum(errors), 2 - sum(errors))
    if question.disagreement is not None:
        if question.disagreement > most + 1e-12:
            raise ValueError(f"models with these accuracies disagree on at most {most:g} of the examples")
        return [question.disagreement]
    by_chance = sum(errors) - 2 * errors[0] * errors[1]
    shared = [least + 2 * (1 - part) * min(errors) for part in _SHARED_ERRORS]
    return sorted({max(least, float(f"{min(one, by_chance):.3g}")) for one in (*shared, by_chance)})
