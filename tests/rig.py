"""A database with a committer, a publisher's settings and a clock that a test moves by hand."""

import json
import math
import re
import shlex

import msgspec
from sqlalchemy import text

from betawatch.results.gate import decide_gate
from betawatch.results.reading import Query, read_result
from betawatch.runtime import Runtime
from betawatch.service.deciding import Proposal, change_settings, decide
from betawatch.settings import Settings
from betawatch.settings.assignments import setting
from storage.experiments import names
from stream.events.fields import Origin
from stream.maintenance import recount, retention
from stream.maintenance.verify import Verification

NOON = 1_780_315_200  # 2026-06-01T12:00:00Z
MINUTE, HOUR, DAY = 60, 3600, 86400


class Rig:
    def __init__(self, database, **settings):
        self.now = NOON
        self.database = database
        self.runtime = Runtime(Settings.model_validate(settings), database, clock=lambda: self.now)
        self.committer = self.runtime.committer()

    def send(self, *events, **options):
        """Commit dicts, or one message given as bytes."""
        data = events[0] if events and isinstance(events[0], bytes) else "\n".join(map(json.dumps, events)).encode()
        return self.committer.commit(lambda batch: batch.add_json(data, Origin("test", batch.now)), **options)

    def result(self, experiment="default", **query):
        with self.database.read() as snapshot:
            found = read_result(snapshot, experiment, self.runtime.settings, Query(**query), self.now)
        return json.loads(msgspec.json.encode(found))

    def counts(self, experiment="default", **query):
        """(right, wrong, pending) by model."""
        models = self.result(experiment, **query)["models"]
        return {name: (own["successes"], own["failures"], own["pending"]) for name, own in models.items()}

    def comparison(self, **query):
        [only] = self.result(**query)["comparisons"]
        return only

    def warnings(self, **query):
        return {warning["code"]: warning["message"] for warning in self.result(**query)["warnings"]}

    def under(self, **defaults):
        """Change the settings, as a publisher that read its file again would."""
        self.runtime.settings = Settings.model_validate({"defaults": {"baseline": "A", **defaults}})
        self.catch_up()
        return self

    def gate(self, **question):
        question = {"experiment": "default", "challenger": "B", **question}
        with self.database.read() as snapshot:
            return decide_gate(snapshot, self.runtime.settings, self.now, **question)

    def checks(self, **question):
        """Those that do not pass."""
        return {check.name: check.decision for check in self.gate(**question).checks if check.decision != "pass"}

    def decide(self, action, model=None, **more):
        proposal = msgspec.convert({"action": action, "model": model, **more}, Proposal)
        return decide(self.runtime, self.runtime.settings, "default", proposal, "a test")

    def set(self, **patch):
        change_settings(self.runtime, self.runtime.settings, "default", patch, "a test", None, math.inf)
        return self

    def follow(self, message):
        """Run the first `experiments set` that a message suggests."""
        [experiment, *assigned] = shlex.split(re.search("`betawatch experiments set ([^`]*)`", message)[1])
        assert experiment == "default"
        return self.set(**setting(assigned))

    def catch_up(self, leading=True):
        return list(recount.catch_up(self.committer, leading=leading))

    def prune(self):
        return list(retention.prune(self.database, self.now, **self.runtime.settings.retention.model_dump()))

    def differences(self):
        with self.database.read() as snapshot:
            return [line for one in names.all_experiments(snapshot) for line in Verification(snapshot, one).differences]

    def sql(self, statement):
        with self.database.write() as transaction:
            found = transaction.execute(text(statement))
            return [tuple(row) for row in found] if found.returns_rows else None


def summed(model, right, total, **fields):
    return {"model": model, "successes": right, "failures": total - right, **fields}


def pairs(both, only_a, only_b, neither, first_id=0, **fields):
    """Outcomes of the models A and B on shared examples."""
    cells = [(True, True)] * both + [(True, False)] * only_a + [(False, True)] * only_b + [(False, False)] * neither
    return [
        {"model": model, "example_id": first_id + i, "correct": correct, **fields}
        for i, cell in enumerate(cells)
        for model, correct in zip("AB", cell, strict=True)
    ]


def table(comparison):
    paired = comparison["paired"]
    return paired and (paired["both"], paired["baseline_only"], paired["challenger_only"], paired["neither"])
