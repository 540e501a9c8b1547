"""The settings of one experiment."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, model_validator

from betawatch.durations import Duration, parse_duration
from betawatch.settings.alerts import AlertOptions
from betawatch.settings.doubts import Code
from betawatch.settings.metrics import Costs, MetricOptions
from betawatch.settings.table import Fraction, Options
from stream.events.values import as_class, composed


def checked_window(window: str) -> str:
    if parse_duration(window) < 60:
        raise ValueError(f"a window is at least a minute long, and {window!r} is shorter")
    return window.strip()


def _checked_link(url: str) -> str:
    """Every reader sees it, so it may hold no password."""
    if not re.fullmatch(r"https?://[^\s/?#@]+([/?#]\S*)?", url) or "{example_id}" not in url:
        raise ValueError("write it such as https://labels.example.com/{example_id}, with no password")
    return url


def _usual_guardrails(given: dict[str, Any]) -> tuple[str, ...]:
    """Accuracy hardly notices a rare class."""
    return ("recall", "precision") if given.get("positive") and not given.get("metric") else ()


Shape = Annotated[float, Field(ge=0.1, le=1e12)]  # below 0.1, the figures lose digits when a count is zero
ClassName = Annotated[str, BeforeValidator(lambda value: as_class(value, "a class")), Field(min_length=1)]
MetricName = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(composed)]
Probability = Annotated[float, Field(ge=0, le=1)]
Margin = Annotated[float, Field(gt=-1, lt=1)]


class ExperimentOptions(Options):
    baseline: str | None = Field(None, min_length=1)
    prior: tuple[Shape, Shape] = (1.0, 1.0)
    margins: tuple[Margin, ...] = Field((), max_length=50)
    windows: tuple[Annotated[str, AfterValidator(checked_window)], ...] = Field((), max_length=10)
    level: Fraction = 0.95
    tolerance: float | None = Field(None, ge=0, lt=1)  # None follows the baseline's value
    relative_tolerance: Fraction | None = None
    expected_difference: float | None = Field(None, ge=0)
    expected_accuracy: Fraction | None = None
    alpha: Fraction = 0.05
    min_events: int = Field(30, ge=1)
    design: Literal["auto", "paired", "independent"] = "auto"
    unit: Literal["user_id", "session_id", "conversation_id"] | None = None
    label_delay: Duration = 0.0
    default_label: ClassName | None = None
    min_coverage: float = Field(0.0, ge=0, le=1)
    allow_selective_labels: bool = False
    guard_segments: tuple[str, ...] = ()
    stale_after: Duration = 3600.0
    floor: float | None = None  # in the metric's own units; a ceiling where less is better
    metric: MetricName | None = None
    metrics: dict[MetricName, MetricOptions] = Field({}, max_length=32)
    positive: ClassName | None = None
    guardrails: tuple[MetricName, ...] = Field(default_factory=_usual_guardrails, max_length=32)
    threshold: Probability | dict[str, Probability] | None = None
    costs: Costs | None = None
    keep_examples: int = Field(100, ge=0, le=1000)
    example_url: Annotated[str, AfterValidator(_checked_link)] | None = None
    split: dict[str, PositiveFloat] | None = Field(None, min_length=2)
    accept: tuple[Code, ...] = Field((), max_length=64)
    alerts: AlertOptions = AlertOptions()

    @property
    def has_label_delay(self) -> bool:
        """Whether someone has said how late labels come, even if that is not late at all."""
        return "label_delay" in self.model_fields_set

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.costs and not self.positive:
            raise ValueError("costs needs `positive`, the class that a false negative misses")
        if (own := self.metrics.get("accuracy")) and own.is_of_a_score:
            raise ValueError("metrics.accuracy takes only a tolerance; give the score's metric another name")
        low, high = (own.range if (own := self.metrics.get(self.metric or "")) else None) or (0, 1)
        if self.costs and self.metric == "cost":
            high = max(self.costs.false_negative, self.costs.false_positive)
        if self.floor is not None and not low < self.floor < high:
            raise ValueError(f"floor must lie between {low:g} and {high:g}")
        return self
