"""One consumer, from Kafka to SQL, beside other readers of the same topics."""

import math
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack, closing
from functools import partial
from statistics import median
from typing import NamedTuple

import confluent_kafka
from kafka import KafkaConsumer, TopicPartition

from benchmarks import workloads
from benchmarks.lab import DATABASES, accepted, cpu_seconds, heading, peak_megabytes, peer, reach, row
from benchmarks.throughput import in_turns
from stream.sources.kafka.client_settings import DEFAULTS

MAPPING = '{"fields": {"model": "variant", "correct": "result.ok"}}'
POLLING = """
import contextlib, sys, time, httpx
with httpx.Client(base_url=sys.argv[1], trust_env=False) as client:
    for _ in range(100_000):
        with contextlib.suppress(httpx.TransportError):
            client.get("/v1/gate?experiment=default&challenger=v2&baseline=v1")
        time.sleep(0.001)
"""
SECONDS = 420  # no round starts that would end later
WIDE_SECONDS = 15
COSTS = "Events", "A second", "CPU µs", "Peak MB"


class Reading(NamedTuple):
    rate: float
    cpu: float  # seconds an event, over all threads
    memory: float = 0


def kafka(lab):
    """One event a message, into PostgreSQL unless noted. A ratio is of rates, and in brackets of CPU time."""
    started, total = time.monotonic(), lab.sized(2_000_000)
    plain, runs = list(workloads.outcomes(total)), {}

    def add(work, topic, count, peers=(), kind="PostgreSQL", **options):
        runs[work] = partial(_served, lab, kind, topic, count, **options)
        for name in peers:
            read, share = PEERS[name]
            runs[work, name] = partial(read, lab.kafka.bootstrap, topic, count // share)

    topics = {codec: lab.topic_of(plain, compression=codec) for codec in ("none", "lz4", "zstd")}
    for codec, topic in topics.items():
        add("Plain" if codec == "none" else codec, topic, total, PEERS)
    add("One record a batch", lab.topic_of(plain[: total // 5], batch=1), total // 5, ["kafka-python"])
    add("While a client polls the gate", topics["none"], total, ["kafka-python"], is_polled=True)
    raced = [work for work in runs if isinstance(work, str)]
    add("Into SQLite", topics["none"], total, kind="SQLite")
    add("ISO timestamps", lab.topic_of(workloads.outcomes(total // 2, timestamps=True)), total // 2)
    add("Mapped", topic := lab.topic_of(workloads.reshaped(plain)), total, env={"TOPIC": f'{{"{topic}": {MAPPING}}}'})
    add("Two `scores`", lab.topic_of(workloads.scored(total // 2)), total // 2)

    rounds, taken = [], 0.0
    while not rounds or (len(rounds) < min(3, lab.rounds) and time.monotonic() - started + taken < SECONDS):
        before = time.monotonic()
        rounds.append({name: run() for name, run in runs.items()})
        taken = time.monotonic() - before
    found = {name: [readings[name] for readings in rounds] for name in runs}

    print(f"Medians of {len(rounds)} round(s).")
    heading(*COSTS, *PEERS)
    for work in raced:
        row(work, *_costs(found[work]), *(_ratio(found[work], found.get((work, name))) for name in PEERS))
    row("Their rate, plain", "", "", "", *(_costs(found["Plain", name])[0] for name in PEERS))
    heading(*COSTS, "Against plain")
    for work in runs:
        if isinstance(work, str) and work not in raced:
            row(work, *_costs(found[work]), _ratio(found[work], found["Plain"]))


def examples(lab):
    """Events with ids, once each: late labels and 2 segment keys, then 20 models and 16 keys of 1,000 values."""
    events = list(workloads.examples(lab.sized(300_000)))
    heading(*COSTS, "Against", "Ratio")
    for kind in DATABASES:
        ours, bare, _ = in_turns(lab, kind, events)
        row(f"From JSON into {kind}", f"{ours:,.0f}", "", "", "bare store", f"{ours / bare:.2f}")
    topic = lab.topic_of(event for _, event in events)
    row("From Kafka", *_costs([_served(lab, "PostgreSQL", topic, len(events))]), "", "")
    count = lab.sized(200_000)
    wide = partial(_served, lab, "PostgreSQL", lab.topic_of(workloads.wide(count)), count, most_seconds=WIDE_SECONDS)
    usual, small = [wide()], [wide(env={"CLIENT__MAX_POLL_RECORDS": "1000"})]
    row("20 models, 16 keys", *_costs(usual), "`max_poll_records = 1000`", _ratio(usual, small))


def _costs(readings):
    rates, cpus, memories = zip(*readings, strict=True)
    return f"{median(rates):,.0f}", f"{median(cpus) * 1e6:,.1f}", f"{max(memories):.0f}"


def _ratio(ours, theirs):
    if theirs is None:
        return ""
    pairs = list(zip(ours, theirs, strict=True))
    by_rate, by_cpu = median(a.rate / b.rate for a, b in pairs), median(b.cpu / a.cpu for a, b in pairs)
    return f"{by_rate:.2f} ({by_cpu:.2f})"


def _served(lab, kind, topic, total, env=None, most_seconds=None, is_polled=False):
    """`betawatch serve` with every role. Like the others, it is timed from the end of its first tenth.

    With `most_seconds` it is timed from its first commit, and may not reach the end.
    """
    env = {f"BETAWATCH_KAFKA__{name}": value for name, value in (env or {}).items()}
    with lab.runtime(kind) as runtime, lab.serve(runtime, topic, env=env) as service, ExitStack() as stack:
        if is_polled:
            poller = stack.enter_context(subprocess.Popen([sys.executable, "-c", POLLING, service.url]))
            stack.callback(poller.kill)
        marks = [(*reach(runtime, 1 if most_seconds else total // 10), cpu_seconds(service.pid))]
        while marks[-1][1] < total and marks[-1][0] - marks[0][0] < (most_seconds or math.inf):
            marks.append((*reach(runtime, marks[-1][1] + 1), cpu_seconds(service.pid)))
        assert accepted(runtime) <= total
        return _between(marks[0], marks[-1])._replace(memory=peak_megabytes(service.pid))


def _timed(poll, total):
    marks, seen = [], 0
    for goal in (total // 10, total):
        while seen < goal:
            seen += poll()
        marks.append((time.perf_counter(), seen, time.process_time()))
    return _between(*marks)


def _between(first, last):
    """From two marks of the time, the events so far and the CPU time."""
    taken, events, cpu = (after - before for before, after in zip(first, last, strict=True))
    return Reading(events / taken, cpu / events)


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
    return _between(*peer("quix", broker, topic, total))


# Each with the part of a topic that it reads, since some are slow.
PEERS = {"kafka-python": (_kafka_python, 10), "confluent-kafka": (_confluent, 1), "Quix Streams": (_quix, 30)}
