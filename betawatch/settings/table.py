"""What every table of settings has in common."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator
from pydantic_core import PydanticKnownError

Fraction = Annotated[float, Field(gt=0, lt=1)]
Key = tuple[str, ...]  # a setting's place in nested tables
Naming = Literal["model", "metric", "class", "segment key", "doubt", "kind of alert"]
SHARE, OWN_UNITS = "share; 0.05 is 5%", "the metric's own units"

_FORM = re.compile(r"constrained-|dict\[|\[key]$")
# By the start of pydantic's type of error. The first that fits is taken.
_PROBLEMS = {
    "extra_forbidden": "no such key; check its spelling",
    "missing": "a value is missing",
    "greater_than_equal": "give a number of at least {ge:g}",
    "greater_than": "give a number above {gt:g}",
    "less_than_equal": "give a number of at most {le:g}",
    "less_than": "give a number below {lt:g}",
    "finite_number": "give a finite number",
    "int_": "give a whole number",
    "float_": "give a number",
    "bool_": "give true or false",
    "string_too_short": "it cannot be empty",
    "string_too_long": "give at most {max_length} characters",
    "string_type": "give text, in quotes",
    "too_short": "give at least {min_length} entries",
    "too_long": "give at most {max_length} entries",
    "literal_error": "choose {expected}",
    "datetime_": "give a time, such as 2026-01-05T12:00Z",
    "tuple_type": "it is a list, such as [a, b]",
    "dict_type": "it is a table of keys and values",
    "model_type": "it is a table of keys and values",
}


class Options(BaseModel):
    """Immutable, refuses a misspelt key, and keeps the value out of its errors, since that may be a secret."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)

    @field_validator("*", mode="wrap")
    @classmethod
    def _keep_truth_apart(cls, given: Any, validate: Callable[[Any], Any]) -> Any:
        if _has_truth_as_number(given, made := validate(given)):
            raise PydanticKnownError("float_type")
        return made


def _has_truth_as_number(given: Any, made: Any) -> bool:
    """Pydantic reads false as 0."""
    if isinstance(given, dict) and isinstance(made, dict):
        given, made = list(given.values()), tuple(made.values())
    if isinstance(given, list | tuple) and isinstance(made, tuple):
        return any(map(_has_truth_as_number, given, made))
    return isinstance(given, bool) and type(made) in (int, float)


def setting(
    default: Any, description: str, *, unit: str = "", names: Naming | None = None, heading: str = "", **limits: Any
) -> Any:
    """A field, with what the dashboard's form says of it.

    `names` tells what its text, its items or its keys are the names of. A `heading` begins a group of settings.
    """
    said = {"unit": unit, "names": names, "heading": heading}
    return Field(
        **{"default_factory" if callable(default) else "default": default},
        description=description,
        json_schema_extra={key: value for key, value in said.items() if value},
        **limits,
    )


def settings_of(options: type[Options]) -> Iterator[Key]:
    """Its settings. A table that has no description, such as `alerts`, only groups others."""
    for name, field in options.model_fields.items():
        if field.description:
            yield (name,)
        else:
            yield from ((name, *inner) for inner in settings_of(type(field.default)))


def describe(error: ValidationError) -> str:
    """Each problem with the key that has it, and never the value."""
    problems: dict[str, str] = {}
    for problem in error.errors():
        kind = problem["type"]
        plain = next((words for part, words in _PROBLEMS.items() if kind.startswith(part)), None)
        words = plain.format(**problem.get("ctx", {})) if plain else problem["msg"].removeprefix("Value error, ")
        # Of a value that may take several forms, pydantic names each form, and fails those that it does not have.
        key = ".".join(part for part in map(str, problem["loc"]) if not _FORM.match(part))
        if kind != "default_factory_not_called" and not (kind.endswith("_type") and key in problems):
            problems = {other: own for other, own in problems.items() if not key.startswith(f"{other}.")}
            problems[key] = f"{key}: {words}" if key else words
    return "; ".join(list(problems.values())[:3])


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


def patch_between(before: Any, after: Any, key: str = "") -> Any:
    """The merge patch that leads from one value to the other.

    >>> patch_between({"a": 1, "b": {"c": 2, "d": 3}}, {"a": 1, "b": {"c": 4}})
    {'b': {'c': 4, 'd': None}}
    """
    if not (_is_table(key, before) and _is_table(key, after)):
        return after
    return {
        one: patch_between(before.get(one), after.get(one), one)
        for one in before | after
        if before.get(one) != after.get(one)
    }


def leaves(table: Mapping[str, Any], within: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Each value that a stronger layer can replace by itself."""
    for key, value in table.items():
        if value and _is_table(key, value):
            yield from leaves(value, (*within, key))
        else:
            yield (*within, key), value


def value_at(table: Any, key: Key) -> Any:
    for part in key:
        table = table.get(part) if isinstance(table, dict) else None
    return table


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
