"""Doubts about a metric: its direction, its range, and whether it is the only one that matters."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

from betawatch.durations import iso
from betawatch.experiments.advice import assignment
from betawatch.experiments.metrics import Metric
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import Tally
from betawatch.experiments.tolerance import tolerance_at
from betawatch.formats import number
from betawatch.stats.screens import lead_of
from betawatch.verdicts.case import Case, Facts, Record
from betawatch.verdicts.doubt import Doubt, Sway, at_a_pass
from betawatch.verdicts.judge import GRAVE, Judgement, shows
from betawatch.verdicts.wording import standings
from stream.events.values import shown

_TAIL_SHOWS = 150  # values. What happens to 2% of them has then happened, in 19 cases of 20.


def of_experiment(facts: Facts) -> Iterator[Doubt]:
    for tally in facts.tallies:
        yield from of_metric(tally, facts.subject.metric.name)


def of_metric(tally: Tally, asked: str) -> Iterator[Doubt]:
    """A metric that is only shown, and is not the one that was asked about, gets a doubt only for its range."""
    subject = tally.subject
    metric, clipped = tally.subject.metric, sum(own.clipped for own in tally.by_event.values())
    name, own = shown(metric.name), (metric.name,)
    is_asked = metric.name in (asked, subject.main, *subject.options.guardrails)
    if metric.unfit and (is_asked or (clipped and not metric.is_open)):
        yield Doubt("metric_unusable", metric.unfit, metrics=own)
    elif clipped and not metric.is_open:
        ends = " to ".join(map(number, sorted((metric.worst, metric.best))))
        yield Doubt(
            "values_clipped",
            f"Values of {name} lie outside its range of {ends}: {clipped:,}. What lies beyond counts in full "
            f"against the model that has more of it. To widen the range, run "
            f"{subject.setting(assignment(('metrics', metric.name, 'range'), '[LOW,HIGH]'))}.",
            _of_excess,
            metrics=own,
        )
    if is_asked and metric.complete_from is not None and metric.complete_from > tally.span.start:
        since = iso(metric.complete_from)
        message = f"{name} is complete from {since}; earlier events could not be recounted."
        yield Doubt("metric_incomplete", message, metrics=own)
    if is_asked and not metric.has_direction and any(one.n for one in tally.by_event.values()):
        yield Doubt("metric_assumed", _about_direction(subject, metric), _of_direction, metrics=own)


def of_case(case: Case) -> Iterator[Doubt]:
    for record in case.records:
        metric, seen = record.metric, record.found.contest.settled.events(case.model).n
        if metric.is_amount and metric.better == "lower" and seen < _TAIL_SHOWS:
            yield Doubt(
                "tail_unseen",
                f"{case.name} has only {seen:,} values of {shown(metric.name)}, and a few huge ones could undo its "
                f"lead. Send at least {_TAIL_SHOWS}. If none can be huge, run {case.subject.accepting('tail_unseen')}.",
                at_a_pass,
                case.names[1:],
                (metric.name,),
                is_quiet=True,
            )
    for metric in () if case.subject.options.names_metrics else case.subject.metrics.values():
        if metric.unfit and metric.is_contradicted:
            yield Doubt("metric_unguarded", metric.unfit)
    for segment, found in case.unguarded:
        contest, name = found.contest, found.contest.subject.metric.name
        where = f" where {shown(segment)}" if segment else ""
        if found.enough and _is_much_worse(found, is_one_of_many=bool(segment)):
            yield Doubt(
                "metric_unguarded",
                f"{case.name} is much worse than {case.other} on {shown(name)}{where} ({standings(contest)}), and "
                f"nobody has said whether that matters. If it does, run "
                f"{case.subject.setting(assignment(('guardrails',), [name]))}. If not, run "
                f"{case.subject.accepting('metric_unguarded')}.",
                models=case.names[1:],
            )


def _is_much_worse(found: Judgement, *, is_one_of_many: bool) -> bool:
    """The metric may pass long before another score's loss is shown, so on the whole a clear sign is enough."""
    contest, grave = found.contest, GRAVE * found.contest.margin
    lead = lead_of(contest.evidence, contest.baseline[:3], contest.challenger[:3])
    return shows(found, grave, of_baseline=True) or (not is_one_of_many and lead.size < -max(grave, 2.5 * lead.error))


def _about_direction(subject: Subject, metric: Metric) -> str:
    higher, lower = (
        subject.setting(assignment(("metrics", metric.name, "better"), way)) for way in ("higher", "lower")
    )
    return (
        f"Nothing says whether a higher {shown(metric.name)} is better or worse; the figures take it as better. If it "
        f"is better, run {higher}. If it is worse, run {lower}."
    )


def _of_direction(case: Case, record: Record) -> Sway:
    """Two models that are shown to be equal pass either way."""
    contest, metric = record.found.contest, record.metric
    other_way = replace(metric, worst=metric.best, best=metric.worst)
    margin = contest.in_merit(tolerance_at(case.subject.options, other_way, metric.value(contest.baseline.mean)))
    is_moot = case.lead_needed(record) < 0 and shows(record.found, -margin, of_baseline=True)
    return Sway(0.0 if is_moot else inf, inf)


def _of_excess(case: Case, record: Record) -> Sway:
    old, new = map(record.found.contest.settled.events, (case.baseline, case.model))
    if not old.n or not new.n or 2 * new.clipped > new.n:  # two models that are both off the scale look equal
        return Sway()
    losses = new.below / new.n - old.below / old.n, old.above / old.n - new.above / new.n
    return Sway(sum(max(0.0, loss) for loss in losses), sum(max(0.0, -loss) for loss in losses))
