"""Doubts about failed calls, where each model has examples of its own."""

from collections.abc import Iterator
from math import sqrt

from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.tallies import Tally
from betawatch.formats import percent
from betawatch.stats.screens import BEYOND_CHANCE
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.doubt import Doubt, Sway
from betawatch.verdicts.judge import GRAVE
from betawatch.verdicts.wording import on_metric
from storage.experiments.names import NO_ANSWER


def of_case(case: Case) -> Iterator[Doubt]:
    for record in case.records:
        if record.found.enough and record.found.contest.design == "independent":
            yield from _overweighted(case, record)
            yield from _fallbacks(case, record)


def _overweighted(case: Case, record: Record) -> Iterator[Doubt]:
    """A failed call is wrong without a label. If a tenth of the other answers get one, it counts ten times too much."""
    if record.metric.measure != ACCURACY.measure:
        return
    (old, old_share), (new, new_share) = (_understated(case, record, model) for model in (case.baseline, case.model))
    if abs(old - new) > record.found.contest.margin / 4:
        name, share = (case.other, old_share) if old > new else (case.name, new_share)
        yield Doubt(
            "errors_overweighted",
            f"Every failed call of {name} counts as wrong, but only {percent(share)} of its other answers have an "
            f"outcome, so its accuracy is about {100 * max(old, new):.1f} points too low. If labels are late, set "
            f"`label_delay`. If only a sample is graded, send only the failed calls of that sample, and run "
            f"{case.subject.command('restore', case.names[1])}. To judge the figures as they are, run "
            f"{case.subject.accepting('errors_overweighted')}.",
            lambda case, record: Sway(max(0.0, old - new), max(0.0, new - old)),
            case.names[1:],
            (record.metric.name,),
            is_quiet=max(old, new) < record.found.contest.margin,
        )


def _understated(case: Case, record: Record, model: int) -> tuple[float, float]:
    """By how much the model's accuracy is too low, and the share of its real answers that have an outcome."""
    answers = record.found.contest.settled.answers(model)
    classes = case.settled_classes.models.get(model, {}) if case.settled_classes else {}
    if NO_ANSWER not in classes:
        return 0.0, 1.0
    # A blank prediction is no answer either, but it waits for its label like any other.
    labelled, wrong = classes[NO_ANSWER].labelled, sum(own.labelled - own.right for own in classes.values())
    unlabelled = min(classes[NO_ANSWER].predictions - labelled, answers.failures - wrong)
    if unlabelled <= 0 or (failed := labelled + unlabelled) >= answers.scored:
        return 0.0, 1.0
    share = (answers.scored - failed) / (answers.answered - failed)
    return answers.successes / share / answers.answered - answers.successes / answers.scored, share


def _fallbacks(case: Case, record: Record) -> Iterator[Doubt]:
    """A model that takes over the other's failed calls has more than its share of hard examples."""
    events, margin = record.sharing, record.found.contest.margin
    if not events or not (pair := events.pair(case.model)).n:
        return
    on_old, on_new = pair.merits(record.metric)
    old, new = _shift(events, case.baseline, pair.n, on_old, margin), _shift(events, case.model, pair.n, on_new, margin)
    if old or new:
        name, model, merit = (
            (case.other, case.baseline, on_old) if abs(old) > abs(new) else (case.name, case.model, on_new)
        )
        shared, whole = (record.metric.show(record.metric.value(own)) for own in (merit, events.of(model).mean))
        yield Doubt(
            "pairs_selective",
            f"Both models answered {pair.size:,} of the examples, and those are unlike the rest: {name} has {shared}"
            f"{on_metric(record.metric)} there, and {whole} in all. Send only the first answer to each request, "
            f"without retries or test sets, and run {case.subject.command('restore', case.names[1])}. If they are a "
            f"fair part of its traffic, run {case.subject.accepting('pairs_selective')}.",
            lambda case, record: Sway(max(0.0, -old, new - old), max(0.0, -new, old - new)),
            case.names[1:],
            (record.metric.name,),
            is_quiet=True,
        )


def _shift(events: Tally, model: int, n: float, merit: float, margin: float) -> float:
    """How far so many shared examples with this merit have moved the model's mean, if they are clearly unusual.

    A model that has failed on all of them was the first to be asked, so they are its own.
    """
    own = events.of(model)
    if own.n <= n or merit < 1e-9:
        return 0.0
    rest = (own.good - n * merit) / (own.n - n)
    least = max(GRAVE * margin, BEYOND_CHANCE * sqrt(own.variance * (1 / n + 1 / (own.n - n))))
    return own.mean - rest if abs(merit - rest) > least else 0.0
