"""An early lead must not hide that the challenger has turned worse."""

from collections.abc import Iterator, Sequence
from math import log

from betawatch.client.gate import Check
from betawatch.durations import iso
from betawatch.verdicts.case import Case
from betawatch.verdicts.doubt import Weighed, excuses
from betawatch.verdicts.judge import GRAVE
from betawatch.verdicts.wording import on_metric

ADVICE = "Find the cause with `betawatch explain`; if that period was broken, exclude it."


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    for place, record in enumerate(case.records):
        turn, is_proven = record.turn, record.turn.log_evidence >= record.found.log_threshold
        is_likely = turn.clear_loss > record.found.contest.margin and (record.found.non_inferior or case.rollout)
        if (is_proven or is_likely) and not record.found.materially_worse:
            fall = f"{record.metric.show_change(turn.difference)} since {iso(turn.since)}"
            verb = "is" if is_proven else "looks"
            reason = f"{case.name} {verb} recently worse than {case.other}{on_metric(record.metric)}: {fall}."
            # A rollout has nobody to look into it, and serves the harm meanwhile.
            is_shown = turn.log_evidence >= record.found.log_threshold + log(2 * len(case.records))
            is_grave = turn.clear_loss > GRAVE * record.found.contest.margin
            if case.rollout and (is_shown or is_grave) and not excuses(doubts, place, record.found):
                yield Check("recent", "fail", reason)
            else:
                yield Check("recent", "wait", f"{reason} {ADVICE}")
            return
    if case.turned_since is not None:
        reason = f"A recently_worse alert on {case.name} has been firing since {iso(case.turned_since)}. {ADVICE}"
        yield Check("recent", "wait", reason)
    elif not any(record.found.materially_worse for record in case.records):
        yield Check("recent", "pass", f"{case.name} is not shown to have turned worse.")
