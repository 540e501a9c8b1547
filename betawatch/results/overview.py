"""The list of experiments: live counts beside the latest published comparisons."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

from msgspec import Struct

from betawatch.client.result import Comparison, Design, Difference, Result, Sides, Verdict
from betawatch.durations import iso
from betawatch.experiments.subjects import Subject, read_subjects
from betawatch.experiments.tallies import Tally, read_tallies
from betawatch.results.attention import Firing, Kind, Setback, read_kinds, read_published, setback_of, summary_of
from betawatch.results.rollouts import RolloutDocument, read_current
from betawatch.rollouts.state import State
from betawatch.settings import Settings
from storage.aggregates.buckets import OVERALL, Span
from storage.database import Connection
from storage.experiments import names
from storage.publishing.alerts import Alert, find_alerts, firing_counts
from stream.events.values import composed

Order = Literal["updated", "name"]


class ModelCounts(Struct):
    successes: int
    failures: int
    pending: int
    scores_only: int = 0  # answers that have scores, and no outcome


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
    setback: Setback | None = None  # bad news that this verdict does not tell


class BriefMetric(Struct):
    name: str
    percent: bool  # whether people read it as a percentage


class BriefRollout(Struct):
    model: str | None
    state: State | None
    share: float  # the model's
    held: bool


class ExperimentEntry(Struct):
    name: str
    baseline: str | None
    models: dict[str, ModelCounts]
    updated: str  # when an event last arrived
    published: str | None  # when `comparisons` were; null until the publisher has come by
    comparisons: list[BriefComparison]
    firing_alerts: int
    needs_attention: bool  # docs/dashboard.md says when
    summary: str
    firing: dict[str, str]  # by kind of alert, the gravest severity that fires
    silent: bool  # a `silent` alert fires, or nothing has arrived for `stale_after`
    metric: BriefMetric  # that of `comparisons`
    rollout: BriefRollout | None = None  # one that runs, or ended within a day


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
    rollouts = read_current(snapshot, [one.name for one in found], settings, now)
    kinds = read_kinds(snapshot, found, firing, rollouts, settings, now)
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
    alerts = {name: find_alerts(snapshot, experiment=name, firing=True) if firing[name] else [] for name in own}
    entries = [
        _entry(tally, published.get(name), alerts[name], rollouts.get(name), kinds, now)
        for name, tally in zip(own, tallies, strict=True)
    ]
    return Overview(entries, len(found), counts)


def _natural(name: str) -> list[str]:
    """
    >>> sorted(["b", "A10", "a9"], key=_natural)
    ['a9', 'A10', 'b']
    """
    return [part.zfill(20) if index % 2 else part for index, part in enumerate(re.split("([0-9]+)", name.casefold()))]


def _entry(
    tally: Tally,
    result: Result | None,
    alerts: Sequence[Alert],
    rollout: RolloutDocument | None,
    kinds: Mapping[Kind, set[str]],
    now: float,
) -> ExperimentEntry:
    subject, experiment = tally.subject, tally.subject.experiment
    metric = subject.metrics.get(result.metric if result else subject.main, subject.metric)
    counts = {name: tally.answers(model) for model, name in subject.models.items()}
    models = {
        name: ModelCounts(own.successes, own.failures, own.pending, own.scores_only) for name, own in counts.items()
    }
    silence = now - experiment.updated
    return ExperimentEntry(
        name=experiment.name,
        baseline=None if subject.baseline is None else subject.models[subject.baseline],
        models=models,
        updated=iso(experiment.updated),
        published=result.as_of if result else None,
        comparisons=[_brief(one, subject, result, alerts) for one in result.comparisons] if result else [],
        firing_alerts=len(alerts),
        needs_attention=experiment.name in kinds["attention"],
        summary=summary_of(subject, result, alerts, rollout, silence * (silence > subject.options.stale_after)),
        firing={one.kind: one.severity for one in reversed(alerts)},
        silent=experiment.name in kinds["silent"],
        metric=BriefMetric(metric.name, metric.is_share),
        rollout=_brief_rollout(rollout) if rollout else None,
    )


def _brief_rollout(rollout: RolloutDocument) -> BriefRollout:
    return BriefRollout(rollout.model, rollout.state, rollout.weights.get(rollout.model or "", 0.0), rollout.held)


def _brief(comparison: Comparison, subject: Subject, result: Result, alerts: Sequence[Alert]) -> BriefComparison:
    return BriefComparison(
        baseline=comparison.baseline,
        challenger=comparison.challenger,
        design=comparison.design,
        verdict=comparison.verdict,
        materially_worse=bool(comparison.materially_worse),
        confidence=comparison.confidence,
        paired_confidence=comparison.paired.confidence if comparison.paired else None,
        difference=comparison.leading.difference,
        retired=subject.number(comparison.challenger) in subject.retired,
        values=comparison.values,
        doubts=comparison.doubts,
        setback=setback_of(comparison.challenger, result, alerts),
    )
