import subprocess
import sys

import pytest
from pydantic import ValidationError

from stream.sources.kafka.options import KafkaOptions


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"client": {"enable_auto_commit": True}}, "enable_auto_commit cannot be set"),
        ({"client": {"auto_offset_reset": "earliest"}}, "auto_offset_reset cannot be set"),
        ({"client": {"isolation_level": "read_uncommitted"}}, "isolation_level cannot be set"),
        ({"client": {"acks": 0}}, "acks cannot be set"),
        ({"client": {"group_id": "g"}}, r"group_id belongs under \[kafka\]"),
        ({"client": {"ssl_context": "x"}}, "ssl_context takes a Python object"),
        ({"client": {"security.protocol": "SSL"}}, "did you mean security_protocol"),
        ({"client": {"session_timeout_ms": "soon"}}, "session_timeout_ms must be a whole number"),
        ({"topics": ["two words"]}, "not a Kafka topic name"),
        ({"topics": ["a"], "output_topic": "a"}, "both read and written"),
        ({"bootstrap_servers": "kafka://host:9092"}, "HOST:PORT"),
        ({"topic": {"t": {"fields": {"modle": "m"}}}}, "modle"),
        ({"topic": {"t": {"fields": {"model": "a..b"}}}}, "names no field"),
        ({"topic": {"t": {"fields": {"model": "m"}, "fixed": {"model": "v1"}}}}, "model is in both"),
        ({"topic": {"t": {"fixed": {"example_id": "1"}}}}, "example_id cannot be fixed"),
        ({"schema_registry": {"url": "registry:8081"}}, "http://"),
    ],
)
def test_a_bad_setting_is_refused_by_name(settings, message):
    with pytest.raises(ValidationError, match=message):
        KafkaOptions(**settings)


def test_client_settings_from_the_environment_get_their_types():
    given = {"session_timeout_ms": "6000", "ssl_check_hostname": "False", "sasl_plain_password": 1234}
    expected = {"session_timeout_ms": 6000, "ssl_check_hostname": False, "sasl_plain_password": "1234"}
    assert KafkaOptions(client=given).client == expected


def test_no_secret_shows_in_a_repr_or_an_error():
    client, registry = {"sasl_plain_password": "hunter2"}, {"url": "https://me:hunter2@registry", "token": "hunter2"}
    options = KafkaOptions(client=client, schema_registry=registry)
    assert "hunter2" not in f"{options!r} {options} {options.client} {options.model_dump()}"
    for bad in ({"client": {**client, "typo": "hunter2"}}, {"bootstrap_servers": "me:hunter2@host:9092"}):
        with pytest.raises(ValidationError) as error:
            KafkaOptions(**bad)
        assert "hunter2" not in str(error.value)


def test_the_settings_load_without_the_kafka_client():
    code = "import sys, stream.sources.kafka.options as o; o.KafkaOptions(client={}); print('kafka' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
