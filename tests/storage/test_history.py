"""The database goes back in time under processes that keep running."""

from contextlib import closing

import pytest

from betawatch.service import publisher as publishing
from betawatch.service.publisher import Publisher
from storage.database import Database, history
from storage.errors import Fenced, Unavailable
from stream.outbox import send_results
from tests.backups import Backup
from tests.rig import Rig, summed
from tests.service.test_publisher import outbox


@pytest.fixture
def rig(database):
    rig = Rig(database)
    rig.send(summed("v1", 5, 10))
    return rig


@pytest.fixture
def backup(rig, db_url):
    with closing(Backup(db_url)) as taken:
        yield taken


def test_a_name_whose_number_was_lost_is_numbered_again(rig, backup, caplog):
    rig.send(summed("v2", 1, 1, segments={"country": "DE"}))
    backup.restore()
    rig.send(summed("v2", 10, 1000, segments={"country": "DE"}))
    rig.send(summed("v3", 100, 100))
    assert rig.counts() == {"v1": (5, 5, 0), "v2": (10, 990, 0), "v3": (100, 0, 0)}
    assert rig.counts(segment="country=DE")["v2"] == (10, 990, 0)
    assert caplog.text.count("gone back in time") == 1


def test_a_loss_is_noticed_though_another_process_has_written_past_it(rig, backup, db_url):
    rig.send(summed("v1", 1, 1, experiment="mine"))
    backup.restore()
    with closing(Database(db_url)) as newcomer:
        for _ in range(5):
            Rig(newcomer).send(summed("v1", 0, 1, experiment="theirs"))
    rig.send(summed("v1", 7, 7, experiment="mine"))
    assert (rig.counts("mine"), rig.counts("theirs")) == ({"v1": (7, 0, 0)}, {"v1": (0, 5, 0)})
    with rig.database.read() as snapshot:
        loss = history.last_loss(snapshot)
    assert loss.since < loss.until < loss.noticed


def test_figures_read_before_a_loss_of_what_another_process_wrote_are_not_published(rig, db_url, monkeypatch):
    publisher, read_results = Publisher(rig.runtime), publishing.read_results

    def read_what_is_then_lost(snapshot, *arguments):
        results = read_results(snapshot, *arguments)
        monkeypatch.setattr(rig.database, "write", lambda: (backups[0].restore(), Database.write(rig.database))[1])
        return results

    def another_process_writes(deadline):
        backups.append(Backup(db_url))
        with closing(Database(db_url)) as other:
            Rig(other).send(summed("v1", 100, 100))

    backups = []
    monkeypatch.setattr(publisher, "_catch_up", another_process_writes)
    monkeypatch.setattr(publishing, "read_results", read_what_is_then_lost)
    with pytest.raises(Fenced, match="gone back"):
        publisher.tick()
    monkeypatch.undo()
    backups[0].close()
    rig.send(summed("v1", 0, 1))  # the version is again what it was
    publisher.tick()
    assert outbox(rig)["default", "all"]["models"]["v1"]["successes"] == 5


@pytest.mark.parametrize("restarts", [False, True])
def test_what_a_restore_brings_back_is_published_above_every_earlier_revision(rig, db_url, restarts):
    publisher = Publisher(rig.runtime)
    publisher.tick()
    with closing(Backup(db_url)) as backup:
        for _ in range(3):
            rig.now += 20
            rig.send(summed("v1", 1, 1), summed("v1", 1, 1, experiment="young"))
            publisher.tick()
        highest = outbox(rig)["default", "all"]["revision"]
        backup.restore()
    with pytest.raises(Fenced):
        send_results(rig.database, None, "results", publisher.lease.era)
    rig.now += 1
    (Publisher(rig.runtime) if restarts else publisher).tick()
    sent = outbox(rig)
    latest = sent.pop(("default", "all"))
    assert (latest["revision"] > highest, latest["models"]["v1"]["successes"]) == (True, 5)
    assert sent == ({} if restarts else {("young", "all"): None})


def test_a_process_that_slept_through_many_commits_announces_no_loss(rig, db_url, monkeypatch, caplog):
    monkeypatch.setattr(history, "_KEPT", 5)
    with closing(Database(db_url, durable=False)) as other:
        for _ in range(1000):
            with other.write():
                pass
    rig.send(summed("v1", 1, 1))
    assert (rig.counts(), caplog.text) == ({"v1": (6, 5, 0)}, "")
    assert rig.sql("SELECT count(*) FROM commits")[0][0] < 20


@pytest.mark.parametrize("statement", ["DELETE FROM commits", "DROP TABLE commits"])
def test_a_half_restored_database_is_waited_for(rig, statement):
    with rig.database.write() as transaction:
        engine = transaction.engine
    with engine.begin() as connection:
        connection.exec_driver_sql(statement)
    with pytest.raises(Unavailable, match="restore"):
        rig.send(summed("v1", 1, 1))
