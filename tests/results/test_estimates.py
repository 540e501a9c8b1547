"""Estimates from events to the documents. The figures are those of tests/stats/test_estimates.py."""

import json

import pytest

from stream.aggregation.statistics import calibration
from tests.rig import DAY, HOUR, NOON, Rig, summed
from tests.web.rig import Api, scratch_database

FROM_CERTAINTY = pytest.approx((0.774937, 0.713319, 0.828838), abs=1e-6)
FROM_AUDIT = pytest.approx((0.798415, 0.737386, 0.853249), abs=1e-6)


@pytest.fixture
def sqlite(tmp_path):
    with scratch_database(tmp_path) as database:
        yield database


def labelled(certainty, right, total, **fields):
    return [{"model": "A", "certainty": certainty, "correct": i < right, **fields} for i in range(total)]


def pending(certainty, count, prefix="", **fields):
    own = {"model": "A", "certainty": certainty, "prediction": "cat", **fields}
    return [{"example_id": f"{prefix}{certainty}-{i}", **own} for i in range(count)]


def usual_labels(**fields):
    return labelled(0.61, 60, 100, **fields) + labelled(0.89, 190, 200, **fields)


def usual_pending(**fields):
    return pending(0.64, 500, **fields) + pending(0.86, 500, **fields)


def judged(model, confirmed_right=76, overruled_wrong=4, times=1):
    """8,200 right and 1,800 wrong, of which 82 and 18 (so many times) were checked."""
    checks = [(True, i < confirmed_right) for i in range(82)] + [(False, i < overruled_wrong) for i in range(18)]
    events = [summed(model, 8200 - 82 * times, 10_000 - 100 * times)]
    for i, (correct, audited) in enumerate(checks * times):
        about = {"model": model, "example_id": f"{model}{i}"}
        events += [about | {"correct": correct}, about | {"audited": audited}][:: 1 if i % 2 else -1]
    return events


def figures(estimated):
    return (estimated["value"], *estimated["interval"])


def model(rig, name="A", **query):
    return rig.result(**query)["models"][name]


def test_pending_predictions_are_estimated_and_their_labels_take_over(database):
    rig = Rig(database)
    rig.send(*usual_labels(), *usual_pending(), summed("B", 5, 10))
    rig.send(*usual_pending())
    own = model(rig)
    assert figures(own["estimated"]) == FROM_CERTAINTY
    assert [own["estimated"][key] for key in ("method", "count", "labels")] == ["certainty", 1000, 300]
    assert "77.49%" in own["estimated"]["headline"]
    assert "cannot see" in own["estimated"]["caveat"]
    assert own["calibration"] == [
        {"certainty": [0.6, 0.65], "successes": 60, "failures": 40, "pending": 500},
        {"certainty": [0.85, 0.9], "successes": 190, "failures": 10, "pending": 500},
    ]
    assert [model(rig, "B")[key] for key in ("estimated", "calibration", "audit")] == [None, [], None]

    rig.send(*({"example_id": one["example_id"], "label": "dog"} for one in usual_pending()))
    assert model(rig)["estimated"] is None
    assert [row["failures"] for row in model(rig)["calibration"]] == [540, 510]
    assert rig.differences() == []
    rig.sql(f"DELETE FROM aggregates WHERE statistic = {calibration.NUMBER} AND resolution = 0")
    assert rig.differences()


def test_a_probability_gives_the_certainty_of_either_prediction(sqlite):
    rig = Rig(sqlite)
    said = [{"probability": 0.38, "label": int(i >= 60)} for i in range(100)]
    said += [{"probability": 0.88, "label": int(i < 190)} for i in range(200)]
    said += [{"probability": (0.62, 0.12)[i % 2], "example_id": i} for i in range(1000)]
    rig.send(*(one | {"model": "A"} for one in said))
    assert figures(model(rig)["estimated"]) == FROM_CERTAINTY


def test_a_window_has_its_own_pending_predictions_and_all_the_labels_before_it(sqlite):
    rig = Rig(sqlite)
    rig.send(*usual_labels(timestamp=NOON - 3 * DAY), *pending(0.99, 70, timestamp=NOON - DAY), *usual_pending())
    assert figures(model(rig, window="1h")["estimated"]) == FROM_CERTAINTY
    assert model(rig)["estimated"]["count"] == 1070
    assert model(rig, until=str(NOON - HOUR))["estimated"]["count"] == 70


def test_a_segment_is_calibrated_by_its_own_labels(sqlite):
    rig, segment = Rig(sqlite), {"segments": {"country": "DE"}}
    rig.send(*usual_labels(**segment), *usual_pending(**segment), *labelled(0.61, 0, 400), *pending(0.61, 9))
    assert figures(model(rig, segment="country=DE")["estimated"]) == FROM_CERTAINTY


def test_labels_that_come_before_label_delay_calibrate_nothing(sqlite):
    rig = Rig(sqlite, defaults={"label_delay": "2d"})
    rig.send(*labelled(0.89, 0, 50), *usual_pending())
    early = model(rig)["estimated"]
    assert (early["value"], early["labels"]) == (0.75, 0)
    assert "at its word" in early["caveat"]
    rig.send(*usual_labels(timestamp=NOON - 3 * DAY))
    assert figures(model(rig)["estimated"]) == FROM_CERTAINTY


def test_predictions_that_expired_are_not_estimated(sqlite):
    rig = Rig(sqlite, retention={"examples": "1d"})
    rig.send(*usual_labels(), *pending(0.99, 70))
    rig.now += 3 * DAY
    rig.prune()
    rig.send(*usual_pending())
    assert figures(model(rig)["estimated"]) == FROM_CERTAINTY
    assert rig.differences() == []


def test_history_estimates_each_bucket_and_an_excluded_period_is_left_out(database):
    api = Api(database)
    days = [api.now - n * DAY for n in (3, 2, 1, 0)]
    spoilt = labelled(0.61, 0, 50, timestamp=days[1]) + pending(0.61, 9, timestamp=days[1])
    api.send(usual_labels(timestamp=days[0]) + spoilt + usual_pending(timestamp=days[2]) + pending(0.88, 20))
    period = {"action": "exclude", "from": str(days[1] - HOUR), "until": str(days[1] + HOUR)}
    assert api.http.post("/v1/decisions?experiment=default", content=json.dumps(period)).status_code == 200
    history = api.get("/v1/history", resolution="1d")
    first, second, third = (point["models"]["A"] for point in history["points"])
    assert (first["estimated"], second["bucket"]["mean"]) == (None, None)
    assert figures(second["estimated"]) == FROM_CERTAINTY
    assert (third["estimated"]["value"], third["estimated"]["count"]) == (pytest.approx(190.875 / 201), 20)
    assert "cannot see" in history["caveat"]
    assert api.get("/v1/comparisons")["models"]["A"]["estimated"]["count"] == 1020


def test_an_audit_corrects_the_judges_rate_and_changes_no_count(database):
    api = Api(database)
    api.send(judged("A"))
    own = api.get("/v1/comparisons")["models"]["A"]
    assert (own["successes"], own["failures"]) == (8200, 1800)
    assert figures(own["estimated"]) == FROM_AUDIT
    assert [own["estimated"][key] for key in ("method", "count", "labels")] == ["audit", 10_000, 100]
    assert list(own["audit"].values())[:5] == [76, 6, 4, 14, pytest.approx(0.82 * 76.5 / 83 + 0.18 * 14.5 / 19)]
    [point] = api.get("/v1/history")["points"]
    assert figures(point["models"]["A"]["estimated"]) == FROM_AUDIT


def test_an_audit_follows_a_judge_who_changes_its_mind(sqlite):
    rig, about = Rig(sqlite), {"model": "A", "example_id": 1}
    rig.send(about | {"correct": True, "audited": False})
    assert model(rig)["audit"]["wrongly_passed"] == 1
    rig.send(about | {"correct": False})
    assert [model(rig)["audit"][key] for key in ("wrongly_passed", "rightly_failed")] == [0, 1]
    assert rig.differences() == []


@pytest.mark.parametrize(("confirmed", "warns"), [(74, False), (50, True)])
def test_a_judge_that_favours_one_model_gets_a_warning(sqlite, confirmed, warns):
    rig = Rig(sqlite)
    rig.send(*judged("A", times=2), *judged("B", confirmed, times=2))
    assert rig.warnings().get("judge_biased", "").startswith("The judge favours 'B' over 'A'") == warns


def test_estimates_change_no_verdict_and_no_gate(sqlite):
    api, events = Api(sqlite, defaults={"baseline": "A"}), judged("A") + judged("B") + usual_labels()
    api.send(events, experiment="with")
    plain = [{key: value for key, value in one.items() if key not in {"audited", "certainty"}} for one in events]
    api.send([one for one in plain if one.keys() != {"model", "example_id"}], experiment="without")
    results = [api.get("/v1/comparisons", experiment=name) for name in ("with", "without")]
    assert [result["models"]["B"]["estimated"] is None for result in results] == [False, True]
    assert results[0]["comparisons"] == results[1]["comparisons"]
    # Audits can raise a doubt about the judge, and change no other check.
    gates = [api.get("/v1/gate", experiment=name, challenger="B")["checks"] for name in ("with", "without")]
    assert [check for check in gates[0] if check["name"] != "doubt:judge_biased"] == gates[1]
