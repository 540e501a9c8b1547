"""The gate: any check that fails, fails it; else any that waits, holds it."""

from collections.abc import Iterable

from msgspec import Struct

from betawatch.verdicts.case import Answer, Case, Check
from betawatch.verdicts.checks import classes, coverage, duration, metrics, recent, retired, segments, selection

# Where several wait, the first gives the gate its reason: what needs a person comes before what needs only time.
_CHECKS = retired, coverage, selection, classes, metrics, segments, duration, recent


class GateDecision(Struct, frozen=True):
    decision: Answer
    reason: str
    checks: list[Check] = []  # empty where the question could not be put


def run_checks(case: Case) -> GateDecision:
    return gate_of(check for module in _CHECKS for check in module.check(case))


def gate_of(checks: Iterable[Check]) -> GateDecision:
    every = list(checks)
    telling = min(
        every,
        key=lambda one: (
            one.decision != "fail",
            one.decision != "wait",
            one.decision == "pass" and one.name != metrics.MAIN,
        ),
    )
    return GateDecision(telling.decision, telling.reason, sorted(every, key=lambda one: one.name != metrics.MAIN))
