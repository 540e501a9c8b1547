"""A database that any release wrote opens whole, and goes on working."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import alembic.util
import psycopg
import pytest

from betawatch.alerts.listing import read_alerts
from betawatch.results.rollouts import read_rollout
from betawatch.service.publisher import Publisher
from storage.database import schema
from storage.ingestion import positions, rejects
from tests.rig import DAY, HOUR, Rig, pairs, summed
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


def restore(release, database, url):
    if database.path:
        with closing(sqlite3.connect(database.path)) as connection:
            connection.executescript((release / "sqlite.sql").read_text())
    else:
        with psycopg.connect(url.replace("+psycopg", "")) as connection:
            connection.execute((release / "postgresql.sql").read_text())


@pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def test_a_released_database_opens_whole(release, database, db_url):
    restore(release, database, db_url)
    rig = Rig(database)
    for recorded in json.loads((release / "results.json").read_text()):
        assert_holds(rig.result(**recorded["query"]), recorded["result"])
    with database.read() as snapshot:
        assert positions.read_positions(snapshot, "kafka:events")["id/0"].position == 14
        assert [reject.payload for reject in rejects.latest_rejects(snapshot, 9)] == [b"{}"]
        alerts = read_alerts(snapshot, experiment="canary")
        assert [(alert.kind, alert.state) for alert in alerts] == [("worse", "firing")]

    assert rig.counts() == {"A": (7, 7, 1), "B": (14, 5, 0)}
    rig.send(*pairs(2, 1, 3, 1), summed("B", 4, 5, event_id="once"), {"example_id": "waiting", "label": "cat"})
    rig.send(summed("A", 1, 1, experiment="new"))
    assert rig.counts() == {"A": (8, 7, 0), "B": (14, 5, 0)}
    assert rig.differences() == []
    rig.catch_up()
    assert rig.differences() == []


@pytest.mark.parametrize("release", sorted(RELEASES.iterdir())[2:], ids=lambda folder: folder.name)
def test_a_released_regression_takes_a_late_label_and_a_released_rollout_goes_on(release, database, db_url):
    restore(release, database, db_url)
    rig = Rig(database)
    rig.send({"experiment": "eta", "example_id": 6, "label": 67})  # A said 64 and B said 61, for a user with two others
    errors = {model: own["value"] for model, own in rig.result("eta")["metrics"]["mae"]["models"].items()}
    assert errors == pytest.approx({"A": (1 + 1 + (1 + 1 + 3) / 3) / 3, "B": (2 + 2 + (2 + 2 + 6) / 3) / 3})
    assert rig.differences() == []
    for wait, standing in ((0, ("watching", {"v1": 0.05, "v2": 0.95})), (DAY, ("done", {"v2": 1}))):
        rig.now += wait
        Publisher(rig.runtime).tick()
        with database.read() as snapshot:
            rollout = read_rollout(snapshot, rig.runtime.settings, rig.now, experiment="ramp")
        assert (rollout.state, rollout.weights) == standing


def test_an_upgrade_that_is_killed_goes_on_and_then_knows_its_units(database, db_url, monkeypatch):
    restore(RELEASES / "0.2.0", database, db_url)
    load, migrate, transactions = alembic.util.load_python_file, schema.migrate, count()

    def in_small_pieces(*place):
        module = load(*place)
        module.PIECE = 40
        return module

    def killed_at_times(connection):
        is_done = migrate(connection)
        if next(transactions) in (1, 3, 6):
            raise KeyboardInterrupt
        return is_done

    monkeypatch.setattr(alembic.util, "load_python_file", in_small_pieces)
    monkeypatch.setattr(schema, "migrate", killed_at_times)
    for _ in range(3):
        with pytest.raises(KeyboardInterrupt):
            database.upgrade()
    rig = Rig(database)
    assert (rig.counts(), rig.differences()) == ({"A": (7, 7, 1), "B": (14, 5, 0)}, [])
    assert rig.sql("SELECT count, value FROM metric_values WHERE model = 'm4' AND metric = 'helpful'") == [(2, 0.5)]

    rig.now += HOUR
    graded = {"experiment": "graded", "model": "m0", "correct": True}
    rig.send(graded | {"example_id": 0}, graded | {"example_id": 2, "unit_id": "u1"})  # a correction, and a return
    assert [rig.result("graded", window=own)["models"]["m0"]["units"] for own in ("all", "30m")] == [2, 1]
    assert (rig.counts("graded")["m0"], rig.differences()) == ((3, 0, 0), [])
    assert "units_untimed" not in rig.warnings(experiment="graded", window="30m")
    assert "from 2026-06-01T12:01:00Z" in rig.warnings(experiment="graded", window="2h")["units_untimed"]
