import json
import logging

import numpy as np
import pytest

from betawatch.service import publisher as publishing
from betawatch.service.publisher import Publisher
from betawatch.service.turns import Turns
from storage import expiry
from storage.errors import Fenced
from storage.experiments import names
from storage.publishing import leases, published
from tests.rig import HOUR, NOON, Rig, pairs, summed
from tests.servers.process import wait_until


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


def test_a_step_that_outlasts_the_lease_keeps_it(rig, monkeypatch):
    rig.runtime.settings = rig.runtime.settings.model_copy(update={"interval": 0.05})
    slow, other, real = Publisher(rig.runtime), Publisher(rig.runtime), publishing.read_results

    def is_renewed():
        with rig.database.read() as snapshot:
            return leases.expiry(snapshot, "publisher") > rig.now

    def take_an_hour(*arguments):
        rig.now += HOUR
        wait_until(is_renewed)
        assert (other.tick(), other.lease) == (0, None)
        return real(*arguments)

    rig.send(summed("A", 1, 1))
    monkeypatch.setattr(publishing, "read_results", take_an_hour)
    assert slow.tick() == 1


def test_a_publisher_that_is_stuck_or_keeps_being_deposed_is_not_ready(rig, monkeypatch):
    publisher, seen = Publisher(rig.runtime), []

    def lose_the_lease(*arguments):
        seen.append(publisher.problem)
        raise Fenced

    rig.send(summed("A", 1, 1))
    with monkeypatch.context() as patch:
        patch.setattr(publishing, "read_results", lose_the_lease)
        patch.setattr(publishing, "_SLOW", 0)
        for _ in range(3):
            assert publisher.problem is None
            with pytest.raises(Fenced):
                publisher.tick()
    assert "at one step" in seen[0] and "keeps losing its lease" in publisher.problem
    assert (publisher.tick(), publisher.problem) == (1, None)


def test_a_round_that_is_out_of_time_has_done_the_small_experiment_and_the_next_goes_on(rig, monkeypatch):
    monkeypatch.setattr("betawatch.service.turns._GROUP_SECONDS", 0)
    publisher = Publisher(rig.runtime)
    rig.send(*(summed(f"v{n}", 1, 2, experiment="large") for n in range(20)), summed("A", 1, 1, experiment="small"))
    assert (publisher.tick(budget=0), list(outbox(rig))) == (1, [("small", "all")])
    assert (publisher.tick(budget=0), list(outbox(rig))) == (1, [("large", "all")])


@pytest.mark.parametrize(("costs", "stalest"), [([0.4] * 250, 130), ([20.0], 85)])
def test_a_small_experiment_stays_fresh_beside_large_ones_and_none_is_left_out(costs, stalest):
    costs, turns, now, published_at = [0.005, *costs], Turns(), 0.0, {}
    turns.admit({0: 2} | dict.fromkeys(range(1, len(costs)), 300), now)
    while now < 1000:
        end = now + 5
        for group in turns.groups(range(len(costs)), now, budget=5):
            now += (seconds := sum(costs[one] for one in group))
            turns.took(group, seconds, now)
            for one in group:
                published_at.setdefault(one, [0.0]).append(now)
            if now >= end:
                break
        now = max(now, end)
    waits = [np.diff([*published_at[one], now]) for one in range(len(costs))]
    assert np.median(waits[0]) < 6
    assert max(own.max() for own in waits) < stalest + max(costs)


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
