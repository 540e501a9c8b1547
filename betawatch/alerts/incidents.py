"""Incidents: the alerts that one regression raises together, and what people should hear of them. No I/O."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from betawatch.alerts.listing import AlertDocument
from storage.aggregates.buckets import HOUR
from storage.publishing.alerts import SEVERITIES, Alert
from storage.publishing.deliveries import Told

# Any of these may fire when a model's answers get worse. Every other alert is an incident by itself.
_SYMPTOMS = {"worse", "recently_worse", "below_floor", "drop", "estimated_drop", "label_shift"}
# Some kinds, and all segments, see a change only once its hour is over. Much later, it is news again.
_JOIN_WITHIN = 3 * HOUR


class Notice(NamedTuple):
    """One message to people. A pager knows the incident by `key`, which is None if it was never opened there."""

    action: Literal["open", "acknowledge", "close"]
    alerts: Sequence[AlertDocument]  # the one that matters most is first
    key: str | None
    replaces: str | None = None  # a pager does not ring again for a key that is open, so a repeat takes a new one


class Step(NamedTuple):
    notice: Notice | None
    told: Told | None  # once the notice is delivered; None when the incident is over
    is_last: bool = True


def is_symptom(alert: Alert) -> bool:
    return alert.kind in _SYMPTOMS and alert.model is not None


def with_incidents(changes: Iterable[Alert], firing: Iterable[Alert]) -> list[Alert]:
    """The changes, with each new symptom in its model's latest incident if that is recent and still open."""
    firsts: dict[str | None, Alert] = {}  # of each incident, the first alert that still fires
    for alert in sorted(filter(is_symptom, firing), key=lambda alert: alert.started):
        firsts.setdefault(alert.incident, alert)
    latest = {(alert.owner, alert.model): alert for alert in firsts.values()}
    joined = []
    for alert in changes:
        if alert.resolved is None and is_symptom(alert):
            first = latest.get((alert.owner, alert.model))
            if first and first.incident and alert.started - first.started <= _JOIN_WITHIN:
                alert = alert._replace(incident=first.incident)
            else:
                latest[alert.owner, alert.model] = alert
        joined.append(alert)
    return joined


def next_step(
    incident: str, alerts: Iterable[AlertDocument], queued: Iterable[AlertDocument], told: Told | None
) -> Step:
    """What one receiver should hear, from the incident's alerts as they are now and the changes queued for it."""
    alerts = sorted(alerts, key=_importance)
    times = told.times if told else 0
    key, next_key = f"{incident}-{times}" if times else None, f"{incident}-{times + 1}"
    firing = [alert for alert in alerts if alert.state == "firing"]
    if not firing:
        missed = sorted({alert.id: alert for alert in queued if alert.state == "firing"}.values(), key=_importance)
        # It ended before it could be sent. It is still told, since a receiver may take no resolutions.
        if told is None and missed and not any(alert.acknowledged for alert in alerts):
            return Step(Notice("open", missed, next_key), Told(1, missed[0].severity, False), is_last=False)
        return Step(Notice("close", alerts, key), None)
    severity = firing[0].severity
    # Resolved ones count too, since the alerts of one rollback end some rounds apart.
    if acknowledged := [alert for alert in alerts if alert.acknowledged and _rank(alert.severity) <= _rank(severity)]:
        is_news = told is not None and not told.acknowledged
        return Step(Notice("acknowledge", acknowledged, key) if is_news else None, Told(times, severity, True))
    if told is None or told.acknowledged or _rank(severity) < _rank(told.severity):
        return Step(Notice("open", firing, next_key, replaces=key), Told(times + 1, severity, False))
    return Step(None, told)


def _rank(severity: str) -> int:
    return SEVERITIES.index(severity)


def _importance(alert: AlertDocument) -> tuple[int, bool, str, bool, str]:
    return _rank(alert.severity), bool(alert.segment), alert.started_at, alert.kind != "worse", alert.id
