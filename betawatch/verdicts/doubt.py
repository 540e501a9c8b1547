"""A doubt is a reason not to take the evidence at face value. It holds the gate if it could change the answer."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

from betawatch.settings.doubts import HARMLESS
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.judge import Judgement, shows


class Sway(NamedTuple):
    """By how much merit the challenger may really do worse than it seems to, and by how much better."""

    against: float = inf
    in_favour: float = 0.0


NO_SWAY = Sway(0.0)
Swaying = Callable[[Case, Record], Sway]


def unbounded(case: Case, record: Record) -> Sway:
    return Sway()


def at_a_pass(case: Case, record: Record) -> Sway:
    """For a doubt that more outcomes will clear: it is in the way only once nothing else is."""
    return Sway() if all(shows(own.found, case.lead_needed(own)) for own in case.records) else NO_SWAY


@dataclass(frozen=True, slots=True)
class Doubt:
    code: str
    message: str  # it names the command that settles it
    sway: Swaying = unbounded
    models: tuple[str, ...] = ()  # those that it concerns; none stands for all
    metrics: tuple[str, ...] = ()
    until: float = inf  # it is about events before this time
    cause: str = ""  # which outcomes it is about, if their sway is known by segment. Sways of one cause do not add up.
    check: str = ""  # its name in the gate, if that is not doubt:CODE
    is_quiet: bool = False  # it is told only where it could change an answer

    @property
    def name(self) -> str:
        return self.check or f"doubt:{self.code}"

    def is_accepted(self, accepted: Sequence[str]) -> bool:
        return self.code in accepted or self.check in accepted


class Weighed(NamedTuple):
    doubt: Doubt
    sways: Sequence[Sway]  # one for each of the case's records; none if it is harmless or accepted
    holds: bool = False  # it could undo a pass, or explain a fail


def of_outcomes(n: float) -> Swaying:
    """The sway of a doubt about so many outcomes, each of which could be anything."""

    def sway(case: Case, record: Record) -> Sway:
        settled = record.found.contest.settled
        return Sway(n / max(1, min(settled.events(model).n for model in (case.baseline, case.model))))

    return sway


def weigh(case: Case, doubts: Iterable[Doubt]) -> list[Weighed]:
    """Those that concern the case. Where none could change the answer alone but together they could, all hold."""
    start = case.subject.runs[case.model].start if case.model in case.subject.runs else -inf
    every = [
        Weighed(doubt, _sways(case, doubt))
        for doubt in doubts
        if doubt.until >= start and (not doubt.models or {*doubt.models} & {*case.names})
    ]
    holding: set[int] = set()
    for place, record in enumerate(case.records):
        swaying = {i: own.sways[place].against for i, own in enumerate(every) if own.sways and own.sways[place].against}
        lead, total = case.lead_needed(record), total_sway(every, place)
        if swaying and _could_undo(record.found, lead, total.against):
            holding |= {i for i, sway in swaying.items() if _could_undo(record.found, lead, sway)} or swaying.keys()
        if _could_hide_a_pass(record.found, lead, total.in_favour) or (
            record.found.materially_worse and excuses(every, place, record.found)
        ):
            holding |= {i for i, own in enumerate(every) if own.sways and own.sways[place].in_favour}
    return [own._replace(holds=i in holding) for i, own in enumerate(every)]


def against_verdicts(case: Case, doubts: Sequence[Doubt]) -> dict[str, list[Doubt]]:
    """By gated metric, the doubts that could undo what its verdict claims, whether that is good news or bad."""
    found = {}
    for record in case.records:
        alone = replace(case, records=[record], must_be_better=record.found.verdict == "better")
        every = weigh(alone, doubts) if record.found.non_inferior or record.found.verdict == "worse" else []
        is_worse = record.found.verdict == "worse"
        found[record.metric.name] = (
            excuses(every, 0, record.found) if is_worse else [d for d, _, holds in every if holds]
        )
    return found


def total_sway(every: Sequence[Weighed], place: int) -> Sway:
    """On the record at this place in the case."""
    by_cause: dict[object, list[Sway]] = {}
    for i, own in enumerate(every):
        by_cause.setdefault(own.doubt.cause or i, []).append(own.sways[place] if own.sways else NO_SWAY)
    return Sway(*(sum(max(sway[side] for sway in own) for own in by_cause.values()) for side in (0, 1)))


def excuses(every: Sequence[Weighed], place: int, found: Judgement, by: float = 0.0) -> list[Doubt]:
    """The doubts that could explain why the challenger is shown to trail by more than this much merit."""
    if not (sway := total_sway(every, place).in_favour) or shows(found, by + sway, of_baseline=True):
        return []
    return [own.doubt for own in every if own.sways and own.sways[place].in_favour]


def _sways(case: Case, doubt: Doubt) -> list[Sway]:
    if doubt.code in HARMLESS or doubt.is_accepted(case.subject.options.accept):
        return []
    return [
        doubt.sway(case, record) if not doubt.metrics or record.metric.name in doubt.metrics else NO_SWAY
        for record in case.records
    ]


def _could_hide_a_pass(found: Judgement, lead: float, sway: float) -> bool:
    return found.enough and not found.materially_worse and 0 < lead - float(found.contest.evidence.estimate()) < sway


def _could_undo(found: Judgement, lead: float, sway: float) -> bool:
    """Until the lead is shown, only a doubt that more outcomes would not overcome is in the way."""
    if shows(found, lead):
        return not shows(found, lead + sway)
    return sway >= abs(float(found.contest.evidence.estimate()) - lead)
