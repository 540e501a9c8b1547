"""Records were gone from Kafka before they could be read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from betawatch.durations import iso
from storage.aggregates.buckets import HOUR
from storage.ingestion.positions import Gap, read_gaps
from storage.publishing.alerts import SERVICE, NoteKey

_KEY = NoteKey(SERVICE, "data_gap")


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    # A gap is told however late the first look at it comes, and stays up for an hour from then.
    told, seen_at = look.recall("data_gap", tuple[float, float]).get(_KEY, (0.0, 0.0))
    by_topic = defaultdict(list)
    for gap in read_gaps(look.snapshot, min(told, look.now - HOUR)):
        if gap.created > min(told, look.now - HOUR):
            by_topic[Target(about=gap.topic)].append(gap)
    if (newest := max((gap.created for gaps in by_topic.values() for gap in gaps), default=told)) > told:
        look.note(_KEY, (newest, seen_at := look.now))
    lingering = firing if look.now - seen_at < HOUR else {}
    for target in {**lingering, **by_topic}:
        yield Finding(target, partial(_account, by_topic[target]))


def _account(gaps: Sequence[Gap]) -> Account:
    latest, known = gaps[0], [gap.lost for gap in gaps if gap.lost is not None]
    others = f" There are {len(gaps):,} such gaps in this topic." if len(gaps) > 1 else ""
    return f"Events may be missing from the counts. At {iso(latest.created)}: {latest.message.rstrip('.')}.{others}", {
        "topic": latest.topic,
        "partitions": sorted({gap.partition for gap in gaps}),
        "lost": sum(known) if len(known) == len(gaps) else None,
    }


KIND = Kind(check, {Scope.SERVICE}, "There has been no new gap for an hour. What was lost stays missing.")
