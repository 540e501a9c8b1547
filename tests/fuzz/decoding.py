"""What must hold of the event decoder, whatever the bytes."""

from collections import Counter
from unittest.mock import patch

import numpy as np

from stream.events import blocks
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


def contents(batch):
    """How many events there are of each kind. Times matter only to the minute where there is no id."""
    events, totals = batch.columns(), Counter()
    for row in range(len(events)):
        own = events.take(np.array([row]))
        texts = sorted((name, text) for name, [text] in own.texts.items() if text)
        numbers = sorted((name, number) for name, [number] in own.numbers.items() if number == number)
        scores = zip(map(own.score_names.values.__getitem__, own.score_names.codes), own.scores, strict=True)
        time = own.time[0] if own.has("id")[0] else own.time[0] // 60
        totals[*own.kinds.values, *own.segments.values, time, *texts, *numbers, *scores] += own.weight[0]
    return +totals


def decoded(fill, limits, summing):
    """What a batch would add to the counts, and what it sets aside."""
    batch = Batch(limits, NOW, summing=summing)
    fill(batch)
    totals, models = contents(batch), list(dict.fromkeys(kind[:2] for kind in batch.columns().kinds.values))
    for _, reject in batch.rejects:
        assert reject.reason
        assert b"\0" not in reject.reason.encode()
    return batch.accepted, totals, models, batch.rejects


def check_paths_agree(fill):
    for limits in (Limits(), TIGHT):
        with patch.object(blocks, "FEWEST", 1):
            summed, one_by_one = decoded(fill, limits, summing=True), decoded(fill, limits, summing=False)
        assert summed == one_by_one, (summed, one_by_one)


def check_message(data):
    check_paths_agree(lambda batch: batch.add_json(data, ORIGIN))


def check_messages(values):
    """As the values of Kafka records, each a minute older than the last."""
    sent = [Record(i, int(NOW - 61 * i) * 1000, None, value, ()) for i, value in enumerate(values)]
    check_paths_agree(Records(KafkaOptions()).read("t", 0, Run.of(sent, len(sent))))
