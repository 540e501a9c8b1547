"""One process's buffer of events, and the thread that sends it. A batch leaves only once the service has answered."""

import logging
import random
import threading
import time
import uuid
from collections import deque
from contextlib import closing
from multiprocessing.util import Finalize
from typing import Any

import msgspec

from .transport import THREAD, Refused, Transport, Unavailable

log = logging.getLogger("betawatch.client")

_BATCH_BYTES = 1_000_000  # nginx refuses a body over 1 MiB unless told otherwise
_KEPT_REJECTS = 1000
_LONGEST_BACKOFF, _LONGEST_RETRY_AFTER = 2.0, 30.0
_GIVE_UP_AFTER = 23 * 3600  # the service forgets a key after 24 hours, and would then count a retry again
_IDLE_SECONDS = _WARN_EVERY = 60.0
_JITTER = random.SystemRandom()  # the shared generator may be seeded by the host, for its own draws


class Reject(msgspec.Struct):
    event: dict[str, Any]
    reason: str


class Flushed(msgspec.Struct):
    """What became of the events since the last flush. Each is in one of the four counts."""

    accepted: int = 0
    rejected: int = 0  # they cannot be used
    dropped: int = 0  # the buffer was full, or the service refused their request
    pending: int = 0  # not yet answered for; the client keeps trying
    rejects: list[Reject] = []  # the first thousand
    problem: str | None = None  # why events were dropped, or are pending


class _Listed(msgspec.Struct):
    index: int
    reason: str


class _Counted(msgspec.Struct):
    accepted: int
    rejected: list[_Listed]


class Sender:
    """The thread runs only while there is traffic, so a forgotten client leaves nothing behind."""

    def __init__(self, url: str, token: str | None, capacity: int, interval: float, timeout: float) -> None:
        self._url, self._token = url, token
        self._capacity, self._interval, self._timeout = capacity, interval, timeout
        # Re-entrant, since a signal handler may log. It is never held during I/O.
        self._lock = threading.RLock()
        self._changed = threading.Condition(self._lock)
        self._open = bytearray()  # JSON Lines
        self._sealed: deque[bytearray] = deque()
        self._held = 0  # bytes, with those in flight
        self._taken = self._settled = 0  # events
        self._report = Flushed()
        self._outage: str | None = None
        self._running = self._closing = False
        self._at_exit: Finalize[Any] | None = None
        self._unsaid: dict[str, tuple[int, str]] = {}  # by what happened to them: how many events, and why
        self._quiet_until = float("-inf")

    def add(self, line: bytes) -> None:
        size = len(line) + 1
        with self._lock:
            if self._held + size > self._capacity:
                full = f"the buffer of {self._capacity:,} bytes is full"
                self._drop(1, f"{full}; {self._outage}" if self._outage else full)
            else:
                if len(self._open) + size > _BATCH_BYTES:
                    self._seal()
                self._open += line + b"\n"
                self._held += size
                self._taken += 1
            if not self._running:
                self._start()

    def reject(self, event: dict[str, Any], reason: str) -> None:
        """An event that cannot even be sent."""
        with self._lock:
            self._reject(1, [Reject(event, reason)])
            if not self._running:
                self._start()

    def flush(self, timeout: float) -> Flushed:
        with self._lock:
            self._seal()
            logged = self._taken
            self._changed.wait_for(lambda: self._settled >= logged, min(timeout, threading.TIMEOUT_MAX))
            report, self._report = self._report, Flushed()
            if pending := max(0, logged - self._settled):
                report.pending = pending
                report.problem = report.problem or self._outage or f"no answer yet from {self._url}"
        return report

    def close(self) -> Flushed:
        report = self.flush(self._timeout)
        with self._lock:
            self._closing = True
            self._changed.notify_all()
            if report.pending and self._at_exit:
                self._at_exit.cancel()  # they have had their time
        self._warn(at_once=True)
        if report.pending:
            log.warning("%d events are not sent, and are lost if the process ends: %s", report.pending, report.problem)
        return report

    def _start(self) -> None:
        self._running, self._closing = True, False
        # Unlike atexit, this also runs when a child of multiprocessing ends.
        self._at_exit = Finalize(None, self.close, exitpriority=0)
        try:
            threading.Thread(target=self._run, name=THREAD, daemon=True).start()
        except RuntimeError as error:
            self._at_exit.cancel()
            self._running, self._outage = False, f"the sending thread did not start: {error}"

    def _seal(self) -> None:
        if self._open:
            batch, self._open = self._open, bytearray()
            self._sealed.append(batch)
            self._changed.notify_all()

    def _run(self) -> None:
        with closing(Transport(self._url, self._token, timeout=self._timeout)) as transport:
            while batch := self._next_batch():
                self._send(transport, batch)
                self._warn()
        self._warn(at_once=True)

    def _next_batch(self) -> bytes | None:
        idle_from = time.monotonic() + _IDLE_SECONDS
        while True:
            with self._lock:
                if not self._changed.wait_for(lambda: self._sealed or self._closing, self._interval) or self._closing:
                    self._seal()
                if self._sealed:
                    return bytes(self._sealed.popleft())
                if self._closing or time.monotonic() > idle_from:
                    self._running = False
                    if self._at_exit:
                        self._at_exit.cancel()
                    return None
            self._warn()

    def _send(self, transport: Transport, batch: bytes) -> None:
        events = batch.count(b"\n")
        try:
            counted = self._post(transport, batch)
            lines = batch.split(b"\n") if counted.rejected else []
            listed = counted.rejected[:_KEPT_REJECTS]
            rejects = [Reject(msgspec.json.decode(lines[one.index]), one.reason) for one in listed]
        except Exception as error:
            if isinstance(error, Refused) and error.status == 413 and events > 1:
                middle = batch.rfind(b"\n", 0, len(batch) // 2) + 1 or batch.index(b"\n") + 1
                self._send(transport, batch[:middle])
                self._send(transport, batch[middle:])
                return
            with self._lock:
                self._drop(events, str(error))
                self._settle(events, len(batch))
        else:
            with self._lock:
                self._report.accepted += counted.accepted
                if rejects:
                    self._reject(events - counted.accepted, rejects)
                self._settle(events, len(batch))

    def _post(self, transport: Transport, batch: bytes) -> _Counted:
        """Every try has the same key and the same bytes, so the service counts only one of them."""
        headers = {"Idempotency-Key": uuid.uuid4().hex, "Content-Type": "application/x-ndjson"}
        # The wall clock, since the monotonic one stands still while a machine sleeps.
        last_try, failures = time.time() + _GIVE_UP_AFTER, 0
        while time.time() < last_try:
            try:
                return transport.request("POST", "/v1/events", _Counted, body=batch, headers=headers)
            except Unavailable as away:
                self._outage, failures = str(away), failures + 1
                if failures >= 4 and failures.bit_count() == 1:  # not for a blip, and ever more rarely
                    log.warning("events are waiting, and will be sent again: %s", away)
                self._warn()
                backoff = min(0.05 * 2 ** min(failures, 10), _LONGEST_BACKOFF) * _JITTER.uniform(0.5, 1)
                time.sleep(max(backoff, min(away.retry_after, _LONGEST_RETRY_AFTER)))
        raise Unavailable(f"gave up after {_GIVE_UP_AFTER // 3600} hours: {self._outage}")

    def _settle(self, events: int, size: int) -> None:
        self._settled += events
        self._held -= size
        self._outage = None
        self._changed.notify_all()

    def _drop(self, events: int, reason: str) -> None:
        self._report.dropped += events
        self._report.problem = reason
        self._note("dropped", events, reason)

    def _reject(self, events: int, rejects: list[Reject]) -> None:
        self._report.rejected += events
        self._report.rejects += rejects[: _KEPT_REJECTS - len(self._report.rejects)]
        self._note("rejected", events, rejects[0].reason)

    def _note(self, fate: str, events: int, reason: str) -> None:
        self._unsaid[fate] = self._unsaid.get(fate, (0, ""))[0] + events, reason

    def _warn(self, *, at_once: bool = False) -> None:
        """Not from `add`, since a log handler may block."""
        with self._lock:
            if not self._unsaid or not (at_once or time.monotonic() >= self._quiet_until):
                return
            unsaid, self._unsaid, self._quiet_until = self._unsaid, {}, time.monotonic() + _WARN_EVERY
        for fate, (events, reason) in unsaid.items():
            log.warning("%d events were %s; the latest cause: %s", events, fate, reason)
