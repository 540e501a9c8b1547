"""The state of the service itself: counters, lag, gaps and receivers."""

from fastapi import APIRouter, Request
from msgspec import Struct

from betawatch import __version__
from betawatch.alerts.listing import AlertDocument, read_alerts
from betawatch.durations import iso
from betawatch.runtime import Runtime
from betawatch.service.tokens import Need
from betawatch.settings import Settings
from betawatch.settings.alerts import KINDS
from betawatch.settings.receivers import by_name
from betawatch.web.access import Asker
from betawatch.web.answers import Json, Refusal, answers
from betawatch.web.health import problems_of_parts
from storage.aggregates.buckets import HOUR
from storage.database import Connection
from storage.errors import StorageError
from storage.experiments import names
from storage.ingestion import counters, positions
from storage.publishing import leases, published
from storage.publishing.alerts import SEVERITIES, firing_counts
from storage.publishing.deliveries import backlogs

_GAPS = 100


class EventCounts(Struct):
    accepted: int
    rejected: int
    rejects_unstored: int  # rejected while `limits.rejects_bytes` were in use
    tombstones: int


class PartitionLag(Struct):
    topic: str
    partition: int
    position: int
    lag: int
    updated: str


class DataGap(Struct):
    topic: str
    partition: int
    lost: int | None  # null where the number is unknown
    message: str
    time: str


class PublisherState(Struct):
    alive: bool  # some process holds the publisher's lease
    last_published: str | None  # results are published only when they change


class ReceiverState(Struct):
    name: str
    backlog: int  # changes of alerts that it has yet to accept
    error: str | None  # why one of them was not delivered


class Status(Struct):
    """The state of the service. What comes from the database is null or empty while it is away."""

    version: str
    time: str
    interval: float
    ready: bool
    problems: dict[str, str]  # by part, for this process
    may_manage: bool  # whether the caller may change things
    experiments: int | None = None
    counters: EventCounts | None = None
    last_hour: EventCounts | None = None
    publisher: PublisherState | None = None
    firing_alerts: int | None = None
    firing_by_severity: dict[str, int] = {}
    alerts: list[AlertDocument] = []  # those that fire about the service itself
    alert_kinds: tuple[str, ...] = tuple(KINDS)
    undelivered_alerts: int | None = None
    receivers: list[ReceiverState] = []  # those of this process, and any other with a backlog
    lag: list[PartitionLag] = []
    gaps: list[DataGap] = []  # the newest first


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter()

    @router.get("/v1/status", responses=answers(Status))
    def get_status(request: Request, asker: Asker) -> Json:
        """Counters, consumer lag, gaps, and whether each part works. It answers while the database is away."""
        now, problems = runtime.clock(), problems_of_parts(runtime)
        status = Status(__version__, iso(now), runtime.settings.interval, not problems, problems, _may_manage(request))
        try:
            with runtime.database.read() as snapshot:
                _add_stored(status, snapshot, asker.settings, now)
        except StorageError as error:
            status.ready, status.problems = False, {**problems, "database": str(error)}
        return Json(status)

    return router


def _may_manage(request: Request) -> bool:
    try:
        request.app.state.access.admit(Need.MANAGE, request.scope["path"], request.headers)
    except Refusal:
        return False
    return True


def _add_stored(status: Status, snapshot: Connection, settings: Settings, now: float) -> None:
    last = published.last_published(snapshot)
    status.experiments = names.count_experiments(snapshot)
    status.counters = _event_counts(counters.read_counters(snapshot))
    status.last_hour = _event_counts(counters.read_counters(snapshot, since=now - HOUR))
    status.publisher = PublisherState(is_publishing(snapshot, now), None if last is None else iso(last))
    firing = {key: n for key, n in firing_counts(snapshot).items() if settings.covers(key[0])}
    status.firing_alerts = sum(firing.values())
    status.firing_by_severity = {one: sum(n for key, n in firing.items() if key[2] == one) for one in SEVERITIES}
    general = dict.fromkeys(kind for experiment, kind, _ in firing if experiment is None)
    found = (alert for kind in general for alert in read_alerts(snapshot, state="firing", kind=kind))
    status.alerts = [alert for alert in found if alert.experiment is None]
    waiting = {one.receiver: ReceiverState(*one) for one in backlogs(snapshot)}
    status.receivers = list(
        ({name: ReceiverState(name, 0, None) for name in by_name(settings.notify)} | waiting).values()
    )
    status.undelivered_alerts = sum(one.backlog for one in waiting.values())
    status.lag = [PartitionLag(*lag[:-1], iso(lag.updated)) for lag in positions.read_lag(snapshot)]
    status.gaps = [DataGap(*gap[:-1], iso(gap.created)) for gap in positions.read_gaps(snapshot)[:_GAPS]]


def is_publishing(snapshot: Connection, now: float) -> bool:
    return (leases.expiry(snapshot, "publisher") or 0) > now


def _event_counts(found: dict[str, int]) -> EventCounts:
    return EventCounts(*(found[name] for name in EventCounts.__struct_fields__))
