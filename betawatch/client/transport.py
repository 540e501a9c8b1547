"""One request to a running service, and what its answer means."""

import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

import httpx
import msgspec

T = TypeVar("T")
THREAD = "betawatch client"  # the name of every thread that the client starts
_ANSWERS = {304, 422}  # nothing has changed since that ETag; none of the events was usable
_PASSING = {408, 425, 429}

# httpx logs every request at INFO, which would be a line a second in the host's log.
logging.getLogger("httpx").addFilter(lambda record: record.threadName != THREAD)


class Unavailable(ConnectionError):
    """The service gave no usable answer. The request may have been carried out all the same."""

    def __init__(self, reason: str, retry_after: float = 0.0, status: int | None = None) -> None:
        super().__init__(reason)
        self.retry_after, self.status = retry_after, status


class Refused(ValueError):
    """The service will not do this, however often it is asked. The message is its reason."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status


class _Problem(msgspec.Struct):
    reason: str


class Transport:
    """Safe across threads. Its connections must not cross a fork, so a child makes its own."""

    def __init__(self, url: str, token: str | None = None, *, timeout: float = 30.0) -> None:
        """Raises `ValueError`, which quotes neither the address nor the token, since either may hold a secret."""
        try:
            base = httpx.URL(url.strip())
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in {"http", "https"} or not base.host or base.userinfo or base.query or base.fragment:
            raise ValueError("write the service's address such as http://localhost:8420, with no password or query")
        token = (token or "").strip()
        if not re.fullmatch(r"[!-~]*", token):
            raise ValueError("a token is ASCII characters, without spaces")
        self.url = str(base).rstrip("/")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._open = partial(httpx.Client, base_url=base, headers=headers, timeout=timeout)
        self._http: httpx.Client | None = None
        with suppress(OSError):  # it reads certificates, and a busy process can be out of files; `send` tries again
            self._http = self._open()

    def request(
        self,
        method: str,
        path: str,
        answer: type[T],
        *,
        params: Mapping[str, Any] | None = None,
        body: object = None,
        headers: Mapping[str, str] | None = None,
    ) -> T:
        """The answer, decoded as that type. Raises `Refused` or `Unavailable`, and never tries twice."""
        return self.decode(self.send(method, path, params=params, body=body, headers=headers), answer)

    def send(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        body: object = None,
        headers: Mapping[str, str] | None = None,
    ) -> httpx.Response:
        """A parameter that is None is left out. A body that is not bytes is sent as JSON."""
        try:
            self._http = self._http or self._open()
            response = self._http.request(
                method,
                path,
                params={name: value for name, value in (params or {}).items() if value is not None},
                content=body if body is None or isinstance(body, bytes) else msgspec.json.encode(body),
                headers={"Content-Type": "application/json", **(headers or {})},
            )
        except (httpx.HTTPError, OSError) as error:
            raise Unavailable(f"{self.url} did not answer: {str(error) or type(error).__name__}") from None
        if not (response.is_success or response.status_code in _ANSWERS):
            raise self._failure(response)
        return response

    def decode(self, response: httpx.Response, answer: type[T]) -> T:
        try:
            return msgspec.json.decode(response.content, type=answer)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            raise Unavailable(f"{self.url} answered, but not as betawatch does; check the address") from None

    def close(self) -> None:
        if self._http:
            self._http.close()

    def _failure(self, response: httpx.Response) -> Refused | Unavailable:
        status = response.status_code
        try:
            reason, is_ours = msgspec.json.decode(response.content, type=_Problem).reason, True
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            reason, is_ours = f"{self.url} answered with status {status}, and not as betawatch does", False
        # An ingress answers 404 while the service behind it is being replaced.
        if status >= 500 or status in _PASSING or (status == 404 and not is_ours):
            wait = response.headers.get("retry-after", "")
            return Unavailable(reason, float(wait) if wait.isdecimal() else 0.0, status)
        return Refused(reason, status)
