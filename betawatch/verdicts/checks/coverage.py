"""Enough of each model's answers must have an outcome."""

from collections.abc import Iterator, Sequence

from betawatch.client.gate import Check
from betawatch.formats import percent
from betawatch.verdicts.case import Case
from betawatch.verdicts.doubt import Weighed
from stream.events.values import shown


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    least = case.subject.options.min_coverage
    for labelling in (record.labelling for record in case.records):
        for model in (case.model, case.baseline):
            have = labelling.outcomes(model)
            if have < least * (total := have + labelling.missing(model)):
                yield Check(
                    "coverage",
                    "wait",
                    f"Only {percent(have / total)} of the answers of {shown(case.subject.models[model])} have an "
                    f"outcome, and `min_coverage` asks for {percent(least)}. Send more of them.",
                )
