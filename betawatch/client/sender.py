"""One process's buffer of events, and the thread that sends it. A batch leaves only once the service has answered."""

import logging
import os
import threading
import time
from collections import deque
from contextlib import closing, suppress
from typing import Any

import msgspec

from . import exits
from .batches import GIVE_UP_AFTER, Counted, deliver, event_of
from .transport import THREAD, Transport

log = logging.getLogger("betawatch.client")

_BATCH_BYTES = 1_000_000  # nginx refuses a body over 1 MiB unless told otherwise
_BATCH_EVENTS = 10_000  # after so many unusable events, the service reads no further in a request
_KEPT_REJECTS = 1000
_IDLE_SECONDS = _WARN_EVERY = 60.0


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
        self._taken = self._taken_when_sealed = self._settled = 0  # events
        self._taken_when_closed = 0
        self._report = Flushed()
        self._outage: str | None = None
        self._running = self._closing = False
        self._unsaid: dict[str, tuple[int, str]] = {}  # by what happened to them: how many events, and why
        self._quiet_until = float("-inf")

    def add(self, line: bytes) -> None:
        size = len(line) + 1
        with self._lock:
            if self._held + size > self._capacity:
                full = f"the buffer of {self._capacity:,} bytes is full"
                self._drop(1, f"{full}; {self._outage}" if self._outage else full)
            else:
                if len(self._open) + size > _BATCH_BYTES or self._taken - self._taken_when_sealed >= _BATCH_EVENTS:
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
        if not self._running and self._settled < self._taken:
            self._send_without_a_thread(timeout)
            timeout = 0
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
            self._closing, self._taken_when_closed = True, self._taken
            self._changed.notify_all()
        self._warn(at_once=True)
        if report.pending:
            log.warning("%d events are not sent, and are lost if the process ends: %s", report.pending, report.problem)
        return report

    def _start(self) -> None:
        self._running, self._closing = True, False
        exits.after_hooks(os.getpid()).add(self._at_exit)
        worker = threading.Thread(target=self._run, name=THREAD, daemon=True)
        try:
            worker.start()
        except RuntimeError as error:
            self._running, self._outage = False, f"the sending thread did not start: {error}"
        else:
            with suppress(RuntimeError):
                exits.after_threads(self._at_exit, worker)

    def _at_exit(self) -> None:
        if self._taken > self._taken_when_closed:  # the others have had their time
            self.close()
        self._warn(at_once=True)

    def _send_without_a_thread(self, timeout: float) -> None:
        """Python 3.12 and later start none while the process ends."""
        deadline = time.monotonic() + timeout
        with closing(Transport(self._url, self._token, timeout=self._timeout)) as transport:
            while (patience := deadline - time.monotonic()) > 0:
                with self._lock:
                    self._seal()
                    if not self._sealed:
                        return
                    batch = bytes(self._sealed.popleft())
                self._send(transport, batch, patience)

    def _seal(self) -> None:
        if self._open:
            batch, self._open, self._taken_when_sealed = self._open, bytearray(), self._taken
            self._sealed.append(batch)
            self._changed.notify_all()

    def _run(self) -> None:
        with closing(Transport(self._url, self._token, timeout=self._timeout)) as transport:
            while batch := self._next_batch():
                self._send(transport, batch, GIVE_UP_AFTER)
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
                    exits.after_hooks(os.getpid()).discard(self._at_exit)
                    return None
            self._warn()

    def _send(self, transport: Transport, batch: bytes, patience: float) -> None:
        for lines, answer in deliver(transport, batch.splitlines(), patience, self._failed):
            with self._lock:
                if isinstance(answer, Counted):
                    self._counted(lines, answer)
                else:
                    self._drop(len(lines), answer)
                self._settled += len(lines)
                self._held -= sum(map(len, lines)) + len(lines)
                self._outage = None
                self._changed.notify_all()

    def _failed(self, reason: str, failures: int) -> None:
        self._outage = reason
        if failures >= 8 and failures.bit_count() == 1:  # not for a blip, and ever more rarely
            log.warning("events are waiting, and will be sent again: %s", reason)
        self._warn()

    def _counted(self, lines: list[bytes], answer: Counted) -> None:
        self._report.accepted += answer.accepted
        if listed := answer.rejected[:_KEPT_REJECTS]:
            rejects = [Reject(event_of(lines[one.index]), one.reason) for one in listed]
            self._reject(len(lines) - answer.accepted, rejects)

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
