"""Each model's predictions and labels by class, without the excluded periods."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from betawatch.experiments.tallies import Tally, read_overall
from storage.aggregates.buckets import OVERALL
from storage.database import Connection
from storage.experiments import names
from stream.aggregation.statistics.confusions import ClassCounts, class_counts


class Classes(NamedTuple):
    names: Mapping[int, str]
    models: Mapping[int, Mapping[int, ClassCounts]]


def read_classes(snapshot: Connection, tallies: Sequence[Tally]) -> list[Classes | None]:
    """For each tally, over its span and all segments. None where no event there has a class."""
    wanted = [(tally.subject.experiment.id, tally.subject.kept(OVERALL, tally.span)) for tally in tallies]
    counted = read_overall(snapshot, class_counts, wanted)
    having = {experiment for (experiment, _), own in zip(wanted, counted, strict=True) if own}
    named = names.read_names(snapshot, having, names.CLASS) if having else {}
    found: list[Classes | None] = []
    for (experiment, _), own in zip(wanted, counted, strict=True):
        models: dict[int, dict[int, ClassCounts]] = {}
        for (model, number), (predictions, labels, labelled, right) in own.items():
            # An upgrade knows the labelled ones of a day only roughly, where they had no ids.
            models.setdefault(model, {})[number] = ClassCounts(max(predictions, labelled), labels, labelled, right)
        found.append(Classes({name.number: name.value for name in named[experiment]}, models) if models else None)
    return found
