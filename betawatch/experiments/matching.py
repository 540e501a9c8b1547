"""Matched blocks over a window, or over an experiment's whole history from the latest checkpoint on."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np

from betawatch.experiments.series import NO_ROWS, Rows, Series, align, read_many_series, read_series
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.experiments.tallies import Tally
from betawatch.stats.arrays import Floats
from betawatch.stats.blocks import Blocks, block_sizes
from betawatch.stats.screens import lead_of
from betawatch.stats.split_drift import SplitDrift
from storage.aggregates import checkpoints
from storage.aggregates.buckets import DAY, EARLIEST, HOUR, MINUTE, OVERALL, Span, ceiling, finest, floor
from storage.database import Connection, Database
from storage.database.history import Era
from storage.experiments import names
from storage.experiments.names import Experiment

_FORMAT = 5  # of a checkpoint. Those of another format are never read, and are dropped at the next renewal.
_UNSEEN = -1  # stands for any challenger that has no events yet
_FEW_HOURS = 6  # too few to show whether a split is steady
_EARLY = 0.1  # of the outcomes that follow. Fewer before a challenger joined cannot sway a bucket.
_SHIFT, _MOST_SHIFTS = 4.0**2, 48  # squared standard errors, and hours
TRAIL = 14 * DAY  # how far back a history is matched by the minute


@dataclass(frozen=True, slots=True)
class Match:
    """A challenger against the baseline, up to some time."""

    blocks: Blocks = Blocks()  # noqa: RUF009 (frozen)
    split: SplitDrift = SplitDrift()  # noqa: RUF009
    has_gaps: bool = False  # the blocks leave out a bucket inside which the split moved

    @property
    def is_steady(self) -> bool:
        return self.split.is_steady and not self.has_gaps


class Matches(dict[int, Match]):
    """By challenger."""

    def __missing__(self, challenger: int) -> Match:
        return self.get(_UNSEEN) or Match()


class Wanted(NamedTuple):
    """`segments` is (OVERALL,), or any of the others."""

    subject: Subject
    segments: tuple[int, ...]
    span: Span = Span()

    @property
    def experiment(self) -> Experiment:
        return self.subject.experiment

    @property
    def baseline(self) -> int:
        return self.subject.baseline or UNSEEN_MODEL

    @property
    def scope(self) -> str:
        metric = self.subject.metric
        what = msgspec.json.encode((metric.measure, metric.is_reversed, self.subject.unit_times, self.subject.excluded))
        where = "overall" if self.segments == (OVERALL,) else "segments"
        return f"{_FORMAT}:{where}:{self.baseline}:{blake2b(what, digest_size=8).hexdigest()}"

    @property
    def hours_from(self) -> int:
        """Before this, a segment's hours may have expired into its days."""
        expired = self.experiment.hours_from
        return EARLIEST if expired is None or self.segments == (OVERALL,) else ceiling(expired, DAY)

    def has_edge(self, time: int) -> bool:
        width = MINUTE if self.segments == (OVERALL,) else HOUR if time >= self.hours_from else DAY
        return time % width == 0

    def stretches(self, span: Span, overall: int) -> list[tuple[int, Span]]:
        """The widths of the buckets to read, each with its part of the span."""
        days, fine = Span(span.start, min(span.end, self.hours_from)), Span(max(span.start, self.hours_from), span.end)
        both = (DAY, days), (overall if self.segments == (OVERALL,) else HOUR, fine)
        return [(width, own) for width, own in both if own.start < own.end]


State = dict[int, Matches]  # by segment
_STORED = msgspec.msgpack.Decoder(dict[int, dict[int, Match]])


def read_matches_of(snapshot: Connection, tallies: Sequence[Tally]) -> list[Matches]:
    """Over each tally's own segment and span."""
    groups: dict[tuple[int, int | None, str, bool, Span], list[int]] = defaultdict(list)
    for i, one in enumerate(tallies):
        subject = one.subject
        groups[subject.experiment.id, subject.baseline, subject.metric.name, one.segment == OVERALL, one.span].append(i)
    wanted = [
        Wanted(_for_matching(tallies[own[0]].subject), tuple(tallies[i].segment for i in own), tallies[own[0]].span)
        for own in groups.values()
    ]
    # A window has no checkpoints, so its minutes are read only if its hours do not show a steady split.
    windows = [
        i
        for i, one in enumerate(wanted)
        if one.segments == (OVERALL,) and EARLIEST < one.span.start < one.span.end - _FEW_HOURS * HOUR
    ]
    steps = [(wanted[i], State(), *wanted[i].span) for i in windows]
    states = {
        i: state
        for i, state in zip(windows, _advance(snapshot, steps, final=True, overall=HOUR), strict=True)
        if all(own.is_steady and own.split.buckets > _FEW_HOURS for own in state[OVERALL].values())
    }
    rest = [i for i in range(len(wanted)) if i not in states]
    states |= zip(rest, _read_states(snapshot, [wanted[i] for i in rest]), strict=True)
    found = {i: states[k][tallies[i].segment] for k, members in enumerate(groups.values()) for i in members}
    return [found[i] for i in range(len(tallies))]


def _for_matching(subject: Subject) -> Subject:
    return subject.on(replace(subject.metric, measure=subject.metric.measure.for_matching))


def _read_states(snapshot: Connection, wanted: Sequence[Wanted]) -> list[State]:
    whole = [one for one in wanted if one.span.start == EARLIEST]
    stored = iter(_starts(snapshot, whole, [one.span.end for one in whole]))
    starts = [next(stored) if one.span.start == EARLIEST else (State(), one.span.start) for one in wanted]
    steps = [(one, *start, one.span.end) for one, start in zip(wanted, starts, strict=True)]
    return _advance(snapshot, steps, final=True)


def read_trail(snapshot: Connection, tally: Tally, ends: Sequence[int]) -> list[Matches]:
    """The matches of a tally's challengers at each of these rising times. Before the last `TRAIL` they go by hours."""
    wanted = Wanted(tally.subject, (tally.segment,), tally.span)
    first = bisect_right(ends, ends[-1] - TRAIL) if tally.segment == OVERALL else len(ends)
    trail = list(_stages(snapshot, wanted, Matches(), [tally.span.start, *ends[:first]], HOUR))
    if first < len(ends):
        [state] = _read_states(snapshot, [wanted._replace(span=Span(tally.span.start, ends[first]))])
        start = Matches({model: state[OVERALL][model] for model in tally.subject.challengers})
        trail += [start, *_stages(snapshot, wanted, start, ends[first:], MINUTE)]
    return trail


def _stages(
    snapshot: Connection, wanted: Wanted, matches: Matches, edges: Sequence[int], overall: int
) -> Iterator[Matches]:
    """From the matches at the first edge, those at each of the others."""
    subject, [segment] = wanted.subject, wanted.segments
    stretches = []
    for width, span in wanted.stretches(Span(edges[0], edges[-1]), overall):
        series = read_series(snapshot, subject, [segment], width, span)[segment]
        own = {model: series.get(model, NO_ROWS) for model in subject.models}
        stretches.append((width, own, _unsteady(snapshot, wanted, width, span)))
    for start, end in pairwise([EARLIEST, *edges[1:]]):
        for width, series, unsteady in stretches:
            rows = {model: own[slice(*own[:, 0].searchsorted([start, end]))] for model, own in series.items()}
            matches = _extended(matches, rows, wanted.baseline, width, [], unsteady)
        yield matches


def renew_checkpoints(database: Database, subjects: Sequence[Subject], now: float, era: Era) -> None:
    """Keep checkpoints at ages that double, so that a late event costs a re-read of a few times its lateness.

    An experiment comes once for each of its metrics that needs them, and its other checkpoints are dropped.
    """
    if not subjects:
        return
    steps = [15 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, 12 * HOUR, *(DAY * 2**k for k in range(9))]
    edges = sorted({floor(now, step) - back * step for step in steps for back in (0, 1)})
    with database.write() as transaction:
        era.confirm(transaction)
        tickets = checkpoints.begin_renewal(transaction, {subject.experiment.id for subject in subjects})
    added = {}
    with database.read() as snapshot:
        # Listed any sooner, these could miss a segment whose events this renewal takes as seen.
        segments = names.read_names(snapshot, tickets, names.SEGMENT)
        wanted = [
            Wanted(subject, scope)
            for subject in subjects
            for scope in filter(None, [(OVERALL,), tuple(name.number for name in segments[subject.experiment.id])])
            if subject.metric.measure.adds and (scope == (OVERALL,) or subject.metric.name == subject.main)
        ]
        starts = _starts(snapshot, wanted, [edges[-1]] * len(wanted))
        for edge in edges:
            due = [i for i, one in enumerate(wanted) if starts[i][1] < edge and one.has_edge(edge)]
            for i, state in zip(due, _advance(snapshot, [(wanted[i], *starts[i], edge) for i in due]), strict=True):
                starts[i] = state, edge
                if any(state.values()):
                    added[wanted[i].experiment.id, wanted[i].scope, edge] = msgspec.msgpack.encode(state)
        scopes = {(one.experiment.id, one.scope) for one in wanted}
        dropped = [
            key
            for key in checkpoints.usable_checkpoints(snapshot, tickets)
            if key[:2] not in scopes or key[2] not in edges
        ]
    with database.write() as transaction:
        era.confirm(transaction)
        checkpoints.finish_renewal(transaction, tickets, added, dropped)


def _starts(snapshot: Connection, wanted: Sequence[Wanted], ends: Sequence[int]) -> list[tuple[State, int]]:
    """For each, the latest checkpoint that is no later than its end."""
    if not wanted:
        return []
    times = defaultdict(list)
    for experiment, scope, until in checkpoints.usable_checkpoints(snapshot, {one.experiment.id for one in wanted}):
        times[experiment, scope].append(until)
    keys = []
    for one, end in zip(wanted, ends, strict=True):
        earlier = [time for time in times[one.experiment.id, one.scope] if time <= end and one.has_edge(time)]
        keys.append((one.experiment.id, one.scope, max(earlier, default=EARLIEST)))
    stored = checkpoints.read_checkpoints(snapshot, [key for key in keys if key[2] != EARLIEST])
    states = [_STORED.decode(stored[key]) if key in stored else {} for key in keys]
    return [
        ({segment: Matches(own) for segment, own in state.items()}, key[2])
        for state, key in zip(states, keys, strict=True)
    ]


def _advance(
    snapshot: Connection, steps: Sequence[tuple[Wanted, State, int, int]], *, final: bool = False, overall: int = MINUTE
) -> list[State]:
    """Move each state from its start to its end. Those that need the same buckets share a query.

    A `final` state goes no further, so it need not be ready for a challenger that starts later.
    """
    states = [{segment: _of(one.subject, state.get(segment)) for segment in one.segments} for one, state, _, _ in steps]
    readers: dict[tuple[int, Span, tuple[int, ...]], list[int]] = defaultdict(list)
    for i, (one, _, start, end) in enumerate(steps):
        for width, span in one.stretches(Span(start, end), overall):
            readers[width, span, one.segments].append(i)
    for (width, span, segments), members in sorted(readers.items(), reverse=True):  # days come before hours
        series = _read_to_match(snapshot, [steps[i][0].subject for i in members], segments, width, span)
        later = [] if final and width != DAY else [_UNSEEN]
        for i, found in zip(members, series, strict=True):
            one = steps[i][0]
            unsteady = _unsteady(snapshot, one, width, span) if found else {}
            for segment, rows in found.items():
                states[i][segment] = _extended(states[i][segment], rows, one.baseline, width, later, unsteady)
    return states


def _read_to_match(
    snapshot: Connection, subjects: Sequence[Subject], segments: Collection[int], width: int, span: Span
) -> list[Series]:
    """Histograms are too large to read by the minute, except in the hours that would hide a change of the split."""
    coarse = [i for i, one in enumerate(subjects) if width < one.metric.measure.finest]
    plain = [one for i, one in enumerate(subjects) if i not in coarse]
    found = read_many_series(snapshot, plain, segments, width, span)
    for i in coarse:
        shifts = _shifts(snapshot, subjects[i], span)
        found[i:i] = read_many_series(snapshot, [subjects[i]], segments, width, span, shifts)
    return found


def _shifts(snapshot: Connection, subject: Subject, span: Span) -> list[Span]:
    """The hours in which a model began or stopped, or whose split differs most clearly from that of one beside it."""
    series = read_series(snapshot, subject.per_event().on(subject.metric.inputs), [OVERALL], HOUR, span)[OVERALL]
    surprises: dict[int, float] = defaultdict(float)
    for challenger in series.keys() & subject.challengers:
        times, joined = align(series.get(subject.baseline or UNSEEN_MODEL, NO_ROWS), series[challenger])
        old, new, n = joined[:, 0], joined[:, 4], joined[:, 0] + joined[:, 4]
        share = (new[1:] + new[:-1]) / (n[1:] + n[:-1])
        steps = np.diff(new / n) ** 2 / np.maximum(share * (1 - share) * (1 / n[1:] + 1 / n[:-1]), 1e-12)
        own = np.maximum(np.append(0, steps), np.append(steps, 0))
        own[np.flatnonzero(old * new)[[0, -1] if (old * new).any() else []]] = np.inf
        for hour, surprise in zip(times[own > _SHIFT].tolist(), own[own > _SHIFT].tolist(), strict=True):
            surprises[hour] = max(surprises[hour], surprise)
    kept = (hour for hour in surprises if finest(subject.experiment, OVERALL, hour) == MINUTE)
    hours = nlargest(_MOST_SHIFTS, kept, key=surprises.__getitem__)
    return [Span(max(hour, span.start), min(hour + HOUR, span.end)) for hour in hours]


def _of(subject: Subject, matches: Matches | None) -> Matches:
    if matches and subject.only is not None:
        return Matches({model: matches[model] for model in subject.challengers})
    return matches or Matches()


def _unsteady(snapshot: Connection, wanted: Wanted, width: int, span: Span) -> dict[int, list[int]]:
    """By challenger, the buckets inside which its share of the traffic moved, as the finer overall buckets show.

    A segment has nothing finer, so there such a bucket would compare the models over different times.
    """
    if wanted.segments == (OVERALL,):
        return {}
    subject = wanted.subject if wanted.subject.metric.measure.adds else wanted.subject.on(wanted.subject.metric.inputs)
    series = read_series(snapshot, subject, [OVERALL], MINUTE if width == HOUR else HOUR, span)[OVERALL]
    found = {}
    for challenger in series.keys() - {wanted.baseline}:
        times, joined = align(series.get(wanted.baseline, NO_ROWS), series[challenger])
        starts, firsts = np.unique(times // width * width, return_index=True)
        buckets = zip(starts.tolist(), np.split(joined, firsts[1:]), strict=False)
        found[challenger] = [start for start, rows in buckets if _has_moved(rows)]
    return found


def _has_moved(rows: Floats) -> bool:
    """By blocks, since two models that report their sums in different minutes have not moved.

    Blocks hide the time before the challenger joined. That matters where the baseline did otherwise then.
    """
    events = rows[:, [0, 4]].astype(np.int64)
    if len(events) < 2 or not events.any(axis=0).all():
        return False
    before, after = (own[:, :3].sum(axis=0).tolist() for own in np.split(rows, [np.flatnonzero(events[:, 1])[0]]))
    if 0 < _EARLY * after[0] < before[0]:
        change = lead_of(Blocks().matched, before, after)
        if change._replace(size=-abs(change.size)).shows_loss(0.0):
            return True
    return SplitDrift().extend(*block_sizes(*events.T)).moved


def _extended(
    matches: Matches,
    rows: Mapping[int, Rows],
    baseline: int,
    width: int,
    later: list[int],
    unsteady: Mapping[int, list[int]],
) -> Matches:
    extended = Matches()
    for challenger in _others(baseline, matches.keys() - {_UNSEEN}, rows, later):
        old = matches[challenger]
        times, joined = align(rows.get(baseline, NO_ROWS), rows.get(challenger, NO_ROWS))
        events = joined[:, [0, 4]].astype(np.int64).T
        steady = ~np.isin(times, unsteady[challenger]) if unsteady.get(challenger) else slice(None)
        used = times[steady]
        blocks = old.blocks.extend(used, joined[steady], width) if len(used) else old.blocks
        extended[challenger] = Match(blocks, old.split.extend(*events), old.has_gaps or len(used) < len(times))
    return extended


def _others(baseline: int, *models: Iterable[int]) -> Collection[int]:
    return set().union(*models) - {baseline}
