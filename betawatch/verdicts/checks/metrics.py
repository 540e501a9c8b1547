"""The challenger must be shown good enough on the experiment's metric, and within the tolerance on each guardrail."""

from collections.abc import Iterator

from betawatch.durations import format_duration
from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.metrics import ACCURACY
from betawatch.formats import number, roughly
from betawatch.verdicts.bias import uneven_coverage
from betawatch.verdicts.case import Case, Check, Record
from betawatch.verdicts.checks.coverage import most_hidden
from betawatch.verdicts.judge import outcomes_until, shows
from betawatch.verdicts.wording import on_metric, standing
from stream.events.values import shown

MAIN = "verdict"


def check(case: Case) -> Iterator[Check]:
    for record in case.records:
        name = MAIN if record is case.records[0] else f"guardrail:{record.metric.name}"
        lacking = _lacking(case, record)
        yield Check(name, "wait", lacking) if lacking else _judged(case, record, name)


def _lacking(case: Case, record: Record) -> str | None:
    contest, options, on = record.found.contest, case.subject.options, on_metric(record.metric)
    if record.metric.unfit:
        return record.metric.unfit
    allowed = options.stale_after + options.label_delay
    for model, age in record.ages.items():
        name = shown(case.subject.models[model])
        if age is None:
            return f"{name} has no scored events{on} yet."
        if age > allowed:
            return (
                f"The data is stale: the newest scored event of {name}{on} is {format_duration(age)} old, and "
                f"`stale_after` with `label_delay` allows {format_duration(allowed)}. Check that its events arrive."
            )
    both = f"{case.name} and {case.other}"
    if not record.found.enough:
        what = "units" if case.subject.per_unit else "scored events"
        few = min(contest.baseline.n, contest.challenger.n) < options.min_events
        need = f"each need {options.min_events:,} {what}" if few else "share too few examples"
        return f"{both} {need}{on} ({_score(case, record)}). Send more."
    if not contest.evidence.weight():
        lacking = "scored the same examples" if contest.design == "paired" else "run at the same time"
        return f"{both} have not {lacking} yet ({_score(case, record)}). Run them side by side."
    if not record.is_still_paired:
        return (
            f"The evidence is stale: it rests on shared examples, and the latest events of {case.name} are not shared "
            f"with {case.other}. To judge all events, set `design` to independent."
        )
    return None


def _judged(case: Case, record: Record, name: str) -> Check:
    found, on = record.found, on_metric(record.metric)
    score = f"{record.metric.show_change(found.estimate)}; {_score(case, record)}"
    if found.materially_worse:
        worse = f"worse than {case.other}{on} by more than the tolerance ({score})"
        if _may_be_flattered(case, record):
            return Check(
                name, "wait", f"{case.name} looks {worse}, but the baseline's missing outcomes could explain it."
            )
        return Check(name, "fail", f"{case.name} is {worse}. Retire it.")
    events = found.contest.settled.events(case.model)
    if 2 * events.clipped > events.n:
        # Two models that are both off the scale look equal.
        return Check(name, "wait", f"Most values of {shown(record.metric.name)} lie outside its range. Widen `range`.")
    tolerance = tolerance_of(found.contest.settled)
    must_lead = case.must_be_better and name == MAIN
    claim = (
        f"better than {case.other}{on}"
        if must_lead
        else f"within the tolerance of {number(tolerance)} of {case.other}{on}, or better"
    )
    if found.non_inferior and (found.verdict == "better" or not must_lead):
        return Check(name, "pass", f"{case.name} is shown to be {claim} ({score}).")
    more, what = outcomes_until(found, case.lead_needed(record)), "units" if case.subject.per_unit else "outcomes"
    advice = (
        f"Keep it running: roughly {roughly(more)} more {what}"
        if more
        else "As it stands, more outcomes would not show that"
    )
    left = round(more / record.pace) if more and record.pace else None
    return Check(name, "wait", f"{case.name} is not yet shown to be {claim} ({score}). {advice}.", left)


def _may_be_flattered(case: Case, record: Record) -> bool:
    """Whether the baseline may lead only because its failures go unreported."""
    if not uneven_coverage(record.labelling, case.model) or record.labelling.coverages[case.model].gap.s < 0:
        return False
    return not shows(record.found, most_hidden(case, record, in_favour=True), of_baseline=True)


def _score(case: Case, record: Record) -> str:
    contest, delay = record.found.contest, case.subject.options.label_delay
    new, old = contest.challenger, contest.baseline
    settled = f", among predictions older than {format_duration(delay)}" if delay else ""
    if record.metric.name == ACCURACY.name and not case.subject.per_unit:
        return f"{new.good:,.0f}/{new.n:,} right against {old.good:,.0f}/{old.n:,}{settled}"
    return f"{standing(contest.subject, new)} against {standing(contest.subject, old)}{settled}"
