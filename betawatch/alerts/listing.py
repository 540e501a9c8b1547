"""Alerts as people and receivers see them."""

from typing import Any, Literal

import msgspec

from betawatch.durations import iso
from betawatch.errors import BadInput
from betawatch.settings import Settings
from betawatch.settings.alerts import KINDS
from storage.database import Connection
from storage.publishing.alerts import SEVERITIES, Alert, count_alerts, find_alerts


class Acknowledgement(msgspec.Struct):
    at: str
    by: str
    until: str | None  # null for as long as the alert fires
    note: str | None


class AlertDocument(msgspec.Struct, kw_only=True):
    """`message` and `details` tell of the moment when it fired."""

    id: str
    kind: str
    state: Literal["firing", "resolved"]
    severity: str
    experiment: str | None = None
    model: str | None = None
    baseline: str | None = None
    segment: str | None = None
    about: str | None = None  # tells apart two alerts of one kind on the same model
    message: str
    started_at: str
    resolved_at: str | None = None
    resolution: str | None = None
    details: dict[str, Any]
    link: str
    examples_link: str | None = None
    incident: str | None = None  # shared by the alerts that one regression raised together
    acknowledged: Acknowledgement | None = None

    def identity(self) -> str:
        """The same for each time that this alert fires, where `id` is new each time."""
        parts = [self.experiment, self.kind, self.model, self.baseline, self.segment, self.about]
        return msgspec.json.encode(parts).decode()


class Alerts(msgspec.Struct):
    """Those that fire come first, the most severe first, and then the newest."""

    alerts: list[AlertDocument]
    total: int  # on all pages


def document_of(alert: Alert) -> AlertDocument:
    acknowledged = None
    if alert.acknowledged is not None:
        until = None if alert.acknowledged_until is None else iso(alert.acknowledged_until)
        acknowledged = Acknowledgement(
            iso(alert.acknowledged), alert.acknowledged_by or "", until, alert.acknowledged_note
        )
    return AlertDocument(
        id=alert.id,
        kind=alert.kind,
        state="firing" if alert.resolved is None else "resolved",
        severity=alert.severity,
        experiment=alert.experiment,
        model=alert.model,
        baseline=alert.baseline,
        segment=alert.segment,
        about=alert.about,
        message=alert.message,
        started_at=iso(alert.started),
        resolved_at=None if alert.resolved is None else iso(alert.resolved),
        resolution=alert.resolution,
        details=alert.details,
        link=alert.link,
        examples_link=alert.examples_link,
        incident=alert.incident,
        acknowledged=acknowledged,
    )


def read_alerts(
    snapshot: Connection, *, limit: int = 200, offset: int = 0, **filters: str | None
) -> list[AlertDocument]:
    """The filters are `experiment`, `state`, `severity` and `kind`. Raises `BadInput`."""
    return list(map(document_of, find_alerts(snapshot, **_checked(filters), limit=limit, offset=offset)))


def read_page(
    snapshot: Connection, settings: Settings, *, limit: int, offset: int = 0, **filters: str | None
) -> Alerts:
    if not settings.covers(None):
        own = [alert for alert in find_alerts(snapshot, **_checked(filters)) if settings.covers(alert.experiment)]
        return Alerts(list(map(document_of, own[offset : offset + limit])), len(own))
    found = read_alerts(snapshot, limit=limit, offset=offset, **filters)
    return Alerts(found, count_alerts(snapshot, **_checked(filters)))


def _checked(filters: dict[str, str | None]) -> dict[str, Any]:
    """A misspelt value is refused, since an empty list would say that all is well."""
    for name, known in {"state": ("firing", "resolved"), "severity": SEVERITIES, "kind": tuple(KINDS)}.items():
        if filters.get(name) not in {None, *known}:
            raise BadInput(f"an alert's {name} is one of {', '.join(known)}")
    others = dict(filters)
    state = others.pop("state", None)
    return {**others, "firing": None if state is None else state == "firing"}
