"""The `[[notify]]` settings."""

import re
from base64 import b64decode
from collections.abc import Iterable
from itertools import count
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, model_validator

from betawatch.durations import Duration
from betawatch.settings.alerts import KindName
from betawatch.settings.table import Options

# Each type has a module of its name in `alerts.delivery.receivers`. Beside it: the key that it needs, then others.
_KEYS = {
    "webhook": ("url", "secret", "headers", "timeout"),
    "alertmanager": ("url", "headers", "timeout"),
    "apprise": ("url", "group_wait"),
    "kafka": ("topic",),
    "mlflow": ("url", "model", "alias", "headers", "timeout"),
}


class ReceiverOptions(Options):
    type: Literal["webhook", "alertmanager", "apprise", "kafka", "mlflow"]
    name: str | None = Field(None, pattern=r"^[\w.-]{1,64}$")
    url: SecretStr = SecretStr("")
    secret: SecretStr | None = None
    headers: dict[str, SecretStr] = Field(default_factory=dict)
    topic: str = Field("", pattern=r"^[A-Za-z0-9._-]{1,249}$")
    model: str = ""
    alias: str = ""
    timeout: Duration = Field(10.0, gt=0, le=300)
    kinds: tuple[KindName, ...] | None = None
    experiments: tuple[str, ...] | None = None
    send_resolved: bool = True
    group_wait: Duration | None = Field(None, le=3600)

    @model_validator(mode="after")
    def _check(self) -> Self:
        own = _KEYS[self.type]
        for key in own[: 3 if self.is_a_registry else 1]:
            if not getattr(self, key):
                raise ValueError(f"a receiver of type {self.type} needs `{key}`")
        if self.is_a_registry and len(self.experiments or ()) > 1:
            raise ValueError("an alias follows one baseline, so name one experiment in `experiments`")
        if foreign := self.model_fields_set & set().union(*_KEYS.values()) - set(own):
            raise ValueError(f"a receiver of type {self.type} takes no `{min(foreign)}`")
        if "headers" in own and not _is_http(self.url.get_secret_value()):
            raise ValueError("url must be an http:// or https:// address")
        for name, value in self.headers.items():
            if not re.fullmatch(r"[A-Za-z0-9_-]+", name) or not re.fullmatch(r"[ -~]*", value.get_secret_value()):
                raise ValueError("headers must be plain ASCII, with no line break")
        self.signing_key()
        return self

    @property
    def is_read_by_people(self) -> bool:
        """Such a receiver gets one message for an incident, where a program gets one for each alert."""
        return self.type == "apprise"

    @property
    def is_a_registry(self) -> bool:
        """Such a receiver hears only of a new baseline."""
        return self.type == "mlflow"

    def signing_key(self) -> bytes | None:
        if self.secret is None:
            return None
        try:
            key = b64decode(self.secret.get_secret_value().removeprefix("whsec_"), validate=True)
        except ValueError:
            key = b""
        if len(key) < 16:
            raise ValueError("secret must be 16 bytes or more in base64; make one with `openssl rand -base64 32`")
        return key

    def takes(self, kind: str, experiment: str | None) -> bool:
        """An alert about the whole service has no experiment, and concerns them all."""
        wanted = self.experiments is None or experiment is None or experiment in self.experiments
        return wanted and (self.kinds is None or kind in self.kinds)


def by_name(receivers: Iterable[ReceiverOptions]) -> dict[str, ReceiverOptions]:
    """Logs and the database know a receiver by this name alone, since its URL may be a secret.

    >>> list(by_name([ReceiverOptions(type="kafka", topic="a"), ReceiverOptions(type="kafka", topic="b")]))
    ['kafka', 'kafka-2']
    """
    named: dict[str, ReceiverOptions] = {}
    for receiver in receivers:
        name = stem = receiver.name or receiver.type
        numbers = count(2)
        while name in named:
            name = f"{stem}-{next(numbers)}"
        named[name] = receiver
    return named


def _is_http(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in {"http", "https"} and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False
