"""POST /v1/events."""

import asyncio
from hashlib import blake2b
from typing import Annotated

import msgspec
from fastapi import APIRouter, Header, Query, Request
from starlette.concurrency import run_in_threadpool

from betawatch.errors import BadInput
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from betawatch.web.access import Asker
from betawatch.web.answers import Json, Refusal, answer, answers
from betawatch.web.bodies import Bodies, turn
from betawatch.web.parameters import ONLY_KNOWN
from betawatch.web.scopes import check_events
from storage.database import Connection
from storage.requests import Answered, claim_request, store_answer
from storage.tables import digest
from stream.batch import Batch
from stream.commit import Committer, Receipt
from stream.events import DEFAULT_EXPERIMENT, Origin
from stream.values import BadEvent, as_name

_LISTED = 20_000
_EXAMPLE = {"model": "v1", "correct": True}
_BODY = {
    "description": "One event, an array of events, or JSON Lines. The Content-Type is ignored.",
    "required": True,
    "content": {
        "application/json": {
            "schema": {"anyOf": [{"type": "object"}, {"type": "array", "items": {}}]},
            "example": _EXAMPLE,
        },
        "text/plain": {"schema": {"type": "string"}, "example": msgspec.json.encode(_EXAMPLE).decode()},
    },
}


class RejectedEvent(msgspec.Struct):
    index: int  # within the request, from 0
    reason: str


class Counted(msgspec.Struct, omit_defaults=True):
    """The events are committed. A duplicate is accepted, and changes no count."""

    accepted: int
    rejected: list[RejectedEvent]
    reason: str | None = None  # only if the body held no event, or `rejected` is cut short


class _Repeated(Exception):
    """Leaves the commit's transaction with nothing written."""

    def __init__(self, first: Answered) -> None:
        self.first = first


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(dependencies=ONLY_KNOWN)
    limits, committer = runtime.settings.limits, runtime.committer()
    bodies = Bodies(limits.message_bytes, "limits.message_bytes", runtime.settings.http.upload_timeout)
    # Commits take turns anyway. Waiting here costs no thread, and only one body at a time is unzipped and decoded.
    committing = asyncio.Semaphore(1)
    unusable = answer(Counted, "No event was usable.")

    @router.post(
        "/v1/events",
        responses={**answers(Counted, 400, 408, 409, 413, 415, 503), 422: unusable},
        openapi_extra={"requestBody": _BODY},
    )
    async def post_events(
        request: Request,
        asker: Asker,
        experiment: Annotated[str, Query(description="For the events that name none.")] = DEFAULT_EXPERIMENT,
        key: Annotated[
            str | None, Header(alias="Idempotency-Key", description="A retry within 24 hours gets the first answer.")
        ] = None,
    ) -> Json:
        """Count events. The answer comes after the commit."""
        try:
            name = as_name(experiment, "experiment", limits.name_length) or DEFAULT_EXPERIMENT
        except BadEvent as error:
            raise BadInput(str(error)) from None
        zipped = _is_zipped(request)
        origin = Origin(f"HTTP from {request.client.host}" if request.client else "HTTP", runtime.clock(), name)
        async with bodies.held(request) as body, turn(committing):
            return await run_in_threadpool(
                lambda: _count(committer, asker.settings, bodies.unzipped(body) if zipped else body, origin, key)
            )

    return router


def _is_zipped(request: Request) -> bool:
    encoding = request.headers.get("content-encoding", "").lower()
    if encoding not in {"", "identity", "gzip", "x-gzip"}:
        raise Refusal(415, "the only Content-Encoding that is taken is gzip", {"Accept-Encoding": "gzip"})
    return encoding.endswith("gzip")


def _count(committer: Committer, settings: Settings, body: bytes, origin: Origin, key: str | None) -> Json:
    body_hash = blake2b(body, digest_size=16, salt=digest(origin.experiment)).digest() if key else b""

    def fill(batch: Batch) -> None:
        batch.add_json(body, origin)
        check_events(settings, batch)

    def claim(transaction: Connection) -> None:
        if key and (first := claim_request(transaction, key, body_hash, origin.time)):
            raise _Repeated(first)

    def remember(transaction: Connection, receipt: Receipt) -> None:
        if key:
            store_answer(transaction, key, msgspec.json.encode(_counted(receipt)))

    try:
        receipt = committer.commit(fill, before=claim, after=remember)
    except _Repeated as repeated:
        if repeated.first.body_hash != body_hash:
            raise Refusal(409, "this Idempotency-Key was used for another body or experiment; use a new key") from None
        counted, headers = msgspec.json.decode(repeated.first.answer, type=Counted), {"Idempotent-Replayed": "true"}
    else:
        counted, headers = _counted(receipt), {}
    return Json(counted, 200 if counted.accepted else 422, headers)


def _counted(receipt: Receipt) -> Counted:
    rejected = [RejectedEvent(index, reject.reason) for index, reject in receipt.rejected[:_LISTED]]
    if len(receipt.rejected) > _LISTED:
        cut = f"only the first {_LISTED:,} of {len(receipt.rejected):,} rejected events are listed"
        return Counted(receipt.accepted, rejected, cut)
    return Counted(receipt.accepted, rejected, None if receipt.accepted or rejected else "the body holds no event")
