"""The baseline's predecessors, and what has been lost on the way from them to it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.decided import PROMOTIONS_KEPT
from betawatch.experiments.series import NO_ROWS, Rows, align
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import Tally
from betawatch.stats import ratchet
from betawatch.stats.blocks import Blocks
from betawatch.stats.evidence import Matched
from storage.aggregates.buckets import HOUR


def lineage(subject: Subject, hours: Mapping[int, Rows]) -> Iterator[int]:
    """The baseline, then the model that it replaced, and so on.

    A pipeline may name each baseline only in its question. A model then replaced the one that had served longest when
    it began, if that has stopped since.
    """
    recorded = dict(pairwise(map(subject.number, reversed(subject.decided.baselines))))
    model, seen = subject.baseline, set[int]()
    while model and model not in seen and len(seen) <= PROMOTIONS_KEPT:
        yield model
        seen.add(model)
        if model in recorded or not len(own := hours.get(model, NO_ROWS)):
            model = recorded.get(model)
            continue
        earlier = {
            other: rows[0, 0]
            for other, rows in hours.items()
            if len(rows)
            and rows[0, 0] < own[0, 0] <= rows[-1, 0]
            and (rows[-1, 0] < own[-1, 0] or other in subject.retired)
        }
        model = min(earlier, key=earlier.__getitem__, default=None)


def with_predecessors(subject: Subject) -> Subject:
    """With the latest models among those that are read, and those recorded as baselines."""
    if subject.only is None:
        return subject
    recorded = filter(None, map(subject.number, subject.decided.baselines))
    return replace(subject, only=subject.only.union(recorded, sorted(subject.models)[-2 * PROMOTIONS_KEPT :]))


def debt_of(tally: Tally, hours: Mapping[int, Rows], challenger: int | None = None) -> float:
    """How much of the tally's metric, in merit, the latest promotions are shown to have lost together."""
    subject, losses = tally.subject, []
    if "ratchet" in subject.options.accept:
        return 0.0
    margin = tolerance_of(tally) / abs(subject.metric.slope())
    for new, old in pairwise(lineage(subject, hours)):
        if subject.models[new] == subject.decided.forgiven or old == challenger:
            break
        s, h, v, _ = loss = _gain(replace(tally, subject=replace(subject, baseline=old)), hours, new).swapped().parts()
        if s - 2 * np.sqrt(v) > margin * h:  # the gate would not have passed that, so someone chose it
            break
        losses += [loss] if h else []
    return ratchet.debt(Matched(*np.reshape(losses, (-1, 4)).T))


def _gain(tally: Tally, hours: Mapping[int, Rows], model: int) -> Matched:
    if tally.design(model) == "paired" and not tally.subject.metric.ratio:
        pair = tally.pair(model)
        return Matched(pair.difference, pair.n, pair.squares, pair.cubes)
    return (
        Blocks()
        .extend(*align(hours.get(tally.subject.baseline or 0, NO_ROWS), hours.get(model, NO_ROWS)), HOUR)
        .matched
    )
