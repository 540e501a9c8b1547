"""Each promotion may lose a little, and the losses add. One tolerance is spent over all of them."""

from collections.abc import Iterator, Sequence

from betawatch.client.gate import Check
from betawatch.experiments.contests import tolerance_of
from betawatch.formats import number
from betawatch.verdicts.case import Case
from betawatch.verdicts.doubt import Weighed
from betawatch.verdicts.judge import shows
from betawatch.verdicts.wording import on_metric


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    for record in (record for record in case.records if record.debt):
        metric, tolerance = record.metric, tolerance_of(record.found.contest.settled) / case.share
        lost = record.debt * abs(metric.slope())
        finding = f"Earlier promotions have lost {metric.show_change(lost).lstrip('+')}{on_metric(metric)} altogether"
        if lost < tolerance:
            need = f"so {case.name} must be shown to be within {number(tolerance - lost, 2)} of {case.other}"
        else:
            need = f"which has used up the tolerance, so {case.name} must be shown to be better than {case.other}"
        if shows(record.found, case.lead_needed(record)):
            yield Check("ratchet", "pass", f"{finding}, {need}, and it is.")
        else:
            advice = f"To write that loss off, run {case.subject.accepting('ratchet')}."
            yield Check("ratchet", "wait", f"{finding}, {need}. {advice}")
    yield Check("ratchet", "pass", "Earlier promotions are not shown to have lost anything.")
