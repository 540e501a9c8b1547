"""Writing to Kafka, with an answer either way."""

import logging
import threading
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from kafka.errors import (
    BrokerResponseError,
    MessageSizeTooLargeError,
    RecordListTooLargeError,
    TopicAlreadyExistsError,
    UnknownTopicOrPartitionError,
)

from stream.sources.kafka.clients import explain, open_admin, open_producer
from stream.sources.kafka.internals import discard_producer
from stream.sources.kafka.options import KafkaOptions

log = logging.getLogger(__name__)

_ACKNOWLEDGE_SECONDS = 5.0
_TOO_LARGE = MessageSizeTooLargeError, RecordListTooLargeError


class OutputError(Exception):
    """The broker did not acknowledge every record. Some may have arrived, so send them again."""


class TooLarge(OutputError):
    """The topic will never take some record."""


class Output:
    """A producer that connects on first use, and again after a failure. Threads may share one."""

    def __init__(self, options: KafkaOptions) -> None:
        self._options = options
        self._lock = threading.Lock()
        self._producer: Any = None
        self._known_topics: set[str] = set()

    def send(self, topic: str, records: Sequence[tuple[bytes | None, bytes | None]], compact: bool = False) -> None:
        """Write (key, value) pairs in order, and return once the broker has them all. A None value is a tombstone.

        A missing topic is created, with compaction if `compact`.
        """
        if not records:
            return
        with self._lock:
            try:
                self._ensure_topic(topic, compact)
                self._producer = self._producer or open_producer(self._options)
                sent = [self._producer.send(topic, key=key, value=value) for key, value in records]
                for record in sent:
                    record.get(_ACKNOWLEDGE_SECONDS)
            except Exception as error:
                self._disconnect()
                kind = TooLarge if isinstance(error, _TOO_LARGE) else OutputError
                raise kind(f"cannot write to topic {topic}: {explain(error, self._options)}") from None

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _ensure_topic(self, topic: str, compact: bool) -> None:
        if topic in self._known_topics:
            return
        with closing(open_admin(self._options)) as admin:
            if admin.describe_topics([topic])[0]["error_code"] == UnknownTopicOrPartitionError.errno:
                configs = {"cleanup.policy": "compact"} if compact else {}
                try:
                    admin.create_topics({topic: {"configs": configs}}, wait_for_metadata=True)
                    log.info("created topic %s", topic)
                except TopicAlreadyExistsError:
                    pass
                except BrokerResponseError as refusal:
                    raise LookupError(
                        f"the topic is missing, and creating it was refused ({type(refusal).__name__}): create it"
                    ) from None
        self._known_topics.add(topic)

    def _disconnect(self) -> None:
        self._known_topics.clear()
        if self._producer is not None:
            discard_producer(self._producer)
            self._producer = None
