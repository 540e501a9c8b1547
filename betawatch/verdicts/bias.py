"""What the counts themselves show to be wrong with the evidence. Results warn of it, and the gate waits for it."""

from collections.abc import Mapping
from math import log

import numpy as np

from betawatch.experiments.classes import Classes
from betawatch.experiments.labelling import Labelling
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.formats import percent
from betawatch.stats.missing import (
    LOG_SUSPICIOUS,
    LOG_THRESHOLD,
    log_challenger_lacks,
    log_labels_selective,
    log_recall_lower,
)
from storage.classes import ClassCounts
from storage.experiments.names import NO_ANSWER
from stream.events.values import shown

_MOST_CLASSES, _RECALL_GAP, _LOG_NEGLECTED = 20, 0.2, log(20)
_OVERDUE = 10  # predictions of a class that a challenger should have made, going by the baseline


def uneven_coverage(labelling: Labelling, challenger: int, *, about_to_pass: bool = False) -> str | None:
    """A pass cannot be taken back, so a strong sign that the challenger lacks outcomes is enough to put it off."""
    subject, coverage = labelling.tally.subject, labelling.coverages.get(challenger)
    if subject.options.allow_selective_labels or not coverage:
        return None
    is_suspicious = about_to_pass and labelling.log_gap(coverage, log_challenger_lacks) >= LOG_SUSPICIOUS
    if not is_suspicious and labelling.log_gap(coverage) < LOG_THRESHOLD:
        return None
    name, other = (shown(subject.models[model or UNSEEN_MODEL]) for model in (challenger, subject.baseline))
    what = "an outcome" if labelling.is_of_labels else f"a value of {shown(subject.metric.name)}"
    advice = "Send the missing ones, and send failed calls with `error`"
    if labelling.is_of_labels:
        advice += "; or set `label_delay` if they are only late, or `default_label` if no label means one class"
    return (
        f"{percent(1 - coverage.challenger)} of the answers of {name} lack {what}, against "
        f"{percent(1 - coverage.baseline)} of those of {other}, so the rest may be no fair sample. {advice}. "
        "If the gap is harmless, set `allow_selective_labels`."
    )


def selective_labels(labelling: Labelling, classes: Classes | None, model: int) -> str | None:
    subject, own = labelling.tally.subject, labelling.tally.answers(model)
    # Labels of one class may come sooner. That is harmless once `label_delay` has let the others catch up.
    is_complete = own.pending + own.expired <= own.answered / 100
    if subject.options.allow_selective_labels or not labelling.is_of_labels or not classes or is_complete:
        return None
    # A failed call needs no label to be wrong.
    counts = {number: one for number, one in classes.models.get(model, {}).items() if number != NO_ANSWER}
    if not counts:
        return None
    predictions, _, labelled, _ = np.array(list(counts.values())).T
    evidence = log_labels_selective(predictions, labelled / labelling.cluster)
    if evidence.max() < LOG_THRESHOLD:
        return None
    shares = labelled / np.maximum(predictions, 1)
    i = int(np.where(evidence >= LOG_THRESHOLD, shares, -1).argmax())
    elsewhere = (labelled.sum() - labelled[i]) / max(1, predictions.sum() - predictions[i])
    advice = "Label a random sample, or set `default_label` with `label_delay` if no label means one class"
    if subject.options.default_label and own.pending:
        advice = "Default labels are due: a running service gives them, or `betawatch db recount`"
    return (
        f"A label comes for {percent(shares[i])} of what {shown(subject.models[model])} calls "
        f"{_name(classes, list(counts)[i])}, and for {percent(elsewhere)} of the rest, so the labelled examples are "
        f"no fair sample. {advice}. If this is harmless, set `allow_selective_labels`."
    )


def neglected_class(subject: Subject, classes: Classes | None, challenger: int) -> str | None:
    """Accuracy hardly notices a rare class, so it may stand for quality only where someone has said that it does."""
    if subject.options.metric or not classes:
        return None
    old, new = (classes.models.get(model or UNSEEN_MODEL, {}) for model in (subject.baseline, challenger))
    labelled = {number for own in (old, new) for number, one in own.items() if one.labels}
    if len(labelled) > _MOST_CLASSES:
        return None
    for number in sorted(labelled & old.keys() & classes.names.keys()):
        a, b = old[number], new.get(number, ClassCounts(0, 0, 0, 0))
        if a.right <= _RECALL_GAP * a.labels:
            continue
        # A rare class has few labels, but that it is never predicted shows long before its recall does.
        is_absent = not b.predictions and a.predictions * _predictions(new) >= _OVERDUE * _predictions(old)
        tables = (a.right, a.labels - a.right), (b.right, b.labels - b.right)
        if is_absent or log_recall_lower(*tables, by=_RECALL_GAP) >= _LOG_NEGLECTED:
            name, other = (shown(subject.models[model or UNSEEN_MODEL]) for model in (challenger, subject.baseline))
            return (
                f"{name} neglects the class {_name(classes, number)}: it finds {b.right:,} of {b.labels:,}, where "
                f"{other} finds {a.right:,} of {a.labels:,}. Say what matters: set `positive` with `metric = "
                '"recall"` or `"cost"`, or `metric = "accuracy"` if accuracy is the question.'
            )
    return None


def _predictions(counts: Mapping[int, ClassCounts]) -> int:
    return sum(own.predictions for own in counts.values())


def _name(classes: Classes, number: int) -> str:
    return shown(classes.names[number]) if number in classes.names else "another class"
