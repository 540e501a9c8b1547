"""The warnings of a result: reasons not to take a figure at face value."""

from collections.abc import Iterator, Sequence
from itertools import chain

from betawatch.durations import format_duration, iso
from betawatch.experiments.classes import Classes
from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.labelling import Labelling
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import Tally
from betawatch.formats import listed, number
from betawatch.results.document import Caution
from betawatch.verdicts import bias
from betawatch.verdicts.judge import Judgement
from storage import counts
from storage.database import Connection
from storage.experiments import names, notices
from storage.experiments.names import NO_ANSWER, OTHER, OTHER_CLASS
from storage.ingestion.positions import Gap
from stream.events.values import shown
from stream.example import MODELS_ALL_PAIRED

_NOTICES = {
    notices.SEGMENTS_CONFLICT: "Models gave one example different values of the segment key {}; one holds for all.",
    notices.FIELD_UNUSABLE: "Values of {} could not be used and were left out; the rest of those events counted.",
    notices.TOO_MANY_METRICS: "The scores {} were left out, past `limits.metrics`.",
    notices.METRIC_UNDECLARED: "Counts for the metric {} went into accuracy too. Name it under `metrics`.",
    notices.POSITIVE_UNKNOWN: "Probabilities met labels other than 0 and 1, and wait until `positive` is set.",
}


def about_settings(subject: Subject, retention: float) -> Iterator[Caution]:
    yield from (Caution(*caution) for caution in subject.cautions)
    options = subject.options
    if subject.models and (unseen := [name for name in options.split or () if not subject.number(name)]):
        yield Caution("split_unseen", f"`split` names {listed(unseen)}, which sent no events; check the spelling.")
    if options.label_delay > retention:
        yield Caution(
            "label_delay_long",
            f"`label_delay` is {format_duration(options.label_delay)}, but predictions expire after "
            f"{format_duration(retention)}, so late labels are lost. Raise `retention.examples`.",
        )


def about_notices(found: Sequence[notices.Notice]) -> Iterator[Caution]:
    for code, sentence in _NOTICES.items():
        if own := [notice for notice in found if notice.code == code]:
            times = sum(notice.n for notice in own)
            yield Caution(code, f"{sentence.format(listed(notice.subject for notice in own))} Times seen: {times:,}.")


def about_metric(tally: Tally) -> Iterator[Caution]:
    subject, metric = tally.subject, tally.subject.metric
    name = shown(metric.name)
    if metric.unfit:
        yield Caution("metric_unusable", metric.unfit)
    elif clipped := sum(own.clipped for own in tally.by_event.values()):
        ends = " to ".join(map(number, sorted((metric.worst, metric.best))))
        yield Caution("values_clipped", f"Values of {name} outside {ends} count as its nearer end: {clipped:,}.")
    if metric.complete_from is not None and metric.complete_from > tally.span.start:
        since = iso(metric.complete_from)
        yield Caution("metric_incomplete", f"{name} is complete from {since}; earlier events could not be recounted.")
    if metric.name == subject.main and not metric.is_named:
        advice = 'If less is better, say so under `metrics`: better = "lower".'
        yield Caution(
            "metric_assumed", f"The only score, {name}, is taken as the metric, with higher as better. {advice}"
        )


def about_bias(labellings: Sequence[Labelling], classes: Classes | None) -> Iterator[Caution]:
    """The first reason of each kind, among the challengers that are in the running."""
    subject = labellings[0].tally.subject
    running = [model for model in subject.challengers if model not in subject.retired]
    selective = chain(
        (bias.uneven_coverage(own, model) for own in labellings for model in running),
        (
            bias.selective_labels(own, classes, model)
            for own in labellings
            for model in (subject.baseline or 0, *running)
        ),
    )
    neglected = (bias.neglected_class(subject, classes, model) for model in running)
    for code, reasons in (("labels_selective", selective), ("class_neglected", neglected)):
        if reason := next(filter(None, reasons), None):
            yield Caution(code, reason)


def about_counts(tally: Tally, pooled: Sequence[str], gaps: Sequence[Gap]) -> Iterator[Caution]:
    subject = tally.subject
    if subject.baseline == UNSEEN_MODEL:
        yield Caution(
            "baseline_unseen", f"The baseline {shown(subject.options.baseline)} has sent no events; check its spelling."
        )
    if len(subject.models) > MODELS_ALL_PAIRED:
        yield Caution(
            "pairs_limited",
            f"An example scored by more than {MODELS_ALL_PAIRED} models is paired only with the baseline of that time, "
            "so paired figures against another baseline leave it out.",
        )
    for key in pooled:
        what = f"values of the segment key {shown(key)}" if key else "classes"
        yield Caution("pooled_values", f"There are too many {what}; further ones count under {OTHER}.")
    if recent := [gap for gap in gaps if gap.created >= subject.experiment.created]:
        yield Caution("data_gap", f"Events may be missing. At {iso(recent[0].created)}: {recent[0].message}")


def about_verdicts(tally: Tally, judgements: Sequence[Judgement]) -> Iterator[Caution]:
    subject = tally.subject
    ready = {subject.models[one.contest.model]: one.contest for one in judgements if one.enough}
    apart = [name for name, one in ready.items() if one.design == "independent" and not one.evidence.weight()]
    if apart:
        yield Caution(
            "no_overlap", f"The baseline never ran at the same time as {listed(apart)}, so there can be no verdict."
        )
    if moved := [name for name, one in ready.items() if one.split_moved and name not in apart]:
        yield Caution(
            "split_moved",
            f"The share of traffic of {listed(moved)} has changed, so confidence, which pools all events, can mislead. "
            "The verdict compares like times with like.",
        )
    if unshared := [name for name, one in ready.items() if one.design == "paired" and not one.pair.n]:
        yield Caution("no_pairs", f"The design is paired, but the baseline shares no example with {listed(unshared)}.")
    baseline, tolerance, metric = tally.of(subject.baseline), tolerance_of(tally), subject.metric
    value = metric.value(baseline.mean)
    if ready and tolerance > min(abs(metric.best - value), abs(metric.worst - value)) / 4:
        what = "an accuracy" if metric.name == ACCURACY.name else f"a {shown(metric.name)}"
        yield Caution(
            "tolerance_large",
            f"The tolerance of {number(tolerance)} is large beside {what} of {number(value)}, so being within it says "
            "little. Set a smaller one, or `relative_tolerance`.",
        )


def about_classes(snapshot: Connection, tally: Tally) -> Iterator[Caution]:
    """A model that is never right may only be speaking other words than its labels."""
    experiment = tally.subject.experiment.id
    for model, own in tally.models.items():
        if own.successes or not own.failures or tally.subject.metric.source != ACCURACY.measure:
            continue
        cells = counts.confusion_counts(snapshot, experiment, model)
        labels, predictions = {label for label, _ in cells}, {prediction for _, prediction in cells} - {NO_ANSWER}
        if predictions and not (labels & predictions) - {OTHER_CLASS}:
            classes = names.class_names(snapshot, experiment)
            said, true = (listed(classes[number] for number in sorted(side)) for side in (predictions, labels))
            yield Caution(
                "classes_disjoint",
                f"The predictions of {shown(tally.subject.models[model])} ({said}) share no class with their labels "
                f"({true}), so every one counts as wrong. Send both in the same terms.",
            )
