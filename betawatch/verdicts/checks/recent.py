"""An early lead must not hide that the challenger has turned worse."""

from collections.abc import Iterator, Sequence

from betawatch.client.gate import Check
from betawatch.durations import iso
from betawatch.verdicts.case import Case
from betawatch.verdicts.doubt import Weighed
from betawatch.verdicts.wording import on_metric

_ADVICE = "Find the cause with `betawatch explain`; if that period was broken, exclude it."


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    for record in case.records:
        if (turn := record.turn).log_evidence >= record.found.log_threshold and not record.found.materially_worse:
            fall = f"{record.metric.show_change(turn.difference)} since {iso(turn.since)}"
            reason = f"{case.name} is recently worse than {case.other}{on_metric(record.metric)}: {fall}. {_ADVICE}"
            yield Check("recent", "wait", reason)
            return
    if case.turned_since is not None:
        reason = f"A recently_worse alert on {case.name} has been firing since {iso(case.turned_since)}. {_ADVICE}"
        yield Check("recent", "wait", reason)
    elif not any(record.found.materially_worse for record in case.records):
        yield Check("recent", "pass", f"{case.name} is not shown to have turned worse.")
