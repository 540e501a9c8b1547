"""An experiment's counts over one segment and stretch of time."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from storage import counts
from storage.buckets import LATEST, Span, finest, floor
from storage.counts import Counts, PairCounts, Pairs
from storage.database import Connection

Design = Literal["paired", "independent"]
_AT_ONCE = 2000  # segments in a query, since databases limit its parameters


@dataclass(frozen=True, slots=True)
class Tally:
    """A subject's counts over one segment and span."""

    subject: Subject
    segment: int
    span: Span
    models: Mapping[int, Counts]
    pairs: Pairs

    def of(self, model: int | None) -> Counts:
        return (self.models.get(model) if model else None) or Counts()

    def pair(self, challenger: int) -> PairCounts:
        return self.pairs.between(self.subject.baseline or UNSEEN_MODEL, challenger)

    def design(self, challenger: int) -> Design:
        if self.subject.options.design != "auto":
            return self.subject.options.design
        shared = self.pair(challenger).total
        return "paired" if shared and 2 * shared >= self.of(challenger).scored else "independent"


def read_tallies(snapshot: Connection, wanted: Sequence[tuple[Subject, int, Span]]) -> list[Tally]:
    """The counts of each (subject, segment, span). Those with the same span share their queries."""
    by_span = defaultdict(list)
    for subject, segment, span in wanted:
        by_span[span].append((subject.experiment.id, segment))
    found = {}
    for span, keys in by_span.items():
        ids, segments = {key[0] for key in keys}, {key[1] for key in keys}
        found[span] = (
            counts.model_counts(snapshot, ids, segments, span),
            counts.pair_counts(snapshot, ids, segments, span),
        )
    return [
        Tally(subject, segment, span, *(table[subject.experiment.id, segment] for table in found[span]))  # type: ignore[arg-type]
        for subject, segment, span in wanted
    ]


def read_segment_tallies(snapshot: Connection, subject: Subject, segments: Collection[int], span: Span) -> list[Tally]:
    wanted = [(subject, segment, span) for segment in segments]
    return [one for i in range(0, len(wanted), _AT_ONCE) for one in read_tallies(snapshot, wanted[i : i + _AT_ONCE])]


def settled_until(subject: Subject, segment: int, now: float, end: int = LATEST) -> int:
    """The bucket edge before which predictions have had `label_delay` to get their labels."""
    if not subject.options.label_delay:
        return end
    time = min(now, end) - subject.options.label_delay
    return floor(time, finest(subject.experiment, segment, time))
