"""Queueing a message for each receiver, in the transaction that changes the alert."""

import logging
from collections.abc import Iterable, Mapping

import msgspec

from betawatch.alerts.incidents import is_symptom
from betawatch.alerts.listing import document_of
from betawatch.settings import Settings
from betawatch.settings.receivers import ReceiverOptions, by_name
from storage.aggregates.buckets import DAY, HOUR
from storage.database import Connection
from storage.database.tables import digest
from storage.experiments import names
from storage.publishing import deliveries
from storage.publishing.alerts import Alert

log = logging.getLogger(__name__)

_GIVE_UP_AFTER = 7 * DAY
_GROUP_ROUNDS = 3


def queue_messages(transaction: Connection, changes: Iterable[Alert], settings: Settings, now: float) -> None:
    _queue(transaction, changes, by_name(settings.notify), settings, now)


def queue_acknowledgements(transaction: Connection, alerts: Iterable[Alert], settings: Settings, now: float) -> None:
    """For alerts whose acknowledgement has begun or ended, which concerns only people."""
    people = {name: receiver for name, receiver in by_name(settings.notify).items() if receiver.is_read_by_people}
    _queue(transaction, alerts, people, settings, now)


def _queue(
    transaction: Connection,
    alerts: Iterable[Alert],
    receivers: Mapping[str, ReceiverOptions],
    settings: Settings,
    now: float,
) -> None:
    queued: list[tuple[str, bytes, bytes, float]] = []
    for alert in alerts:
        document = document_of(alert)
        # An alert that fires again shares the thread, so the last one's end cannot overtake it.
        thread, packed = digest(document.identity()), msgspec.json.encode(document)
        if alert.kind == "rollout":  # nor can a move overtake the one before it
            thread = digest(f"{alert.owner} rollout")
        for name, receiver in receivers.items():
            if not receiver.takes(alert.kind, alert.experiment):
                continue
            if receiver.is_a_registry:
                if _is_for_registry(transaction, alert, name, receiver):
                    # Only the latest baseline matters, and one that the registry refuses must not hold it up.
                    outdated = [one.id for one in deliveries.read_thread(transaction, name, thread)]
                    deliveries.finish_deliveries(transaction, outdated)
                    queued = [*(own for own in queued if own[:2] != (name, thread)), (name, thread, packed, now)]
            elif receiver.is_read_by_people and (alert.kind, alert.severity) == ("rollout", "info") and alert.resolved:
                continue  # people have heard of the next move, or need not
            elif receiver.is_read_by_people and is_symptom(alert):
                wait = _GROUP_ROUNDS * settings.interval if receiver.group_wait is None else receiver.group_wait
                due = now if alert.resolved is not None else max(now, alert.started + wait)
                queued.append((name, digest(f"{alert.owner} {alert.model}"), packed, due))
            elif receiver.is_read_by_people or receiver.send_resolved or alert.resolved is None:
                queued.append((name, thread, packed, now))
    deliveries.add_deliveries(transaction, queued, now)


def _is_for_registry(transaction: Connection, alert: Alert, name: str, receiver: ReceiverOptions) -> bool:
    """Another experiment's baseline could be a version of this model too, so it is never guessed which is meant."""
    if alert.resolved is not None or not (alert.details.get("baseline_changed") and alert.details["baseline"]):
        return False
    if receiver.experiments or alert.experiment == receiver.model or names.count_experiments(transaction) == 1:
        return True
    log.warning("receiver %s: the alias stays; if it follows %r, name that in `experiments`", name, alert.experiment)
    return False


def expire_messages(transaction: Connection, settings: Settings, now: float) -> None:
    # Not at once, since processes differ in their settings while a change rolls out.
    if dropped := deliveries.expire_deliveries(transaction, now - HOUR, sparing=by_name(settings.notify)):
        log.warning("dropped %d alert messages for receivers that are no longer in the settings", dropped)
    if dropped := deliveries.expire_deliveries(transaction, now - _GIVE_UP_AFTER):
        log.warning("gave up on %d alert messages after %d days", dropped, _GIVE_UP_AFTER // DAY)
    deliveries.expire_told(transaction)
