"""What the segments say of a model's overall drop: which of them fell, or that traffic only moved among them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from betawatch.experiments.series import Rows, read_series
from betawatch.experiments.subjects import Subject, read_segments
from betawatch.experiments.tallies import read_segment_tallies, settled_until
from betawatch.stats.arrays import Values
from betawatch.stats.drop import STARTS, Drop, log_drop_above
from betawatch.stats.mix import SegmentMix
from storage.aggregates.buckets import DAY, EARLIEST, HOUR, OVERALL, Span, ceiling, enclosing
from storage.database import Connection

_WORST_SEGMENTS = 3
_MOST = 0.5  # of the rise in errors
_Z_99 = 2.326


class MovedMix(NamedTuple):
    key: str
    segment: str  # the one whose change of share did most harm
    share_before: float
    share_since: float
    expected: float  # the metric's value that the new mix gives if no segment has changed


@dataclass
class Causes:
    """Reads the segments only when it is asked."""

    snapshot: Connection
    subject: Subject
    model: int
    hours: Rows  # rows of (hour, right, wrong)
    drop: Drop
    now: float

    @property
    def start(self) -> int:
        return self.drop.onset.start if self.drop.onset else self.drop.reference.serves_from

    @property
    def since(self) -> tuple[float, float]:
        right, wrong = self.hours[self.hours[:, 0] >= self.start, 1:3].sum(axis=0).tolist()
        return right, wrong

    def worst_segments(self) -> list[dict[str, Any]]:
        """Ranked by the fall less three standard errors, so that a handful of events cannot lead."""
        if not self._names:
            return []
        falls = []
        tables = self._before, self._totals(self.start, None, settled=True)
        for segment, name in self._names.items():
            (_, n), (_, n_since) = both = [(table[segment][0], table[segment].sum()) for table in tables]
            if n and n_since:
                rates = [(s + 1) / (events + 2) for s, events in both]
                error = sqrt(sum(p * (1 - p) / events for p, events in zip(rates, (n, n_since), strict=True)))
                before, since = (self.subject.metric.value(float(good / events)) for good, events in both)
                seen = {"before": before, "since": since, "events": round(n_since)}
                falls.append((rates[0] - rates[1] - 3 * error, {"segment": name, **seen}))
        return [entry for fall, entry in sorted(falls, key=lambda pair: -pair[0])[:_WORST_SEGMENTS] if fall > 0]

    def moved_mix(self, known_key: str | None) -> MovedMix | None:
        """A key whose mix explains most of the drop, or did before, and leaves over too little for an alarm."""
        if not self._names or not self._before[OVERALL].any():
            return None
        keys = defaultdict(list)
        for segment, name in self._names.items():
            keys[name.partition("=")[0]].append(segment)
        table, normal = self._totals(self.start, None, settled=False), self.drop.reference.error_rate
        right, wrong = self.since
        found = []
        for key, segments in keys.items():
            mix = SegmentMix(*_with_absent([self._before[one] for one in segments], self._before[OVERALL]).T)
            events = _with_absent([table[one] for one in segments], table[OVERALL]).sum(axis=1)
            rise = float(mix.rise(events))
            if key == known_key or rise * (right + wrong) >= _MOST * (wrong - normal * (right + wrong)) > 0:
                found.append((rise, key, mix, events))
        for rise, key, mix, events in sorted(found, key=lambda one: -one[0]):
            if self._log_left_over(keys[key], mix, mix.doubt(events)) < self.drop.log_threshold:
                before, since = (one / max(one.sum(), 1) for one in (mix.right + mix.wrong, events))
                most = int(((since - before) * np.maximum(mix.rise(np.eye(events.size)), 0)).argmax())
                name = [*(self._names[one] for one in keys[key]), f"no {key}"][most]
                expected = self.subject.metric.value(1 - normal - rise)
                return MovedMix(key, name, float(before[most]), float(since[most]), expected)
        return None

    def _log_left_over(self, segments: Sequence[int], mix: SegmentMix, doubt: float) -> float:
        """The drop's own test, with each hour's limit moved by what that hour's mix explains."""
        reference, resolved, expired = self.drop.reference, self.drop.state.resolved, self.subject.experiment.hours_from
        first = max(
            reference.serves_from, EARLIEST if resolved is None else resolved + 1, ceiling(expired or EARLIEST, DAY)
        )
        hours = self.hours[self.hours[:, 0] >= first][-STARTS:]
        if not len(hours):
            return -np.inf
        times, wanted = hours[:, 0], [OVERALL, *segments]
        series = read_series(self.snapshot, self.subject, wanted, HOUR, Span(int(times[0]), int(times[-1]) + HOUR))
        events = np.zeros((len(wanted), times.size))
        for own, segment in zip(events, wanted, strict=True):
            if (rows := series[segment].get(self.model)) is not None:
                rows = rows[np.isin(rows[:, 0], times)]
                own[times.searchsorted(rows[:, 0])] = rows[:, 1] + rows[:, 2]
        rises = mix.rise(_with_absent(list(events[1:]), events[0]).T)
        limits = reference.limit + rises * (1 + self.subject.options.alerts.drop_tolerance)
        limits += _Z_99 * doubt * sqrt(reference.overdispersion)
        return log_drop_above(hours[:, 1], hours[:, 2], limits, reference.overdispersion)

    @cached_property
    def _names(self) -> dict[int, str]:
        return read_segments(self.snapshot, self.subject.experiment.id)

    @cached_property
    def _before(self) -> dict[int, Values]:
        reference = self.drop.reference
        return self._totals(reference.start, reference.end, settled=False, model=reference.model)

    def _totals(self, start: int, end: int | None, *, settled: bool, model: int | None = None) -> dict[int, Values]:
        """Right and wrong, overall and by segment, over the same whole buckets."""
        any_segment = min(self._names)
        span = enclosing(self.subject.experiment, any_segment, start, end)
        if settled:
            span = Span(span.start, settled_until(self.subject, any_segment, self.now))
        tallies = read_segment_tallies(self.snapshot, self.subject, [OVERALL, *self._names], span)
        totals = {one.segment: one.of(model or self.model) for one in tallies}
        return {segment: np.array([own.good, own.bad]) for segment, own in totals.items()}


def _with_absent(values: Sequence[Values], overall: Values) -> Values:
    """One row for each value of a key, and a last one for the events that lack the key."""
    return np.vstack([*values, np.maximum(overall - np.sum(values, axis=0), 0)])
