"""Outcomes must not be missing more for one model than for the other, nor for too many answers."""

from collections.abc import Iterator

from betawatch.formats import percent
from betawatch.verdicts.bias import uneven_coverage
from betawatch.verdicts.case import Case, Check, Record
from betawatch.verdicts.judge import shows
from stream.events.values import shown


def check(case: Case) -> Iterator[Check]:
    least, reason = case.subject.options.min_coverage, "Outcomes are not shown to go missing unevenly."
    for record in case.records:
        labelling = record.labelling
        for model in filter(None, (case.model, case.subject.baseline)):
            have = labelling.outcomes(model)
            if have < least * (total := have + labelling.missing(model)):
                yield Check(
                    "coverage",
                    "wait",
                    f"Only {percent(have / total)} of the answers of {shown(case.subject.models[model])} have an "
                    f"outcome, and `min_coverage` asks for {percent(least)}. Send more of them.",
                )
                return
        if uneven := uneven_coverage(
            labelling, case.model, about_to_pass=shows(record.found, case.lead_needed(record))
        ):
            if not shows(record.found, case.lead_needed(record) + most_hidden(case, record, in_favour=False)):
                yield Check("coverage", "wait", uneven)
                return
            reason = f"Outcomes go missing unevenly, but {case.name} would pass whatever they were."
    yield Check("coverage", "pass", reason)


def most_hidden(case: Case, record: Record, *, in_favour: bool) -> float:
    """The merit by which the missing outcomes could move the difference, for or against the challenger."""
    contest, coverage, hidden = record.found.contest, record.labelling.coverages[case.model], 0.0
    for model, have, rises in (
        (case.model, coverage.challenger, in_favour),
        (case.subject.baseline, coverage.baseline, not in_favour),
    ):
        own = contest.settled.events(model)
        # All of them could be of the rare class that the metric counts.
        missing = record.labelling.outcomes(model) * (1 - have)
        share = missing / (missing + own.n * have) if own.n * have else 1.0
        hidden += share * (1 - own.mean if rises else own.mean)
    return hidden * (abs(record.metric.slope()) if contest.is_of_ratios else 1)
