"""The plain `confidence` has crossed a threshold. Watched constantly it gives false alarms, so it is opt-in."""

from collections.abc import Iterator
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target, compared
from betawatch.formats import probability
from betawatch.results.bases import read_bases
from betawatch.results.posteriors import confidences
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
    contests = [found.contest for _, found, _ in cases]
    bases = [
        own[one.model]
        for one, own in zip(contests, read_bases(look.snapshot, [one.settled for one in contests]), strict=True)
    ]
    plain, leading = confidences([one.independent for one in bases]), confidences([one.leading for one in bases])
    for (target, found, threshold), confidence, by_design in zip(cases, plain, leading, strict=True):
        # 0 at even odds and 1 at the threshold, on whichever side that lies.
        progress = (confidence - 0.5) / (threshold - 0.5)
        is_contradicted = (confidence - 0.5) * (by_design - 0.5) < 0  # by the shared examples
        if progress >= (0 if target in firing else 1) and not is_contradicted:
            yield Finding(target, partial(_account, target, found, confidence, threshold))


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
