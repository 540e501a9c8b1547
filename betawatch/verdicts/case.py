"""What the doubts and the gate's checks are given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from betawatch.experiments.agreement import Agreement
from betawatch.experiments.all_events import AllEvents
from betawatch.experiments.bins import Binned
from betawatch.experiments.classes import Classes
from betawatch.experiments.contests import Contest
from betawatch.experiments.exposure import Exposure
from betawatch.experiments.failing import Failing
from betawatch.experiments.labelling import Labelling
from betawatch.experiments.latest import Latest
from betawatch.experiments.metrics import Metric
from betawatch.experiments.recent import Turn
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import Tally
from betawatch.experiments.traffic import Split
from betawatch.rollouts.state import Rollout
from betawatch.verdicts.judge import Judgement
from storage.experiments.notices import Notice
from storage.ingestion.positions import Gap
from stream.events.values import shown


@dataclass(frozen=True, slots=True)
class Facts:
    """What is known of an experiment, whichever challenger is asked about."""

    subject: Subject
    tallies: Sequence[Tally]  # one for each metric that was read
    notices: Sequence[Notice]
    gaps: Sequence[Gap]  # the latest first
    pooled: Sequence[str]  # the segment keys that have too many values; "" stands for the classes
    retention: float  # of examples
    classes: Classes | None  # of a window or a segment, only if a model is never right there


@dataclass(frozen=True, slots=True)
class Record:
    """All that is known of the challenger on one gated metric. Only the gate reads the fields from `turn` on."""

    found: Judgement
    labelling: Labelling
    together: Tally | None = None  # in a paired design where the baseline has other examples: while both ran
    by_event: Judgement | None = None  # where only units are paired: their events, at the same times
    sharing: Tally | None = None  # in an independent design where something is shared all the same: by event
    beyond_pairs: AllEvents | None = None
    beyond_units: AllEvents | None = None
    across_moves: AllEvents | None = None
    segments: Mapping[str, Judgement] = field(default_factory=dict)  # by KEY=VALUE. Results have them only if uneven.
    sizes: Contest | None = None  # on how many values a unit has, where `per_unit` is unset and those may differ
    exposure: Exposure | None = None  # where units' totals are judged
    turn: Turn = Turn()  # noqa: RUF009 (frozen)
    ages: Mapping[int, float | None] = field(default_factory=dict)  # by model: the seconds since its newest outcome
    is_still_paired: bool = True
    pace: float = 0.0  # outcomes a second, of the kind that the evidence rests on
    debt: float = 0.0  # the merit that earlier promotions have lost
    latest: Latest | None = None  # once the lead is shown, and in the watch after a promotion
    failing: Failing = Failing()  # then too, and throughout a rollout  # noqa: RUF009 (frozen)

    @property
    def metric(self) -> Metric:
        return self.found.contest.subject.metric


@dataclass(frozen=True, slots=True)
class Case:
    """One challenger against the baseline. Only the gate reads the fields from `min_duration` on."""

    facts: Facts
    model: int  # the challenger
    records: Sequence[Record]  # the main metric's, then the guardrails'
    # On the other scores, if nobody has said which metrics matter. Each has its segment, or "" for the whole.
    unguarded: Sequence[tuple[str, Judgement]]
    classes: Classes | None = None
    agreement: Agreement | None = None
    audits: Mapping[int, Binned] = field(default_factory=dict)
    splits: Sequence[Split] = ()
    settled_classes: Classes | None = None  # over the same time as the main metric's counts
    must_be_better: bool = False
    min_duration: float = 0.0
    share: float = 1.0  # of the traffic, that it asks for. The harm to all traffic must stay within the tolerance.
    together: float = 0.0  # how long both have run, counted no further than `min_duration` needs
    turned_since: float | None = None  # the start of a recently_worse alert that is firing

    @property
    def subject(self) -> Subject:
        return self.facts.subject

    @property
    def baseline(self) -> int:
        return self.subject.baseline or UNSEEN_MODEL

    @property
    def names(self) -> tuple[str, str]:
        return self.subject.models[self.baseline], self.subject.models[self.model]

    @property
    def name(self) -> str:
        return shown(self.names[1])

    @property
    def other(self) -> str:
        return shown(self.names[0])

    @property
    def is_retired(self) -> bool:
        return self.names[1] in self.subject.options.alerts.retired

    @property
    def has_been_replaced(self) -> bool:
        """It was the baseline once, and has had no outcome since its successor's latest ones."""
        new, old = (self.records[0].ages.get(model) for model in (self.model, self.baseline))
        is_former = self.is_retired and self.names[1] in self.subject.decided.baselines
        return is_former and new is not None and old is not None and new > old

    @property
    def after_a_fail(self) -> str:
        is_in_trial = self.model not in self.subject.retired and self.names[1] != self.subject.serving
        return " Retire it." * (is_in_trial and not self.rollout)

    @property
    def rollout(self) -> Rollout | None:
        """The running rollout, if it is of this challenger against this baseline."""
        rollout = self.subject.decided.running
        return rollout if rollout and (rollout.incumbent, rollout.model) == self.names else None

    def lead_needed(self, record: Record) -> float:
        """The merit by which the challenger must be shown to lead. It is negative where it may trail."""
        if self.must_be_better and record is self.records[0]:
            return 0.0
        return -min(max(record.found.contest.margin / self.share - record.debt, 0.0), 1.0)
