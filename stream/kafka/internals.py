"""Every use of kafka-python's internals. Check this module when its pinned range moves."""

from contextlib import suppress
from typing import Any

from kafka.consumer.fetcher import Fetcher
from kafka.record.default_records import DefaultRecordBatch

_read_record = DefaultRecordBatch._read_msg


class _LenientBytes(bytes):
    def __getitem__(self, index: Any) -> Any:
        part = super().__getitem__(index)
        return _LenientBytes(part) if isinstance(index, slice) else part

    def decode(self, encoding: str = "utf-8", errors: str = "replace") -> str:
        return super().decode(encoding, errors)


def _read_record_with_any_header_name(batch: Any) -> Any:
    try:
        return _read_record(batch)
    except UnicodeDecodeError:
        batch._buffer = _LenientBytes(batch._buffer)
        return _read_record(batch)


def _is_abort_marker(_records: Any, batch: Any) -> bool:
    # Compaction may keep a producer's last marker as a batch with no record in it.
    marker = next(batch, None) if batch.is_control_batch else None
    return marker is not None and bool(marker.abort)


def patch_kafka_python() -> None:
    """Let it read past two things that brokers store. Either would stop the consumer for good."""
    DefaultRecordBatch._read_msg = _read_record_with_any_header_name
    Fetcher.PartitionRecords._contains_abort_marker = _is_abort_marker


def discard_producer(producer: Any) -> None:
    """Close a producer and drop what it still holds, which could otherwise land after newer records."""
    # `close` flushes first, and if that times out it leaves the sender retrying.
    with suppress(Exception):
        producer._sender.force_close()
    with suppress(Exception):
        producer.close(timeout=1)


def request_rejoin(consumer: Any) -> None:
    consumer._coordinator.request_rejoin()


def close_sockets(consumer: Any) -> None:
    consumer._client.close()
