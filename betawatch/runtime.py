"""What the parts of a running service share."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace

from betawatch.experiments.layers import read_layers
from betawatch.experiments.metrics import rules_of
from betawatch.settings import Settings
from storage.database import Connection, Database
from stream.aggregation.rules import Rules
from stream.commit import Committer


@dataclass
class Runtime:
    settings: Settings  # SIGHUP replaces them, so read them anew for each piece of work
    database: Database
    clock: Callable[[], float] = time.time
    speed: float = 1.0  # how many times faster than real time the clock runs, as it does in the demo
    # By the name of each part that this process runs: why it cannot work just now, or None.
    checks: dict[str, Callable[[], str | None]] = field(default_factory=dict)
    # Each is told the seconds that every commit took.
    commit_observers: list[Callable[[float], None]] = field(default_factory=list)

    def committer(self) -> Committer:
        """A way into the commit path. Make one for each source, so that sources do not wait for each other."""
        return Committer(
            self.database, self.settings.limits, rules_of=self.rules_of, clock=self.clock, on_commit=self._committed
        )

    def rules_of(self, transaction: Connection, experiments: Collection[str]) -> dict[str, Rules]:
        return {
            name: replace(rules_of(layers.options), excluded=tuple(layers.decided.excluded))
            for name, layers in read_layers(transaction, experiments, self.settings).items()
        }

    def _committed(self, seconds: float) -> None:
        self.database.confirm_room()
        for observe in self.commit_observers:
            observe(seconds)


def open_runtime(settings: Settings) -> Runtime:
    return Runtime(settings, Database(settings.database.get_secret_value()))
