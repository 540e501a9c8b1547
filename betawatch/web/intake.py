"""From a request's body to its commit, in lanes by size, so that large bodies hold up no small one."""

import asyncio
from collections.abc import Callable
from gzip import GzipFile
from io import BytesIO
from typing import NamedTuple, TypeVar

import msgspec
from fastapi import Request
from starlette.concurrency import run_in_threadpool

from betawatch.runtime import Runtime
from betawatch.web.answers import Refusal
from betawatch.web.bodies import SIZES, Bodies, Limit, turn
from storage.database import Connection
from storage.ingestion.requests import Answered, claim_request, store_answer
from stream.aggregation.work import TooMuch
from stream.commit import Committer, Receipt
from stream.events.batch import Batch

T = TypeVar("T")
_LISTED = 20_000


class RejectedEvent(msgspec.Struct):
    index: int  # within the request, from 0
    reason: str


class Counted(msgspec.Struct, omit_defaults=True):
    """The events are committed. A duplicate is accepted, and changes no count."""

    accepted: int
    rejected: list[RejectedEvent]
    reason: str | None = None  # only if the body held no event, or `rejected` is cut short


class _Lane(NamedTuple):
    # Commits take turns anyway. Waiting here costs no thread, and a lane unzips and decodes one body at a time.
    committing: asyncio.Semaphore
    committer: Committer


class _Repeated(Exception):
    """Leaves the commit's transaction with nothing written."""

    def __init__(self, first: Answered) -> None:
        self.first = first


class Intake:
    """The routes that count share one, and so share its bound on memory."""

    def __init__(self, runtime: Runtime) -> None:
        settings = runtime.settings
        self._bodies = Bodies(settings.limits.message_bytes, "limits.message_bytes", settings.http.upload_timeout)
        self._lanes = [_Lane(asyncio.Semaphore(1), runtime.committer()) for _ in range(len(SIZES) + 1)]

    async def take(self, request: Request, count: Callable[[Committer, bytes], T], limit: Limit | None = None) -> T:
        """Call `count` with the whole, unzipped body, in a thread, when its turn comes."""
        encoding, bodies = request.headers.get("content-encoding", "").lower(), self._bodies
        if encoding not in {"", "identity", "gzip", "x-gzip"}:
            raise Refusal(415, "the only Content-Encoding that is taken is gzip", {"Accept-Encoding": "gzip"})
        is_zipped = encoding.endswith("gzip")
        limit = limit or bodies.limit
        async with bodies.held(request, limit) as body:
            size = await run_in_threadpool(limit.unzipped_size, body) if is_zipped else len(body)
            lane = self._lanes[sum(size > bound for bound in SIZES)]
            async with turn(lane.committing):
                return await run_in_threadpool(
                    lambda: count(lane.committer, GzipFile(fileobj=BytesIO(body)).read() if is_zipped else body)
                )


def place_of(request: Request) -> str:
    return f"HTTP from {request.client.host}" if request.client else "HTTP"


def commit_once(
    committer: Committer, fill: Callable[[Batch], None], key: str | None, body_hash: bytes
) -> tuple[Counted, bool]:
    """The answer, and whether it is the one that an earlier request with this key was given.

    An empty `body_hash` matches that of any earlier request.
    """

    def claim(transaction: Connection) -> None:
        if key and (first := claim_request(transaction, key, body_hash, committer.clock())):
            raise _Repeated(first)

    def remember(transaction: Connection, receipt: Receipt) -> None:
        if key:
            store_answer(transaction, key, msgspec.json.encode(_counted(receipt)))

    try:
        receipt = committer.commit(fill, before=claim, after=remember, most=committer.limits.request_counts)
    except TooMuch as error:
        raise Refusal(413, str(error)) from None
    except _Repeated as repeated:
        if body_hash and repeated.first.body_hash != body_hash:
            raise Refusal(409, "this Idempotency-Key was used for another body or experiment; use a new key") from None
        return msgspec.json.decode(repeated.first.answer, type=Counted), True
    return _counted(receipt), False


def _counted(receipt: Receipt) -> Counted:
    rejected = [RejectedEvent(index, reject.reason) for index, reject in receipt.rejected[:_LISTED]]
    if len(receipt.rejected) > _LISTED:
        cut = f"only the first {_LISTED:,} of {len(receipt.rejected):,} rejected events are listed"
        return Counted(receipt.accepted, rejected, cut)
    return Counted(receipt.accepted, rejected, None if receipt.accepted or rejected else "the body holds no event")
