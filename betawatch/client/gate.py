"""The gate's answer. Fields may be added, never renamed or removed."""

from typing import Any, Literal

from msgspec import Struct

Answer = Literal["pass", "fail", "wait"]


class Suggestion(Struct, frozen=True):
    key: tuple[str, ...]  # a setting's place in nested tables
    value: Any  # null where only a person knows it


class Remedy(Struct, frozen=True, omit_defaults=True):
    """One of the commands that a message names, for a program."""

    action: str  # set, or a decision about the model
    model: str | None = None
    settings: tuple[Suggestion, ...] = ()


class Check(Struct, frozen=True, omit_defaults=True):
    """One condition of the gate."""

    name: str
    decision: Answer
    reason: str
    seconds_left: int | None = None  # a rough guess at how long it will wait, if traffic goes on as it has
    remedies: tuple[Remedy, ...] = ()


class GateDecision(Struct, frozen=True):
    decision: Answer
    reason: str
    checks: list[Check] = []  # empty where the question could not be put
