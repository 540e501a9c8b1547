"""A challenger is better than the baseline, beyond doubt."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, compared
from betawatch.experiments.recent import read_shared_hours, read_turn
from betawatch.results.cases import read_whole_cases
from betawatch.verdicts import doubts
from betawatch.verdicts.judge import Judgement
from betawatch.verdicts.wording import on_metric
from stream.events.values import shown


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    """Once it fires, it resolves only when no sign of a lead is left, so that it does not come and go."""
    leading = {
        target: found
        for target, found in look.judgements.items()
        if not target.about
        and found.log_better >= (0 if target in firing else found.log_threshold)
        and not _has_turned(look, found, fires=target in firing)
    }
    subjects = {one.experiment.id: one for one in look.subjects}
    wanted = [(subjects[target.owner], found.contest.model) for target, found in leading.items()]
    cases = read_whole_cases(look.snapshot, wanted, look.settings, look.now) if wanted else []
    for (target, found), case in zip(leading.items(), cases, strict=True):
        record = replace(case.records[0], found=found._replace(log_threshold=0.0) if target in firing else found)
        if not any(own.holds for own in doubts.weighed(replace(case, records=[record], must_be_better=True))):
            yield Finding(target, partial(_account, target, found))


def _has_turned(look: Look, found: Judgement, *, fires: bool) -> bool:
    hours = read_shared_hours(look.snapshot, found.contest.subject)
    turn = read_turn(look.snapshot, found.contest, hours, look.now, screen=True)
    if fires:
        return turn.log_evidence >= found.log_threshold
    return turn.log_evidence >= 0 or turn.clear_loss > found.contest.margin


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
    check,
    {Scope.TOTALS},
    "The counts no longer show it to be better, or that is in doubt, or it has turned worse.",
    is_on_a_metric=True,
)
