"""A model's accuracy is below the experiment's `floor`."""

from collections.abc import Iterator
from functools import partial
from math import log

import numpy as np

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, score, tallied
from betawatch.formats import percent
from betawatch.stats.evidence import log_rate_above
from storage.counts import Counts
from stream.values import shown


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    cases = []
    for tally in look.settled(subject for subject in look.subjects if subject.options.floor):
        owner, options = tally.subject.experiment.id, tally.subject.options
        ready = {
            name: own
            for model, name in look.watched[owner].items()
            if (own := tally.of(model)).scored >= options.min_events
        }
        cases += [
            (Target(owner, name), own, options.floor or 0.0, log(len(ready) / options.alpha))
            for name, own in ready.items()
        ]
    rows = np.array([(own.failures, own.successes, 1 - floor) for _, own, floor, _ in cases]).reshape(-1, 3)
    for (target, own, floor, log_threshold), log_evidence in zip(
        cases, np.asarray(log_rate_above(*rows.T)).tolist(), strict=True
    ):
        if log_evidence >= (0 if target in firing else log_threshold):
            yield Finding(target, partial(_account, target, own, floor, log_evidence, log_threshold))


def _account(target: Target, counts: Counts, floor: float, log_evidence: float, log_threshold: float) -> Account:
    details = {"floor": floor, "log_evidence": log_evidence, "log_threshold": log_threshold, **tallied(counts)}
    return f"{shown(target.model)} is below the floor of {percent(floor)} ({score(counts)}).", details


KIND = Kind(check, {Scope.TOTALS}, "The counts no longer show it to be below a floor.")
