"""Alerts as people and receivers see them."""

from typing import Any, Literal

import msgspec

from betawatch.durations import iso
from betawatch.errors import BadInput
from betawatch.settings.alerts import KINDS
from storage.alerts import Alert, find_alerts
from storage.database import Connection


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

    def identity(self) -> str:
        """The same for each time that this alert fires, where `id` is new each time."""
        parts = [self.experiment, self.kind, self.model, self.baseline, self.segment, self.about]
        return msgspec.json.encode(parts).decode()


def document_of(alert: Alert) -> AlertDocument:
    severity = KINDS.get(alert.kind, "info")
    return AlertDocument(
        id=alert.id,
        kind=alert.kind,
        state="firing" if alert.resolved is None else "resolved",
        severity="warning" if (alert.segment or alert.about == "mix") and severity == "critical" else severity,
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
    )


def read_alerts(
    snapshot: Connection, *, experiment: str | None = None, state: str | None = None, limit: int = 200
) -> list[AlertDocument]:
    """Those that fire come first, then the newest. Raises `BadInput` for an unknown state."""
    if state not in {None, "firing", "resolved"}:
        raise BadInput("an alert's state is firing or resolved")
    firing = None if state is None else state == "firing"
    return list(map(document_of, find_alerts(snapshot, experiment=experiment, firing=firing, limit=limit)))
