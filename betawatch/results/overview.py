"""The list of experiments: live counts beside the latest published comparisons."""

from collections import Counter
from collections.abc import Mapping

import msgspec
from msgspec import Struct

from betawatch.durations import iso
from betawatch.experiments.subjects import read_subjects
from betawatch.experiments.tallies import Design, Tally, read_tallies
from betawatch.results.document import Comparison, Difference, Result
from betawatch.results.reading import ALL
from betawatch.settings import Settings
from betawatch.verdicts.judge import Verdict
from storage import documents, names
from storage.alerts import firing_counts
from storage.buckets import OVERALL, Span
from storage.database import Connection

_RESULT = msgspec.json.Decoder(Result)


class ModelCounts(Struct):
    successes: int
    failures: int
    pending: int


class BriefComparison(Struct):
    baseline: str
    challenger: str
    design: Design
    verdict: Verdict | None
    materially_worse: bool
    confidence: float
    paired_confidence: float | None
    difference: Difference  # that of the design


class ExperimentEntry(Struct):
    name: str
    baseline: str | None
    models: dict[str, ModelCounts]
    updated: str  # when an event last arrived
    published: str | None  # when `comparisons` were; null until the publisher has come by
    comparisons: list[BriefComparison]
    firing_alerts: int
    needs_attention: bool  # an alert other than `better` fires, or a challenger is materially worse
    summary: str


class Overview(Struct):
    """One page of the experiments."""

    experiments: list[ExperimentEntry]
    total: int  # on all pages


def read_overview(
    snapshot: Connection, settings: Settings, *, limit: int, offset: int = 0, search: str = ""
) -> Overview:
    """Only the page's own counts and results are read, so the other experiments cost one row each."""
    firing: Counter[str | None] = Counter()
    troubled = set()
    for (name, kind, _), n in firing_counts(snapshot).items():
        firing[name] += n
        if kind != "better":
            troubled.add(name)
    worse = documents.experiments_with_verdict(snapshot, "worse")
    wanted = search.casefold()
    found = [experiment for experiment in names.all_experiments(snapshot) if wanted in experiment.name.casefold()]
    found = [experiment for experiment in found if settings.covers(experiment.name)]
    found.sort(key=lambda one: (one.name not in troubled, one.name not in worse, -one.updated, one.id))
    page = read_subjects(snapshot, found[offset : offset + limit], settings)
    listed = [subject.experiment.name for subject in page]
    published = read_published(snapshot, listed)
    tallies = read_tallies(snapshot, [(subject, OVERALL, Span()) for subject in page])
    entries = [
        _entry(tally, published.get(name), firing[name], troubled=name in troubled)
        for name, tally in zip(listed, tallies, strict=True)
    ]
    return Overview(entries, len(found))


def read_published(snapshot: Connection, experiments: list[str]) -> dict[str, Result]:
    """The latest published all-time results."""
    return {name: _RESULT.decode(one) for name, one in documents.documents_of(snapshot, experiments, ALL).items()}


def _entry(tally: Tally, result: Result | None, firing: int, *, troubled: bool) -> ExperimentEntry:
    subject, comparisons = tally.subject, result.comparisons if result else []
    counts = {name: tally.answers(model) for model, name in subject.models.items()}
    models = {name: ModelCounts(own.successes, own.failures, own.pending) for name, own in counts.items()}
    return ExperimentEntry(
        name=subject.experiment.name,
        baseline=None if subject.baseline is None else subject.models[subject.baseline],
        models=models,
        updated=iso(subject.experiment.updated),
        published=result.as_of if result else None,
        comparisons=[_brief(comparison) for comparison in comparisons],
        firing_alerts=firing,
        needs_attention=troubled or bool(result and _is_failing(result)),
        summary=_summary(models, result),
    )


def _is_failing(result: Result) -> bool:
    gated = [one for own in result.metrics.values() if own.role != "shown" for one in own.comparisons]
    return any(one.materially_worse and not result.models[one.challenger].retired for one in gated)


def _brief(comparison: Comparison) -> BriefComparison:
    return BriefComparison(
        baseline=comparison.baseline,
        challenger=comparison.challenger,
        design=comparison.design,
        verdict=comparison.verdict,
        materially_worse=bool(comparison.materially_worse),
        confidence=comparison.confidence,
        paired_confidence=comparison.paired.confidence if comparison.paired else None,
        difference=comparison.leading.difference,
    )


def _summary(models: Mapping[str, ModelCounts], result: Result | None) -> str:
    if result and result.headline:
        return result.headline
    if scored := sum(own.successes + own.failures for own in models.values()):
        return f"{scored:,} events are scored, and no result is published yet."
    return "No result is published yet."
