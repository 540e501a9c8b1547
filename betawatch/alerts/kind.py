"""What a kind of alert is given, and what it gives back."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import msgspec

from betawatch.experiments.contests import read_contests
from betawatch.experiments.recent import read_hours
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import Tally, read_tallies, settled_until
from betawatch.formats import percent
from betawatch.settings import Settings
from betawatch.verdicts.judge import Judgement, judge
from storage import activity
from storage.alerts import SERVICE, Alert, NoteKey, read_notes
from storage.buckets import EARLIEST, OVERALL, Span
from storage.counts import Counts, Series
from storage.database import Connection
from stream.values import shown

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


Firing = Mapping[Target, Alert]


class Kind(NamedTuple):
    """`check` yields all that should fire within a look. Whatever fires there and is not yielded resolves."""

    check: Callable[["Look", Firing], Iterable[Finding]]
    scopes: Collection[Scope]
    resolution: str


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

    @cached_property
    def watched(self) -> dict[int, dict[int, str]]:
        """By experiment, the models that have sent events and are not retired."""
        arrivals = activity.last_arrivals(self.snapshot, [subject.experiment.id for subject in self.subjects])
        return {
            subject.experiment.id: {
                model: subject.models[model]
                for model, arrived in sorted(arrivals[subject.experiment.id].items())
                if self.now - arrived < subject.options.alerts.retire_after + subject.options.label_delay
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

    @cached_property
    def hours(self) -> Mapping[int, Series]:
        """The overall hours of the only subject."""
        [subject] = self.subjects
        return read_hours(self.snapshot, subject)

    @cached_property
    def judgements(self) -> dict[Target, Judgement]:
        """Each challenger against the baseline, where both are watched and have enough events."""
        tallies = [tally for tally in self.tallies if len(self.watched[tally.subject.experiment.id]) > 1]
        wanted = {}
        for own in read_contests(self.snapshot, tallies, self.now, max(1, len(self.every_segment))):
            for model, contest in own.items():
                owner, baseline = contest.subject.experiment.id, contest.subject.baseline
                if model in (watched := self.watched[owner]) and baseline in watched:
                    wanted[Target(owner, watched[model], self.segments[contest.segment], watched[baseline])] = contest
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


def score(counts: Counts) -> str:
    """
    >>> score(Counts(successes=900, failures=100))
    '900/1,000 right, 90.00%'
    """
    return f"{counts.successes:,}/{counts.scored:,} right, {percent(counts.successes / max(1, counts.scored))}"


def tallied(counts: Counts) -> dict[str, int]:
    return {"successes": counts.successes, "failures": counts.failures}


def compared(found: Judgement, claim: str, **details: Any) -> Account:
    """A claim about a challenger, with the counts of both models."""
    new, old = found.contest.challenger, found.contest.baseline
    counted = {"design": found.contest.design, "challenger": tallied(new), "baseline": tallied(old)}
    return f"{claim} ({score(new)} against {score(old)}).", {**details, **counted}
