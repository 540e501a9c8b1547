"""Kafka records are not being counted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from storage.aggregates.buckets import MINUTE
from storage.database import Connection
from storage.ingestion.positions import Lag, read_lag
from storage.publishing.alerts import SERVICE, NoteKey
from stream.sources.kafka.options import KafkaOptions

_KEY = NoteKey(SERVICE, "stalled")
_PATIENCE = 5 * MINUTE


def watched_lag(snapshot: Connection, kafka: KafkaOptions, now: float) -> list[Lag]:
    """Without the topics that nobody reports on because they are no longer meant to be read."""
    meant = kafka.topics if kafka.bootstrap_servers else ()
    return [lag for lag in read_lag(snapshot) if now - lag.updated < _PATIENCE or lag.topic in meant]


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    # The watcher keeps the time, since a consumer that is stuck or dead cannot.
    noted = look.recall("stalled", dict[str, tuple[int, float]]).get(_KEY, {})
    behind, by_topic = {}, defaultdict(list)
    for lag in watched_lag(look.snapshot, look.settings.kafka, look.now):
        target, place, since = Target(about=lag.topic), f"{lag.topic}/{lag.partition}", lag.updated
        if lag.lag:
            position, first_seen = noted.get(place, (None, look.now))
            behind[place] = lag.position, first_seen if position == lag.position else look.now
            since = min(since, behind[place][1])
        # After the whole service was down, its consumers get their time to start.
        if look.now - (since if target in firing else max(since, look.watching_since)) >= _PATIENCE:
            by_topic[target].append(lag)
    if behind != noted:
        look.note(_KEY, behind)
    for target, lags in by_topic.items():
        yield Finding(target, partial(_account, lags, look.now))


def _account(lags: Sequence[Lag], now: float) -> Account:
    first, waiting = lags[0], sum(lag.lag for lag in lags)
    others = f", nor have {len(lags) - 1:,} more of its partitions" if len(lags) > 1 else ""
    cause = (
        "No consumer reports on it: check that one runs, and can reach Kafka and the database."
        if now - first.updated >= _PATIENCE
        else f"{waiting:,} records wait. See the consumer's /readyz and log, or look for a producer's open transaction."
    )
    place = f"{first.topic}[{first.partition}]"
    message = f"{place} has not got past offset {first.position} for {_PATIENCE // MINUTE} minutes"
    details = {"topic": first.topic, "partitions": [lag.partition for lag in lags], "lag": waiting}
    return f"{message}{others}. {cause}", details


KIND = Kind(check, {Scope.SERVICE}, "The topic is being read again, or is no longer meant to be.")
