"""Python runs one thread at a time, so a client that polls without a pause would halve its process's counting."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_SHARE = 0.05  # of the process's time, that one question may take however often it is asked
_LONGEST_WAIT = 1.0


class Pacing:
    """A question that is asked again at once waits a little. Its answer is as fresh as any other."""

    def __init__(self) -> None:
        self._not_before: dict[str, float] = {}

    @contextmanager
    def of(self, question: str) -> Iterator[None]:
        time.sleep(max(0.0, self._not_before.get(question, 0.0) - time.monotonic()))
        started = time.thread_time()
        yield
        now, wait = time.monotonic(), min((time.thread_time() - started) / _SHARE, _LONGEST_WAIT)
        waiting = {own: until for own, until in self._not_before.items() if until > now}
        self._not_before = waiting | {question: now + wait}
