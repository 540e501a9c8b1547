"""The courier carries queued messages to the receivers, each in a thread of its own."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

import msgspec

from betawatch.alerts.delivery.receiver import Messenger, Receiver, Undelivered, open_receiver
from betawatch.alerts.incidents import next_step
from betawatch.alerts.listing import AlertDocument, document_of
from betawatch.alerts.recollection import Recollection
from betawatch.runtime import Runtime
from betawatch.settings.receivers import by_name
from storage.database.history import Era, era_of
from storage.errors import Fenced, StorageError, Unavailable
from storage.publishing import alerts, deliveries, leases
from storage.publishing.deliveries import Delivery
from storage.publishing.leases import Lease

log = logging.getLogger(__name__)

LEASE = "courier"
_LONGEST_BACKOFF = 300.0
_LONGEST_RETRY_AFTER = 3600.0
_LONGEST_REST = 30.0
_REMIND_EVERY = 60.0
_REMINDERS_A_REQUEST = 200
_SHUTDOWN_SECONDS = 5.0
_DOCUMENT = msgspec.json.Decoder(AlertDocument)


def backoff(failures: int) -> float:
    """
    >>> [backoff(failures) for failures in (1, 2, 3, 10, 5000)]
    [1.0, 2.0, 4.0, 300.0, 300.0]
    """
    return min(2.0 ** min(failures - 1, 20), _LONGEST_BACKOFF)


class Lane:
    """One receiver's queue. A message leaves it only once accepted, so a crash may repeat one but loses none."""

    def __init__(self, runtime: Runtime, name: str, receiver: Receiver, recollection: Recollection) -> None:
        self._runtime, self.name, self.receiver = runtime, name, receiver
        self._recollection = recollection
        self._failures = 0  # in a row
        self._resting_until = self._remind_at = float("-inf")

    def step(self, may_send: Callable[[], bool] = lambda: True) -> bool:
        """Send what is due. Returns whether something was delivered, after which more may be due."""
        now = self._runtime.clock()
        if now < self._resting_until or not may_send():
            return False
        with self._runtime.database.read() as snapshot:
            due, era = deliveries.due_deliveries(snapshot, self.name, now), era_of(snapshot)
        # Nothing goes out that this process could not put back, nor from a queue that a restore has brought back.
        is_known = era is self._recollection.era
        if (due or not is_known) and not (self._recollection.refresh() is era and is_known):
            return self.step(may_send)
        if not all(may_send() and self._deliver(delivery, era) for delivery in due):
            return False
        if due:
            self._recollection.refresh()
        if self.receiver.forgets and now >= self._remind_at:
            self._remind(now)
        return bool(due)

    def _deliver(self, delivery: Delivery, era: Era) -> bool:
        runtime = self._runtime
        try:
            if isinstance(self.receiver, Messenger):
                self._send_incident(self.receiver, delivery, era)
            else:
                self._send_alert(delivery, era)
        except Undelivered as failure:
            self._failed(failure)
            # The message has a backoff of its own, so one that is always refused does not hold up the rest.
            due = runtime.clock() + max(backoff(delivery.attempts + 1), min(failure.retry_after, _LONGEST_RETRY_AFTER))
            with runtime.database.write() as transaction:
                era.confirm(transaction)
                deliveries.postpone_delivery(transaction, delivery.id, due, str(failure))
            return False
        return True

    def _send_alert(self, delivery: Delivery, era: Era) -> None:
        runtime, alert = self._runtime, _DOCUMENT.decode(delivery.document)
        is_quiet = False
        if self.receiver.forgets and alert.state == "firing":
            with runtime.database.read() as snapshot:
                is_quiet = any(stored.acknowledged for stored in alerts.find_alerts(snapshot, id=alert.id))
        if not is_quiet:
            self.receiver.deliver([alert], runtime.clock())
            self._worked()
        with runtime.database.write() as transaction:
            era.confirm(transaction)
            deliveries.finish_deliveries(transaction, [delivery.id])

    def _send_incident(self, messenger: Messenger, delivery: Delivery, era: Era) -> None:
        """At most one message stands for all that is queued about this delivery's incident."""
        runtime, options = self._runtime, messenger.options
        first = _DOCUMENT.decode(delivery.document)
        incident = first.incident or first.id
        with runtime.database.read() as snapshot:
            era.confirm(snapshot)
            thread = deliveries.read_thread(snapshot, self.name, delivery.thread)
            stored = alerts.find_alerts(snapshot, incident=incident)
            told = deliveries.read_told(snapshot, self.name, incident)
        documents = {one.id: _DOCUMENT.decode(one.document) for one in [delivery, *thread]}
        queued = {number: alert for number, alert in documents.items() if (alert.incident or alert.id) == incident}
        present = {alert.id: alert for alert in queued.values()}
        present |= {alert.id: document_of(alert) for alert in stored if options.takes(alert.kind, alert.experiment)}
        step = next_step(incident, present.values(), queued.values(), told)
        if step.notice and (options.send_resolved or step.notice.action != "close"):
            messenger.tell(step.notice, runtime.clock())
            self._worked()
        with runtime.database.write() as transaction:
            era.confirm(transaction)
            deliveries.save_told(transaction, self.name, incident, step.told)
            deliveries.finish_deliveries(transaction, queued.keys() if step.is_last else ())

    def _remind(self, now: float) -> None:
        with self._runtime.database.read() as snapshot:
            every = [alert for alert in alerts.find_alerts(snapshot, firing=True) if alert.acknowledged is None]
        firing = [document_of(alert) for alert in every if self.receiver.options.takes(alert.kind, alert.experiment)]
        try:
            for start in range(0, len(firing), _REMINDERS_A_REQUEST):
                self.receiver.deliver(firing[start : start + _REMINDERS_A_REQUEST], self._runtime.clock())
                self._worked()
            self._remind_at = now + _REMIND_EVERY
        except Undelivered as failure:
            self._failed(failure)

    def _failed(self, failure: Undelivered) -> None:
        self._failures += 1
        rest = max(min(backoff(self._failures), _LONGEST_REST), min(failure.retry_after, _LONGEST_RETRY_AFTER))
        self._resting_until = self._runtime.clock() + rest
        if self._failures.bit_count() == 1:  # ever more rarely
            log.warning("receiver %s: %s; will try again (failures: %d)", self.name, failure, self._failures)

    def _worked(self) -> None:
        if self._failures:
            log.info("receiver %s: working again", self.name)
        self._failures = 0


class Courier:
    """Of several couriers on one database, only the holder of the lease sends."""

    def __init__(self, runtime: Runtime, recollection: Recollection | None = None) -> None:
        """Raises `BadInput` for a receiver that can never work."""
        self._runtime, settings = runtime, runtime.settings
        recollection = recollection or Recollection(runtime)
        self.lanes = [
            Lane(runtime, name, open_receiver(one, settings), recollection)
            for name, one in by_name(settings.notify).items()
        ]
        self._holder = secrets.token_hex(8)
        self._term = min(max(3 * settings.interval, 3.0), 30.0)
        self._pause = min(settings.interval, 1.0) / 2
        self._lease: Lease | None = None
        self._held_until = float("-inf")

    def run(self, stop: threading.Event) -> None:
        if not self.lanes:
            stop.wait()
            return
        threads = [
            threading.Thread(target=self._drive, args=(lane, stop), name=f"courier {lane.name}", daemon=True)
            for lane in self.lanes
        ]
        for thread in threads:
            thread.start()
        while not stop.is_set():
            with suppress(StorageError):  # the publisher reports it
                self._renew()
            stop.wait(self._term / 3 if self._lease else 1.0)
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        for thread in threads:
            thread.join(max(0.0, deadline - time.monotonic()))
        if self._lease:
            with suppress(StorageError), self._runtime.database.write() as transaction:
                self._lease.release(transaction)

    def _renew(self) -> None:
        with self._runtime.database.write() as transaction:
            now = self._runtime.clock()
            lease = leases.acquire(transaction, LEASE, self._holder, self._term, now)
        self._lease, self._held_until = lease, now + self._term if lease else float("-inf")

    def _drive(self, lane: Lane, stop: threading.Event) -> None:
        def may_send() -> bool:
            return not stop.is_set() and self._runtime.clock() < self._held_until

        with closing(lane.receiver):
            while not stop.is_set():
                try:
                    pause = 0.0 if lane.step(may_send) else self._pause
                except (Unavailable, Fenced):
                    pause = 1.0
                except Exception:
                    log.exception("receiver %s: its queue cannot be worked on", lane.name)
                    pause = _LONGEST_REST
                stop.wait(pause)
