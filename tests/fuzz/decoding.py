"""What must hold of the event decoder, whatever the bytes."""

from collections import Counter

from stream.events.batch import Batch
from stream.events.fields import Origin
from stream.events.limits import Limits
from stream.sources.kafka.options import KafkaOptions
from stream.sources.kafka.records import Records
from stream.sources.kafka.runs import Record, Run

NOW = 1_767_268_800.0
ORIGIN = Origin("a test", NOW)
# Small, so that short inputs reach them.
TIGHT = Limits(event_bytes=200, depth=4, name_length=12, segment_keys=2, message_rejects=5)


def decoded(fill, limits, summing):
    """What a batch would add to the counts, and what it sets aside."""
    batch = Batch(limits, NOW, summing=summing)
    fill(batch)
    totals = Counter()
    for event in batch.events:
        kind = event.experiment, event.model, event.time // 60, event.segments, event.prediction, event.label
        totals[*kind, event.example_id, event.event_id, "right"] += event.successes
        totals[*kind, event.example_id, event.event_id, "wrong"] += event.failures
    models = list(dict.fromkeys((event.experiment, event.model) for event in batch.events))
    for _, reject in batch.rejects:
        assert reject.reason
        assert b"\0" not in reject.reason.encode()
    return batch.accepted, +totals, models, batch.rejects


def check_paths_agree(fill):
    for limits in (Limits(), TIGHT):
        summed, one_by_one = decoded(fill, limits, summing=True), decoded(fill, limits, summing=False)
        assert summed == one_by_one, (summed, one_by_one)


def check_message(data):
    check_paths_agree(lambda batch: batch.add_json(data, ORIGIN))


def check_messages(values):
    """As the values of Kafka records, each a minute older than the last."""
    sent = [Record(i, int(NOW - 61 * i) * 1000, None, value, ()) for i, value in enumerate(values)]
    check_paths_agree(Records(KafkaOptions()).read("t", 0, Run.of(sent, len(sent))))
