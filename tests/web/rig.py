"""The application in the test's own process, on a clock that the test sets."""

import json
from contextlib import closing, contextmanager

from fastapi.testclient import TestClient

from betawatch.alerts.watcher import Watcher
from betawatch.runtime import Runtime
from betawatch.service.publisher import Publisher
from betawatch.settings import Settings
from betawatch.web.app import create_app
from storage.database import Database
from tests.scratch import migrated

MINUTE, HOUR, DAY = 60, 3600, 86400
MIDNIGHT = 1_767_225_600  # 2026-01-01
NOON = MIDNIGHT + 12 * HOUR


def counts(model, successes, failures, **fields):
    return {"model": model, "successes": successes, "failures": failures, **fields}


def pairs(both, only_a, only_b, neither, prefix="", **fields):
    """Outcomes of models a and b on shared examples."""
    cells = [(1, 1)] * both + [(1, 0)] * only_a + [(0, 1)] * only_b + [(0, 0)] * neither
    return [
        {"model": model, "correct": correct, "example_id": f"{prefix}{i}", **fields}
        for i, cell in enumerate(cells)
        for model, correct in zip("ab", cell, strict=True)
    ]


def strict(response):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    assert response.headers["content-type"] == "application/json"
    return json.loads(response.text, parse_constant=refuse)


class Api:
    def __init__(self, database, probes_only=False, **settings):
        self.now = NOON
        self.runtime = Runtime(Settings.model_validate(settings), database, clock=lambda: self.now)
        self.app = create_app(self.runtime, probes_only=probes_only)
        self.http = TestClient(self.app, base_url="http://localhost:8420")
        self._publisher = Publisher(self.runtime)

    def send(self, events, **params):
        answer = strict(self.http.post("/v1/events", content=json.dumps(events), params=params))
        assert answer == {"accepted": len(events), "rejected": []}

    def get(self, path, status=200, **params):
        response = self.http.get(path, params=params)
        assert response.status_code == status, response.text
        return strict(response)

    def scores(self, **params):
        models = self.get("/v1/comparisons", **params)["models"]
        return {name: (model["successes"], model["failures"]) for name, model in models.items()}

    def publish(self):
        self._publisher.tick()
        Watcher(self.runtime).tick(self._publisher.lease)


@contextmanager
def scratch_database(folder):
    with closing(Database(str(migrated(folder / "betawatch.db")), durable=False)) as database:
        yield database
