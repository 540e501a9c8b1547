"""Schemathesis makes requests from the OpenAPI document, and holds the answers against it."""

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from storage.ingestion import positions
from tests.web.rig import HOUR, NOON, Api, counts, pairs, scratch_database

pytestmark = pytest.mark.slow

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
schemathesis.serializer("application/msgpack")(lambda _, value: getattr(value, "data", None) or repr(value).encode())
# Random text would never name anything that exists.
KNOWN = {"experiment": "default", "challenger": "b", "baseline": "a"}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with scratch_database(tmp_path_factory.mktemp("openapi")) as database:
        api = Api(database)
        api.send([counts("a", 900, 100, timestamp=NOON - HOUR), counts("b", 900, 100, timestamp=NOON - HOUR)])
        api.send(pairs(20, 60, 2, 30, segments={"country": "DE"}))
        api.send([counts("b", 100, 400), {"model": "c", "prediction": "cat", "label": "dog"}, counts("d", 0, 500)])
        api.http.post("/v1/events", content="nonsense")
        with database.write() as transaction:
            positions.write_lag(transaction, [positions.Lag("t", 0, 1, 2, NOON)])
            positions.add_gap(transaction, positions.Gap("t", 0, None, "recreated", NOON))
        api.publish()
        with api.http:
            yield api


@pytest.fixture(scope="module")
def operations(api):
    schema = schemathesis.openapi.from_dict(api.get("/openapi.json"))
    schema.validate()
    return [one.ok() for one in schema.get_all_operations()]


def call(api, case):
    sent = case.as_transport_kwargs(base_url="http://localhost")
    body = {"json": sent["json"]} if "json" in sent else {"content": sent.get("data")}
    headers = {name: value.encode("latin-1") for name, value in sent["headers"].items()}
    response = api.http.request(sent["method"], sent["url"], params=sent["params"], headers=headers, **body)
    response.request.read()
    case.validate_response(response, checks=CHECKS)
    return response


def test_every_route_has_a_full_answer_that_fits_the_document(api, operations):
    queries = {"/v1/plan": {"accuracy": 0.9, "difference": 0.01}, "/v1/explain": {"given": "country=DE"}}
    queries["/v1/examples"] = {"model": "b"}
    reads = [operation for operation in operations if operation.method == "get"]
    assert len(reads) == 22
    for operation in reads:
        assert call(api, operation.Case(query=queries.get(operation.path, {}))).status_code == 200


@pytest.mark.parametrize("mode", list(GenerationMode))
def test_generated_requests_get_documented_answers_and_no_server_error(api, operations, mode):
    for operation in operations:
        if not operation.query and not operation.body:
            continue

        @settings(max_examples=10, suppress_health_check=list(HealthCheck), database=None)
        @given(operation.as_strategy(generation_mode=mode), st.booleans())
        def check(case, with_known_names):
            if with_known_names and isinstance(case.query, dict):
                case.query.update({key: value for key, value in KNOWN.items() if key in case.query})
            call(api, case)

        if mode == GenerationMode.POSITIVE or operation.path != "/v1/gate":  # which takes any text
            check()
