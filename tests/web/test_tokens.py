import json

import pytest
from sqlalchemy import inspect

from betawatch.errors import BadInput
from betawatch.service.tokens import Need, create_token, list_tokens, revoke_token
from storage.errors import Unavailable
from tests.web.rig import Api, counts, strict
from tests.web.test_access import TOKENS, bearer, operations

pytestmark = pytest.mark.slow

OWN, OTHER = "search/ranking", "secret-project"
NAMED = {"experiment": OWN}
EVALUATION = {
    "eventName": "gen_ai.evaluation.result",
    "attributes": [{"key": "service.name", "value": {"stringValue": OWN}}],
}
HOOK = {"metadata": {"experiment": OWN, "challenger": "b"}}
# What each route needs, whether a token for some experiments may use it, and a request that it would accept.
ROUTES = {
    "GET /healthz": (None, True, {}, None),
    "GET /readyz": (None, True, {}, None),
    "GET /openapi.json": ("read", True, {}, None),
    "GET /metrics": ("read", False, {}, None),
    "GET /v1/status": ("read", True, {}, None),
    "GET /v1/rejects": ("read", False, {}, None),
    "GET /v1/rejects/causes": ("read", False, {}, None),
    "GET /v1/plan": ("read", True, {"accuracy": 0.9, "difference": 0.05}, None),
    "GET /v1/experiments": ("read", True, {}, None),
    "GET /v1/outcomes": ("read", True, {}, None),
    "GET /v1/alerts": ("read", True, {}, None),
    "GET /v1/comparisons": ("read", True, NAMED, None),
    "GET /v1/history": ("read", True, NAMED, None),
    "GET /v1/segments": ("read", True, NAMED, None),
    "GET /v1/examples": ("read", True, {**NAMED, "model": "a"}, None),
    "GET /v1/explain": ("read", True, NAMED, None),
    "GET /v1/gate": ("read", True, {**NAMED, "challenger": "b"}, None),
    "GET /v1/settings": ("read", True, NAMED, None),
    "GET /v1/settings/form": ("read", True, NAMED, None),
    "GET /v1/decisions": ("read", True, NAMED, None),
    "GET /v1/rollouts": ("read", True, NAMED, None),
    "POST /ofrep/v1/evaluate/flags": ("read", True, {}, {}),
    "POST /ofrep/v1/evaluate/flags/{key:path}": ("read", True, {}, {"context": {}}),
    "POST /v1/flagger/confirm-promotion": ("read", True, {}, HOOK),
    "POST /v1/flagger/rollback": ("read", True, {}, HOOK),
    "POST /v1/events": ("write", True, NAMED, counts("a", 1, 0)),
    "POST /v1/logs": ("write", True, {}, {"resourceLogs": [{"scopeLogs": [{"logRecords": [EVALUATION]}]}]}),
    "GET /v1/shares": ("write", True, NAMED, None),
    "GET /v1/files": ("write", True, NAMED, None),
    "POST /v1/files": ("write", True, NAMED, "no part"),
    "PATCH /v1/settings": ("manage", True, NAMED, {"floor": 0.5}),
    "POST /v1/decisions": ("manage", True, NAMED, {"action": "note", "note": "seen"}),
    "POST /v1/rollouts": ("manage", True, NAMED, {"action": "pause"}),
    "DELETE /v1/rejects": ("manage", False, {"cause": "none", "through": 0}, None),
    "POST /v1/alerts/ack": ("manage", True, {}, "the alert"),
}
CHANGING = [route for route, (need, *_) in ROUTES.items() if need == "manage"]


class Site(Api):
    """Two experiments, each with an alert."""

    def __init__(self, database, **settings):
        writer = Api(database, defaults={"baseline": "a"})
        for name in (OWN, OTHER):
            writer.send([counts("a", 900, 100), counts("b", 600, 400)], experiment=name)
        writer.publish()
        self.alerts = {alert["experiment"]: alert["id"] for alert in writer.get("/v1/alerts")["alerts"]}
        super().__init__(database, **settings)

    def token(self, name, *can, experiments=()):
        return create_token(self.runtime, name, list(map(Need, can)), experiments)

    def ask(self, route, token=None, experiment=OWN, **headers):
        _, _, params, body = ROUTES[route]
        body = {"id": self.alerts.get(experiment, "0" * 24)} if body == "the alert" else body
        params, body = json.loads(json.dumps([params, body]).replace(OWN, experiment))
        headers |= bearer(token) if token else {}
        return self.http.request(
            *route.replace("{key:path}", experiment).split(" ", 1), params=params, json=body, headers=headers
        )

    def status(self, *request, **options):
        """200 for any answer that shows that the request was let in."""
        answer = self.ask(*request, **options)
        is_let_in = any(words in answer.text for words in ("betawatch ingest", "no rollout is running"))
        return 200 if answer.status_code == 412 or is_let_in else answer.status_code


def test_the_table_names_every_route(sqlite):
    routes = {f"{method} {path}" for method, path in operations(Api(sqlite).app) if method != "HEAD"}
    assert {route for route in routes if route != "GET /" and "/static/" not in route} == set(ROUTES)


def test_each_route_against_each_kind_of_token(sqlite):
    site = Site(sqlite, http=TOKENS)
    revoked = site.token("former", "manage")
    revoke_token(site.runtime, "former")
    kinds = {
        None: None,
        "bw_unknown": None,
        revoked: None,
        TOKENS["read_token"]: {"read"},
        TOKENS["write_token"]: {"write"},
        site.token("reader", "read"): {"read"},
        site.token("writer", "write"): {"write"},
        site.token("both", "read", "write"): {"read", "write"},
        site.token("manager", "manage"): {"read", "write", "manage"},
    }
    limited = site.token("team", "manage", experiments=["search/*"])
    for route, (need, open_to_limited, *_) in ROUTES.items():
        expected = [
            200 if need is None else 401 if can is None else 200 if need in can else 403 for can in kinds.values()
        ]
        assert [site.status(route, token) for token in kinds] == expected, route
        assert site.status(route, limited) == (200 if open_to_limited else 403), route


def test_a_limited_token_learns_nothing_of_other_experiments(sqlite):
    site = Site(sqlite)
    token = site.token("team", "manage", experiments=["search/*"])
    for route, (_, _, params, body) in ROUTES.items():
        for name in (OWN, f"search/misspelt {route}"):
            assert OTHER not in site.ask(route, token, name).text, route
        if "experiment" in params or body:
            there, absent = (site.ask(route, token, name) for name in (OTHER, "no-such-project"))
            assert there.status_code == absent.status_code == (404 if "ack" in route.split("/") else 403), route
        if "experiment" in params and route != "GET /v1/gate":  # without a name, it is about `default`
            assert site.http.request(*route.split(), json=body, headers=bearer(token)).status_code in {400, 403}, route
    listed, alerts = (strict(site.ask(route, token)) for route in ("GET /v1/experiments", "GET /v1/alerts"))
    assert [one["name"][:7] for one in listed["experiments"]] == ["search/"] * listed["total"] != []
    assert ([one["experiment"] for one in alerts["alerts"]], alerts["total"]) == ([OWN], 1)
    both = [("experiment", OWN), ("experiment", OTHER)]
    assert site.http.get("/v1/comparisons", params=both, headers=bearer(token)).status_code == 403
    assert site.http.get("/metrics", params=NAMED, headers=bearer(token)).status_code == 403


@pytest.mark.parametrize(
    "stray",
    [
        {"experiment": OTHER, "model": "a", "correct": True},
        {"experiment": f" {OTHER} ", "model": "a", "correct": True, "example_id": 1},
        {"experiment": OTHER, "model": "a", "successes": 10**13, "failures": 0},  # a replay could count it
        {"model": "a", "correct": True},
    ],
)
def test_a_limited_token_writes_nothing_if_any_event_is_for_another_experiment(sqlite, stray):
    site = Site(sqlite)
    token, reader = site.token("team", "write", experiments=["search/*"]), bearer(site.token("reader", "read"))
    before = strict(site.http.get("/v1/status", headers=reader))["counters"]
    own = counts("a", 1, 0, experiment="search/new")
    assert site.http.post("/v1/events", json=[own, stray], headers=bearer(token)).status_code == 403
    assert strict(site.http.get("/v1/status", headers=reader))["counters"] == before
    faulty = {"experiment": OWN, "model": "a", "correct": "maybe"}
    answer = strict(site.http.post("/v1/events", json=[own, faulty], headers=bearer(token)))
    assert (answer["accepted"], len(answer["rejected"])) == (1, 1)


def test_a_token_works_and_stops_working_with_no_restart_and_the_service_stays_closed(database):
    site = Site(database)
    assert site.status("GET /v1/experiments") == 200
    token = site.token("ci", "read")
    assert (site.status("GET /v1/experiments"), site.status("GET /v1/experiments", token)) == (401, 200)
    with pytest.raises(BadInput, match="already"):
        site.token("ci", "manage")
    revoke_token(site.runtime, "ci")
    assert (site.status("GET /v1/experiments"), site.status("GET /v1/experiments", token)) == (401, 401)
    assert site.status("GET /v1/experiments", site.token("ci", "read")) == 200
    assert sorted(one.revoked is None for one in list_tokens(site.runtime)) == [False, True]


@pytest.mark.parametrize("route", CHANGING)
def test_without_tokens_only_this_machine_and_our_own_page_can_change_things(sqlite, route):
    site = Site(sqlite, http={"public_url": "https://watch.example.com"})
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        {"Host": "rebound.example:8420", "Origin": "http://rebound.example:8420"},
        {"Host": "watch.example.com"},
        {"X-Forwarded-For": "192.0.2.7"},
    ):
        assert site.status(route, **headers) == 403, headers
    assert site.status(route, **{"Origin": "http://localhost:8420", "Sec-Fetch-Site": "same-origin"}) == 200


def test_opting_out_of_tokens_on_a_network_does_not_open_the_changing_routes(sqlite):
    site = Site(sqlite, http={"host": "0.0.0.0", "allow_unauthenticated": True})
    assert [site.status(route) for route in CHANGING] == [401] * len(CHANGING)
    token = site.token("lead", "manage")
    assert [site.status(route, token) for route in CHANGING] == [200] * len(CHANGING)
    assert (site.status("GET /v1/experiments"), site.status("POST /v1/events")) == (200, 200)


def test_while_the_database_is_away_the_gate_waits_and_nobody_new_gets_in(sqlite, monkeypatch):
    site = Site(sqlite)
    token = site.token("ci", "manage")
    assert strict(site.ask("GET /v1/gate", token))["decision"] == "fail"

    def away():
        raise Unavailable("database: away")

    monkeypatch.setattr(sqlite, "read", away)
    assert strict(site.ask("GET /v1/gate", token))["decision"] == "wait"
    assert (site.status("GET /v1/gate"), site.status("PATCH /v1/settings"), site.status("POST /v1/events", token)) == (
        401,
        503,
        503,
    )


def test_no_token_or_secret_is_stored_or_logged_in_clear(database, caplog):
    caplog.set_level("INFO")
    notify = [{"type": "webhook", "url": "http://127.0.0.1:1/s3cret", "headers": {"Key": "s3cret"}}]
    site = Site(database, http=TOKENS, notify=notify, experiments={OWN: {"floor": 0.7}})
    token = site.token("ci", "manage")
    site.now += 60
    site.publish()
    answers = [site.ask(route, token).text for route in (*CHANGING, *ROUTES)]
    assert strict(site.ask("GET /v1/decisions", token))["decisions"][-1]["by"] == "ci"
    with database.read() as snapshot:
        tables = inspect(snapshot).get_table_names()
        stored = repr([snapshot.exec_driver_sql(f"SELECT * FROM {table}").all() for table in tables])
    assert '"floor":0.7' in stored
    for text in (stored, caplog.text, *answers):
        assert "s3cret" not in text
        assert token.removeprefix("bw_") not in text
