"""The service: a thread for each job of the roles that it runs."""

import difflib
import gc
import logging
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from enum import StrEnum
from functools import partial

from betawatch.alerts.delivery.courier import Courier
from betawatch.alerts.delivery.receiver import open_receiver
from betawatch.alerts.recollection import Recollection
from betawatch.alerts.watcher import Watcher
from betawatch.errors import BadInput
from betawatch.formats import printable
from betawatch.runtime import Runtime
from betawatch.service.publisher import Publisher
from betawatch.settings import Settings
from storage.errors import Fenced, StorageError, Unavailable
from storage.experiments import names
from stream.events.values import shown
from stream.maintenance import retention
from stream.outbox import send_results
from stream.sources.kafka.consumer import Consumer
from stream.sources.kafka.output import Output, OutputError

log = logging.getLogger(__name__)

_PUBLISHING = "publisher", "watcher", "output"  # the jobs without which results or alerts do not go out
_PRUNE_EVERY = 600.0
_SHUTDOWN_SECONDS = 25.0  # Kubernetes kills after 30


class Role(StrEnum):
    CONSUMER = "consumer"
    PUBLISHER = "publisher"
    API = "api"


class Service:
    """Making one checks the settings; `run` does the work."""

    def __init__(
        self,
        runtime: Runtime,
        roles: Collection[Role],
        http: Callable[[threading.Event], None] | None,
        read_again: Callable[[], Settings] | None = None,
    ) -> None:
        """`read_again` gives the settings to go on with after SIGHUP, or raises `BadInput`."""
        self._runtime, self._read_again = runtime, read_again
        self._recollection = Recollection(runtime)
        self._courier = Courier(runtime, self._recollection) if Role.PUBLISHER in roles else None
        self._relieved = threading.Event()  # stops the courier: for good, or for one with other receivers
        self.stop = threading.Event()
        self._jobs: dict[str, Callable[[], None]] = {}
        self._problems: dict[str, str | None] = {}
        self._failed = False
        self._publisher = Publisher(runtime)
        self._news, self._first_round = threading.Event(), threading.Event()
        self._watching = threading.Lock()
        settings = runtime.settings
        if http:
            self.add("http", lambda: http(self.stop))
        self.add("recovery", self._retry_writing)
        with suppress(Unavailable):  # the jobs wait for it; any other error is the user's to mend
            runtime.database.upgrade()
            _warn_of_unused_settings(runtime)
        if Role.CONSUMER in roles and settings.kafka.bootstrap_servers:
            consumer = Consumer(runtime.committer(), settings.kafka)
            runtime.checks["consumer"] = lambda: consumer.problem
            self.add("consumer", lambda: consumer.run(self.stop))
        elif set(roles) == {Role.CONSUMER}:
            raise BadInput("the consumer role needs brokers; give --kafka HOST:PORT or set kafka.bootstrap_servers")
        if Role.PUBLISHER in roles:
            runtime.checks["publisher"] = self._problem_of_publishing
            if settings.notify and Role.API not in roles and not settings.http.public_url:
                log.warning("links in alerts lead to this process, which serves no page; set http.public_url")
            self.add("publisher", self._publish)
            self.add("watcher", self._watch)
            self.add("courier", self._deliver)
            self.add("retention", self._prune)
            if settings.kafka.bootstrap_servers:
                self.add("output", self._send)

    def add(self, name: str, job: Callable[[], None]) -> None:
        """Add a job that runs until `stop` is set."""
        self._jobs[name] = job

    def reload(self) -> None:
        """Take up the settings as they are now, or none of them."""
        runtime = self._runtime
        if self._read_again is None:
            log.info("SIGHUP: there are no settings to read again")
            return
        try:
            settings = self._read_again()
            has_new_receivers = self._courier and settings.notify != runtime.settings.notify
            if has_new_receivers:
                for receiver in settings.notify:
                    open_receiver(receiver, settings).close()
        except BadInput as error:
            log.error("the settings stay as they were: %s", printable(str(error)))
            return
        runtime.settings = settings
        if has_new_receivers:
            self._courier = Courier(runtime, self._recollection)
            self._relieved.set()
        log.info("read the settings again")
        with suppress(StorageError):
            _warn_of_unused_settings(runtime)

    def run(self) -> int:
        """Work until SIGTERM or SIGINT, finish the batches in hand, and give the exit status."""
        signals: list[int] = []
        for number in (signal.SIGTERM, signal.SIGINT):
            # Setting the event here could deadlock: a handler may interrupt this thread while it holds the lock.
            signal.signal(number, lambda received, _: signals.append(received))
        hangups: list[int] = []
        if hasattr(signal, "SIGHUP"):  # Windows has none
            signal.signal(signal.SIGHUP, lambda received, _: hangups.append(received))
        gc.freeze()
        # A database driver gives up the interpreter for every row, and by default waits 5 ms to get it back.
        sys.setswitchinterval(0.0005)
        threads = [threading.Thread(target=self._guard, args=(name,), name=name, daemon=True) for name in self._jobs]
        for thread in threads:
            thread.start()
        while not signals and not self.stop.is_set():
            time.sleep(0.05)
            if hangups:
                hangups.clear()
                self.reload()
        self.stop.set()
        self._relieved.set()
        self._news.set()
        self._first_round.set()
        deadline = time.monotonic() + _SHUTDOWN_SECONDS
        for thread in threads:
            while thread.is_alive() and time.monotonic() < deadline and len(signals) < 2:
                thread.join(0.05)
        log.info("stopped")
        return int(self._failed)

    def _guard(self, name: str) -> None:
        try:
            self._jobs[name]()
        except Exception:
            # Half a service would look healthy. Exiting lets a supervisor start a whole one.
            log.exception("the %s failed", name)
            self._failed = True
            self.stop.set()

    def _attempt(self, name: str, work: Callable[[], object]) -> None:
        """Do one round of a job. An outage is reported once, and ends with the first round that works."""
        problem = None
        try:
            work()
        except Fenced as error:
            log.info("%s", error)
        except (StorageError, OutputError) as error:
            problem = str(error)
        except Exception as error:
            problem = f"internal error ({type(error).__name__}); see the log"
            if problem != self._problems.get(name):
                log.exception("a round of the %s failed", name)
        if problem != self._problems.get(name):
            log.log(logging.WARNING if problem else logging.INFO, "%s: %s", name, problem or "working again")
        self._problems[name] = problem

    def _problem_of_publishing(self) -> str | None:
        return next(filter(None, map(self._problems.get, _PUBLISHING)), self._publisher.problem)

    def _retry_writing(self) -> None:
        """A process that is not ready may be sent no events, and would then never find out that it can write again."""
        database = self._runtime.database
        while not self.stop.wait(1.0):
            if database.write_problem:
                with suppress(StorageError), database.write():
                    pass

    def _every_interval(self, name: str, work: Callable[[], object]) -> None:
        due = time.monotonic()
        while not self.stop.wait(max(0.0, due - time.monotonic())):
            due = time.monotonic() + self._runtime.settings.interval
            self._attempt(name, work)

    def _publish(self) -> None:
        def one_round() -> None:
            self._publisher.tick(budget=self._runtime.settings.interval)
            self._news.set()
            self._first_round.set()

        self._every_interval("publisher", one_round)
        with self._watching:  # a look that is under way would extend the lease again
            self._attempt("publisher", self._publisher.resign)

    def _watch(self) -> None:
        # Apart from the publisher, so that a slow look delays no result, and a slow result no alert.
        watcher = Watcher(self._runtime, recollection=self._recollection)

        def one_round() -> None:
            with self._watching:
                if lease := self._publisher.lease:
                    watcher.tick(lease)
                else:
                    self._recollection.refresh()  # the next failover may hand this process the lease

        self._first_round.wait()
        self._every_interval("watcher", one_round)

    def _deliver(self) -> None:
        while True:
            self._relieved.clear()
            if self.stop.is_set() or self._courier is None:
                return
            self._courier.run(self._relieved)

    def _send(self) -> None:
        # Apart from the publisher, so that a broker outage delays neither the SQL table nor the alerts.
        kafka = self._runtime.settings.kafka
        with closing(Output(kafka)) as output:
            while self._news.wait() and not self.stop.is_set():
                self._news.clear()
                if lease := self._publisher.lease:
                    send = partial(send_results, self._runtime.database, output, kafka.output_topic, lease.era)
                    self._attempt("output", send)
                else:
                    self._problems["output"] = None

    def _prune(self) -> None:
        runtime = self._runtime

        def one_round() -> None:
            ages = runtime.settings.retention.model_dump()
            removed: Counter[str] = Counter()
            for what, count in retention.prune(runtime.database, runtime.clock(), **ages):
                removed[what] += count
                if self.stop.is_set():
                    break
            if removed["examples"] or removed["rejects"]:
                log.info("expired %d examples and %d rejects", removed["examples"], removed["rejects"])

        pause = 1.0
        while not self.stop.wait(pause):
            if self._publisher.lease:
                self._attempt("retention", one_round)
                pause = min(_PRUNE_EVERY, max(1.0, min(runtime.settings.retention.model_dump().values()) / 4))


def _warn_of_unused_settings(runtime: Runtime) -> None:
    """A misspelt experiment leaves the real one without its floor or baseline. It may also just be yet to start."""
    configured = runtime.settings.experiments.keys()
    with runtime.database.read() as snapshot:
        known = {experiment.name for experiment in names.all_experiments(snapshot)}
    for name in sorted(configured - known):
        close = difflib.get_close_matches(name, known - configured, n=1)
        hint = f"; did you mean {shown(close[0])}?" if close else ""
        log.warning("the experiment %s has settings but no events yet%s", shown(name), hint)
