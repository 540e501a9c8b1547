"""The phrases about a metric that the gate and the alerts share."""

from betawatch.experiments.metrics import ACCURACY, Metric
from betawatch.experiments.subjects import Subject
from betawatch.experiments.totals import Totals
from betawatch.formats import percent
from stream.events.values import shown


def on_metric(metric: Metric) -> str:
    return "" if metric.name == ACCURACY.name else f" on {shown(metric.name)}"


def named(metric: Metric) -> str:
    return metric.name if metric.name == ACCURACY.name else shown(metric.name)


def standing(subject: Subject, own: Totals) -> str:
    metric = subject.metric
    if metric.name == ACCURACY.name and not subject.per_unit:
        return f"{own.good:,.0f}/{own.n:,} right, {percent(own.mean)}"
    value = metric.show(metric.value(own.mean) if own.n else None)
    return f"{value} over {own.n:,} {'units' if subject.per_unit else 'events'}"
