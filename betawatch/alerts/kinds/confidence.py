"""The plain `confidence` has crossed a threshold. Watched constantly it gives false alarms, so it is opt-in."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, compared
from betawatch.formats import probability
from betawatch.results.posteriors import independent_case
from betawatch.stats.independent import prob_greater
from betawatch.verdicts.judge import Judgement
from stream.events.values import shown


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    cases = [
        (target, found, limit)
        for target, found in look.judgements.items()
        if not target.about and (limit := found.contest.subject.options.alerts.confidence)
    ]
    if not cases:
        return
    confidences = np.asarray(prob_greater(*np.array([_shapes(found) for _, found, _ in cases]).T)).tolist()
    for (target, found, threshold), confidence in zip(cases, confidences, strict=True):
        # 0 at even odds and 1 at the threshold, on whichever side that lies.
        progress = (confidence - 0.5) / (threshold - 0.5)
        if progress >= (0 if target in firing else 1):
            yield Finding(target, partial(_account, target, found, confidence, threshold))


def _shapes(found: Judgement) -> tuple[float, ...]:
    return independent_case(found.contest.subject, found.contest.baseline, found.contest.challenger).shapes


def _account(target: Target, found: Judgement, confidence: float, threshold: float) -> Account:
    return compared(
        found,
        f"The confidence that {shown(target.model)} beats {shown(target.baseline)} is "
        f"{probability(confidence)}, past the threshold of {threshold:g}",
        confidence=confidence,
        threshold=threshold,
    )


KIND = Kind(
    check, {Scope.TOTALS}, "The confidence is back across 0.5, or has no threshold any more.", is_on_a_metric=True
)
