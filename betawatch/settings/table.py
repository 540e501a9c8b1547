"""What every table of settings has in common."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

Fraction = Annotated[float, Field(gt=0, lt=1)]


class Options(BaseModel):
    """Immutable, refuses a misspelt key, and keeps the value out of its errors, since that may be a secret."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)


def describe(error: ValidationError) -> str:
    """Each problem with the key that has it, and never the value."""
    problems = []
    for problem in error.errors()[:3]:
        key = ".".join(map(str, problem["loc"]))
        unknown = problem["type"] == "extra_forbidden"
        problems.append(
            f"{key}: {'no such key; check its spelling' if unknown else problem['msg'].removeprefix('Value error, ')}"
        )
    return "; ".join(problems)


def merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in over.items():
        under = result.get(key, {})
        if isinstance(value, dict) and isinstance(under, dict) and key != "split":
            result[key] = merged(under, value)
        elif value is not None:
            result[key] = value
    return result
