"""The broker restarts, or its topics change under the service."""

import json
import signal
from contextlib import closing
from operator import gt

from storage.database import Database
from storage.ingestion.positions import read_gaps, read_positions
from tests.faults.stack import ROUNDS, SOAK, wait_not_ready
from tests.kafka.rig import consume, counts, outcome, stored
from tests.servers import KafkaCluster, KafkaServer, wait_until


def test_the_broker_restarted_under_load_and_having_lost_the_end_of_a_log(stack_on, postgres_url, running, tmp_path):
    with running(KafkaServer(local=True)) as kafka, closing(Database(str(tmp_path / "quiet.db"))) as sqlite:
        # This topic's consumer is away until the log has grown past its position again.
        quiet = kafka.create_topic()
        kafka.produce(quiet, [outcome("kept")] * 50)
        kept = kafka.log_size(quiet)
        kafka.produce(quiet, [outcome("lost")] * 100)
        consume(sqlite, kafka, quiet, 150)

        stack = stack_on(kafka, postgres_url)
        service = stack.serve()
        with stack.traffic:
            for round_ in range(ROUNDS):
                stack.progress()
                kafka.stop(crash=round_ % 2 == 0)
                wait_not_ready(service, "Kafka")
                kafka.cut_log(quiet, kept)
                kafka.start()
                service.wait_ready(120)
        stack.check()

        kafka.produce(quiet, [outcome("new")] * 150)
        consume(sqlite, kafka, quiet, 200)
        assert counts(sqlite) == {"kept": (50, 50), "lost": (100, 100), "new": (150, 150)}
        assert [gap.message.split(": ")[1] for gap in stored(sqlite, read_gaps)] == [
            "the broker lost offsets 50 to 149 after they were counted"
        ]


# Three brokers take too long to start for every run, and a skip would fail in CI.
if SOAK:

    def test_the_leader_and_the_coordinator_killed_among_three_brokers(stack_on, postgres_url, running):
        with running(KafkaCluster()) as kafka:
            stack = stack_on(kafka, postgres_url)
            services = [stack.serve(), stack.serve("consumer")]
            with stack.traffic:
                wait_until(lambda: stack.members() == [2, 2], 120)
                for find in [kafka.leader, kafka.coordinator] * 3:
                    wait_until(kafka.is_in_sync, 120, interval=1)
                    (broker := find(stack.topic)).stop(crash=True)
                    # Every partition is read, and results go out, while that broker is still dead.
                    wait_until(lambda: len(kafka.partitions(stack.topic)) == 4, 60)
                    for _ in range(2):
                        before = _positions(stack)
                        wait_until(lambda before=before: all(map(gt, _positions(stack), before)), 120)
                    services[0].wait_ready(120)
                    broker.start()
            stack.check()
            print(*(line for one in services for line in one.log.splitlines() if "WARNING" in line), sep="\n")
            assert not any("TLS" in service.log for service in services)


def _positions(stack):
    return [row.position for _, row in sorted(stored(stack.database, read_positions, f"kafka:{stack.topic}").items())]


def test_partitions_added_under_load_are_read_from_their_beginning(stack):
    stack.serve()
    stack.serve("consumer")
    with stack.traffic:
        wait_until(lambda: stack.members() == [2, 2], 60)
        for total in range(6, 6 + 2 * ROUNDS, 2):
            stack.progress()
            stack.kafka.add_partitions(stack.topic, total)
            stack.traffic.spread_over(total)
            wait_until(lambda total=total: stack.members() == [total // 2] * 2, 60)
        stack.progress()
    assert len({record.partition for record in stack.kafka.read(stack.topic)}) == total
    stack.check()


def test_a_recreated_topic_is_read_from_its_beginning(stack):
    service = stack.serve()
    for _ in range(ROUNDS):
        with stack.traffic:
            stack.progress()
        stack.catch_up()  # what is deleted unread is lost, and nobody could say how much
        stack.kafka.delete_topic(stack.topic)
        wait_not_ready(service, "does not exist")
        stack.kafka.create_topic(stack.topic, partitions=4)
        service.wait_ready()
    with stack.traffic:
        stack.progress()
    stack.check(gaps=ROUNDS)


def test_records_lost_to_retention_are_recorded_and_alerted_and_reading_resumes(stack):
    service, kafka, topic = stack.serve(), stack.kafka, stack.topic
    for _ in range(ROUNDS):
        with stack.traffic:
            stack.progress()
        stack.catch_up()
        service.send_signal(signal.SIGSTOP)
        # The fetch that was already on its way may take a first batch. Once that is answered, nothing more is fetched.
        first = stack.traffic.take(1)
        kafka.produce(topic, [{"value": json.dumps(first[0]), "partition": 0}])
        stack.traffic.sent += first
        kafka.produce(topic, [{"value": json.dumps(event), "partition": 1} for event in stack.traffic.take(500)])
        kafka.delete_records(topic, -1, partition=1)
        with stack.traffic:
            service.send_signal(signal.SIGCONT)
            stack.progress()
    stack.catch_up()
    assert [(gap.partition, gap.lost) for gap in stored(stack.database, read_gaps)] == [(1, 500)] * ROUNDS
    service.wait_until(lambda: any(alert["kind"] == "data_gap" for alert in service.get("/v1/alerts").json()["alerts"]))
    stack.check(gaps=ROUNDS)


def test_aborted_producer_transactions_never_count(stack):
    stack.serve()
    producer, committed = stack.kafka.producer(transactional_id=stack.topic), []
    producer.init_transactions(60)
    with stack.traffic:
        stack.progress()
        for commits in stack.rng.sample([True, False] * 5 * ROUNDS, 10 * ROUNDS):
            events = [{"experiment": "plain", "model": "v1", "correct": commits}] * stack.rng.randrange(1, 500)
            producer.begin_transaction()
            for index, event in enumerate(events):
                producer.produce(stack.topic, json.dumps(event), partition=index % 4)
            producer.flush(60)
            (producer.commit_transaction if commits else producer.abort_transaction)(60)
            committed += events * commits
    stack.traffic.sent += committed
    stack.check()
