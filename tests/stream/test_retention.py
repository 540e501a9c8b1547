import pytest

from betawatch.errors import UnknownName
from storage import expiry
from storage.database.tables import metadata
from storage.experiments import names
from storage.ingestion.positions import Move
from stream.maintenance.retention import purge
from tests.rig import DAY, HOUR, NOON, Rig, pairs, summed, table


@pytest.fixture
def rig(database):
    return Rig(database)


def test_examples_expire_by_arrival_and_every_count_stays(rig):
    rig.send(*pairs(3, 2, 1, 0, timestamp="1996-05-07"), summed("A", 5, 5))
    rig.send({"model": "A", "example_id": "unlabelled", "prediction": "x"}, {"example_id": "alone", "label": "x"})
    rig.now += 29 * DAY
    assert [step for step in rig.prune() if step[0] != "bookkeeping"] == []
    rig.now += 2 * DAY
    rig.prune()
    result = rig.result()
    assert rig.sql("SELECT count(*) FROM example_states") == [(0,)]
    assert rig.counts() == {"A": (10, 1, 0), "B": (4, 2, 0)}
    assert table(rig.comparison()) == (3, 2, 1, 0)
    assert (result["models"]["A"]["expired"], result["models"]["A"]["coverage"]) == (1, 11 / 12)
    assert result["unmatched_labels"] == {"waiting": 0, "expired": 1}
    assert rig.differences() == []


def test_after_expiry_a_duplicate_counts_again_and_a_label_finds_nothing(rig):
    outcome = {"model": "A", "example_id": 1, "correct": True}
    rig.send(outcome, {"model": "A", "example_id": 2, "prediction": "x"})
    rig.now += 31 * DAY
    rig.prune()
    rig.send(outcome, {"example_id": 2, "label": "x"})
    assert rig.counts() == {"A": (2, 0, 0)}
    assert rig.result()["unmatched_labels"]["waiting"] == 1


def test_a_window_widens_to_the_buckets_that_are_left(rig):
    rig.send(*pairs(1, 0, 0, 0, timestamp=NOON - 90), *pairs(0, 1, 0, 0, first_id=1, timestamp=NOON - 30))
    rig.send(*pairs(0, 0, 1, 0, first_id=2, timestamp=NOON - 2 * HOUR))
    seen = []
    for days in (0, 31, 60):
        rig.now += days * DAY
        rig.prune()
        result = rig.result(window="1m", until=str(NOON))
        seen.append((result["from"][5:16], result["until"][5:16], table(result["comparisons"][0])))
    assert seen == [
        ("06-01T11:59", "06-01T12:00", (0, 1, 0, 0)),
        ("06-01T11:00", "06-01T12:00", (1, 1, 0, 0)),
        ("06-01T00:00", "06-02T00:00", (1, 1, 1, 0)),
    ]
    assert rig.sql("SELECT count(*) FROM aggregates WHERE part = 1 AND resolution IN (60, 3600)") == [(0,)]
    assert rig.differences() == []


def test_a_correction_finds_its_buckets_however_short_their_retention(database):
    rig = Rig(database, retention={"minutes": "1h", "hours": "1h"})
    rig.send(*pairs(1, 0, 0, 0, segments={"k": "v"}))
    rig.now += DAY
    rig.prune()
    rig.send({"model": "B", "example_id": 0, "correct": False})
    assert table(rig.comparison(segment="k=v", window="2d")) == (0, 1, 0, 0)
    assert rig.differences() == []


def test_pruning_goes_in_small_transactions(rig, monkeypatch):
    monkeypatch.setattr("storage.examples.states.PIECE", 4)
    rig.send(*pairs(10, 0, 0, 0), {"unusable": 1})
    rig.now += 31 * DAY
    steps = rig.prune()
    assert [removed for what, removed in steps if what == "examples"] == [4, 4, 2]
    assert ("rejects", 1) in steps


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM aggregates WHERE origin = 1 AND resolution = 60",
        "DELETE FROM aggregates WHERE origin = 0 AND resolution = 0",
        "UPDATE aggregates SET bucket = 0 WHERE part = 1 AND resolution = 3600",
        "UPDATE totals SET n = n + 1 WHERE model = 1",
        "DELETE FROM example_states",
    ],
)
def test_verify_reports_damage(rig, damage):
    rig.send(*pairs(1, 1, 0, 0), summed("A", 5, 6))
    assert rig.differences() == []
    rig.sql(damage)
    assert "'A'" in rig.differences()[0]


def test_a_deleted_experiment_leaves_nothing_and_can_start_anew(rig):
    events = [*pairs(2, 1, 0, 0, segments={"k": "v"}), {"model": "A", "prediction": "x", "label": "y"}]
    rig.send(*events, moves=[Move("file", "1", None, 3, experiment="default")])
    with rig.database.write() as transaction:
        expiry.mark_deleted(transaction, names.find_experiment(transaction, "default"), rig.now)
    with pytest.raises(UnknownName):
        rig.result()
    list(purge(rig.database))
    left = {name for name in metadata.tables if rig.sql(f"SELECT count(*) FROM {name}") != [(0,)]}
    assert left == {"meta", "counters", "commits"}
    rig.send(*events)  # through a committer that still remembers the old experiment
    assert rig.counts() == {"A": (3, 1, 0), "B": (2, 1, 0)}
