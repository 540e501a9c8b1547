"""Where reading a partition resumes. The database's position is the truth, as far as the log still allows."""

from collections.abc import Mapping
from typing import NamedTuple


class Place(NamedTuple):
    """An offset names the same record only within one history of the log, which the leader epoch tells."""

    offset: int
    epoch: int = -1  # that of the record before it, or -1 if it is unknown


class Start(NamedTuple):
    place: Place
    gap: str | None = None
    """What could not be read, for people."""
    lost: int | None = None


def scope(topic: str) -> str:
    return f"kafka:{topic}"


def source(topic_id: str, partition: int) -> str:
    """A recreated topic has a new id, so it starts with no position."""
    return f"{topic_id}/{partition}"


def start(
    topic: str, topic_id: str, partition: int, stored: Mapping[str, Place], first: int, cut: Place | None = None
) -> Start:
    """`stored` has every position under the topic's name, and `first` is the oldest offset that the broker holds.

    `cut` is where the log was cut, or else its end, if the broker has refused the stored position.

    >>> start("events", "id", 0, {"id/0": Place(7, 2)}, first=0).place
    Place(offset=7, epoch=2)
    >>> start("events", "id", 0, {"id/0": Place(7, 2)}, first=10).lost
    3
    """
    # A broker that is upgraded gives ids to topics that had none, and which were known by their names.
    place = stored.get(source(topic_id, partition), stored.get(source(topic, partition)))
    name, oldest = f"{topic}[{partition}]", Place(first)
    if place is None:
        if stored and not any(known.startswith((f"{topic_id}/", f"{topic}/")) for known in stored):
            return Start(oldest, f"topic {topic} was recreated: the new one is read from its beginning")
        return Start(oldest)
    position = place.offset
    if cut and cut.offset < position:
        gap = f"{name}: the broker lost offsets {cut.offset} to {position - 1} after they were counted"
        return Start(max(oldest, cut), gap)
    if position < first:
        gap = f"{name}: offsets {position} to {first - 1} were deleted before they were read"
        return Start(oldest, gap, first - position)
    if cut and place.epoch >= 0:
        gap = f"{name}: the broker does not know leader epoch {place.epoch}, so records before {position} may be unread"
        return Start(Place(position), gap)
    return Start(place)
