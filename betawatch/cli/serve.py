"""`betawatch serve`."""

import logging
from typing import Annotated

from typer import Exit, Option

from betawatch.cli import flags
from betawatch.errors import BadInput
from betawatch.service.logs import start_logging
from betawatch.service.roles import Role, Service
from betawatch.settings import Settings
from betawatch.settings.loading import load_settings
from betawatch.settings.reloading import taken_up
from betawatch.web.access import check_exposure
from betawatch.web.server import open_server


def serve(
    host: Annotated[str | None, Option(metavar="ADDRESS", help="Where to listen. [default: 127.0.0.1]")] = None,
    port: Annotated[int | None, Option(metavar="N", help="[default: 8420]")] = None,
    kafka: Annotated[str | None, Option(metavar="HOSTS", help="Brokers. Without any, events come over HTTP.")] = None,
    topic: Annotated[
        list[str] | None, Option(metavar="T", help="Read this. Repeatable. [default: model-events]")
    ] = None,
    output_topic: Annotated[str | None, Option(metavar="T", help="For results. [default: model-comparisons]")] = None,
    interval: Annotated[str | None, Option(metavar="SECONDS", help="Between publications. [default: 5]")] = None,
    role: Annotated[list[Role] | None, Option(help="Run only this part. Repeatable. [default: all]")] = None,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Count events from Kafka and HTTP, and keep publishing results and alerts."""
    given = {
        "interval": interval,
        "http": {"host": host, "port": port},
        "kafka": {"bootstrap_servers": kafka, "topics": topic or None, "output_topic": output_topic},
    }
    start_logging()
    with flags.opened(config, db, create=True, **given) as runtime:
        if (topic or output_topic) and not runtime.settings.kafka.bootstrap_servers:
            raise BadInput("a topic needs brokers; give --kafka HOST:PORT or set kafka.bootstrap_servers")
        started, roles = runtime.settings, role or list(Role)
        # Without the api role a port is taken only on request, so that several consumers can share a machine.
        listens = Role.API in roles or "port" in runtime.settings.http.model_fields_set
        http = open_server(runtime, probes_only=Role.API not in roles) if listens else None

        def read_again() -> Settings:
            settings, waiting = taken_up(runtime.settings, started, load_settings(config, {"database": db, **given}))
            if listens:
                check_exposure(settings.http, runtime)
            if waiting:
                logging.getLogger(__name__).warning("a change of %s waits for a restart", ", ".join(waiting))
            return settings

        raise Exit(Service(runtime, roles, http, read_again).run())
