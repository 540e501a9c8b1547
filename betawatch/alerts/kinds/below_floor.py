"""A model is on the wrong side of the experiment's `floor`."""

from collections.abc import Iterator
from functools import partial
from math import log

import numpy as np

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, tallied
from betawatch.experiments.subjects import Subject
from betawatch.experiments.totals import Totals
from betawatch.stats.evidence import log_rate_above
from betawatch.verdicts.wording import on_metric, standing
from stream.events.values import shown


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    cases, rows = [], []
    for tally in look.settled(one for one in look.subjects if one.options.floor is not None and not one.metric.unfit):
        subject, options = tally.subject, tally.subject.options
        owner, limit = subject.experiment.id, min(max(subject.metric.merit(options.floor or 0.0), 0.0), 1.0)
        ready = {
            name: own for model, name in look.watched[owner].items() if (own := tally.of(model)).n >= options.min_events
        }
        cases += [(Target(owner, name), subject, own, log(len(ready) / options.alpha)) for name, own in ready.items()]
        rows += [(own.bad, own.good, 1 - limit) for own in ready.values()]
    evidence = np.asarray(log_rate_above(*np.array(rows).reshape(-1, 3).T)).tolist()
    for (target, subject, own, log_threshold), log_evidence in zip(cases, evidence, strict=True):
        if log_evidence >= (0 if target in firing else log_threshold):
            yield Finding(target, partial(_account, target, subject, own, log_evidence, log_threshold))


def _account(target: Target, subject: Subject, own: Totals, log_evidence: float, log_threshold: float) -> Account:
    metric, floor = subject.metric, subject.options.floor
    details = {"floor": floor, "log_evidence": log_evidence, "log_threshold": log_threshold, **tallied(own)}
    past = f"{'below the floor' if metric.better == 'higher' else 'above the limit'} of {metric.show(floor)}"
    return f"{shown(target.model)} is {past}{on_metric(metric)} ({standing(subject, own)}).", {
        **details,
        "metric": metric.name,
    }


KIND = Kind(check, {Scope.TOTALS}, "The counts no longer show it to be past a floor.", is_on_a_metric=True)
