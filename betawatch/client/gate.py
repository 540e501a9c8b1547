"""The gate's answer. Fields may be added, never renamed or removed."""

from typing import Literal

from msgspec import Struct

Answer = Literal["pass", "fail", "wait"]


class Check(Struct, frozen=True, omit_defaults=True):
    """One condition of the gate."""

    name: str
    decision: Answer
    reason: str
    seconds_left: int | None = None  # a rough guess at how long it will wait, if traffic goes on as it has


class GateDecision(Struct, frozen=True):
    decision: Answer
    reason: str
    checks: list[Check] = []  # empty where the question could not be put
