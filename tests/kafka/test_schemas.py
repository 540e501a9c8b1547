"""Schema Registry framing, as written by confluent-kafka's own serializers."""

import base64
import json
import uuid
from contextlib import closing
from datetime import UTC, datetime

import pytest
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient, header_schema_id_serializer
from confluent_kafka.schema_registry.avro import AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONSerializer
from confluent_kafka.serialization import MessageField, SerializationContext

from storage.ingestion.positions import read_lag
from tests.kafka.registry import MockRegistry
from tests.kafka.rig import consume, consuming, counts, offsets, outcome, set_aside, stored
from tests.servers import free_port, wait_until

NULLABLE = {"model": "string", "correct": "boolean", "example_id": "long", "prediction": "string", "label": "string"}
AVRO = {
    "type": "record",
    "name": "Event",
    "fields": [
        *({"name": name, "type": ["null", kind], "default": None} for name, kind in NULLABLE.items()),
        {"name": "timestamp", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}], "default": None},
    ],
}
EVENTS = [
    {"model": "a", "correct": True},
    {"model": "a", "correct": False},
    {"model": "b", "example_id": 7, "prediction": "cat"},
    {"example_id": 7, "label": "cat"},
]
COUNTS = {"a": (1, 2), "b": (1, 1)}
NAMING = {"subject.name.strategy": lambda context, _record: f"{context.topic}-{context.field}"}


@pytest.fixture
def registry():
    with closing(MockRegistry()) as server:
        yield server


def serialized(registry, values, schema=AVRO, *, kind="avro", header=False, field=MessageField.VALUE):
    client = SchemaRegistryClient({"url": registry.url})
    conf = NAMING | ({"schema.id.serializer": header_schema_id_serializer} if header else {})
    if kind == "avro":
        serializer = AvroSerializer(client, schema if isinstance(schema, Schema) else json.dumps(schema), conf=conf)
    else:
        serializer = JSONSerializer(json.dumps({"title": "Event", "type": "object"}), client, conf=conf)
    contexts = [SerializationContext("events", field, []) for _ in values]
    return [
        {"value": serializer(value, context), "headers": context.headers}
        for value, context in zip(values, contexts, strict=True)
    ]


@pytest.mark.parametrize("kind", ["avro", "json"])
@pytest.mark.parametrize("form", ["id", "guid", "header"])
def test_each_framing_is_read(sqlite, kafka, registry, kind, form):
    topic, messages = kafka.create_topic(), serialized(registry, EVENTS, kind=kind, header=form == "header")
    assert [name for name, _ in messages[0]["headers"]] == ["__value_schema_id"] * (form == "header")
    if form == "guid":  # the Python serializers put this form only in a header
        prefix = b"\x01" + uuid.UUID(registry.schemas[0]["guid"]).bytes
        messages = [prefix + message["value"][5:] for message in messages]
    kafka.produce(topic, messages)
    consume(sqlite, kafka, topic, 4, schema_registry={"url": registry.url})
    assert (counts(sqlite), set_aside(sqlite)) == (COUNTS, [])
    assert len(registry.authorizations) == 1  # the schema is fetched once


def test_without_a_registry_framed_json_is_read_and_avro_is_rejected_naming_the_setting(sqlite, kafka, registry):
    topic, (avro,) = kafka.create_topic(), serialized(registry, EVENTS[:1])
    kafka.produce(topic, [b"\x00\x00\x00\x00\x07" + outcome(), avro])
    consume(sqlite, kafka, topic, 2)
    assert counts(sqlite) == {"a": (1, 1)}
    (reject,) = set_aside(sqlite)
    assert "Avro" in reject.reason and "kafka.schema_registry.url" in reject.reason
    assert reject.payload == avro["value"]


def test_avro_references_logical_types_and_keys_work_through_a_mapping(sqlite, kafka, registry):
    registry.register("inner", {"schema": json.dumps(AVRO)})
    outer = {"type": "record", "name": "Envelope", "fields": [{"name": "event", "type": "Event"}]}
    schema = Schema(json.dumps(outer), "AVRO", [SchemaReference("Event", "inner", 1)])
    times = [datetime(2026, 1, day, tzinfo=UTC) for day in (2, 1)]
    values = [{"event": {"correct": index == 0, "timestamp": time}} for index, time in enumerate(times)]
    (key,) = serialized(registry, ["v1"], "string", field=MessageField.KEY)
    topic = kafka.create_topic()
    kafka.produce(topic, [message | {"key": key["value"]} for message in serialized(registry, values, schema)])
    fields = {"model": "$key", "example_id": "$key", "correct": "event.correct", "timestamp": "event.timestamp"}
    consume(sqlite, kafka, topic, 2, schema_registry={"url": registry.url}, topic_options={"fields": fields})
    assert counts(sqlite) == {"v1": (1, 1)}  # the later timestamp wins, though it arrived first


def test_records_that_fit_no_schema_are_set_aside_with_the_cause(sqlite, kafka, registry):
    topic, good = kafka.create_topic(), serialized(registry, EVENTS[:1])[0]["value"]
    registry.register("proto", {"schemaType": "PROTOBUF", "schema": 'syntax = "proto3";'})
    registry.register("broken", {"schema": '{"type": "nonsense"}'})
    bad = {
        good[:7]: "not Avro of schema 1",
        good + b"\x00": "left over",
        b"\x00\x00\x00\x00\x02\x00": "PROTOBUF",
        b"\x00\x00\x00\x00\x03\x00": "not valid Avro",
        b"\x00\x00\x00\x00\x63\x00": "no schema 99",
        b"\x00\xff\xff\xff\xff\x00": "no schema 4294967295",
        b"\x01 junk that looks like a GUID": "has no schema 206a756e-",
        b"\x00\x01": "not valid JSON",
        b"": "empty",
    }
    kafka.produce(topic, [*bad, good])
    consume(sqlite, kafka, topic, len(bad) + 1, schema_registry={"url": registry.url})
    assert counts(sqlite) == {"a": (1, 1)}
    assert [reject.payload for reject in set_aside(sqlite)] == list(bad)
    assert all(bad[reject.payload] in reject.reason for reject in set_aside(sqlite))


@pytest.mark.parametrize("status", [503, 401, 404])
def test_a_failing_registry_pauses_its_partitions_and_rejects_nothing(sqlite, kafka, registry, status):
    framed, plain = kafka.create_topic(), kafka.create_topic()
    kafka.produce(framed, serialized(registry, EVENTS))
    kafka.produce(plain, [outcome("c")])
    registry.failing, login = status, {"url": registry.url, "username": "me", "password": "hunter2"}
    with consuming(sqlite, kafka, framed, plain, schema_registry=login) as consumer:
        wait_until(lambda: {lag.topic: lag.lag for lag in stored(sqlite, read_lag)} == {framed: 4, plain: 0})
        wait_until(lambda: f"registry answered {status}" in str(consumer.problem))
        assert counts(sqlite) == {"c": (1, 1)}
        registry.failing = None
        wait_until(lambda: offsets(sqlite, framed) == 4 and consumer.problem is None)
    assert (counts(sqlite), set_aside(sqlite)) == (COUNTS | {"c": (1, 1)}, [])
    assert set(registry.authorizations) == {f"Basic {base64.b64encode(b'me:hunter2').decode()}"}


def test_an_absent_registry_is_reported_without_its_password(sqlite, kafka, registry, caplog):
    topic = kafka.create_topic()
    kafka.produce(topic, serialized(registry, EVENTS))
    with consuming(sqlite, kafka, topic, schema_registry={"url": f"http://me:hunter2@127.0.0.1:{free_port()}"}) as one:
        wait_until(lambda: "registry cannot be reached" in str(one.problem))
    assert "registry cannot be reached" in caplog.text and "hunter2" not in caplog.text
    assert (offsets(sqlite, topic), set_aside(sqlite)) == (0, [])
