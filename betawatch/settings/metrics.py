"""The `metrics` and `costs` tables of an experiment's settings."""

from typing import Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from betawatch.settings.table import Options


class MetricOptions(Options):
    score: str | None = Field(None, min_length=1)  # the name in events, if it is not the metric's
    range: tuple[float, float] | None = None
    better: Literal["higher", "lower"] | None = None
    at_most: float | None = None
    at_least: float | None = None
    tolerance: float | None = Field(None, ge=0)  # in the metric's own units

    @property
    def is_bounded(self) -> bool:
        return self.at_most is not None or self.at_least is not None

    @property
    def is_of_a_score(self) -> bool:
        return bool(self.score or self.range or self.better or self.is_bounded)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.range and not 0 < self.range[1] - self.range[0] < 1e300:
            raise ValueError('range is [low, high]; where less is better, add better = "lower"')
        if self.is_bounded and (self.range or self.better):
            raise ValueError("at_most and at_least make a score pass or fail, so it takes no range and no better")
        if self.at_most is not None and self.at_least is not None and self.at_least > self.at_most:
            raise ValueError("at_least is above at_most, so nothing could pass")
        low, high = self.range or (0, 1)
        if self.is_of_a_score and (self.tolerance or 0) >= high - low:
            raise ValueError("tolerance is in the metric's own units, and must be smaller than its range")
        return self


class Costs(Options):
    false_negative: PositiveFloat = 1.0
    false_positive: PositiveFloat = 1.0
