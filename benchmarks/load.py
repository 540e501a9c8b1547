"""How the service holds up as the data, the experiments and the consumers grow."""

import json
import random
import shutil
import signal
import time
from contextlib import ExitStack
from functools import partial

import numpy as np
from confluent_kafka import OFFSET_BEGINNING, Consumer, TopicPartition
from playwright.sync_api import sync_playwright

from benchmarks import workloads
from benchmarks.lab import DATABASES, cpu_seconds, heading, peak_megabytes, rate_between, reach, row, seconds
from benchmarks.throughput import commit, report
from betawatch.alerts.watcher import Watcher
from betawatch.service import checkpointing
from betawatch.service.publisher import Publisher

BACKENDS = "SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND backend_type <> 'autovacuum worker'"
QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def _example_topic(lab, total, **options):
    events = (event for _, event in workloads.examples(total, **options))
    return lab.topic_of(map(b"\n".join, workloads.chunks(events, 100)))


def growth(lab):
    """One consumer process reads events with ids from Kafka, a hundred to a message."""
    small, large, stretch = lab.sized(1_000_000), lab.sized(10_000_000), lab.sized(500_000)
    topic = _example_topic(lab, large)
    heading("Database", "Events", "Events a second", "Report", "Peak memory", "Disk an example")
    for kind in DATABASES:
        with lab.runtime(kind) as runtime, lab.serve(runtime, topic, "--role", "consumer") as consumer:
            for mark in (small, large):
                rate = rate_between(runtime, mark - stretch, mark)
                consumer.send_signal(signal.SIGSTOP)
                taken, size = seconds(partial(report, runtime), 50), _bytes_an_example(runtime)
                consumer.send_signal(signal.SIGCONT)
                memory = peak_megabytes(consumer.pid)
                row(
                    kind, f"{mark:,}", f"{rate:,.0f}", f"{taken * 1000:.1f} ms", f"{memory:.0f} MB", f"{size:.0f} bytes"
                )
    lab.kafka.delete_topic(topic)


def _bytes_an_example(runtime):
    sqlite = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    with runtime.database.read() as snapshot:
        size = snapshot.exec_driver_sql(
            sqlite if runtime.database.path else "SELECT pg_database_size(current_database())"
        )
        return size.scalar() / snapshot.exec_driver_sql("SELECT count(*) FROM example_states").scalar()


def history(lab):
    """An independent comparison, whose verdict depends on every minute since the start."""
    heading("Database", "History", "Report", "Report before any checkpoint")
    for kind in DATABASES:
        for days in (7, 70):
            with lab.runtime(kind) as runtime:
                # The same time past the latest checkpoint, whenever the benchmark runs.
                now = time.time() // 3600 * 3600 - 50 * 60
                runtime.clock = lambda now=now: now
                events = (
                    {"model": model, "successes": 45, "failures": 5, "timestamp": now - 60 * age}
                    for age in range(lab.sized(days * 1440))
                    for model in ("v1", "v2")
                )
                for chunk in workloads.chunks(events, 50_000):
                    commit(runtime.committer(), workloads.encode(chunk))
                cold = seconds(partial(report, runtime), 3)
                checkpointing.renew(runtime, [1])
                row(
                    kind,
                    f"{days} days",
                    f"{seconds(partial(report, runtime), 50) * 1000:.1f} ms",
                    f"{cold * 1000:.0f} ms",
                )


def experiments(lab):
    """A round in which every one of 1,000 experiments has changed: half paired, half independent."""
    draw, number = random.Random(3), lab.sized(1000)

    def traffic(turn, events):
        for i in range(number):
            for model in ("v1", "v2"):
                own = {"experiment": f"e{i}", "model": model}
                if i % 2:
                    right = round(events * draw.gauss(0.9, 0.1 / events**0.5))
                    yield {**own, "successes": min(right, events), "failures": max(0, events - right)}
                else:
                    yield from (
                        {**own, "example_id": f"{turn}-{k}", "correct": draw.random() < 0.9}
                        for k in range(events // 20)
                    )

    heading("Database", "Results", "Alerts", "Slowest round", "Interval")
    for kind in DATABASES:
        with lab.runtime(kind) as runtime:
            committer, publisher, watcher = runtime.committer(), Publisher(runtime), Watcher(runtime)
            rounds = []
            for turn in range(7):
                for chunk in workloads.chunks(traffic(turn, 100 if turn else 10_000), 50_000):
                    commit(committer, workloads.encode(chunk))
                rounds.append((seconds(publisher.tick), seconds(lambda w=watcher, p=publisher: w.tick(p.lease))))
            row(kind, *(f"{taken:.2f} s" for taken in (*np.median(rounds, axis=0), max(map(sum, rounds)))), "5 s")


def latency(lab):
    """From handing an event to the producer to reading a result that holds it, with the dashboard open."""
    total = lab.sized(1_000_000)
    events = list(workloads.outcomes(total))
    heading("Database", "Top rate", "Sent", "Median", "99th percentile")
    for kind in DATABASES:
        with lab.runtime(kind) as runtime, lab.serve(runtime, lab.topic_of(events, partitions=1)):
            top = rate_between(runtime, total // 10, total)
        topic = lab.kafka.create_topic()  # one partition, so a count tells which events a result holds
        with lab.runtime(kind) as runtime, lab.serve(runtime, topic).wait_ready() as service, sync_playwright() as web:
            lab.kafka.create_topic(service.output_topic)
            browser = web.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
            browser.new_page().goto(f"{service.url}/?experiment=default")
            delays = _delays(lab, topic, service.output_topic, events, top / 2, max(12, 40 * lab.scale))
            browser.close()
        row(
            kind,
            f"{top:,.0f}/s",
            f"{top / 2:,.0f}/s",
            *(f"{delay:.2f} s" for delay in np.percentile(delays, [50, 99])),
        )


def _delays(lab, topic, output, events, rate, duration):
    producer = lab.producer()
    results = Consumer({"bootstrap.servers": lab.kafka.bootstrap, "group.id": output, "fetch.wait.max.ms": 50})
    results.assign([TopicPartition(output, 0, OFFSET_BEGINNING)])
    total, sent, seen, start = int(rate * duration), 0, [(0, 0.0)], time.monotonic()
    while seen[-1][0] < total:
        elapsed = time.monotonic() - start
        if elapsed > duration + 120:
            raise TimeoutError("the service fell behind")
        for i in range(sent, sent := min(total, int(elapsed * rate))):
            if len(producer) >= 90_000:  # its queue holds 100,000; the wait counts towards the delay
                producer.flush()
            producer.produce(topic, events[i % len(events)])
        producer.poll(0)
        if (record := results.poll(0.01)) and not record.error():
            models = json.loads(record.value())["models"].values()
            seen.append((sum(model["successes"] + model["failures"] for model in models), time.monotonic() - start))
    results.close()
    counts, times = np.array(seen).T
    each = np.arange(1, total + 1)
    return times[counts.searchsorted(each)] - each / rate


def consumers(lab):
    """Processes in one group share a backlog of events with ids, and write the same experiment in PostgreSQL."""
    total = lab.sized(2_000_000)
    topic = _example_topic(lab, total)
    rounds = np.array([[_group(lab, topic, total, number) for number in (1, 4)] for _ in range(lab.rounds)])
    heading("Consumers", "Events a second", "Consumers' CPU an event", "PostgreSQL's CPU an event")
    for number, (rate, *cpus) in zip((1, 4), np.median(rounds, axis=0), strict=True):
        row(number, f"{rate:,.0f}", *(f"{cpu * 1e6:.1f} µs" for cpu in cpus))
    row("Ratio", *(f"{ratio:.2f}" for ratio in np.median(rounds[:, 1] / rounds[:, 0], axis=0)))


def _group(lab, topic, total, number):
    with lab.runtime("PostgreSQL") as runtime, ExitStack() as stack:
        group = [stack.enter_context(lab.serve(runtime, topic, "--role", "consumer")) for _ in range(number)]
        marks = []
        for goal in (total // 4, total):
            at, events = reach(runtime, goal)
            with runtime.database.read() as snapshot:
                backends = snapshot.exec_driver_sql(BACKENDS).scalars().all()
            marks.append((at, events, sum(cpu_seconds(one.pid) for one in group), sum(map(cpu_seconds, backends))))
    taken, events, ours, theirs = np.subtract(marks[1], marks[0])
    return events / taken, ours / events, theirs / events
