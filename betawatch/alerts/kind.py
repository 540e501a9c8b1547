"""What a kind of alert is given, and what it gives back."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import asdict

from betawatch.client.result import Sides
from betawatch.experiments.contests import read_contests
from betawatch.experiments.recent import read_hours
from betawatch.experiments.series import Rows
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import Tally, read_tallies, settled_until
from betawatch.experiments.totals import Totals
from betawatch.results.bases import pooled_basis
from betawatch.results.sentences import like_with_like
from betawatch.settings import Settings
from betawatch.verdicts.judge import Judgement, judge
from betawatch.verdicts.wording import standing
from storage.aggregates.buckets import EARLIEST, OVERALL, Span
from storage.aggregates.totals import read_activity
from storage.database import Connection
from storage.publishing.alerts import SERVICE, Alert, NoteKey, read_notes
from stream.events.values import shown

Note = TypeVar("Note")
Account = tuple[str, dict[str, Any]]  # an alert's message and details


class Scope(Enum):
    """What one look covers, which sets how often it can be afforded."""

    SERVICE = auto()  # no experiment
    TOTALS = auto()  # many experiments, when their counts change
    PULSE = auto()  # many experiments, by the clock
    HISTORY = auto()  # one experiment's buckets
    SEGMENTS = auto()  # some segments of one experiment


class Target(NamedTuple):
    """What an alert is about. At most one alert of a kind fires for it."""

    owner: int = SERVICE
    model: str | None = None
    segment: str | None = None
    baseline: str | None = None
    about: str | None = None

    @property
    def where(self) -> str:
        return f" on {shown(self.segment)}" if self.segment else ""


class Finding(NamedTuple):
    """An alert that should be firing. `account` is called only if it is new."""

    target: Target
    account: Callable[[], Account]
    is_mild: bool = False  # at most a warning
    severity: str | None = None  # in place of its kind's


Firing = Mapping[Target, Alert]


class Kind(NamedTuple):
    """`check` yields all that should fire within a look. Whatever fires there and is not yielded resolves."""

    check: Callable[["Look", Firing], Iterable[Finding]]
    scopes: Collection[Scope]
    resolution: str
    is_on_a_metric: bool = False  # which its details name, unless it is accuracy


@dataclass
class Look:
    """One snapshot's view of some experiments. Kinds share what it has read."""

    snapshot: Connection
    settings: Settings
    now: float
    watching_since: float  # when the present unbroken run of looks began
    subjects: Sequence[Subject]
    segments: Mapping[int, str | None]  # those looked at; overall is the one with no name
    every_segment: Mapping[int, str]
    changed_notes: dict[NoteKey, bytes] = field(default_factory=dict)
    _stored_notes: dict[NoteKey, bytes] = field(default_factory=dict)
    _hours: dict[tuple[str, bool], Mapping[int, Rows]] = field(default_factory=dict)

    @cached_property
    def watched(self) -> dict[int, dict[int, str]]:
        """By experiment, the models that have sent events and are not retired."""
        active = read_activity(self.snapshot, [subject.experiment.id for subject in self.subjects])
        return {
            subject.experiment.id: {
                model: subject.models[model]
                for model, own in sorted(active[subject.experiment.id].items())
                if self.now - own.arrival < subject.options.alerts.retire_after + subject.options.label_delay
                and subject.models[model] not in subject.options.alerts.retired
            }
            for subject in self.subjects
        }

    @cached_property
    def tallies(self) -> list[Tally]:
        """All-time counts, for each subject and segment."""
        return read_tallies(
            self.snapshot, [(one, segment, Span()) for one in self.subjects for segment in self.segments]
        )

    def hours(self, subject: Subject) -> Mapping[int, Rows]:
        """The overall hours of the only experiment, on this subject's metric."""
        if (key := (subject.metric.name, subject.per_unit)) not in self._hours:
            self._hours[key] = read_hours(self.snapshot, subject)
        return self._hours[key]

    @cached_property
    def judgements(self) -> dict[Target, Judgement]:
        """Each challenger against the baseline, where both are watched and have enough events.

        Guardrails are judged overall, and their targets are `about` them.
        """
        tallies = [tally for tally in self.tallies if len(self.watched[tally.subject.experiment.id]) > 1]
        overall = [tally.subject for tally in tallies if tally.segment == OVERALL]
        tallies += read_tallies(
            self.snapshot, [(one.on(own), OVERALL, Span()) for one in overall for own in one.gated[1:]]
        )
        wanted = {}
        for own in read_contests(self.snapshot, tallies, self.now, max(1, len(self.every_segment))):
            for model, contest in own.items():
                subject, segment = contest.subject, self.segments[contest.segment]
                owner, about = subject.experiment.id, guardrail_of(subject)
                if model in (watched := self.watched[owner]) and subject.baseline in watched:
                    wanted[Target(owner, watched[model], segment, watched[subject.baseline], about)] = contest
        return {target: found for target, found in zip(wanted, judge([*wanted.values()]), strict=True) if found.enough}

    def settled(self, subjects: Iterable[Subject]) -> list[Tally]:
        """Overall counts of the predictions that are older than `label_delay`."""
        wanted = [(one, OVERALL, Span(EARLIEST, settled_until(one, OVERALL, self.now))) for one in subjects]
        return read_tallies(self.snapshot, wanted)

    def recall(self, kind: str, shape: type[Note]) -> dict[NoteKey, Note]:
        """What this kind noted at earlier looks."""
        owners = [subject.experiment.id for subject in self.subjects] or [SERVICE]
        stored = read_notes(self.snapshot, owners, kind, self.segments)
        self._stored_notes |= stored
        decoder = msgspec.msgpack.Decoder(shape)
        return {key: decoder.decode(note) for key, note in stored.items()}

    def note(self, key: NoteKey, note: object) -> None:
        """Keep this for later looks. It is stored together with the alerts that this look changes."""
        if (packed := msgspec.msgpack.encode(note)) != self._stored_notes.get(key):
            self.changed_notes[key] = packed


def guardrail_of(subject: Subject) -> str | None:
    """What a target is `about`: nothing for the experiment's metric, and a guardrail's name."""
    return None if subject.metric.name == subject.main else subject.metric.name


def tallied(own: Totals) -> dict[str, int]:
    return {"successes": round(own.good), "failures": own.n - round(own.good)}


def compared(found: Judgement, claim: str, **details: Any) -> Account:
    """A claim about a challenger, with the counts of both models, or their values where the counts would mislead."""
    subject, new, old = found.contest.subject, found.contest.challenger, found.contest.baseline
    counted = {"design": found.contest.design, "challenger": tallied(new), "baseline": tallied(old)}
    both, values = f"{standing(subject, new)} against {standing(subject, old)}", Sides(*found.contest.values)
    basis = pooled_basis(found.contest.settled, found.contest.model).given(found.contest.match)
    if basis.name != "all":
        both = like_with_like(subject.metric, basis.name, values)
    return f"{claim} ({both}).", {**details, "metric": subject.metric.name, **counted, "values": asdict(values)}
