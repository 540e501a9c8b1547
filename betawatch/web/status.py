"""The state of the service itself: counters, lag, gaps and rejected events."""

from collections.abc import Iterable
from typing import Annotated

from fastapi import APIRouter, Query
from msgspec import Struct

from betawatch import __version__
from betawatch.durations import iso
from betawatch.runtime import Runtime
from betawatch.settings.receivers import by_name
from betawatch.web.answers import Json, answers
from betawatch.web.health import problems_of_parts
from betawatch.web.parameters import ONLY_KNOWN, Limit
from storage import counters, leases, names, positions, published, rejects
from storage.alerts import firing_counts
from storage.buckets import HOUR
from storage.database import Connection
from storage.deliveries import backlogs
from storage.errors import StorageError

_PREVIEW_BYTES = 500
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
    experiments: int | None = None
    counters: EventCounts | None = None
    last_hour: EventCounts | None = None
    publisher: PublisherState | None = None
    firing_alerts: int | None = None
    undelivered_alerts: int | None = None
    receivers: list[ReceiverState] = []  # those of this process, and any other with a backlog
    lag: list[PartitionLag] = []
    gaps: list[DataGap] = []  # the newest first


class StoredReject(Struct):
    id: int
    time: str
    origin: str
    reason: str
    preview: str  # the start of the event, with bytes that are not UTF-8 escaped
    truncated: bool


class Rejects(Struct):
    """Events that were set aside, the newest first."""

    rejects: list[StoredReject]
    total: int  # that are stored
    next: int | None  # the `before` of the next page


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter()

    @router.get("/v1/status", responses=answers(Status))
    def get_status() -> Json:
        """Counters, consumer lag, gaps, and whether each part works. It answers while the database is away."""
        now, problems = runtime.clock(), problems_of_parts(runtime)
        status = Status(__version__, iso(now), runtime.settings.interval, not problems, problems)
        try:
            with runtime.database.read() as snapshot:
                _add_stored(status, snapshot, by_name(runtime.settings.notify), now)
        except StorageError as error:
            status.ready, status.problems = False, {"database": str(error), **problems}
        return Json(status)

    @router.get("/v1/rejects", responses=answers(Rejects, 400, 503), dependencies=ONLY_KNOWN)
    def get_rejects(
        limit: Limit = 100,
        before: Annotated[int | None, Query(ge=0, le=2**53, description="Only rejects with a lower id.")] = None,
    ) -> Json:
        """The events that could not be used, with their reasons."""
        with runtime.database.read() as snapshot:
            found = rejects.latest_rejects(snapshot, limit + 1, before=before, preview=_PREVIEW_BYTES + 1)
            total = rejects.count_rejects(snapshot)
        page = [_stored(reject) for reject in found[:limit]]
        return Json(Rejects(page, total, page[-1].id if len(found) > limit else None))

    return router


def _add_stored(status: Status, snapshot: Connection, receivers: Iterable[str], now: float) -> None:
    last = published.last_published(snapshot)
    status.experiments = names.count_experiments(snapshot)
    status.counters = _event_counts(counters.read_counters(snapshot))
    status.last_hour = _event_counts(counters.read_counters(snapshot, since=now - HOUR))
    status.publisher = PublisherState(is_publishing(snapshot, now), None if last is None else iso(last))
    status.firing_alerts = sum(firing_counts(snapshot).values())
    waiting = {one.receiver: ReceiverState(*one) for one in backlogs(snapshot)}
    status.receivers = list(({name: ReceiverState(name, 0, None) for name in receivers} | waiting).values())
    status.undelivered_alerts = sum(one.backlog for one in waiting.values())
    status.lag = [PartitionLag(*lag[:-1], iso(lag.updated)) for lag in positions.read_lag(snapshot)]
    status.gaps = [DataGap(*gap[:-1], iso(gap.created)) for gap in positions.read_gaps(snapshot)[:_GAPS]]


def is_publishing(snapshot: Connection, now: float) -> bool:
    return (leases.expiry(snapshot, "publisher") or 0) > now


def _event_counts(found: dict[str, int]) -> EventCounts:
    return EventCounts(*(found[name] for name in EventCounts.__struct_fields__))


def _stored(reject: rejects.Reject) -> StoredReject:
    payload = reject.payload or b""  # SQLite's substr() of no bytes is null
    preview = payload[:_PREVIEW_BYTES].decode(errors="backslashreplace")
    return StoredReject(
        reject.id, iso(reject.created), reject.origin, reject.reason, preview, len(payload) > _PREVIEW_BYTES
    )
