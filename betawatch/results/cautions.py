"""The warnings of a result: reasons not to take a figure at face value."""

from collections.abc import Iterator, Sequence

from betawatch.durations import iso
from betawatch.experiments.subjects import UNSEEN_MODEL
from betawatch.experiments.tallies import Tally
from betawatch.formats import listed
from betawatch.results.document import Caution
from betawatch.stats.evidence import Matched
from betawatch.verdicts.judge import Judgement
from storage import counts, names
from storage.database import Connection
from storage.names import NO_ANSWER, OTHER, OTHER_CLASS
from storage.positions import Gap
from stream.example import MODELS_ALL_PAIRED
from stream.values import shown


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
    apart = [name for name, one in ready.items() if isinstance(one.evidence, Matched) and not one.evidence.h]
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
    if unshared := [name for name, one in ready.items() if one.design == "paired" and not one.pair.total]:
        yield Caution("no_pairs", f"The design is paired, but the baseline shares no example with {listed(unshared)}.")
    baseline, tolerance = tally.of(subject.baseline), subject.options.tolerance
    if ready and tolerance > min(baseline.successes, baseline.failures) / baseline.scored / 4:
        yield Caution(
            "tolerance_large",
            f"The tolerance of {tolerance:g} is large beside an accuracy of "
            f"{baseline.successes / baseline.scored:.4g}, so 'equivalent' and 'non_inferior' say little; "
            "set a smaller one.",
        )


def about_classes(snapshot: Connection, tally: Tally) -> Iterator[Caution]:
    """A model that is never right may only be speaking other words than its labels."""
    experiment = tally.subject.experiment.id
    for model, own in tally.models.items():
        if own.successes or not own.failures:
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
