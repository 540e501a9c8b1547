"""A database that any release wrote opens whole, and goes on working."""

import json
import sqlite3
from contextlib import closing

import psycopg
import pytest

from betawatch.alerts.listing import read_alerts
from storage.ingestion import positions, rejects
from tests.rig import Rig, pairs, summed
from tests.storage.record_release import RELEASES


def assert_holds(found, recorded):
    """Later releases may add fields, word things anew, and draw sharper evidence from the same counts."""
    if isinstance(recorded, dict) and "log_better" in recorded:
        recorded = {key: recorded[key] for key in ("estimate", "log_threshold")}
    if isinstance(recorded, dict):
        recorded = {key: own for key, own in recorded.items() if key not in ("headline", "conclusion")}
    if isinstance(recorded, dict):
        recorded = {key: own for key, own in recorded.items() if key != "tolerance"}  # its default has changed
    if isinstance(recorded, dict | list):
        assert isinstance(recorded, dict) or len(found) == len(recorded)
        for key in recorded if isinstance(recorded, dict) else range(len(recorded)):
            assert_holds(found[key], recorded[key])
    else:
        assert found == (pytest.approx(recorded, abs=1e-6) if isinstance(recorded, float) else recorded)


@pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def test_a_released_database_opens_whole(release, database, db_url):
    if database.path:
        with closing(sqlite3.connect(database.path)) as connection:
            connection.executescript((release / "sqlite.sql").read_text())
    else:
        with psycopg.connect(db_url.replace("+psycopg", "")) as connection:
            connection.execute((release / "postgresql.sql").read_text())
    rig = Rig(database)
    for recorded in json.loads((release / "results.json").read_text()):
        assert_holds(rig.result(**recorded["query"]), recorded["result"])
    with database.read() as snapshot:
        assert positions.read_positions(snapshot, "kafka:events")["id/0"].position == 14
        assert [reject.payload for reject in rejects.latest_rejects(snapshot, 9)] == [b"{}"]
        assert [(alert.kind, alert.state) for alert in read_alerts(snapshot)] == [("worse", "firing")]

    assert rig.counts() == {"A": (7, 7, 1), "B": (14, 5, 0)}
    rig.send(*pairs(2, 1, 3, 1), summed("B", 4, 5, event_id="once"), {"example_id": "waiting", "label": "cat"})
    rig.send(summed("A", 1, 1, experiment="new"))
    assert rig.counts() == {"A": (8, 7, 0), "B": (14, 5, 0)}
    assert rig.differences() == []
    rig.catch_up()
    assert rig.differences() == []
