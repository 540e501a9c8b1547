"""Accuracy before the labels come, and a judge's rate as people would put it. No I/O. No verdict rests on these."""

from collections.abc import Mapping, Sequence

import numpy as np

from betawatch.client.result import Audit, CalibrationBin, Estimate, Estimated, Method, ModelResult
from betawatch.experiments.bins import Binned
from betawatch.experiments.tallies import Tally
from betawatch.formats import percent
from betawatch.stats import estimates
from betawatch.stats.arrays import Values, rows_of
from stream.aggregation.statistics.calibration import CERTAINTY_BINS

CAVEATS: Mapping[Method, str] = {
    "certainty": "It cannot see accuracy fall while the model stays as sure of itself.",
    "audit": "It holds only if the checked examples were drawn at random within each of the judge's verdicts.",
}
_FEW_LABELS = 100


def method_of(own: Binned) -> Method:
    return "audit" if own.audits.any() else "certainty"


def estimated(own: Binned, examples: Values, level: float) -> list[Estimate | None]:
    """For each row of `examples`: under an audit the judge's two counts, and else pending predictions by bin."""
    method, sizes = method_of(own), examples.sum(axis=1)
    if method == "audit":
        found = estimates.from_audit(estimates.audited(*own.audits.T), examples[sizes > 0])
    else:
        found = estimates.from_certainty(estimates.calibrated(*own.labelled.T), examples[sizes > 0])
    rows = iter(rows_of(found.mean, *found.interval(level)) if sizes.any() else ())
    return [Estimate((row := next(rows))[0], row[1:], method, round(size)) if size else None for size in sizes.tolist()]


def add_estimates(models: Mapping[str, ModelResult], tally: Tally, binned: Mapping[int, Binned]) -> None:
    level = tally.subject.options.level
    for model, own in binned.items():
        result, judged = models[tally.subject.models[model]], _judged(tally, model)
        result.calibration = _calibration(own)
        if own.audits.any() and any(judged):
            agreed = estimates.agreement(estimates.audited(*own.audits.T), judged)
            passed, failed = own.audits.tolist()
            result.audit = Audit(passed[0], passed[1], failed[0], failed[1], agreed.mean, agreed.interval(level))
        [found] = estimated(own, np.array([judged if method_of(own) == "audit" else own.pending]), level)
        if found:
            result.estimated = _explained(found, own, result.audit, level)


def _judged(tally: Tally, model: int) -> Sequence[int]:
    return tally.answers(model).successes, tally.answers(model).failures


def _calibration(own: Binned) -> list[CalibrationBin]:
    return [
        CalibrationBin((number / CERTAINTY_BINS, (number + 1) / CERTAINTY_BINS), right, wrong, pending)
        for number, (right, wrong, pending) in enumerate(rows_of(*own.labelled.T, own.pending))
        if right or wrong or pending
    ]


def _explained(found: Estimate, own: Binned, audit: Audit | None, level: float) -> Estimated:
    low, high = map(percent, found.interval)
    figure = f"{percent(found.value)} ({level * 100:g}% interval {low} to {high})"
    labels, caveat = int((own.audits if audit else own.labelled).sum()), CAVEATS[found.method]
    if audit:
        headline = (
            f"People would put accuracy at about {figure}, going by the {labels:,} that they checked. "
            f"They would confirm {percent(audit.agreement)} of the judge's {found.count:,} verdicts."
        )
    else:
        headline = f"Going by certainty, accuracy is about {figure} on the {found.count:,} still pending."
        if labels < _FEW_LABELS:
            caveat += f" With settled labels for only {labels}, it largely takes the model at its word."
    return Estimated(found.value, found.interval, found.method, found.count, labels, headline, caveat)
