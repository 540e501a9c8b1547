import json

import pytest

from storage.ingestion import counters
from stream.maintenance.replay import replay
from tests.web.rig import HOUR, Api


def post(api, *events):
    return api.http.post("/v1/events", content="\n".join(map(json.dumps, events))).json()


def causes(api):
    return api.get("/v1/rejects/causes")["causes"]


def test_flood_of_one_cause_is_one_group_and_can_be_dismissed(api):
    post(api, {"model": "a", "correct": True}, {"correct": True})
    post(api, *({"model": "a", "correct": value} for value in ["it's", -2.5, [], *map(str, range(2, 299))]))
    flood, lone = causes(api)
    assert (flood["count"], lone["count"], lone["latest"]["reason"]) == (300, 1, "model is missing")
    first = api.get("/v1/rejects", cause=flood["cause"], limit=299)
    [oldest] = api.get("/v1/rejects", cause=flood["cause"], before=first["next"])["rejects"]
    assert (first["total"], oldest["excerpt"]["faulty"]) == (300, '"correct": "it\'s"')

    post(api, {"model": "a", "correct": "unseen"})
    seen = {"cause": flood["cause"], "through": flood["latest"]["id"]}
    assert api.http.delete("/v1/rejects", params=seen).json() == {"dismissed": 300}
    assert [one["count"] for one in causes(api)] == [1, 1]
    for one in causes(api):
        api.http.delete("/v1/rejects", params={"cause": one["cause"], "through": 10**6})
    with api.runtime.database.read() as snapshot:
        assert counters.read_counters(snapshot)[counters.REJECT_BYTES] == 0


def test_long_event_shows_its_faulty_part_and_its_experiment(sqlite):
    api = Api(sqlite)
    post(api, {"prompt": "é" * 3000, "model": "a", "correct": 1, "timestamp": "noon", "experiment": "chat"})
    [reject] = api.get("/v1/rejects")["rejects"]
    assert (reject["experiment"], reject["excerpt"]["faulty"]) == ("chat", '"timestamp": "noon"')
    assert reject["excerpt"]["before"].startswith("…")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_trailing_comma_in_a_pretty_object_is_one_reject_that_names_it(sqlite, newline):
    api, lines = Api(sqlite), ["{", '  "experiment": "é,}",', '  "model": "a",', '  "correct": true,', "}"]
    [rejected] = api.http.post("/v1/events", content=newline.join(lines)).json()["rejected"]
    [reject] = api.get("/v1/rejects")["rejects"]
    assert "trailing comma" in rejected["reason"]
    assert (reject["excerpt"]["before"][-4:], reject["excerpt"]["faulty"]) == ("true", ",")
    assert reject["experiment"] == "é,}"


def test_lines_after_a_stray_brace_still_count(sqlite):
    api = Api(sqlite)
    assert api.http.post("/v1/events", content='{\n {"model": "a", "correct": 1} \n}').json()["accepted"] == 1


def test_replayed_reject_keeps_its_time(sqlite):
    api = Api(sqlite)
    post(api, {"correct": True})
    api.now += HOUR
    list(replay(api.runtime.committer(), api.runtime.settings.kafka))
    assert [one["time"] for one in api.get("/v1/rejects")["rejects"]] == ["2026-01-01T12:00:00Z"]
