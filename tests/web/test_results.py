import pytest
from scipy import stats

from storage.database import Database
from storage.ingestion import positions
from tests.web.rig import HOUR, NOON, Api, counts, pairs, strict

NAMED = ["/v1/comparisons", "/v1/history", "/v1/segments", "/v1/explain"]

FILTERS = "all", "attention", "worse", "silent"


def test_an_empty_database_gives_strict_json_everywhere(api):
    assert api.get("/v1/experiments") == {"experiments": [], "total": 0, "counts": dict.fromkeys(FILTERS, 0)}
    assert api.get("/v1/alerts") == {"alerts": [], "total": 0}
    assert api.get("/v1/rejects") == {"rejects": [], "total": 0, "next": None}
    assert api.get("/v1/gate", experiment="e", challenger="b")["decision"] == "wait"
    assert api.get("/v1/status")["publisher"] == {"alive": False, "last_published": None}
    assert api.get("/readyz")["ready"]
    assert all(map(api.get, ("/healthz", "/openapi.json")))
    assert api.get("/v1/plan", accuracy=0.9, difference=0.01)
    for hook in ("confirm-promotion", "rollback"):
        answer = api.http.post(f"/v1/flagger/{hook}", json={"metadata": {"experiment": "e", "challenger": "b"}})
        assert (answer.status_code, strict(answer)["decision"]) == (412, "wait")
    for path in NAMED:
        assert "there are none yet" in api.get(path, 404, experiment="e")["reason"]


def test_experiments_without_scored_events_are_answered(database):
    api = Api(database, experiments={"awaited": {"baseline": "absent"}})
    api.send([{"example_id": 1, "label": "cat", "segments": {"k": "v"}}], experiment="labels")
    api.send([{"example_id": 1, "model": "a", "prediction": "cat", "segments": {"k": "v"}}], experiment="pending")
    api.send([counts("b", 50, 5, segments={"k": "v"})], experiment="awaited")
    api.publish()
    for experiment in ("labels", "pending", "awaited"):
        _, history, segments, explanation = (api.get(path, experiment=experiment) for path in NAMED)
        assert len(history["points"]) == len(segments["segments"]) == (experiment == "awaited")
        assert explanation["comparisons"] == []
    assert {one["name"]: one["summary"] for one in api.get("/v1/experiments")["experiments"]} == {
        "labels": "Nothing is scored yet; predictions waiting for a label: 0.",
        "pending": "Nothing is scored yet; predictions waiting for a label: 1.",
        "awaited": "The baseline 'absent' has sent no events, so nothing is judged. The models are 'b'.",
    }


def test_comparisons_take_every_parameter(api):
    api.send(pairs(1, 1, 3, 3, timestamp=NOON - 2 * HOUR, segments={"country": "DE"}))
    [found] = api.get("/v1/comparisons", margin=[0.1, 0.2], baseline="", window="")["comparisons"]
    figures = [found["confidence"], *(one["confidence"] for one in found["margins"]), found["paired"]["confidence"]]
    assert figures == pytest.approx([0.8326, 0.6905, 0.5098, 0.8125], abs=5e-5)

    api.send([counts("a", 10, 0)])
    assert api.scores(window="1h") == {"a": (10, 0), "b": (0, 0)}
    assert api.scores(until=NOON - HOUR) == api.scores(segment="country=DE") == {"a": (2, 6), "b": (4, 4)}
    result = api.get("/v1/comparisons", baseline="b", prior="0.5,2", tolerance=0.05)
    assert (result["baseline"], result["tolerance"]) == ("b", 0.05)
    assert result["models"]["a"]["interval"] == pytest.approx(stats.beta(12.5, 8).interval(0.95))


def test_no_parameter_gives_a_server_error(postgres_url, request, monkeypatch):
    monkeypatch.setattr("betawatch.stats.plan._RUNS", 100)  # no plan's figure is read here
    # PostgreSQL refuses more than SQLite does.
    api = Api(Database(postgres_url))
    request.addfinalizer(api.runtime.database.close)
    api.send(pairs(20, 5, 9, 6, segments={"k": "v"}))
    odd = ["k=%00", "%ED%A0%80", "nan", "-1e999", "9" * 5000, "1e-320", "1e12,0.01"]
    odd += ["52000w", "9999-12-31T23:59:59-23:59"]
    for path, operations in api.get("/openapi.json")["paths"].items():
        names = [parameter["name"] for parameter in operations.get("get", {}).get("parameters", [])]
        usual = {"accuracy": 0.9, "difference": 0.01, "experiment": "default", "challenger": "b"}
        known = {name: value for name, value in usual.items() if name in names}
        for name in names:
            for value in odd:
                query = "&".join(f"{key}={own}" for key, own in (known | {name: value}).items())
                response = api.http.get(f"{path}?{query}")
                assert response.status_code in ({200} if path == "/v1/gate" else {200, 400, 404}), (path, query)
                assert response.status_code == 200 or strict(response)["reason"]


@pytest.mark.parametrize(
    ("params", "status", "cause"),
    [
        ({"baseline": "c"}, 404, "choose from 'a'"),
        ({"window": "soon"}, 400, "not a duration"),
        ({"until": "01-09-2018"}, 400, "ambiguous"),
        ({"margin": "nan"}, 400, "margins"),
        ({"margin": "x"}, 400, "margin"),
        ({"prior": "1"}, 400, "two positive numbers"),
    ],
)
def test_a_bad_parameter_is_named(sqlite, params, status, cause):
    api = Api(sqlite)
    api.send([counts("a", 1, 1)])
    assert cause in api.get("/v1/comparisons", status, **params)["reason"]


def test_a_misspelt_parameter_is_refused_and_counts_nothing(sqlite):
    api = Api(sqlite)
    response = api.http.post("/v1/events?experimnt=fraud", json=counts("a", 1, 1))
    assert response.status_code == 400
    assert strict(response)["reason"] == "there is no parameter 'experimnt'; this route takes experiment"
    assert api.get("/v1/experiments")["experiments"] == []
    for route in ("experiments", "comparisons", "history", "segments", "explain", "plan", "alerts", "rejects"):
        assert "no parameter 'windw'" in api.get(f"/v1/{route}", 400, windw="1h")["reason"]


def test_an_experiment_is_listed_at_once_and_gains_comparisons_when_published(api):
    api.send(pairs(180, 10, 40, 20))
    [entry] = api.get("/v1/experiments")["experiments"]
    assert (entry["name"], entry["baseline"], entry["updated"]) == ("default", "a", "2026-01-01T12:00:00Z")
    assert entry["models"]["b"] == {"successes": 220, "failures": 30, "pending": 0, "scores_only": 0}
    assert (entry["published"], entry["comparisons"]) == (None, [])

    api.publish()
    [entry] = api.get("/v1/experiments")["experiments"]
    [brief] = entry["comparisons"]
    assert brief["paired_confidence"] == pytest.approx(stats.beta(11, 41).cdf(0.5))
    assert (brief["verdict"], entry["summary"]) == ("better", "Verdict: b is better than a.")
    assert not entry["needs_attention"]


def test_experiments_that_need_attention_come_first_then_the_newest(api):
    api.send([counts("a", 450, 50), counts("b", 0, 500)], experiment="Broken")
    for name in ("old", "newer", "newest"):
        api.now += 1
        api.send([counts("a", 1, 1)], experiment=name)
    api.publish()
    listed = api.get("/v1/experiments")["experiments"]
    assert [(one["name"], one["needs_attention"], one["firing_alerts"]) for one in listed] == [
        ("Broken", True, 1), ("newest", False, 0), ("newer", False, 0), ("old", False, 0),
    ]  # fmt: skip
    page = api.get("/v1/experiments", limit=2, offset=1)
    assert page == {"experiments": listed[1:3], "total": 4, "counts": dict(zip(FILTERS, (4, 1, 1, 0), strict=True))}
    assert api.get("/v1/experiments", search="bRO ")["experiments"] == listed[:1]

    [alert] = api.get("/v1/alerts", experiment="Broken", state="firing")["alerts"]
    assert (alert["kind"], alert["state"], alert["model"]) == ("worse", "firing", "b")
    assert (
        api.get("/v1/alerts", state="resolved") == api.get("/v1/alerts", experiment="old") == {"alerts": [], "total": 0}
    )


def test_rejects_are_paged_newest_first_with_previews_as_text(api):
    api.http.post("/v1/events", content=b"\xff\x00<b>\n" + b"x" * 2000 + b"\n3")
    first = api.get("/v1/rejects", limit=2)
    rest = api.get("/v1/rejects", before=first["next"])
    assert (first["total"], rest["next"]) == (3, None)
    assert [(one["preview"], one["truncated"]) for one in first["rejects"] + rest["rejects"]] == [
        ("3", False), ("x" * 500, True), ("\\xff\x00<b>", False),
    ]  # fmt: skip
    assert "not UTF-8" in rest["rejects"][0]["reason"]


def test_status_shows_counters_lag_gaps_and_whether_anyone_publishes(api):
    api.http.post("/v1/events", content='{"model": "a", "correct": 1}\n{}')
    with api.runtime.database.write() as transaction:
        positions.write_lag(transaction, [positions.Lag("t", 3, 100, 7, NOON)])
        positions.add_gap(transaction, positions.Gap("t", 3, 40, "expired", NOON))
    api.publish()
    status, noon = api.get("/v1/status"), "2026-01-01T12:00:00Z"
    assert status["counters"] == {"accepted": 1, "rejected": 1, "rejects_unstored": 0, "tombstones": 0}
    assert status["lag"] == [{"topic": "t", "partition": 3, "position": 100, "lag": 7, "updated": noon}]
    assert status["gaps"] == [{"topic": "t", "partition": 3, "lost": 40, "message": "expired", "time": noon}]
    assert (status["ready"], status["time"], status["publisher"]["alive"]) == (True, noon, True)

    api.now += 2 * HOUR
    api.runtime.checks["consumer"] = lambda: "no broker"
    status = api.get("/v1/status")
    assert (status["ready"], status["problems"]) == (False, {"consumer": "no broker"})
    assert (status["publisher"], status["last_hour"]["accepted"]) == ({"alive": False, "last_published": noon}, 0)


def test_reads_say_that_the_database_is_away(absent):
    api = Api(absent)
    for path in (*NAMED, "/v1/experiments", "/v1/alerts", "/v1/rejects", "/readyz"):
        assert "database" in api.get(path, 503)["reason"]
    status = api.get("/v1/status")
    assert (status["ready"], list(status["problems"]), status["counters"]) == (False, ["database"], None)
