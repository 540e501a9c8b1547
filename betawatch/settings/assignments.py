"""Settings as they are typed in a shell: KEY=VALUE."""

import json
import re
import tomllib
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from betawatch.errors import BadInput
from betawatch.settings.table import Key, nested
from stream.events.values import shown

_PART = r"""(?:"[^"]*"|'[^']*'|[^.="']+)"""
_KEY = re.compile(rf"{_PART}(?:\.{_PART})*")


def setting(assignments: Iterable[str]) -> dict[str, Any]:
    """A merge patch. Single values stay text for the settings to read, so a model can be called 1.10.

    >>> setting(["baseline=1.10", "alerts.off=[drop,silent]", 'split={"v1.0": 9, "v2": 1}'])
    {'baseline': '1.10', 'alerts': {'off': ['drop', 'silent']}, 'split': {'v1.0': 9, 'v2': 1}}
    """
    values = {}
    for assignment in assignments:
        key = _KEY.match(assignment)
        if not key or assignment[key.end() :][:1] != "=":
            raise BadInput(f"write each setting as KEY=VALUE, such as tolerance=0.02, not {shown(assignment)}")
        if not (text := assignment[key.end() + 1 :].strip()):
            raise BadInput(f"{key[0]} has no value; to undo a change, use `betawatch experiments unset`")
        values[_parts(key[0])] = _value(key[0], text)
    return nested(values)


def unsetting(keys: Iterable[str]) -> dict[str, Any]:
    """
    >>> unsetting(["floor", 'metrics."p.95".range'])
    {'floor': None, 'metrics': {'p.95': {'range': None}}}
    """
    for key in (keys := list(keys)):
        if not _KEY.fullmatch(key):
            raise BadInput(f"give each key alone, such as alerts.off, not {shown(key)}")
    return nested({_parts(key): None for key in keys})


def _parts(key: str) -> Key:
    return tuple(part.strip("\"' ") for part in re.findall(_PART, key))


def _value(key: str, text: str) -> Any:
    if not text.startswith(("[", "{", '"')):
        return text
    with suppress(ValueError, RecursionError):
        return json.loads(text, parse_constant=str)
    with suppress(ValueError, RecursionError):
        return json.loads(json.dumps(tomllib.loads(f"value = {text}")["value"], default=str), parse_constant=str)
    # The shell has eaten the quotes.
    if re.fullmatch(r"\[[^][{}\"]*\]", text):
        return [item.strip() for item in text[1:-1].split(",")]
    raise BadInput(f"the value of {key} is neither TOML nor JSON; quote it all, as in 'split={{v1 = 0.9, v2 = 0.1}}'")
