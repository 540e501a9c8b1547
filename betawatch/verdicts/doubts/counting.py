"""Doubts about what was left out, pooled or lost while the events were counted."""

from collections.abc import Iterator, Sequence
from math import inf, sqrt

from betawatch.durations import iso
from betawatch.experiments.subjects import Subject
from betawatch.formats import listed
from betawatch.verdicts.case import Case, Facts, Record
from betawatch.verdicts.doubt import Doubt, Sway, of_outcomes
from storage.aggregates.buckets import EARLIEST
from storage.experiments import notices
from storage.experiments.names import OTHER
from storage.experiments.notices import Notice
from stream.events.values import shown
from stream.state.slots import MODELS_ALL_PAIRED

_HARMLESS = {
    notices.SEGMENTS_CONFLICT: "Events disagree on an example's segment key {}; one value is used for all models.",
    notices.TOO_MANY_METRICS: "The scores {} were left out, past `limits.metrics`.",
}
_EVENTS_A_USER = 100  # a fail stands if it would with so many alike events from each user


def of_experiment(facts: Facts) -> Iterator[Doubt]:
    subject, by_code = facts.subject, dict[str, list[Notice]]()
    for notice in facts.notices:
        by_code.setdefault(notice.code, []).append(notice)
    for code, own in by_code.items():
        yield from _noticed(subject, code, own)
    if len(subject.models) > MODELS_ALL_PAIRED:
        yield Doubt(
            "pairs_limited",
            f"An example scored by more than {MODELS_ALL_PAIRED} models is paired only with the baseline of that time, "
            "so paired figures against another baseline leave it out.",
        )
    for key in facts.pooled:
        what = f"values of the segment key {shown(key)}" if key else "classes"
        yield Doubt("pooled_values", f"There are too many {what}; further ones count under {OTHER}.")
    if subject.units_from is not None and _cuts_before(facts, subject.units_from):
        yield Doubt(
            "units_untimed",
            f"An earlier release did not record when each of a unit's events came. So windows, exclusions and "
            f"`label_delay` are exact only from {iso(subject.units_from)}. To judge only later events, run "
            f"{subject.command('restore', 'MODEL')}. To judge them all, run {subject.accepting('units_untimed')}.",
            until=subject.units_from,
        )
    if gaps := [gap for gap in facts.gaps if gap.created >= subject.experiment.created]:
        yield Doubt(
            "data_gap",
            f"Events may be missing. At {iso(gaps[0].created)}: {gaps[0].message.rstrip('.')}. If both models lost "
            f"theirs alike, run {subject.accepting('data_gap')}.",
            of_outcomes(sum(inf if gap.lost is None else gap.lost for gap in gaps)),
            until=gaps[0].created,
        )


def _cuts_before(facts: Facts, time: int) -> bool:
    """Whether the times that count begin or end before this one."""
    subject = facts.subject
    edges = [edge for span in subject.over(facts.tallies[0].span).unit_times or () for edge in span]
    delayed = [subject.experiment.updated - subject.options.label_delay] * bool(subject.options.label_delay)
    return any(EARLIEST < edge < time for edge in (*edges, *delayed))


def _noticed(subject: Subject, code: str, own: Sequence[Notice]) -> Iterator[Doubt]:
    names, times = listed(notice.subject for notice in own), sum(notice.n for notice in own)
    until, afresh = max(notice.updated for notice in own), subject.command("restore", "MODEL")
    if code in _HARMLESS:
        yield Doubt(code, f"{_HARMLESS[code].format(names)} Times seen: {times:,}.")
    elif code == notices.FIELD_UNUSABLE:
        yield Doubt(
            code,
            f"Values of {names} could not be used and were left out; the rest of those events counted. Times seen: "
            f"{times:,}. Mend the sender, and run {afresh} to judge only later events.",
            lambda case, record: of_outcomes(sum(one.n for one in own if _bears_on(one, record)))(case, record),
            until=until,
        )
    elif code == notices.POSITIVE_UNKNOWN:
        yield Doubt(
            code,
            f"Probabilities met labels other than 0 and 1, and cannot be scored. Times seen: {times:,}. Name the class "
            f"that they are of: {subject.setting('positive=CLASS')}.",
            of_outcomes(times),
        )
    elif code == notices.VALUES_LOST:
        yield Doubt(
            code,
            "An earlier release did not keep the values of predictions and labels past `limits.classes`, so the "
            f"largest errors may be missing. To judge only later events, run {afresh}.",
            until=until,
        )
    elif code == notices.USERS_REPEAT:
        field = max(own, key=lambda notice: notice.n).subject
        yield Doubt(
            code,
            f"{times:,} outcomes carry {names} and no `unit_id`. One user's outcomes are alike, so counting them "
            f"singly overstates the evidence. To judge by unit from now on, run "
            f"{subject.setting(f'unit={field}')}. If nobody comes twice, run {subject.accepting(code)}.",
            lambda case, record: _of_repeats(case, record, times),
            until=max(notice.latest or until for notice in own),
        )
    elif code != notices.LABEL_DELAYS and not code.startswith(notices.OF_FILES):
        yield Doubt(code, f"Counting noted {shown(code)} for {names}. Times seen: {times:,}.", until=until)


def _bears_on(notice: Notice, record: Record) -> bool:
    """Certainty and audits feed no verdict, and neither does a score that is only shown."""
    score = record.metric.measure.score
    if notice.subject.startswith("scores"):
        return bool(score) and notice.subject in ("scores", f"scores.{score}"[: len(notice.subject)])
    return notice.subject not in ("certainty", "audited")


def _of_repeats(case: Case, record: Record, n: int) -> Sway:
    evidence, against = record.found.contest.evidence, of_outcomes(n)(case, record).against
    error = sqrt(float(evidence.squares())) / max(1.0, float(evidence.weight()))
    return Sway(against, min(against, 2 * sqrt(_EVENTS_A_USER) * error))
