"""One membership of the consumer group, over one fixed set of topics."""

import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

from kafka import ConsumerRebalanceListener, OffsetAndMetadata, TopicPartition
from kafka.errors import UnknownTopicOrPartitionError, for_code
from kafka.protocol.consumer import OffsetSpec

from stream.events.limits import Limits
from stream.sources.kafka import internals
from stream.sources.kafka.backlog import Backlog
from stream.sources.kafka.clients import open_admin, open_consumer
from stream.sources.kafka.fetches import read_fetch
from stream.sources.kafka.options import KafkaOptions

_TIMEOUT_MS = 5_000
_POLL_SECONDS = 1.0


class Topic(NamedTuple):
    id: str
    partitions: int


class TopicsChanged(Exception):
    """A topic appeared, went, was recreated or grew. Whatever this session has fetched must be dropped."""


class Session(ConsumerRebalanceListener):  # type: ignore[misc]
    """The Kafka side of the consumer. After any error, close it and open another: kafka-python's buffers can hold
    records of a topic that no longer exists.
    """

    def __init__(self, options: KafkaOptions, group_id: str, limits: Limits) -> None:
        self._limits, self._polled = limits, 0.0
        self._names = list(dict.fromkeys(options.topics))
        self._admin = open_admin(options)
        self._consumer: Any = None
        self.joined = False
        self.backlog = Backlog()
        self._fetched: dict[TopicPartition, list[internals.Fetch]] = {}  # what the backlog came from
        self.reading: dict[TopicPartition, int] = {}
        """The stored position of each partition that is being read. Other assigned partitions are paused."""
        try:
            self.topics, self.unreadable = self._describe()
            if self.topics:
                self._consumer = open_consumer(options, group_id)
                self._consumer.subscribe(list(self.topics), listener=self)
        except BaseException:
            self.close()
            raise

    def confirm_topics(self) -> None:
        """Ask the broker, not the cached metadata, whether the topics are still those that this session began with."""
        topics, self.unreadable = self._describe()
        if topics != self.topics:
            raise TopicsChanged

    def _describe(self) -> tuple[dict[str, Topic], str | None]:
        topics, unreadable = {}, None
        for found in self._admin.describe_topics(self._names):
            name, code = found["name"], found["error_code"]
            if code == UnknownTopicOrPartitionError.errno:
                unreadable = f"topic {name} does not exist: create it, or mend kafka.topics"
            elif code:
                unreadable = f"topic {name} cannot be read: {for_code(code).__name__}"
            else:
                # Brokers before Kafka 2.8 have no topic ids.
                topics[name] = Topic(str(found.get("topic_id") or name), len(found["partitions"]))
        return topics, unreadable

    # kafka-python calls these two inside `poll`, on the thread that sends heartbeats: they must not block.

    def on_partitions_revoked(self, revoked: Iterable[TopicPartition]) -> None:
        self.joined = False
        self.reading.clear()
        self.backlog = Backlog()
        # A rejoin that new metadata started is forgotten if it ends between two polls, which leaves the member with
        # no heartbeat. One that was requested is always seen through.
        internals.request_rejoin(self._consumer)

    def on_partitions_assigned(self, assigned: Iterable[TopicPartition]) -> None:
        self.joined = True
        self.pause_all()
        for partition in assigned:
            # Never fetched from. Without some position, kafka-python would look for the group's committed offset.
            self._consumer.seek(partition, 0)

    def assigned(self) -> set[TopicPartition]:
        return set(self._consumer.assignment()) if self.joined else set()

    def pause(self, partition: TopicPartition) -> None:
        self._consumer.pause(partition)
        self.reading.pop(partition, None)
        self.backlog.drop(partition)

    def pause_all(self) -> None:
        for partition in self.assigned():
            self.pause(partition)

    def paused(self) -> list[TopicPartition]:
        return sorted(self._consumer.paused()) if self.joined else []

    def resume(self, partition: TopicPartition, offset: int, epoch: int) -> None:
        internals.seek(self._consumer, partition, offset, epoch)
        self._consumer.resume(partition)
        self.reading[partition] = offset

    def bounds(self, partitions: list[TopicPartition]) -> dict[TopicPartition, tuple[int, int]]:
        """The first offset that each partition still holds, and the one after its last."""
        first, end = (
            self._admin.list_partition_offsets(dict.fromkeys(partitions, spec), timeout_ms=_TIMEOUT_MS)
            for spec in (OffsetSpec.EARLIEST, OffsetSpec.LATEST)
        )
        return {partition: (first[partition].offset, end[partition].offset) for partition in partitions}

    def fetch(self, timeout_ms: int) -> None:
        """Fill the backlog if it is empty. Otherwise only keep our place in the group."""
        if self._consumer is None:
            time.sleep(timeout_ms / 1000)
        elif not self.backlog:
            self._fetched = {}
            self._fetched = polled = self._consumer.poll(timeout_ms)
            self._polled = time.monotonic()
            # Fetching goes by name. Only if the id is the same before and after did these records come from that topic.
            if polled:
                self.confirm_topics()
            for partition, fetches in polled.items():
                if fetches[0].offset == self.reading.get(partition):
                    self.backlog.add(partition, chain.from_iterable(read_fetch(each, self._limits) for each in fetches))
                else:
                    self.pause(partition)
        elif time.monotonic() - self._polled > _POLL_SECONDS:
            self._consumer.pause(*self.reading)
            self._consumer.poll(0)
            self._consumer.resume(*self.reading)
            self._polled = time.monotonic()

    def epoch_before(self, partition: TopicPartition, offset: int) -> int:
        """The leader epoch in which the record before this offset of the backlog was written."""
        return max(fetch.epoch_before(offset) for fetch in self._fetched[partition])

    def end(self, partition: TopicPartition) -> int | None:
        """The end of a partition, as of its last fetch."""
        end: int | None = self._consumer.highwater(partition)
        return end

    def share_positions(self) -> None:
        """Commit the positions to Kafka, for lag tools. Nothing reads them back, so a failure does not matter."""
        if self.reading:
            offsets = {partition: OffsetAndMetadata(offset, "", -1) for partition, offset in self.reading.items()}
            self._consumer.commit_async(offsets, callback=lambda *_: None)

    def close(self) -> None:
        if self._consumer is not None:
            with suppress(Exception):
                self.share_positions()
            with suppress(Exception):
                self._consumer.close(autocommit=False, timeout_ms=2_000)
            # `close` gives up before this step when it cannot leave the group.
            with suppress(Exception):
                internals.close_sockets(self._consumer)
        with suppress(Exception):
            self._admin.close()
