"""Matched blocks over an experiment's whole history, read from the latest checkpoint on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

import msgspec
import numpy as np

from betawatch.experiments.series import NO_ROWS, Rows, align, read_many_series, read_series
from betawatch.experiments.subjects import UNSEEN_MODEL, Subject
from betawatch.stats.blocks import Blocks, block_sizes
from betawatch.stats.evidence import Matched
from betawatch.stats.split_drift import SplitDrift
from storage.aggregates import checkpoints
from storage.aggregates.buckets import DAY, EARLIEST, HOUR, LATEST, MINUTE, OVERALL, Span, ceiling, floor
from storage.database import Connection, Database
from storage.database.history import Era
from storage.experiments import names
from storage.experiments.names import Experiment

_FORMAT = 3  # of a checkpoint. Those of another format are never read, and are dropped at the next renewal.
_UNSEEN = -1  # stands for any challenger that has no events yet


@dataclass(frozen=True, slots=True)
class Match:
    """A challenger against the baseline, up to some time."""

    blocks: Blocks = Blocks()  # noqa: RUF009 (frozen)
    split: SplitDrift = SplitDrift()  # noqa: RUF009


class Matches(dict[int, Match]):
    """By challenger."""

    def __missing__(self, challenger: int) -> Match:
        return self.get(_UNSEEN) or Match()


class Wanted(NamedTuple):
    """`segments` is (OVERALL,), or any of the others."""

    subject: Subject
    segments: tuple[int, ...]
    end: int = LATEST

    @property
    def experiment(self) -> Experiment:
        return self.subject.experiment

    @property
    def baseline(self) -> int:
        return self.subject.baseline or UNSEEN_MODEL

    @property
    def scope(self) -> str:
        metric = self.subject.metric
        what = msgspec.json.encode((metric.measure, metric.is_reversed, self.subject.per_unit, self.subject.excluded))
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


State = dict[int, Matches]  # by segment
_STORED = msgspec.msgpack.Decoder(dict[int, dict[int, Match]])


def read_matches(snapshot: Connection, wanted: Sequence[Wanted]) -> list[State]:
    """For each, the matches of its segments up to its end."""
    starts = _starts(snapshot, wanted, [one.end for one in wanted])
    steps = [(one, *start, one.end) for one, start in zip(wanted, starts, strict=True)]
    return _advance(snapshot, steps, final=True)


def read_trail(snapshot: Connection, subject: Subject, challenger: int, ends: Sequence[int]) -> Matched:
    """The overall evidence at each of these rising times, as arrays."""
    [start] = read_matches(snapshot, [Wanted(subject, (OVERALL,), ends[0])])
    series = read_series(snapshot, subject, [OVERALL], MINUTE, Span(ends[0], ends[-1]))[OVERALL]
    times, joined = align(series.get(subject.baseline or UNSEEN_MODEL, NO_ROWS), series.get(challenger, NO_ROWS))
    trail = [start[OVERALL][challenger].blocks]
    for first, last in pairwise(times.searchsorted(ends)):
        trail.append(trail[-1].extend(times[first:last], joined[first:last], MINUTE))
    return Matched(*np.array([blocks.closed for blocks in trail]).T)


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
            if scope == (OVERALL,) or subject.metric.name == subject.main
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
    snapshot: Connection, steps: Sequence[tuple[Wanted, State, int, int]], *, final: bool = False
) -> list[State]:
    """Move each state from its start to its end. Those that need the same buckets share a query.

    A `final` state goes no further, so it need not be ready for a challenger that starts later.
    """
    states = [{segment: state.get(segment, Matches()) for segment in one.segments} for one, state, _, _ in steps]
    readers: dict[tuple[int, Span, tuple[int, ...]], list[int]] = defaultdict(list)
    for i, (one, _, start, end) in enumerate(steps):
        fine = MINUTE if one.segments == (OVERALL,) else HOUR
        for width, span in (
            (DAY, Span(start, min(end, one.hours_from))),
            (fine, Span(max(start, one.hours_from), end)),
        ):
            if span.start < span.end:
                readers[width, span, one.segments].append(i)
    for (width, span, segments), members in sorted(readers.items(), reverse=True):  # days come before hours
        series = read_many_series(snapshot, [steps[i][0].subject for i in members], segments, width, span)
        later = [] if final and width != DAY else [_UNSEEN]
        for i, found in zip(members, series, strict=True):
            one = steps[i][0]
            unsteady = _unsteady(snapshot, one, width, span) if found and width != MINUTE else {}
            for segment, rows in found.items():
                states[i][segment] = _extended(states[i][segment], rows, one.baseline, width, later, unsteady)
    return states


def _unsteady(snapshot: Connection, wanted: Wanted, width: int, span: Span) -> dict[int, list[int]]:
    """By challenger, the buckets inside which its share of the traffic moved, as the finer overall buckets show.

    A segment has nothing finer, so there such a bucket would compare the models over different times.
    """
    series = read_series(snapshot, wanted.subject, [OVERALL], MINUTE if width == HOUR else HOUR, span)[OVERALL]
    found = {}
    for challenger in series.keys() - {wanted.baseline}:
        times, joined = align(series.get(wanted.baseline, NO_ROWS), series[challenger])
        starts, firsts = np.unique(times // width * width, return_index=True)
        events = np.split(joined[:, [0, 4]].astype(np.int64), firsts[1:])
        found[challenger] = [
            start
            for start, own in zip(starts.tolist(), events, strict=False)
            # By blocks, since two models that report their sums in different minutes have not moved.
            if len(own) > 1 and own.any(axis=0).all() and SplitDrift().extend(*block_sizes(*own.T)).moved
        ]
    return found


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
        extended[challenger] = (
            Match(old.blocks.extend(times[steady], joined[steady], width), old.split.extend(*events))
            if len(times)
            else old
        )
    return extended


def _others(baseline: int, *models: Iterable[int]) -> Collection[int]:
    return set().union(*models) - {baseline}
