"""Getting one batch counted exactly once, whatever the network and the proxies on the way answer."""

import random
import time
import uuid
from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from .transport import Refused, Transport, Unavailable

GIVE_UP_AFTER = 23 * 3600  # the service forgets a key after 24 hours, and would then count a retry again
_LONGEST_BACKOFF, _LONGEST_RETRY_AFTER = 2.0, 30.0
_REFUSALS = 12  # with nothing but refusals, this many show that the service cannot be reached with this token
_CRASHES = 3  # this many answers of 500 are taken to be about the batch
_JITTER = random.SystemRandom()  # the shared generator may be seeded by the host, for its own draws


class Listed(msgspec.Struct):
    index: int
    reason: str


class Counted(msgspec.Struct):
    accepted: int
    rejected: list[Listed]


class _Withdrawn(Exception):
    """The service has confirmed that the batch is not counted, and never will be under its key."""

    def __init__(self, cause: Refused | Unavailable) -> None:
        self.cause = cause


def deliver(
    transport: Transport, lines: list[bytes], patience: float, on_failure: Callable[[str, int], None]
) -> Iterator[tuple[list[bytes], Counted | str]]:
    """The events in parts, each with the service's answer or with why it is dropped.

    A part is tried for `patience` seconds. `on_failure` is told why a try failed, and how many have.
    """
    try:
        yield lines, _post(transport, b"\n".join(lines), patience, on_failure)
    except _Withdrawn as withdrawn:
        parts = _by_experiment(lines) if withdrawn.cause.status == 403 else _halves(lines)
        if len(parts) == 1:
            yield lines, str(withdrawn.cause)
            return
        for part in parts:
            yield from deliver(transport, part, patience, on_failure)
    except Exception as error:
        yield lines, str(error)


def event_of(line: bytes) -> dict[str, Any]:
    try:
        return msgspec.json.decode(line, type=dict[str, Any])
    except (ValueError, RecursionError):  # such as a number of thousands of digits
        return {}


def _post(transport: Transport, batch: bytes, patience: float, on_failure: Callable[[str, int], None]) -> Counted:
    """Every try has the same key, so the service counts only one of them.

    A refusal does not show that no try was counted. So the key is then sent with no events, which gets the first
    answer if there was one, and otherwise uses the key up.
    """
    headers = {"Idempotency-Key": uuid.uuid4().hex, "Content-Type": "application/x-ndjson"}
    failures: list[int | None] = []  # their statuses
    refusal: Refused | Unavailable | None = None
    only_refused, reason = True, ""
    # The wall clock, since the monotonic one stands still while a machine sleeps.
    last_try = time.time() + patience
    while time.time() < last_try:
        try:
            counted = transport.request("POST", "/v1/events", Counted, body=b"" if refusal else batch, headers=headers)
        except (Refused, Unavailable) as error:
            failures.append(error.status)
            only_refused, reason = only_refused and isinstance(error, Refused), str(error)
            if only_refused and len(failures) == _REFUSALS:
                raise
            if not refusal and (isinstance(error, Refused) or failures[-_CRASHES:] == [500] * _CRASHES):
                refusal = error
                continue
            tries = 1 if only_refused else len(failures)  # a wrong token is reported soon
            on_failure(reason, tries)
            backoff = min(0.025 * 2 ** min(tries, 10), _LONGEST_BACKOFF) * _JITTER.uniform(0.5, 1)
            asked = min(error.retry_after, _LONGEST_RETRY_AFTER) if isinstance(error, Unavailable) else 0
            time.sleep(max(backoff, asked))
        else:
            if refusal and not (counted.accepted or counted.rejected):
                raise _Withdrawn(refusal)
            return counted
    raise Unavailable(f"gave up, though a try that got no answer may have been counted: {reason}")


def _halves(lines: list[bytes]) -> list[list[bytes]]:
    return [half for half in (lines[: len(lines) // 2], lines[len(lines) // 2 :]) if half]


def _by_experiment(lines: list[bytes]) -> list[list[bytes]]:
    """A token may be limited to some experiments."""
    parts: dict[str, list[bytes]] = {}
    for line in lines:
        parts.setdefault(repr(event_of(line).get("experiment")), []).append(line)
    return list(parts.values())
