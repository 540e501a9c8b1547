"""Where a model fails, where a challenger wins and loses, and since when: all from the counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from math import sqrt

from betawatch.durations import iso
from betawatch.errors import BadInput
from betawatch.experiments.subjects import UNSEEN_MODEL, find_model, read_segments
from betawatch.experiments.tallies import Tally, read_segment_tallies, read_tallies, settled_until
from betawatch.explain.classes import Matrix, class_figures, commonest_confusions
from betawatch.explain.document import Contrast, Edge, Explanation, ModelExplanation
from betawatch.explain.onset import read_falls
from betawatch.explain.risks import Risks
from betawatch.results import posteriors
from betawatch.results.bases import Basis, read_bases
from betawatch.results.reading import Query, resolve
from betawatch.results.segments import Compared, read_compared, verdicts_of
from betawatch.settings import Settings
from betawatch.stats.hypotheses import prob_same, prob_same_paired
from betawatch.stats.scores import relative_variance
from betawatch.verdicts.doubts.scores import of_metric
from storage.aggregates.buckets import EARLIEST, LATEST, OVERALL, Span, without_span
from storage.database import Connection
from storage.experiments import names
from stream.aggregation.statistics.confusions import confusion_counts
from stream.events.values import shown

_MODELS = 10
_ROWS = 10  # of each ranking
_EXCLUDED = "Excluded periods are left out."
_YOUNG = "Predictions younger than `label_delay` are left out, since the first labels to come may mislead."


def read_explanation(
    snapshot: Connection,
    experiment: str,
    settings: Settings,
    now: float,
    *,
    model: str | None = None,
    baseline: str | None = None,
    metric: str | None = None,
    given: Sequence[str] = (),
    window: str | None = None,
    until: str | None = None,
) -> Explanation:
    """`given` holds KEY=VALUE pairs. Raises `BadInput`."""
    features = _features(given)
    query = Query(baseline, window, until, metric=metric)
    view = resolve(snapshot, experiment, settings, query, now)
    subject, span = view.subject, view.span
    level, number = subject.options.level, subject.experiment.id
    first = sorted(subject.models, key=lambda one: one != subject.baseline)[:_MODELS]
    models = first if model is None else [find_model(subject, model)]
    segments = read_segments(snapshot, number)
    if segments and span != Span():  # they are held against the whole, so that takes their coarser buckets too
        span = resolve(snapshot, experiment, settings, replace(query, segment=min(segments.values())), now).span
    # The labels that come first are no fair sample: with chargebacks, they are all frauds.
    settled = settled_until(subject, min(segments, default=OVERALL), now)
    is_cut, span = settled < span.end, Span(min(span.start, settled), min(span.end, settled))
    [overall] = read_tallies(snapshot, [(subject, OVERALL, span)])
    tallies = read_segment_tallies(snapshot, subject, segments, span)
    falls = read_falls(snapshot, subject, models, level, span, settled)
    class_names = names.class_names(snapshot, number)

    explained = {}
    for one in models:
        own, answers, matrix = overall.of(one), overall.answers(one), _read_matrix(snapshot, overall, one)
        risks = Risks(own, {segments[tally.segment]: tally.of(one) for tally in tallies}, subject.metric)
        classes = class_figures(matrix, class_names, level)
        explained[subject.models[one]] = ModelExplanation(
            successes=answers.successes,
            failures=answers.failures,
            risk=risks.of({}) if own.n else None,
            risks=risks.ranked(level, _ROWS, {segments[tally.segment]: tally.answers(one) for tally in tallies}),
            given=risks.given(features) if features and own.n else None,
            class_count=len(classes),
            classes=classes,
            confusions=commonest_confusions(matrix, class_names, level, _ROWS),
            drop=next(iter(falls.get(one, [])), None),
            falls=falls.get(one, []),
            count=own.n,
            value=overall.observed(one) if own.n else None,
        )
    challengers = [one for one in (first if models == [subject.baseline] else models) if one != subject.baseline]
    [bases] = read_bases(snapshot, [overall])
    compared = read_compared(snapshot, tallies, challengers, now, len(segments))
    return Explanation(
        experiment=subject.experiment.name,
        baseline=None if subject.baseline is None else subject.models[subject.baseline],
        level=level,
        models=explained,
        omitted_models=len(subject.models) - len(models) if model is None else 0,
        comparisons=[
            _contrast(overall, one, bases[one], _edges(compared, segments, one))
            for one in challengers
            if overall.of(one).n and overall.of(subject.baseline).n and not subject.metric.unfit
        ],
        metric=subject.metric.name,
        better=subject.metric.better,
        percent=subject.metric.is_share,
        per="unit" if subject.per_unit else "event",
        notes=[doubt.message for doubt in of_metric(overall, subject.metric.name)]
        + [_EXCLUDED] * bool(subject.excluded)
        + [_YOUNG] * is_cut,
        window=view.window,
        start=None if span.start == EARLIEST else iso(span.start),
        until=None if span.end == LATEST else iso(span.end),
    )


def _read_matrix(snapshot: Connection, tally: Tally, model: int) -> Matrix:
    """Excluded periods are subtracted, since some counts from release 0.2.0 are known for all time only."""
    subject = tally.subject
    matrix = Counter(confusion_counts(snapshot, subject.experiment.id, model, tally.span))
    for span in reduce(without_span, subject.kept(OVERALL, tally.span), [tally.span]):
        matrix -= Counter(confusion_counts(snapshot, subject.experiment.id, model, span))
    return matrix


def _features(given: Sequence[str]) -> dict[str, str]:
    features: dict[str, str] = {}
    for pair in given:
        key, _, value = map(str.strip, pair.partition("="))
        if not key or not value or not pair.isprintable():
            raise BadInput(f"given takes KEY=VALUE, such as country=DE, not {shown(pair)}")
        if features.setdefault(key, value) != value:
            raise BadInput(f"an example has one value of {shown(key)}; give that key once")
    return features


def _contrast(overall: Tally, challenger: int, basis: Basis, edges: Sequence[Edge]) -> Contrast:
    subject = overall.subject
    wins, losses = (
        [one for one in edges if one.difference.mean * subject.metric.slope() * side > 0] for side in (1, -1)
    )
    pair = subject.models[subject.baseline or UNSEEN_MODEL], subject.models[challenger]
    return Contrast(*pair, overall.design(challenger), _prob_same(basis), wins, losses)


def _prob_same(basis: Basis) -> float:
    """Scores stand in as the right and wrong answers that have their mean and variance."""
    if basis.is_paired:
        pair = basis.pair
        size = 1.0 if basis.is_binary else sqrt(pair.squares / pair.n) or 1.0
        tosses, lead = pair.squares / size**2, pair.difference / size
        return float(prob_same_paired(max(tosses - lead, 0) / 2, max(tosses + lead, 0) / 2))
    a, b = (
        (own.good / scale, (own.n - own.good) / scale)
        for own in basis.samples
        for scale in [relative_variance(own.n, own.good, own.squares)]
    )
    return float(prob_same(*a, *b, basis.subject.options.prior))


def _edges(compared: Sequence[Compared], segments: Mapping[int, str], challenger: int) -> list[Edge]:
    """The clearest wins and losses, each ranked by the end of its interval that is nearer to no difference."""
    large = [
        one
        for one in compared
        if one.challenger == challenger
        and min(own.n for own in one.basis.totals) >= one.tally.subject.options.min_events
    ]
    if not large:
        return []
    level = large[0].tally.subject.options.level
    # Among many segments some differ by chance, so each has to clear a higher bar.
    doubt = (1 - level) / 2 / len(large)
    confidences = posteriors.confidences([one.basis.leading for one in large])
    # The prior alone would make 40 of 40 lose against 9,999 of 10,000, so the observed lead must agree.
    clear = [
        one
        for one, confidence in zip(large, confidences, strict=True)
        if min(confidence, 1 - confidence) < doubt and (confidence - 0.5) * one.basis.lead > 0
    ]
    differences = posteriors.differences([one.basis.leading for one in clear], level)
    ranked = sorted(zip(clear, differences, strict=True), key=lambda row: -min(map(abs, row[1].interval)))
    rows = [row for won in (True, False) for row in [one for one in ranked if (one[1].mean > 0) == won][:_ROWS]]
    return [
        Edge(segments[one.tally.segment], one.tally.of(challenger).n, difference, verdict)
        for (one, difference), verdict in zip(rows, verdicts_of([one for one, _ in rows]), strict=True)
    ]
