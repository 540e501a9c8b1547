"""Whether two models made the same prediction, and whether those examples got a label."""

from collections.abc import Sequence
from typing import NamedTuple

from betawatch.experiments.subjects import UNSEEN_MODEL
from betawatch.experiments.tallies import Tally, read_overall
from storage.aggregates.buckets import OVERALL
from storage.database import Connection
from stream.aggregation.statistics.agreement import agreement_counts


class Agreement(NamedTuple):
    """The examples for which both models made a prediction. One is labelled once both have an outcome."""

    same_labelled: int = 0
    same_unlabelled: int = 0
    differing_labelled: int = 0
    differing_unlabelled: int = 0


def read_agreements(snapshot: Connection, tallies: Sequence[Tally]) -> list[dict[int, Agreement]]:
    """For each tally, by challenger, over all segments. One that shares no prediction with the baseline is absent."""
    wanted = [(tally.subject.experiment.id, tally.subject.kept(OVERALL, tally.span)) for tally in tallies]
    found = []
    for tally, pairs in zip(tallies, read_overall(snapshot, agreement_counts, wanted), strict=True):
        baseline = tally.subject.baseline or UNSEEN_MODEL
        keys = {model: (min(baseline, model), max(baseline, model)) for model in tally.subject.challengers}
        found.append({model: Agreement(*pairs[key]) for model, key in keys.items() if any(pairs.get(key, ()))})
    return found
