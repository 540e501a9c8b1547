"""One consumer, from Kafka to SQL, beside other readers of the same topics."""

import math
import time
import uuid
from contextlib import closing
from functools import partial
from statistics import median
from typing import NamedTuple

import confluent_kafka
from kafka import KafkaConsumer, TopicPartition

from benchmarks import workloads
from benchmarks.lab import DATABASES, accepted, cpu_seconds, heading, peak_megabytes, peer, reach, row
from benchmarks.throughput import in_turns
from stream.kafka.client_settings import DEFAULTS

MAPPING = '{"fields": {"model": "variant", "correct": "result.ok"}}'
SECONDS = 270  # no round starts that would end later
WIDE_SECONDS = 15


class Reading(NamedTuple):
    rate: float
    cpu: float | None = None  # seconds an event
    memory: float | None = None


def kafka(lab):
    """One event a message, into PostgreSQL unless noted. It takes under five minutes, with up to three rounds."""
    started, total = time.monotonic(), lab.sized(2_000_000)
    plain, few = list(workloads.outcomes(total)), total // 5
    runs, rows = {}, []

    def add(work, topic, count, *others, kind="PostgreSQL", **options):
        runs[work] = partial(_served, lab, kind, topic, count, **options)
        for name, read, share in others:
            runs[work, name] = partial(read, lab.kafka.bootstrap, topic, count // share)
            rows.append((work, name, (work, name)))

    # The slower ones read less of the topic.
    python = "kafka-python, bare", _kafka_python, 10
    peers = python, ("confluent-kafka, bare", _confluent, 1), ("Quix Streams, counting", _quix, 30)
    topics = {codec: lab.topic_of(plain, compression=codec) for codec in ("none", "lz4", "zstd")}
    for codec, topic in topics.items():
        add("Plain" if codec == "none" else codec, topic, total, *peers)
    add("One record a batch", lab.topic_of(plain[:few], batch=1), few, python)
    add("Plain, into SQLite", topics["none"], total, kind="SQLite")
    add("Mapped", topic := lab.topic_of(workloads.reshaped(plain)), total, env={"TOPIC": f'{{"{topic}": {MAPPING}}}'})
    add("With two `scores`", lab.topic_of(workloads.scored(total // 2)), total // 2)
    rows += [(work, "plain", "Plain") for work in ("Plain, into SQLite", "Mapped", "With two `scores`")]

    once = list(_with_ids(lab))
    rounds, taken = [], 0.0
    while not rounds or (len(rounds) < min(3, lab.rounds) and time.monotonic() - started + taken < SECONDS):
        before = time.monotonic()
        rounds.append({name: run() for name, run in runs.items()})
        taken = time.monotonic() - before

    heading("Events", "A second", "CPU an event", "Peak memory", "Against", "A second", "Ratio")
    for work, against, other in rows:
        _row(work, against, [(found[work], found[other]) for found in rounds])
    for work, against, *pair in once:
        _row(work, against, [pair])
    print(
        f"\nMedians of {len(rounds)} round(s); the rows with ids ran once. {time.monotonic() - started:.0f} s in all."
    )


def _with_ids(lab):
    events = list(workloads.examples(lab.sized(200_000)))
    for kind in DATABASES:
        ours, bare, _ = in_turns(lab, kind, events)
        yield f"Ids, from JSON into {kind}", "bare look-up and write, in keys", Reading(ours), Reading(bare)
    served = _served(lab, "PostgreSQL", lab.topic_of(event for _, event in events), len(events))
    yield "Ids", "the same from JSON", served, Reading(ours)
    count = lab.sized(20_000)
    wide = partial(_served, lab, "PostgreSQL", lab.topic_of(workloads.wide(count)), count, most_seconds=WIDE_SECONDS)
    small = {"CLIENT__MAX_POLL_RECORDS": "1000"}
    yield "Ids, 20 models, 16 segment keys", "itself, at `max_poll_records = 1000`", wide(), wide(env=small)


def _row(work, against, pairs):
    ours, theirs = zip(*pairs, strict=True)
    costs = ["", ""]
    if ours[0].cpu is not None:
        costs = f"{median(one.cpu for one in ours) * 1e6:,.1f} µs", f"{max(one.memory for one in ours):.0f} MB"
    own, other = (f"{median(one.rate for one in side):,.0f}" for side in (ours, theirs))
    row(work, own, *costs, against, other, f"{median(one.rate / two.rate for one, two in pairs):.2f}")


def _served(lab, kind, topic, total, env=None, most_seconds=None):
    """`betawatch serve` with every role. Like the others, it is timed from the end of its first tenth.

    With `most_seconds` it is timed from its first commit, and may not reach the end.
    """
    env = {f"BETAWATCH_KAFKA__{name}": value for name, value in (env or {}).items()}
    with lab.runtime(kind) as runtime, lab.serve(runtime, topic, env=env) as service:
        marks = [(*reach(runtime, 1 if most_seconds else total // 10), cpu_seconds(service.pid))]
        while marks[-1][1] < total and marks[-1][0] - marks[0][0] < (most_seconds or math.inf):
            marks.append((*reach(runtime, marks[-1][1] + 1), cpu_seconds(service.pid)))
        assert accepted(runtime) <= total
        taken, events, cpu = (last - first for first, last in zip(marks[0], marks[-1], strict=True))
        return Reading(events / taken, cpu / events, peak_megabytes(service.pid))


def _timed(poll, total):
    marks, seen = [], 0
    for goal in (total // 10, total):
        while seen < goal:
            seen += poll()
        marks.append((time.perf_counter(), seen))
    return Reading((marks[1][1] - marks[0][1]) / (marks[1][0] - marks[0][0]))


def _kafka_python(broker, topic, total):
    tuning = {key: value for key, value in DEFAULTS.items() if "fetch" in key} | {"max_poll_records": 2000}
    with closing(KafkaConsumer(bootstrap_servers=broker, auto_offset_reset="earliest", **tuning)) as consumer:
        consumer.assign([TopicPartition(topic, number) for number in range(4)])
        return _timed(lambda: sum(map(len, consumer.poll(1000).values())), total)


def _confluent(broker, topic, total):
    # By default it rests for a second whenever its queue is full, which would flatter us.
    options = {"bootstrap.servers": broker, "group.id": uuid.uuid4().hex, "fetch.queue.backoff.ms": 1}
    with closing(confluent_kafka.Consumer(options | {"enable.auto.commit": False})) as consumer:
        consumer.assign([confluent_kafka.TopicPartition(topic, number, 0) for number in range(4)])
        return _timed(lambda: len(consumer.consume(1000, 0.05)), total)


def _quix(broker, topic, total):
    return Reading(peer("quix", broker, topic, total))
