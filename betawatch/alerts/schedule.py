"""Which looks are due. No I/O."""

from collections.abc import Collection, Iterable, Mapping
from itertools import count
from typing import NamedTuple

from betawatch.alerts.kind import Scope
from betawatch.settings.experiment import ExperimentOptions
from storage.aggregates.buckets import HOUR, MINUTE
from storage.experiments.names import Experiment

SEGMENTS_A_LOOK = 32
_PULSE = 30
Options = Mapping[str, ExperimentOptions]  # by experiment


class Job(NamedTuple):
    scope: Scope
    experiments: tuple[int, ...] = ()
    part: int = 0  # which run of segments


class _Last(NamedTuple):
    turn: int
    version: int
    time: float


_NEVER = _Last(-1, -1, 0.0)


class Schedule:
    """Whatever has waited longest goes first, so a short budget delays looks and starves none."""

    def __init__(self) -> None:
        self._last: dict[tuple[Scope, int, int], _Last] = {}
        self._turns = count()

    def in_bulk(
        self, scope: Scope, experiments: Iterable[Experiment], options: Options, now: float, size: int
    ) -> list[Job]:
        due = [job.experiments[0] for job in self._due(((scope, one, 0) for one in experiments), options, now)]
        return [Job(scope, tuple(due[start : start + size])) for start in range(0, len(due), size)]

    def one_by_one(
        self, experiments: Collection[Experiment], segments: Mapping[int, int], options: Options, now: float
    ) -> list[Job]:
        wanted = [(Scope.HISTORY, one, 0) for one in experiments]
        for one in experiments:
            if options[one.name].alerts.max_segments:
                wanted += [
                    (Scope.SEGMENTS, one, part) for part in range(-(-segments.get(one.id, 0) // SEGMENTS_A_LOOK))
                ]
        return self._due(wanted, options, now)

    def done(self, job: Job, versions: Mapping[int, int], now: float) -> None:
        for experiment in job.experiments:
            self._last[job.scope, experiment, job.part] = _Last(next(self._turns), versions[experiment], now)

    def keep_only(self, experiments: Collection[int]) -> None:
        self._last = {key: last for key, last in self._last.items() if key[1] in experiments}

    def _due(self, wanted: Iterable[tuple[Scope, Experiment, int]], options: Options, now: float) -> list[Job]:
        due = []
        for scope, experiment, part in wanted:
            last = self._last.get((scope, experiment.id, part), _NEVER)
            if scope is Scope.PULSE:
                changed, period = last is _NEVER, _PULSE
            else:
                # With no new event, time still closes buckets, ends `label_delay`, and retires models.
                settling = last.time < experiment.updated + options[experiment.name].label_delay + HOUR
                changed, period = last.version != experiment.version, MINUTE if settling else HOUR
            if changed or now // period != last.time // period:
                due.append((last.turn, Job(scope, (experiment.id,), part)))
        return [job for _, job in sorted(due, key=lambda pair: pair[0])]
