"""`betawatch alerts`: what is firing, and whether the receivers work."""

import secrets
import time
from contextlib import closing
from enum import StrEnum
from typing import Annotated

import typer
from msgspec.structs import replace

from betawatch.alerts.delivery.receiver import Undelivered, open_receiver
from betawatch.alerts.listing import AlertDocument, read_alerts
from betawatch.cli import flags
from betawatch.cli.terminal import print_json, print_table, say
from betawatch.durations import iso
from betawatch.errors import BadInput
from betawatch.experiments.subjects import unknown
from betawatch.settings.loading import load_settings
from betawatch.settings.receivers import by_name
from storage.deliveries import backlogs

app = typer.Typer(help="List alerts, and test their receivers.")


class State(StrEnum):
    FIRING = "firing"
    RESOLVED = "resolved"


@app.command("list")
def list_alerts(
    experiment: Annotated[str | None, typer.Argument(metavar="[EXPERIMENT]")] = None,
    state: Annotated[State | None, typer.Option(help="Only alerts in this state.")] = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=10**6, help="At most this many.")] = 200,
    as_json: flags.Json = False,
    config: flags.Config = None,
    db: flags.Db = None,
) -> None:
    """Alerts that fire, then the newest that have resolved."""
    with flags.opened(config, db) as runtime, runtime.database.read() as snapshot:
        alerts = read_alerts(snapshot, experiment=experiment, state=state.value if state else None, limit=limit)
        waiting = backlogs(snapshot)
    if as_json:
        print_json({"alerts": alerts})
        return
    if alerts:
        rows = [(one.state, one.started_at, one.kind, one.experiment or "-", one.message) for one in alerts]
        print_table(("state", "started", "kind", "experiment", "message"), rows, range(5))
    else:
        say("No alerts.")
    for receiver, messages, error in waiting:
        say(f"Messages waiting for {receiver}: {messages:,}" + (f" ({error})" if error else ""))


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
