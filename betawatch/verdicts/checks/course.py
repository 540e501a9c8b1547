"""A lead must not hide a collapse that the verdict has yet to count, nor rest on the baseline's outage."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from betawatch.client.gate import Check
from betawatch.durations import iso
from betawatch.experiments.classes import Classes
from betawatch.experiments.latest import Course
from betawatch.experiments.metrics import Metric
from betawatch.experiments.tolerance import USUAL, tolerance_at
from betawatch.formats import percent
from betawatch.stats.arrays import Values
from betawatch.stats.blocks import Blocks
from betawatch.stats.screens import Lead, collapse, lead_of, outages, recall_lead
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.checks.recent import ADVICE
from betawatch.verdicts.doubt import Weighed
from betawatch.verdicts.doubts.segments import uneven_keys
from betawatch.verdicts.judge import GRAVE, shows
from betawatch.verdicts.wording import class_name, on_metric
from storage.experiments.names import NO_ANSWER
from stream.events.values import shown

_OFTEN, _MOST = 3, 0.5


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    uneven = uneven_keys(case.records[0])
    is_unasked = "metric_unguarded" not in (*case.subject.options.accept, *(own.doubt.code for own in doubts))
    for record in case.records:
        yield from _failing(case, record, doubts)
        if not (latest := record.latest):
            continue
        contest = record.found.contest
        grave, level = GRAVE * contest.margin, min(contest.settled.events(case.baseline).mean, contest.merits[0])
        # What the busy units always cost is no collapse. It is chance, or else the doubt `units_busy`.
        grave -= min(0.0, record.beyond_units.lead.size) if record.beyond_units else 0.0
        yield from _collapsed(case, record.metric, "recent", "", latest.young, grave, level)
        for name, part in record.segments.items() if "segments" not in case.subject.options.accept else ():
            if (course := latest.segments.get(part.contest.segment)) and name.partition("=")[0] not in uneven:
                own = 2 * max(grave, GRAVE * part.contest.margin)
                yield from _collapsed(
                    case, record.metric, f"segment:{name}", f" where {shown(name)}", course, own, None
                )
                yield from _hidden_by_an_outage(case, name, course, own / 2)
        for segment, found in case.unguarded if is_unasked else ():
            if not segment and (course := latest.scores.get((metric := found.contest.subject.metric).name)):
                yield from _collapsed(case, metric, "recent", "", course, 2 * GRAVE * found.contest.margin, None)
        if not {"classes", "class_neglected"} & {*case.subject.options.accept}:
            yield from islice((lost for period in latest.classes for lost in _lost_classes(case, period)), 1)
        if "outage" not in case.subject.options.accept:
            yield from _outage(case, record, latest.settled, grave)
            yield from _recurring(case, record, latest.settled, 2 * grave)
    yield from _blank_answers(case)


def _collapsed(
    case: Case, metric: Metric, name: str, where: str, course: Course, grave: float, level: float | None
) -> Iterator[Check]:
    if found := collapse(course.sums, grave, level):
        start, merit = found
        yield Check(
            name,
            "wait",
            f"Since {iso(int(course.times[start]))}, {case.name} has "
            f"{metric.show(metric.value(merit))}{on_metric(metric)}{where}, far worse than "
            f"{case.other}. {ADVICE}",
        )


def _failing(case: Case, record: Record, doubts: Sequence[Weighed]) -> Iterator[Check]:
    """Where a gap has been accepted, or may be one of wrong answers, it counts only if it is most of the answers."""
    own, options = record.failing, case.subject.options
    is_accepted = options.allow_selective_labels or {"coverage", "labels_selective"} & {*options.accept}
    least, grave = (_MOST, _MOST) if own.with_wrong or is_accepted else (GRAVE * USUAL, 2 * GRAVE * USUAL)
    what = "have failed, are wrong or were rejected" if own.with_wrong else "have failed or were rejected"
    finding = (
        f"Since {iso(own.since)}, {percent(own.share)} of the answers of {case.name} {what}, far more than those of "
        f"{case.other}. Its {shown(record.metric.name)} does not count them{' yet' * own.with_wrong}."
    )
    # A rollout has nobody to look into it, and serves the harm meanwhile.
    if case.rollout and own.gap > grave:
        yield Check("recent", "fail", finding)
    elif own.gap > least and not any(one.holds and one.doubt.check == "coverage" for one in doubts):
        meant = f" If it is meant to answer less often, run {case.subject.accepting('coverage')}." * (own.gap <= _MOST)
        yield Check("recent", "wait", f"{finding} Find the cause; if that period was broken, exclude it.{meant}")


def _lost_classes(case: Case, classes: Classes) -> Iterator[Check]:
    old, new = (classes.models.get(model, {}) for model in (case.baseline, case.model))
    for number in sorted(old.keys() & new.keys()):
        a, b = old[number], new[number]
        if a.labels and b.labels and recall_lead((a.right, a.labels), (b.right, b.labels)).shows_loss(0.0):
            yield Check(
                "classes",
                "wait",
                f"Lately {case.name} finds {b.right:,} of {b.labels:,} of the class {class_name(classes, number)}, "
                f"where {case.other} finds {a.right:,} of {a.labels:,}. If only accuracy matters, run "
                f"{case.subject.setting('metric=accuracy')}.",
            )


def _hidden_by_an_outage(case: Case, name: str, course: Course, grave: float) -> Iterator[Check]:
    if "outage" not in case.subject.options.accept and (is_out := outages(course.sums, grave)).any():
        rest = Blocks().extend(course.times[~is_out], course.sums[~is_out], course.width).matched
        if rest.h and (lead := lead_of(rest, (), ())).size < -max(grave, 2 * lead.error):
            yield _about_an_outage(case, f"is much worse where {shown(name)}", course, is_out)


def _blank_answers(case: Case) -> Iterator[Check]:
    """A blank prediction waits for its label, though no label can make it right."""
    if not case.facts.classes or not case.subject.options.label_delay or not case.records[0].found.non_inferior:
        return
    shares = []
    for model in (case.baseline, case.model):
        own = case.facts.classes.models.get(model, {})
        blank = own[NO_ANSWER].predictions - own[NO_ANSWER].labelled if NO_ANSWER in own else 0
        shares.append((blank, sum(one.predictions - one.labelled for one in own.values())))
    (old, m), (new, n) = ((blank, max(1, waiting)) for blank, waiting in shares)
    lead = Lead(old / m - new / n, (old / m**2 + (new + 1) / n**2) ** 0.5)
    if lead.shows_loss(GRAVE * case.records[0].found.contest.margin):
        finding = f"{percent(new / n)} of the predictions of {case.name} that still wait for a label are blank"
        yield Check("recent", "wait", f"{finding}, and will be wrong. Mend it, or wait for those labels.")


def _outage(case: Case, record: Record, course: Course, grave: float) -> Iterator[Check]:
    if not (is_out := outages(course.sums, grave)).any():
        return
    contest, times = record.found.contest, course.times
    rest = Blocks().extend(times[~is_out], course.sums[~is_out], course.width)
    # The tolerance follows the baseline's value, so its outage may have widened that too.
    usual = contest.in_merit(
        tolerance_at(case.subject.options, record.metric, record.metric.value(rest.samples[0].mean))
    )
    lead = case.lead_needed(record) * (usual / contest.margin if usual < contest.margin else 1)
    if not shows(record.found._replace(contest=replace(contest, evidence=rest.matched)), lead):
        yield _about_an_outage(case, f"would not pass{on_metric(record.metric)}", course, is_out)


def _about_an_outage(case: Case, finding: str, course: Course, is_out: Values) -> Check:
    start, end = iso(int(course.times[is_out][0])), iso(int(course.times[is_out][-1]) + course.width)
    return Check(
        "outage",
        "wait",
        f"{case.name} {finding} but for a time between {start} and {end}, in which {case.other} did far worse than "
        f"usual. If that was an outage, run {case.subject.command('exclude', '--from', start, '--until', end)}. If it "
        f"is a weakness of {case.other}, run {case.subject.accepting('outage')}.",
    )


def _recurring(case: Case, record: Record, course: Course, loss: float) -> Iterator[Check]:
    """A challenger that fails every night loses little of the day's traffic."""
    is_out = outages(np.roll(course.sums, 4, axis=1), loss)
    starts = course.times[is_out & ~np.append(False, is_out[:-1])]
    if len(starts) >= _OFTEN:
        yield Check(
            "outage",
            "wait",
            f"{case.name} has fallen far behind {case.other}{on_metric(record.metric)} {len(starts):,} times, "
            f"most recently at {iso(int(starts[-1]))}. Find the cause with `betawatch explain`. If that does not "
            f"matter, run {case.subject.accepting('outage')}.",
        )
