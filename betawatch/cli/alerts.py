"""`betawatch alerts`: what is firing, acknowledging it, and whether the receivers work."""

import secrets
import time
from contextlib import closing
from enum import StrEnum
from typing import Annotated, Any

import typer
from msgspec import Struct
from msgspec.structs import replace

from betawatch.alerts.acknowledging import Acknowledge, acknowledge
from betawatch.alerts.delivery.receiver import Undelivered, open_receiver
from betawatch.alerts.listing import AlertDocument, Alerts, read_page
from betawatch.cli import flags
from betawatch.cli.place import PAGE, Place, reached
from betawatch.cli.terminal import print_json, print_table, say
from betawatch.durations import iso
from betawatch.errors import BadInput
from betawatch.experiments.subjects import unknown
from betawatch.settings.loading import load_settings
from betawatch.settings.receivers import by_name
from storage.publishing.deliveries import backlogs

app = typer.Typer(help="List and acknowledge alerts, and test their receivers.")


class State(StrEnum):
    FIRING = "firing"
    RESOLVED = "resolved"


class _Receiver(Struct):
    name: str
    backlog: int
    error: str | None


class _Status(Struct):
    receivers: list[_Receiver]


@app.command("list")
def list_alerts(
    experiment: Annotated[str | None, typer.Argument(metavar="[EXPERIMENT]")] = None,
    state: Annotated[State | None, typer.Option(help="Only alerts in this state.")] = None,
    severity: Annotated[str | None, typer.Option(metavar="LEVEL", help="Only critical, warning or info.")] = None,
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Only alerts of this kind.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=10**6, help="At most this many.")] = 200,
    as_json: flags.Json = False,
    url: flags.Url = None,
    config: flags.Config = None,
    db: flags.Db = None,
) -> None:
    """Alerts that fire, the most severe first, then the newest that have resolved."""
    filters = {"experiment": experiment, "state": state.value if state else None, "severity": severity, "kind": kind}
    with reached(url, config, db) as place:
        page = _page(place, filters, 0, limit)
        for offset in range(PAGE, min(limit, page.total), PAGE):
            page.alerts += _page(place, filters, offset, limit).alerts
        status = place.read(
            _Status, "/v1/status", {}, lambda snapshot, *_: _Status([_Receiver(*one) for one in backlogs(snapshot)])
        )
    if as_json:
        print_json(page)
        return
    if page.alerts:
        header = "state", "started", "kind", "experiment", "severity", "id", "message"
        print_table(header, map(_row, page.alerts), range(len(header)))
    else:
        say("No alerts.")
    if page.total > len(page.alerts):
        say(f"Showing {len(page.alerts):,} of {page.total:,} alerts.")
    for one in sorted(status.receivers, key=lambda one: one.name):
        if one.backlog:
            say(f"Messages waiting for {one.name}: {one.backlog:,}" + (f" ({one.error})" if one.error else ""))


def _page(place: Place, filters: dict[str, Any], offset: int, end: int) -> Alerts:
    asked = {**filters, "offset": offset, "limit": min(PAGE, end - offset)}
    return place.read(Alerts, "/v1/alerts", asked, lambda snapshot, settings, _: read_page(snapshot, settings, **asked))


def _row(alert: AlertDocument) -> tuple[str, ...]:
    state = "firing, acknowledged" if alert.acknowledged and alert.state == "firing" else alert.state
    return state, alert.started_at, alert.kind, alert.experiment or "-", alert.severity, alert.id, alert.message


@app.command("ack")
def acknowledge_alert(
    alert_id: Annotated[str, typer.Argument(metavar="ID")],
    length: Annotated[
        str | None, typer.Option("--for", metavar="LENGTH", help="Notify again if it still fires after 4h, say.")
    ] = None,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="What is being done about it.")] = None,
    as_json: flags.Json = False,
    url: flags.Url = None,
    config: flags.Config = None,
    db: flags.Db = None,
) -> None:
    """Stop a firing alert's notifications."""
    asked = Acknowledge(alert_id, length, note)
    with reached(url, config, db) as place:
        alert = place.change(
            AlertDocument,
            "POST /v1/alerts/ack",
            {},
            asked,
            lambda runtime, by: acknowledge(runtime, runtime.settings, asked, by),
        )
    if as_json:
        print_json(alert)
    else:
        until = alert.acknowledged and alert.acknowledged.until
        say(f"Acknowledged until {until or 'it resolves'}: {alert.message}")


@app.command("test")
def send_test(
    receiver: Annotated[str | None, typer.Option(metavar="NAME", help="Only this receiver.")] = None,
    config: flags.Config = None,
) -> None:
    """Send each receiver a test alert, and then resolve it. Exit status 1 if one does not accept it."""
    settings = load_settings(config)
    receivers = by_name(settings.notify)
    if not receivers:
        raise BadInput("the settings have no receiver; add a [[notify]] table, and name the file with --config")
    if receiver is not None and receiver not in receivers:
        raise unknown("receiver", receiver, receivers)
    firing = AlertDocument(
        id=secrets.token_hex(12),
        kind="test",
        state="firing",
        severity="info",
        message="This is a test of betawatch's alerts. Nothing is wrong.",
        started_at=iso(time.time()),
        details={},
        link=f"{settings.http.url}/",
    )
    resolved = replace(firing, state="resolved", resolved_at=firing.started_at, resolution="The test is over.")
    failed = False
    for name in [receiver] if receiver else receivers:
        try:
            with closing(open_receiver(receivers[name], settings)) as opened:
                opened.deliver([firing], time.time())
                # Alertmanager tells nobody of an alert that ends within its group_wait, so there it runs out instead.
                if receivers[name].send_resolved and not opened.forgets:
                    opened.deliver([resolved], time.time())
            say(f"{name}: delivered")
        except (BadInput, Undelivered) as failure:
            failed = True
            say(f"{name}: {failure}")
    raise typer.Exit(int(failed))
