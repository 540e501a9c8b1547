"""A file's events on their way to be counted."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from stream.events.batch import Batch
from stream.events.fields import Origin
from stream.events.messages import UNDECODABLE

# A weight repeats a row's scores, or its reject, in memory. One batch may do that this often, if it is kept or if not.
_MOST_REPEATED = {True: 2**17, False: 2**23}


class Unusable(NamedTuple):
    """A row that cannot be counted. `raw` is what to keep of it."""

    number: int
    reason: str
    raw: bytes


class Naming(NamedTuple):
    """What the events of one file take from outside it."""

    model: str
    row_prefix: str  # with a row's number, an id that no other file has
    open_rows: Collection[int]  # those that have no line end yet, or had none when they were first counted
    is_kept: bool = True  # false for a database that is thrown away, where one example may stand for many


class Piece(Struct):
    """Events as JSON, each with the number by which people find its row in the file."""

    numbers: Sequence[int]
    events: list[bytes]
    unusable: Sequence[Unusable] = ()
    weights: Sequence[Annotated[int, Meta(ge=1)]] = ()  # how many events each stands for, if not one

    def __post_init__(self) -> None:
        if len(self.numbers) != len(self.events) or len(self.weights) not in (0, len(self.events)):
            raise ValueError("each event needs one number, and one weight if any has one")

    @property
    def last(self) -> int:
        return max([*self.numbers[-1:], *(row.number for row in self.unusable)], default=0)


def add_pieces(batch: Batch, pieces: Iterable[Piece], file: Origin, *, is_kept: bool = True) -> None:
    """Each row's place is that of `file`, followed by its number."""

    def origin(number: int) -> Origin:
        return Origin(f"{file.place} {number}", file.time, file.experiment)

    left = _MOST_REPEATED[is_kept]
    for piece in pieces:
        for number, reason, raw in piece.unusable:
            sent = None
            with suppress(*UNDECODABLE):
                sent = msgspec.json.decode(raw, type=dict)
            batch.reject(reason, raw, origin(number), sent=sent)
        if not piece.events or (not piece.weights and _add_whole(batch, piece.events, origin(piece.numbers[0]))):
            continue
        for number, line, weight in zip(piece.numbers, piece.events, piece.weights or repeat(1), strict=False):
            events, rejects = len(batch.events), len(batch.rejects)
            batch.add_json(line, origin(number))
            if weight > 1 and len(batch.events) == events + 1:
                left -= _weigh(batch, weight, 0 if is_kept and batch.events[-1].example_id else left, line)
            elif weight > 1:
                batch.rejects += batch.rejects[rejects:][:1] * min(weight - 1, left)
                left -= min(weight - 1, left)


def _add_whole(batch: Batch, lines: list[bytes], origin: Origin) -> bool:
    """Add the lines as one message, which is fastest, unless some of them are rejected: those need their own place."""
    if not batch.summing:  # the commit is about to set events aside
        return False
    events, blocks, rejects, accepted = len(batch.events), len(batch.blocks), len(batch.rejects), batch.accepted
    batch.add_json(b"\n".join(lines), origin)
    if len(batch.rejects) == rejects:
        return True
    del batch.events[events:], batch.blocks[blocks:], batch.rejects[rejects:]
    batch.accepted = accepted
    return False


def _weigh(batch: Batch, weight: int, left: int, line: bytes) -> int:
    """Make the last event stand for `weight` of its kind. Gives how much of what was `left` that takes."""
    event = batch.events[-1]
    most = (
        left
        if event.extras or (event.example_id and not left)
        else batch.limits.count // max(1, event.successes + event.failures)
    )
    if weight * event.weight > most:
        batch.accepted -= batch.events.pop().weight
        batch.reject(f"its weight of {weight:,} is over the limit of {most:,}", line, event.origin)
        return 0
    batch.accepted += (weight - 1) * event.weight
    event.weight *= weight
    return event.weight if event.extras else 0
