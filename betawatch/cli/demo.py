"""`betawatch demo`."""

import logging
import tempfile
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
from typer import Exit, Option

from betawatch import simulation
from betawatch.cli import flags
from betawatch.cli.story import story
from betawatch.cli.terminal import say
from betawatch.client import Client
from betawatch.runtime import Runtime, open_runtime
from betawatch.service.logs import start_logging
from betawatch.service.roles import Role, Service
from betawatch.service.tokens import Need, create_token
from betawatch.settings.loading import load_settings
from betawatch.web.server import open_server
from stream.events.fields import Origin

_SPEED = 30  # a step of a rollout takes minutes


def demo(
    port: Annotated[int | None, Option(metavar="N", help="[default: 8420]")] = None,
    seconds: Annotated[
        float | None, Option(metavar="S", min=0, help="Stop after this long. [default: at Ctrl-C]")
    ] = None,
    config: flags.Config = None,
) -> None:
    """Watch three rollouts: the whole service, on a temporary database and simulated traffic."""
    start_logging(least=logging.ERROR)
    with tempfile.TemporaryDirectory(prefix="betawatch-demo-") as folder:
        given = {
            "database": str(Path(folder, "demo.db")),
            "interval": 1,
            "http": {"port": port},
            "kafka": {"bootstrap_servers": ""},
            "experiments": simulation.SETTINGS,
        }
        # Simulated trouble must not page the receivers of a real configuration.
        runtime = open_runtime(load_settings(config, given).model_copy(update={"notify": ()}))
        start = time.time()
        runtime = replace(runtime, clock=lambda: start + (time.time() - start) * _SPEED, speed=_SPEED)
        service = Service(runtime, [Role.PUBLISHER, Role.API], open_server(runtime, probes_only=False))
        service.add("simulation", lambda: _feed(runtime, service, seconds))
        say(f"All traffic in this demo is simulated. Open {runtime.settings.http.url} to watch; Ctrl-C stops it.")
        say(f"Its clock runs {_SPEED} times as fast as yours.")
        status = service.run()
        runtime.database.close()
    raise Exit(status)


def _feed(runtime: Runtime, service: Service, seconds: float | None) -> None:
    committer, traffic, start = runtime.committer(), simulation.Traffic(runtime.clock()), time.monotonic()
    http = runtime.settings.http.model_copy(update={"public_url": None})
    token = create_token(runtime, "demo", [Need.WRITE]) if http.read_token or http.write_token else ""
    # The service stops first, so there is no use in waiting for the last events.
    client = Client(http.url, token, interval=0.1, timeout=1)
    application = simulation.Application(client)

    def send(events: Iterable[simulation.Event]) -> None:
        data = msgspec.json.encode(list(events))
        committer.commit(lambda batch: batch.add_json(data, Origin("simulation", batch.now)))

    send(traffic.history())
    steps = story(runtime, application)
    with client:
        while not service.stop.wait(simulation.STEP):
            for line in next(steps, ()):
                say(line)
            application.step(runtime.clock())
            send(traffic.step(runtime.clock()))
            if seconds is not None and time.monotonic() - start >= seconds:
                service.stop.set()
