"""The `rollout` table of an experiment's settings. A rollout keeps those with which it started."""

from itertools import pairwise
from typing import Literal, Self

from pydantic import field_validator, model_validator

from betawatch.durations import Duration
from betawatch.settings.table import SHARE, Options, setting

By = Literal["unit", "request"]
Requirement = Literal["non-inferior", "better"]


class RolloutOptions(Options):
    steps: tuple[float, ...] = setting(
        (0.05, 0.25, 0.5), "The model's shares of the traffic before its promotion.",
        unit="shares, such as 0.05, 0.25, 0.5", heading="Rollouts", min_length=1, max_length=10,
    )  # fmt: skip
    step_time: Duration = setting(600.0, "The least time that a model spends at each step.")
    watch: Duration = setting(86400.0, "How long a promoted model is watched, and can still be rolled back.")
    holdback: float = setting(0.05, "The traffic that the old model keeps during the watch.", unit=SHARE)
    timeout: Duration = setting(14 * 86400.0, "A model that is not promoted within this time is rolled back.", gt=0)
    by: By = setting("unit", "Whether each user keeps one model, or each request is assigned by itself.")
    require: Requirement = setting("non-inferior", "What must be shown of a model for its promotion.")

    @field_validator("steps")
    @classmethod
    def _rising(cls, steps: tuple[float, ...]) -> tuple[float, ...]:
        if any(earlier >= later for earlier, later in pairwise([0.0, *steps, 1.0])):
            raise ValueError(
                "each is a larger share than the last, above 0% and below 100%, since the promotion follows the last "
                "one; write 5,25,50 on the command line, and [0.05, 0.25, 0.5] elsewhere"
            )
        return steps

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 0 <= self.holdback <= round(1 - self.steps[-1], 12):
            raise ValueError(
                f"holdback must be from 0% to the {100 - 100 * self.steps[-1]:g}% that the last step leaves"
            )
        return self
