"""Receivers do not go back in time when the database does. So a process remembers the alerts, and puts them back.

It puts back only what it knows to have happened, so several processes may do so, in any order.
"""

import threading

import msgspec

from betawatch.alerts.listing import AlertDocument
from betawatch.runtime import Runtime
from storage.aggregates.buckets import DAY, MINUTE
from storage.database import Connection
from storage.database.history import Era, era_of
from storage.ingestion import positions
from storage.publishing import alerts, deliveries
from storage.publishing.alerts import UNOWNED, Alert
from storage.publishing.deliveries import Queued, Told
from stream.sources.kafka import starts

_REMEMBERED = 7 * DAY  # after an alert has resolved
_OVERLAP = 5 * MINUTE  # an alert is committed some time after the look that resolved it
_PATIENCE = 10 * MINUTE  # for Kafka to be read again
_DOCUMENT = msgspec.json.Decoder(AlertDocument)


class Recollection:
    """Threads may share one."""

    def __init__(self, runtime: Runtime) -> None:
        self.era: Era | None = None
        self.is_behind = False  # the consumers have yet to get as far as they were before the database went back
        self._runtime, self._lock = runtime, threading.Lock()
        self._alerts: dict[str, Alert] = {}
        self._queue: dict[int, Queued] = {}
        self._told: dict[tuple[str, str], Told] = {}
        self._offsets: dict[tuple[str, str], int] = {}
        self._read = runtime.clock() - _REMEMBERED
        self._waiting_until = float("-inf")

    def refresh(self) -> Era:
        """Learn what is new, after putting back whatever the database has lost. Gives the era that this was in."""
        database = self._runtime.database
        with self._lock:
            while True:
                with database.read() as snapshot:
                    era = self.era = self.era or era_of(snapshot)
                    if era is era_of(snapshot):
                        self._learn(snapshot)
                        break
                with database.write() as transaction:
                    self._put_back(transaction)
                    era = era_of(transaction)
                self.era, self._waiting_until = era, self._runtime.clock() + _PATIENCE
                self._queue = {}  # its ids may have been given out again
            if any(alert.owner == UNOWNED and alert.resolved is None for alert in self._alerts.values()):
                with database.write() as transaction:
                    alerts.adopt_alerts(transaction)
            return era

    def _learn(self, snapshot: Connection) -> None:
        now, ids = self._runtime.clock(), deliveries.queued_ids(snapshot)
        current = {alert.id: alert for alert in alerts.current_alerts(snapshot, self._read - _OVERLAP)}
        queue = {number: self._queue[number] for number in ids & self._queue.keys()}
        queue |= deliveries.read_queued(snapshot, ids - queue.keys())
        told, offsets = deliveries.all_told(snapshot), positions.positions_under(snapshot, starts.scope(""))

        ended = {own: alert for own, alert in self._alerts.items() if (alert.resolved or 0) > now - _REMEMBERED}
        self._alerts, self._queue, self._told, self._read = ended | current, queue, told, now
        self.is_behind = now < self._waiting_until and any(
            offsets.get(own, 0) < at for own, at in self._offsets.items()
        )
        if not self.is_behind:
            self._offsets, self._waiting_until = offsets, float("-inf")

    def _put_back(self, transaction: Connection) -> None:
        changed = alerts.put_back_alerts(transaction, sorted(self._alerts.values(), key=lambda alert: alert.id))
        waiting = {(one.receiver, one.document): one for _, one in sorted(self._queue.items())}
        stored = deliveries.read_queued(transaction, deliveries.queued_ids(transaction))
        # A message is queued together with the change that it tells of. If that is known and it was gone, it was sent.
        sent = [
            number
            for number, one in stored.items()
            if not waiting.pop((one.receiver, one.document), None) and self._knows(_DOCUMENT.decode(one.document))
        ]
        deliveries.finish_deliveries(transaction, sent)
        lost = [one for one in waiting.values() if _DOCUMENT.decode(one.document).id in changed]
        deliveries.add_deliveries(transaction, lost, self._runtime.clock())
        told = deliveries.all_told(transaction)
        for key, known in sorted(self._told.items()):
            if key not in told or (known.times, known.acknowledged) > (told[key].times, told[key].acknowledged):
                deliveries.save_told(transaction, *key, known)

    def _knows(self, change: AlertDocument) -> bool:
        known = self._alerts.get(change.id)
        return known is not None and (change.state == "firing" or known.resolved is not None)
