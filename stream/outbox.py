"""Sending published results to the output topic."""

import logging
from collections import deque
from collections.abc import Sequence
from functools import lru_cache

import msgspec

from storage.database import Database
from storage.database.history import Era
from storage.publishing import published
from storage.publishing.published import Publication
from stream.sources.kafka.output import Output, TooLarge

log = logging.getLogger(__name__)


def send_results(database: Database, output: Output, topic: str, era: Era) -> None:
    """Send the latest revision of each result that has not gone out. After an error, they are still unsent.

    `era` is the publisher's. A later one may have brought back old revisions, which it has yet to replace.
    """
    while True:
        with database.read() as snapshot:
            era.confirm(snapshot)
            waiting = published.unsent(snapshot, limit=500)
        if not waiting:
            return
        _send_all(output, topic, waiting)
        with database.write() as transaction:
            era.confirm(transaction)
            published.mark_sent(transaction, waiting)


def _send_all(output: Output, topic: str, results: Sequence[Publication]) -> None:
    rest = deque(sorted(results, key=lambda one: -len(one.document or b"")))
    while not _fits(output, topic, rest):
        # The broker does not say which was too large, so the largest go alone until one fits.
        while rest and not _fits(output, topic, [largest := rest.popleft()]):
            _warn_once(topic, largest.experiment, largest.period)
            _fits(output, topic, [largest._replace(document=largest.document and _without_figures(largest.document))])


def _fits(output: Output, topic: str, results: Sequence[Publication]) -> bool:
    records = [(msgspec.json.encode([one.experiment, one.period]), one.document) for one in results]
    try:
        output.send(topic, records, compact=True)
    except TooLarge:
        return False
    return True


def _without_figures(document: bytes) -> bytes:
    """With nothing in its place, a reader of the topic would take an older verdict for the latest."""
    result = msgspec.json.decode(document)
    emptied = {name: type(result[name])() for name in ("models", "comparisons", "metrics") if name in result}
    message = f"This result has {len(document):,} bytes, too many for the topic: raise its max.message.bytes."
    return msgspec.json.encode(result | emptied | {"warnings": [{"code": "result_too_large", "message": message}]})


@lru_cache(maxsize=10_000)
def _warn_once(topic: str, experiment: str, window: str) -> None:
    message = "the result of %r for %s is too large for topic %s, and goes without figures: raise max.message.bytes"
    log.warning(message, experiment, window, topic)
