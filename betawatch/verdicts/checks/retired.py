"""A challenger that was rolled back or replaced must not come back by itself."""

from collections.abc import Iterator, Sequence

from betawatch.client.gate import Check
from betawatch.verdicts.case import Case
from betawatch.verdicts.doubt import Weighed


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    again = f"To try it again, run {case.subject.command('restore', case.names[1])}."
    if case.has_been_replaced:
        reason = f"{case.name} has been replaced, and the two no longer run together, so their old figures say nothing"
        yield Check("retired", "wait", f"{reason} about {case.other} today. {again}")
    elif case.is_retired:
        yield Check("retired", "wait", f"{case.name} is retired. {again}")
