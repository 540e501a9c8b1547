import pytest
from fastapi.testclient import TestClient
from pydantic import ValidationError

from betawatch.errors import BadInput
from betawatch.service.tokens import Need, create_token
from betawatch.settings.http import HttpOptions
from betawatch.web.access import check_exposure
from tests.web.rig import Api, strict

TOKENS = {"read_token": "read-s3cret", "write_token": "write-s3cret"}
OPEN = {"/healthz", "/readyz"}
EVENT = '{"model": "a", "correct": 1}'


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def operations(app):
    """Every route, whether or not the OpenAPI document shows it."""

    def walk(routes):
        for route in routes:
            if hasattr(route, "path"):
                yield from ((method, route.path) for method in route.methods)
            else:
                yield from walk(route.original_router.routes)

    return sorted(walk(app.routes))


def statuses(api, headers):
    """Of a read and of a write."""
    read = api.http.get("/v1/experiments", headers=headers)
    return read.status_code, api.http.post("/v1/events", content=EVENT, headers=headers).status_code


@pytest.mark.parametrize(("method", "path"), [("GET", "/v1/experiments"), ("POST", "/v1/events")])
def test_only_the_whole_token_as_a_bearer_will_do(sqlite, method, path):
    api, own = Api(sqlite, http=TOKENS), TOKENS["read_token" if method == "GET" else "write_token"]
    wrong = [{}, bearer(""), bearer(own[:-1]), bearer(own + "x"), {"Authorization": f"Basic {own}"}]
    answers = [api.http.request(method, path, headers=headers, content=EVENT) for headers in (*wrong, bearer(own))]
    assert [answer.status_code for answer in answers] == [401] * 5 + [200]
    assert [api.http.get(path).status_code for path in OPEN] == [200, 200]


def test_odd_paths_methods_and_tokens_get_no_further(sqlite):
    api = Api(sqlite, http=TOKENS)
    for path in ("/v1/experiments/", "/nothing", "/healthz/%2e%2e/v1/experiments", "/v1/experiments?token=read-s3cret"):
        assert api.http.get(path).status_code == 401
    assert api.http.get("/static/%2e%2e/v1/experiments").status_code == 404
    assert api.http.head("/v1/experiments").status_code == api.http.delete("/healthz").status_code == 401
    response = api.http.get("/v1/status", headers={"Authorization": b"Bearer \xff\xfe"})
    assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert api.http.delete("/v1/experiments", headers=bearer("write-s3cret")).status_code == 403


@pytest.mark.parametrize(
    ("http", "without", "with_it"),
    [
        ({"write_token": "t"}, (401, 401), (200, 200)),
        ({"read_token": "t\n"}, (401, 403), (200, 403)),
        ({"write_token": "t", "allow_unauthenticated": True}, (200, 401), (200, 200)),
    ],
)
def test_one_token_leaves_nothing_open_by_accident(sqlite, http, without, with_it):
    api = Api(sqlite, http=http)
    assert (statuses(api, {}), statuses(api, bearer("t"))) == (without, with_it)


def test_other_web_origins_can_neither_read_nor_write(sqlite):
    api = Api(sqlite, http={"public_url": "https://watch.example.com/"})
    foreign = [
        {"Host": "rebound.example:8420"},
        {"Host": "rebound.example:8420", "Origin": "http://rebound.example:8420", "Sec-Fetch-Site": "same-origin"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "[:"},
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://localhost:3000"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "iframe"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "empty"},
    ]
    for headers in foreign:
        assert statuses(api, headers) == (403, 403), headers
    hook = api.http.post("/v1/flagger/rollback", json={"metadata": {}}, headers={"Origin": "https://other.example"})
    preflight = api.http.options("/v1/events", headers={"Origin": "https://other.example"})
    assert (hook.status_code, preflight.status_code) == (403, 403)
    assert "access-control-allow-origin" not in preflight.headers
    assert api.get("/v1/experiments")["experiments"] == []

    own = [
        {"Origin": "http://localhost:8420", "Sec-Fetch-Site": "same-origin"},
        {"Host": "127.0.0.1:8420"},
        {"Host": "[::1]:8420"},
        {"Host": "watch.example.com", "Origin": "https://watch.example.com"},
        {"Origin": "https://watch.example.com"},
    ]
    for headers in own:
        assert statuses(api, headers) == (200, 200), headers


def test_a_link_from_another_site_can_be_followed_but_a_form_cannot_be_posted(sqlite):
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate", "Sec-Fetch-Dest": "document"}
    api = Api(sqlite)
    assert statuses(api, link) == (200, 403)
    assert api.http.get("/", headers=link).status_code == 200


def test_opting_out_allows_any_host_name_but_still_no_foreign_page(sqlite):
    api = Api(sqlite, http={"host": "0.0.0.0", "allow_unauthenticated": True})
    assert statuses(api, {"Host": "betawatch:8420"}) == (200, 200)
    assert statuses(api, {"Host": "betawatch:8420", "Origin": "https://other.example"}) == (403, 403)


def test_an_address_beyond_loopback_needs_a_token_or_an_opt_out(sqlite):
    runtime = Api(sqlite).runtime
    for host in ("0.0.0.0", "::", "", "192.0.2.1", "localhost.example.com"):
        with pytest.raises(BadInput, match="allow_unauthenticated"):
            check_exposure(HttpOptions(host=host), runtime)
        check_exposure(HttpOptions(host=host, **TOKENS), runtime)
        check_exposure(HttpOptions(host=host, allow_unauthenticated=True), runtime)
    for host in ("127.0.0.1", "::1", "localhost"):
        check_exposure(HttpOptions(host=host), runtime)
    create_token(runtime, "ci", [Need.READ])
    check_exposure(HttpOptions(host="0.0.0.0"), runtime)


@pytest.mark.parametrize("token", ["", " ", "two s3crets", "s3cr\xe9t"])
def test_a_token_that_no_header_could_carry_is_refused_unseen(token):
    with pytest.raises(ValidationError, match="ASCII") as error:
        HttpOptions(read_token=token)
    assert "s3cr" not in str(error.value)


def test_every_answer_has_the_protective_headers(sqlite):
    api = Api(sqlite)
    api.app.get("/broken")(lambda: 1 / 0)
    http = TestClient(api.app, base_url="http://localhost", raise_server_exceptions=False)
    failures = [http.get("/nothing"), http.get("/broken"), http.get("/v1/status", headers={"Host": "other.example"})]
    assert [(one.status_code, list(strict(one))) for one in failures] == [(n, ["reason"]) for n in (404, 500, 403)]
    for response in (*failures, *(http.request(*operation) for operation in operations(api.app))):
        assert response.headers["X-Content-Type-Options"] == "nosniff"
        assert "default-src 'none'" in response.headers["Content-Security-Policy"]
        assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]


def test_readiness_tells_its_causes_only_to_readers(absent):
    api = Api(absent, http=TOKENS)
    api.runtime.checks["consumer"] = lambda: "broker kafka-1 is away"
    assert api.get("/readyz", 503)["problems"] == {"database": "not ready", "consumer": "not ready"}
    told = strict(api.http.get("/readyz", headers=bearer("read-s3cret")))["problems"]
    assert (told["consumer"], "127.0.0.1" in told["database"]) == ("broker kafka-1 is away", True)
    assert api.get("/healthz") == {"alive": True}


def test_a_process_without_the_api_role_serves_only_probes_and_metrics(sqlite):
    paths = {path for _, path in operations(Api(sqlite, probes_only=True).app)}
    assert paths == {"/healthz", "/readyz", "/metrics"}
