"""Keeping room for new connections, however many old ones say nothing."""

import asyncio
import sys
from contextlib import suppress
from typing import Any

from uvicorn.protocols.http.auto import AutoHTTPProtocol

_MOST = 1000
_HEADER_SECONDS = 10.0
_BUSY = b"HTTP/1.1 503 Service Unavailable\r\nRetry-After: 5\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"


def most_connections() -> int:
    """Half of the files that the process may open, since the database and Kafka need theirs."""
    if sys.platform == "win32":
        return _MOST
    import resource

    files = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return _MOST if files == resource.RLIM_INFINITY else min(_MOST, files // 2)


def bounded_protocol(most: int, header_seconds: float = _HEADER_SECONDS) -> type[asyncio.Protocol]:
    """uvicorn's protocol for one server. Its own limit turns the newcomers away, and it waits for headers for ever."""
    by_silence: dict[Any, None] = {}  # the open connections, the longest silent first

    class Bounded(AutoHTTPProtocol):  # type: ignore[misc, valid-type]
        _deadline: asyncio.TimerHandle | None = None

        def connection_made(self, transport: asyncio.Transport) -> None:
            super().connection_made(transport)
            if len(by_silence) >= most:
                if (silent := next((one for one in by_silence if one._awaits_peer()), None)) is None:
                    transport.write(_BUSY)
                    transport.close()
                    return
                silent._hang_up()
            by_silence[self] = None
            self._start_clock()

        def data_received(self, data: bytes) -> None:
            with suppress(KeyError):
                by_silence[self] = by_silence.pop(self)
            super().data_received(data)

        def on_response_complete(self) -> None:
            self._start_clock()
            super().on_response_complete()

        def connection_lost(self, error: Exception | None) -> None:
            by_silence.pop(self, None)
            if self._deadline:
                self._deadline.cancel()
            super().connection_lost(error)

        def _start_clock(self) -> None:
            if self._deadline:
                self._deadline.cancel()
            self._deadline = self.loop.call_later(header_seconds, self._close_if_idle)

        def _close_if_idle(self) -> None:
            if self._is_idle():
                self.transport.close()  # once the last answer is sent, however slowly it is read

        def _is_idle(self) -> bool:
            return self.cycle is None or self.cycle.response_complete

        def _awaits_peer(self) -> bool:
            """Nothing of its request has been counted yet, or all of it has been answered."""
            return self._is_idle() or self.cycle.more_body or self.flow.write_paused

        def _hang_up(self) -> None:
            del by_silence[self]
            self.transport.abort()

    return Bounded
