"""kafka-python's three clients, made from the user's settings and those that the guarantee rests on."""

import logging
import re
from importlib.util import find_spec
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import (
    KafkaConfigurationError,
    KafkaConnectionError,
    KafkaTimeoutError,
    NodeNotReadyError,
    RequestTimedOutError,
    SaslAuthenticationFailedError,
)

from stream.sources.kafka.client_settings import DEFAULTS, GUARANTEED
from stream.sources.kafka.internals import construct, take_fetches_whole
from stream.sources.kafka.options import KafkaOptions

_NOBODY_THERE = re.compile("refused|unreachable|no route|resol", re.IGNORECASE)


class _NeverConnected(KafkaConnectionError):  # type: ignore[misc]
    """No bootstrap server let us in. Only then can the settings be at fault."""


class _ConnectionFailure(logging.Filter):
    """Keeps why a connection failed, such as a bad certificate. kafka-python only logs that, once for each try."""

    cause: object = None

    def filter(self, record: logging.LogRecord) -> bool:
        failed = str(record.msg).startswith("Bootstrap connection to")
        cause = record.args[1] if failed and isinstance(record.args, tuple) else None
        # The last try is often cut short by the deadline, and a refused login often shows only as a hang-up.
        if self.cause is None or isinstance(cause, SaslAuthenticationFailedError):
            self.cause = cause
        return False


_connection_failure = _ConnectionFailure()
logging.getLogger("kafka.net.manager").addFilter(_connection_failure)
logging.getLogger("kafka.net.manager").setLevel(logging.WARNING)


def open_consumer(options: KafkaOptions, group_id: str) -> Any:
    """Its `poll` gives each partition's `Fetch` in place of its records."""
    consumer = _open(KafkaConsumer, options, group_id=group_id)
    take_fetches_whole(consumer)
    return consumer


def open_admin(options: KafkaOptions) -> Any:
    # These requests are small and made between batches: a long wait would only delay the report of an outage.
    return _open(KafkaAdminClient, options, request_timeout_ms=5_000)


def open_producer(options: KafkaOptions) -> Any:
    return _open(KafkaProducer, options)


def _open(kind: Any, options: KafkaOptions, **own: object) -> Any:
    settings = {**DEFAULTS, **own, **options.client, **GUARANTEED, "bootstrap_servers": options.bootstrap_servers}
    if settings.get("sasl_mechanism") == "AWS_MSK_IAM" and not find_spec("botocore"):
        raise KafkaConfigurationError("the login AWS_MSK_IAM needs the package botocore: install it")
    _connection_failure.cause = None
    try:
        return construct(kind, {key: settings[key] for key in settings.keys() & kind.DEFAULT_CONFIG})
    except KafkaTimeoutError:
        cause = _connection_failure.cause
        refused = isinstance(cause, SaslAuthenticationFailedError)
        raise (SaslAuthenticationFailedError if refused else _NeverConnected)(cause or "no answer") from None


def explain(error: Exception, options: KafkaOptions) -> str:
    """One line for the log and /readyz."""
    where = f"Kafka at {options.bootstrap_servers}"
    if isinstance(error, SaslAuthenticationFailedError):
        return f"{where} refused the login: check the sasl_* settings in [kafka.client]"
    if isinstance(error, NodeNotReadyError | RequestTimedOutError | KafkaTimeoutError):
        return f"{where} does not answer"
    name = type(error).__name__
    # The text of a broker's error can repeat the whole request.
    detail = " ".join(str(error).replace(f"{KafkaConnectionError.__name__}: ", "").split())[:300]
    if isinstance(error, _NeverConnected):
        detail = detail.replace(f"{name}: ", "")
        # A broker that expects TLS or a login, or neither, accepts the connection first.
        advice = "that a broker runs there" if _NOBODY_THERE.search(detail) else "the TLS and SASL settings"
        return f"{where} cannot be reached ({detail}): check the address, and {advice}"
    if isinstance(error, KafkaConnectionError):
        return f"a broker of {where} went away ({detail})"
    return f"{where} failed: {detail if name in detail else f'{name}: {detail}'}"
