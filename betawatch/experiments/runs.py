"""When each challenger's present run began. A name that comes back after a pause may be another model."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from betawatch.experiments.layers import Layers
from storage.aggregates.buckets import DAY, EARLIEST, HOUR, LATEST, MINUTE, OVERALL, Span
from storage.database import Connection
from storage.experiments import notices
from stream.aggregation.statistics import Measure
from stream.aggregation.statistics.outcomes import Series, last_minute, model_series, nth_minute
from stream.aggregation.sums import pair_sums

_MISSED = 7  # events at its usual share. By chance, a model misses this many once in a thousand times.
_DIP = 0.75
_LATE = 5 * MINUTE
_CODES = {"pause": "name_reused", "restore": "name_reused", "unit": notices.USERS_REPEAT}  # that overrule each cause


class Run(NamedTuple):
    first: int  # the day of its first event
    restarts: Mapping[str, int]  # by cause (pause, restore, unit, rollout or joined): no earlier event is evidence
    last: int = LATEST  # the minute of its latest event, if it was restored

    @property
    def is_awaited(self) -> bool:
        """It was restored and has sent nothing since. Its old figures stand until it does, and decide nothing."""
        return self.restarts.get("restore", EARLIEST) > self.last

    @property
    def restart(self) -> str | None:
        causes = [
            cause
            for cause, time in self.restarts.items()
            if (self.first < time or (cause in ("rollout", "joined") and time > EARLIEST))
            and (cause != "restore" or not self.is_awaited)
        ]
        return max(causes, key=self.restarts.__getitem__, default=None)

    @property
    def start(self) -> int:
        return self.restarts[self.restart] if self.restart else self.first

    def given(self, accepted: Collection[str]) -> "Run":
        kept = {cause: time for cause, time in self.restarts.items() if _CODES.get(cause) not in accepted}
        return self._replace(restarts=kept)


def read_runs(
    snapshot: Connection, serving: Mapping[int, tuple[Layers, Mapping[int, str]]], by_units: Mapping[int, Measure]
) -> dict[int, dict[int, Run]]:
    """`serving` has each experiment's settings, and its models in service. Gives the runs of those that have events.

    `by_units` has the metric of each experiment that is judged by unit.
    """
    days = model_series(snapshot, list(serving), [OVERALL], DAY, Span()) if serving else {}
    by_unit = [experiment for experiment, (layers, _) in serving.items() if layers.options.unit]
    noticed = notices.read_notices(snapshot, by_unit) if by_unit else {}
    found: dict[int, dict[int, Run]] = {}
    for experiment, (layers, models) in serving.items():
        options, series, own = layers.options, days[experiment, OVERALL], found.setdefault(experiment, {})
        unitless = [
            int(one.latest) + MINUTE
            for one in noticed.get(experiment, ())
            if (one.code, one.subject) == (notices.USERS_REPEAT, options.unit) and one.latest is not None
        ]
        for model in models.keys() & series.keys():
            restarts = {"restore": layers.decided.restored.get(models[model], EARLIEST)}
            restarts["unit"] = max(unitless, default=EARLIEST)
            if models[model] != options.baseline:
                restarts["pause"] = _read_return(snapshot, experiment, series, model)
            if (rollout := layers.decided.running) and rollout.model == models[model]:
                restarts["rollout"] = _read_beginning(snapshot, experiment, model, rollout.since)
            elif experiment in by_units and models[model] != options.baseline:
                restarts["joined"] = _read_joining(snapshot, experiment, model, models.keys(), by_units[experiment])
            last = last_minute(snapshot, experiment, model) if restarts["restore"] > EARLIEST else None
            own[model] = Run(int(series[model][0, 0]), restarts, LATEST if last is None else last).given(options.accept)
    return found


def _read_joining(snapshot: Connection, experiment: int, model: int, serving: Collection[int], measure: Measure) -> int:
    """When it joined a model that was serving its users already. What they did before is of another time.

    Models that share examples are compared on those, whenever each scored them.
    """
    first = nth_minute(snapshot, experiment, model, 1) or EARLIEST
    for other in set(serving) - {model}:
        began, ended = nth_minute(snapshot, experiment, other, 1), last_minute(snapshot, experiment, other)
        if began is not None and ended is not None and began + _LATE < first <= ended:
            shared = pair_sums(snapshot, [experiment], measure=measure, model=model)[experiment, OVERALL]
            return EARLIEST if any(own.n for own in shared.values()) else first
    return EARLIEST


def _read_beginning(snapshot: Connection, experiment: int, model: int, since: int) -> int:
    """An application may take up a rollout late. Its baseline's units must not be older than the model's."""
    first = nth_minute(snapshot, experiment, model, 1)
    return first + MINUTE if first is not None and first > since + _LATE else since


def _read_return(snapshot: Connection, experiment: int, days: Mapping[int, Series], model: int) -> int:
    """The hour in which it last came back after a day or more in which only others served."""
    for span, share in _dips(days, model):
        hours = model_series(snapshot, [experiment], [OVERALL], HOUR, span)[experiment, OVERALL]
        times = hours[model][:, 0] if model in hours else np.empty(0)
        for i in np.flatnonzero(np.diff(times) > DAY)[::-1]:
            served = sum(
                rows[(rows[:, 0] > times[i]) & (rows[:, 0] < times[i + 1]), 1:].sum() for rows in hours.values()
            )
            if share * served >= _MISSED:
                return int(times[i + 1])
    return EARLIEST


def _dips(days: Mapping[int, Series], model: int) -> Iterator[tuple[Span, float]]:
    """From one of its days to the next, latest first, where a pause could hide; and its events for each other one.

    A pause of a day takes half of one day's traffic or more, so days with a steady share need no closer look.
    """
    if len(times := days[model][:, 0]) < 2:
        return
    every, own = np.concatenate(list(days.values())), days[model][:, 1:].sum(axis=1)
    every = every[np.isin(every[:, 0], times)]
    others = np.bincount(times.searchsorted(every[:, 0]), every[:, 1:].sum(axis=1)) - own
    shares = np.pad(own / np.maximum(others, 1), 1, constant_values=np.inf)
    is_low = shares[1:-1] < _DIP * np.maximum(shares[:-2], shares[2:])
    for i in np.flatnonzero(is_low[:-1] | is_low[1:] | (np.diff(times) > DAY))[::-1]:
        share = min(1.0, own[i : i + 2].sum() / max(1, others[i : i + 2].sum()))
        yield Span(int(times[i]), int(times[i + 1]) + DAY), share
