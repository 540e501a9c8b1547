"""A result in words, for the terminal, the log and the dashboard."""

from betawatch.experiments.metrics import ACCURACY, Metric
from betawatch.formats import number, percent, points, printable, probability, roughly
from betawatch.results.document import Comparison, MetricResult, Result

_NEWS = {"worse": 3, "better": 2, "equivalent": 1}


def add_sentences(figures: MetricResult, metric: Metric, level: float) -> None:
    for one in figures.comparisons:
        lacking = [name for name in (one.baseline, one.challenger) if not figures.models[name].count]
        why = metric.unfit or (lacking and f"{lacking[0]} has no scored events here.")
        if why:
            one.headline = f"{one.challenger} cannot be compared with {one.baseline}: {why}"
        else:
            one.headline, one.conclusion = _headline(one, metric, level), _conclusion(one, metric, figures.tolerance)


def summary(result: Result, metric: Metric) -> str:
    """The most important thing that is known, in one sentence. A guardrail that has failed comes first."""
    retired = {name for name, own in result.models.items() if own.retired}

    def weight(one: Comparison) -> tuple[bool, bool, int, bool, float]:
        news, lean = _NEWS.get(one.verdict or "", 0), abs(one.leading.confidence - 0.5)
        return one.challenger not in retired, bool(one.materially_worse), news, one.verdict == "undecided", lean

    figures = result.metrics[result.metric]
    scored = {name: own for name, own in figures.models.items() if own.count}
    guarded = (one for own in result.metrics.values() if own.role == "guardrail" for one in own.comparisons)
    telling = [one for one in guarded if one.materially_worse]
    telling += [one for one in result.comparisons if {one.baseline, one.challenger} <= scored.keys()]
    if comparison := max(telling, key=weight, default=None):
        return (comparison.conclusion if comparison.verdict in _NEWS else None) or comparison.headline
    if metric.unfit:
        return metric.unfit
    if not scored:
        waiting = max((own.pending for own in result.models.values()), default=0)
        return f"Nothing is scored yet; predictions waiting for a label: {waiting:,}."
    if len(scored) > 1:
        return f"The baseline {result.baseline} has no scored events, so there is no comparison."
    [(name, own)] = scored.items()
    if metric.name == ACCURACY.name:
        right = result.models[name].successes
        return f"{name} is right on {right:,} of {own.count:,} ({percent(right / own.count)})."
    return f"{name} has a {metric.name} of {metric.show(own.value)}, over {own.count:,} events."


def _on(metric: Metric) -> str:
    return "" if metric.name == ACCURACY.name else f" on {metric.name}"


def _headline(comparison: Comparison, metric: Metric, level: float) -> str:
    """What one look at the counts says, told from the side of the model that leads."""
    figures = comparison.leading
    first, second = comparison.challenger, comparison.baseline
    chance, (low, high) = figures.confidence, figures.difference.interval
    if chance < 0.5:
        first, second, chance, low, high = second, first, 1 - chance, -high, -low
    claim = f"{first} is better than {second}{_on(metric)} with probability {probability(chance)}"
    if round(chance, 4) == 0.5:
        claim = f"{first} and {second} are equally likely to be the better one{_on(metric)}"
    between = f"{metric.show_change(low)} and {metric.show_change(high)}"
    if metric.is_share:
        between = f"{points(low)} and {points(high)} percentage points"
    return f"{claim}; the difference is most likely between {between} ({level * 100:g}% interval)."


def _conclusion(comparison: Comparison, metric: Metric, tolerance: float) -> str | None:
    """What can be relied on even when watching constantly. None in a sliding window."""
    challenger, baseline, evidence, on = comparison.challenger, comparison.baseline, comparison.evidence, _on(metric)
    within = f"{number(tolerance * 100)} point{'s' * (tolerance != 0.01)}" if metric.is_share else number(tolerance)
    if evidence is None:
        return None
    if comparison.verdict == "insufficient_data":
        what = "units" if comparison.per == "unit" else "scored events"
        return f"No verdict yet{on}: {challenger} or {baseline} has too few {what}."
    if comparison.verdict == "equivalent":
        return f"Verdict: {challenger} and {baseline} are equivalent{on}, to within {within}."
    if comparison.verdict == "better":
        return f"Verdict: {challenger} is better than {baseline}{on}."
    if comparison.verdict == "worse":
        slightly = f", but by no more than {within}" if comparison.non_inferior else ""
        return f"Verdict: {challenger} is worse than {baseline}{on}{slightly}."
    shown = f"{challenger} is shown to be no more than {within} worse, and " if comparison.non_inferior else ""
    what = "units" if comparison.per == "unit" else "labels"
    more = f" (roughly {roughly(evidence.labels_needed)} more {what})" if evidence.labels_needed else ""
    return f"No verdict yet{on}: {shown}the evidence is {int(evidence.progress * 100)}% of the way{more}."


def log_line(result: Result, most: int = 4) -> str:
    """
    >>> fields = {"experiment": "e", "window": "all", "revision": 3, "models": {}, "comparisons": []}
    >>> log_line(Result(**dict.fromkeys(Result.__struct_fields__) | fields))
    'e [all] revision 3: no predictions yet'
    """
    models = [f"{name} {own.successes:,}/{own.successes + own.failures:,}" for name, own in result.models.items()]
    if result.metric not in (None, ACCURACY.name):
        models = [f"{name} {result.metric} {number(own.mle)}" for name, own in result.models.items()]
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
