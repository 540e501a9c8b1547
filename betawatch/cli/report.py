"""`betawatch report`, and how a result is printed."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument

from betawatch.cli import flags
from betawatch.cli.place import only_experiment, reached
from betawatch.cli.terminal import print_json, print_table, say
from betawatch.formats import percent, probability
from betawatch.results.document import Comparison, Result
from betawatch.results.figures import add_sampled
from betawatch.results.reading import ALL, Query, read_result
from stream.events import DEFAULT_EXPERIMENT


def report(
    experiment: Annotated[str | None, Argument(metavar="[EXPERIMENT]", help="Needed if there are several.")] = None,
    window: flags.Window = None,
    until: flags.Until = None,
    segment: flags.Segment = None,
    baseline: flags.Baseline = None,
    margin: flags.Margins = None,
    prior: flags.Prior = None,
    tolerance: flags.Tolerance = None,
    metric: flags.Metric = None,
    samples: flags.Samples = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
    url: flags.Url = None,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Show an experiment's result."""
    query = Query(baseline, window, until, segment, margin or (), flags.parse_prior(prior), tolerance, metric)
    asked = asdict(query) | {"margins": None, "margin": margin, "prior": prior}
    with reached(url, config, db) as place:
        name = only_experiment(place) if experiment is None else experiment
        result = place.read(
            Result,
            "/v1/comparisons",
            {"experiment": name, **asked},
            lambda snapshot, settings, now: read_result(snapshot, name, settings, query, now),
        )
    print_result(result, as_json=as_json, samples=samples, seed=seed)


def print_result(result: Result, *, as_json: bool, samples: int | None = None, seed: int = 0) -> None:
    if samples:
        add_sampled(result, samples, seed)
    if as_json:
        print_json(result)
        return
    scope = [
        f"experiment {result.experiment}" if result.experiment != DEFAULT_EXPERIMENT else "",
        result.segment and f"segment {result.segment}",
        f"window {result.window}" if result.window != ALL else "",
        result.start and f"from {result.start}",
        result.until and f"until {result.until}",
    ]
    if title := ", ".join(filter(None, scope)):
        say(title[0].upper() + title[1:])
        say()
    _print_models(result)
    for comparison in result.comparisons:
        say()
        _print_comparison(comparison, result)
    labels = result.unmatched_labels
    if labels.waiting or labels.expired:
        say()
        say(f"Labels without a prediction: {labels.waiting:,} waiting, {labels.expired:,} expired.")
    if result.warnings:
        say()
    for warning in result.warnings:
        say(f"Warning: {warning.message}")


def _print_models(result: Result) -> None:
    models = result.models.values()
    columns = {
        "model": [
            name + (" (baseline)" if name == result.baseline and result.comparisons else "") for name in result.models
        ],
        "right": [f"{model.successes:,}" for model in models],
        "of": [f"{model.successes + model.failures:,}" for model in models],
        "accuracy": [percent(model.mle) for model in models],
        f"{result.level * 100:g}% interval": [" to ".join(map(percent, model.interval)) for model in models],
    }
    # P(best) ignores pairing, so beside a single paired probability it would only contradict it.
    if len(models) > 2:
        columns["P(best)"] = ["-" if model.prob_best is None else probability(model.prob_best) for model in models]
    if any(model.pending or model.expired for model in models):
        columns["pending"] = [f"{model.pending:,}" for model in models]
        columns["expired"] = [f"{model.expired:,}" for model in models]
        columns["labelled"] = [percent(model.coverage) for model in models]
    print_table(list(columns), zip(*columns.values(), strict=True))


def _print_comparison(comparison: Comparison, result: Result) -> None:
    baseline, challenger, paired, sampled = (
        comparison.baseline,
        comparison.challenger,
        comparison.paired,
        comparison.sampled,
    )
    say(comparison.headline)
    if result.models[baseline].mle is None or result.models[challenger].mle is None:
        return
    if comparison.conclusion:
        say(comparison.conclusion)
    if paired and paired.both is not None:
        say(
            f"On shared examples: both right {paired.both:,}, only {baseline} {paired.baseline_only:,}, "
            f"only {challenger} {paired.challenger_only:,}, neither {paired.neither:,}."
        )
    if paired or sampled or comparison.margins:
        kinds = {"paired": paired, "independent": comparison, "independent, sampled": sampled}
        figures = {kind: [own.confidence, *(m.confidence for m in own.margins)] for kind, own in kinds.items() if own}
        claims = [f"P({challenger} > {baseline}{m})" for m in ("", *(f" + {m.margin:g}" for m in comparison.margins))]
        say()
        print_table(["", *figures], zip(claims, *(map(probability, own) for own in figures.values()), strict=True))
