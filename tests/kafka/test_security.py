"""SASL/SCRAM over TLS, against a broker of its own with a certificate made for the test."""

import logging
import subprocess
from contextlib import closing

import pytest
from confluent_kafka.admin import ScramCredentialInfo, ScramMechanism, UserScramCredentialUpsertion

from stream.sources.kafka.options import KafkaOptions
from stream.sources.kafka.output import Output
from tests.kafka.rig import consume, consuming, counts, outcome
from tests.servers import KafkaServer, wait_until

PASSWORD = "correct-horse-battery"


@pytest.fixture(scope="module")
def secured(running, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tls")
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 2 -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(["openssl", *request.split(), *names], cwd=folder, check=True, capture_output=True)
    with running(KafkaServer(keystore=(folder / "key.pem").read_text() + (folder / "cert.pem").read_text())) as broker:
        admin, mechanism = broker.admin(), ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        user = UserScramCredentialUpsertion("betawatch", mechanism, PASSWORD.encode())
        admin.alter_user_scram_credentials([user])["betawatch"].result(60)
        client = {
            "security_protocol": "SASL_SSL",
            "ssl_cafile": str(folder / "cert.pem"),
            "sasl_mechanism": "SCRAM-SHA-512",
            "sasl_plain_username": "betawatch",
            "sasl_plain_password": PASSWORD,
        }
        yield broker, client


def test_records_are_written_and_read_with_scram_over_tls_and_no_log_holds_the_password(secured, sqlite, caplog):
    (broker, client), _ = secured, caplog.set_level(logging.DEBUG)
    topic, options = broker.create_topic(), {"bootstrap_servers": broker.secure_bootstrap, "client": client}
    with closing(Output(KafkaOptions(**options))) as output:
        output.send(topic, [(b"1", outcome()), (b"2", outcome(correct=False))])
    consume(sqlite, broker, topic, 2, **options)
    assert counts(sqlite) == {"a": (1, 2)}
    assert "sasl_plain_password" in caplog.text and PASSWORD not in caplog.text


def test_a_wrong_password_is_reported_and_not_shown(secured, sqlite, caplog):
    broker, client = secured
    wrong = client | {"sasl_plain_password": "hunter2"}
    with consuming(sqlite, broker, "t", bootstrap_servers=broker.secure_bootstrap, client=wrong) as consumer:
        wait_until(lambda: "refused the login" in consumer.problem, explain=lambda: consumer.problem)
    assert "hunter2" not in caplog.text


def test_an_untrusted_certificate_is_named_as_the_cause(secured, sqlite):
    broker, client = secured
    untrusting = {key: value for key, value in client.items() if key != "ssl_cafile"} | {"bootstrap_timeout_ms": 1000}
    with consuming(sqlite, broker, "t", bootstrap_servers=broker.secure_bootstrap, client=untrusting) as consumer:
        assert wait_until(lambda: "certificate verify failed" in consumer.problem, explain=lambda: consumer.problem)
