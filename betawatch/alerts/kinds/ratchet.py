"""The latest promotions, each within the tolerance, have together lost all of it."""

from collections.abc import Iterator
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, guardrail_of
from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.lineage import debt_of
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import read_tallies
from betawatch.verdicts.wording import on_metric
from storage.aggregates.buckets import OVERALL, Span
from stream.events.values import shown


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    [subject] = look.subjects
    if subject.options.baseline is None or len(subject.models) < 2:
        return
    for tally in read_tallies(look.snapshot, [(subject.on(metric), OVERALL, Span()) for metric in subject.gated]):
        own, tolerance = tally.subject, tolerance_of(tally)
        lost = debt_of(tally, look.hours(own)) * abs(own.metric.slope())
        if lost and lost >= tolerance:
            target = Target(subject.experiment.id, subject.options.baseline, about=guardrail_of(own))
            yield Finding(target, partial(_account, own, lost, tolerance))


def _account(subject: Subject, lost: float, tolerance: float) -> Account:
    metric = subject.metric
    return (
        f"The promotions up to {shown(subject.options.baseline)} have lost {metric.show_change(lost).lstrip('+')}"
        f"{on_metric(metric)} altogether, which uses up the tolerance. From now on only a better model passes. To "
        f"write the loss off, run {subject.accepting('ratchet')}."
    ), {"metric": metric.name, "loss": lost, "tolerance": tolerance}


KIND = Kind(check, {Scope.HISTORY}, "The loss was made up for, or written off.", is_on_a_metric=True)
