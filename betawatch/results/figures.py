"""From counts and judgements to the models and comparisons of a result. No I/O.

Every function takes a list, because one vectorised call for a thousand comparisons costs far less than a thousand.
"""

from collections.abc import Iterator, Sequence
from functools import partial

from betawatch.durations import iso
from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.tallies import Tally
from betawatch.experiments.totals import Shared
from betawatch.results.document import (
    Comparison,
    Difference,
    EvidenceResult,
    Interval,
    MarginResult,
    MetricResult,
    MetricValue,
    ModelResult,
    PairedResult,
    Result,
    Sampled,
)
from betawatch.results.posteriors import (
    Case,
    confidences,
    credible_intervals,
    differences,
    expected_losses,
    independent_case,
    paired_case,
    shapes_of,
)
from betawatch.settings.experiment import ExperimentOptions
from betawatch.stats import independent
from betawatch.stats.best import prob_best
from betawatch.stats.beta import Beta
from betawatch.verdicts.judge import Judgement, outlooks

_Figures = tuple[float, list[MarginResult], Difference, float]  # confidence, margins, difference, expected loss


def model_results(
    tallies: Sequence[Tally], comparisons: Sequence[Sequence[Comparison]]
) -> list[dict[str, ModelResult]]:
    intervals, results = _intervals(tallies), []
    for tally, own in zip(tallies, comparisons, strict=True):
        subject, metric = tally.subject, tally.subject.metric
        best, models = _prob_best(tally, own), {}
        for model, name in subject.models.items():
            counts, totals = tally.answers(model), tally.of(model)
            belief = Beta(*shapes_of(totals, subject.options))
            predictions = counts.scored + counts.pending + counts.expired
            models[name] = ModelResult(
                successes=counts.successes,
                failures=counts.failures,
                pending=counts.pending,
                expired=counts.expired,
                coverage=counts.scored / predictions if predictions else None,
                alpha=belief.alpha,
                beta=belief.beta,
                mle=metric.value(totals.mean) if totals.n else None,
                map=None if belief.mode is None else metric.value(belief.mode),
                mean=metric.value(belief.mean),
                interval=metric.interval(next(intervals)),
                prob_best=best.get(model),
                unusable=counts.unusable,
                units=totals.units if subject.per_unit else None,
                retired=model in subject.retired,
            )
        results.append(models)
    return results


def metric_results(tallies: Sequence[Tally], comparisons: Sequence[list[Comparison]]) -> list[MetricResult]:
    intervals, results = _intervals(tallies), []
    for tally, own in zip(tallies, comparisons, strict=True):
        subject, metric, models = tally.subject, tally.subject.metric, {}
        for model, name in subject.models.items():
            totals, events, interval = tally.of(model), tally.events(model), metric.interval(next(intervals))
            # Without a range, all that is known of a large value is that it was over 1.
            is_known = totals.n and (metric.has_range or not events.clipped)
            value = metric.value(totals.mean) if is_known else None
            models[name] = MetricValue(events.n, value, interval if is_known else None, events.clipped)
        is_guardrail = metric.name in subject.options.guardrails
        results.append(
            MetricResult(
                better=metric.better,
                tolerance=tolerance_of(tally),
                role="main" if metric.name == subject.main else "guardrail" if is_guardrail else "shown",
                percent=metric.is_share,
                complete_from=None if metric.complete_from is None else iso(metric.complete_from),
                models=models,
                comparisons=own,
            )
        )
    return results


def comparison_results(tallies: Sequence[Tally]) -> list[list[Comparison]]:
    """Each tally's comparisons, without verdicts."""
    rows = [(tally, model, tally.pair(model)) for tally in tallies for model in tally.subject.challengers]
    cases = []
    for tally, model, pair in rows:
        subject = tally.subject
        cases.append((independent_case(subject, tally.of(subject.baseline), tally.of(model)), subject.options))
        if pair.n:
            cases.append((paired_case(subject, pair, is_binary=tally.is_binary(model)), subject.options))
    found = iter(_figures(cases))
    comparisons = iter(
        Comparison(
            tally.subject.models[tally.subject.baseline or 0],
            tally.subject.models[model],
            *next(found),
            paired=PairedResult(*_cells(pair, tally.is_binary(model)), *next(found), pair.size) if pair.n else None,
            design=tally.design(model),
            per="unit" if tally.subject.per_unit else "event",
        )
        for tally, model, pair in rows
    )
    return [[next(comparisons) for _ in tally.subject.challengers] for tally in tallies]


def add_verdicts(comparisons: Sequence[Comparison], judgements: Sequence[Judgement]) -> None:
    for comparison, found, outlook in zip(comparisons, judgements, outlooks(judgements), strict=True):
        comparison.verdict = found.verdict
        comparison.non_inferior, comparison.materially_worse = found.non_inferior, found.materially_worse
        comparison.evidence = EvidenceResult(
            found.log_better, found.log_worse, found.log_non_inferior, found.log_threshold, found.estimate, *outlook
        )


def add_sampled(result: Result, samples: int, seed: int) -> None:
    """Put the classic estimate by sampling beside each exact confidence."""
    for comparison in result.comparisons:
        a, b = result.models[comparison.baseline], result.models[comparison.challenger]
        margins = [0.0, *(margin.margin for margin in comparison.margins)]
        shapes = a.alpha, a.beta, b.alpha, b.beta
        draw = partial(independent.sampled_prob_greater, *shapes, samples=samples, seed=seed)
        # The metric's units for each of merit.
        gap = b.alpha / (b.alpha + b.beta) - a.alpha / (a.alpha + a.beta)
        slope = 1.0 if result.metric == "accuracy" or not gap else abs((b.mean - a.mean) / gap)
        found = [MarginResult(d, draw(max(-0.999999, min(d / slope, 0.999999)))) for d in margins]
        comparison.sampled = Sampled(samples, seed, found[0].confidence, found[1:])


def _intervals(tallies: Sequence[Tally]) -> Iterator[Interval]:
    """Of each model's merit, tally by tally."""
    rows = [(tally.of(model), tally.subject.options) for tally in tallies for model in tally.subject.models]
    return iter(credible_intervals([shapes_of(*row) for row in rows], [options.level for _, options in rows]))


def _cells(pair: Shared, is_binary: bool) -> tuple[int | None, int | None, int | None, int | None]:
    own = pair.table
    return (own.both, own.baseline_only, own.challenger_only, own.neither) if is_binary else (None, None, None, None)


def _figures(asked: Sequence[tuple[Case, ExperimentOptions]]) -> list[_Figures]:
    cases = [case for case, _ in asked]
    repeated = [(case, margin) for case, options in asked for margin in (0.0, *options.margins)]
    found = iter(confidences([case for case, _ in repeated], [margin for _, margin in repeated]))
    spreads = differences(cases, [options.level for _, options in asked])
    return [
        (next(found), [MarginResult(margin, next(found)) for margin in options.margins], difference, loss)
        for (_, options), difference, loss in zip(asked, spreads, expected_losses(cases), strict=True)
    ]


def _prob_best(tally: Tally, comparisons: Sequence[Comparison]) -> dict[int, float]:
    # A model without events is only its prior, which would take a large share from those that have run.
    running = [model for model in tally.subject.models if tally.of(model).n]
    if len(running) == len(tally.subject.models) == 2:
        [challenger], confidence = tally.subject.challengers, comparisons[0].confidence
        return {model: confidence if model == challenger else 1 - confidence for model in running}
    if not running:
        return {}
    alphas, betas = zip(*(shapes_of(tally.of(model), tally.subject.options) for model in running), strict=True)
    return dict(zip(running, prob_best(alphas, betas).tolist(), strict=True))
