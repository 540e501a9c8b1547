"""Reading settings: a TOML file, overridden by BETAWATCH_* variables, overridden by flags."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict, SettingsError

from betawatch.errors import BadInput
from betawatch.settings import Settings
from betawatch.settings.table import describe, merged
from stream.events.values import composed
from stream.sources.text import decoded

_PREFIX = "BETAWATCH_"
# Kubernetes sets variables like these in every pod that can see a service whose name starts with "betawatch".
_SERVICE_LINK = re.compile(r"\w*_(SERVICE_HOST|SERVICE_PORT\w*|PORT_\d+_\w+)")


class _Environment(Settings, BaseSettings):
    model_config = SettingsConfigDict(env_prefix=_PREFIX, env_nested_delimiter="__", env_ignore_empty=True)


def load_settings(path: Path | None = None, flags: Mapping[str, Any] | None = None) -> Settings:
    """`flags` has the shape of the TOML file; a None in it was not given. Raises `BadInput`."""
    path = path or (Path(named) if (named := os.environ.get(f"{_PREFIX}CONFIG")) else None)
    given = merged(merged(_read_file(path) if path else {}, _read_environment()), flags or {})
    try:
        return Settings.model_validate(given)
    except ValidationError as error:
        raise BadInput(f"bad setting: {describe(error)}") from None


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(composed("".join(decoded([path.read_bytes()]))))
    except UnicodeError:
        raise BadInput(f"{path} is not text; save it as UTF-8") from None
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}") from None


def _read_environment() -> dict[str, Any]:
    for variable, value in os.environ.items():
        key = variable.removeprefix(_PREFIX).partition("__")[0].lower()
        is_link = _SERVICE_LINK.fullmatch(variable) or value.startswith(("tcp://", "udp://"))
        if (
            variable.startswith(_PREFIX)
            and key not in {"config", "url", "token", *Settings.model_fields}
            and not is_link
        ):
            raise BadInput(
                f"bad setting: {variable}: no such key; nested keys take two underscores, as in {_PREFIX}HTTP__PORT"
            )
    try:
        return EnvSettingsSource(_Environment)()
    except SettingsError as error:
        raise BadInput(f"bad setting: {error}; write lists and tables as JSON") from None
