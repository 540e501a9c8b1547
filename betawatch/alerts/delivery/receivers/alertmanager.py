"""Prometheus Alertmanager, through its v2 API."""

from collections.abc import Sequence
from typing import Any

import httpx
import msgspec

from betawatch.alerts.delivery.posting import Poster, post
from betawatch.alerts.listing import AlertDocument
from betawatch.durations import iso

_PATH = "/api/v2/alerts"
_VALID_FOR = 240  # seconds, so that three reminders in a row may be lost


class Alertmanager(Poster):
    forgets = True

    def send(self, alerts: Sequence[AlertDocument], now: float) -> None:
        url = httpx.URL(self.options.url.get_secret_value())
        url = url.copy_with(path=url.path.rstrip("/").removesuffix(_PATH) + _PATH)
        post(self.client, url, msgspec.json.encode([_entry(alert, now) for alert in alerts]), now)


def _entry(alert: AlertDocument, now: float) -> dict[str, Any]:
    """The labels are the alert's identity, so nothing that changes goes into them."""
    fields = ("kind", "severity", "experiment", "model", "baseline", "segment", "about")
    labels = {name: value for name in fields if (value := getattr(alert, name))}
    annotations = {"summary": alert.message, "id": alert.id, "details": msgspec.json.encode(alert.details).decode()}
    optional = {"resolution": alert.resolution, "examples_link": alert.examples_link}
    return {
        "labels": {"alertname": f"betawatch_{alert.kind}", **labels},
        "annotations": annotations | {name: value for name, value in optional.items() if value},
        "startsAt": alert.started_at,
        "endsAt": max(alert.started_at, iso(now if alert.resolved_at else now + _VALID_FOR)),
        "generatorURL": alert.link,
    }


RECEIVER = Alertmanager
