"""GET /metrics. All but the commit times and readiness comes from the database, so any process gives the same."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fastapi import APIRouter
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.responses import PlainTextResponse

from betawatch import __version__
from betawatch.alerts.kinds.stalled import watched_lag
from betawatch.client.result import Comparison, Result
from betawatch.experiments.subjects import Subject, read_subjects
from betawatch.experiments.tallies import read_tallies
from betawatch.results.attention import read_published
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from betawatch.web.health import problems_of_parts
from betawatch.web.status import is_publishing
from storage.aggregates.buckets import DAY, OVERALL, Span
from storage.database import Connection
from storage.errors import StorageError
from storage.experiments import names
from storage.ingestion import counters
from storage.publishing import published
from storage.publishing.alerts import firing_counts
from storage.publishing.deliveries import count_deliveries

_COMMIT_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_MEDIA_TYPE = "text/plain; version=0.0.4"
_TOTALS = {
    "events_accepted": (counters.ACCEPTED, "Events that were usable, duplicates included."),
    "events_rejected": (counters.REJECTED, "Events that could not be used."),
    "rejects_unstored": (counters.REJECTS_UNSTORED, "Rejected events that were not kept, for lack of room."),
    "tombstones": (counters.TOMBSTONES, "Kafka records without a value that were skipped."),
}
_Sample = tuple[Sequence[str], float]  # label values, and the figure


def routes(runtime: Runtime) -> APIRouter:
    router, registry = APIRouter(), CollectorRegistry()
    commits = Histogram(
        "betawatch_commit_seconds", "How long this process's commits took.", buckets=_COMMIT_SECONDS, registry=registry
    )
    runtime.commit_observers.append(commits.observe)
    ProcessCollector(registry=registry)
    registry.register(_Figures(runtime))

    @router.get("/metrics", response_class=PlainTextResponse, response_description="The Prometheus text format.")
    def get_metrics() -> PlainTextResponse:
        """Figures for Prometheus. It answers while the database is away."""
        return PlainTextResponse(generate_latest(registry), media_type=_MEDIA_TYPE)

    return router


class _Figures(Collector):
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def collect(self) -> Iterator[Metric]:
        runtime = self._runtime
        try:
            with runtime.database.read() as snapshot:
                stored = list(_stored(snapshot, runtime.settings, runtime.clock()))
        except StorageError:
            stored = []
        yield from stored
        problems = problems_of_parts(runtime)
        parts = {"database": bool(stored) and "database" not in problems} | {
            part: part not in problems for part in list(runtime.checks)
        }
        ready = [([part], works) for part, works in parts.items()]
        yield _gauge("ready", "Whether a part of this process can work.", ["part"], ready)
        yield _gauge("build_info", "The version.", ["version"], [([__version__], 1)])


def _stored(snapshot: Connection, settings: Settings, now: float) -> Iterator[Metric]:
    experiments = names.all_experiments(snapshot)
    subjects = _exported(snapshot, experiments, settings, now)
    yield _single("experiments", "Experiments in the database.", len(experiments))
    yield _single("experiments_omitted", "Experiments past http.metrics_models.", len(experiments) - len(subjects))
    yield from _service(snapshot, settings, now)
    yield from _models(snapshot, subjects)
    yield from _rollouts(subjects)
    results = read_published(snapshot, [subject.experiment.name for subject in subjects])
    yield _values(results)
    yield from _comparisons(results)
    exported = {None, *(subject.experiment.name for subject in subjects)}
    firing: Counter[tuple[str, str, str]] = Counter()
    for (experiment, kind, severity), n in firing_counts(snapshot).items():
        firing[(experiment or "") if experiment in exported else names.OTHER, kind, severity] += n
    yield _gauge("alerts_firing", "Alerts that fire now.", ["experiment", "kind", "severity"], firing.items())


def _exported(
    snapshot: Connection, experiments: Sequence[names.Experiment], settings: Settings, now: float
) -> list[Subject]:
    """Configured experiments first, then live ones, the oldest first: a flood of new names displaces none."""
    room, kept = settings.http.metrics_models, []
    ranked = sorted(
        experiments, key=lambda one: (one.name not in settings.experiments, one.updated < now - DAY, one.id)
    )
    for subject in read_subjects(snapshot, ranked[:room], settings):
        room -= max(1, len(subject.models))
        if room < 0:
            break
        kept.append(subject)
    return kept


def _service(snapshot: Connection, settings: Settings, now: float) -> Iterator[Metric]:
    totals, lags = counters.read_counters(snapshot), watched_lag(snapshot, settings.kafka, now)
    for name, (counter, meaning) in _TOTALS.items():
        yield CounterMetricFamily(f"betawatch_{name}", meaning, totals[counter])
    room = totals[counters.REJECT_BYTES] / settings.limits.rejects_bytes
    yield _single("reject_store_used_ratio", "The share of limits.rejects_bytes that is in use.", room)
    yield _single("notifications_waiting", "Messages that no receiver has accepted yet.", count_deliveries(snapshot))
    yield _single("publisher_alive", "Whether some process holds the publisher's lease.", is_publishing(snapshot, now))
    if (last := published.last_published(snapshot)) is not None:
        yield _single("last_publication_age_seconds", "The time since a result last changed.", max(0, now - last))
    partitions = [([lag.topic, str(lag.partition)], lag) for lag in lags]
    where = ["topic", "partition"]
    yield _gauge("consumer_lag", "Records that wait to be read.", where, ((at, lag.lag) for at, lag in partitions))
    offsets = ((at, lag.position) for at, lag in partitions)
    yield _gauge("consumer_position", "The next offset to be counted.", where, offsets)
    ages = ((at, max(0, now - lag.updated)) for at, lag in partitions)
    yield _gauge("consumer_report_age_seconds", "The time since a consumer reported the lag.", where, ages)


def _models(snapshot: Connection, subjects: Sequence[Subject]) -> Iterator[Metric]:
    rows = [
        ([tally.subject.experiment.name, name], tally.answers(model), tally.subject.options.task)
        for tally in read_tallies(snapshot, [(subject, OVERALL, Span()) for subject in subjects])
        for model, name in tally.subject.models.items()
    ]
    # Gauges, because a correction takes a count back.
    meanings = {"successes": "Right answers.", "failures": "Wrong answers.", "pending": "Predictions without a label."}
    for field, meaning in meanings.items():
        # A regression's answers are neither right nor wrong.
        counts = ((at, getattr(n, field)) for at, n, task in rows if task != "regression" or field == "pending")
        yield _gauge(f"model_{field}", meaning, ["experiment", "model"], counts)


def _rollouts(subjects: Sequence[Subject]) -> Iterator[Metric]:
    latest = [([one.experiment.name, own.model], own) for one in subjects if (own := one.decided.rollout)]
    labels, states = ["experiment", "model"], (([*at, own.state], 1) for at, own in latest)
    yield _gauge("rollout_state", "1 for the state of the latest rollout.", [*labels, "state"], states)
    shares = ((at, own.share) for at, own in latest)
    yield _gauge("rollout_share", "The share of the traffic that the latest rollout gives its model.", labels, shares)


def _values(results: Mapping[str, Result]) -> Metric:
    values = [
        ([experiment, model, metric], one.value)
        for experiment, result in results.items()
        for metric, own in result.metrics.items()
        for model, one in own.models.items()
        if own.role != "shown" and one.value is not None
    ]
    meaning = "The observed value of the experiment's metric, and of each guardrail."
    return _gauge("metric_value", meaning, ["experiment", "model", "metric"], values)


def _comparisons(results: Mapping[str, Result]) -> Iterator[Metric]:
    def pages(experiment: str, one: Comparison) -> bool:
        return bool(one.materially_worse) and not results[experiment].models[one.challenger].retired

    rows = [([name, one.baseline, one.challenger], one) for name, own in results.items() for one in own.comparisons]
    labels = ["experiment", "baseline", "challenger"]
    figures: dict[str, tuple[str, Iterable[_Sample]]] = {
        "confidence": ("P(the challenger is better), for one look.", ((at, one.confidence) for at, one in rows)),
        "paired_confidence": (
            "The same on shared examples.",
            ((at, one.paired.confidence) for at, one in rows if one.paired),
        ),
        "difference": (
            "The challenger's value less the baseline's.",
            ((at, one.leading.difference.mean) for at, one in rows),
        ),
        "materially_worse": (
            "Whether a challenger in service is worse by more than the tolerance.",
            ((at, pages(at[0], one)) for at, one in rows),
        ),
    }
    for name, (meaning, samples) in figures.items():
        yield _gauge(name, meaning, labels, samples)
    verdicts = (([*at, one.verdict], 1) for at, one in rows if one.verdict)
    yield _gauge("verdict", "1 for the verdict that holds now.", [*labels, "verdict"], verdicts)
    guarded = (
        ([experiment, one.baseline, one.challenger, metric], pages(experiment, one))
        for experiment, result in results.items()
        for metric, own in result.metrics.items()
        for one in own.comparisons
        if own.role == "guardrail"
    )
    yield _gauge("guardrail_worse", "Whether it is materially worse on a guardrail.", [*labels, "metric"], guarded)


def _gauge(name: str, meaning: str, labels: Sequence[str], samples: Iterable[_Sample]) -> Metric:
    family = GaugeMetricFamily(f"betawatch_{name}", meaning, labels=labels)
    for values, figure in samples:
        family.add_metric(values, float(figure))
    return family


def _single(name: str, meaning: str, figure: float) -> Metric:
    return _gauge(name, meaning, [], [([], figure)])
