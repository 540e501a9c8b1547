"""The `[kafka]` settings."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

from stream.events.fields import FIELD_NAMES


def _event_field(name: str) -> str:
    if name not in FIELD_NAMES:
        raise ValueError(f"an event has no field {name!r}: use one of {', '.join(FIELD_NAMES)}")
    return name


def _topic_name(name: str) -> str:
    if name in (".", "..") or not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", name):
        raise ValueError(f"{name!r} is not a Kafka topic name: use 1 to 249 letters, digits, '.', '_' or '-'")
    return name


def _source(source: str) -> str:
    if "" in source.split(".") or source == "$header":
        raise ValueError(f"{source!r} names no field: write a path such as 'data.model', '$key' or '$header.NAME'")
    return source


EventField = Annotated[str, AfterValidator(_event_field)]
TopicName = Annotated[str, AfterValidator(_topic_name)]
Source = Annotated[str, AfterValidator(_source)]


class _Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


class TopicOptions(_Options):
    """How one topic's records become events.

    A source is a dotted path into the record's value (`result.scores.0`), `$key` for the record's key, `$key.PATH`
    for a field of it, or `$header.NAME`.
    """

    fields: dict[EventField, Source] = {}
    """Where each of our fields comes from. One that is not named is read under its own name."""
    fixed: dict[EventField, str | bool | int | float] = {}
    """Values for every event of the topic. They replace what the record says."""
    segments: dict[str, Source] = {}
    """Where each segment key comes from."""
    scores: dict[str, Source] = {}
    """Where each score comes from."""

    @property
    def sources(self) -> tuple[str, ...]:
        return *self.fields.values(), *self.segments.values(), *self.scores.values()

    @model_validator(mode="after")
    def _each_field_has_one_source(self) -> Self:
        if both := sorted(self.fields.keys() & self.fixed.keys()):
            raise ValueError(f"{', '.join(both)} is in both `fields` and `fixed`: keep one")
        if unfixable := sorted(self.fixed.keys() & {"example_id", "event_id", "segments", "scores"}):
            raise ValueError(f"{', '.join(unfixable)} cannot be fixed: name its source under `fields`")
        return self


class RegistryOptions(_Options):
    """A Confluent-compatible Schema Registry. Only Avro needs one."""

    url: SecretStr
    username: str | None = None
    password: SecretStr | None = None
    token: SecretStr | None = None
    ca_file: str | None = None

    @field_validator("url")
    @classmethod
    def _is_http(cls, url: SecretStr) -> SecretStr:
        if not re.match(r"https?://[^/\s]", url.get_secret_value()):
            raise ValueError("must be a URL that starts with http:// or https://")
        return url


class KafkaOptions(_Options):
    bootstrap_servers: str | None = None
    """HOST:PORT pairs with commas between them. Without any, the service does not use Kafka."""
    topics: tuple[TopicName, ...] = ("model-events",)
    output_topic: TopicName = "model-comparisons"
    group_id: str | None = Field(default=None, min_length=1)
    """By default made from an id stored in the database, so that two databases never share partitions."""
    client: dict[str, Any] = Field(default={}, repr=False)
    """Settings for kafka-python. Each goes to the clients that know it."""
    schema_registry: RegistryOptions | None = None
    topic: dict[TopicName, TopicOptions] = {}
    """The mapping of each topic whose records are not already events."""

    @field_validator("bootstrap_servers", mode="before")
    @classmethod
    def _join_servers(cls, servers: object) -> object:
        return ",".join(map(str, servers)) if isinstance(servers, list | tuple) else servers or None

    @field_validator("bootstrap_servers")
    @classmethod
    def _check_servers(cls, servers: str | None) -> str | None:
        if servers is None:
            return None
        hosts = [host.strip() for host in servers.split(",")]
        if not all(re.fullmatch(r"([\w.-]+|\[[\w:.%]+\])(:\d{1,5})?", host) for host in hosts):
            raise ValueError("write HOST:PORT with no scheme or password, and commas between several")
        return ",".join(hosts)

    @field_validator("client")
    @classmethod
    def _check_client(cls, client: dict[str, Any]) -> dict[str, Any]:
        if not client:
            return client
        # Only here is the client library needed, and it is slow to import.
        from stream.sources.kafka.client_settings import checked_settings

        return checked_settings(client)

    @model_validator(mode="after")
    def _topics_agree(self) -> Self:
        if self.output_topic in self.topics:
            raise ValueError(f"{self.output_topic!r} is both read and written: give `output_topic` another name")
        return self
