"""A real Apache Kafka. Tests write and read with confluent-kafka, a client that shares no code with the product's."""

import fcntl
import hashlib
import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path
from typing import NamedTuple

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions, NewTopic

from tests.servers.container import Container, docker_answers
from tests.servers.process import Process, Unavailable, free_port, wait_until

IMAGE = "apache/kafka:4.1.0"
POM = Path(__file__).with_name("pom.xml")
SETTINGS = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "offsets.topic.replication.factor": 1,
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    # A killed broker cannot register again until its old session has ended.
    "broker.session.timeout.ms": 4000,
    "broker.heartbeat.interval.ms": 500,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
    "log.cleaner.backoff.ms": 200,
    # Records with old timestamps must not expire in the middle of a test.
    "log.retention.ms": -1,
}


class Record(NamedTuple):
    key: bytes | None
    value: bytes | None
    partition: int
    offset: int


class Kafka:
    """A running broker."""

    def __init__(self, bootstrap):
        self.bootstrap = bootstrap
        self._config = {"bootstrap.servers": bootstrap, "log_level": 0}

    def admin(self):
        return AdminClient(self._config)

    def producer(self, **config):
        """A confluent-kafka producer. Write `compression_type` for `compression.type`."""
        dotted = {name.replace("_", "."): value for name, value in config.items()}
        return Producer({**self._config, "enable.idempotence": True, "queue.buffering.max.messages": 0, **dotted})

    def partitions(self, topic):
        """The numbers of a topic's partitions that have a leader: none if it does not exist."""
        found = self.admin().list_topics(topic, timeout=30).topics[topic]
        return sorted(number for number, partition in found.partitions.items() if partition.leader >= 0)

    def create_topic(self, name=None, *, partitions=1, config=None):
        """Create a topic and return its name, a new one unless given."""
        name, admin = name or f"test-{uuid.uuid4().hex[:12]}", self.admin()
        admin.create_topics([NewTopic(name, partitions, -1, config=config or {})])[name].result(60)
        wait_until(lambda: len(self.partitions(name)) == partitions)
        return name

    def delete_topic(self, topic):
        admin = self.admin()
        admin.delete_topics([topic])[topic].result(60)
        wait_until(lambda: not self.partitions(topic))

    def add_partitions(self, topic, total):
        admin = self.admin()
        admin.create_partitions([NewPartitions(topic, total)])[topic].result(60)
        wait_until(lambda: len(self.partitions(topic)) == total)

    def delete_records(self, topic, before, *, partition=0):
        """Move the start of a partition, as retention does."""
        admin = self.admin()
        for future in admin.delete_records([TopicPartition(topic, partition, before)]).values():
            future.result(60)

    def members(self, group):
        """How many partitions each member of a consumer group has. A missing or unstable group has none."""
        admin = self.admin()
        try:
            found = admin.describe_consumer_groups([group])[group].result(10)
        except (KafkaException, TimeoutError):  # a new cluster may never answer the first question
            return []
        stable = found.state.name == "STABLE"
        return [len(member.assignment.topic_partitions) for member in found.members] if stable else []

    def produce(self, topic, messages, **config):
        """Send messages and wait for the broker to acknowledge them.

        A message is bytes, text, None (a tombstone), or a dict of `value`, `key`, `headers`, `partition` and
        `timestamp`. Those with no key or partition go to each partition in turn.
        """
        failures = []
        producer = self.producer(**config)
        partitions = self.partitions(topic)
        for index, message in enumerate(messages):
            fields = dict(message) if isinstance(message, dict) else {"value": message}
            if "key" not in fields:
                fields.setdefault("partition", partitions[index % len(partitions)])
            producer.produce(topic, on_delivery=lambda error, _: error and failures.append(error), **fields)
        if producer.flush(120) or failures:
            raise RuntimeError(f"not every message reached {topic}: {failures[:1]}")

    def read(self, topic):
        """Every committed record now in a topic, in order within each partition. A missing topic has none."""
        unread = set(self.partitions(topic))
        consumer = Consumer(
            {
                **self._config,
                "group.id": "test-reader",
                "enable.auto.commit": False,
                "enable.partition.eof": True,
                "fetch.wait.max.ms": 10,
            }
        )
        records = []

        def drained():
            for message in consumer.consume(100_000, 0.05):
                if not message.error():
                    records.append(Record(message.key(), message.value(), message.partition(), message.offset()))
                elif message.error().code() == KafkaError._PARTITION_EOF:
                    unread.discard(message.partition())
            return not unread

        try:
            consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in unread])
            wait_until(drained, 120, interval=0)
        finally:
            consumer.close()
        return records


class KafkaServer(Kafka):
    """A broker of our own, which is its own controller.

    With `keystore`, the text of a PEM key and certificate, it also takes SASL/SCRAM over TLS at `secure_bootstrap`.
    `local=True` never uses Docker, so that a test can reach its files.
    `quick=False` lets the JVM optimise fully, for benchmarks, at the price of a slower start.
    """

    def __init__(self, *, settings=None, keystore=None, quick=True, local=False):
        self.port, self.controller_port = free_port(), free_port()
        super().__init__(f"127.0.0.1:{self.port}")
        self._ports = {"PLAINTEXT": self.port, "CONTROLLER": self.controller_port}
        if keystore:
            self._ports["SASL_SSL"] = free_port()
            self.secure_bootstrap = f"127.0.0.1:{self._ports['SASL_SSL']}"
        self.settings, self._keystore, self._quick = settings or {}, keystore, quick
        self._folder = self._container = self.process = None
        self._local = local

    @property
    def _in_cluster(self):
        return "controller.quorum.voters" in self.settings

    def start(self):
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="betawatch-kafka-"))
        if self._local or self._in_cluster or not docker_answers():
            command = self._command(_jars(), "127.0.0.1", self._folder / "data")
            self.process = Process(command, self._folder / "log")
        elif self._container:
            self._container.start()
        else:
            self._folder.chmod(0o755)
            command = self._command("/opt/kafka/libs", "0.0.0.0", "/tmp/data")
            self._container = Container(IMAGE, command, self._ports.values(), folder=self._folder)
        (self._container or self.process).wait_until(self._answers, 180)

    def _command(self, jars, host, data):
        settings = {
            **SETTINGS,
            "log.dirs": data,
            "listeners": ",".join(f"{name}://{host}:{port}" for name, port in self._ports.items()),
            "advertised.listeners": ",".join(f"{name}://127.0.0.1:{port}" for name, port in self._ports.items()),
            "listener.security.protocol.map": "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL",
        }
        if not self._in_cluster:
            settings["controller.quorum.bootstrap.servers"] = f"127.0.0.1:{self.controller_port}"
        if self._keystore:
            (self._folder / "keystore.pem").write_text(self._keystore)
            settings |= {
                "ssl.keystore.type": "PEM",
                "ssl.keystore.location": self._folder / "keystore.pem",
                "sasl.enabled.mechanisms": "SCRAM-SHA-512",
                "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config": (
                    "org.apache.kafka.common.security.scram.ScramLoginModule required;"
                ),
            }
        file = self._folder / "server.properties"
        file.write_text("".join(f"{name}={value}\n" for name, value in (settings | self.settings).items()))
        java = ["java", "-Xmx512m", "-XX:+UseSerialGC", "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"]
        java += ["-XX:TieredStopAtLevel=1"] * self._quick + ["-cp", f"{jars}/*"]
        format_ = [*java, "kafka.tools.StorageTool", "format", *["--standalone"] * (not self._in_cluster)]
        format_ += ["-t", "betawatchTestClusterAA", "-c"]
        script = (
            f"test -d {shlex.quote(str(data))} || {shlex.join([*format_, str(file)])} && "
            f"exec {shlex.join([*java, 'kafka.Kafka', str(file)])}"
        )
        return ["sh", "-c", script]

    def _answers(self):
        try:
            socket.create_connection(("127.0.0.1", self.port), timeout=1).close()
            return bool(self.admin().list_topics(timeout=2).brokers)
        except (OSError, KafkaException):
            return False

    def stop(self, *, crash=False):
        """Stop, keeping the data. `crash=True` is SIGKILL."""
        if running := self._container or self.process:
            running.kill() if crash else running.stop()

    def cut_log(self, topic, size):
        """Keep only the first bytes of a stopped broker's partition 0, as after a power cut."""
        os.truncate(self._folder / "data" / f"{topic}-0" / f"{0:020}.log", size)

    def log_size(self, topic):
        return (self._folder / "data" / f"{topic}-0" / f"{0:020}.log").stat().st_size

    def close(self):
        """Stop and delete the data."""
        self._container.remove() if self._container else self.stop(crash=True)
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()


def _jars():
    """The folder of the broker's jars, which Maven fills once for each version of pom.xml."""
    missing = Unavailable("Kafka is needed: start Docker, or install Java 17+ and Maven (apt-get install maven)")
    if not shutil.which("java"):
        raise missing
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "betawatch"
    cache.mkdir(parents=True, exist_ok=True)
    jars = cache / f"kafka-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"
    with (cache / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not jars.exists():
            if not shutil.which("mvn"):
                raise missing
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                shutil.copy(POM, scratch)
                download = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=jars"]
                subprocess.run(["mvn", "--batch-mode", "--quiet", *download], cwd=scratch, check=True)
                Path(scratch, "jars").rename(jars)
    return jars
