"""Which metrics an experiment has, which of them it is about, and whether their counts can carry a verdict."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeGuard

from betawatch.experiments.advice import assignment, command
from betawatch.experiments.directions import directions_of, with_passes_good
from betawatch.experiments.metrics import ACCURACY, ERRORS, Metric, metrics_of
from betawatch.formats import listed
from betawatch.settings.experiment import ExperimentOptions
from storage.aggregates.buckets import OVERALL
from storage.database import Connection
from stream.aggregation import sums
from stream.aggregation.definitions import THRESHOLD, Counted, Counting, counted_measures
from stream.aggregation.statistics import Amount, Cells, Errors, Measure, Score
from stream.aggregation.statistics.outcomes import Counts, model_counts
from stream.events.values import shown

_OF_CLASSES = "recall", "precision", "f1", "false_positive_rate", "brier", "cost", "auc", "average_precision"
_TINY = 0.01  # values that are mostly smaller are an amount, and no share
_RECOUNT = "A running service does that within seconds; without one, run `betawatch db recount`."


class Metrics(NamedTuple):
    by_name: Mapping[str, Metric]
    main: str = ACCURACY.name
    has_units: bool = False
    units_from: int | None = None


class _Seen(NamedTuple):
    n: int = 0
    total: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0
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
            score = metric.measure.score
            for measure in filter(None, (_witness(metric), _amount(metric), Score(score) if score else None)):
                wanted[measure].add(experiment)
    seen: dict[int, dict[Measure, _Seen]] = defaultdict(dict)
    for measure, ids in wanted.items():
        for (experiment, _), models in sums.model_sums(snapshot, ids, measure=measure).items():
            seen[experiment][measure] = _Seen(*map(sum, zip(*(own[:5] for own in models.values()), strict=True)))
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
    met = {name: seen.get(_witness(metric), _Seen()) for name, metric in declared.items()}
    sent = {measure for measure, own in seen.items() if own.n}
    scores = [name for name, metric in declared.items() if Score(metric.measure.score or "") in sent]
    # A failed call counts as wrong, which does not make an experiment of scores one of accuracy.
    has_outcomes = any(own.successes or own.pending or own.expired for own in answers)
    has_only_scores = (
        scores and not has_outcomes and any(own.scores_only or not own.scored for own in answers or [Counts()])
    )
    choices = [name for name in scores if name not in options.guardrails] or scores
    usual = choices[0] if has_only_scores and len(choices) == 1 else ACCURACY.name
    main = options.metric or (ERRORS[0].name if options.is_regression else usual)
    metrics = {}
    for name, metric in declared.items():
        metric = _with_needed_scale(metric, counting, seen)
        counted = counting.get(metric.measure)
        if counted is None or counted.recounting or (metric.is_of_labels and _has_other_threshold(options, counting)):
            unfit: str | None = f"{shown(name)} is yet to be counted under its present definition. {_RECOUNT}"
        elif name == ACCURACY.name:
            unfit = (
                f"The events hold only scores. Say which of {listed(choices)} decides, and which must not get worse, "
                f"as with {_choosing(experiment, sorted(choices, key=lambda one: declared[one].is_reversed))}."
                if has_only_scores
                else None
            )
        else:
            unfit = metric.unfit or (None if met[name].n else _lacking(experiment, metric, counted, scores))
        is_wanted = name in (main, *options.guardrails, *options.metrics)
        if is_wanted or (not (has_only_scores or options.is_regression) if name == ACCURACY.name else met[name].n):
            if metric.measure == Errors("relative") and not unfit:
                metric = replace(metric, left_out=seen.get(Errors("absolute"), _Seen()).n - met[name].n)
            complete_from = counted.complete_from if counted else None
            metrics[name] = (
                replace(metric, unfit=unfit, complete_from=complete_from) if unfit or complete_from else metric
            )
    return Metrics(metrics, main, counting.has_units, counting.units_from)


def _choosing(experiment: str, scores: Sequence[str]) -> str:
    guarded = [assignment(("guardrails",), list(scores[1:]))] if scores[1:] else []
    return command(experiment, "set", assignment(("metric",), scores[0]), *guarded)


def _amount(metric: Metric) -> Amount | None:
    """For a score of which nobody has said whether it has bounds."""
    return Amount(metric.measure.name) if isinstance(metric.measure, Score) and not metric.has_range else None


def _with_needed_scale(metric: Metric, counting: Counting, seen: Mapping[Measure, _Seen]) -> Metric:
    """Such a score is a share from 0 to 1, unless its values or its name say otherwise."""
    if not (amount := _amount(metric)):
        return metric
    share, values = seen.get(metric.measure, _Seen()), seen.get(amount, _Seen())
    is_amount = metric.is_amount or values.squares < _TINY * values.total
    # A database of an earlier release may hold events that were counted only as shares.
    return (
        metric.unbounded(amount)
        if share.clipped or (is_amount and values.n == share.n and counting.get(amount))
        else metric
    )


def _lacking(experiment: str, metric: Metric, counted: Counted, scores: Collection[str]) -> str:
    name, measure = shown(metric.name), metric.measure
    if counted.complete_from is not None:
        return (
            f"{name} got its present definition after its events came, and those without an `example_id` cannot be "
            "counted again. Send new events."
        )
    if isinstance(measure, Errors):
        return f"{name} needs predictions that have a label{' other than 0' * (measure.kind == 'relative')}."
    if isinstance(measure, Cells):
        return f"No prediction has been labelled {shown(measure.positive)} yet. Check the spelling of `positive`."
    if not measure.score:
        return f"{name} needs labelled events that have a `probability`."
    if metric.name in (own.name for own in ERRORS) and measure.score == metric.name:
        return f"{name} is a metric of regression. Run {command(experiment, 'set', 'task=regression')}."
    if metric.name in _OF_CLASSES and measure.score == metric.name:
        return f"{name} needs `positive`, the class that it is about{', and `costs`' * (metric.name == 'cost')}."
    others = f"; those seen are {listed(scores)}" if scores else ""
    return f"No event has had the score {shown(measure.score)} yet{others}."


def _has_other_threshold(options: ExperimentOptions, counting: Counting) -> bool:
    """Whether probabilities are counted at another threshold than these settings give."""
    if (own := counting.threshold) is None or (wanted := options.threshold) is None:
        return False
    return (own.value, own.by_model) != ((THRESHOLD, wanted) if isinstance(wanted, dict) else (wanted, {}))


def _is_plain(measure: Measure) -> TypeGuard[Score]:
    return isinstance(measure, Score) and measure == Score(measure.name)


def _witness(metric: Metric) -> Measure:
    """Where this has no outcome, the metric means nothing: without positives, never flagging looks perfect."""
    if isinstance(measure := metric.measure, Cells):
        return measure.parts[0]
    return measure.stored if measure.score else metric.source
