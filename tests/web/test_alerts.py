import pytest

from betawatch.alerts.delivery.courier import Courier
from tests.servers import free_port
from tests.web.rig import MINUTE, Api, counts, strict


def fire(database, **settings):
    """In order of time: one critical alert, a warning, and good news."""
    api = Api(database, defaults={"baseline": "a"}, **settings)
    api.send([counts("a", 450, 50), counts("b", 300, 200)], experiment="bad")
    api.publish()
    api.now += MINUTE
    api.send([counts(model, 90_000, 10_000) for model in "ab"], experiment="part")
    api.send([counts("a", 450, 50, segments={"k": "v"}), counts("b", 300, 200, segments={"k": "v"})], experiment="part")
    for _ in range(3):
        api.publish()
    api.now += MINUTE
    api.send([counts("a", 300, 200), counts("b", 450, 50)], experiment="good")
    api.publish()
    return api


def test_alerts_come_in_pages_with_the_critical_ones_first(database):
    api = fire(database)

    def found(**params):
        page = api.get("/v1/alerts", **params)
        return [alert["experiment"] for alert in page["alerts"]], page["total"]

    assert found() == (["bad", "part", "good"], 3)
    assert found(limit=1, offset=1) == (["part"], 3)
    assert found(offset=3) == ([], 3)
    assert found(severity="warning") == (["part"], 1)
    assert found(kind="worse", limit=1) == (["bad"], 2)
    assert found(kind="worse", state="resolved") == ([], 0)
    assert "one of worse, " in api.get("/v1/alerts", 400, kind="wrose")["reason"]


def test_an_acknowledgement_shows_on_its_alert_alone(database):
    api = fire(database)
    first = api.get("/v1/alerts")["alerts"][0]
    answer = strict(api.http.post("/v1/alerts/ack", json={"id": first["id"], "for": "4h", "note": "<b>é"}))
    assert [answer["acknowledged"][key] for key in ("at", "until", "note")] == [
        "2026-01-01T12:02:00Z",
        "2026-01-01T16:02:00Z",
        "<b>é",
    ]
    listed = api.get("/v1/alerts")["alerts"]
    assert (listed[0], [alert["acknowledged"] for alert in listed[1:]]) == (answer, [None, None])


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ({"id": "0" * 24}, 404, "no alert with the id"),
        ({"id": "\0"}, 404, "no alert with the id"),
        ({"for": "soon"}, 400, "is not a duration"),
        ({"fro": "4h"}, 400, "unknown field `fro`"),
        ({"note": "a\0"}, 400, "a note is text"),
    ],
)
def test_a_faulty_acknowledgement_changes_nothing(sqlite, body, status, reason):
    api = fire(sqlite)
    before = api.get("/v1/alerts")
    response = api.http.post("/v1/alerts/ack", json={"id": before["alerts"][0]["id"], **body})
    assert (response.status_code, api.get("/v1/alerts")) == (status, before)
    assert reason in strict(response)["reason"]


def test_the_status_gives_each_receivers_backlog_and_error(sqlite):
    url = f"http://127.0.0.1:{free_port()}/hunter2"
    api = fire(sqlite, notify=[{"type": "webhook", "url": url}, {"type": "webhook", "url": url, "kinds": ["drop"]}])
    Courier(api.runtime).lanes[0].step()
    status = api.get("/v1/status")
    [failing, idle] = status["receivers"]
    assert (failing["name"], failing["backlog"], status["undelivered_alerts"]) == ("webhook", 3, 3)
    assert failing["error"].startswith("cannot connect") and "hunter2" not in str(status)
    assert idle == {"name": "webhook-2", "backlog": 0, "error": None}
