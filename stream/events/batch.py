"""A batch: the events of one transaction, and those set aside. Every source fills one."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from storage.ingestion.rejects import Reject
from stream.events import blocks, messages
from stream.events.columns import Columns
from stream.events.fields import Fields, Origin
from stream.events.limits import Limits
from stream.events.reader import Event, Reader
from stream.events.values import BadEvent

_RUN_BYTES = 2**19  # small enough for the decoded rows to stay in the processor's cache


class Batch:
    """With `summing`, events may go straight into columns, where they lose their place and cannot be rejected."""

    def __init__(self, limits: Limits, now: float, *, summing: bool = True, regressions: Collection[str] = ()) -> None:
        self.limits = limits
        self.now = now
        self.summing = summing
        self.events: list[Event] = []
        self.blocks: list[tuple[int, Columns]] = []  # each with the number of `events` that came before it
        self.rejects: list[tuple[int, Reject]] = []  # each with the event's index within its message
        self.accepted = 0
        self.tombstones = 0
        self._reader = Reader(limits, now, regressions)

    def columns(self) -> Columns:
        """All that was accepted, in order of arrival."""
        parts, done = [], 0
        for before, block in self.blocks:
            parts += [Columns.of(self.events[done:before]), block] if before > done else [block]
            done = before
        return Columns.joined([*parts, Columns.of(self.events[done:])] if self.events[done:] else parts)

    def unsum(self, fill: Callable[["Batch"], None]) -> None:
        """Fill the batch again, this time with each event by itself."""
        if self.summing:
            self.summing = False
            self.refill(fill, self._reader.regressions)

    def refill(self, fill: Callable[["Batch"], None], regressions: Collection[str]) -> None:
        self.events, self.blocks, self.rejects, self.accepted, self.tombstones = [], [], [], 0, 0
        self._reader = Reader(self.limits, self.now, regressions)
        fill(self)

    @property
    def regressions(self) -> set[str]:
        """The experiments whose predictions and labels it has read as numbers."""
        return self._reader.regressions_met

    def add_json(self, data: bytes, origin: Origin) -> None:
        """Add a message: one JSON object, an array of them, or JSON Lines."""
        limits = self.limits
        if len(data) > limits.message_bytes:
            reason = f"the message has {len(data):,} bytes, over the limit of {limits.message_bytes:,}"
            self.reject(f"{reason} (limits.message_bytes)", data, origin)
            return
        number, tolerated = 0, len(self.rejects) + limits.message_rejects
        runs = messages.runs(data, min(_RUN_BYTES, limits.event_bytes))
        for run in runs:
            is_small = len(run) <= limits.event_bytes and messages.is_shallow(run, limits.depth)
            if is_small and (count := self._add_summed_lines(run, origin)):
                number += count
                continue
            lines = filter(None, map(bytes.strip, run.split(b"\n")))
            for line in lines:
                if len(self.rejects) >= tolerated:
                    reason = f"not read: the message had {limits.message_rejects:,} unusable events before this one"
                    self.reject(f"{reason} (limits.message_rejects)", b"\n".join([line, *lines, *runs]), origin, number)
                    return
                fields = None
                try:
                    fields = messages.decode_fields(line, limits, is_small)
                    event = self._reader.event(fields, origin)
                except BadEvent as error:
                    self.reject(str(error), line, origin, number, sent=fields)
                else:
                    event.number, event.raw = number, line
                    self.events.append(event)
                    self.accepted += 1
                number += 1

    def add_lines(self, lines: bytes, times: NDArray[np.float64], origin: Origin) -> bool:
        """Add all of these JSON Lines, each with its default time; or nothing, if any needs a closer look.

        The caller has made sure that each line begins and ends with a brace, and is within the limits of size.
        """
        if not (self.summing and messages.is_shallow(lines, self.limits.depth)):
            return False
        if self._add_block(lines, len(times), times, origin):
            return True
        if len(rows := messages.decode_lines(lines)) != len(times):
            return False
        origins = (Origin(origin.place, time, origin.experiment) for time in times.tolist())
        try:
            self.events += list(map(self._reader.event, rows, origins))
        except BadEvent:
            return False
        self.accepted += len(rows)
        return True

    def add_fields(self, sent: dict[str, Any], origin: Origin, raw: bytes | None = None) -> None:
        """Add an event that its source has parsed. If rejected, it is stored as `raw`, or else as JSON."""
        try:
            event = self._reader.event(messages.fields_of(sent), origin)
        except BadEvent as error:
            self.reject(str(error), sent if raw is None else raw, origin, sent=sent)
        else:
            event.raw = sent if raw is None else raw
            self.events.append(event)
            self.accepted += 1

    def reject(
        self,
        reason: str,
        raw: bytes | dict[str, Any],
        origin: Origin,
        number: int = 0,
        *,
        sent: Fields | dict[str, Any] | None = None,
    ) -> None:
        """Set an event aside. With the fields that were `sent`, it counts in the `unusable` of the model they name."""
        payload = json.dumps(raw, default=str).encode() if isinstance(raw, dict) else bytes(raw)
        place = f"{origin.place}, event {number + 1}" if number else origin.place
        reject = Reject(
            _storable(place), _storable(reason), payload, origin.time, origin.experiment, origin.context, self.now
        )
        fields = messages.fields_of(sent) if isinstance(sent, dict) else sent
        if fields and (unusable := self._reader.unusable(fields, origin)):
            reject = reject._replace(unusable=msgspec.msgpack.encode(unusable))
        self.rejects.append((number, reject))

    def set_aside(self, reason_for: Callable[[Event], str | None]) -> None:
        """Reject the events for which there is a reason, after they were accepted."""
        kept, limit = [], self.limits.message_rejects
        singly: Counter[int] = Counter()
        overflow: dict[int, list[Event]] = defaultdict(list)
        for event in self.events:
            message = id(event.origin)
            if not (reason := reason_for(event)):
                kept.append(event)
            elif singly[message] < limit or not isinstance(event.raw, bytes):
                singly[message] += 1
                self.reject(reason, event.raw, event.origin, event.number)
            else:
                overflow[message].append(event)
        for first, *others in overflow.values():
            reason = f"{reason_for(first)}; stored with {len(others):,} more of its message (limits.message_rejects)"
            self.reject(reason, b"\n".join(event.raw for event in (first, *others)), first.origin, first.number)
        self.accepted -= len(self.events) - len(kept)
        self.events = kept

    def _add_summed_lines(self, run: bytes, origin: Origin) -> int:
        lines = messages.object_lines(run) if self.summing and b"\n" in run else None
        # The decoder also takes two objects on a line, or one over two lines. The other path does not.
        return lines if lines and self._add_block(run, lines, origin.time, origin) else 0

    def _add_block(self, lines: bytes, count: int, times: float | NDArray[np.float64], origin: Origin) -> bool:
        if count < blocks.FEWEST or len(rows := blocks.decode_lines(lines)) != count:
            return False
        if (block := blocks.read_block(rows, times, self._reader, origin)) is None:
            return False
        self.blocks.append((len(self.events), block))
        self.accepted += count
        return True


def _storable(text: str) -> str:
    """PostgreSQL's text holds neither NUL nor lone surrogates, and a file's name can bring either."""
    return text.encode("utf-8", "backslashreplace").decode().replace("\0", "\\x00")
