"""A challenger is better than the baseline."""

from collections.abc import Iterator
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, compared
from betawatch.verdicts.judge import Judgement
from betawatch.verdicts.wording import on_metric
from stream.events.values import shown


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    for target, found in look.judgements.items():
        if not target.about and found.log_better >= (0 if target in firing else found.log_threshold):
            yield Finding(target, partial(_account, target, found))


def _account(target: Target, found: Judgement) -> Account:
    metric = found.contest.subject.metric
    return compared(
        found,
        f"{shown(target.model)} is better than {shown(target.baseline)}{on_metric(metric)}: "
        + metric.show_change(found.estimate),
        difference=found.estimate,
        log_evidence=found.log_better,
        log_threshold=found.log_threshold,
    )


KIND = Kind(check, {Scope.TOTALS}, "The counts no longer show it to be better.", is_on_a_metric=True)
