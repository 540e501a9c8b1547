"""A challenger is better than the baseline, beyond doubt."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, compared
from betawatch.results.cases import read_case
from betawatch.verdicts import doubts
from betawatch.verdicts.doubt import weigh
from betawatch.verdicts.judge import Judgement
from betawatch.verdicts.wording import on_metric
from stream.events.values import shown


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    for target, found in look.judgements.items():
        fires = target in firing
        is_shown = not target.about and found.log_better >= (0 if fires else found.log_threshold)
        if is_shown and not _is_doubted(look, found, fires=fires):
            yield Finding(target, partial(_account, target, found))


def _is_doubted(look: Look, found: Judgement, *, fires: bool) -> bool:
    """Once it fires, only a doubt that leaves no sign of a lead resolves it, so that it does not come and go."""
    [subject] = (one for one in look.subjects if one.experiment.id == found.contest.subject.experiment.id)
    case = read_case(look.snapshot, subject, found.contest.model, look.settings, look.now)
    record = replace(case.records[0], found=found._replace(log_threshold=0.0) if fires else found)
    case = replace(case, records=[record], must_be_better=True)
    return any(own.holds for own in weigh(case, [*doubts.of_experiment(case.facts), *doubts.of_case(case)]))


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


KIND = Kind(
    check, {Scope.TOTALS}, "The counts no longer show it to be better, or that is in doubt.", is_on_a_metric=True
)
