"""The settings of one experiment."""

import re
from math import inf
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, model_validator

from betawatch.durations import Duration, parse_duration
from betawatch.settings.alerts import AlertOptions
from betawatch.settings.doubts import Code
from betawatch.settings.metrics import Costs, MetricOptions
from betawatch.settings.rollout import RolloutOptions
from betawatch.settings.table import OWN_UNITS, SHARE, Fraction, Options, setting
from stream.events.values import as_class, composed, number_in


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
Margin = Annotated[float, Field(allow_inf_nan=False)]


class ExperimentOptions(Options):
    baseline: str | None = setting(
        None,
        "The model that serves today, against which the others are judged. Until it is named, the gate waits.",
        names="model", heading="What is judged", min_length=1,
    )  # fmt: skip
    task: Literal["classification", "regression"] | None = setting(
        None, "Whether predictions and labels are classes, or numbers that are judged by their errors."
    )
    metric: MetricName | None = setting(
        None, "The metric that verdicts, alerts and the gate are about. Unset, it is accuracy, mae or the only score.",
        names="metric",
    )  # fmt: skip
    positive: ClassName | None = setting(
        None, "The class that recall, precision and probabilities are about.", names="class"
    )
    guardrails: tuple[MetricName, ...] = setting(
        _usual_guardrails, "Other metrics on which a challenger must not be worse by more than their tolerance.",
        names="metric", max_length=32,
    )  # fmt: skip
    metrics: dict[MetricName, MetricOptions] = setting(
        {}, "How each metric is read: its range, which way is better, and its own tolerance.",
        names="metric", max_length=32,
    )  # fmt: skip
    threshold: Probability | dict[str, Probability] | None = setting(
        None, "The probability from which a prediction is positive, for all models or for each. Unset, it is 0.5.",
        unit="probability", names="model",
    )  # fmt: skip
    costs: Costs | None = setting(None, "What each kind of mistake costs. It gives the metric `cost`.")
    unit: Literal["user_id", "session_id", "conversation_id"] | None = setting(
        None, "The field of events that names the user. From then on, each user's events count as one outcome."
    )

    tolerance: float | None = setting(
        None, "The largest loss that does not matter. Unset, it follows the baseline's value, up to 0.01.",
        unit="share of the range; 0.01 is one point", heading="How much evidence is needed", ge=0, lt=1,
    )  # fmt: skip
    relative_tolerance: Fraction | None = setting(
        None, "The tolerance as a share of the baseline's rate or of its error, whichever is smaller.", unit=SHARE
    )
    alpha: Fraction = setting(
        0.05, "The chance of ever reaching a false verdict, in each direction.", unit="probability"
    )
    min_events: int = setting(
        30, "With fewer scored events, a model gets no verdict and raises no alert.", unit="events", ge=1
    )
    design: Literal["auto", "paired", "independent"] = setting(
        "auto", "Whether models are compared on the examples that they share (paired), or on all their events."
    )
    expected_difference: float | None = setting(
        None, "The difference that you expect. A verdict comes sooner if you are about right.",
        unit="share of the range; 0.01 is one point", ge=0,
    )  # fmt: skip
    expected_accuracy: Fraction | None = setting(
        None, "The accuracy that you expect of the baseline. It too can bring a verdict sooner.", unit=SHARE
    )

    label_delay: Duration = setting(
        0.0,
        "The longest that a label can take. Verdicts use only older predictions. Until you set it, even to 0, the "
        "gate assumes the worst of the labels that have not come.",
        heading="Labels",
    )
    default_label: ClassName | None = setting(
        None, "The label of a prediction that still has none after `label_delay`.", names="class"
    )
    min_coverage: float = setting(
        0.0, "The gate waits until this share of each model's answers has an outcome.", unit=SHARE, ge=0, le=1
    )
    allow_selective_labels: bool = setting(
        False, "Trust that labels go missing only by chance, whatever the counts suggest."
    )

    guard_segments: tuple[str, ...] = setting(
        (), "On a segment of these keys, a loss of one tolerance fails the gate. On others it takes five.",
        names="segment key", heading="The gate",
    )  # fmt: skip
    stale_after: Duration = setting(
        3600.0, "The gate waits when a model's newest outcome is older than this plus `label_delay`."
    )
    split: dict[str, PositiveFloat] | None = setting(
        None, "The share of traffic that each model is meant to get. Events that never arrive are then noticed.",
        unit="shares, such as 0.9 and 0.1", names="model", min_length=2,
    )  # fmt: skip
    accept: tuple[Code, ...] = setting(
        (), "The doubts that are overruled, for this challenger and for later ones.", names="doubt", max_length=64
    )

    windows: tuple[Annotated[str, AfterValidator(checked_window)], ...] = setting(
        (), "Sliding windows whose results are published beside that of all time.",
        unit="durations, such as 1h, 24h", heading="What is shown", max_length=10,
    )  # fmt: skip
    level: Fraction = setting(0.95, "The probability that each interval for one look holds.", unit="probability")
    margins: tuple[Margin, ...] = setting(
        (), "For each, results also give the probability that the challenger leads by that much.",
        unit="differences in the metric's units, such as 0.01, 0.02", max_length=50,
    )  # fmt: skip
    prior: tuple[Shape, Shape] = setting(
        (1.0, 1.0), "The answers that each model is credited with beforehand. Verdicts do not use them.",
        unit="right and wrong answers",
    )  # fmt: skip
    keep_examples: int = setting(
        100, "How many of each model's latest failures are kept to be listed.", unit="examples", ge=0, le=1000
    )
    example_url: Annotated[str, AfterValidator(_checked_link)] | None = setting(
        None, "The link to an example in your own tools, such as `https://labels.example.com/{example_id}`."
    )

    floor: float | None = setting(
        None, "An alert fires when a model's metric is shown to be worse than this.", unit=OWN_UNITS, heading="Alerts"
    )
    alerts: AlertOptions = AlertOptions()
    rollout: RolloutOptions = RolloutOptions()

    @property
    def names_metrics(self) -> bool:
        """Whether someone has said which metrics matter."""
        return bool(self.metric) or "guardrails" in self.model_fields_set

    @property
    def has_label_delay(self) -> bool:
        """Whether someone has said how late labels come, even if that is not late at all."""
        return "label_delay" in self.model_fields_set

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.is_regression and self.positive:
            raise ValueError("a regression has no classes, so it takes no `positive`")
        if self.is_regression and self.default_label and number_in(self.default_label) is None:
            raise ValueError("default_label must be a number, as the task is regression")
        if self.costs and not self.positive:
            raise ValueError("costs needs `positive`, the class that a false negative misses")
        if (own := self.metrics.get("accuracy")) and own.is_of_a_score:
            raise ValueError("metrics.accuracy takes only a tolerance; give the score's metric another name")
        own = self.metrics.get(self.metric or "") or MetricOptions()
        is_built_in = self.metric == "accuracy" or (self.positive and not own.is_of_a_score)
        is_share = own.is_bounded or is_built_in or not (self.metric or self.metrics or self.is_regression)
        low, high = own.range or ((0, 1) if is_share else (-inf, inf))
        if self.costs and self.metric == "cost":
            high = max(self.costs.false_negative, self.costs.false_positive)
        if self.floor is not None and not low < self.floor < high:
            raise ValueError(f"floor must lie between {low:g} and {high:g}")
        return self
