import json
import logging

import pytest

from betawatch.service import publisher as publishing
from betawatch.service.publisher import Publisher
from storage import expiry
from storage.errors import Fenced
from storage.experiments import names
from storage.publishing import published
from tests.rig import HOUR, NOON, Rig, pairs, summed


@pytest.fixture
def rig(database):
    return Rig(database)


def outbox(rig):
    """What waits for Kafka, marked as sent."""
    with rig.database.write() as transaction:
        if waiting := published.unsent(transaction, 100):
            published.mark_sent(transaction, waiting)
    return {(one.experiment, one.period): one.document and json.loads(one.document) for one in waiting}


def test_table_outbox_log_and_report_show_the_same_figures(rig, caplog):
    caplog.set_level(logging.INFO, "betawatch")
    rig.send(*pairs(1, 1, 3, 3))
    assert Publisher(rig.runtime).tick() == 1
    assert outbox(rig) == {("default", "all"): rig.result()}
    columns = "experiment, period, baseline, challenger, confidence, paired_confidence, verdict"
    row = ("default", "all", "A", "B", pytest.approx(184 / 221), pytest.approx(0.8125), "insufficient_data")
    assert rig.sql(f"SELECT {columns} FROM comparisons") == [row]
    assert caplog.messages == [
        f"default [all] revision {NOON}000: A 2/8, B 4/8; confidence B > A: 0.8125 paired, insufficient_data"
    ]


def test_only_what_changed_is_published_with_a_rising_revision(rig):
    publisher = Publisher(rig.runtime)
    rig.send(*pairs(1, 0, 0, 0), summed("A", 1, 1, experiment="other"))
    assert (publisher.tick(), publisher.tick(), len(outbox(rig))) == (2, 0, 2)
    rig.send(*pairs(1, 0, 0, 0), summed("A", 1, 1, experiment="other"))
    publisher.tick()
    assert {key: document["revision"] for key, document in outbox(rig).items()} == {("other", "all"): NOON * 1000 + 1}


def test_windows_move_on_when_traffic_stops_and_then_fall_quiet(database):
    rig = Rig(database, defaults={"windows": ["1h"]})
    publisher = Publisher(rig.runtime)
    rig.send(summed("A", 5, 5))
    seen = []
    for _ in range(3):
        publisher.tick()
        seen.append({period: document["models"]["A"]["successes"] for (_, period), document in outbox(rig).items()})
        rig.now += 2 * HOUR
    assert seen == [{"all": 5, "1h": 5}, {"1h": 0}, {}]


def test_a_new_publisher_sends_the_latest_again_and_withdraws_dropped_windows(database):
    rig = Rig(database, defaults={"windows": ["1h"]})
    rig.send(*pairs(1, 0, 0, 0))
    first = Publisher(rig.runtime)
    first.tick()
    before = outbox(rig)
    first.resign()
    Publisher(Rig(database).runtime).tick()
    again = before["default", "all"] | {"revision": NOON * 1000 + 1}
    assert outbox(rig) == {("default", "all"): again, ("default", "1h"): None}
    assert rig.sql("SELECT period FROM comparisons") == [("all",)]


def test_one_publisher_works_at_a_time_and_a_deposed_one_cannot_write(rig, monkeypatch):
    old, new = Publisher(rig.runtime), Publisher(rig.runtime)
    rig.send(summed("A", 1, 1))
    assert (old.tick(), new.tick(), new.lease) == (1, 0, None)
    real = publishing.read_results

    def freeze_while_another_takes_over(*arguments):
        results = real(*arguments)
        monkeypatch.undo()
        rig.now += HOUR
        rig.send(summed("A", 1, 1))
        new.tick()
        new.resign()
        return results

    rig.send(summed("A", 1, 1))
    monkeypatch.setattr(publishing, "read_results", freeze_while_another_takes_over)
    with pytest.raises(Fenced):
        old.tick()
    assert outbox(rig)["default", "all"]["models"]["A"]["successes"] == 3


def test_sending_an_outdated_revision_has_the_latest_sent_again(rig):
    publisher = Publisher(rig.runtime)
    rig.send(summed("A", 1, 1))
    publisher.tick()
    with rig.database.read() as snapshot:
        slow = published.unsent(snapshot, 9)
    rig.send(summed("A", 1, 1))
    publisher.tick()
    outbox(rig)
    with rig.database.write() as transaction:
        published.mark_sent(transaction, slow)
    assert outbox(rig)["default", "all"]["revision"] == NOON * 1000 + 1


def test_deleting_sends_tombstones_and_revisions_go_on_rising(rig):
    publisher = Publisher(rig.runtime)
    rig.send(*pairs(1, 0, 0, 0))
    publisher.tick()
    with rig.database.write() as transaction:
        expiry.mark_deleted(transaction, names.find_experiment(transaction, "default"), rig.now)
    assert (outbox(rig), rig.sql("SELECT * FROM comparisons")) == ({("default", "all"): None}, [])
    rig.send(*pairs(1, 0, 0, 0))
    publisher.tick()
    assert outbox(rig)["default", "all"]["revision"] == NOON * 1000 + 2
