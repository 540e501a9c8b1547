"""The `alerts` table of an experiment's settings."""

from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from betawatch.durations import Duration
from betawatch.settings.table import SHARE, Fraction, Options, setting

# Each kind, with its severity, has a module of its name in `betawatch.alerts.kinds`.
KINDS = {
    "worse": "critical",
    "recently_worse": "critical",
    "better": "info",
    "ratchet": "warning",
    "rollout": "warning",
    "below_floor": "critical",
    "drop": "critical",
    "estimated_drop": "warning",
    "label_shift": "warning",
    "split_mismatch": "warning",
    "silent": "warning",
    "rejects": "warning",
    "data_gap": "critical",
    "stalled": "critical",
    "restored": "warning",
    "confidence": "info",
}


def _known_kind(kind: str) -> str:
    if kind not in KINDS:
        raise ValueError(f"no such kind of alert; choose from {', '.join(KINDS)}")
    return kind


KindName = Annotated[str, AfterValidator(_known_kind)]
_Time = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]


class AlertOptions(Options):
    off: tuple[KindName, ...] = setting((), "The kinds of alert that are not checked.", names="kind of alert")
    retired: tuple[str, ...] = setting(
        (), "The models that are out of service. They raise no alerts, and cannot pass the gate.", names="model"
    )
    retire_after: Duration = setting(
        14 * 86400.0, "A model that has sent nothing for this long, plus `label_delay`, counts as retired.", ge=60
    )
    max_segments: int = setting(
        10, "How many segments may fire at once for one kind of alert and one model.", unit="segments", ge=0
    )
    drop_tolerance: float = setting(
        0.1, "A rise in the error rate by less than this share of itself is no drop.", unit=SHARE, ge=0
    )
    reference_from: _Time | None = setting(
        None, "The start of the period that counts as normal. Unset, that is each model's first 14 days."
    )
    reference_until: _Time | None = setting(None, "The end of the period that counts as normal.")
    shift_size: Fraction = setting(
        0.1, "`label_shift` fires when this share of the events has changed class.", unit=SHARE
    )
    silent_after: Annotated[Duration, Field(ge=60)] | None = setting(
        None, "A model is silent after this long without events. Unset, it is learnt from the model's pauses."
    )
    rejects_share: Fraction = setting(
        0.05, "`rejects` fires at this share of rejected events. Only the file's `[defaults]` can set it.", unit=SHARE
    )
    confidence: Fraction | None = setting(
        None, "An alert fires when the confidence crosses this. It often does for two equal models.", unit="probability"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.reference_until and not (self.reference_from and self.reference_from < self.reference_until):
            raise ValueError("reference_until needs an earlier reference_from")
        if self.confidence == 0.5:
            raise ValueError("confidence must be above 0.5 (the challenger leads) or below it (the baseline leads)")
        return self

    @property
    def reference(self) -> tuple[int | None, int | None]:
        """The reference period's ends, in Unix seconds."""
        start, end = self.reference_from, self.reference_until
        return int(start.timestamp()) if start else None, int(end.timestamp()) if end else None
