"""Doubts about numbers: whether predictions are such, what errors and ranks leave out, and how a unit's add up."""

from collections.abc import Iterator
from math import inf, sqrt

from betawatch.durations import iso
from betawatch.experiments.advice import assignment
from betawatch.experiments.classes import Classes
from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.tolerance import USUAL
from betawatch.formats import listed, number, percent
from betawatch.verdicts.case import Case, Facts, Record
from betawatch.verdicts.doubt import NO_SWAY, Doubt, Sway, of_outcomes
from storage.experiments.names import OTHER_CLASS
from stream.aggregation.statistics import Errors
from stream.events.values import number_in, shown

_MANY_FRACTIONS, _MANY_NUMBERS = 10, 30  # distinct predictions
_SELDOM = 0.2  # the share that is right
_FINE = 3  # steps of rounding
_CLEAR, _MATTERS = 3.0, 0.02  # standard errors, and a share of a unit's size


def of_experiment(facts: Facts) -> Iterator[Doubt]:
    subject = facts.subject
    if facts.classes and (values := measurements(facts, facts.classes)):
        yield Doubt(
            "task_unknown",
            f"Predictions such as {listed(values[:3])} look like measurements, but each counts as right only if it "
            f"equals its label. To judge them by their errors, run {subject.setting('task=regression')}. If they are "
            f"classes, run {subject.setting('task=classification')}. If they are probabilities, send them as "
            "`probability`.",
            lambda case, record: Sway(inf, inf) if record.labelling.is_of_labels else NO_SWAY,
        )
    for metric in subject.metrics.values():
        if metric.left_out and metric in (subject.metric, *subject.gated):
            guarded = [*dict.fromkeys([*subject.options.guardrails, "mae"])]
            yield Doubt(
                "zero_labels",
                f"{shown(metric.name)} leaves out {metric.left_out:,} predictions whose label is 0, as an error is no "
                f"share of 0. To judge those too, run "
                f"{subject.setting(assignment(('guardrails',), guarded))}. "
                f"If they do not matter, run {subject.accepting('zero_labels')}.",
                _of_zero_labels,
                metrics=(metric.name,),
            )


def _of_zero_labels(case: Case, record: Record) -> Sway:
    if any(isinstance(own.measure, Errors) and not own.left_out for own in case.subject.gated):
        return NO_SWAY
    settled = record.found.contest.settled
    return of_outcomes(settled.answers(case.model).scored - settled.events(case.model).n)(case, record)


def measurements(facts: Facts, classes: Classes) -> list[str]:
    """The predictions, if they look like measurements and nobody has said what they are."""
    if facts.subject.options.task:
        return []
    counts = [(n, one) for own in classes.models.values() for n, one in own.items() if one.predictions]
    said = {text: number_in(text) for n, _ in counts if (text := classes.names.get(n))}
    numbers = {text: value for text, value in said.items() if value is not None}
    fractions = [text for text, value in numbers.items() if value % 1]
    # Two classes past the limit count as the same one here.
    every = [one for n, one in counts if n != OTHER_CLASS]
    baseline = [one for n, one in classes.models.get(facts.subject.baseline or 0, {}).items() if n != OTHER_CLASS]
    is_seldom_right = (fractions or len(numbers) >= _MANY_NUMBERS) and any(
        sum(one.right for one in own) < _SELDOM * sum(one.labelled for one in own) for own in (every, baseline)
    )
    is_measured = 2 * len(numbers) > len(said) and (is_seldom_right or len(fractions) > _MANY_FRACTIONS)
    return fractions or list(numbers) if is_measured else []


def of_case(case: Case) -> Iterator[Doubt]:
    for record in case.records:
        yield from _unit_sizes(case, record)
        yield from _ties(case, record)
        yield from _rounding(case, record)
        yield from _exposure(case, record)


def _ties(case: Case, record: Record) -> Iterator[Doubt]:
    """What ties hide is only estimated, so twice as much is allowed for."""
    lost = dict(record.metric.lost_in_ties)
    old, new = (2 * lost.get(model, 0.0) for model in (case.baseline, case.model))
    if old or new:
        name = case.other if abs(old) > abs(new) else case.name
        yield Doubt(
            "probabilities_close",
            f"The probabilities of {name} lie so close together that many count as ties, so its "
            f"{shown(record.metric.name)} may be off by up to {number(min(max(abs(old), abs(new)), 1), 2)}. Send them "
            f"spread over more of the range from 0 to 1, in the same order. If differences that small mean nothing, "
            f"run {case.subject.accepting('probabilities_close')}.",
            lambda case, record: Sway(max(old, 0) + max(-new, 0), max(new, 0) + max(-old, 0)),
            case.names[1:],
            (record.metric.name,),
            is_quiet=max(abs(old), abs(new)) < 2 * USUAL,
        )


def _rounding(case: Case, record: Record) -> Iterator[Doubt]:
    contest, metric = record.found.contest, record.metric
    hidden = metric.measure.rounding * max(map(abs, contest.values))
    if hidden and tolerance_of(contest.settled) < _FINE * hidden:
        yield Doubt(
            "tolerance_fine",
            f"{shown(metric.name)} is counted in steps of up to {number(hidden, 2)}, which could hide a loss as large "
            f"as its tolerance. Raise the tolerance, or send the score less a constant, so that it is nearer to 0. "
            f"If such a loss does not matter, run {case.subject.accepting('tolerance_fine')}.",
            lambda case, record: Sway(contest.in_merit(hidden), contest.in_merit(hidden)),
            case.names[1:],
            (metric.name,),
            is_quiet=True,
        )


def _exposure(case: Case, record: Record) -> Iterator[Doubt]:
    """A unit's total grows with the traffic that its model is given, however good the model is."""
    if not (own := record.exposure):
        return
    contest, subject, name = record.found.contest, case.subject, shown(record.metric.name)
    if own.shared > _MATTERS:
        message = (
            f"{percent(own.shared)} of the units of one model have met the other too, on other requests, so a unit's "
            f"total of {name} depends on how its traffic was split. Give each unit one model, and run "
            f"{subject.command('restore', case.names[1])}. To judge each unit's mean instead, run "
            f"{subject.setting(assignment(('metrics', record.metric.name, 'per_unit'), 'mean'))}."
        )
        sway = Sway(inf, inf)
    elif own.missed > _MATTERS / 2:
        start, end = map(iso, own.pause)
        message = (
            f"Only one of {case.name} and {case.other} has values of {name} between {start} and {end}, so the totals "
            f"of their units cover different times. Run {subject.command('exclude', '--from', start, '--until', end)}. "
            f"If no traffic was missed, run {subject.accepting('units_confounded')}."
        )
        most = contest.in_merit(own.missed / max(1 - own.missed, _MATTERS) * max(map(abs, contest.values)))
        sway = Sway(most, most)
    else:
        return
    yield Doubt("units_confounded", message, lambda case, record: sway, case.names[1:], (record.metric.name,))


def _unit_sizes(case: Case, record: Record) -> Iterator[Doubt]:
    """A model that drives users away can have the better mean and the smaller total."""
    if not (sizes := record.sizes) or not sizes.evidence.weight():
        return
    (old, new), lead = sizes.values, float(sizes.evidence.estimate() * sizes.evidence.weight())
    if abs(lead) < _CLEAR * sqrt(sizes.evidence.squares()) or abs(new - old) < _MATTERS * old:
        return
    metric, key = record.metric, ("metrics", record.metric.name, "per_unit")
    helps = (new - old) * record.found.contest.values[1] * metric.slope() > 0
    yield Doubt(
        "per_unit_unknown",
        f"A unit of {case.name} has {number(new, 3)} values of {shown(metric.name)} on average, and one of "
        f"{case.other} has {number(old, 3)}, so their means and their totals can disagree. To judge each unit's total, "
        f"run {case.subject.setting(assignment(key, 'sum'))}. For its mean, run "
        f"{case.subject.setting(assignment(key, 'mean'))}.",
        lambda case, record: Sway(inf, inf if helps else 0.0),
        case.names[1:],
        (metric.name,),
    )
