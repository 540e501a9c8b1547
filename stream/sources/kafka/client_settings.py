"""The settings of kafka-python's clients: our defaults, those that the guarantee rests on, and the user's own."""

import difflib
from typing import Any

from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer

GUARANTEED = {
    "enable_auto_commit": False,
    # "earliest" would jump over records that retention deleted, and nobody would know.
    "auto_offset_reset": "none",
    "isolation_level": "read_committed",
    "check_crcs": True,
    "acks": "all",
    "enable_idempotence": True,
    "transactional_id": None,
    "api_version": None,
    "key_deserializer": None,
    "value_deserializer": None,
    "key_serializer": None,
    "value_serializer": None,
}
_SET_ELSEWHERE = ("bootstrap_servers", "group_id")
_NEED_PYTHON_OBJECTS = (
    "default_offset_commit_callback",
    "kafka_client",
    "metric_reporters",
    "partition_assignment_strategy",
    "partitioner",
    "sasl_oauth_token_provider",
    "selector",
    "socket_options",
    "ssl_context",
)
DEFAULTS: dict[str, Any] = {
    "client_id": "betawatch",
    "metrics_enabled": False,
    "bootstrap_timeout_ms": 4_000,
    "reconnect_backoff_max_ms": 1_000,
    # The group's leader hands out new partitions only after it has refreshed its metadata.
    "metadata_max_age_ms": 30_000,
    # A misspelt topic should be reported, not created.
    "allow_auto_create_topics": False,
    "max_poll_records": 200_000,
    "fetch_max_bytes": 8 << 20,
    "fetch_max_wait_ms": 200,
    # How long a killed consumer's partitions go unread.
    "session_timeout_ms": 15_000,
    "max_block_ms": 4_000,
    "linger_ms": 5,
    "max_request_size": 32 << 20,
}
_KNOWN = {**KafkaAdminClient.DEFAULT_CONFIG, **KafkaProducer.DEFAULT_CONFIG, **KafkaConsumer.DEFAULT_CONFIG}


class _Secret(str):
    """Text that stays out of the log when kafka-python prints its configuration."""

    def __repr__(self) -> str:
        return "'***'"


def checked_settings(client: dict[str, Any]) -> dict[str, Any]:
    """`[kafka.client]` with each value in the type that kafka-python expects. No error shows a value."""
    for key in client:
        if key in GUARANTEED:
            raise ValueError(f"{key} cannot be set, because counting each event once depends on it: remove it")
        if key in _SET_ELSEWHERE:
            raise ValueError(f"{key} belongs under [kafka], not [kafka.client]")
        if key in _NEED_PYTHON_OBJECTS:
            raise ValueError(f"{key} takes a Python object, which settings cannot hold: remove it")
        if key not in _KNOWN:
            close = difflib.get_close_matches(key.replace(".", "_"), _KNOWN, n=1)
            raise ValueError(f"kafka-python has no setting {key!r}" + (f": did you mean {close[0]}?" if close else ""))
    return {key: _typed(key, value) for key, value in client.items()}


def _typed(key: str, value: object) -> object:
    # Environment variables arrive as text.
    default, text = _KNOWN[key], str(value)
    if isinstance(default, bool):
        if text.lower() not in ("true", "false"):
            raise ValueError(f"{key} must be true or false")
        return text.lower() == "true"
    if isinstance(default, int | float) or key.endswith("_bytes"):
        if not text.isdecimal():
            raise ValueError(f"{key} must be a whole number")
        return int(text)
    return _Secret(text) if "password" in key or "proxy" in key else text
