"""The gate: it passes only if every check does, and every doubt is a check. Any check that fails, fails it."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from betawatch.client.gate import Check, GateDecision
from betawatch.experiments.advice import remedies_in
from betawatch.settings.doubts import HARMLESS
from betawatch.verdicts.case import Case
from betawatch.verdicts.checks import course, coverage, duration, metrics, ratchet, recent, retired, segments
from betawatch.verdicts.doubt import Doubt, Weighed
from betawatch.verdicts.doubts import weighed

# Where several wait, the first gives the gate its reason: what needs a person comes before what needs only time.
_BEFORE_DOUBTS = retired, coverage
_AFTER_DOUBTS = metrics, ratchet, segments, duration, recent, course
_WITHOUT_DOUBT = {
    "coverage": "Outcomes are not shown to go missing unevenly.",
    "selection": "Labels are not shown to depend on the predictions.",
    "classes": "No class is seen to be neglected, or a metric is named.",
}


def decide(case: Case, given: Sequence[Doubt] = ()) -> GateDecision:
    """`given` are doubts that the caller knows of."""
    doubts = weighed(case, given)
    checks = [
        *(check for module in _BEFORE_DOUBTS for check in module.check(case, doubts)),
        *_of_doubts(case, doubts),
        *(check for module in _AFTER_DOUBTS for check in module.check(case, doubts)),
        *(Check(name, "pass", reason) for name, reason in _WITHOUT_DOUBT.items()),
    ]
    every = list({name: _gravest(one for one in checks if one.name == name) for name in _names(checks)}.values())
    if any(one.name.startswith("segment:") and one.decision != "pass" for one in every):
        every = [one for one in every if (one.name, one.decision) != ("segments", "pass")]
    every = [replace(one, remedies=remedies_in(one.reason, case.subject.experiment.name)) for one in every]
    telling = _gravest(every)
    return GateDecision(telling.decision, telling.reason, sorted(every, key=lambda one: one.name != metrics.MAIN))


def concern(case: Case) -> str | None:
    """Why a promoted model is still to be watched: a sign of harm, or of harm that would go unseen.

    The gate also waits for what more outcomes would rule out. A small holdback may never give so many.
    """
    doubts = weighed(case)
    checks = (one for module in (recent, course) for one in module.check(case, doubts) if one.name != "outage")
    reasons = [
        *(one.reason for one in checks if one.decision == "wait"),
        *(metrics.silence(case, record) for record in case.records),
        *(doubt.message for doubt, _, holds in doubts if holds and not doubt.is_quiet),
    ]
    return next(filter(None, reasons), None)


def _of_doubts(case: Case, doubts: Sequence[Weighed]) -> Iterator[Check]:
    for doubt, _, holds in doubts:
        if holds:
            yield Check(doubt.name, "wait", doubt.message)
        elif doubt.is_accepted(case.subject.options.accept):
            yield Check(doubt.name, "pass", f"Accepted: {doubt.message}")
        elif doubt.code not in HARMLESS and not doubt.is_quiet:
            yield Check(doubt.name, "pass", f"This does not change the answer as it stands: {doubt.message}")


def _names(checks: Iterable[Check]) -> Iterable[str]:
    return dict.fromkeys(one.name for one in checks)


def _gravest(checks: Iterable[Check]) -> Check:
    return min(
        checks,
        key=lambda one: (
            one.decision != "fail",
            one.decision != "wait",
            one.decision == "pass" and one.name != metrics.MAIN,
        ),
    )
