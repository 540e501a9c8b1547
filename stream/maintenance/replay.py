"""Reading rejected events again, for when a limit or a mapping has been mended."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial

from storage.database.history import era_of
from storage.ingestion import rejects
from storage.ingestion.rejects import Reject
from stream.aggregation.unusable import came_from_kafka
from stream.commit import Committer, Receipt
from stream.events.batch import Batch
from stream.events.fields import Origin
from stream.sources.kafka.options import KafkaOptions
from stream.sources.kafka.records import Records
from stream.sources.otlp import evaluations
from stream.sources.otlp.options import OtlpOptions

_AGAIN = "; on replay: "


def replay(committer: Committer, kafka: KafkaOptions, otlp: OtlpOptions | None = None) -> Iterator[Receipt]:
    """Give each stored reject another try, with its original time. One that fails again is stored again.

    A reject is removed in the transaction that counts it, so it counts once however many replays run.
    """
    with committer.database.read() as snapshot:
        last = max((reject.id for reject in rejects.latest_rejects(snapshot, 1, preview=1)), default=0)
    after = 0
    with closing(Records(kafka)) as records:

        def read_again(reject: Reject) -> Callable[[Batch], None]:
            if came_from_kafka(reject):
                return records.read_again(reject, limits=committer.limits)
            if reject.context == evaluations.CONTEXT:
                return partial(evaluations.add_again, reject, otlp or OtlpOptions())
            return partial(_add_json, reject)

        while True:
            with committer.database.read() as snapshot:
                some, era = rejects.next_rejects(snapshot, after, last), era_of(snapshot)
            if not some:
                return
            fills = [read_again(one) for one in some]
            yield committer.commit(
                partial(_fill_all, some, fills), replaying=[one.id for one in some], before=era.confirm
            )
            after = some[-1].id


def _fill_all(stored: Sequence[Reject], fills: Sequence[Callable[[Batch], None]], batch: Batch) -> None:
    for old, fill in zip(stored, fills, strict=True):
        before = len(batch.rejects)
        fill(batch)
        batch.rejects[before:] = [(number, new._replace(created=old.created)) for number, new in batch.rejects[before:]]
        if len(batch.rejects) == before + 1 and batch.rejects[-1][1].payload == old.payload:
            # Its source knew more about it than its bytes tell.
            (number, new), first = batch.rejects[-1], old.reason.partition(_AGAIN)[0]
            reason = first if new.reason in (first, old.reason) else f"{first}{_AGAIN}{new.reason}"
            batch.rejects[-1] = number, new._replace(reason=reason)


def _add_json(reject: Reject, batch: Batch) -> None:
    origin = Origin(reject.origin, reject.default_time, reject.default_experiment)
    # A message that a limit refused whole, or in part, may have good lines after a bad first one.
    if reject.payload.lstrip().startswith((b"{", b"[")) or "(limits.message_" in reject.reason:
        batch.add_json(reject.payload, origin)
    else:
        # No setting makes this readable, and its first reason says more than "not valid JSON" would.
        batch.reject(reject.reason, reject.payload, origin)
