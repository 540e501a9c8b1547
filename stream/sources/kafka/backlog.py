"""Records that are fetched and not yet counted, and how many of them go into the next transaction."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kafka import TopicPartition

from stream.sources.kafka.fetches import CorruptBatch
from stream.sources.kafka.runs import Run

_BATCH_BYTES = 8 << 20
_FIRST_RECORDS, _USUAL_RECORDS = 1000, 20_000
_QUICK_SECONDS, _SLOW_SECONDS = 0.25, 5.0


class Part(NamedTuple):
    partition: TopicPartition
    run: Run

    @property
    def source(self) -> tuple[str, int]:
        return self.partition.topic, self.partition.partition


class Pace:
    """The most records in the next batch. What one costs depends on its events, so the last batch's time decides.

    It starts small: a process that was killed for its memory gets further each time that it starts.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self.records = min(most, _FIRST_RECORDS)

    def counted(self, records: int, seconds: float) -> None:
        rate = records / max(seconds, 1e-6)
        fitting = max(_FIRST_RECORDS, min(_USUAL_RECORDS, rate * _SLOW_SECONDS), rate * _QUICK_SECONDS)
        self.records = int(min(2 * self.records, fitting, self._most))

    def failed(self, records: int) -> None:
        self.records = max(1, min(self.records, records // 4))


class Backlog:
    """A fetch is unpacked only as far as batches are taken from it, as it can be thousands of times its size."""

    def __init__(self) -> None:
        self._waiting: dict[TopicPartition, tuple[deque[Run], Iterator[Run]]] = {}

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, partition: TopicPartition, runs: Iterator[Run]) -> None:
        self._waiting[partition] = deque(), runs

    def drop(self, partition: TopicPartition) -> None:
        self._waiting.pop(partition, None)

    def take(self, records: int) -> tuple[list[Part], dict[TopicPartition, Exception]]:
        """The next batch, and what stops any partition after its parts.

        Partitions share it evenly and take turns. They then keep in step, so the events of one example tend to meet in
        one batch even if they have no key, and its counts are written once.
        """
        parts: list[Part] = []
        faults: dict[TopicPartition, Exception] = {}
        room, turns = _BATCH_BYTES, list(self._waiting)
        for turn, partition in enumerate(turns):
            if records <= 0 or room <= 0:
                break
            self._waiting[partition] = unpacked, packed = self._waiting.pop(partition)  # to the back of the line
            for_others = records - math.ceil(records / (len(turns) - turn))
            while records > for_others and room > 0:
                try:
                    run = unpacked.popleft() if unpacked else next(packed, None)
                except CorruptBatch as fault:
                    faults[partition], run = fault, None
                if run is None:
                    del self._waiting[partition]
                    break
                run, rest = run.split(records - for_others, room)
                parts.append(Part(partition, run))
                records, room = records - len(run), room - run.size
                if rest is not None:
                    unpacked.appendleft(rest)
                    break
        return parts, faults

    def put_back(self, parts: Sequence[Part]) -> None:
        for partition, run in reversed(parts):
            self._waiting.setdefault(partition, (deque(), iter(())))[0].appendleft(run)
