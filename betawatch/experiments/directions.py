"""Which way a score is better, where its events say so."""

from dataclasses import replace

from betawatch.client.result import Better
from betawatch.experiments.metrics import Metric
from betawatch.settings.directions import LOWER
from stream.aggregation.definitions import Counting
from stream.aggregation.statistics import Score
from stream.events.extras import Source
from stream.events.values import shown


def directions_of(counting: Counting) -> dict[str, Better]:
    """By the score's name in events. A score whose events give no direction is absent."""
    return {
        measure.name: better
        for measure, counted in counting.measures.items()
        if isinstance(measure, Score)
        and measure == Score(measure.name)
        and (better := _direction(measure.name, counted.source))
    }


def with_passes_good(metric: Metric, counting: Counting) -> Metric:
    """The metric as it must be read for no pass to count as the bad outcome, or unfit if there is no such way.

    A pass that comes without a value is counted as 1, whatever the settings say of the score's values.
    """
    if not isinstance(measure := metric.measure, Score):
        return metric
    plain, name = Score(measure.name), shown(metric.name)
    source, own = (counted.source if (counted := counting.get(one)) else Source() for one in (plain, measure))
    if metric.is_reversed and (source.has_counts or own.has_counts):
        # Someone who sets this may be counting errors as `successes`, so neither reading is safe.
        reason = (
            f"Lower is better for {name}, but its counts events give passes as `successes`. Set "
            '`better = "higher"` if those are the good outcomes, or else send the good ones as `successes` under a '
            "new name."
        )
    elif not source.has_labels or (measure == plain and not metric.is_reversed):
        return metric
    elif source.has_values:
        reason = (
            f"{name} comes both as values and as a pass or fail alone, which counts as 1 or 0 and does not fit their "
            "scale. Send a value with every evaluation, or send the two kinds apart, under a new name."
        )
    else:
        tolerance = None if metric.tolerance is None else metric.tolerance / metric.step
        return replace(Metric(metric.name, plain), tolerance=tolerance)
    return replace(metric, unfit=reason, is_contradicted=True)


def _direction(name: str, source: Source) -> Better | None:
    has_passes = source.has_labels or source.has_counts
    if not source.has_values:
        # Counts of `toxicity` may well give the toxic answers as `successes`.
        return "higher" if has_passes and not (source.has_counts and name.lower() in LOWER) else None
    if not source.passing or not source.failing:
        return None
    is_higher, is_lower = source.failing[1] <= source.passing[0], source.passing[1] <= source.failing[0]
    if is_higher == is_lower or (is_lower and has_passes):
        return None
    return "higher" if is_higher else "lower"
