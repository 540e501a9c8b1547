"""An experiment's counts over one segment and stretch of time, without its excluded periods."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any

from betawatch.client.result import Design
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.totals import Shared, Totals, shared_of
from storage.aggregates.buckets import LATEST, OVERALL, Span, finest, floor
from storage.database import Connection
from stream.aggregation import sums
from stream.aggregation.statistics import Accuracy
from stream.aggregation.statistics.outcomes import Counts, model_counts

_AT_ONCE = 2000  # segments in a query, since databases limit its parameters
_NO_ANSWERS, _NO_TOTALS, _NOTHING_SHARED = Counts(), Totals(), Shared()


@dataclass(frozen=True, slots=True)
class Tally:
    """A subject's counts over one segment and span. All but `answers` are of the subject's metric."""

    subject: Subject
    segment: int
    span: Span
    models: Mapping[int, Counts]
    totals: Mapping[int, Totals]  # by unit, if the subject is
    by_event: Mapping[int, Totals]
    pairs: Sequence[Mapping[tuple[int, int], Shared]]  # the lower number first; of a ratio, its two parts

    def answers(self, model: int | None) -> Counts:
        return self.models.get(model or UNSEEN_MODEL, _NO_ANSWERS)

    def of(self, model: int | None) -> Totals:
        return self.totals.get(model or UNSEEN_MODEL, _NO_TOTALS)

    def events(self, model: int | None) -> Totals:
        return self.by_event.get(model or UNSEEN_MODEL, _NO_TOTALS)

    def observed(self, model: int | None) -> float:
        """The model's value, with what lies past the metric's range."""
        metric, own = self.subject.metric, self.of(model)
        return metric.value(own.mean + (own if metric.is_open else self.events(model)).excess)

    def pair(self, challenger: int) -> Shared:
        baseline, metric = self.subject.baseline or UNSEEN_MODEL, self.subject.metric
        key = min(baseline, challenger), max(baseline, challenger)
        found = [own.get(key, _NOTHING_SHARED) for own in self.pairs]
        return shared_of(metric, found if baseline < challenger else [own.swapped() for own in found])

    def is_binary(self, challenger: int) -> bool:
        """Whether the pairs of this challenger make a 2x2 table."""
        if self.subject.metric.is_open or not self.subject.metric.measure.adds:
            return False
        return len(self.pairs) == 1 and self.of(self.subject.baseline).is_binary and self.of(challenger).is_binary

    def design(self, challenger: int) -> Design:
        if self.subject.per_unit and self.subject.metric.ratio:
            return "independent"  # which units have a precision depends on the model, so its pairs are no sample
        if self.subject.options.design != "auto":
            return self.subject.options.design
        rollout = self.subject.decided.running
        if rollout and rollout.settings.by == "unit" and rollout.model == self.subject.models[challenger]:
            return "independent"  # a unit has both models only by changing from one to the other, at another time
        shared = self.pair(challenger).size
        return "paired" if shared and 2 * shared >= self.of(challenger).n else "independent"


def read_tallies(snapshot: Connection, wanted: Sequence[tuple[Subject, int, Span]]) -> list[Tally]:
    """The counts of each (subject, segment, span). Those with the same spans and measure share their queries."""
    reader, planned = _Reader(snapshot), []
    wanted = [(subject.over(span), segment, span) for subject, segment, span in wanted]
    for subject, segment, span in wanted:
        metric, per_unit = subject.metric, subject.per_unit
        place, spans = (subject.experiment.id, segment), subject.kept(segment, span)
        ask = partial(reader.ask, place, [spans])
        parts = metric.ratio.parts if metric.ratio and not per_unit else [metric.measure]
        paired_with = None if segment == OVERALL else subject.baseline or UNSEEN_MODEL
        planned.append(
            (
                reader.ask(place, spans, model_counts),
                None if metric.measure == Accuracy() else ask(sums.model_sums, metric.measure, None),
                ask(sums.model_sums, metric.measure, subject.unit_times) if per_unit else None,
                [ask(sums.pair_sums, part, subject.unit_times, paired_with) for part in parts],
            )
        )
    tallies = []
    for (subject, segment, span), (answers, events, units, pairs) in zip(wanted, planned, strict=True):
        models, is_reversed = answers(Counts), subject.metric.is_reversed
        counted = events(Totals) if events else {m: Totals.counted(n.successes, n.failures) for m, n in models.items()}
        found: list[dict[Any, Any]] = [units(Totals) if units else counted, counted, *(own(Shared) for own in pairs)]
        if is_reversed:
            found = [{key: one.reversed() for key, one in own.items()} for own in found]
        tallies.append(Tally(subject, segment, span, models, found[0], found[1], found[2:]))
    return tallies


class _Reader:
    """Collects questions, and answers all those of one query when the first of them is wanted."""

    def __init__(self, snapshot: Connection) -> None:
        self._snapshot = snapshot
        self._keys: dict[Hashable, set[tuple[int, int]]] = defaultdict(set)
        self._found: dict[Hashable, Any] = {}

    def ask(
        self, key: tuple[int, int], spans: Sequence[Hashable], read: Callable[..., Any], *more: Hashable
    ) -> Callable[[Callable[..., Any]], dict[Any, Any]]:
        """Gives a function from a shape to the sums over the spans, by model or pair, in that shape."""
        queries = [(read, span, more) for span in spans]
        for query in queries:
            self._keys[query].add(key)

        def answer(shape: Callable[..., Any]) -> dict[Any, Any]:
            rows: dict[Any, Any] = {}
            for query in queries:
                if query not in self._found:
                    ids, segments = map(set, zip(*self._keys[query], strict=True))
                    self._found[query] = read(self._snapshot, ids, segments, query[1], *more)
                for who, own in self._found[query][key].items():
                    rows[who] = list(map(add, rows[who], own)) if who in rows else own
            return {who: shape(*row) for who, row in rows.items()}

        return answer


def read_overall(
    snapshot: Connection,
    read: Callable[[Connection, Collection[int], Span], Sequence[Any]],
    wanted: Sequence[tuple[int, Sequence[Span]]],
) -> list[dict[tuple[int, int], list[int]]]:
    """For each (experiment, spans), the sums of the rows that `read` gives, by their two keys. A span is one query."""
    ids, rows = defaultdict(set), defaultdict(list)
    for experiment, spans in wanted:
        for span in spans:
            ids[span].add(experiment)
    for span, own in ids.items():
        for experiment, *row in read(snapshot, own, span):
            rows[experiment, span].append(row)
    found = []
    for experiment, spans in wanted:
        total: dict[tuple[int, int], list[int]] = {}
        for a, b, *values in (row for span in spans for row in rows[experiment, span]):
            total[a, b] = list(map(add, total[a, b], values)) if (a, b) in total else values
        found.append(total)
    return found


def read_segment_tallies(snapshot: Connection, subject: Subject, segments: Collection[int], span: Span) -> list[Tally]:
    wanted = [(subject, segment, span) for segment in segments]
    return [one for i in range(0, len(wanted), _AT_ONCE) for one in read_tallies(snapshot, wanted[i : i + _AT_ONCE])]


def settled_until(subject: Subject, segment: int, now: float, end: int = LATEST) -> int:
    """The bucket edge before which predictions have had `label_delay` to get their labels."""
    if not subject.options.label_delay:
        return end
    time = min(now, end) - subject.options.label_delay
    return floor(time, finest(subject.experiment, segment, time))
