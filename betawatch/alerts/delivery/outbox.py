"""Queueing a message for each receiver, in the transaction that changes the alert."""

import logging
from collections.abc import Iterable

import msgspec

from betawatch.alerts.listing import document_of
from betawatch.settings import Settings
from betawatch.settings.receivers import by_name
from storage import deliveries
from storage.alerts import Alert
from storage.buckets import DAY, HOUR
from storage.database import Connection
from storage.tables import digest

log = logging.getLogger(__name__)

_GIVE_UP_AFTER = 7 * DAY


def queue_messages(transaction: Connection, changes: Iterable[Alert], settings: Settings, now: float) -> None:
    receivers, queued = by_name(settings.notify), []
    for alert in changes:
        document = document_of(alert)
        # An alert that fires again shares the thread, so the last one's end cannot overtake it.
        thread, packed = digest(document.identity()), msgspec.json.encode(document)
        for name, receiver in receivers.items():
            if receiver.takes(alert.kind, alert.experiment) and (receiver.send_resolved or alert.resolved is None):
                queued.append((name, thread, packed))
    deliveries.add_deliveries(transaction, queued, now)


def expire_messages(transaction: Connection, settings: Settings, now: float) -> None:
    # Not at once, since processes differ in their settings while a change rolls out.
    if dropped := deliveries.expire_deliveries(transaction, now - HOUR, sparing=by_name(settings.notify)):
        log.warning("dropped %d alert messages for receivers that are no longer in the settings", dropped)
    if dropped := deliveries.expire_deliveries(transaction, now - _GIVE_UP_AFTER):
        log.warning("gave up on %d alert messages after %d days", dropped, _GIVE_UP_AFTER // DAY)
