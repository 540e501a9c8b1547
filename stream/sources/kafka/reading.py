"""The work of one session: fetch, confirm the topics, then commit events and offsets in one transaction."""

import logging
import threading
import time
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from kafka import TopicPartition
from kafka.errors import LogTruncationError, OffsetOutOfRangeError

from storage.errors import Fenced, Refused, StorageError
from storage.ingestion import positions
from storage.ingestion.positions import Gap, Lag, Move
from stream.commit import Committer
from stream.sources.kafka import starts
from stream.sources.kafka.backlog import Pace, Part
from stream.sources.kafka.records import Fill, Records, fill_all
from stream.sources.kafka.registry import RegistryAway
from stream.sources.kafka.session import Session
from stream.sources.kafka.starts import Place

log = logging.getLogger(__name__)

JOINING = "joining the consumer group"
RETRY_SECONDS = 1.0
_POLL_MS = 300
# A consumer that has caught up commits no more often than this, so that a trickle does not cost a transaction an event.
_BATCH_SECONDS = 0.1
_CHECK_SECONDS = 1.0
_IDLE_LAG_SECONDS = 10.0
_SLOW_REBALANCE_SECONDS = 30.0


class _Hold(NamedTuple):
    """Why a partition has not got past an offset."""

    reason: str
    offset: int
    since: float


class Reading:
    def __init__(
        self, session: Session, committer: Committer, records: Records, pace: Pace, stop: threading.Event
    ) -> None:
        self._session, self._committer, self._records, self._pace, self._stop = session, committer, records, pace, stop
        self._holds: dict[TopicPartition, _Hold] = {}
        # The position that the broker called out of range, and where it says that its log was cut.
        self._out_of_range: dict[TopicPartition, tuple[int, Place | None]] = {}
        self._progress: dict[TopicPartition, tuple[int, int]] = {}  # position and end
        self._stored_progress: dict[TopicPartition, tuple[int, int]] = {}
        self._checked = self._stored = self._joined = float("-inf")

    def step(self) -> None:
        try:
            self._step()
            return
        except LogTruncationError as error:
            cuts = {each: cut and Place(cut.offset, cut.leader_epoch) for each, cut in error.divergent_offsets.items()}
        except OffsetOutOfRangeError as error:
            cuts = dict.fromkeys(error.args[0])
        reading = self._session.reading
        self._out_of_range |= {each: (reading[each], cut) for each, cut in cuts.items() if each in reading}
        self._session.pause_all()

    def _step(self) -> None:
        started, session = time.monotonic(), self._session
        self._resume_paused()
        session.fetch(_POLL_MS)
        parts, faults = session.backlog.take(self._pace.records)
        if not self._count(parts, faults):
            # What stopped a partition lies behind the parts that were put back, and is met again by the next fetch.
            for partition in faults:
                session.pause(partition)
        if started - self._checked >= _CHECK_SECONDS:
            self._check()
        if parts and all(offset >= (session.end(partition) or 0) for partition, offset in session.reading.items()):
            self._stop.wait(started + _BATCH_SECONDS - time.monotonic())

    def problem(self) -> str | None:
        session, now = self._session, time.monotonic()
        if session.joined:
            self._joined, assigned = now, session.assigned()
            self._holds = {
                partition: hold
                for partition, hold in self._holds.items()
                if partition in assigned and session.reading.get(partition, hold.offset) == hold.offset
            }
        held = next((hold.reason for hold in self._holds.values()), None)
        return held or session.unreadable or (JOINING if now - self._joined > _SLOW_REBALANCE_SECONDS else None)

    def _count(self, parts: Sequence[Part], faults: dict[TopicPartition, Exception]) -> bool:
        """Commit a batch, or put it back to be tried in smaller ones. A record that fails alone is set aside."""
        started, size = time.monotonic(), sum(len(part.run) for part in parts)
        try:
            self._commit(self._read(parts, faults))
        except Fenced:
            raise
        except Exception as error:
            self._pace.failed(size)
            if not size or (isinstance(error, StorageError) and not isinstance(error, Refused)):
                raise
            cause = f"{type(error).__name__}: {str(error)[:200]}".removesuffix(": ")
            log.warning("a batch of %d record(s) failed with %s", size, cause, exc_info=size == 1)
        else:
            self._pace.counted(size, time.monotonic() - started)
            for partition, fault in faults.items():
                self._hold(partition, fault)
            return True
        # Should the commit have gone through after all, the next one is fenced.
        if size > 1:
            self._session.backlog.put_back(parts)
        else:
            reason = f"the record could not be counted even by itself ({cause})"
            self._commit([(part, self._records.refuse(*part.source, part.run, reason)) for part in parts])
        return False

    def _read(self, parts: Sequence[Part], faults: dict[TopicPartition, Exception]) -> list[tuple[Part, Fill]]:
        """Each partition's parts up to the first that must wait for the registry, which is added to `faults`."""
        read, waiting = [], set()
        for part in parts:
            if part.partition not in waiting:
                try:
                    read.append((part, self._records.read(*part.source, part.run)))
                except RegistryAway as error:
                    faults[part.partition] = error
                    waiting.add(part.partition)
        return read

    def _commit(self, read: Sequence[tuple[Part, Fill]]) -> None:
        if not read:
            return
        reading, reached = self._session.reading, {partition: run.next_offset for (partition, run), _ in read}
        moves = [
            self._move(partition, reading[partition], Place(offset, self._session.epoch_before(partition, offset)))
            for partition, offset in reached.items()
        ]
        try:
            receipt = self._committer.commit(partial(fill_all, [fill for _, fill in read]), moves=moves)
        except Refused:
            raise
        except StorageError as error:
            for partition in reached:
                self._hold(partition, error)
            raise
        if receipt.rejected:
            _, first = receipt.rejected[0]
            log.warning("set aside %d event(s), the first at %s: %s", len(receipt.rejected), first.origin, first.reason)
        reading.update(reached)

    def _hold(self, partition: TopicPartition, error: Exception) -> None:
        offset = self._session.reading[partition]
        place = "" if isinstance(error, StorageError) else f"{partition.topic}[{partition.partition}]: "
        self._holds[partition] = _Hold(f"{place}{error}", offset, time.monotonic())
        self._progress[partition] = offset, self._progress[partition][1]
        self._session.pause(partition)

    def _move(self, partition: TopicPartition, expected: int | None, place: Place) -> Move:
        detail = {"leader_epoch": place.epoch}
        return Move(starts.scope(partition.topic), self._source(partition), expected, place.offset, detail)

    def _source(self, partition: TopicPartition) -> str:
        return starts.source(self._session.topics[partition.topic].id, partition.partition)

    def _stored_positions(self) -> dict[str, dict[str, Place]]:
        with self._committer.database.read() as snapshot:
            found = {topic: positions.read_positions(snapshot, starts.scope(topic)) for topic in self._session.topics}
        return {
            topic: {source: Place(at, (detail or {}).get("leader_epoch", -1)) for source, (at, detail) in rows.items()}
            for topic, rows in found.items()
        }

    def _resume_paused(self) -> None:
        """Seek each paused partition to its stored position, first recording any gap before that."""
        session, committer, due = self._session, self._committer, time.monotonic() - RETRY_SECONDS
        paused = [each for each in session.paused() if each not in self._holds or self._holds[each].since <= due]
        if not paused:
            return
        stored = self._stored_positions()
        bounds = session.bounds(paused)
        session.confirm_topics()

        now, places, moves = committer.clock(), {}, []
        gaps: dict[str, Gap] = {}
        for partition in paused:
            (topic, number), (first, end) = partition, bounds[partition]
            topic_id = session.topics[topic].id
            place = stored[topic].get(self._source(partition))
            position = place.offset if place else None
            # A position moves back only on the word of a fetch: an end offset alone may come from a deposed leader.
            refused, cut = self._out_of_range.get(partition, (-1, None))
            cut = (cut or Place(end)) if refused == position else None
            start = starts.start(topic, topic_id, number, stored[topic], first, cut)
            places[partition] = start.place
            if start.place != place:
                moves.append(self._move(partition, position, start.place))
            if start.gap:
                gaps.setdefault(start.gap, Gap(topic, number, start.lost, start.gap, now))
        if moves:
            with committer.database.write() as transaction:
                positions.move_positions(transaction, moves, now)
                for gap in gaps.values():
                    positions.add_gap(transaction, gap)
        for message in gaps:
            log.warning("%s", message)
        for partition, (offset, epoch) in places.items():
            self._out_of_range.pop(partition, None)
            self._progress[partition] = offset, bounds[partition][1]
            session.resume(partition, offset, epoch)
        # Before the first batch, so that a consumer which never survives one still shows how far behind it is.
        self.store_lag()

    def _check(self) -> None:
        """What need not be done for every batch."""
        session = self._session
        session.confirm_topics()
        # On a quiet partition no commit would find out that the database has gone back in time.
        stored = self._stored_positions()
        for partition, offset in list(session.reading.items()):
            place = stored[partition.topic].get(self._source(partition))
            if (position := place.offset if place else None) != offset:
                session.pause(partition)
                if position is None or position < offset:
                    message = "%s[%d]: the stored position went back from %d to %s, as in a restore: reading from there"
                    log.warning(message, *partition, offset, "the beginning" if position is None else position)
        self.store_lag()
        self._checked = time.monotonic()

    def store_lag(self) -> None:
        session, now = self._session, self._committer.clock()
        assigned = session.assigned()
        self._progress = {partition: known for partition, known in self._progress.items() if partition in assigned}
        for partition, offset in session.reading.items():
            self._progress[partition] = offset, max(self._progress[partition][1], session.end(partition) or 0)
        changed = self._progress != self._stored_progress
        if self._progress and (changed or time.monotonic() - self._stored >= _IDLE_LAG_SECONDS):
            lags = [
                Lag(topic, number, offset, max(0, end - offset), now)
                for (topic, number), (offset, end) in self._progress.items()
            ]
            with self._committer.database.write() as transaction:
                positions.write_lag(transaction, lags)
                for name, found in session.topics.items() if not self._stored_progress else ():
                    positions.forget_lag(transaction, name, found.partitions)
            self._stored_progress, self._stored = dict(self._progress), time.monotonic()
            session.share_positions()
