"""The list of experiments: live counts beside the latest published comparisons."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Literal

import msgspec
from msgspec import Struct

from betawatch.client.result import Comparison, Design, Difference, Result, Sides, Verdict
from betawatch.durations import iso
from betawatch.experiments.layers import read_options
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject, read_subjects
from betawatch.experiments.tallies import Tally, read_tallies
from betawatch.formats import listed
from betawatch.results.reading import ALL
from betawatch.settings import Settings
from betawatch.settings.alerts import KINDS
from storage.aggregates.buckets import OVERALL, Span
from storage.database import Connection
from storage.experiments import names
from storage.experiments.names import MODEL, Experiment
from storage.publishing import documents
from storage.publishing.alerts import SEVERITIES, firing_counts
from stream.events.values import composed, shown

Kind = Literal["attention", "worse", "silent"]
Order = Literal["updated", "name"]
Firing = Counter[tuple[str, str]]  # an experiment's alerts, by kind and severity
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
    retired: bool
    values: Sides
    doubts: list[str]


class BriefMetric(Struct):
    name: str
    percent: bool  # whether people read it as a percentage


class ExperimentEntry(Struct):
    name: str
    baseline: str | None
    models: dict[str, ModelCounts]
    updated: str  # when an event last arrived
    published: str | None  # when `comparisons` were; null until the publisher has come by
    comparisons: list[BriefComparison]
    firing_alerts: int
    needs_attention: bool  # an alert but `better` fires, a challenger is materially worse, or the baseline is unseen
    summary: str
    firing: dict[str, str]  # by kind of alert, the gravest severity that fires
    silent: bool  # a `silent` alert fires, or nothing has arrived for `stale_after`
    metric: BriefMetric  # that of `comparisons`


class Overview(Struct):
    """One page of the experiments."""

    experiments: list[ExperimentEntry]
    total: int  # on all pages
    counts: dict[str, int]  # of those that the search finds: `all`, and how many each filter lets through


def read_overview(
    snapshot: Connection,
    settings: Settings,
    now: float,
    *,
    limit: int,
    offset: int = 0,
    search: str = "",
    only: Kind | None = None,
    order: Order = "updated",
) -> Overview:
    """Only the page's own counts are read, so the other experiments cost a few rows each."""
    wanted = composed(search).strip().casefold()
    every = names.all_experiments(snapshot)
    found = [one for one in every if wanted in one.name.casefold() and settings.covers(one.name)]
    firing: defaultdict[str | None, Firing] = defaultdict(Counter)
    for (name, kind, severity), n in firing_counts(snapshot).items():
        firing[name][kind, severity] = n
    kinds = _by_kind(snapshot, found, firing, settings, now)
    counts = {"all": len(found)} | {kind: len(own) for kind, own in kinds.items()}
    found = [one for one in found if only is None or one.name in kinds[only]]
    found.sort(
        key=lambda one: (
            one.name not in kinds["attention"],
            _natural(one.name) if order == "name" else -one.updated,
            one.id,
        )
    )
    page = read_subjects(snapshot, found[offset : offset + limit], settings)
    own = [subject.experiment.name for subject in page]
    published = read_published(snapshot, own)
    tallies = read_tallies(snapshot, [(subject, OVERALL, Span()) for subject in page])
    entries = [
        _entry(tally, published.get(name), firing[name], kinds) for name, tally in zip(own, tallies, strict=True)
    ]
    return Overview(entries, len(found), counts)


def _natural(name: str) -> list[str]:
    """
    >>> sorted(["b", "A10", "a9"], key=_natural)
    ['a9', 'A10', 'b']
    """
    return [part.zfill(20) if index % 2 else part for index, part in enumerate(re.split("([0-9]+)", name.casefold()))]


def _by_kind(
    snapshot: Connection,
    found: Sequence[Experiment],
    firing: Mapping[str | None, Firing],
    settings: Settings,
    now: float,
) -> dict[Kind, set[str]]:
    """The names of the experiments that each filter lets through."""
    options = read_options(snapshot, [one.name for one in found], settings)

    def alerted(*kinds: str) -> set[str]:
        return {name for name in options if any(kind in kinds for kind, _ in firing.get(name, ()))}

    behind = read_published(snapshot, list(documents.experiments_with_verdict(snapshot, "worse") & options.keys()))
    losses = {name: list(_losses(result)) for name, result in behind.items()}
    models = names.read_names(snapshot, [one.id for one in found if options[one.name].baseline], MODEL)
    unseen = {
        one.name
        for one in found
        if (own := models.get(one.id)) and all(options[one.name].baseline != model.value for model in own)
    }
    failing = {name for name, own in losses.items() if any(one.materially_worse for one in own)}
    return {
        "attention": alerted(*KINDS.keys() - {"better"}) | failing | unseen,
        "worse": alerted("worse", "recently_worse") | {name for name, own in losses.items() if own},
        "silent": alerted("silent") | {one.name for one in found if now - one.updated > options[one.name].stale_after},
    }


def _losses(result: Result) -> Iterator[Comparison]:
    """Of the challengers that are still in the running, on the metrics that gate them."""
    guarded = (one for own in result.metrics.values() if own.role == "guardrail" for one in own.comparisons)
    every = chain(result.comparisons, guarded)
    return (one for one in every if one.verdict == "worse" and not result.models[one.challenger].retired)


def read_published(snapshot: Connection, experiments: list[str]) -> dict[str, Result]:
    """The latest published all-time results."""
    return {name: _RESULT.decode(one) for name, one in documents.documents_of(snapshot, experiments, ALL).items()}


def _entry(tally: Tally, result: Result | None, firing: Firing, kinds: Mapping[Kind, set[str]]) -> ExperimentEntry:
    subject, comparisons = tally.subject, result.comparisons if result else []
    metric = subject.metrics.get(result.metric if result else subject.main, subject.metric)
    counts = {name: tally.answers(model) for model, name in subject.models.items()}
    models = {name: ModelCounts(own.successes, own.failures, own.pending) for name, own in counts.items()}
    return ExperimentEntry(
        name=subject.experiment.name,
        baseline=None if subject.baseline is None else subject.models[subject.baseline],
        models=models,
        updated=iso(subject.experiment.updated),
        published=result.as_of if result else None,
        comparisons=[_brief(one, retired=subject.number(one.challenger) in subject.retired) for one in comparisons],
        firing_alerts=firing.total(),
        needs_attention=subject.experiment.name in kinds["attention"],
        summary=_summary(subject, result),
        firing={kind: severity for severity in reversed(SEVERITIES) for kind, own in firing if own == severity},
        silent=subject.experiment.name in kinds["silent"],
        metric=BriefMetric(metric.name, metric.is_share),
    )


def _brief(comparison: Comparison, *, retired: bool) -> BriefComparison:
    return BriefComparison(
        baseline=comparison.baseline,
        challenger=comparison.challenger,
        design=comparison.design,
        verdict=comparison.verdict,
        materially_worse=bool(comparison.materially_worse),
        confidence=comparison.confidence,
        paired_confidence=comparison.paired.confidence if comparison.paired else None,
        difference=comparison.leading.difference,
        retired=retired,
        values=comparison.values,
        doubts=comparison.doubts,
    )


def _summary(subject: Subject, result: Result | None) -> str:
    others = [name for model, name in subject.models.items() if model != UNSEEN_MODEL]
    if subject.baseline == UNSEEN_MODEL and others:
        baseline = shown(subject.options.baseline)
        return f"The baseline {baseline} has sent no events, so nothing is judged. The models are {listed(others)}."
    return result.headline if result and result.headline else "No result is published yet."
