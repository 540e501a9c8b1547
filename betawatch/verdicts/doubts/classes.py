"""Doubts about classes, which accuracy alone does not show."""

from collections.abc import Iterator, Mapping
from functools import partial
from math import inf, sqrt

from betawatch.experiments.classes import Classes
from betawatch.experiments.metrics import ACCURACY
from betawatch.formats import listed
from betawatch.stats.screens import RECALL_KEPT, may_lose_recall
from betawatch.verdicts.case import Case, Facts, Record
from betawatch.verdicts.doubt import NO_SWAY, Doubt, Sway, at_a_pass, unbounded
from betawatch.verdicts.doubts.numbers import measurements
from betawatch.verdicts.wording import class_name
from storage.experiments.names import NO_ANSWER, OTHER, OTHER_CLASS
from stream.aggregation.statistics.confusions import ClassCounts
from stream.events.values import shown

_MOST_CLASSES = 20
_OVERDUE = 10  # predictions of a class that should have been seen by now
_COMMON, _EARLY = 0.01, 1000  # a class with this share is waited for, and among so many labels it should show
_NONE = ClassCounts(0, 0, 0, 0)


def of_experiment(facts: Facts) -> Iterator[Doubt]:
    """A model that is never right about some labels may only be speaking other words than they do."""
    subject, classes = facts.subject, facts.classes
    if not classes or measurements(facts, classes):
        return
    for model, counts in classes.models.items():
        own = {n: one for n, one in counts.items() if n != NO_ANSWER}
        said = [n for n, one in own.items() if one.labelled and not one.labels]
        meant = [n for n, one in own.items() if one.labels and not one.predictions]
        is_partly = min(sum(own[n].labelled for n in said), sum(own[n].labels for n in meant)) >= _OVERDUE
        is_never_right = (said or OTHER_CLASS in own) and facts.tallies[0].answers(model).is_never_right
        if model not in subject.retired and (is_never_right or (is_partly and len(own) <= _MOST_CLASSES)):
            words, labels = (listed(classes.names.get(n, OTHER) for n in sorted(side or own)) for side in (said, meant))
            yield Doubt(
                "classes_disjoint",
                f"The predictions {words} of {shown(subject.models[model])} never match a label, and the labels say "
                f"{labels}. Send both in the same terms. If they really are wrong, run "
                f"{subject.accepting('classes_disjoint')}.",
                partial(_of_other_words, model),
                (subject.models[model],),
            )


def _of_other_words(model: int, case: Case, record: Record) -> Sway:
    return Sway(inf, inf if model == case.model else 0.0) if record.labelling.is_of_labels else NO_SWAY


def of_case(case: Case) -> Iterator[Doubt]:
    if case.classes and not case.subject.options.metric and case.records[0].metric.name == ACCURACY.name:
        yield from _neglected(case, case.classes)


def _neglected(case: Case, classes: Classes) -> Iterator[Doubt]:
    """Accuracy hardly notices a rare class, so it may stand for quality only where someone has said that it does."""
    old, new, guarded = _guarded(case, classes)
    if not any(one.labels for one in new.values()):
        return
    labels, predictions = sum(one.labels for one in old.values()), (_total(old), _total(new))
    overdue = _OVERDUE * (1 if len(guarded) <= _MOST_CLASSES else 2)
    ratio = labels / sum(one.labels for one in new.values())
    for number in guarded:
        a, b = old[number], new.get(number, _NONE)
        surplus = _surplus(case, a.labels, b, ratio)
        b = b._replace(labels=b.labels - surplus, right=b.right - surplus)
        # A rare class has few labels, but that it is never predicted shows long before its recall does.
        is_absent = a.right and not b.predictions and a.predictions * predictions[1] >= overdue * predictions[0]
        is_lower = b.right * a.labels < a.right * b.labels
        # A class that the baseline hardly finds has no recall to lose, unless it has had no chance to.
        is_common = a.right >= _COMMON * labels or (
            a.labels < _OVERDUE and a.predictions >= _COMMON * predictions[0] and labels < _EARLY
        )
        may_lose = (is_lower or is_common) and may_lose_recall((a.right, a.labels), (b.right, b.labels), len(guarded))
        if case.records[0].found.enough and (is_absent or may_lose):
            positive = f"positive={classes.names[number]}"
            left_out = f"That leaves out {surplus:,} more that one busy unit may have sent it. " if surplus else ""
            is_grave = is_absent or (is_lower and b.right * a.labels <= RECALL_KEPT * a.right * b.labels)
            yield Doubt(
                "class_neglected",
                f"{case.name} {'neglects' if is_grave else 'may neglect'} the class {class_name(classes, number)}: "
                f"it finds {b.right:,} of {b.labels:,}, where {case.other} finds {a.right:,} of {a.labels:,}. "
                f"{left_out}More labels may clear that. If the class is what matters, run "
                f"{case.subject.setting(positive, 'metric=recall', 'guardrails=[precision]')}. If accuracy is, "
                f"run {case.subject.setting('metric=accuracy')}.",
                unbounded if is_grave else at_a_pass,
                case.names[1:],
                check="classes",
                is_quiet=not is_grave,
            )


def _surplus(case: Case, theirs: int, own: ClassCounts, ratio: float) -> int:
    """How many of the challenger's finds may be one unit's, such as a probe's, since the baseline has far fewer.

    Classes are counted by event. The baseline has `ratio` times as many labels in all.
    """
    surplus = own.labels - theirs / ratio if ratio else 0.0
    is_clear = surplus > own.labels / 4 and surplus > 4 * sqrt(own.labels + theirs / ratio**2)
    return min(round(surplus), own.right) if is_clear and case.subject.per_unit else 0


def could_hide_a_class(case: Case, most: int) -> bool:
    """Whether the worst labels for at most so many of the unlabelled predictions would lose a fifth of a recall."""
    if not case.classes or case.subject.options.metric:
        return False
    old, new, guarded = _guarded(case, case.classes)
    for number in guarded if len(guarded) <= _MOST_CLASSES else ():
        a, b = old[number], new.get(number, _NONE)
        found = min(most, a.predictions - a.labelled)
        missed = min(
            most, sum(one.predictions - one.labelled for n, one in new.items() if n not in (number, NO_ANSWER))
        )
        if missed and b.right * (a.labels + found) < RECALL_KEPT * (a.right + found) * (b.labels + missed):
            return True
    return False


def _guarded(case: Case, classes: Classes) -> tuple[Mapping[int, ClassCounts], Mapping[int, ClassCounts], list[int]]:
    """Each model's counts, and the classes that the baseline knows."""
    old, new = (classes.models.get(model, {}) for model in (case.baseline, case.model))
    known = sorted(old.keys() & classes.names.keys() - {NO_ANSWER})
    return old, new, known if len(known) > 1 else []


def _total(counts: Mapping[int, ClassCounts]) -> int:
    return sum(own.predictions for own in counts.values())
