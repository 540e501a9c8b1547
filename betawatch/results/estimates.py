"""Accuracy before the labels come, and a judge's rate as people would put it. No I/O. No verdict rests on these."""

from collections.abc import Iterator, Mapping, Sequence
from math import log

import numpy as np

from betawatch.experiments.bins import Binned
from betawatch.experiments.tallies import Tally
from betawatch.formats import percent, points
from betawatch.results.document import Audit, CalibrationBin, Caution, Estimate, Estimated, Method, ModelResult
from betawatch.stats import estimates
from betawatch.stats.arrays import Values, rows_of
from storage.bins import CERTAINTY_BINS
from stream.events.values import shown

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


def about_judge(tally: Tally, binned: Mapping[int, Binned]) -> Iterator[Caution]:
    """Whether the judge overrates the baseline or a challenger by more than the other."""
    subject = tally.subject
    lenient = {
        model: estimates.leniency(estimates.audited(*own.audits.T), judged)
        for model, own in binned.items()
        if own.audits.any() and any(judged := _judged(tally, model))
    }
    if subject.baseline not in lenient:
        return
    for pair in ((model, subject.baseline) for model in subject.challengers if model in lenient):
        less, more = sorted(pair, key=lambda model: lenient[model].mean)
        is_shown = estimates.log_favour(lenient[less], lenient[more]) >= log((len(lenient) - 1) / subject.options.alpha)
        if is_shown and lenient[more].mean - lenient[less].mean > subject.options.tolerance:
            favoured, other = shown(subject.models[more]), shown(subject.models[less])
            yield Caution(
                "judge_biased",
                f"The judge favours {favoured} over {other}: its rate less that of the people who checked it is "
                f"{points(lenient[more].mean)} points for {favoured} and {points(lenient[less].mean)} for {other}. "
                "The verdict rests on the judge alone, so mend the judge before acting on it.",
            )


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
