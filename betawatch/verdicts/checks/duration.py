"""Both models must have run together for as long as was asked."""

from collections.abc import Iterator, Sequence

from betawatch.client.gate import Check
from betawatch.durations import format_duration
from betawatch.verdicts.case import Case
from betawatch.verdicts.doubt import Weighed


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    ran, needed = f"{case.name} has run beside {case.other} for", format_duration(case.min_duration)
    if (left := case.min_duration - case.together) > 0:
        yield Check(
            "duration", "wait", f"{ran} {format_duration(case.together)} of the {needed} that it needs.", round(left)
        )
    elif case.min_duration:
        yield Check("duration", "pass", f"{ran} at least {needed}.")
