"""What the Kafka and fault tests share: a consumer in a thread, and reading the database as a user would."""

import json
import threading
from contextlib import contextmanager

from sqlalchemy import text

from storage.ingestion import counters, positions, rejects
from stream.commit import Committer
from stream.sources.kafka.consumer import Consumer
from stream.sources.kafka.options import KafkaOptions
from tests.servers import wait_until

QUICK_GROUP = {"session_timeout_ms": 3000, "heartbeat_interval_ms": 300}


def outcome(model="a", correct=True, **fields):
    return json.dumps({"model": model, "correct": correct, **fields}).encode()


def counts(database, experiment="default"):
    """(right, total) for each model."""
    query = text("SELECT model, successes, failures FROM model_counts WHERE experiment = :experiment")
    with database.read() as snapshot:
        rows = snapshot.execute(query, {"experiment": experiment}).all()
    return {model: (right, right + wrong) for model, right, wrong in rows if right + wrong}


def stored(database, read, *arguments):
    with database.read() as snapshot:
        return read(snapshot, *arguments)


def offsets(database, topic):
    """The sum of the stored positions under a topic's name."""
    return sum(row.position for row in stored(database, positions.read_positions, f"kafka:{topic}").values())


def set_aside(database):
    return stored(database, rejects.latest_rejects, 1000)[::-1]


def tombstones(database):
    return stored(database, counters.read_counters)[counters.TOMBSTONES]


@contextmanager
def consuming(database, kafka, *topics, committer=None, topic_options=None, **options):
    options["topic"] = dict.fromkeys(topics, topic_options or {})
    client = QUICK_GROUP | options.pop("client", {})
    options = KafkaOptions(**{"bootstrap_servers": kafka.bootstrap, "topics": topics, "client": client, **options})
    consumer, stop = Consumer(committer or Committer(database), options), threading.Event()
    thread = threading.Thread(target=consumer.run, args=[stop], daemon=True)
    thread.start()
    try:
        yield consumer
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join(60)
    assert not thread.is_alive()


def consume(database, kafka, topic, to, **options):
    """Run a consumer until the topic's positions add up to `to`."""
    with consuming(database, kafka, topic, **options) as consumer:
        wait_until(lambda: offsets(database, topic) == to, 60, explain=lambda: consumer.problem)


def write_config(folder, kafka, *topics, name="betawatch.toml", **more):
    """A settings file for `betawatch serve` whose group notices a lost member quickly."""
    settings = {"bootstrap_servers": kafka.bootstrap, "topics": topics, "output_topic": f"{topics[0]}-results", **more}
    settings |= {f"client.{key}": value for key, value in QUICK_GROUP.items()}
    lines = [f"{key} = {json.dumps(value)}" for key, value in settings.items()]
    (folder / name).write_text("\n".join(["interval = 0.5", "[kafka]", *lines]))
    return folder / name


def published(kafka, topic, experiment="default"):
    """(right, total) for each model in the latest all-time result on the output topic of `write_config`."""
    results = [record for record in kafka.read(f"{topic}-results") if json.loads(record.key) == [experiment, "all"]]
    models = json.loads(results[-1].value)["models"] if results else {}
    totals = {name: (model["successes"], model["successes"] + model["failures"]) for name, model in models.items()}
    return {name: total for name, total in totals.items() if total[1]}
