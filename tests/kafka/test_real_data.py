"""Public data sets through a real broker and `betawatch serve`."""

import csv
import gzip
import json
import random
import time

import pytest

from storage.database import Database
from tests.kafka.rig import counts, offsets, published, write_config
from tests.servers import wait_until


def rows(path):
    with gzip.open(path, "rt", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def mmlu(shared):
    """One message for each outcome, with no id, and the true counts."""
    outcomes = rows(shared / "data/paired/mmlu_pro.csv.gz")
    assert len(outcomes) == 48_108
    truth = json.loads((shared / "data/truth.json").read_text())["paired/mmlu_pro"]["models"]
    messages = [json.dumps({"model": row["model"], "correct": row["pred"] == row["answer"]}) for row in outcomes]
    return messages, {model: (count["right"], count["total"]) for model, count in truth.items()}


def test_the_published_result_has_the_true_counts(kafka, db_url, spawn, mmlu):
    (messages, truth), topic = mmlu, kafka.create_topic(partitions=4)
    kafka.produce(topic, messages)
    flags = ["--kafka", kafka.bootstrap, "--topic", topic, "--output-topic", f"{topic}-results", "--interval", "0.5"]
    service = spawn("serve", "--db", db_url, *flags)
    service.wait_until(lambda: published(kafka, topic) == truth)
    assert service.stop() == 0


@pytest.mark.parametrize("db_url", ["sqlite"], indirect=True)  # tests/faults does this on PostgreSQL
def test_the_counts_hold_without_ids_while_consumers_are_killed_join_and_leave(
    kafka, database, db_url, spawn, tmp_path, mmlu
):
    (messages, truth), topic, rng = mmlu, kafka.create_topic(partitions=4), random.Random(2)
    command = ["serve", "--db", db_url, "--config", write_config(tmp_path, kafka, topic)]
    services, share = [spawn(*command), spawn(*command)], len(messages) // 4
    for step, killed in enumerate([True, False, True, True]):
        services[step % 2].wait_ready()
        kafka.produce(topic, messages[step * share : (step + 1) * share])
        time.sleep(rng.random() * 0.2)
        assert services[step % 2].kill() if killed else services[step % 2].stop() == 0
        services[step % 2] = spawn(*command)
    services[0].wait_until(lambda: offsets(database, topic) == len(messages))
    assert counts(database) == truth
    services[0].wait_until(lambda: published(kafka, topic) == truth)


def test_shuffled_predictions_and_labels_on_two_topics_join_exactly(kafka, postgres_url, spawn, tmp_path, shared):
    rng, topics, sent = random.Random(3), [], []
    predictions, labels = (
        [row for row in rows(shared / f"data/drift/census_ma_{name}.csv.gz") if int(row["id"]) % 5 == 0]
        for name in ("predictions", "labels")
    )
    employed = {row["id"]: row["employed"] for row in labels}
    marks = [row["prediction"] == employed[row["id"]] for row in predictions if row["id"] in employed]
    assert len(marks) > 50_000
    for source, fields in [
        (predictions, lambda row: {"model": "model", "prediction": row["prediction"]}),
        (labels, lambda row: {"label": row["employed"]}),
    ]:
        messages = [json.dumps({"example_id": row["id"], **fields(row)}) for row in source]
        messages += rng.sample(messages, len(messages) // 10)
        rng.shuffle(messages)
        topics.append(kafka.create_topic(partitions=2))
        sent.append(messages)
    command = ["serve", "--db", postgres_url, "--config", write_config(tmp_path, kafka, *topics, group_id=topics[0])]
    services = [spawn(*command), spawn(*command)]
    wait_until(lambda: kafka.members(topics[0]) == [2, 2], 60)
    for topic, messages in zip(topics, sent, strict=True):
        kafka.produce(topic, messages)

    database = Database(postgres_url)
    services[0].wait_until(lambda: [offsets(database, topic) for topic in topics] == list(map(len, sent)), 240)
    assert counts(database) == {"model": (sum(marks), len(marks))}
    assert [service.stop() for service in services] == [0, 0]
    database.close()
