"""The settings of one experiment."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat

from betawatch.durations import Duration, parse_duration
from betawatch.settings.alerts import AlertOptions
from betawatch.settings.table import Fraction, Options
from stream.rules import Rules
from stream.values import as_class


def checked_window(window: str) -> str:
    if parse_duration(window) < 60:
        raise ValueError(f"a window is at least a minute long, and {window!r} is shorter")
    return window.strip()


Shape = Annotated[float, Field(ge=0.1, le=1e12)]  # below 0.1, the figures lose digits when a count is zero
ClassName = Annotated[str, BeforeValidator(lambda value: as_class(value, "a class")), Field(min_length=1)]
Margin = Annotated[float, Field(gt=-1, lt=1)]


class ExperimentOptions(Options):
    baseline: str | None = Field(None, min_length=1)
    prior: tuple[Shape, Shape] = (1.0, 1.0)
    margins: tuple[Margin, ...] = Field((), max_length=50)
    windows: tuple[Annotated[str, AfterValidator(checked_window)], ...] = Field((), max_length=10)
    level: Fraction = 0.95
    tolerance: float = Field(0.01, ge=0, lt=1)
    relative_tolerance: Fraction | None = None
    expected_difference: float | None = Field(None, ge=0)
    expected_accuracy: Fraction | None = None
    alpha: Fraction = 0.05
    min_events: int = Field(30, ge=1)
    design: Literal["auto", "paired", "independent"] = "auto"
    label_delay: Duration = 0.0
    default_label: ClassName | None = None
    min_coverage: float = Field(0.0, ge=0, le=1)
    allow_selective_labels: bool = False
    guard_segments: tuple[str, ...] = ()
    stale_after: Duration = 3600.0
    floor: Fraction | None = None
    split: dict[str, PositiveFloat] | None = Field(None, min_length=2)
    alerts: AlertOptions = AlertOptions()

    def rules(self) -> Rules:
        """What these settings ask of counting."""
        return Rules(
            baseline=self.baseline,
            retire_after=self.alerts.retire_after,
            label_delay=self.label_delay,
            default_label=self.default_label,
        )
