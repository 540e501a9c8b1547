"""Where a model fails, where a challenger wins and loses, and since when: all from the counts."""

from collections.abc import Mapping, Sequence

from betawatch.errors import BadInput
from betawatch.experiments.metrics import ACCURACY
from betawatch.experiments.subjects import UNSEEN_MODEL, find_model, find_subject, read_segments
from betawatch.experiments.tallies import Tally, read_segment_tallies, read_tallies
from betawatch.explain.classes import class_figures, commonest_confusions
from betawatch.explain.document import Contrast, Edge, Explanation, ModelExplanation
from betawatch.explain.onset import read_falls
from betawatch.explain.risks import Risks
from betawatch.results import posteriors
from betawatch.results.segments import read_verdicts
from betawatch.settings import Settings
from betawatch.stats.hypotheses import prob_same, prob_same_paired
from storage import counts, names
from storage.buckets import OVERALL, Span
from storage.database import Connection
from stream.values import shown

_MODELS = 10
_ROWS = 10  # of each ranking


def read_explanation(
    snapshot: Connection,
    experiment: str,
    settings: Settings,
    now: float,
    *,
    model: str | None = None,
    baseline: str | None = None,
    given: Sequence[str] = (),
) -> Explanation:
    """`given` holds KEY=VALUE pairs. Raises `BadInput`."""
    features = _features(given)
    subject = find_subject(snapshot, experiment, settings, baseline).per_event().on(ACCURACY)
    level, number = subject.options.level, subject.experiment.id
    first = sorted(subject.models, key=lambda one: one != subject.baseline)[:_MODELS]
    models = first if model is None else [find_model(subject, model)]
    segments = read_segments(snapshot, number)
    [overall] = read_tallies(snapshot, [(subject, OVERALL, Span())])
    tallies = read_segment_tallies(snapshot, subject, segments, Span())
    falls = read_falls(snapshot, subject, models, level)
    class_names = names.class_names(snapshot, number)

    explained = {}
    for one in models:
        own, matrix = overall.answers(one), counts.confusion_counts(snapshot, number, one)
        risks = Risks(own, {segments[tally.segment]: tally.answers(one) for tally in tallies})
        classes = class_figures(matrix, class_names, level)
        explained[subject.models[one]] = ModelExplanation(
            successes=own.successes,
            failures=own.failures,
            risk=risks.of({}) if own.scored else None,
            risks=risks.ranked(level, _ROWS),
            given=risks.given(features) if features and own.scored else None,
            class_count=len(classes),
            classes=classes,
            confusions=commonest_confusions(matrix, class_names, level, _ROWS),
            drop=next(iter(falls.get(one, [])), None),
            falls=falls.get(one, []),
        )
    challengers = [one for one in (first if models == [subject.baseline] else models) if one != subject.baseline]
    return Explanation(
        experiment=subject.experiment.name,
        baseline=None if subject.baseline is None else subject.models[subject.baseline],
        level=level,
        models=explained,
        omitted_models=len(subject.models) - len(models) if model is None else 0,
        comparisons=[
            _contrast(overall, one, _edges(snapshot, tallies, segments, one, now))
            for one in challengers
            if overall.answers(one).scored and overall.answers(subject.baseline).scored
        ],
    )


def _features(given: Sequence[str]) -> dict[str, str]:
    features: dict[str, str] = {}
    for pair in given:
        key, _, value = map(str.strip, pair.partition("="))
        if not key or not value or not pair.isprintable():
            raise BadInput(f"given takes KEY=VALUE, such as country=DE, not {shown(pair)}")
        if features.setdefault(key, value) != value:
            raise BadInput(f"an example has one value of {shown(key)}; give that key once")
    return features


def _contrast(overall: Tally, challenger: int, edges: Sequence[Edge]) -> Contrast:
    subject, design, pair = overall.subject, overall.design(challenger), overall.pair(challenger).table
    a, b = overall.answers(subject.baseline), overall.answers(challenger)
    if design == "paired" and pair.total:
        same = prob_same_paired(pair.baseline_only, pair.challenger_only)
    else:
        same = prob_same(a.successes, a.failures, b.successes, b.failures, subject.options.prior)
    wins, losses = [edge for edge in edges if edge.difference.mean > 0], [e for e in edges if e.difference.mean < 0]
    baseline = subject.models[subject.baseline or UNSEEN_MODEL]
    return Contrast(baseline, subject.models[challenger], design, float(same), wins, losses)


def _edges(
    snapshot: Connection, tallies: Sequence[Tally], segments: Mapping[int, str], challenger: int, now: float
) -> list[Edge]:
    """The clearest wins and losses, each ranked by the end of its interval that is nearer to no difference."""
    large = [
        tally
        for tally in tallies
        if min(tally.answers(challenger).scored, tally.answers(tally.subject.baseline).scored)
        >= tally.subject.options.min_events
    ]
    if not large:
        return []
    level = large[0].subject.options.level
    # Among many segments some differ by chance, so each has to clear a higher bar.
    doubt = (1 - level) / 2 / len(large)
    confidences = posteriors.confidences([posteriors.case_of(tally, challenger) for tally in large])
    clear = [
        tally
        for tally, confidence in zip(large, confidences, strict=True)
        if min(confidence, 1 - confidence) < doubt and (confidence - 0.5) * _seen_lead(tally, challenger) > 0
    ]
    differences = posteriors.differences([posteriors.case_of(tally, challenger) for tally in clear], level)
    ranked = sorted(zip(clear, differences, strict=True), key=lambda row: -min(map(abs, row[1].interval)))
    rows = [row for won in (True, False) for row in [one for one in ranked if (one[1].mean > 0) == won][:_ROWS]]
    verdicts = read_verdicts(snapshot, [(tally, challenger) for tally, _ in rows], now, len(segments))
    return [
        Edge(segments[tally.segment], tally.answers(challenger).scored, difference, verdict)
        for (tally, difference), verdict in zip(rows, verdicts, strict=True)
    ]


def _seen_lead(tally: Tally, challenger: int) -> float:
    """Without the prior, which alone would make 40 of 40 lose against 9,999 of 10,000."""
    if posteriors.case_of(tally, challenger).paired:
        return tally.pair(challenger).difference
    a, b = tally.answers(tally.subject.baseline), tally.answers(challenger)
    return b.successes / b.scored - a.successes / a.scored
