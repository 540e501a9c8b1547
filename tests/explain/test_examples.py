"""The examples that a model failed on."""

import random

import pytest
from sqlalchemy import text

from storage import expiry
from storage.experiments import names
from stream.maintenance import retention
from tests.decisions.team import Team
from tests.web.rig import DAY, MINUTE, NOON, pairs, scratch_database

AGES = {"examples": DAY, "minutes": 9 * DAY, "hours": 9 * DAY, "rejects": DAY}


@pytest.fixture
def team(tmp_path):
    with scratch_database(tmp_path) as database:
        yield Team(database)


def listed(team, model="b", **params):
    found = team.get("/v1/examples", model=model, **params)["examples"]
    return [(one["example_id"], one["baseline_right"]) for one in found]


def stored(team):
    with team.runtime.database.read() as snapshot:
        return b"".join(snapshot.execute(text("SELECT lists FROM failure_samples")).scalars())


def test_the_list_equals_one_worked_out_from_all_events(database):
    team, draw, truth = Team(database), random.Random(3), {}
    team.patch(baseline="a", keep_examples=30)
    for batch in range(6):
        events = []
        for i in range(60 * batch, 60 * batch + 60):
            own = truth[f"e{i}"] = {"a": draw.random() < 0.5, "b": draw.random() < 0.9}
            common = {"example_id": f"e{i}", "timestamp": NOON - 3600 + 7 * i}
            events += [{**common, "model": model, "correct": correct} for model, correct in own.items()]
        draw.shuffle(events)
        team.send(events)
    failures = [(name, own["a"]) for name, own in reversed(truth.items()) if not own["b"]]
    expected = [one for right in (True, False) for one in failures if one[1] == right]
    assert len(expected) > 30 and listed(team) == expected[:30]
    assert not expected[29][1]


def test_common_failures_do_not_crowd_out_a_regression(team):
    team.patch(baseline="a", keep_examples=3)
    team.send(pairs(0, 1, 0, 0, "old"))
    team.now += MINUTE
    team.send(pairs(0, 0, 5, 9))
    assert listed(team) == [("old0", True), ("13", False), ("12", False)]


def test_late_labels_and_corrections_decide_what_is_listed(team):
    team.patch(baseline="a", example_url="https://labels.test/show?id={example_id}")
    example = {"example_id": "x/1 &é"}
    team.send([{**example, "model": m, "prediction": p, "segments": {"k": "v"}} for m, p in ("a0", "b1")])
    assert listed(team) == []
    team.send([{**example, "label": "0"}])
    [one] = team.get("/v1/examples", model="b")["examples"]
    assert one == {
        **example, "at": "2026-01-01T12:00:00Z", "prediction": "1", "label": "0", "score": None,
        "baseline_right": True, "segments": ["k=v"], "url": "https://labels.test/show?id=x%2F1%20%26%C3%A9",
    }  # fmt: skip
    team.now += 1
    team.send([{**example, "label": "1"}])
    assert (listed(team), listed(team, "a")) == ([], [("x/1 &é", None)])


def test_a_new_baseline_an_exclusion_and_a_segment_are_followed(team):
    team.patch(baseline="a")
    team.send([*pairs(0, 1, 0, 0, segments={"k": "u"}), {"model": "c", "example_id": "0", "correct": False}])
    team.now += MINUTE
    team.send([{"model": "b", "example_id": "alone", "correct": False}])
    assert listed(team) == [("0", True), ("alone", None)]
    assert listed(team, segment="k=u") == [("0", True)]
    team.patch(baseline="c")
    assert listed(team) == [("alone", None), ("0", False)]
    team.decide("exclude", **{"from": NOON, "until": NOON + MINUTE})
    assert listed(team) == [("alone", None)]


@pytest.mark.parametrize(
    ("metric", "expected"),
    [
        ("accuracy", {"missed", "flagged"}), ("f1", {"missed", "flagged"}), ("brier", {"missed", "flagged"}),
        ("recall", {"missed"}), ("precision", {"flagged"}), ("false_positive_rate", {"flagged"}),
        ("fast", {"caught"}), ("spend", {"passed"}), ("helpful", {"missed"}),
    ],
)  # fmt: skip
def test_each_metric_has_its_own_failures(team, metric, expected):
    fast, spend = {"score": "ms", "at_most": 800}, {"range": [0, 10], "better": "lower"}
    team.patch(positive="1", metrics={"fast": fast, "spend": spend, "helpful": {"range": [1, 5]}})
    rows = [("caught", 0.9, 1, 900, 1, 5), ("missed", 0.1, 1, 1, 1, 2), ("flagged", 0.9, 0, 1, 1, 4),
            ("passed", 0.1, 0, 800, 9, 3)]  # fmt: skip
    team.send(
        [
            {"model": "b", "example_id": name, "probability": p, "label": label}
            | {"scores": dict(zip(("ms", "spend", "helpful"), scores, strict=True))}
            for name, p, label, *scores in rows
        ]
    )
    found = team.get("/v1/examples", model="b", metric=metric)["examples"]
    assert {one["example_id"] for one in found} == expected
    assert found[0]["score"] == {"fast": 900, "spend": 9, "helpful": 2}.get(metric)


def test_ids_go_when_their_examples_expire_or_the_experiment_is_deleted(database):
    team = Team(database)
    team.send(pairs(0, 1, 0, 0, "older"))
    team.now += DAY
    team.send(pairs(0, 1, 0, 0, "newer"))
    list(retention.prune(database, team.now + MINUTE, **AGES))
    assert listed(team) == [("newer0", True)] and b"older" not in stored(team)
    with database.write() as transaction:
        expiry.mark_deleted(transaction, names.find_experiment(transaction, "default"), team.now)
    list(retention.purge(database))
    assert stored(team) == b""


def test_keeping_none_removes_the_ids_and_says_so(team):
    team.send(pairs(0, 1, 0, 0, "private"))
    assert b"private" in stored(team)
    team.patch(keep_examples=0)
    team.send(pairs(0, 1, 0, 0, "private again"))
    assert b"private" not in stored(team)
    assert "`keep_examples` is 0" in team.get("/v1/examples", model="b")["note"]


@pytest.mark.parametrize(
    "url", ["javascript:alert({example_id})", "https://a.test/{id}", "https://u:p@a.test/{example_id}"]
)
def test_an_address_that_is_no_plain_link_to_an_example_is_refused(team, url):
    assert "example_url" in team.patch(400, example_url=url)["reason"]
