"""Turning Kafka records into a batch's events, and reading their rejects again."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from storage.ingestion.rejects import Reject
from stream.events import messages
from stream.events.batch import Batch
from stream.events.fields import DEFAULT_EXPERIMENT, Origin
from stream.events.limits import Limits
from stream.events.values import BadEvent
from stream.sources.kafka.fetches import read_fetch
from stream.sources.kafka.framing import FIRST_UNFRAMED, KEY_SCHEMA_HEADER, VALUE_SCHEMA_HEADER, unframed
from stream.sources.kafka.internals import Fetch
from stream.sources.kafka.mapping import ABSENT, at_path, mapped, mapped_lines
from stream.sources.kafka.options import KafkaOptions, TopicOptions
from stream.sources.kafka.registry import Registry
from stream.sources.kafka.runs import Headers, Record, Run, Spans

Fill = Callable[[Batch], None]

# One odd record takes those that are read with it off the fast path, and decoded rows should stay in the cache.
_TOGETHER_BYTES = 1 << 18


class _Message(NamedTuple):
    """A record without its framing, or else as it came and with the reason why it cannot be read."""

    value: bytes
    key: bytes | None
    headers: Headers
    reason: str | None = None


class Records:
    """Reads records under each topic's mapping.

    `read` and `read_again` ask the schema registry first, and may raise `RegistryAway`. What they return adds the
    events to a batch, needs no network, and can be called again.
    """

    def __init__(self, options: KafkaOptions) -> None:
        self._mappings = {name: mapping for name, mapping in options.topic.items() if mapping != TopicOptions()}
        self._keyed = {name for name, mapping in self._mappings.items() if _reads_key(mapping)}
        self._registry = Registry(options.schema_registry) if options.schema_registry else None

    def close(self) -> None:
        if self._registry:
            self._registry.close()

    def read(self, topic: str, partition: int, run: Run) -> Fill:
        if run.unread:
            return self.refuse(topic, partition, run, run.unread)
        fills: list[Fill] = []
        rest: Run | None = run
        while rest:
            some, rest = rest.split(len(rest), _TOGETHER_BYTES)
            fills.append(self._read_some(topic, partition, some))
        return partial(fill_all, fills)

    def refuse(self, topic: str, partition: int, run: Run, reason: str) -> Fill:
        """Set a run's records aside unread."""

        def fill(batch: Batch) -> None:
            for record, time in zip(run.records(), _times(run, batch).tolist(), strict=True):
                context = _context(topic, record)
                if run.unread:
                    context["packed"] = partition, record.offset, run.next_offset
                origin = Origin(f"{topic}[{partition}] offset {record.offset}", time, context=context)
                batch.reject(reason, record.value or b"", origin)

        return fill

    def read_again(self, reject: Reject, limits: Limits) -> Fill:
        """Read a reject that came from Kafka, under today's settings."""
        context, topic = reject.context, reject.context["topic"]
        if "packed" in context:
            partition, first, end = context["packed"]
            fills = []
            for run in read_fetch(Fetch.of(reject.payload, first), limits):
                fills.append(self.read(topic, partition, run[run.offsets < end]))
                if run.next_offset >= end:
                    break
            return partial(fill_all, fills)
        key = None if context["key"] is None else bytes.fromhex(context["key"])
        headers = [(name, None if value is None else bytes.fromhex(value)) for name, value in context["headers"]]
        message = self._unframe(topic, reject.payload, key, headers)
        origin = Origin(reject.origin, reject.default_time, reject.default_experiment, _context(topic, message))
        return partial(self._add, topic, message, origin)

    def _read_some(self, topic: str, partition: int, run: Run) -> Fill:
        tombstones = int(np.count_nonzero(run.values.lengths < 0))
        run, opened = run[run.values.lengths >= 0] if tombstones else run, None
        if _is_framed(run, run.values, VALUE_SCHEMA_HEADER) or (
            topic in self._keyed and _is_framed(run, run.keys, KEY_SCHEMA_HEADER)
        ):
            records = run.records()
            opened = [self._unframe(topic, record.value or b"", record.key, record.headers) for record in records]
            if not any(message.reason for message in opened):
                pairs = zip(records, opened, strict=True)
                unframed_ = [Record(*record[:2], each.key, each.value, each.headers) for record, each in pairs]
                run, opened = Run.of(unframed_, run.next_offset), None

        def fill(batch: Batch) -> None:
            batch.tombstones += tombstones
            times, place = _times(run, batch), f"{topic}[{partition}] offset "
            if not run or (opened is None and self._add_together(topic, run, times, place, batch)):
                return
            each_one = opened or [_Message(each.value or b"", each.key, each.headers) for each in run.records()]
            for message, offset, time in zip(each_one, run.offsets.tolist(), times.tolist(), strict=True):
                origin = Origin(f"{place}{offset}", time, DEFAULT_EXPERIMENT, _context(topic, message))
                self._add(topic, message, origin, batch)

        return fill

    def _add_together(self, topic: str, run: Run, times: NDArray[np.float64], place: str, batch: Batch) -> bool:
        limits = batch.limits
        lines = run.lines(min(limits.event_bytes, limits.message_bytes)) if batch.summing else None
        if lines and (mapping := self._mappings.get(topic)):
            shallow = messages.is_shallow(lines, limits.depth)
            lines = mapped_lines(lines, len(run), mapping, partial(_from_records, run)) if shallow else None
        return bool(lines and batch.add_lines(lines, times, Origin(f"{place}{run.offsets[0]}", float(times[0]))))

    def _unframe(self, topic: str, value: bytes, key: bytes | None, headers: Headers) -> _Message:
        others = dict(headers)
        try:
            text = unframed(value, others.pop(VALUE_SCHEMA_HEADER, None), self._registry)
            if not text:
                raise BadEvent("the record is empty")
            if key and topic in self._keyed:
                key = self._unframe_key(key, others.pop(KEY_SCHEMA_HEADER, None))
        except BadEvent as error:
            return _Message(value, key, headers, str(error))
        # The schema headers go, because a reject made from here on stores JSON.
        return _Message(text, key, list(others.items()))

    def _unframe_key(self, key: bytes, header: bytes | None) -> bytes:
        try:
            text = unframed(key, header, self._registry)
            # A key whose schema is a string stands for that string, not for its spelling in JSON.
            return str(json.loads(text)).encode() if (header or text != key) and text.startswith(b'"') else text
        except ValueError as error:
            raise BadEvent(f"the record's key: {error}") from None

    def _add(self, topic: str, message: _Message, origin: Origin, batch: Batch) -> None:
        mapping = self._mappings.get(topic)
        if message.reason:
            batch.reject(message.reason, message.value, origin)
        elif mapping is None or len(message.value) > batch.limits.message_bytes:
            batch.add_json(message.value, origin)
        else:
            _add_mapped(message.value, mapping, partial(_from_record, message), origin, batch)


def fill_all(fills: Sequence[Fill], batch: Batch) -> None:
    for fill in fills:
        fill(batch)


def _add_mapped(
    value: bytes, mapping: TopicOptions, from_record: Callable[[str], Any], origin: Origin, batch: Batch
) -> None:
    limit = batch.limits.message_rejects
    tolerated, events = len(batch.rejects) + limit, messages.split(value)
    for number, raw in enumerate(events):
        own = Origin(f"{origin.place}, event {number + 1}", origin.time, origin.experiment, origin.context)
        own, rejected = own if number else origin, len(batch.rejects)
        if rejected >= tolerated:
            reason = f"not read: {limit:,} events before it were unusable (limits.message_rejects)"
            batch.reject(reason, b"\n".join([raw, *events]), own)
            return
        try:
            fields, lacking = mapped(messages.decode_object(raw, batch.limits), mapping, from_record)
        except BadEvent as error:
            batch.reject(str(error), raw, own)
            continue
        batch.add_fields(fields, own, raw)
        if lacking and len(batch.rejects) > rejected:
            index, reject = batch.rejects.pop()
            reason = f"{reject.reason}; the topic's mapping found nothing at {', '.join(lacking)}"
            batch.rejects.append((index, reject._replace(reason=reason)))


def _from_record(message: _Message, source: str) -> Any:
    kind, _, name = source.partition(".")
    return _from_bytes(message.key if kind == "$key" else dict(message.headers).get(name), source)


def _from_records(run: Run, source: str) -> list[Any]:
    kind, _, name = source.partition(".")
    column = (run.keys if kind == "$key" else run.header(name)).of(run.data)
    return list(map({data: _from_bytes(data, source) for data in set(column)}.__getitem__, column))


def _from_bytes(data: bytes | None, source: str) -> Any:
    if data is None:
        return ABSENT
    try:
        return at_path(json.loads(data), source[5:]) if source.startswith("$key.") else data.decode()
    except (ValueError, RecursionError):
        raise BadEvent(f"{source} is not {'in JSON' if source.startswith('$key.') else 'UTF-8 text'}") from None


def _reads_key(mapping: TopicOptions) -> bool:
    return any(source.partition(".")[0] == "$key" for source in mapping.sources)


def _is_framed(run: Run, pieces: Spans, header: str) -> bool:
    """Whether any of the keys or values may be. An empty value has no first byte to say, and counts as framed."""
    starts, lengths = pieces.at(pieces.lengths >= 0)
    firsts = np.frombuffer(run.data, np.uint8)[starts]
    return bool((firsts < FIRST_UNFRAMED).any() or not lengths.all() or (run.header(header).lengths >= 0).any())


def _times(run: Run, batch: Batch) -> NDArray[np.float64]:
    """Each record's time, or arrival where it has none, or where its producer's clock is far ahead."""
    times = run.timestamps / 1000
    return np.where((times >= 0) & (times <= batch.now + batch.limits.future_seconds), times, batch.now)


def _context(topic: str, message: _Message | Record) -> dict[str, Any]:
    """What a mended mapping might need, besides the value."""
    key, headers = message.key, message.headers
    return {
        "topic": topic,
        "key": None if key is None else key.hex(),
        "headers": [(name, None if value is None else value.hex()) for name, value in headers] if headers else (),
    }
