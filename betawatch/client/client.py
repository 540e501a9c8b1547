"""`betawatch.Client`."""

import os
import sys
import time
from contextlib import closing
from datetime import datetime
from typing import Any, Self, TypeVar

import msgspec

from .assigner import Assigner
from .exits import after_hooks
from .gate import GateDecision
from .result import Result
from .sender import Flushed, Sender, log
from .transport import Transport, Unavailable

T = TypeVar("T")


class Client:
    """Logs events to a running service in the background, and asks it for results.

    Threads may share one, and it may cross a fork or be pickled: each process sends the events that it logged.
    """

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        buffer_bytes: int = 64 * 2**20,
        interval: float = 1.0,
        timeout: float = 30.0,
    ) -> None:
        """`url` and `token` default to BETAWATCH_URL and BETAWATCH_TOKEN. Nothing is sent yet. Raises `ValueError`.

        Events wait for at most `interval` seconds, in a buffer of `buffer_bytes`. `timeout` is the seconds that a
        request, a flush or the end of the process may wait.
        """
        if not (url := url or os.environ.get("BETAWATCH_URL")):
            raise ValueError("give the service's url, or set BETAWATCH_URL")
        for name, value in {"buffer_bytes": buffer_bytes, "interval": interval, "timeout": timeout}.items():
            if not 0 < value <= (float("inf") if name == "buffer_bytes" else 86400):
                raise ValueError(f"{name} must be above 0{'' if name == 'buffer_bytes' else ', and at most a day'}")
        self._token = os.environ.get("BETAWATCH_TOKEN") if token is None else token
        with closing(Transport(url, self._token)) as checked:
            self._url = checked.url
        self._buffer_bytes, self._interval, self._timeout = buffer_bytes, interval, timeout
        self._senders: dict[int, Sender] = {}  # by process
        self._assigners: dict[int, Assigner] = {}
        after_hooks(os.getpid())  # now, since only the main thread may handle signals

    def assign(self, experiment: str, unit: object = None, default: str | None = None) -> str | None:
        """The model that should serve this user, or other unit. It never waits and never raises.

        It gives `default` until the service has first answered, and the baseline after five minutes without an answer.
        """
        try:
            assigner = self._assigners.get(os.getpid()) or self._own_assigner()
            if unit is not None and not isinstance(unit, (str, int)):  # read as `log` reads it
                unit = _with_text(unit.item() if hasattr(unit, "item") else unit)
            return assigner.assign(experiment, unit) or default
        except Exception:
            return default

    def log(self, /, **event: Any) -> None:
        """Queue one event, with the time of this call unless it has a `timestamp`. It never waits and never raises."""
        if sys.is_finalizing():  # as in a `__del__`: no thread runs any more, and waiting for one would never end
            log.warning("an event was dropped, since it was logged while Python was shutting down")
            return
        sender = self._senders.get(os.getpid()) or self._own_sender()
        try:
            # Left blank, it would be the time of arrival, which a retry can make hours later.
            if (given := event.get("timestamp")) is None or given == "" or given != given:
                event["timestamp"] = time.time()
            line = _ENCODER.encode(_with_text(event))
        except Exception as error:
            sender.reject(event, f"the event cannot be written as JSON: {error}")
        else:
            sender.add(line)

    def flush(self, timeout: float | None = None) -> Flushed:
        """Wait until all that this process has logged is committed, and say what became of it since the last flush."""
        return self._own_sender().flush(self._timeout if timeout is None else timeout)

    def close(self) -> Flushed:
        """Flush, and end the background threads."""
        if assigner := self._assigners.pop(os.getpid(), None):
            assigner.close()
        return self._own_sender().close()

    def result(self, experiment: str = "default", **parameters: str | float) -> Result:
        """The experiment's result, with the parameters of `GET /v1/comparisons`.

        Raises `ValueError` if the service refuses the question, and `ConnectionError` while it is away.
        """
        return self._ask("/v1/comparisons", Result, experiment=experiment, **parameters)

    def gate(self, experiment: str, challenger: str, **parameters: str) -> GateDecision:
        """May the challenger be promoted? It takes the parameters of `GET /v1/gate`, and waits if the service is away.

        Raises `ValueError` if the service refuses the token.
        """
        try:
            return self._ask("/v1/gate", GateDecision, experiment=experiment, challenger=challenger, **parameters)
        except Unavailable as away:
            return GateDecision("wait", f"The service cannot be asked just now: {away}")

    def decide(self, experiment: str, action: str, **fields: str | float | bool) -> dict[str, Any]:
        """Promote or retire a model, or do whatever else `POST /v1/decisions` takes. Gives the entry of the log.

        Raises `ValueError` if it is refused. After a `ConnectionError` it may have been carried out all the same.
        """
        with closing(Transport(self._url, self._token, timeout=self._timeout)) as transport:
            asked, body = {"experiment": experiment}, {"action": action, **fields}
            return transport.request("POST", "/v1/decisions", dict[str, Any], params=asked, body=body)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_senders": {}, "_assigners": {}}

    def __repr__(self) -> str:
        return f"Client({self._url!r})"

    def _own_sender(self) -> Sender:
        """A child leaves its parent's buffer, lock and connection alone, in whatever state the fork caught them."""
        fresh = Sender(self._url, self._token, self._buffer_bytes, self._interval, self._timeout)
        return self._senders.setdefault(os.getpid(), fresh)

    def _own_assigner(self) -> Assigner:
        return self._assigners.setdefault(os.getpid(), Assigner(self._url, self._token, self._interval))

    def _ask(self, path: str, answer: type[T], **parameters: Any) -> T:
        with closing(Transport(self._url, self._token, timeout=self._timeout)) as transport:
            return transport.request("GET", path, answer, params=parameters)


def _with_text(value: Any) -> Any:
    """TensorFlow and Triton give text as bytes. JSON would hold those in Base64, which equals no label."""
    if isinstance(value, dict):
        return {key: _with_text(one) if isinstance(one, (bytes, dict)) else one for key, one in value.items()}
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def _plain(value: Any) -> Any:
    """What models and data frames give in place of Python's own values: NumPy's scalars, tensors, pandas' times."""
    if isinstance(value, datetime):
        return value.isoformat()
    if hasattr(value, "dtype") and str(value.dtype).startswith("datetime64"):
        return str(value)  # `item` would give nanoseconds
    if hasattr(value, "item"):
        return _with_text(value.item())
    raise TypeError(f"it holds a value of type {type(value).__name__}")


_ENCODER = msgspec.json.Encoder(enc_hook=_plain, decimal_format="number")
