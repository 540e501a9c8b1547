"""Which of an experiment's models are live, and so count against `limits.models`."""

from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from storage.aggregates.buckets import DAY
from storage.aggregates.totals import read_activity
from storage.database import Connection
from stream.aggregation.rules import Rules
from stream.events.columns import Coded, Columns

Times = Mapping[str, float]  # by model


def latest_times(events: Columns) -> Times:
    models = Coded.of([kind.model for kind in events.kinds.values])
    latest = np.full(len(models.values), -np.inf)
    np.maximum.at(latest, models.codes[events.kinds.codes], events.time)
    return dict(zip(models.values, latest.tolist(), strict=True))


@dataclass
class Roster:
    """It reads nothing until it is asked, which is only once an experiment has had as many models as the limit."""

    transaction: Connection
    experiment: int
    models: Mapping[str, int]
    rules: Rules
    in_batch: Callable[[], Times]
    now: float
    _last_events: list[float] | None = None  # of the models that are not retired, in order

    def live_beside(self, model: str) -> int:
        """How many were live at the time of this model's events, so that a backfill of many versions fits too."""
        if self._last_events is None:
            self._last_events = sorted(self._read())
        since = self.in_batch()[model] - self.rules.retire_after - self.rules.label_delay
        return len(self._last_events) - bisect_left(self._last_events, since)

    def add(self, model: str) -> None:
        if self._last_events is not None:
            insort(self._last_events, self.in_batch()[model])

    def _read(self) -> Iterable[float]:
        active = read_activity(self.transaction, [self.experiment])[self.experiment]
        since = self.now - self.rules.retire_after - self.rules.label_delay
        for model, number in self.models.items():
            times: list[float] = [own.day + DAY] if (own := active.get(number)) and own.arrival > since else []
            if (time := self.in_batch().get(model)) is not None:
                times.append(time)
            if times and model not in self.rules.retired:
                yield max(times)
