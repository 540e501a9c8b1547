"""The challenger must not be much worse on any segment, nor materially worse on those of `guard_segments`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import sqrt
from statistics import NormalDist

import numpy as np

from betawatch.client.gate import Check
from betawatch.experiments.labelling import Labelling
from betawatch.formats import percent
from betawatch.stats.evidence import Matched
from betawatch.stats.screens import lead_of
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.doubt import Weighed, excuses
from betawatch.verdicts.doubts.labels import unlabelled_sway
from betawatch.verdicts.doubts.segments import UNEVEN, uneven_keys
from betawatch.verdicts.judge import GRAVE, Judgement, shows
from betawatch.verdicts.wording import on_metric, standings
from stream.events.values import shown

_COMMON = 0.02  # on a segment with this share of the challenger's outcomes, a very large loss must be ruled out
_NO_EVIDENCE = Matched(0.0, 0.0, 0.0, 0.0)
_LACKING = 0.1  # a gap in the share of answers that have an outcome
_FEW = 10  # outcomes, among which the baseline may have had none by chance
_VERY_LARGE = 3  # times a grave one
_SUSPICIOUS = 0.1  # the chance that any segment of a harmless challenger looks as bad at one look


def check(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    # Where the model itself decides a key, its segments hold other examples for each model.
    uneven = uneven_keys(case.records[0])
    skipped = uneven if UNEVEN in case.subject.options.accept else ()
    found = [
        check
        for place, record in enumerate(case.records)
        for name, own in record.segments.items()
        if (key := name.partition("=")[0]) not in skipped
        and (check := _judged(case, doubts, place, name, own, is_uneven=key in uneven))
    ]
    yield from found
    main = case.records[0].segments
    if "segments" not in case.subject.options.accept:
        yield from _the_rest(case, case.records[0])
        yield from _unserved(case, case.records[0])
        if main and not any(own.contest.settled.answers(case.model).answered for own in main.values()):
            reason = f"Segments are counted by the hour, and no whole hour of the present run of {case.name} has any."
            yield Check("segments", "wait", f"{reason} Keep it running, or run {case.subject.accepting('segments')}.")
    for key in case.subject.options.guard_segments:
        contests = [own.contest for name, own in main.items() if name.startswith(f"{key}=")]
        if not any(own.challenger.n and own.baseline.n for own in contests):
            reason = f"No segment of the key {shown(key)} has outcomes of both models."
            yield Check(f"segment:{key}", "wait", f"{reason} Send it, or mend `guard_segments`.")
        elif not any(one.name.startswith(f"segment:{key}=") for one in found):
            reason = f"{case.name} is not shown to be materially worse on any {shown(key)}."
            yield Check(f"segment:{key}", "pass", reason)
    if main and not found:
        yield Check("segments", "pass", f"{case.name} is not shown to be worse on any segment.")


def _judged(
    case: Case, doubts: Sequence[Weighed], place: int, segment: str, found: Judgement, *, is_uneven: bool
) -> Check | None:
    record, contest, name = case.records[place], found.contest, f"segment:{segment}"
    is_guarded = place == 0 and segment.partition("=")[0] in case.subject.options.guard_segments
    grave = GRAVE * max(contest.margin, record.found.contest.margin)
    where = f"than {case.other}{on_metric(record.metric)} where {shown(segment)}"
    if found.verdict == "worse":
        is_grave = shows(found, GRAVE * contest.margin, of_baseline=True)
        if is_grave or (is_guarded and found.materially_worse):
            worse = f"worse {where}, by more than {'five times ' * is_grave}the tolerance ({standings(contest)})"
            if (
                is_uneven
                or _is_fresh(case, found)
                or excuses(doubts, place, found, 0.0 if is_guarded else GRAVE * contest.margin)
            ):
                return Check(name, "wait", f"{case.name} looks {worse}, but a doubt could explain it.")
            return Check(name, "fail", f"{case.name} is {worse}.{case.after_a_fail}")
    elif found.verdict == "better" and not record.metric.has_direction and shows(found, grave):
        return Check(name, "wait", f"{case.name} is much higher {where}, and nothing says whether that is good.")
    if "segments" not in case.subject.options.accept and (advice := _suspicion(case, doubts, place, found, grave)):
        return Check(name, "wait", f"{case.name} may be much worse {where} ({standings(contest)}). {advice}")
    if found.verdict == "worse":
        reason = f"{case.name} is worse {where} ({standings(contest)}), by too little to hold it"
        return Check(name, "pass", f"{reason}. `guard_segments` makes the rule stricter.")
    return None


def _suspicion(case: Case, doubts: Sequence[Weighed], place: int, found: Judgement, grave: float) -> str | None:
    """A pass cannot be taken back, so it waits for a segment that may yet turn out to fail. Gives what to do."""
    record, contest = case.records[place], found.contest
    parts, n = len(record.segments), contest.settled.answers(case.model).answered
    advice = f"Keep it running until that is clear, or run {case.subject.accepting('segments')}."
    is_common = n + 2 * sqrt(n) >= _COMMON * record.found.contest.settled.answers(case.model).answered
    if lacking := _lacks_outcomes(case, found, _VERY_LARGE * grave):
        return lacking
    if not contest.baseline.n or not contest.challenger.n:
        return advice if is_common and 0 < n < _FEW and record.found.contest.design == "independent" else None
    lead = lead_of(contest.evidence, contest.baseline[:3], contest.challenger[:3])
    if record.found.enough and not contest.evidence.weight() and (drift := _drift(record, found)):
        lead = lead._replace(size=lead.size - drift)
        advice = f"The share and the outcomes both changed within the hour, and segments count by the hour. {advice}"
    if not is_common:
        return advice if lead.size < -grave and NormalDist().cdf(lead.size / lead.error) * parts < _SUSPICIOUS else None
    if not lead.rules_out(_VERY_LARGE * grave, parts / 4) or lead.size < -max(grave, 2 * lead.error):
        return advice
    # The outcomes that a doubt is about may all be in this segment.
    here = replace(case, agreement=None, classes=None), Record(found, Labelling(contest.settled, {}))
    if _is_fresh(case, found) and not lead.rules_out(_VERY_LARGE * grave - unlabelled_sway(*here).against, parts / 4):
        return f"Until a whole hour has settled, its missing labels count against it. {advice}"
    for doubt, sways, _ in doubts:
        is_local = doubt.cause and sways and sways[place].against
        if is_local and not lead.rules_out(_VERY_LARGE * grave - doubt.sway(*here).against, parts / 4):
            return doubt.message
    return None


def _drift(record: Record, found: Judgement) -> float:
    """How far a segment's plain sums would flatter the challenger, if all the change over time were in that segment."""
    whole = record.found.contest
    matched = lead_of(whole.evidence, whole.baseline[:3], whole.challenger[:3])
    flattery = whole.challenger.mean - whole.baseline.mean - matched.size - matched.error
    return max(0.0, flattery) * whole.baseline.n / found.contest.baseline.n


def _lacks_outcomes(case: Case, found: Judgement, share: float) -> str | None:
    """Failed calls have no score, so a segment in which most of them fail can look good."""
    labelling = Labelling(found.contest.settled, {})
    old, new = (
        (have + labelling.missing(m), have, have)
        for m in (case.baseline, case.model)
        for have in [labelling.outcomes(m)]
    )
    if case.subject.options.allow_selective_labels or not old[0] or not new[0]:
        return None
    if not lead_of(_NO_EVIDENCE, old, new).shows_loss(max(share, _LACKING)):
        return None
    return (
        f"There, {percent(1 - new[1] / new[0])} of its answers failed or lack an outcome, against "
        f"{percent(1 - old[1] / old[0])}. If that is harmless, run {case.subject.accepting('segments')}."
    )


def _is_fresh(case: Case, found: Judgement) -> bool:
    """Whether the segment counts predictions that are younger than `label_delay`."""
    return found.contest.subject.options.label_delay < case.subject.options.label_delay


def _unserved(case: Case, record: Record) -> Iterator[Check]:
    """A promotion gives the challenger all the traffic, including any that the trial has kept from it."""
    for name, share in record.latest.unserved.items() if record.latest and case.share == 1 else ():
        if share >= _COMMON:
            yield Check(
                f"segment:{name}",
                "wait",
                f"{case.name} has hardly been tried where {shown(name)}, which is {percent(share)} of the traffic of "
                f"{case.other}. Give it some of that traffic, or run {case.subject.accepting('segments')}.",
            )


def _the_rest(case: Case, record: Record) -> Iterator[Check]:
    """Events that lack a key, or whose value is rare or only the challenger's, are in no segment that is judged."""
    whole, by_key = record.found.contest, defaultdict(list)
    for name, found in record.segments.items():
        if not _is_fresh(case, found):
            sums = [found.contest.settled.events(model)[:3] for model in (case.baseline, case.model)]
            by_key[name.partition("=")[0]].append((name, found.enough, np.array(sums)))
    every = np.array([whole.settled.events(model)[:3] for model in (case.baseline, case.model)])
    for key, parts in by_key.items():
        old, new = every - sum(sums for _, is_judged, sums in parts if is_judged)
        old = old if old[0] >= _FEW else every[0]
        groups = {f"that lack {shown(key)} or have a rare value of it": (new, GRAVE)}
        groups |= {f"where {shown(name)}": (sums[1], 2 * GRAVE) for name, _, sums in parts if not sums[0, 0]}
        for which, (own, loss) in groups.items():
            if own[0] >= _FEW and lead_of(_NO_EVIDENCE, [*old], [*own]).shows_loss(loss * whole.margin):
                seen, usual = (record.metric.show(record.metric.value(one[1] / one[0])) for one in (own, old))
                yield Check(
                    f"segment:{key}",
                    "wait",
                    f"{case.name} has {seen} on its {own[0]:,.0f} events {which}, where {case.other} has {usual} on "
                    f"the events most like them. If they are only harder, run {case.subject.accepting('segments')}.",
                )
