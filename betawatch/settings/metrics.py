"""The `metrics` and `costs` tables of an experiment's settings."""

from typing import Literal, Self

from pydantic import PositiveFloat, model_validator

from betawatch.settings.table import OWN_UNITS, Options, setting


class MetricOptions(Options):
    score: str | None = setting(
        None, "The name of the score in events, if it is not the metric's.", names="metric", min_length=1
    )
    range: tuple[float, float] | None = setting(
        None, "The lowest and the highest value, if the score has such.", unit=OWN_UNITS
    )
    better: Literal["higher", "lower"] | None = setting(None, "Which way the score is better.")
    at_most: float | None = setting(None, "A value passes if it is at most this, and else fails.", unit=OWN_UNITS)
    at_least: float | None = setting(None, "A value passes if it is at least this, and else fails.", unit=OWN_UNITS)
    percentile: float | None = setting(
        None, "Judge this percentile of the values, and not their mean.", unit="percent, such as 95", ge=1, lt=100
    )
    per_unit: Literal["mean", "sum"] | None = setting(
        None, "Whether a unit counts with the mean of its values or their sum. Unset, it is the mean."
    )
    tolerance: float | None = setting(None, "The largest loss that does not matter.", unit=OWN_UNITS, ge=0)

    @property
    def is_bounded(self) -> bool:
        return self.at_most is not None or self.at_least is not None

    @property
    def is_of_a_score(self) -> bool:
        return bool(self.score or self.range or self.better or self.is_bounded or self.percentile or self.per_unit)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.range and not 0 < self.range[1] - self.range[0] < 1e300:
            raise ValueError('range is [low, high]; where less is better, add better = "lower"')
        if self.is_bounded and (self.range or self.better):
            raise ValueError("at_most and at_least make a score pass or fail, so it takes no range and no better")
        if self.at_most is not None and self.at_least is not None and self.at_least > self.at_most:
            raise ValueError("at_least is above at_most, so nothing could pass")
        low, high = self.range or (0, 1)
        if (self.percentile or self.per_unit == "sum") and (self.range or self.is_bounded):
            raise ValueError("a percentile or a sum has no bounds, so it takes no range, at_most or at_least")
        if self.percentile and self.per_unit:
            raise ValueError("a percentile is that of all events, so it takes no per_unit")
        if (self.range or self.is_bounded) and (self.tolerance or 0) >= high - low:
            raise ValueError("tolerance is in the metric's own units, and must be smaller than its range")
        return self


class Costs(Options):
    false_negative: PositiveFloat = setting(1.0, "The cost of missing a positive example.", unit="any currency")
    false_positive: PositiveFloat = setting(1.0, "The cost of flagging a negative example.", unit="the same currency")
