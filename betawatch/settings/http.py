"""The `[http]` settings."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, SecretStr

from betawatch.durations import Duration
from betawatch.settings.table import Options


def _checked_token(token: SecretStr) -> SecretStr:
    # A secret that was made with `echo` ends in a newline, which no header can carry.
    text = token.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", text):
        raise ValueError("a token is one or more ASCII characters, without spaces; try `openssl rand -hex 24`")
    return SecretStr(text)


def _checked_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in {"http", "https"} or not parts.hostname or "@" in parts.netloc:
        raise ValueError("write an address such as https://betawatch.example.com, without a password")
    return url


Token = Annotated[SecretStr, AfterValidator(_checked_token)]


class HttpOptions(Options):
    host: str = "127.0.0.1"
    port: int = Field(8420, ge=0, le=65535)
    # Where people reach the dashboard: for the links in alerts, and as a name that the service answers to.
    public_url: Annotated[str, AfterValidator(_checked_url)] | None = None
    read_token: Token | None = None
    write_token: Token | None = None
    allow_unauthenticated: bool = False
    upload_timeout: Duration = Field(60.0, gt=0)
    metrics_models: int = Field(2000, ge=0, le=10_000)  # how many models have series of their own in /metrics

    @property
    def url(self) -> str:
        host = "localhost" if self.host in {"0.0.0.0", "::"} else f"[{self.host}]" if ":" in self.host else self.host
        return (self.public_url or f"http://{host}:{self.port}").rstrip("/")
