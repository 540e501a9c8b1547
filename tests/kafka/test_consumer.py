"""The consumer against a real broker."""

import sqlite3
import threading
import time
import uuid
from contextlib import closing

import pytest
from confluent_kafka import ConsumerGroupTopicPartitions
from kafka import KafkaProducer

from storage.errors import Fenced, Refused, Unavailable
from storage.ingestion.positions import read_gaps, read_lag
from stream.commit import Committer
from tests.kafka.rig import consume, consuming, counts, offsets, outcome, set_aside, stored, tombstones
from tests.rig import Rig
from tests.servers import free_port, wait_until


def test_a_bad_byte_is_set_aside_and_a_tombstone_skipped_between_good_records(database, kafka):
    topic = kafka.create_topic()
    kafka.produce(topic, [outcome(), b"\xff", None, outcome(correct=False)])
    consume(database, kafka, topic, 4)
    assert counts(database) == {"a": (1, 2)}
    assert tombstones(database) == 1
    (reject,) = set_aside(database)
    assert (reject.payload, reject.origin) == (b"\xff", f"{topic}[0] offset 1")
    assert "UTF-8" in reject.reason


def test_a_message_may_hold_one_event_an_array_or_lines(sqlite, kafka):
    topic = kafka.create_topic(partitions=2)
    array, lines = b"[%s, %s]" % (outcome(), outcome("b")), b"\n".join([outcome(), b"{broken", outcome("b", False)])
    kafka.produce(topic, [outcome(), array, lines, b'{"model": "b", "successes": 5, "failures": 2}'])
    consume(sqlite, kafka, topic, 4)
    assert counts(sqlite) == {"a": (3, 3), "b": (6, 9)}
    assert [reject.payload for reject in set_aside(sqlite)] == [b"{broken"]


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_every_compression_codec_is_read(sqlite, kafka, codec):
    topic = kafka.create_topic(config={"compression.type": codec})
    kafka.produce(topic, [outcome(correct=index % 4 > 0) for index in range(400)], compression_type=codec)
    consume(sqlite, kafka, topic, 400)
    assert counts(sqlite) == {"a": (300, 400)}


def test_a_fetch_that_unpacks_to_many_megabytes_is_committed_in_pieces(sqlite, kafka):
    topic, commits = kafka.create_topic(), []
    kafka.produce(topic, [outcome(note="x" * 500_000)] * 50, compression_type="zstd")
    consume(sqlite, kafka, topic, 50, committer=Committer(sqlite, on_commit=commits.append))
    assert counts(sqlite) == {"a": (50, 50)}
    assert len(commits) >= 3


def test_the_database_decides_where_reading_resumes_whatever_the_group(database, kafka):
    topic = kafka.create_topic(partitions=3)
    for total, group in [(10, None), (20, None), (30, f"{topic}-other")]:
        kafka.produce(topic, [outcome()] * 10)
        consume(database, kafka, topic, total, group_id=group)
        assert counts(database) == {"a": (total, total)}


def test_an_old_owner_cannot_commit_what_a_new_owner_has_counted(database, kafka):
    topic = kafka.create_topic()
    kafka.produce(topic, [outcome()] * 3)
    holding, released, refusals = threading.Event(), threading.Event(), []

    class Stalled(Committer):
        def commit(self, *arguments, **options):
            holding.set()
            released.wait(60)
            try:
                return super().commit(*arguments, **options)
            except Fenced as refusal:
                refusals.append(refusal)
                raise

    with consuming(database, kafka, topic, committer=Stalled(database), group_id=f"{topic}-old"):
        assert holding.wait(60)
        consume(database, kafka, topic, 3)
        released.set()
        wait_until(lambda: refusals)
        assert counts(database) == {"a": (3, 3)}
        kafka.produce(topic, [outcome()])
        wait_until(lambda: offsets(database, topic) == 4)
    assert counts(database) == {"a": (4, 4)}


@pytest.mark.parametrize("went_through", [True, False])
def test_after_an_uncertain_commit_the_position_is_read_again(sqlite, kafka, went_through):
    topic, failures = kafka.create_topic(), [Unavailable("the connection was lost")]

    class Uncertain(Committer):
        def commit(self, *arguments, **options):
            receipt = super().commit(*arguments, **options) if went_through or not failures else None
            if failures:
                raise failures.pop()
            return receipt

    kafka.produce(topic, [outcome()] * 3)
    with consuming(sqlite, kafka, topic, committer=Uncertain(sqlite)) as consumer:
        wait_until(lambda: consumer.problem == "the connection was lost")
        kafka.produce(topic, [outcome()])
        wait_until(lambda: offsets(sqlite, topic) == 4 and consumer.problem is None)
    assert counts(sqlite) == {"a": (4, 4)}


@pytest.mark.parametrize("new_records", [3, 150])
def test_a_recreated_topic_is_read_whole_with_a_warning(sqlite, kafka, new_records):
    topic = kafka.create_topic()
    kafka.produce(topic, [outcome("old")] * 100)
    consume(sqlite, kafka, topic, 100)
    kafka.delete_topic(topic)
    kafka.produce(kafka.create_topic(topic), [outcome("new")] * new_records)
    consume(sqlite, kafka, topic, 100 + new_records)
    assert counts(sqlite) == {"old": (100, 100), "new": (new_records, new_records)}
    (gap,) = stored(sqlite, read_gaps)
    assert "recreated" in gap.message
    rig = Rig(sqlite)
    rig.now = gap.created
    assert "recreated" in rig.warnings()["data_gap"]


def test_a_topic_recreated_unseen_between_two_polls_loses_and_repeats_nothing(sqlite, kafka):
    topic, swapped = kafka.create_topic(), []

    def swap(_seconds):
        if not swapped:
            kafka.delete_topic(topic)
            kafka.produce(kafka.create_topic(topic), [outcome("new")] * 150)
            swapped.append(True)

    kafka.produce(topic, [outcome("old")] * 100, linger_ms=1000)
    consume(sqlite, kafka, topic, 250, committer=Committer(sqlite, on_commit=swap))
    assert counts(sqlite) == {"old": (100, 100), "new": (150, 150)}


def test_records_deleted_before_they_were_read_are_recorded_as_a_gap(database, kafka):
    topic = kafka.create_topic()
    kafka.produce(topic, [outcome()] * 10)
    kafka.delete_records(topic, 2)
    consume(database, kafka, topic, 10)
    assert stored(database, read_gaps) == []  # what went before the first read was never ours
    kafka.produce(topic, [outcome()] * 20)
    kafka.delete_records(topic, 25)
    consume(database, kafka, topic, 30)
    assert counts(database) == {"a": (13, 13)}
    assert [(gap.topic, gap.partition, gap.lost) for gap in stored(database, read_gaps)] == [(topic, 0, 15)]


def test_a_position_past_the_end_of_a_shortened_log_moves_back_with_a_gap(sqlite, kafka):
    topic = kafka.create_topic()
    kafka.produce(topic, [outcome()] * 10)
    consume(sqlite, kafka, topic, 10)
    with sqlite.write() as transaction:  # as if the broker had lost five counted records in a power cut
        transaction.exec_driver_sql("UPDATE positions SET position = 15")
    with consuming(sqlite, kafka, topic):
        (gap,) = wait_until(lambda: stored(sqlite, read_gaps))
        kafka.produce(topic, [outcome()] * 2)
        wait_until(lambda: offsets(sqlite, topic) == 12)
    assert "lost offsets 10 to 14" in gap.message
    assert counts(sqlite) == {"a": (12, 12)}


def test_an_epoch_that_the_broker_does_not_know_is_a_gap_and_reading_goes_on(sqlite, kafka):
    topic = kafka.create_topic()
    kafka.produce(topic, [outcome()] * 10)
    consume(sqlite, kafka, topic, 10)
    with sqlite.write() as transaction:  # as if the cluster had been restored from an old backup
        transaction.exec_driver_sql("""UPDATE positions SET detail = '{"leader_epoch": 7}'""")
    kafka.produce(topic, [outcome()] * 2)
    consume(sqlite, kafka, topic, 12)
    assert ["leader epoch 7" in gap.message for gap in stored(sqlite, read_gaps)] == [True]


def test_lag_reaches_zero_past_transaction_markers_and_is_shared_with_kafka(sqlite, kafka):
    topic = kafka.create_topic()
    producer = kafka.producer(transactional_id=topic)
    producer.init_transactions(60)
    for model, end in [("kept", producer.commit_transaction), ("aborted", producer.abort_transaction)]:
        producer.begin_transaction()
        producer.produce(topic, outcome(model))
        producer.flush(60)
        end(60)

    def group_offsets():
        admin = kafka.admin()
        found = admin.list_consumer_group_offsets([ConsumerGroupTopicPartitions(topic)])[topic].result(30)
        return [partition.offset for partition in found.topic_partitions]

    with consuming(sqlite, kafka, topic, group_id=topic):
        wait_until(lambda: [(lag.position, lag.lag) for lag in stored(sqlite, read_lag)] == [(4, 0)])
        wait_until(lambda: group_offsets() == [4])
    assert counts(sqlite) == {"kept": (1, 1)}


def test_a_missing_topic_is_named_while_the_others_are_read_and_then_picked_up(sqlite, kafka):
    present, missing = kafka.create_topic(), f"late-{uuid.uuid4().hex}"
    kafka.produce(present, [outcome()])
    with consuming(sqlite, kafka, present, missing) as consumer:
        wait_until(lambda: counts(sqlite) == {"a": (1, 1)})
        assert f"topic {missing} does not exist" in consumer.problem
        kafka.produce(kafka.create_topic(missing), [outcome("b")])
        wait_until(lambda: counts(sqlite) == {"a": (1, 1), "b": (1, 1)} and consumer.problem is None)


def test_an_absent_broker_is_reported_and_waited_for(sqlite, kafka):
    servers = f"127.0.0.1:{free_port()}"
    with consuming(sqlite, kafka, "t", bootstrap_servers=servers, client={"bootstrap_timeout_ms": 200}) as consumer:
        wait_until(lambda: f"Kafka at {servers} cannot be reached" in consumer.problem)
        assert "TLS" not in consumer.problem


def test_an_event_without_a_timestamp_takes_the_records_unless_that_is_far_ahead(sqlite, kafka):
    topic, started = kafka.create_topic(config={"message.timestamp.after.max.ms": str(2**62)}), time.time()
    kafka.produce(topic, [{"value": b"junk", "timestamp": stamp} for stamp in (1_600_000_000_500, 2**45)])
    consume(sqlite, kafka, topic, 2)
    past, ahead = set_aside(sqlite)
    assert past.default_time == 1_600_000_000.5
    assert started <= ahead.default_time <= time.time()


def test_header_names_that_are_not_utf8_or_hold_a_nul_stop_nothing(database, kafka):
    class Latin1(str):
        def encode(self, *_):
            return str.encode(self, "latin-1")

    topic = kafka.create_topic()
    with closing(KafkaProducer(bootstrap_servers=kafka.bootstrap, linger_ms=100)) as producer:
        for name in ("before", Latin1("clé"), "after"):
            producer.send(topic, outcome(), headers=[(name, b"1")])
        producer.send(topic, b"junk", key=b"\0\xff", headers=[("\0", b"\0"), (Latin1("é"), b"")])
    consume(database, kafka, topic, 4)
    assert counts(database) == {"a": (3, 3)}
    assert [reject.payload for reject in set_aside(database)] == [b"junk"]


@pytest.mark.parametrize("failure", [MemoryError(), Refused("too much")])
def test_a_batch_that_fails_is_made_smaller_and_a_record_that_fails_alone_is_set_aside(sqlite, kafka, failure):
    class Cramped(Committer):
        def commit(self, fill, **options):
            def fill_or_fail(batch):
                fill(batch)
                if batch.accepted > 20 or any(kind.model == "poison" for kind in batch.columns().kinds.values):
                    raise failure

            return super().commit(fill_or_fail, **options)

    topic = kafka.create_topic(partitions=2)
    kafka.produce(topic, [outcome()] * 100 + [outcome("poison")] + [outcome(correct=False)] * 50)
    consume(sqlite, kafka, topic, 151, committer=Cramped(sqlite))
    assert counts(sqlite) == {"a": (100, 150)}
    (reject,) = set_aside(sqlite)
    assert (reject.origin, reject.payload) == (f"{topic}[0] offset 50", outcome("poison"))
    assert type(failure).__name__ in reject.reason


def test_a_member_that_works_through_a_long_fetch_keeps_its_place_and_counts_each_record_once(sqlite, kafka):
    topic = kafka.create_topic(partitions=2)
    kafka.produce(topic, [outcome()] * 60)
    slow, client = Committer(sqlite, on_commit=lambda _: time.sleep(0.2)), {"max_poll_records": 3}
    with consuming(sqlite, kafka, topic, committer=slow, client=client):
        wait_until(lambda: offsets(sqlite, topic))
        with consuming(sqlite, kafka, topic, committer=slow, client=client):
            wait_until(lambda: offsets(sqlite, topic) == 60, 60)
    assert counts(sqlite) == {"a": (60, 60)}


def test_a_quiet_topic_is_read_again_after_the_database_went_back(sqlite, kafka, caplog):
    topic = kafka.create_topic()
    with consuming(sqlite, kafka, topic), closing(sqlite3.connect(":memory:")) as backup:
        kafka.produce(topic, [outcome()] * 3)
        wait_until(lambda: offsets(sqlite, topic) == 3)
        with closing(sqlite3.connect(sqlite.path, timeout=30)) as live:
            live.backup(backup)
            kafka.produce(topic, [outcome(correct=False)] * 2)
            wait_until(lambda: [lag.position for lag in stored(sqlite, read_lag)] == [5])
            backup.backup(live)
        wait_until(lambda: counts(sqlite) == {"a": (3, 5)})
    assert "went back from 5 to 3" in caplog.text


def test_the_holes_that_compaction_leaves_are_no_gap(sqlite, kafka):
    topic = kafka.create_topic(config={"cleanup.policy": "compact", "segment.ms": "50"})
    kafka.produce(topic, [{"value": outcome(), "key": "kept"}, {"value": outcome("replaced"), "key": "k"}])

    def compacted():
        kafka.produce(topic, [{"value": outcome(), "key": "k"}])
        return all(record.value == outcome() for record in kafka.read(topic))

    wait_until(compacted, 60)
    consume(sqlite, kafka, topic, kafka.read(topic)[-1].offset + 1)
    assert (list(counts(sqlite)), stored(sqlite, read_gaps)) == (["a"], [])
