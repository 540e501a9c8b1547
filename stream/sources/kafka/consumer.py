"""The consumer loop: one session after another, each until something goes wrong."""

import logging
import threading
import time
from contextlib import closing, suppress

from kafka.errors import KafkaError

from storage.errors import Fenced, StorageError
from stream.commit import Committer
from stream.sources.kafka.backlog import Pace
from stream.sources.kafka.client_settings import DEFAULTS
from stream.sources.kafka.clients import explain
from stream.sources.kafka.options import KafkaOptions
from stream.sources.kafka.reading import JOINING, RETRY_SECONDS, Reading
from stream.sources.kafka.records import Records
from stream.sources.kafka.session import Session, TopicsChanged

log = logging.getLogger(__name__)

_STUCK_SECONDS = 120.0


class Consumer:
    """Counts each record of the topics once, whatever crashes, and waits out whatever is away."""

    def __init__(self, committer: Committer, options: KafkaOptions) -> None:
        self._committer = committer
        self._options = options
        self._pace = Pace((DEFAULTS | options.client)["max_poll_records"])
        self._problem: str | None = JOINING
        self._reported = time.monotonic()

    @property
    def problem(self) -> str | None:
        """Why the consumer is not ready, or None."""
        if self._problem is None and time.monotonic() - self._reported > _STUCK_SECONDS:
            return f"the consumer has been at one batch for over {_STUCK_SECONDS:g} seconds"
        return self._problem

    def run(self, stop: threading.Event) -> None:
        """Read until `stop` is set, then finish the batch and leave the group."""
        for name in sorted(self._options.topic.keys() - set(self._options.topics)):
            log.warning("topic %s has a mapping but is not read: add it to kafka.topics, or mend its name", name)
        with closing(Records(self._options)) as records:
            while not stop.is_set():
                try:
                    self._run_session(records, stop)
                except TopicsChanged:
                    log.info("the topics have changed: joining the group again")
                    continue
                except StorageError as error:
                    self._report(str(error))
                except (KafkaError, OSError) as error:
                    self._report(explain(error, self._options))
                except Exception as error:
                    self._report(f"the consumer failed: {type(error).__name__}: {str(error)[:300]}", trace=True)
                stop.wait(RETRY_SECONDS)

    def _run_session(self, records: Records, stop: threading.Event) -> None:
        group = self._options.group_id or f"betawatch-{self._committer.database.identity()}"
        with closing(Session(self._options, group, self._committer.limits)) as session:
            reading = Reading(session, self._committer, records, self._pace, stop)
            while not stop.is_set():
                try:
                    reading.step()
                except Fenced as error:
                    log.info("dropped a batch: %s", error)
                    session.pause_all()
                except StorageError as error:
                    # The commit may have gone through. Only the stored position can tell, so it is read again.
                    self._report(str(error))
                    session.pause_all()
                    # With everything paused this fetches nothing. It keeps our place in the group.
                    session.fetch(int(RETRY_SECONDS * 1000))
                else:
                    self._report(reading.problem())
            with suppress(StorageError):
                reading.store_lag()

    def _report(self, problem: str | None, *, trace: bool = False) -> None:
        if problem is None and self._problem is not None:
            log.info("reading %s from Kafka at %s", ", ".join(self._options.topics), self._options.bootstrap_servers)
        elif problem not in (self._problem, JOINING):
            log.warning("waiting: %s", problem, exc_info=trace)
        self._problem, self._reported = problem, time.monotonic()
