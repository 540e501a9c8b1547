"""The HTTP POST that webhooks, Alertmanager and pagers share."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

import httpx

from betawatch import __version__
from betawatch.alerts.delivery.receiver import Receiver, Undelivered
from betawatch.settings import Settings
from betawatch.settings.receivers import ReceiverOptions

# It logs every request's whole URL at INFO.
logging.getLogger("httpx").setLevel(logging.WARNING)


class Poster(Receiver):
    def __init__(self, options: ReceiverOptions, settings: Settings) -> None:
        super().__init__(options, settings)
        self.client = open_client(options)

    def close(self) -> None:
        self.client.close()


def open_client(options: ReceiverOptions, *, verify: bool = True) -> httpx.Client:
    headers = httpx.Headers({"content-type": "application/json", "user-agent": f"betawatch/{__version__}"})
    headers.update({name: value.get_secret_value() for name, value in options.headers.items()})
    return httpx.Client(headers=headers, timeout=options.timeout, follow_redirects=False, verify=verify)


def post(
    client: httpx.Client, url: httpx.URL | str, body: bytes, now: float, headers: Mapping[str, str] | None = None
) -> None:
    try:
        # Streamed, so that the answer's body is never read, however long or slow.
        with client.stream("POST", url, content=body, headers=headers) as answer:
            if not answer.is_success:
                advice = "; redirects are not followed, so give the final URL" if answer.is_redirect else ""
                wait = retry_after(answer.headers.get("retry-after", ""), now)
                raise Undelivered(f"it answered HTTP {answer.status_code}{advice}", wait)
    except httpx.TimeoutException:
        raise Undelivered(f"no answer within {client.timeout.read:g} s") from None
    except httpx.ConnectError as error:
        # These words come from the socket or TLS layer, which never sees the path or the password.
        raise Undelivered(f"cannot connect: {error}") from None


def retry_after(header: str, now: float) -> float:
    """
    >>> retry_after("120", 0), retry_after("Thu, 01 Jan 1970 00:01:00 GMT", 15), retry_after("soon", 0)
    (120.0, 45.0, 0.0)
    """
    with suppress(ValueError, OverflowError):
        return float(header) if header.isdecimal() else parsedate_to_datetime(header).timestamp() - now
    return 0.0
