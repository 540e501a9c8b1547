"""How much work counting is, which its bytes do not tell: one label can change ten thousand counts. No I/O."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from stream.events.reader import Event
from stream.example import Summary

PIECE = 100_000  # counts that are worked out in memory before they are written
PIECE_ITEMS = 20_000  # and events, examples or units, which take a kilobyte or two however few counts they change

Item = TypeVar("Item")


class TooMuch(Exception):
    """The events would change more counts than their sender may ask for at once. Nothing was written."""


def of_example(summary: Summary) -> int:
    """(models + pairs) x (1 + scores) x (1 + segments): the most counts that it has in a bucket."""
    (_, baseline, _, _, _, *said), segments, _ = summary
    models = len(said)
    pairs = models - 1 if baseline else models * (models - 1) // 2
    return (1 + len(segments)) * max(1, models + pairs) * (1 + max([len(own[5]) for own in said], default=0))


def of_event(event: Event) -> int:
    """The same for an event that counts by itself."""
    return (1 + len(event.segments)) * (1 + len(event.extras.scores) + len(event.extras.values) if event.extras else 1)


def pieces(items: Iterable[Item], work_of: Callable[[Item], int]) -> Iterator[tuple[list[Item], int]]:
    """Runs of items, each with its work, which passes `PIECE` by less than its last item's."""
    some, work = [], 0
    for item in items:
        some.append(item)
        work += work_of(item)
        if work >= PIECE or len(some) >= PIECE_ITEMS:
            yield some, work
            some, work = [], 0
    if some:
        yield some, work


def example_pieces(summaries: Mapping[Summary, int]) -> Iterator[tuple[dict[Summary, int], int]]:
    for some, work in pieces(summaries.items(), lambda counted: of_example(counted[0])):
        yield dict(some), work
