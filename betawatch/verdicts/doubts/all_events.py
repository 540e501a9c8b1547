"""Doubts that arise where all the events tell another story than the shared examples do, or the average unit."""

from collections.abc import Iterator

from betawatch.experiments.all_events import AllEvents
from betawatch.formats import percent
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.doubt import Doubt, Sway, Swaying, at_a_pass
from betawatch.verdicts.judge import GRAVE
from betawatch.verdicts.wording import on_metric

_MANY = 0.1  # of a challenger's examples


def of_case(case: Case) -> Iterator[Doubt]:
    """A loss that began lately has a check of its own, which says since when."""
    for record in case.records:
        if record.turn.clear_loss <= record.found.contest.margin or not record.found.non_inferior:
            yield from _unshared_examples(case, record)
            yield from _moved_split(case, record) or _busy_units(case, record)


def _unshared_examples(case: Case, record: Record) -> Iterator[Doubt]:
    """A model that gets only the other's failures wins every pair. A shared test set can hide a loss in service."""
    if not (own := record.beyond_pairs):
        return
    excess, is_mixed = own.excess, own.unshared >= _MANY

    def doubt(finding: str, sway: Swaying) -> Doubt:
        message = f"{finding} If only the shared examples matter, run {case.subject.accepting('pairs_selective')}."
        return Doubt("pairs_selective", message, sway, case.names[1:], (record.metric.name,), is_quiet=True)

    if abs(excess.size) > (2.5 if is_mixed else 3) * excess.error:
        yield doubt(
            f"The examples that both models answered are no fair sample: {_standings(case, record, own)}. Share only "
            f"a random sample, without retries or test sets, and run {case.subject.command('restore', case.names[1])}.",
            _of_excess(own),
        )
    elif is_mixed and not own.on_unshared.rules_out(GRAVE * record.found.contest.margin / case.share, 1):
        finding = f"{percent(own.unshared)} of the examples of {case.name} are not shared, and may hide a loss."
        yield doubt(f"{finding} Keep it running.", at_a_pass)


def _moved_split(case: Case, record: Record) -> list[Doubt]:
    if not (own := record.across_moves) or abs(own.excess.size) <= 2 * own.excess.error:
        return []
    message = (
        f"The share of {case.name} has changed, so a unit's mean covers different times for the two models. At the "
        f"same times and {_standings(case, record, own)}. Keep its share steady, and run "
        f"{case.subject.command('restore', case.names[1])} to judge it from now on. A rollout does that at each step."
    )
    return [Doubt("units_confounded", message, _of_excess(own), case.names[1:], (record.metric.name,), is_quiet=True)]


def _busy_units(case: Case, record: Record) -> Iterator[Doubt]:
    """A unit counts once, even if it is everybody who is not logged in."""
    own, margin = record.beyond_units, record.found.contest.margin / case.share
    if own and own.excess.size > 2.5 * own.excess.error and not own.lead.rules_out(margin, 1):
        yield Doubt(
            "units_busy",
            f"{case.name} is good enough for the average unit, but does clearly worse for the busy ones: "
            f"{_standings(case, record, own)}. If a `unit_id` such as 'anonymous' stands for many users, leave it out "
            f"of their events and run {case.subject.command('restore', case.names[1])}. If the average unit is what "
            f"matters, as when a bot makes that traffic, run {case.subject.accepting('units_busy')}.",
            models=case.names[1:],
            metrics=(record.metric.name,),
        )


def _of_excess(own: AllEvents) -> Swaying:
    most = abs(own.excess.size) + 2 * own.excess.error
    return lambda case, record: Sway(most) if own.excess.size > 0 else Sway(0.0, most)


def _standings(case: Case, record: Record, own: AllEvents) -> str:
    old, new = map(record.metric.show, own.values)
    return f"over all events, {case.name} has {new}{on_metric(record.metric)} and {case.other} has {old}"
