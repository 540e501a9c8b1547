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
from storage.database import Database
from storage.ingestion.positions import Move
from tests.rig import DAY, HOUR, NOON, Rig, pairs, summed
from tests.servers import PostgresServer

RELEASES = Path(__file__).parent / "releases"
QUERIES = [{}, {"window": "2h"}, {"segment": "country=DE"}, {"experiment": "canary"}]
QUERIES += [{"experiment": "graded"}, {"experiment": "graded", "metric": "helpful", "segment": "country=DE"}]


def fill(url):
    """Some of everything: expired and live examples, an event id, a reject, an alert, scores, units and a decision."""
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
        change_settings(rig.runtime, rig.runtime.settings, "graded", {"baseline": "m0"}, "ci", "a first baseline")
        publisher = Publisher(rig.runtime)
        publisher.tick()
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
