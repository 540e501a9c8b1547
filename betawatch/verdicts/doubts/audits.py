"""Whether the judge that scores the answers overrates one model, going by the answers that people checked."""

from collections.abc import Iterator
from math import log, sqrt

from betawatch.experiments.metrics import ACCURACY
from betawatch.formats import points
from betawatch.stats import estimates
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.doubt import Doubt, Sway

_UNAUDITED = estimates.Estimate(0.0, 0.0)
_SIGN = 1.0  # standard errors
_LARGE = 0.08  # a favour that must be ruled out before a pass


def of_case(case: Case) -> Iterator[Doubt]:
    contest, lenient, is_faulted = case.records[0].found.contest, [], False
    for model in (case.baseline, case.model):
        own, judged = case.audits.get(model), contest.settled.answers(model)
        if own is None or not own.audits.any() or not judged.scored:
            lenient.append(_UNAUDITED)
            continue
        lenient.append(estimates.leniency(estimates.audited(*own.audits.T), (judged.successes, judged.failures)))
        is_faulted |= bool(own.audits[0, 1] or own.audits[1, 0])
    if not is_faulted:
        return
    old, new = lenient
    favour, error = new.mean - old.mean, sqrt(old.variance + new.variance)
    is_shown = abs(favour) > contest.margin and estimates.log_favour(old, new) >= -log(case.subject.options.alpha)
    # A pass cannot be taken back, so a sign of favour for the challenger is enough to put it off.
    if not is_shown and favour + 2 * error < _LARGE and favour < max(contest.margin, _SIGN * error):
        return
    favoured, other = (case.name, case.other) if favour > 0 or not is_shown else (case.other, case.name)

    def sway(case: Case, record: Record) -> Sway:
        # In a segment, the judge may pass the more errors, the more of them it fails.
        errors = max(1.0, (1 - record.found.contest.merits[1]) / max(1e-3, 1 - contest.merits[1]))
        return Sway(max(0.0, favour + 2 * error) * errors, max(0.0, 2 * error - favour) if is_shown else 0.0)

    afresh = f"Mend the judge, and run {case.subject.command('restore', case.names[1])} to judge only later answers"
    advice = afresh if is_shown else "Audit more answers of both"
    yield Doubt(
        "judge_biased",
        f"The judge {'favours' if is_shown else 'may favour'} {favoured} over {other}: it differs from the people "
        f"who checked it by {points(new.mean)} points for {case.name}, and by {points(old.mean)} for {case.other}. "
        f"{advice}. To trust it all the same, run {case.subject.accepting('judge_biased')}.",
        sway,
        case.names[1:],
        (ACCURACY.name,),
        cause="judged",
        is_quiet=not is_shown,
    )
