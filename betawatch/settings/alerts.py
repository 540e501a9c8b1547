"""The `alerts` table of an experiment's settings."""

from datetime import UTC, datetime
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from betawatch.durations import Duration
from betawatch.settings.table import Fraction, Options

# Each kind, with its severity, has a module of its name in `betawatch.alerts.kinds`.
KINDS = {
    "worse": "critical",
    "recently_worse": "critical",
    "better": "info",
    "ratchet": "warning",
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
    off: tuple[KindName, ...] = ()
    retired: tuple[str, ...] = ()
    retire_after: Duration = Field(14 * 86400.0, ge=60)
    max_segments: int = Field(10, ge=0)
    drop_tolerance: float = Field(0.1, ge=0)
    reference_from: _Time | None = None
    reference_until: _Time | None = None
    shift_size: Fraction = 0.1
    silent_after: Annotated[Duration, Field(ge=60)] | None = None
    rejects_share: Fraction = 0.05
    confidence: Fraction | None = None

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
