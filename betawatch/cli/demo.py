"""`betawatch demo`."""

import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Exit, Option

from betawatch import simulation
from betawatch.cli import flags
from betawatch.cli.story import story
from betawatch.cli.terminal import say
from betawatch.runtime import Runtime, open_runtime
from betawatch.service.logs import start_logging
from betawatch.service.roles import Role, Service
from betawatch.settings.loading import load_settings
from betawatch.web.server import open_server
from stream.events.fields import Origin


def demo(
    port: Annotated[int | None, Option(metavar="N", help="[default: 8420]")] = None,
    seconds: Annotated[
        float | None, Option(metavar="S", min=0, help="Stop after this long. [default: at Ctrl-C]")
    ] = None,
    config: flags.Config = None,
) -> None:
    """Watch a promotion and a rollback: the whole service, on a temporary database and simulated traffic."""
    start_logging(least=logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="betawatch-demo-") as folder:
        given = {
            "database": str(Path(folder, "demo.db")),
            "interval": 2,
            "http": {"port": port},
            "kafka": {"bootstrap_servers": ""},
            "experiments": simulation.SETTINGS,
        }
        # Simulated trouble must not page the receivers of a real configuration.
        runtime = open_runtime(load_settings(config, given).model_copy(update={"notify": ()}))
        service = Service(runtime, [Role.PUBLISHER, Role.API], open_server(runtime, probes_only=False))
        service.add("simulation", lambda: _feed(runtime, service, seconds))
        say(f"All traffic in this demo is simulated. Open {runtime.settings.http.url} to watch; Ctrl-C stops it.")
        status = service.run()
        runtime.database.close()
    raise Exit(status)


def _feed(runtime: Runtime, service: Service, seconds: float | None) -> None:
    committer, start = runtime.committer(), runtime.clock()
    traffic = simulation.Traffic(start)

    def send(events: Iterable[simulation.Event]) -> None:
        data = msgspec.json.encode(list(events))
        committer.commit(lambda batch: batch.add_json(data, Origin("simulation", batch.now)))

    send(traffic.history())
    steps = story(runtime, traffic)
    while not service.stop.wait(simulation.STEP):
        now = runtime.clock()
        send(traffic.step(now))
        for line in next(steps, ()):
            say(line)
        if seconds is not None and now - start >= seconds:
            service.stop.set()
