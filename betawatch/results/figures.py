"""From counts and judgements to the models and comparisons of a result. No I/O.

Every function takes a list, because one vectorised call for a thousand comparisons costs far less than a thousand.
"""

from collections.abc import Sequence

from betawatch.experiments.tallies import Tally
from betawatch.results.document import (
    Comparison,
    Difference,
    EvidenceResult,
    MarginResult,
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
    paired_case,
)
from betawatch.settings.experiment import ExperimentOptions
from betawatch.stats import independent
from betawatch.stats.best import prob_best
from betawatch.stats.beta import Beta
from betawatch.verdicts.judge import Judgement, outlooks
from storage.counts import PairCounts

_Figures = tuple[float, list[MarginResult], Difference, float]  # confidence, margins, difference, expected loss


def posterior(tally: Tally, model: int | None) -> tuple[float, float]:
    counts, (alpha, beta) = tally.of(model), tally.subject.options.prior
    return alpha + counts.successes, beta + counts.failures


def model_results(
    tallies: Sequence[Tally], comparisons: Sequence[Sequence[Comparison]]
) -> list[dict[str, ModelResult]]:
    rows = [(tally, model) for tally in tallies for model in tally.subject.models]
    levels = [tally.subject.options.level for tally, _ in rows]
    intervals = iter(credible_intervals([posterior(*row) for row in rows], levels))
    results = []
    for tally, own in zip(tallies, comparisons, strict=True):
        best, models = _prob_best(tally, own), {}
        for model, name in tally.subject.models.items():
            counts, belief = tally.of(model), Beta(*posterior(tally, model))
            predictions = counts.scored + counts.pending + counts.expired
            models[name] = ModelResult(
                successes=counts.successes,
                failures=counts.failures,
                pending=counts.pending,
                expired=counts.expired,
                coverage=counts.scored / predictions if predictions else None,
                alpha=belief.alpha,
                beta=belief.beta,
                mle=counts.successes / counts.scored if counts.scored else None,
                map=belief.mode,
                mean=belief.mean,
                interval=next(intervals),
                prob_best=best.get(model),
            )
        results.append(models)
    return results


def comparison_results(tallies: Sequence[Tally]) -> list[list[Comparison]]:
    """Each tally's comparisons, without verdicts."""
    rows = [(tally, model, tally.pair(model)) for tally in tallies for model in tally.subject.challengers]
    cases = []
    for tally, model, pair in rows:
        options = tally.subject.options
        cases.append((Case(False, (*posterior(tally, tally.subject.baseline), *posterior(tally, model))), options))
        if pair.total:
            cases.append((paired_case(*_cells(pair)), options))
    found = iter(_figures(cases))
    comparisons = iter(
        Comparison(
            tally.subject.models[tally.subject.baseline or 0],
            tally.subject.models[model],
            *next(found),
            paired=PairedResult(*_cells(pair), *next(found)) if pair.total else None,
            design=tally.design(model),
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
        found = [
            MarginResult(d, independent.sampled_prob_greater(*shapes, d, samples=samples, seed=seed)) for d in margins
        ]
        comparison.sampled = Sampled(samples, seed, found[0].confidence, found[1:])


def _cells(pair: PairCounts) -> tuple[int, int, int, int]:
    return pair.both, pair.baseline_only, pair.challenger_only, pair.neither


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
    running = [model for model in tally.subject.models if tally.of(model).scored]
    if len(running) == len(tally.subject.models) == 2:
        [challenger], confidence = tally.subject.challengers, comparisons[0].confidence
        return {model: confidence if model == challenger else 1 - confidence for model in running}
    if not running:
        return {}
    alphas, betas = zip(*(posterior(tally, model) for model in running), strict=True)
    return dict(zip(running, prob_best(alphas, betas).tolist(), strict=True))
