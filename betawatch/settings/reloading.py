"""Which settings a running process can take up."""

from betawatch.settings import Settings

# The connections, the port and the buffers that these size are made at the start.
_FIXED = ("database", "kafka", "limits")
_FIXED_HTTP = ("host", "port", "upload_timeout")


def taken_up(running: Settings, started: Settings, read: Settings) -> tuple[Settings, list[str]]:
    """The settings to go on with, and the keys whose change must wait for a restart.

    `started` is what was read at the start, which differs from `running` where a port was left to the system.
    """
    waiting = [key for key in _FIXED if getattr(read, key) != getattr(started, key)]
    waiting += [f"http.{key}" for key in _FIXED_HTTP if getattr(read.http, key) != getattr(started.http, key)]
    http = read.http.model_copy(update={key: getattr(running.http, key) for key in _FIXED_HTTP})
    return read.model_copy(update={"http": http, **{key: getattr(running, key) for key in _FIXED}}), waiting
