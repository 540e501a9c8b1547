"""POST /v1/logs. Protobuf bodies are built by OpenTelemetry's own classes, from the same export as the JSON ones."""

import gzip
import json

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest, ExportLogsServiceResponse
from sqlalchemy import text

from betawatch.service.tokens import create_token
from betawatch.web import otlp
from stream.maintenance.replay import replay
from tests.web.rig import DAY, NOON, Api
from tests.web.test_access import TOKENS, bearer

JSON, PROTOBUF = "application/json", "application/x-protobuf"
EVENT = "gen_ai.evaluation.result"
each_encoding = pytest.mark.parametrize("kind", [JSON, PROTOBUF], ids=["json", "protobuf"])


def attributes(values):
    kinds = {str: "stringValue", bool: "boolValue", int: "intValue", float: "doubleValue"}
    return [
        {"key": key, "value": {kinds[type(value)]: str(value) if type(value) is int else value}}
        for key, value in values.items()
        if value is not None
    ]


def evaluation(model="a", value=1.0, second=0, name="helpful", **others):
    own = {"gen_ai.request.model": model, "gen_ai.evaluation.name": name, "gen_ai.evaluation.score.value": value}
    time = {} if second is None else {"timeUnixNano": str((NOON - second) * 10**9)}
    return {"eventName": EVENT, **time, "attributes": attributes(own | others)}


def export(*records, **resource):
    described = {"attributes": attributes({"service.name": "assistant"} | resource)}
    return {"resourceLogs": [{"resource": described, "scopeLogs": [{"logRecords": list(records)}]}]}


def encoded(sent, kind):
    return (
        json.dumps(sent).encode() if kind == JSON else ParseDict(sent, ExportLogsServiceRequest()).SerializeToString()
    )


def post(api, sent, kind=JSON, status=200, **headers):
    body = sent if isinstance(sent, bytes) else encoded(sent, kind)
    response = api.http.post("/v1/logs", content=body, headers={"Content-Type": kind, **headers})
    assert (response.status_code, response.headers["content-type"]) == (status, kind), response.content
    if kind == JSON:
        return response.json()
    return MessageToDict((ExportLogsServiceResponse if status == 200 else Status).FromString(response.content))


def values(api):
    with api.runtime.database.read() as snapshot:
        rows = snapshot.execute(text("select experiment, model, metric, count, value from metric_values"))
        return {tuple(row[:3]): (row[3], pytest.approx(float(row[4]))) for row in rows if row[3]}


def rejects(api):
    return [one["reason"] for one in api.get("/v1/rejects")["rejects"]]


@each_encoding
def test_evaluations_become_scores_and_other_records_are_passed_over(api, kind):
    old_style = {"attributes": [*evaluation("b", 0.5)["attributes"], *attributes({"event.name": EVENT})]}
    labelled = evaluation("b", None, name="safe", **{"gen_ai.evaluation.score.label": "Fail"})
    other_event = evaluation() | {"eventName": "gen_ai.client.inference.operation.details"}
    line = {"body": {"stringValue": "started"}, "severityNumber": 9}
    sent = export(evaluation(), evaluation(value=0.25, second=1), line, other_event, old_style, labelled)
    assert post(api, gzip.compress(encoded(sent, kind)), kind, **{"Content-Encoding": "gzip"}) == {}
    assert values(api) == {
        ("assistant", "a", "helpful"): (2, 0.625),
        ("assistant", "b", "helpful"): (1, 0.5),
        ("assistant", "b", "safe"): (1, 0.0),
    }
    assert rejects(api) == []


@each_encoding
def test_an_empty_export_succeeds(sqlite, kind):
    assert post(Api(sqlite), {}, kind) == {}


def test_json_may_have_hex_ids_bare_numbers_and_unknown_fields(sqlite):
    api = Api(sqlite)
    record = evaluation() | {"spanId": "EEE19B7EC3C1B174", "timeUnixNano": NOON * 10**9, "later": {"a": [1]}}
    assert post(api, export(record)) == {}
    # The same record in protobuf, whose JSON has ids in base64.
    post(api, export(evaluation() | {"spanId": "7uGbfsPBsXQ="}), PROTOBUF)
    assert values(api) == {("assistant", "a", "helpful"): (1, 1.0)}


def test_a_record_counts_once_however_it_is_sent_again(api):
    twins, third = [evaluation(), evaluation()], evaluation(value=0.0, second=5)
    untimed = export(evaluation("b", second=None), evaluation(None))
    for sent in (export(*twins), export(*twins), export(third, *twins), untimed, untimed):
        post(api, sent)
    assert len(rejects(api)) == 1
    api.now += 2 * DAY
    post(api, untimed)
    assert values(api) == {("assistant", "a", "helpful"): (3, 2 / 3), ("assistant", "b", "helpful"): (1, 1.0)}


def test_the_latest_evaluation_of_a_response_wins(sqlite):
    api, response = Api(sqlite), {"gen_ai.response.id": "r1"}
    post(api, export(evaluation(value=0.8, second=1, **response), evaluation(value=0.2, second=9, **response)))
    assert values(api) == {("assistant", "a", "helpful"): (1, 0.8)}


@each_encoding
def test_a_partial_success_counts_the_rest_and_says_why(sqlite, kind):
    api = Api(sqlite)
    failed = evaluation(value=None, **{"error.type": "timeout"})
    sent = export(evaluation(), failed, evaluation(None), evaluation(name=None), evaluation(value="high"))
    for _ in range(2):
        partial = post(api, sent, kind)["partialSuccess"]
        assert partial["rejectedLogRecords"] == "4"
        assert "timeout" in partial["errorMessage"]
    assert len(rejects(api)) == 4
    assert values(api) == {("assistant", "a", "helpful"): (1, 1.0)}


def test_a_replay_reads_the_attributes_under_mended_settings(sqlite):
    post(Api(sqlite), export(evaluation(None, 0.5, variant="short")))
    api = Api(sqlite, otlp={"model": "variant"})
    settings = api.runtime.settings
    assert [done.accepted for done in replay(api.runtime.committer(), settings.kafka, settings.otlp)] == [1]
    assert values(api) == {("assistant", "short", "helpful"): (1, 0.5)}


@each_encoding
def test_a_refusal_is_a_status_in_the_encoding_of_the_request(sqlite, absent, kind):
    sent = export(evaluation())
    assert "ExportLogsServiceRequest" in post(Api(sqlite), b"\xff\xff[", kind, 400)["message"]
    guarded = Api(sqlite, http=TOKENS)
    assert "token" in post(guarded, sent, kind, 401)["message"]
    assert "may not write" in post(guarded, sent, kind, 403, **bearer(TOKENS["read_token"]))["message"]
    assert "otlp.export_bytes" in post(Api(sqlite, otlp={"export_bytes": 100}), sent, kind, 413)["message"]
    assert values(guarded) == {}
    assert post(guarded, sent, kind, **bearer(TOKENS["write_token"])) == {}
    # The protocol retries this status, and none of the others.
    assert post(Api(absent), sent, kind, 503)["message"]


@pytest.mark.parametrize(
    ("kind", "start", "part"), [(JSON, b'{"resourceLogs":[', b"{},"), (PROTOBUF, b"", b"\x0a\x00")], ids=["json", "pb"]
)
def test_an_export_of_countless_empty_parts_is_refused_before_it_is_read(sqlite, kind, start, part):
    assert "too many records" in post(Api(sqlite), start + part * 3_000_001, kind, 413)["message"]


def test_an_export_has_its_own_limit_on_size(sqlite):
    api = Api(sqlite, limits={"message_bytes": 5000})
    assert post(api, export(evaluation(notes="x" * 50_000))) == {}


def test_evaluations_outside_the_tokens_experiments_cost_only_themselves(sqlite):
    api, stray = Api(sqlite), evaluation(**{"service.name": "theirs"})
    token = bearer(create_token(api.runtime, "team", ["write"], ["assistant"]))
    partial = post(api, export(evaluation(), stray), **token)["partialSuccess"]
    assert partial == {"rejectedLogRecords": "1", "errorMessage": "this token is not for the experiment 'theirs'"}
    post(api, export(stray), status=403, **token)
    assert values(api) == {("assistant", "a", "helpful"): (1, 1.0)}


def test_a_large_resource_is_charged_to_each_of_its_evaluations(sqlite):
    api = Api(sqlite, limits={"message_bytes": 50_000})
    sent = export(*[evaluation(second=i) for i in range(20)], notes="x" * 10_000)
    assert "limits.message_bytes" in post(api, sent, status=413)["message"]
    assert values(api) == {}


def test_without_the_extra_protobuf_is_refused_with_advice_and_json_counts(sqlite, monkeypatch):
    monkeypatch.setattr(otlp, "_has_protobuf", lambda: False)
    api, sent = Api(sqlite), export(evaluation())
    response = api.http.post("/v1/logs", content=encoded(sent, PROTOBUF), headers={"Content-Type": PROTOBUF})
    assert response.status_code == 415
    assert "pip install googleapis-common-protos opentelemetry-proto" in response.json()["message"]
    assert api.http.post("/v1/logs", content=encoded(sent, JSON)).status_code == 415
    assert post(api, sent) == {}
