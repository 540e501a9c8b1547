"""Sending what is left when a process ends, after the last code that could log.

An ordinary `atexit` hook would not do. Hooks that were registered earlier run after it, and a child of
`multiprocessing` may run none.
"""

import atexit
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from .transport import THREAD

_LOOK_EVERY = 0.25
_HANDLER_RUNS_WITHIN = 1.0


class _AfterHooks:
    """`atexit` lets go of its hooks' arguments once all the hooks have run, while the interpreter is still whole."""

    def __init__(self, jobs: set[Callable[[], None]]) -> None:
        self._jobs, self._process = jobs, os.getpid()

    def __del__(self) -> None:
        if os.getpid() == self._process:
            _run(self._jobs)


@cache
def after_hooks(process: int) -> set[Callable[[], None]]:
    """The jobs that this process runs after its last `atexit` hook, or at SIGTERM. Add and discard at will."""
    jobs: set[Callable[[], None]] = set()
    atexit.register(id, _AfterHooks(jobs))
    if _outlast_termination() and _is_pool_worker():
        _end_if_stuck(jobs)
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


def _run(jobs: set[Callable[[], None]]) -> None:
    for job in list(jobs):
        job()


def _outlast_termination() -> bool:
    """Have SIGTERM run the jobs first, unless the host handles it.

    By default it runs no hook. Pools end their workers with it, and uvicorn ends itself with it once it has shut down.
    """
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or os.name != "posix" or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        return False
    signal.signal(signal.SIGTERM, _end)
    os.register_at_fork(after_in_child=_step_aside)
    return True


def _step_aside() -> bool:
    """Give SIGTERM its default back. False if the host has taken it over since."""
    if is_ours := signal.getsignal(signal.SIGTERM) is _end:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
    return is_ours


def _end(*_: object) -> None:
    if _step_aside():  # a host's handler may call the one that it replaced, and go on
        try:
            _run(after_hooks(os.getpid()))
        finally:
            signal.raise_signal(signal.SIGTERM)


def _is_pool_worker() -> bool:
    multiprocessing = sys.modules.get("multiprocessing.process")
    return multiprocessing is not None and "PoolWorker" in multiprocessing.current_process().name


def _end_if_stuck(jobs: set[Callable[[], None]]) -> None:
    """Python runs no handler during a call that does not notice signals, and a pool waits for its workers for ever."""

    def watch() -> None:
        while os.read(heard, 1)[0] != signal.SIGTERM or signal.getsignal(signal.SIGTERM) is not _end:
            pass
        time.sleep(_HANDLER_RUNS_WITHIN)
        _run(jobs)
        os._exit(128 + signal.SIGTERM)

    with suppress(OSError, RuntimeError):  # out of files or threads
        heard, told = os.pipe()
        os.set_blocking(told, False)
        threading.Thread(target=watch, name=THREAD, daemon=True).start()
        os.register_at_fork(after_in_child=lambda: signal.set_wakeup_fd(-1))
        signal.set_wakeup_fd(told)
