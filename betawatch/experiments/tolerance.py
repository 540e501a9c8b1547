"""How large a difference has to be before it matters."""

from betawatch.experiments.metrics import Metric
from betawatch.settings.experiment import ExperimentOptions

USUAL = 0.01  # of the metric's range
_LEAST, _OF_VALUE, _OF_ERROR = 0.001, 0.05, 0.2


def tolerance_at(options: ExperimentOptions, metric: Metric, value: float) -> float:
    """In the metric's own units, where the baseline has this value. Unless one is set, with m from 0 to 1:

        min(0.01, 0.05 m, max(0.001, 0.2 (1 - m)))

    >>> from betawatch.experiments.metrics import ACCURACY
    >>> [round(tolerance_at(ExperimentOptions(), ACCURACY, m), 6) for m in (0, 0.012, 0.9, 0.99, 1)]
    [0.0, 0.0006, 0.01, 0.002, 0.001]
    """
    gained, lost = abs(value - metric.worst), abs(metric.best - value)
    if metric.tolerance is not None:
        return metric.tolerance
    if options.relative_tolerance is not None:
        return options.relative_tolerance * metric.size(value)
    if metric.is_open:
        return (_OF_VALUE if options.tolerance is None else options.tolerance) * abs(value)
    if options.tolerance is not None:
        return options.tolerance * metric.step
    if metric.usual_tolerance is not None:
        return metric.usual_tolerance
    usual = min(USUAL * metric.step, _OF_VALUE * gained, max(_LEAST * metric.step, _OF_ERROR * lost))
    # On a scale that runs through zero, a share of the value means nothing.
    is_amount = metric.is_amount and metric.worst * metric.best >= 0
    return min(usual, _OF_VALUE * abs(value)) if is_amount else usual


def planned_tolerance(options: ExperimentOptions, metric: Metric) -> float:
    """The bets must be fixed before the data, so they cannot follow a tolerance that moves with the data."""
    is_default = metric.tolerance is options.relative_tolerance is options.tolerance is None
    if (is_default and options.expected_accuracy is None) or (metric.is_open and metric.tolerance is None):
        return USUAL * metric.step
    return tolerance_at(options, metric, metric.value(options.expected_accuracy or 0.9))
