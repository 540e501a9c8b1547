"""Doubts about which events the two models were compared on."""

from collections.abc import Iterator
from math import inf, sqrt

from betawatch.durations import iso
from betawatch.experiments.traffic import served
from betawatch.formats import percent
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.doubt import NO_SWAY, Doubt, Sway
from betawatch.verdicts.judge import shows

_MATTERS, _LARGE = 0.01, 0.1  # shares of a model's events. No router is exact, and a large loss must be ruled out.
_EVENTS_A_UNIT = 5
_RESTARTS = {"pause": "came back after a day or more without events", "restore": "was restored"}


def of_case(case: Case) -> Iterator[Doubt]:
    record, own = case.records[0], case.names[1:]
    contest, run = record.found.contest, case.subject.runs.get(case.model)
    if run and (run.is_awaited or run.restart in _RESTARTS):
        yield Doubt(
            "name_reused",
            f"{case.name} {_RESTARTS['restore' if run.is_awaited else str(run.restart)]}, and may be another model "
            f"now, so only its events from {iso(max(run.restarts.values()))} on are judged. "
            f"If it is unchanged, run {case.subject.accepting('name_reused')}.",
            (lambda case, record: Sway(inf, inf)) if run.is_awaited else _until_shown,
            own,
        )
    if record.found.enough and not contest.evidence.weight():
        if contest.design == "paired":
            message = (
                f"The design is paired, but {case.name} shares no example with {case.other}. To compare all events"
            )
            yield Doubt("no_pairs", f"{message}, run {case.subject.setting('design=independent')}.", models=own)
        else:
            message = f"{case.name} and {case.other} have not run at the same time, so there can be no verdict."
            yield Doubt("no_overlap", f"{message} Run them side by side.", models=own)
    elif record.found.enough and contest.split_moved:
        message = f"The share of traffic of {case.name} has changed, so the models are compared at the same times."
        yield Doubt("split_moved", f"{message} Their overall rates can point the other way.", models=own)
    yield from _without_units(case)
    yield from _lost_events(case)
    for record in case.records:
        yield from _skipped_examples(case, record)
        yield from _confounded_units(case, record)


def _until_shown(case: Case, record: Record) -> Sway:
    return NO_SWAY if shows(record.found, case.lead_needed(record)) else Sway()


def _without_units(case: Case) -> Iterator[Doubt]:
    """A rollout by unit gives all of a user's requests to one model, so their outcomes are no independent draws."""
    if (
        not case.rollout
        or case.rollout.settings.by != "unit"
        or not (contest := case.records[0].found.contest).challenger.n
    ):
        return
    both = contest.baseline, contest.challenger
    if lacking := sum(own.n - own.units for own in both):
        share = sum(1 - own.units / own.n for own in both if own.n)
        yield Doubt(
            "unit_missing",
            f"{case.name} is rolled out by unit, but {lacking:,} outcomes carry no `unit_id`, and counting one user's "
            "outcomes singly overstates the evidence. Log the unit that `assign` was given as `unit_id`, and run "
            f"{case.subject.command('restore', case.names[1])}. If nobody comes twice without one, run "
            f"{case.subject.accepting('unit_missing')}.",
            lambda case, record: Sway(share if case.subject.per_unit else inf),
            case.names[1:],
        )


def _has_seen_its_users(case: Case) -> bool:
    """Once a rollout's events come from the same units again and again, waiting cannot even out an unlucky draw."""
    contest = case.records[0].found.contest
    is_by_unit = case.rollout is not None and served(case.subject).per_unit
    return is_by_unit and contest.settled.events(case.model).n >= _EVENTS_A_UNIT * contest.challenger.n


def _lost_events(case: Case) -> Iterator[Doubt]:
    """Events that never arrive may be the failures.

    A rollout's step can be taken back, and has too few events to rule a loss out, so only a clear loss holds it.
    """
    new, due = sum(own.challenger for own in case.splits), sum(own.baseline * own.ratio for own in case.splits)
    if not case.splits or not case.records[0].found.enough:
        return
    variance = sum((own.baseline + own.challenger + 1) * own.ratio for own in case.splits)
    lost, error = (due - new) / max(due, new, 1), sqrt(variance) / max(due, new, 1)
    is_strict = case.share == 1 and not _has_seen_its_users(case)
    is_seen = abs(lost) >= max(_MATTERS, error * (4 if lost < 0 else 2 if is_strict else 3))
    if not is_seen and (lost + 2 * error < _LARGE or not is_strict):
        return
    of_new, of_old = (max(0.0, share + 2 * error) for share in (lost, -lost if is_seen else -1.0))

    def sway(case: Case, record: Record) -> Sway:
        baseline, challenger = record.found.contest.merits
        return Sway(of_new * challenger + of_old * (1 - baseline), of_old * baseline)

    what = "units" if served(case.subject).per_unit else "events"
    shares = f", or correct the shares with {case.subject.setting('split={MODEL = SHARE, MODEL = SHARE}')}"
    finding = (
        f"Traffic is not split as declared: {case.name} has {new:,} {what} where `split` gives it {due:,.0f}, so "
        f"{percent(abs(lost))} of those of {case.name if lost > 0 else case.other} may be lost, and may be its "
        f"failures. Mend that and run {case.subject.command('restore', case.names[1])}{'' if case.rollout else shares}."
        if is_seen
        else f"There are too few {what} to tell whether {case.name} gets its share of `split`. Keep it running."
    )
    message = f"{finding} If no events are lost, run {case.subject.accepting('split_mismatch')}."
    yield Doubt("split_mismatch", message, sway, case.names[1:], is_quiet=not is_seen)


def _skipped_examples(case: Case, record: Record) -> Iterator[Doubt]:
    """A challenger that drops the hard examples is paired only on the easy ones."""
    if not record.together or not (pair := record.together.pair(case.model)).n:
        return
    if (own := record.beyond_pairs) and own.excess.size > -1.5 * own.excess.error:
        return  # at the same times they are no easier, so the challenger's share may only have grown in easier times
    every = record.together.of(case.baseline)
    if (skipped := every.n - pair.n) < 1:
        return
    shared, rest = pair.baseline_good / pair.n, (every.good - pair.baseline_good) / skipped
    variance = every.variance * (1 / pair.n + 1 / skipped)
    if shared - rest > 2.5 * sqrt(variance):
        show, share = record.metric.show, skipped / every.n
        yield Doubt(
            "pairs_selective",
            f"{case.name} has no outcome for {percent(share)} of the examples that {case.other} had meanwhile, and "
            f"those are harder: {case.other} has {show(record.metric.value(rest))} on them, and "
            f"{show(record.metric.value(shared))} on the rest. Send failed calls with `error`. If it is meant to skip "
            f"them, run {case.subject.accepting('pairs_selective')}.",
            lambda case, record: Sway(skipped / pair.n * rest),
            case.names[1:],
            (record.metric.name,),
            is_quiet=True,
        )


def _confounded_units(case: Case, record: Record) -> Iterator[Doubt]:
    """Users who moved from one model to the other are pairs, but met the two at different times."""
    if record.by_event is None or record.exposure:
        return
    paired, matched = (found.contest.evidence for found in (record.found, record.by_event))
    error = sqrt(float(matched.squares())) / max(1.0, float(matched.weight()))
    if abs(gap := float(paired.estimate()) - float(matched.estimate())) > 2 * error or not matched.weight():
        sway = Sway(max(0.0, gap + 2 * error), max(0.0, 2 * error - gap)) if matched.weight() else Sway(inf, inf)
        yield Doubt(
            "units_confounded",
            f"The units that met both {case.name} and {case.other} give an answer that their events at the same times "
            f"do not confirm. A change over time may be the cause. To compare at the same times, run "
            f"{case.subject.setting('design=independent')}.",
            lambda case, record: sway,
            case.names[1:],
            (record.metric.name,),
            is_quiet=True,
        )
