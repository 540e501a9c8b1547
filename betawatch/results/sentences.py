"""A result in words, for the terminal, the log and the dashboard."""

from betawatch.formats import points, printable, probability
from betawatch.results.document import Comparison, Result


def headline(comparison: Comparison, level: float = 0.95) -> str:
    """What one look at the counts says, told from the side of the model that leads."""
    figures = comparison.leading
    first, second = comparison.challenger, comparison.baseline
    chance, (low, high) = figures.confidence, figures.difference.interval
    if chance < 0.5:
        first, second, chance, low, high = second, first, 1 - chance, -high, -low
    claim = f"{first} is better than {second} with probability {probability(chance)}"
    if round(chance, 4) == 0.5:
        claim = f"{first} and {second} are equally likely to be the better one"
    between = f"{points(low)} and {points(high)} percentage points"
    return f"{claim}; the difference is most likely between {between} ({level * 100:g}% interval)."


def verdict_sentence(comparison: Comparison, tolerance: float) -> str | None:
    """What can be relied on even when watching constantly. None in a sliding window."""
    challenger, baseline, evidence = comparison.challenger, comparison.baseline, comparison.evidence
    within = f"{tolerance * 100:g} point{'' if tolerance == 0.01 else 's'}"
    if evidence is None:
        return None
    if comparison.verdict == "insufficient_data":
        return f"No verdict yet: {challenger} or {baseline} has too few scored events."
    if comparison.verdict == "equivalent":
        return f"Verdict: {challenger} and {baseline} are equivalent, to within {within}."
    if comparison.verdict == "better":
        return f"Verdict: {challenger} is better than {baseline}."
    if comparison.verdict == "worse":
        slightly = f", but by no more than {within}" if comparison.non_inferior else ""
        return f"Verdict: {challenger} is worse than {baseline}{slightly}."
    shown = f"{challenger} is shown to be no more than {within} worse, and " if comparison.non_inferior else ""
    more = f" (roughly {float(f'{evidence.labels_needed:.2g}'):,.0f} more labels)" if evidence.labels_needed else ""
    return f"No verdict yet: {shown}the evidence is {int(evidence.progress * 100)}% of the way{more}."


def log_line(result: Result, most: int = 4) -> str:
    """
    >>> fields = {"experiment": "e", "window": "all", "revision": 3, "models": {}, "comparisons": []}
    >>> log_line(Result(**dict.fromkeys(Result.__struct_fields__) | fields))
    'e [all] revision 3: no predictions yet'
    """
    models = [f"{name} {own.successes:,}/{own.successes + own.failures:,}" for name, own in result.models.items()]
    parts = [", ".join(models[: most + 1]) or "no predictions yet"]
    for one in result.comparisons[:most]:
        paired = " paired" if one.leading is not one else ""
        verdict = f", {one.verdict}" if one.verdict else ""
        parts.append(
            f"confidence {one.challenger} > {one.baseline}: {probability(one.leading.confidence)}{paired}{verdict}"
        )
    if len(result.comparisons) > most:
        parts.append(f"and {len(result.comparisons) - most} more")
    return printable(f"{result.experiment} [{result.window}] revision {result.revision}: {'; '.join(parts)}")
