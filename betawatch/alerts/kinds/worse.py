"""A challenger is worse than the baseline by more than the tolerance, overall or on a segment."""

from collections.abc import Iterator
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, compared
from betawatch.verdicts.judge import Judgement
from betawatch.verdicts.wording import on_metric
from stream.events.values import shown


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    # Strongest first, since only so many segments may fire.
    for target, found in sorted(look.judgements.items(), key=lambda pair: -pair[1].log_worse):
        # A model that ends up a hair worse keeps its E for ever, so being shown within the tolerance resolves too.
        lingers = target in firing and found.log_worse >= 0 and not found.non_inferior
        if found.materially_worse or lingers:
            yield Finding(target, partial(_account, target, found), not found.contest.subject.metric.has_direction)


def _account(target: Target, found: Judgement) -> Account:
    metric = found.contest.subject.metric
    worse = "worse" if metric.has_direction else "lower"
    return compared(
        found,
        f"{shown(target.model)} is {worse} than {shown(target.baseline)}{on_metric(metric)}{target.where}: "
        + metric.show_change(found.estimate),
        difference=found.estimate,
        log_evidence=found.log_worse,
        log_threshold=found.log_threshold,
    )


KIND = Kind(
    check, {Scope.TOTALS, Scope.SEGMENTS}, "The counts no longer show it to be materially worse.", is_on_a_metric=True
)
