"""A database, a clock and a watcher, driven by hand."""

import math

from betawatch.alerts.listing import read_alerts
from betawatch.alerts.watcher import Watcher
from betawatch.results.gate import decide_gate
from betawatch.runtime import Runtime
from betawatch.service.deciding import Proposal, decide
from betawatch.settings import Settings
from storage.publishing import leases
from storage.publishing.deliveries import count_deliveries
from stream.events.fields import Origin

MINUTE, HOUR, DAY = 60, 3600, 86400
START = 1_767_225_600  # 2026-01-01T00:00:00Z


def counts(model, right, total, **fields):
    return {"model": model, "successes": int(right), "failures": int(total - right), **fields}


def pairs(first_id, both, only_a, only_b, neither, **fields):
    cells = [(1, 1)] * both + [(1, 0)] * only_a + [(0, 1)] * only_b + [(0, 0)] * neither
    return [
        {"model": model, "example_id": first_id + i, "correct": right, **fields}
        for i, cell in enumerate(cells)
        for model, right in zip("AB", cell, strict=True)
    ]


class Site:
    def __init__(self, database, now=START):
        self.database, self.now = database, now
        self.restart()

    def restart(self, settings=None, budget=math.inf, **defaults):
        """A new process on the same database. Keywords are the `[defaults]` table."""
        given = Settings.model_validate({"defaults": defaults, **(settings or {})})
        self.runtime = Runtime(given, self.database, lambda: self.now)
        self.watcher, self._committer = Watcher(self.runtime, budget), self.runtime.committer()

    def send(self, *events):
        def fill(batch):
            for event in events:
                batch.add_fields(event, Origin("test", self.now, "default"))

        return self._committer.commit(fill)

    def exclude(self, start, until):
        decide(self.runtime, self.runtime.settings, "default", Proposal(action="exclude", start=start, until=until), "")

    def lease(self, holder="test"):
        with self.database.write() as transaction:
            return leases.acquire(transaction, "publisher", holder, 15, self.now)

    def tick(self, after=0):
        """Move the clock on, look, and give the kinds that fire."""
        self.now += after
        self.watcher.tick(self.lease())
        return sorted(alert.kind for alert in self.alerts(state="firing"))

    def alerts(self, kind=None, **filters):
        with self.database.read() as snapshot:
            return [alert for alert in read_alerts(snapshot, **filters) if kind in (None, alert.kind)]

    def undelivered(self):
        with self.database.read() as snapshot:
            return count_deliveries(snapshot)

    def gate(self, **question):
        question = {"experiment": "default", "challenger": "B", "baseline": "A", **question}
        with self.database.read() as snapshot:
            return decide_gate(snapshot, self.runtime.settings, self.now, **question)
