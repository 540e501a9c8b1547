"""The gate on files: the service's checks, and one for what reading them skipped, merged or assumed."""

from collections.abc import Sequence

from betawatch.errors import BadInput
from betawatch.formats import listed
from betawatch.results.document import Result
from betawatch.settings.experiment import ExperimentOptions
from betawatch.verdicts.case import Check
from betawatch.verdicts.gate import GateDecision, gate_of
from stream.sources.files.options import Caveat


def sides(models: Sequence[str], baseline: str | None, challenger: str | None) -> tuple[str | None, str]:
    """Of two models, naming one is enough."""
    others = [name for name in models if name not in (baseline, challenger)]
    if challenger is not None:
        return baseline or (others[0] if len(others) == 1 else None), challenger
    if baseline is None or len(others) != 1:
        raise BadInput(f"--gate needs --challenger MODEL; the files hold {listed(models)}")
    return baseline, others[0]


def with_reading(
    gate: GateDecision,
    result: Result,
    options: ExperimentOptions,
    challenger: str,
    require: str,
    caveats: Sequence[Caveat],
) -> GateDecision:
    """A pass must stand even if every doubtful outcome were the other way."""
    if not gate.checks:
        return gate
    check = Check("reading", "pass", "Nothing that was merged or assumed could change a pass.")
    for name, figures in result.metrics.items():
        doubts = [own for own in caveats if own.understated != challenger and own.metric in (None, name)]
        one = next((own for own in figures.comparisons if own.challenger == challenger), None)
        rows = sum(own.rows for own in doubts)
        if not rows or gate.decision != "pass" or figures.role == "shown" or not one or not one.evidence:
            continue
        low, high = one.evidence.interval
        lead = low if figures.better == "higher" else -high
        needed = 0 if require == "better" and figures.role == "main" else -figures.tolerance
        worst, best = (options.metrics[name].range if name in options.metrics else None) or (0, 1)
        fewest = min(figures.models[model].count for model in (one.baseline, challenger))
        if lead - (best - worst) * rows / max(1, fewest) <= needed:
            reason = max(doubts, key=lambda own: own.rows).message
            check = Check("reading", "wait", f"How the files were read could change the decision. {reason}.")
    return gate_of([*gate.checks, check])
