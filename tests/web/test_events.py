import gzip
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from betawatch.web import intake
from storage.errors import Unavailable
from tests.web.rig import DAY, Api, strict

ONE = b'{"model": "a", "correct": true}'


def post(api, body, key=None, headers=None, **params):
    headers = {**({"Idempotency-Key": key} if key else {}), **(headers or {})}
    return api.http.post("/v1/events", content=body, headers=headers, params=params)


def test_unusable_events_are_named_and_their_neighbours_count(api):
    sent = [{"model": "a", "correct": value} for value in (True, None, False, "NaN")]
    response = post(api, json.dumps(sent))
    answer = strict(response)
    assert (response.status_code, answer["accepted"]) == (200, 2)
    assert [one["index"] for one in answer["rejected"]] == [1, 3]
    assert all("correct" in one["reason"] for one in answer["rejected"])
    assert api.scores() == {"a": (1, 1)}


def test_a_body_with_nothing_usable_gets_422(sqlite):
    api = Api(sqlite)
    response = post(api, b'{"model": "a"}')
    assert (response.status_code, list(strict(response))) == (422, ["accepted", "rejected"])
    for empty in (b"", b"[]", b" \n"):
        response = post(api, empty)
        assert (response.status_code, strict(response)["reason"]) == (422, "the body holds no event")


def test_the_list_of_rejected_events_is_cut_short_and_says_so(sqlite):
    answer = strict(post(Api(sqlite, limits={"message_rejects": 30_000}), b"{}\n" * 20_001))
    assert len(answer["rejected"]) == 20_000
    assert "first 20,000 of 20,001" in answer["reason"]


def test_the_content_type_is_ignored(sqlite):
    api = Api(sqlite)
    types = ["application/x-www-form-urlencoded", "application/json", "application/x-ndjson", "text/plain", ""]
    for kind in types:
        assert post(api, ONE + b"\n" + ONE, headers={"Content-Type": kind}).status_code == 200
    assert api.scores() == {"a": (2 * len(types), 0)}


def test_the_query_names_the_experiment_of_events_that_name_none(sqlite):
    api = Api(sqlite)
    api.send([{"model": "a", "correct": 1}, {"model": "b", "correct": 0, "experiment": "own"}], experiment="org/x")
    assert (api.scores(experiment="org/x"), api.scores(experiment="own")) == ({"a": (1, 0)}, {"b": (0, 1)})
    for name, cause in (("a\0b", "NUL"), ("x" * 513, "limits.name_length")):
        response = post(api, ONE, experiment=name)
        assert response.status_code == 400
        assert cause in strict(response)["reason"]


def test_gzip_bodies_count_whole_or_not_at_all(sqlite):
    api, zipped = Api(sqlite), {"Content-Encoding": "gzip"}
    members = gzip.compress(ONE + b"\n") + gzip.compress(ONE)
    assert strict(post(api, members, headers=zipped))["accepted"] == 2
    for broken in (members[:-3], ONE, members[:12] + b"\xff" * 20):
        assert post(api, broken, headers=zipped).status_code == 400
    assert post(api, ONE, headers={"Content-Encoding": "br"}).status_code == 415
    assert api.scores() == {"a": (2, 0)}


def test_the_size_limit_holds_however_the_body_is_sent(sqlite):
    api = Api(sqlite, limits={"message_bytes": 1000})
    fits, over = ONE.ljust(1000), ONE.ljust(1001)
    for encode, headers in ((bytes, {}), (lambda b: iter([b]), {}), (gzip.compress, {"Content-Encoding": "gzip"})):
        assert post(api, encode(fits), headers=headers).status_code == 200
        response = post(api, encode(over), headers=headers)
        assert response.status_code == 413
        assert "1,000 bytes (limits.message_bytes)" in strict(response)["reason"]
    assert api.scores() == {"a": (3, 0)}


def test_a_repeated_key_replays_the_first_answer_for_a_day(api):
    body = ONE + b"\nnonsense"
    first, again = post(api, body, "k"), post(api, gzip.compress(body), "k", {"Content-Encoding": "gzip"})
    assert (again.status_code, again.content) == (200, first.content)
    assert [response.headers.get("Idempotent-Replayed") for response in (first, again)] == [None, "true"]
    assert [post(api, b"nonsense", "bad").status_code for _ in range(2)] == [422, 422]
    assert post(api, ONE, "k").status_code == post(api, body, "k", experiment="other").status_code == 409
    api.now += DAY - 1
    post(api, body, "k")
    assert (api.scores(), api.get("/v1/rejects")["total"]) == ({"a": (1, 0)}, 2)
    api.now += 1
    assert post(api, ONE, "k").status_code == 200
    assert api.scores() == {"a": (2, 0)}


def test_one_key_sent_to_several_servers_at_once_counts_once(database):
    servers = [Api(database) for _ in range(4)]
    with ThreadPoolExecutor(len(servers)) as pool:
        statuses = pool.map(lambda api: {post(api, ONE, f"k{i}").status_code for i in range(5)}, servers)
        assert list(statuses) == [{200}] * 4
    assert servers[0].scores() == {"a": (5, 0)}


def test_a_failed_commit_keeps_neither_the_key_nor_the_counts(api, monkeypatch):
    def fail(*_):
        raise Unavailable("the disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(intake, "store_answer", fail)
        assert post(api, ONE, "k").status_code == 503
    assert "Idempotent-Replayed" not in post(api, ONE, "k").headers
    assert api.scores() == {"a": (1, 0)}


def test_senders_are_told_to_retry_while_the_database_is_away(absent):
    response = post(Api(absent), ONE)
    assert (response.status_code, response.headers["Retry-After"]) == (503, "5")
    assert "database" in strict(response)["reason"]


@pytest.mark.parametrize("bad", [rb"a\u0000b", rb"\ud800"])
def test_an_id_that_cannot_be_stored_costs_only_its_own_event(api, bad):
    answer = strict(post(api, b'{"model": "a", "correct": 1, "example_id": "%s"}\n%s' % (bad, ONE)))
    assert (answer["accepted"], [one["index"] for one in answer["rejected"]]) == (1, [0])
    assert bad.decode() in api.get("/v1/rejects")["rejects"][0]["preview"]
