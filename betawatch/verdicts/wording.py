"""The phrases about a metric that the gate and the alerts share."""

import numpy as np

from betawatch.experiments.classes import Classes
from betawatch.experiments.contests import Contest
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
    value = metric.show(metric.value(own.mean + own.excess * metric.is_open) if own.n else None)
    return f"{value} over {own.outcomes:,} {_each(subject)}"


def _each(subject: Subject) -> str:
    return "units" if subject.per_unit and subject.metric.measure.adds else "events"


def standings(contest: Contest) -> str:
    """The challenger's figure against the baseline's. They are the two that the estimate is the difference of."""
    subject, old, new = contest.subject, contest.baseline, contest.challenger
    if np.allclose(contest.merits, (old.mean, new.mean), rtol=0, atol=1e-9):
        if subject.metric.name == ACCURACY.name and not subject.per_unit:
            return f"{new.good:,.0f}/{new.n:,} right against {old.good:,.0f}/{old.n:,}"
        return f"{standing(subject, new)} against {standing(subject, old)}"
    baseline, challenger = map(subject.metric.show, contest.values)
    if contest.design == "paired":
        size = f"{contest.pair.size:,} " * subject.metric.measure.adds
        return f"{challenger} against {baseline} on {size}shared {_each(subject).replace('events', 'examples')}"
    return f"{challenger} against {baseline} at the same times"


def class_name(classes: Classes, number: int) -> str:
    return shown(classes.names[number]) if number in classes.names else "another class"
