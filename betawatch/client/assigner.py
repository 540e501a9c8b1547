"""Keeping one process's copy of each experiment's shares fresh, so that assigning needs no network."""

import logging
import sys
import threading
import time
from contextlib import closing
from typing import NamedTuple

from .assignment import Shares
from .transport import THREAD, Refused, Transport, Unavailable

log = logging.getLogger("betawatch.client")

TRUSTED_FOR = 300.0  # seconds without an answer. After that, a rollback could have gone unheard for too long.
_LONGEST_PAUSE = 3.0
_PATIENCE = 3.0  # so that one request that hangs does not keep a rollback from being heard
_MOST_EXPERIMENTS = 1000
_FOR_WRITERS = "/v1/shares"  # the same without the figures, for a token that may not read


class _Heard(NamedTuple):
    shares: Shares | None = None
    tag: str = ""
    at: float = 0.0
    problem: str = ""
    path: str = "/v1/rollouts"


class Assigner:
    """It takes no lock on the way of `assign`: the polling thread replaces whole entries."""

    def __init__(self, url: str, token: str | None, interval: float) -> None:
        self._url, self._token, self._pause = url, token, min(2 * interval, _LONGEST_PAUSE)
        self._heard: dict[str, _Heard] = {}
        self._wake, self._is_closed = threading.Event(), False
        self._once = threading.Lock()

    def assign(self, experiment: str, unit: object) -> str | None:
        """None until the service has named a model."""
        if (heard := self._heard.get(experiment)) is None:
            self._follow(experiment)
        elif heard.shares is not None:
            return heard.shares.assign(unit) if time.monotonic() - heard.at < TRUSTED_FOR else heard.shares.baseline
        return None

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()

    def _follow(self, experiment: str) -> None:
        # Starting a thread while Python shuts down would never return.
        if not sys.is_finalizing() and self._once.acquire(blocking=False):
            try:
                threading.Thread(target=self._poll, name=THREAD, daemon=True).start()
            except RuntimeError:  # there is no room for a thread, so the next call tries again
                self._once.release()
                return
        if len(self._heard) < _MOST_EXPERIMENTS:
            self._heard.setdefault(experiment, _Heard())
            self._wake.set()

    def _poll(self) -> None:
        with closing(Transport(self._url, self._token, timeout=_PATIENCE)) as transport:
            while not self._is_closed:
                self._wake.clear()
                for experiment, heard in self._heard.copy().items():
                    self._heard[experiment] = self._asked(transport, experiment, heard)
                if not self._is_closed:
                    self._wake.wait(self._pause)

    def _asked(self, transport: Transport, experiment: str, heard: _Heard) -> _Heard:
        try:
            known = {"If-None-Match": heard.tag} if heard.tag else {}
            answer = transport.send("GET", heard.path, params={"experiment": experiment}, headers=known)
            shares = heard.shares if answer.status_code == 304 else transport.decode(answer, Shares)
        except (Refused, Unavailable, UnicodeError) as error:
            if isinstance(error, Refused) and error.status in (401, 403) and heard.path != _FOR_WRITERS:
                return self._asked(transport, experiment, heard._replace(path=_FOR_WRITERS))
            if str(error) != heard.problem:
                log.warning("cannot learn which model serves %r: %s", experiment, error)
            return heard._replace(problem=str(error))
        return _Heard(shares, answer.headers.get("etag", ""), time.monotonic(), path=heard.path)
