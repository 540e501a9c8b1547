"""What is stored of a rollout. It is JSON, so fields may be added, never renamed or removed."""

from typing import Literal

from msgspec import Struct

from betawatch.settings.rollout import By, Requirement

State = Literal["ramping", "paused", "watching", "done", "rolled_back"]


class RolloutSettings(Struct, frozen=True):
    """Shares are fractions, and durations are seconds."""

    steps: tuple[float, ...]
    step_time: float
    watch: float
    holdback: float
    timeout: float
    by: By
    require: Requirement


class Rollout(Struct, frozen=True, kw_only=True):
    number: int  # within its experiment, from 1
    model: str
    incumbent: str  # the baseline that it began against
    settings: RolloutSettings
    state: State = "ramping"
    step: int = 0  # an index into the steps
    started: float
    entered: float  # when the present step, or the watch, began
    deadline: float  # of the ramp. A pause puts it off.
    paused: float = 0.0  # when the latest pause began
    heard: int  # the first minute in which every client has the present step
    since: int  # the first minute whose events are evidence
    is_timed_out: bool = False

    @property
    def is_on_the_ramp(self) -> bool:
        return self.state in ("ramping", "paused")

    @property
    def is_running(self) -> bool:
        return self.is_on_the_ramp or self.state == "watching"

    @property
    def share(self) -> float:
        """The model's share of the traffic."""
        if self.is_on_the_ramp:
            return self.settings.steps[self.step]
        return round(1 - self.settings.holdback, 12) if self.state == "watching" else float(self.state == "done")

    @property
    def next_share(self) -> float:
        """The share that the model must be shown to be safe for. After the last step, that is all."""
        return (*self.settings.steps, 1.0)[self.step + 1] if self.is_on_the_ramp else 1.0

    @property
    def split(self) -> dict[str, float] | None:
        """The shares of the two models, while both serve."""
        return {self.incumbent: round(1 - self.share, 12), self.model: self.share} if 0 < self.share < 1 else None


class Move(Struct, frozen=True, kw_only=True):
    """A change of who serves: a move of a rollout, or a promotion or rollback without one."""

    number: int  # within its experiment, from 1
    rollout: int | None
    at: str
    by: str
    action: str  # as in the log
    state: State | None  # of the rollout, afterwards
    model: str
    baseline: str | None  # afterwards
    share: float  # the model's, afterwards
    message: str
    is_new_baseline: bool = False

    @property
    def is_a_retreat(self) -> bool:
        return not self.share


class Progress(Struct, frozen=True):
    """What a rollout waits for, as the publisher last saw it."""

    reason: str = ""
    due: float | None = None  # roughly when it will move, if traffic goes on as it has
    after: int = 0  # the number of the move that it follows
