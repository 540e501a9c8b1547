"""Sending what is left when a process ends, after the last code that could log.

An ordinary `atexit` hook would not do. Hooks that were registered earlier run after it, and a child of
`multiprocessing` may run none.
"""

import atexit
import os
import threading
from collections.abc import Callable
from functools import cache

from .transport import THREAD

_LOOK_EVERY = 0.25


class _AfterHooks:
    """`atexit` lets go of its hooks' arguments once all the hooks have run, while the interpreter is still whole."""

    def __init__(self, jobs: set[Callable[[], None]]) -> None:
        self._jobs, self._process = jobs, os.getpid()

    def __del__(self) -> None:
        if os.getpid() == self._process:
            for job in list(self._jobs):
                job()


@cache
def after_hooks(process: int) -> set[Callable[[], None]]:
    """The jobs that this process runs after its last `atexit` hook. Add and discard them at will."""
    jobs: set[Callable[[], None]] = set()
    atexit.register(id, _AfterHooks(jobs))
    return jobs


def after_threads(job: Callable[[], None], worker: threading.Thread) -> None:
    """Hold the process for `job` once the host's own threads have ended, unless `worker` ends first."""

    def wait() -> None:
        while worker.is_alive():
            hosts = (one for one in threading.enumerate() if not one.daemon and one.name != THREAD and one.is_alive())
            if (host := next(hosts, None)) is None:
                job()
                return
            host.join(_LOOK_EVERY)

    threading.Thread(target=wait, name=THREAD, daemon=False).start()
