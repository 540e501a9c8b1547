"""Each model's predictions and labels by class, without the excluded periods."""

from collections.abc import Mapping, Sequence
from functools import reduce
from operator import sub
from typing import NamedTuple

from betawatch.experiments.decided import without_span
from betawatch.experiments.tallies import Tally, read_overall
from storage.aggregates.buckets import OVERALL, Span
from storage.classes import ClassCounts, class_counts, class_counts_within
from storage.database import Connection
from storage.experiments import names


class Classes(NamedTuple):
    names: Mapping[int, str]
    models: Mapping[int, Mapping[int, ClassCounts]]


def read_classes(snapshot: Connection, tallies: Sequence[Tally]) -> list[Classes | None]:
    """For each tally, over its span and all segments. None where no event there has a class.

    What lies outside is taken from the counts of all time, since what release 0.2.0 left without a stored example is
    known for all time only.
    """
    ids = [tally.subject.experiment.id for tally in tallies]
    ever = class_counts(snapshot, set(ids))
    named = names.read_names(snapshot, list(ever), names.CLASS) if ever else {}
    wanted = [(one, _outside(tally) if one in ever else []) for one, tally in zip(ids, tallies, strict=True)]
    found: list[Classes | None] = []
    for experiment, outside in zip(ids, read_overall(snapshot, class_counts_within, wanted), strict=True):
        models: dict[int, dict[int, ClassCounts]] = {}
        for model, classes in ever.get(experiment, {}).items():
            for number, own in classes.items():
                if any(left := ClassCounts(*map(sub, own, outside.get((model, number), (0, 0, 0, 0))))):
                    models.setdefault(model, {})[number] = left
        found.append(Classes({name.number: name.value for name in named[experiment]}, models) if models else None)
    return found


def _outside(tally: Tally) -> list[Span]:
    return reduce(without_span, tally.subject.kept(OVERALL, tally.span), [Span()])
