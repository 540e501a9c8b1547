"""What every table of settings has in common."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

Fraction = Annotated[float, Field(gt=0, lt=1)]
Key = tuple[str, ...]  # a setting's place in nested tables


class Options(BaseModel):
    """Immutable, refuses a misspelt key, and keeps the value out of its errors, since that may be a secret."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)


def describe(error: ValidationError) -> str:
    """Each problem with the key that has it, and never the value."""
    problems = []
    for problem in [own for own in error.errors() if own["type"] != "default_factory_not_called"][:3]:
        key = ".".join(map(str, problem["loc"]))
        said = {"extra_forbidden": "no such key; check its spelling", "tuple_type": "it is a list, such as [a, b]"}
        words = said.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
        problems.append(f"{key}: {words}" if key else words)
    return "; ".join(problems)


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """A None in `over` was not given."""
    result = dict(base)
    for key, value in over.items():
        under = result.get(key, {})
        if _is_table(key, value):
            result[key] = merged(under if isinstance(under, dict) else {}, value)
        elif value is not None:
            result[key] = value
    return result


def patched(base: Mapping[str, Any], patch: Mapping[str, Any]) -> dict[str, Any]:
    """Apply a JSON merge patch, in which None removes a key.

    >>> patched({"floor": 0.5, "alerts": {"off": []}}, {"alerts": {"off": None}, "alpha": 0.01})
    {'floor': 0.5, 'alpha': 0.01}
    """
    result = dict(base)
    for key, value in patch.items():
        under = result.pop(key, {})
        if isinstance(value, dict) and value:
            value = patched(under if _is_table(key, under) else {}, value) or None
        elif value == {} and _is_table(key, under):
            value = under
        if value is not None:
            result[key] = value
    return result


def leaves(table: Mapping[str, Any], within: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Each value that a stronger layer can replace by itself."""
    for key, value in table.items():
        if value and _is_table(key, value):
            yield from leaves(value, (*within, key))
        else:
            yield (*within, key), value


def nested(values: Mapping[Key, Any]) -> dict[str, Any]:
    """The reverse of `leaves`."""
    table: dict[str, Any] = {}
    for key, value in values.items():
        inner = table
        for part in key[:-1]:
            if not isinstance(inner.get(part), dict):
                inner[part] = {}
            inner = inner[part]
        inner[key[-1]] = value
    return table


def dotted(key: Key) -> str:
    """As TOML writes it.

    >>> print(dotted(("metrics", "p.95", "range")))
    metrics."p.95".range
    """
    return ".".join(part if re.fullmatch(r"[A-Za-z0-9_-]+", part) else written(part) for part in key)


def written(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _is_table(key: str, value: object) -> bool:
    # Shares of traffic mean something only together, so a split replaces another whole.
    return isinstance(value, dict) and key != "split"
