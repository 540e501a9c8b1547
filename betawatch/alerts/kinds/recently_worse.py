"""A challenger has turned worse, although its whole record does not show that yet."""

from collections.abc import Iterator
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, compared
from betawatch.durations import iso
from betawatch.experiments.recent import Turn, read_turn
from betawatch.verdicts.judge import Judgement
from betawatch.verdicts.wording import on_metric
from stream.events.values import shown


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    for target, found in look.judgements.items():
        fires = target in firing
        if found.materially_worse and not fires:
            continue  # `worse` says so
        turn = read_turn(look.snapshot, found.contest, look.hours(found.contest.subject), look.now, screen=not fires)
        if turn.log_evidence >= (0 if fires else found.log_threshold):
            yield Finding(target, partial(_account, target, found, turn))


def _account(target: Target, found: Judgement, turn: Turn) -> Account:
    metric = found.contest.subject.metric
    return compared(
        found,
        f"{shown(target.model)} has turned worse than {shown(target.baseline)}{on_metric(metric)}: "
        f"{metric.show_change(turn.difference)} since {iso(turn.since)}, "
        f"and {metric.show_change(found.estimate)} over the whole experiment",
        since=iso(turn.since),
        difference=turn.difference,
        log_evidence=turn.log_evidence,
        log_threshold=found.log_threshold,
    )


KIND = Kind(check, {Scope.HISTORY}, "Its recent hours are no longer worse.", is_on_a_metric=True)
