"""Taking the port, and serving on it."""

import logging
import socket
import threading
from collections.abc import Callable
from functools import partial

import uvicorn

from betawatch.errors import BadInput
from betawatch.runtime import Runtime
from betawatch.web.access import check_exposure
from betawatch.web.app import create_app
from betawatch.web.connections import bounded_protocol, most_connections

log = logging.getLogger(__name__)


def open_server(runtime: Runtime, *, probes_only: bool) -> Callable[[threading.Event], None]:
    """Take the port now, and give the job that serves until its event is set. Raises `BadInput`."""
    check_exposure(runtime.settings.http, runtime)
    return partial(_serve, runtime, _listen(runtime), probes_only=probes_only)


def _listen(runtime: Runtime) -> socket.socket:
    settings = runtime.settings
    host, port = settings.http.host, settings.http.port
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=1024
        )
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise BadInput(f"cannot listen on {host}:{port}: {cause}; choose another with --host and --port") from None
    # Accepted connections inherit this. Without it, each answer on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    bound = settings.http.model_copy(update={"port": listener.getsockname()[1]})
    runtime.settings = settings.model_copy(update={"http": bound})
    return listener


def _serve(runtime: Runtime, listener: socket.socket, stop: threading.Event, *, probes_only: bool) -> None:
    app = create_app(runtime, probes_only=probes_only)
    most = most_connections()
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        proxy_headers=False,
        ws="none",
        http=bounded_protocol(most),
        # This many are accepted at a time, before any gives way, and each needs a file.
        backlog=most // 4,
        timeout_graceful_shutdown=10,
    )
    server = uvicorn.Server(config)

    def stop_server() -> None:
        stop.wait()
        server.should_exit = True

    threading.Thread(target=stop_server, daemon=True).start()
    log.info("listening at %s, with the database %s", runtime.settings.http.url, runtime.database)
    server.run([listener])
