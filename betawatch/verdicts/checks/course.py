"""A lead must not hide a collapse that the verdict has yet to count, nor rest on the baseline's outage."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from betawatch.client.gate import Check
from betawatch.durations import iso
from betawatch.experiments.latest import Course
from betawatch.formats import percent
from betawatch.stats.blocks import Blocks
from betawatch.stats.screens import Lead, collapse, outages
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.doubt import Weighed
from betawatch.verdicts.doubts.segments import uneven_keys
from betawatch.verdicts.judge import GRAVE, shows
from betawatch.verdicts.wording import on_metric
from storage.experiments.names import NO_ANSWER
from stream.events.values import shown

_OFTEN = 3


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    uneven = uneven_keys(case.records[0])
    for record in case.records:
        if not (latest := record.latest):
            continue
        contest = record.found.contest
        grave, level = GRAVE * contest.margin, min(contest.settled.events(case.baseline).mean, contest.merits[0])
        yield from _collapsed(case, record, "recent", "", latest.young, grave, level)
        for name, part in record.segments.items() if "segments" not in case.subject.options.accept else ():
            if (course := latest.segments.get(part.contest.segment)) and name.partition("=")[0] not in uneven:
                own = 2 * max(grave, GRAVE * part.contest.margin)
                yield from _collapsed(case, record, f"segment:{name}", f" where {shown(name)}", course, own, None)
        if "outage" not in case.subject.options.accept:
            yield from _outage(case, record, latest.settled, grave)
            yield from _recurring(case, record, latest.settled, 2 * grave)
    yield from _blank_answers(case)


def _collapsed(
    case: Case, record: Record, name: str, where: str, course: Course, grave: float, level: float | None
) -> Iterator[Check]:
    if found := collapse(course.sums, grave, level):
        start, merit = found
        yield Check(
            name,
            "wait",
            f"Since {iso(int(course.times[start]))}, {case.name} has only "
            f"{record.metric.show(record.metric.value(merit))}{on_metric(record.metric)}{where}, far worse than "
            f"{case.other}. Find the cause with `betawatch explain`; if that period was broken, exclude it.",
        )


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
    rest = Blocks().extend(times[~is_out], course.sums[~is_out], course.width).matched
    if not shows(record.found._replace(contest=replace(contest, evidence=rest)), case.lead_needed(record)):
        start, end = iso(int(times[is_out][0])), iso(int(times[is_out][-1]) + course.width)
        yield Check(
            "outage",
            "wait",
            f"{case.name} would not pass{on_metric(record.metric)} but for a time between {start} and {end}, in which "
            f"{case.other} did far worse than usual. If that was an outage, run "
            f"{case.subject.command('exclude', '--from', start, '--until', end)}. If it is a weakness of "
            f"{case.other}, run {case.subject.accepting('outage')}.",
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
