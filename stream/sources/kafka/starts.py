"""Where reading a partition resumes. The database's position is the truth, as far as the log still allows."""

from collections.abc import Mapping
from typing import NamedTuple


class Start(NamedTuple):
    offset: int
    gap: str | None = None
    """What could not be read, for people."""
    lost: int | None = None


def scope(topic: str) -> str:
    return f"kafka:{topic}"


def source(topic_id: str, partition: int) -> str:
    """A recreated topic has a new id, so it starts with no position."""
    return f"{topic_id}/{partition}"


def start(
    topic: str, topic_id: str, partition: int, stored: Mapping[str, int], first: int, cut_at: int | None = None
) -> Start:
    """`stored` has every position under the topic's name, and `first` is the oldest offset that the broker holds.

    `cut_at` is where the log was cut, if the broker has said that the stored position is past its end.

    >>> start("events", "id", 0, {"id/0": 7}, first=0).offset
    7
    >>> start("events", "id", 0, {"id/0": 7}, first=10).lost
    3
    """
    # A broker that is upgraded gives ids to topics that had none, and which were known by their names.
    position = stored.get(source(topic_id, partition), stored.get(source(topic, partition)))
    name = f"{topic}[{partition}]"
    if position is None:
        if stored and not any(known.startswith((f"{topic_id}/", f"{topic}/")) for known in stored):
            return Start(first, f"topic {topic} was recreated: the new one is read from its beginning")
        return Start(first)
    if position < first:
        gap = f"{name}: offsets {position} to {first - 1} were deleted before they were read"
        return Start(first, gap, first - position)
    if cut_at is not None and cut_at < position:
        gap = f"{name}: the broker lost offsets {cut_at} to {position - 1} after they were counted"
        return Start(max(first, cut_at), gap)
    return Start(position)
