"""A result in words, for the terminal, the log and the dashboard."""

from collections.abc import Mapping

from betawatch.client.result import BasisName, Comparison, Result, Sides
from betawatch.experiments.metrics import ACCURACY, Metric
from betawatch.formats import number, percent, points, printable, probability

_NEWS = {"worse": 3, "better": 2, "equivalent": 1}
_UNDIRECTED = "metric_assumed"
_BASES = {
    "matched_time": "at the same times",
    "shared_examples": "on shared examples",
    "settled": "among the events that the verdict counts",
}


def add_sentences(result: Result, metrics: Mapping[str, Metric]) -> None:
    for name, figures in result.metrics.items():
        metric = metrics[name]
        for one in figures.comparisons:
            lacking = [model for model in (one.baseline, one.challenger) if not figures.models[model].count]
            why = metric.unfit or (lacking and f"{lacking[0]} has no scored events here.")
            if not why:
                one.conclusion = _conclusion(one, metric, figures.tolerance)
                why = "they have too few outcomes from the same times." if one.values.difference is None else ""
            if why:
                one.headline = f"{one.challenger} cannot be compared with {one.baseline}: {why}"
            else:
                one.headline = _headline(one, metric, result.level)
                if figures.misleads(one):
                    one.headline += f" It has {like_with_like(metric, one.basis, one.values)}."
    result.headline = _summary(result, metrics[result.metric])


def _summary(result: Result, metric: Metric) -> str:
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


def _stands(comparison: Comparison, metric: Metric, side: str) -> str:
    """`side` is better or worse. Where nobody has said which way is good, neither word can be used."""
    if _UNDIRECTED in comparison.doubts:
        return "is higher" if (side == "better") == (metric.better == "higher") else "is lower"
    return f"looks {side}" if comparison.doubts else f"is {side}"


def _headline(comparison: Comparison, metric: Metric, level: float) -> str:
    """What one look at the counts says of the challenger."""
    figures, challenger, baseline = comparison.leading, comparison.challenger, comparison.baseline
    chance, (low, high) = figures.confidence, figures.difference.interval
    stands = _stands(comparison, metric, "worse" if chance < 0.5 else "better")
    claim = (
        f"{challenger} {stands} than {baseline}{_on(metric)} with probability {probability(max(chance, 1 - chance))}"
    )
    if round(chance, 4) == 0.5:
        claim = f"{challenger} and {baseline} are equally likely to be the better one{_on(metric)}"
    between = f"{metric.show_change(low)} and {metric.show_change(high)}"
    if metric.is_share:
        between = f"{points(low)} and {points(high)} percentage points"
    return f"{claim}; the difference is most likely between {between} ({level * 100:g}% interval)."


def like_with_like(metric: Metric, basis: BasisName, values: Sides) -> str:
    """The challenger's value comes first."""
    return f"{metric.show(values.challenger)} against {metric.show(values.baseline)} {_BASES[basis]}"


def _conclusion(comparison: Comparison, metric: Metric, tolerance: float) -> str | None:
    """What can be relied on even when watching constantly. None in a sliding window."""
    challenger, baseline, evidence, on = comparison.challenger, comparison.baseline, comparison.evidence, _on(metric)
    within = f"{number(tolerance * 100)} point{'s' * (tolerance != 0.01)}" if metric.is_share else number(tolerance)
    if evidence is None:
        return None
    if comparison.verdict == "insufficient_data":
        what = "units" if comparison.per == "unit" else "scored events"
        return f"No verdict yet{on}: {challenger} or {baseline} has too few {what}."
    if comparison.doubts and comparison.verdict in _NEWS:
        is_level = comparison.verdict == "equivalent"
        looks = "looks equivalent to" if is_level else f"{_stands(comparison, metric, comparison.verdict)} than"
        doubts = ", ".join(f"`{code}`" for code in comparison.doubts)
        return f"{challenger} {looks} {baseline}{on}, but a doubt holds the verdict: {doubts}."
    if comparison.verdict == "equivalent":
        return f"Verdict: {challenger} and {baseline} are equivalent{on}, to within {within}."
    if comparison.verdict == "better":
        return f"Verdict: {challenger} is better than {baseline}{on}."
    if comparison.verdict == "worse":
        slightly = f", but by no more than {within}" if comparison.non_inferior else ""
        return f"Verdict: {challenger} is worse than {baseline}{on}{slightly}."
    progress = f"the evidence is {int(evidence.progress * 100)}% of the way."
    if comparison.non_inferior and not comparison.doubts:
        bound = f"{challenger} is shown to be no more than {within} worse."
        return f"No verdict yet{on} as to which is better: {progress} {bound}"
    return f"No verdict yet{on}: {progress}"


def verdict_text(comparison: Comparison) -> str:
    if not comparison.doubts or comparison.verdict not in _NEWS:
        return comparison.verdict or "-"
    return "in doubt" if _UNDIRECTED in comparison.doubts else f"looks {comparison.verdict} (in doubt)"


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
        verdict = f", {verdict_text(one)}" if one.verdict else ""
        parts.append(
            f"confidence {one.challenger} > {one.baseline}: {probability(one.leading.confidence)}{paired}{verdict}"
        )
    if len(result.comparisons) > most:
        parts.append(f"and {len(result.comparisons) - most} more")
    return printable(f"{result.experiment} [{result.window}] revision {result.revision}: {'; '.join(parts)}")
