"""Reading request bodies in bounded memory and time."""

import asyncio
import gzip
import zlib
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from io import BytesIO
from typing import NamedTuple, TypeVar

import msgspec
from starlette.requests import ClientDisconnect, Request

from betawatch.errors import BadInput
from betawatch.web.answers import RETRY_SOON, Refusal
from stream.events.messages import UNDECODABLE

T = TypeVar("T")
# A body past each size needs one of so many places. The smallest need none: connections are bounded.
_PLACES = {2**16: 64, 2**20: 4}
SIZES = tuple(_PLACES)
_LONGEST_WAIT = 30.0
_HANG_UP = {"Connection": "close"}


class Limit(NamedTuple):
    """On a body's size, as sent and unzipped."""

    size: int
    name: str

    def check(self, size: float, what: str = "the body") -> None:
        if size > self.size:
            raise Refusal(413, f"{what} is over the limit of {self.size:,} bytes ({self.name})")

    def unzipped_size(self, body: bytes) -> int:
        """It keeps nothing, and stops at the limit, however much more the body would inflate to."""
        try:
            size = gzip.GzipFile(fileobj=BytesIO(body)).seek(self.size + 1)
        except (OSError, EOFError, zlib.error):
            raise Refusal(400, "Content-Encoding says gzip, but the body is not whole, valid gzip") from None
        self.check(size, "once unzipped, the body")
        return size


class Bodies:
    """Holds many small bodies at once and a few large ones, so that large or slow uploads hold up no small one."""

    def __init__(self, limit: int, limit_name: str, timeout: float) -> None:
        self.limit = Limit(limit, limit_name)
        self._timeout = timeout
        self._places = {size: asyncio.Semaphore(places) for size, places in _PLACES.items()}

    @asynccontextmanager
    async def held(self, request: Request, limit: Limit | None = None) -> AsyncIterator[bytes]:
        """The body as it was sent. Its place is taken until the block ends."""
        limit, declared = limit or self.limit, request.headers.get("content-length", "")
        limit.check(float(declared) if declared.isdecimal() else 0)
        async with AsyncExitStack() as places:
            yield await self._read(request, limit, places)

    async def decoded(self, request: Request, shape: type[T], example: str) -> T:
        """Raises `BadInput`, with this example of what is wanted."""
        async with self.held(request) as body:
            try:
                return msgspec.json.decode(body, type=shape)
            except UNDECODABLE as error:
                raise BadInput(f"{error}; send JSON such as {example}") from None

    async def _read(self, request: Request, limit: Limit, places: AsyncExitStack) -> bytes:
        body, clock = BytesIO(), asyncio.get_running_loop().time
        try:
            async with asyncio.timeout(self._timeout) as deadline:
                async for chunk in request.stream():
                    size = body.tell() + len(chunk)
                    limit.check(size)
                    for bound, own in self._places.items():
                        if body.tell() <= bound < size:
                            # The wait for a place is ours, so it is not charged to the sender.
                            deadline.reschedule(None)
                            await places.enter_async_context(turn(own))
                            deadline.reschedule(clock() + self._timeout)
                    body.write(chunk)
        except TimeoutError:
            reason = (
                f"the body took over {self._timeout:g} seconds to arrive (http.upload_timeout); nothing was counted"
            )
            raise Refusal(408, reason, _HANG_UP) from None
        except ClientDisconnect:
            raise Refusal(400, "the connection closed before the body was complete") from None
        return body.getvalue()


def small_bodies() -> Bodies:
    """For the routes that take no events."""
    return Bodies(2**16, "a request's size", 5.0)


@asynccontextmanager
async def turn(places: asyncio.Semaphore) -> AsyncIterator[None]:
    """Hold one of the places, or refuse the request if none comes free in time."""
    try:
        async with asyncio.timeout(_LONGEST_WAIT):
            await places.acquire()
    except TimeoutError:
        raise Refusal(503, "too many requests are waiting; nothing was counted, so send it again", RETRY_SOON) from None
    try:
        yield
    finally:
        places.release()
