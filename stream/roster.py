"""Which of an experiment's models are live, and so count against `limits.models`."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from storage.aggregates import activity
from storage.aggregates.buckets import DAY
from storage.database import Connection
from stream.events.reader import Event
from stream.rules import Rules

Times = Mapping[tuple[str, str], float]  # by (experiment, model)


def latest_times(events: Iterable[Event]) -> Times:
    latest: dict[tuple[str, str], float] = {}
    for event in events:
        model = event.experiment, event.model
        latest[model] = max(event.time, latest.get(model, event.time))
    return latest


@dataclass
class Roster:
    """It reads nothing until it is asked, which is only once an experiment has had as many models as the limit."""

    transaction: Connection
    experiment: int
    name: str
    models: Mapping[str, int]
    rules: Rules
    in_batch: Callable[[], Times]
    now: float
    _last_events: list[float] | None = None  # of the models that are not retired, in order

    def live_beside(self, model: str) -> int:
        """How many were live at the time of this model's events, so that a backfill of many versions fits too."""
        if self._last_events is None:
            self._last_events = sorted(self._read())
        since = self.in_batch()[self.name, model] - self.rules.retire_after - self.rules.label_delay
        return len(self._last_events) - bisect_left(self._last_events, since)

    def add(self, model: str) -> None:
        if self._last_events is not None:
            insort(self._last_events, self.in_batch()[self.name, model])

    def _read(self) -> Iterable[float]:
        arrivals = activity.last_arrivals(self.transaction, [self.experiment])[self.experiment]
        days = activity.last_days(self.transaction, [self.experiment])[self.experiment]
        since = self.now - self.rules.retire_after - self.rules.label_delay
        for model, number in self.models.items():
            times: list[float] = [days[number] + DAY] if arrivals.get(number, since) > since else []
            if (time := self.in_batch().get((self.name, model))) is not None:
                times.append(time)
            if times and model not in self.rules.retired:
                yield max(times)
