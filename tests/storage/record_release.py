"""Record a small database of simulated events, for later releases to open. Run once, when releasing:

python -m tests.storage.record_release
"""

import json
import re
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from betawatch import __version__
from betawatch.alerts.watcher import Watcher
from betawatch.service.deciding import change_settings
from betawatch.service.publisher import Publisher
from betawatch.service.rolling import RolloutRequest, direct
from storage.database import Database
from storage.ingestion.positions import Move
from tests.rig import DAY, HOUR, MINUTE, NOON, Rig, pairs, summed
from tests.servers import PostgresServer

RELEASES = Path(__file__).parent / "releases"
QUERIES = [{}, {"window": "2h"}, {"segment": "country=DE"}, {"experiment": "canary"}]
QUERIES += [{"experiment": "graded"}, {"experiment": "graded", "metric": "helpful", "segment": "country=DE"}]
QUERIES += [{"experiment": "eta", "window": "2h"}, *({"experiment": own} for own in ("eta", "ranker", "ramp"))]
ETA = {"task": "regression", "baseline": "A", "unit": "user_id"}
ETA["metrics"] = {"slowest": {"score": "latency_ms", "percentile": 95}, "tips": {"per_unit": "sum"}}


def deliveries(rig):
    """A's answers are 1 too high and B's are 2 too low. The last of the seven has no label yet."""
    set_up(rig, "eta", ETA)
    for n in range(7):
        common = {"experiment": "eta", "example_id": n, "timestamp": NOON - (7 - n) * HOUR / 2}
        for model, error in (("A", 1), ("B", -2)):
            own = {"model": model, "prediction": 10.5 * n + error, "scores": {"latency_ms": 90 + n, "tips": n % 2}}
            rig.send(common | own | {"user_id": n % 3})
        rig.send(*[common | {"label": 10.5 * n}] * (n < 6))


def ramp(rig, publisher):
    """A promotion that is being watched."""
    set_up(rig, "ramp", {"baseline": "v1"})
    rig.now = NOON - 10 * MINUTE
    request = RolloutRequest(action="start", model="v2", steps=[0.5], by="request", step_time="0")
    direct(rig.runtime, rig.runtime.settings, "ramp", request, "ci")
    rig.now = NOON
    sent = {"experiment": "ramp", "timestamp": NOON - 5 * MINUTE}
    rig.send(summed("v1", 900, 1000, **sent), summed("v2", 980, 1000, **sent))
    publisher.tick()


def set_up(rig, experiment, settings):
    change_settings(rig.runtime, rig.runtime.settings, experiment, settings, "ci", "the first settings")


def fill(url):
    """Some of everything that is stored."""
    with closing(Database(url)) as database:
        rig = Rig(database, notify=[{"type": "kafka", "topic": "alerts"}], kafka={"bootstrap_servers": "127.0.0.1:1"})
        rig.now = NOON - 40 * DAY
        rig.send(*pairs(3, 1, 2, 1, first_id=100), {"model": "A", "example_id": "lost", "prediction": "cat"})
        rig.now = NOON
        rig.prune()
        rig.send(*pairs(2, 1, 3, 1, segments={"country": "DE"}), moves=[Move("kafka:events", "id/0", None, 14)])
        rig.send({"model": "A", "example_id": "waiting", "prediction": "cat"}, summed("B", 4, 5, event_id="once"), {})
        for model, right in (("v1", 900), ("v2", 700)):
            rig.send(summed(model, right, 1000, experiment="canary", timestamp=NOON - HOUR))
        graded = [
            {"experiment": "graded", "model": f"m{model}", "example_id": example, "unit_id": f"u{example % 2}"}
            | {"correct": (model + example) % 3 > 0, "certainty": 0.7, "scores": {"helpful": model / 8}}
            for model in range(6)
            for example in range(2)
        ]
        rig.send(*(event | {"segments": {"country": "DE"}} for event in graded))
        set_up(rig, "graded", {"baseline": "m0"})
        deliveries(rig)
        set_up(rig, "ranker", {"baseline": "A", "metric": "auc", "positive": "1"})
        ranked = [{"experiment": "ranker", "example_id": n, "probability": n / 6, "label": n % 2} for n in range(6)]
        rig.send(*(event | {"model": model} for event in ranked for model in "AB"))
        ramp(rig, publisher := Publisher(rig.runtime))
        Watcher(rig.runtime).tick(publisher.lease)
        return [{"query": query, "result": rig.result(**query)} for query in QUERIES]


def main():
    folder = RELEASES / __version__
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        results = fill(f"{scratch}/release.db")
        with closing(sqlite3.connect(f"{scratch}/release.db")) as connection:
            (folder / "sqlite.sql").write_text("\n".join(connection.iterdump()) + "\n")
    (folder / "results.json").write_text("[\n" + ",\n".join(map(json.dumps, results)) + "\n]\n")
    with PostgresServer() as postgres:
        fill(url := postgres.create_database())
        command = ["pg_dump", "--inserts", "--no-owner", "--no-privileges", url.replace("+psycopg", "")]
        dump = subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout
    # Comments, psql's own commands and session settings are not part of the database.
    (folder / "postgresql.sql").write_text(re.sub(r"(?m)^(--.*|\\.*|SET .*|)\n", "", dump))


if __name__ == "__main__":
    main()
