"""Which metrics an experiment has, which of them it is about, and whether their counts can carry a verdict."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeGuard

from betawatch.experiments.advice import assignment, command
from betawatch.experiments.directions import directions_of, with_passes_good
from betawatch.experiments.metrics import ACCURACY, Metric, metrics_of
from betawatch.formats import listed
from betawatch.settings.experiment import ExperimentOptions
from storage.aggregates.buckets import OVERALL
from storage.database import Connection
from stream.aggregation import sums
from stream.aggregation.definitions import THRESHOLD, Counting, counted_measures
from stream.aggregation.statistics import Accuracy, Cells, Measure, Score
from stream.aggregation.statistics.outcomes import Counts, model_counts
from stream.events.values import shown

_OF_CLASSES = "recall", "precision", "f1", "false_positive_rate", "brier", "cost"
_RECOUNT = "A running service does that within seconds; without one, run `betawatch db recount`."


class Metrics(NamedTuple):
    by_name: Mapping[str, Metric]
    main: str = ACCURACY.name
    has_units: bool = False
    units_from: int | None = None


class _Seen(NamedTuple):
    n: int = 0
    clipped: int = 0


def read_metrics(
    snapshot: Connection, names: Mapping[int, str], options: Mapping[int, ExperimentOptions]
) -> dict[int, Metrics]:
    """By experiment. Those that have only accuracy cost one query together."""
    countings = counted_measures(snapshot, options)
    declared = {experiment: _declared(own, countings[experiment]) for experiment, own in options.items()}
    wanted = defaultdict(set)
    for experiment, metrics in declared.items():
        for metric in list(metrics.values())[1:]:
            wanted[_witness(metric.measure)].add(experiment)
    seen: dict[int, dict[Measure, _Seen]] = defaultdict(dict)
    for measure, ids in wanted.items():
        for (experiment, _), models in sums.model_sums(snapshot, ids, measure=measure).items():
            seen[experiment][measure] = _Seen(*map(sum, zip(*((s.n, s.clipped) for s in models.values()), strict=True)))
    answers = model_counts(snapshot, list(seen))
    return {
        experiment: _fitted(
            names[experiment],
            own,
            declared[experiment],
            countings[experiment],
            seen[experiment],
            answers[experiment, OVERALL].values(),
        )
        for experiment, own in options.items()
    }


def _declared(options: ExperimentOptions, counting: Counting) -> dict[str, Metric]:
    found = metrics_of(options, (one.name for one in counting.measures if _is_plain(one)), directions_of(counting))
    return {name: with_passes_good(metric, counting) for name, metric in found.items()}


def _fitted(
    experiment: str,
    options: ExperimentOptions,
    declared: Mapping[str, Metric],
    counting: Counting,
    seen: Mapping[Measure, _Seen],
    answers: Collection[Counts],
) -> Metrics:
    met = {name: seen.get(_witness(metric.measure), _Seen()) for name, metric in declared.items()}
    scores = [name for name, metric in declared.items() if isinstance(metric.measure, Score) and met[name].n]
    # A failed call counts as wrong, which does not make an experiment of scores one of accuracy.
    has_outcomes = any(own.successes or own.pending or own.expired for own in answers)
    has_only_scores = (
        scores and not has_outcomes and any(own.scores_only or not own.scored for own in answers or [Counts()])
    )
    choices = [name for name in scores if name not in options.guardrails] or scores
    main = options.metric or (choices[0] if has_only_scores and len(choices) == 1 else ACCURACY.name)
    metrics = {}
    for name, metric in declared.items():
        counted = counting.get(metric.measure)
        if (
            counted is None
            or counted.recounting
            or (metric.source == Accuracy() and _has_other_threshold(options, counting))
        ):
            unfit: str | None = f"{shown(name)} is yet to be counted under its present definition. {_RECOUNT}"
        elif name == ACCURACY.name:
            unfit = (
                f"The events hold only scores. Say which of {listed(choices)} decides, and which must not get worse, "
                f"as with {_choosing(experiment, sorted(choices, key=lambda one: declared[one].is_reversed))}."
                if has_only_scores
                else None
            )
        else:
            unfit = metric.unfit or _objection(experiment, metric, met[name], scores)
        is_wanted = name in (main, *options.guardrails, *options.metrics)
        if is_wanted or (not has_only_scores if name == ACCURACY.name else met[name].n):
            complete_from = counted.complete_from if counted else None
            metrics[name] = (
                replace(metric, unfit=unfit, complete_from=complete_from) if unfit or complete_from else metric
            )
    return Metrics(metrics, main, counting.has_units, counting.units_from)


def _choosing(experiment: str, scores: Sequence[str]) -> str:
    guarded = [assignment(("guardrails",), list(scores[1:]))] if scores[1:] else []
    return command(experiment, "set", assignment(("metric",), scores[0]), *guarded)


def _objection(experiment: str, metric: Metric, seen: _Seen, scores: Collection[str]) -> str | None:
    name, measure = shown(metric.name), metric.measure
    if seen.clipped and not metric.has_range:
        advice = command(experiment, "set", assignment(("metrics", metric.name, "range"), "[LOW,HIGH]"))
        return f"{name} has values outside 0 to 1. Run {advice}, or give it `at_most` or `at_least` instead."
    if seen.n:
        return None
    if isinstance(measure, Cells):
        return f"No prediction has been labelled {shown(measure.positive)} yet. Check the spelling of `positive`."
    if not isinstance(measure, Score):
        return f"{name} needs labelled events that have a `probability`."
    if metric.name in _OF_CLASSES and measure.name == metric.name:
        return f"{name} needs `positive`, the class that it is about{', and `costs`' * (metric.name == 'cost')}."
    others = f"; those seen are {listed(scores)}" if scores else ""
    return f"No event has had the score {shown(measure.name)} yet{others}."


def _has_other_threshold(options: ExperimentOptions, counting: Counting) -> bool:
    """Whether probabilities are counted at another threshold than these settings give."""
    if (own := counting.threshold) is None or (wanted := options.threshold) is None:
        return False
    return (own.value, own.by_model) != ((THRESHOLD, wanted) if isinstance(wanted, dict) else (wanted, {}))


def _is_plain(measure: Measure) -> TypeGuard[Score]:
    return isinstance(measure, Score) and measure == Score(measure.name)


def _witness(measure: Measure) -> Measure:
    """Where this has no outcome, the metric means nothing: without positives, never flagging looks perfect."""
    return measure.parts[0] if isinstance(measure, Cells) else measure
