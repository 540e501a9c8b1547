"""What a check of the gate is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from betawatch.experiments.classes import Classes
from betawatch.experiments.labelling import Labelling
from betawatch.experiments.metrics import Metric
from betawatch.experiments.recent import Turn
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.verdicts.judge import Judgement
from stream.events.values import shown

Answer = Literal["pass", "fail", "wait"]


class Check(Struct, frozen=True, omit_defaults=True):
    """One condition of the gate. Fields may be added, never renamed or removed."""

    name: str
    decision: Answer
    reason: str
    seconds_left: int | None = None  # a rough guess at how long it will wait, if traffic goes on as it has


@dataclass(frozen=True, slots=True)
class Record:
    """All that is known of the challenger on one gated metric."""

    found: Judgement
    labelling: Labelling
    turn: Turn
    ages: Mapping[int, float | None]  # by model: the seconds since its newest outcome, if it has one
    is_still_paired: bool
    pace: float  # outcomes a second, of the kind that the evidence rests on

    @property
    def metric(self) -> Metric:
        return self.found.contest.subject.metric


@dataclass(frozen=True, slots=True)
class Case:
    subject: Subject
    model: int  # the challenger
    must_be_better: bool
    min_duration: float
    together: float  # how long both have run, counted no further than `min_duration` needs
    records: Sequence[Record]  # the main metric's, then the guardrails'
    classes: Classes | None
    segments: Mapping[str, Judgement]  # those of `guard_segments`, by KEY=VALUE
    turned_since: float | None  # the start of a recently_worse alert that is firing

    @property
    def name(self) -> str:
        return shown(self.subject.models[self.model])

    @property
    def other(self) -> str:
        return shown(self.subject.models[self.subject.baseline or UNSEEN_MODEL])

    def lead_needed(self, record: Record) -> float:
        """The merit by which the challenger must be shown to lead. It is negative where it may trail."""
        return 0.0 if self.must_be_better and record is self.records[0] else -record.found.contest.margin
