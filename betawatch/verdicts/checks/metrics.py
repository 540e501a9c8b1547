"""The challenger must be shown good enough on the experiment's metric, and within the tolerance on each guardrail."""

from collections.abc import Iterator, Sequence
from math import inf

from betawatch.client.gate import Check
from betawatch.durations import format_duration, iso
from betawatch.experiments.advice import assignment
from betawatch.experiments.contests import tolerance_of
from betawatch.formats import number, roughly
from betawatch.rollouts.machine import percent
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.doubt import Doubt, Weighed, excuses
from betawatch.verdicts.judge import outcomes_until, shows
from betawatch.verdicts.wording import on_metric, standings
from stream.aggregation.statistics import Ranks
from stream.events.values import shown

MAIN = "verdict"
_BUSY = 10  # events for each one that they are worth
NOT_YET, KEEP_RUNNING = "is not yet shown to be", "Keep it running:"


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    for place, record in enumerate(case.records):
        name = f"guardrail:{record.metric.name}" if place else MAIN
        if lacking := _lacking(case, record):
            yield Check(name, "wait", lacking)
        elif record.found.materially_worse:
            yield _failed(case, record, name, excuses(doubts, place, record.found))
        else:
            yield _judged(case, record, name, is_doubted=any(own.holds for own in doubts))


def silence(case: Case, record: Record) -> str | None:
    """That the challenger has no recent outcomes while the baseline has."""
    allowed = case.subject.options.stale_after + case.subject.options.label_delay
    old, new = (inf if (age := record.ages.get(own)) is None else age for own in (case.baseline, case.model))
    return _lacking(case, record) if old <= allowed < new else None


def _lacking(case: Case, record: Record) -> str | None:
    contest, options, on = record.found.contest, case.subject.options, on_metric(record.metric)
    if record.metric.unfit:
        return record.metric.unfit
    if case.has_been_replaced:
        return f"{case.name} and {case.other} no longer run together."
    allowed = options.stale_after + options.label_delay
    for model, age in record.ages.items():
        name = shown(case.subject.models[model])
        if age is None:
            run = case.subject.runs.get(case.model)
            since = f" since {iso(run.start)}, and earlier ones no longer count" if run and run.restart else " yet"
            return f"{name} has no scored events{on}{since}."
        if age > allowed:
            is_alone = any(other is not None and other <= allowed for other in record.ages.values())
            return (
                f"The data is stale{', and the two no longer run together' * is_alone}: "
                f"the newest scored event of {name}{on} is {format_duration(age)} old, and "
                f"`stale_after` with `label_delay` allows {format_duration(allowed)}. Check that its events arrive, "
                "and raise `stale_after` if they come in batches. An `example_id` that is sent again keeps its first "
                "time, so a new run needs new ids."
            )
    both = f"{case.name} and {case.other}"
    if not record.found.enough:
        what = "units" if case.subject.per_unit else "scored events"
        what = "labelled examples of each class" if isinstance(record.metric.measure, Ranks) else what
        few = min(contest.baseline.n, contest.challenger.n) < options.min_events
        need = f"each need {options.min_events:,} {what}" if few else "share too few examples"
        return f"{both} {need}{on} ({_score(case, record)}). Send more.{_about_busy_units(case, record) * few}"
    if not contest.evidence.weight():
        lacking = "scored the same examples" if contest.design == "paired" else "run at the same time"
        return f"{both} have not {lacking} yet ({_score(case, record)}). Run them side by side."
    if not record.is_still_paired:
        return (
            f"The evidence is stale: it rests on shared examples, and the latest events of {case.name} are not shared "
            f"with {case.other}. To judge all events, set `design` to independent."
        )
    return None


def _about_busy_units(case: Case, record: Record) -> str:
    settled, metric = record.found.contest.settled, record.metric
    if (
        not case.subject.per_unit
        or metric.measure.adds
        or settled.events(case.model).n < _BUSY * max(case.subject.options.min_events, settled.of(case.model).n)
    ):
        return ""
    instead = "a bound with `at_most` or `at_least`" if metric.measure.score else "`brier`"
    return (
        f" Busy units make so many of the events that all of them are worth only {settled.of(case.model).n:,} "
        f"units for {case.name}. If that lasts, judge {instead}, on which each unit counts once."
    )


def _failed(case: Case, record: Record, name: str, excused_by: Sequence[Doubt]) -> Check:
    on, score = on_metric(record.metric), f"{record.metric.show_change(record.found.estimate)}; {_score(case, record)}"
    if not excused_by:
        return Check(
            name,
            "fail",
            f"{case.name} is worse than {case.other}{on} by more than the tolerance ({score}).{case.after_a_fail}",
        )
    looks = "looks worse" if record.metric.has_direction else "is lower"
    return Check(
        name,
        "wait",
        f"{case.name} {looks} than {case.other}{on} ({score}), but that is in doubt. {excused_by[0].message}",
    )


def _judged(case: Case, record: Record, name: str, *, is_doubted: bool) -> Check:
    found, on = record.found, on_metric(record.metric)
    score = f"{record.metric.show_change(found.estimate)}; {_score(case, record)}"
    tolerance = tolerance_of(found.contest.settled)
    must_lead = case.must_be_better and name == MAIN
    claim = (
        f"better than {case.other}{on}"
        if must_lead
        else f"within the tolerance of {number(tolerance)} of {case.other}{on}, or better"
    )
    is_shown = found.non_inferior and (found.verdict == "better" or not must_lead)
    if case.share < 1:
        claim = f"within {number(tolerance / case.share)} of {case.other}{on}, which is safe for {percent(case.share)}"
        is_shown = is_shown or shows(found, -min(found.contest.margin / case.share, 1.0))
    if is_shown:
        seems = "would, but for a doubt, be" if is_doubted else "is"
        return Check(name, "pass", f"{case.name} {seems} shown to be {claim} ({score}).")
    if more := outcomes_until(found, case.lead_needed(record)):
        advice = f"{KEEP_RUNNING} {_more(record, more)}"
    else:
        to_fail = outcomes_until(found, 0.0, of_baseline=True)
        fails = f"; {_more(record, to_fail)} would show it to be worse" if to_fail else ""
        advice = f"As it stands, more outcomes would not show that{fails}"
        if record.metric.is_open and not (must_lead or tolerance or found.contest.values[0]):
            setting = case.subject.setting(assignment(("metrics", record.metric.name, "tolerance"), "NUMBER"))
            advice += f". A baseline at 0 leaves no tolerance. To say how much worse does not matter, run {setting}"
    if more and case.subject.per_unit and record.metric.measure.adds and found.contest.split_moved and not case.rollout:
        restore = case.subject.command("restore", case.names[1])
        advice += f". The split has moved, so if no new units will come, run {restore} to compare all of them afresh"
    left = round(more / record.pace) if more and record.pace else None
    return Check(
        name, "wait", f"{case.name} {NOT_YET} {claim} ({score}). {advice}.{_about_busy_units(case, record)}", left
    )


def _more(record: Record, counted: int) -> str:
    """From the outcomes that the metric counts, such as positives, to all that must be collected for those."""
    contest = record.found.contest
    if contest.subject.per_unit and record.metric.measure.adds:
        return f"roughly {roughly(counted)} more units"
    each = max(1.0, record.labelling.outcomes(contest.model) / contest.challenger.n)
    return f"roughly {roughly(counted * each)} more examples"


def _score(case: Case, record: Record) -> str:
    delay = case.subject.options.label_delay
    settled = f", among predictions older than {format_duration(delay)}" if delay else ""
    return standings(record.found.contest) + settled + "; lower is better" * (record.metric.better == "lower")
