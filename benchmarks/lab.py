"""The servers, clocks and table rows that the speed benchmarks share. Durability is on throughout."""

import json
import os
import statistics
import subprocess
import tempfile
import time
import uuid
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from pathlib import Path

from confluent_kafka import Producer

from betawatch.runtime import open_runtime
from betawatch.settings import Settings
from storage.ingestion import counters
from tests.servers import KafkaServer, PostgresServer, Service

HERE = Path(__file__).parent
PEERS = Path(os.environ.get("PEERS_VENV", HERE.parent / ".venv-peers"), "bin", "python")
DATABASES = ("SQLite", "PostgreSQL")
# The two settings that any guide to PostgreSQL has you raise from their tiny defaults.
POSTGRES_SETTINGS = {"shared_buffers": "1GB", "max_wal_size": "4GB"}


class Lab(ExitStack):
    def __init__(self, scale, rounds):
        super().__init__()
        self.scale, self.rounds = scale, rounds
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="betawatch-bench-")))

    def sized(self, events):
        return int(events * self.scale)

    @cached_property
    def kafka(self):
        return self.enter_context(KafkaServer(quick=False))

    @cached_property
    def postgres(self):
        return self.enter_context(PostgresServer(durable=True, settings=POSTGRES_SETTINGS))

    @contextmanager
    def empty_database(self, kind):
        """The address of a new one, which is removed afterwards."""
        with ExitStack() as stack:
            if kind == "SQLite":
                yield f"{stack.enter_context(tempfile.TemporaryDirectory(dir=self.folder))}/bench.db"
            else:
                stack.callback(self.postgres.drop_database, url := self.postgres.create_database())
                yield url

    @contextmanager
    def runtime(self, kind, **settings):
        with self.empty_database(kind) as url:
            runtime = open_runtime(Settings.model_validate({"database": url, **settings}))
            with closing(runtime.database):
                runtime.database.upgrade()
                yield runtime

    def producer(self, compression="none", batch=10_000):
        options = {"linger.ms": 20, "compression.type": compression, "batch.num.messages": batch}
        return Producer({"bootstrap.servers": self.kafka.bootstrap, "log_level": 3, **options})

    def topic_of(self, messages, partitions=4, **options):
        topic, producer = self.kafka.create_topic(partitions=partitions), self.producer(**options)
        for i, message in enumerate(messages):
            # Quix Streams keeps state only for keyed records.
            producer.produce(topic, message, key=b"%d" % (i % partitions), partition=i % partitions)
            if i % 5000 == 0:
                producer.flush()
        producer.flush()
        return topic

    def command(self, runtime, *arguments, env=None):
        return Service(*arguments, "--db", runtime.settings.database.get_secret_value(), folder=self.folder, env=env)

    def serve(self, runtime, topic, *arguments, env=None):
        output = f"results-{uuid.uuid4().hex}"
        kafka = "--kafka", self.kafka.bootstrap, "--topic", topic, "--output-topic", output
        service = self.command(runtime, "serve", *kafka, *arguments, env=env)
        service.output_topic = output
        return service

    def race(self, work, ours, theirs):
        """Run each of ours and theirs in turn, for several rounds, and print a row for each pairing."""
        rounds = [{name: run() for name, run in (ours | theirs).items()} for _ in range(self.rounds)]
        for own in ours:
            for other in theirs:
                race_row(f"{work}, {own}", other, [(rates[own], rates[other]) for rates in rounds])


def race_row(work, other, pairs):
    """`pairs` holds our rate and theirs in each round."""
    both = (f"{statistics.median(rates):,.0f}/s" for rates in zip(*pairs, strict=True))
    ratio = statistics.median(ours / theirs for ours, theirs in pairs)
    row(work, other, *both, f"{ratio:.2f}")


def peer(*arguments):
    if not PEERS.exists():
        raise SystemExit("the peers need their own environment, which `make bench` builds")
    command = [PEERS, HERE / "speed_peers.py", *map(str, arguments)]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=600).stdout.splitlines()[-1])


def accepted(runtime):
    with runtime.database.read() as snapshot:
        return counters.read_counters(snapshot)[counters.ACCEPTED]


def reach(runtime, count, timeout=1800):
    """Wait until this many events are committed. Gives the time, and the count by then."""
    deadline = time.monotonic() + timeout
    while (found := accepted(runtime)) < count:
        if time.monotonic() > deadline:
            raise TimeoutError(f"only {found:,} of {count:,} events were counted")
        time.sleep(0.02)
    return time.perf_counter(), found


def rate_between(runtime, first, last):
    (start, before), (end, after) = reach(runtime, first), reach(runtime, last)
    return (after - before) / (end - start)


def seconds(work, repeats=1):
    """The median time of a call."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid):
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) / 1000


def heading(*columns):
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def race_heading():
    heading("Work", "Against", "betawatch", "The other", "Ratio")
