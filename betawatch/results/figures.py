"""From counts and judgements to the models and comparisons of a result. No I/O.

Every function takes a list, because one vectorised call for a thousand comparisons costs far less than a thousand.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from betawatch.client.result import (
    Comparison,
    Difference,
    EvidenceResult,
    Interval,
    MarginResult,
    MatchedPosteriors,
    MetricResult,
    MetricValue,
    ModelResult,
    PairedResult,
    Pooled,
    Posterior,
    Result,
    Sampled,
)
from betawatch.durations import iso
from betawatch.experiments.contests import tolerance_of
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import Tally
from betawatch.results.bases import Basis
from betawatch.results.posteriors import (
    Case,
    confidences,
    credible_intervals,
    differences,
    expected_losses,
    shapes_of,
)
from betawatch.results.views import BriefPooled
from betawatch.settings.experiment import ExperimentOptions
from betawatch.stats import independent
from betawatch.stats.best import on_one_scale, prob_best
from betawatch.stats.beta import Beta
from betawatch.stats.blocks import Sample
from betawatch.verdicts.judge import Judgement, outlooks

_Figures = tuple[float, list[MarginResult], Difference, float]  # confidence, margins, difference, expected loss


def model_results(tallies: Sequence[Tally], bases: Sequence[Mapping[int, Basis]]) -> list[dict[str, ModelResult]]:
    intervals, results = _intervals(tallies), []
    for tally, own in zip(tallies, bases, strict=True):
        subject, metric = tally.subject, tally.subject.metric
        best, models = _prob_best(tally, own), {}
        for model, name in subject.models.items():
            counts, totals = tally.answers(model), tally.of(model)
            belief = Beta(*shapes_of(totals, subject))
            predictions = counts.scored + counts.pending + counts.expired
            models[name] = ModelResult(
                successes=counts.successes,
                failures=counts.failures,
                pending=counts.pending,
                expired=counts.expired,
                coverage=counts.scored / predictions if predictions else None,
                alpha=belief.alpha,
                beta=belief.beta,
                mle=metric.value(totals.mean + totals.excess * metric.is_open) if totals.n else None,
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
            value = tally.observed(model) if totals.n else None
            # The interval is that of the values as they were held to the range.
            is_about = value is not None and (not events.clipped or interval[0] <= value <= interval[1])
            clipped = 0 if metric.is_open else events.clipped
            models[name] = MetricValue(events.outcomes, value, interval if is_about else None, clipped)
        is_guardrail = metric.name in subject.options.guardrails
        results.append(
            MetricResult(
                better=metric.better,
                tolerance=tolerance_of(tally),
                role="main" if metric.name == subject.main else "guardrail" if is_guardrail else "shown",
                percent=metric.is_share
                and not any(own.value and not 0 <= round(own.value, 6) <= 1 for own in models.values()),
                complete_from=None if metric.complete_from is None else iso(metric.complete_from),
                models=models,
                comparisons=own,
            )
        )
    return results


def comparison_results(tallies: Sequence[Tally], bases: Sequence[Mapping[int, Basis]]) -> list[list[Comparison]]:
    """Each tally's comparisons, without verdicts."""
    every = [basis for own in bases for basis in own.values()]
    independents = iter(_figures([(one.independent, one.subject.options) for one in every]))
    pairs = iter(_figures([(one.paired, one.subject.options) for one in every if one.pair.n]))
    pooled = iter(_figures([(one.pooled, one.subject.options) for one in every if one.matched]))
    posteriors = _posteriors([(own, one.subject) for one in every for own in one.matched or ()])
    return [
        [
            Comparison(
                tally.subject.models[tally.subject.baseline or 0],
                tally.subject.models[model],
                *next(independents),
                paired=PairedResult(*_cells(one), *next(pairs), one.pair.size) if one.pair.n else None,
                design=one.design,
                per="unit" if tally.subject.per_unit else "event",
                values=one.values,
                basis=one.name,
                pooled=Pooled(*next(pooled)) if one.matched else None,
                matched=MatchedPosteriors(next(posteriors), next(posteriors)) if one.matched else None,
            )
            for model, one in own.items()
        ]
        for tally, own in zip(tallies, bases, strict=True)
    ]


def brief_pooled(bases: Sequence[Basis]) -> list[BriefPooled | None]:
    moved = [one for one in bases if one.matched]
    cases = [one.pooled for one in moved]
    found = map(BriefPooled, confidences(cases), differences(cases, [one.subject.options.level for one in moved]))
    return [next(found) if one.matched else None for one in bases]


def add_verdicts(comparisons: Sequence[Comparison], judgements: Sequence[Judgement]) -> None:
    for comparison, found, outlook in zip(comparisons, judgements, outlooks(judgements), strict=True):
        comparison.verdict = found.verdict
        comparison.non_inferior, comparison.materially_worse = found.non_inferior, found.materially_worse
        # Until the first block closes, the evidence has no estimate of its own.
        estimate = found.estimate if found.contest.evidence.weight() else comparison.values.difference or 0.0
        comparison.evidence = EvidenceResult(
            found.log_better, found.log_worse, found.log_non_inferior, found.log_threshold, estimate, *outlook
        )


def add_sampled(result: Result, samples: int, seed: int) -> None:
    """Put the classic estimate by sampling beside each exact confidence."""
    for comparison in result.comparisons:
        matched = comparison.matched
        a = matched.baseline if matched else result.models[comparison.baseline]
        b = matched.challenger if matched else result.models[comparison.challenger]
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
    rows = [(tally.of(model), tally.subject) for tally in tallies for model in tally.subject.models]
    return iter(credible_intervals([shapes_of(*row) for row in rows], [subject.options.level for _, subject in rows]))


def _posteriors(rows: Sequence[tuple[Sample, Subject]]) -> Iterator[Posterior]:
    shapes = [shapes_of(own, subject) for own, subject in rows]
    intervals = credible_intervals(shapes, [subject.options.level for _, subject in rows])
    for (a, b), ends, (_, subject) in zip(shapes, intervals, rows, strict=True):
        yield Posterior(a, b, subject.metric.value(a / (a + b)), subject.metric.interval(ends))


def _cells(basis: Basis) -> tuple[int | None, int | None, int | None, int | None]:
    own = basis.pair.table
    return (own.both, own.baseline_only, own.challenger_only, own.neither) if basis.is_binary else (None,) * 4


def _figures(asked: Sequence[tuple[Case, ExperimentOptions]]) -> list[_Figures]:
    cases = [case for case, _ in asked]
    repeated = [(case, margin) for case, options in asked for margin in (0.0, *options.margins)]
    found = iter(confidences([case for case, _ in repeated], [margin for _, margin in repeated]))
    spreads = differences(cases, [options.level for _, options in asked])
    return [
        (next(found), [MarginResult(margin, next(found)) for margin in options.margins], difference, loss)
        for (_, options), difference, loss in zip(asked, spreads, expected_losses(cases), strict=True)
    ]


def _prob_best(tally: Tally, bases: Mapping[int, Basis]) -> dict[int, float]:
    # A model without events is only its prior, which would take a large share from those that have run.
    subject = tally.subject
    running = {model: shapes_of(tally.of(model), subject) for model in subject.models if tally.of(model).n}
    if len(running) == len(subject.models) == 2:
        [challenger] = subject.challengers
        [confidence] = confidences([bases[challenger].independent])
        return {model: confidence if model == challenger else 1 - confidence for model in running}
    if not running:
        return {}
    if any(one.matched for one in bases.values()):
        compared = {model: one.samples for model, one in bases.items() if model in running}
        shapes = on_one_scale(
            [(Beta(*shapes_of(a, subject)), Beta(*shapes_of(b, subject))) for a, b in compared.values()]
        )
        models = subject.baseline or UNSEEN_MODEL, *compared
        running = {model: (own.alpha, own.beta) for model, own in zip(models, shapes, strict=True)}
    return dict(zip(running, prob_best(*zip(*running.values(), strict=True)).tolist(), strict=True))
