import json
import sys
import threading
import uuid
from contextlib import closing

import pytest
from confluent_kafka.admin import ConfigResource

from storage.database.history import era_of
from storage.publishing.published import Publication, publish, unsent
from stream.outbox import send_results
from stream.sources.kafka.options import KafkaOptions
from stream.sources.kafka.output import Output, OutputError
from tests.kafka.rig import stored
from tests.servers import free_port, wait_until


@pytest.fixture
def output(kafka):
    with closing(Output(KafkaOptions(bootstrap_servers=kafka.bootstrap))) as opened:
        yield opened


@pytest.mark.parametrize(("compact", "policy"), [(True, "compact"), (False, "delete")])
def test_a_missing_topic_is_created_and_holds_the_records_in_order(kafka, output, compact, policy):
    topic, records = f"out-{uuid.uuid4().hex}", [(b"a", b"1"), (b"b", b"2"), (b"a", None)]
    output.send(topic, records, compact=compact)
    assert [(record.key, record.value) for record in kafka.read(topic)] == records
    admin = kafka.admin()
    (config,) = admin.describe_configs([ConfigResource("topic", topic)]).values()
    assert config.result(30)["cleanup.policy"].value == policy


def test_a_record_that_the_broker_refuses_is_an_error_and_the_next_one_is_sent(kafka, output):
    topic = kafka.create_topic(config={"max.message.bytes": "1000"})
    with pytest.raises(OutputError, match=f"{topic}.*TooLarge"):
        output.send(topic, [(b"big", b"x" * 5000)])
    output.send(topic, [(b"small", b"x")])
    assert [record.key for record in kafka.read(topic)] == [b"small"]


@pytest.mark.parametrize(("topic_limit", "client"), [(1000, {}), (10**6, {"max_request_size": 1000})])
def test_a_result_too_large_for_the_topic_goes_without_figures_and_holds_up_no_other(
    sqlite, kafka, caplog, topic_limit, client
):
    def result(name, models):
        document = {"experiment": name, "revision": 3, "models": dict.fromkeys(models, 1), "warnings": []}
        return Publication(name, "all", 3, b"", json.dumps(document).encode())

    small = [result(f"small-{number}", ["v1" * 100]) for number in range(8)]
    topic, large = kafka.create_topic(config={"max.message.bytes": str(topic_limit)}), result("large", range(5000))
    with sqlite.write() as transaction:
        publish(transaction, [large, *small], 0)
    with closing(Output(KafkaOptions(bootstrap_servers=kafka.bootstrap, client=client))) as output:
        send_results(sqlite, output, topic, stored(sqlite, era_of))
    latest = {json.loads(record.key)[0]: record.value for record in kafka.read(topic)}
    short = json.loads(latest.pop("large"))
    assert latest == {one.experiment: one.document for one in small}
    assert (short["revision"], short["models"], short["warnings"][0]["code"]) == (3, {}, "result_too_large")
    assert f"'large' for all is too large for topic {topic}" in caplog.text
    assert stored(sqlite, unsent, 10) == []


def test_the_msk_login_names_the_package_that_it_lacks(monkeypatch):
    monkeypatch.setitem(sys.modules, "botocore", None)
    client = {"security_protocol": "SASL_SSL", "sasl_mechanism": "AWS_MSK_IAM"}
    with pytest.raises(OutputError, match="needs the package botocore"):
        Output(KafkaOptions(bootstrap_servers=f"127.0.0.1:{free_port()}", client=client)).send("t", [(b"a", b"1")])


def test_an_absent_broker_is_an_error_that_leaves_no_thread_behind():
    before = set(threading.enumerate())
    servers = f"127.0.0.1:{free_port()}"
    output = Output(KafkaOptions(bootstrap_servers=servers, client={"bootstrap_timeout_ms": 300}))
    with pytest.raises(OutputError, match=f"{servers} cannot be reached"):
        output.send("results", [(b"a", b"1")])
    assert wait_until(lambda: set(threading.enumerate()) <= before)
