from datetime import datetime

import numpy as np
import pytest
from scipy import stats

from stream.maintenance import retention
from tests.web.rig import DAY, HOUR, MIDNIGHT, MINUTE, NOON, Api, counts, pairs


def seconds(text):
    return datetime.fromisoformat(text).timestamp()


def score(accuracy):
    return accuracy["successes"], accuracy["failures"]


def test_each_point_has_its_own_counts_and_the_figures_so_far(api):
    api.send([counts("a", 3, 1, timestamp=NOON - 9 * MINUTE)])
    api.send(pairs(5, 1, 4, 2, "x", timestamp=NOON - 5 * MINUTE) + pairs(9, 2, 6, 0, "y", timestamp=NOON))
    history = api.get("/v1/history")
    first, second, third = history["points"]
    assert (history["resolution"], history["designs"]) == (60, {"b": "paired"})
    assert (first["from"], first["until"]) == ("2026-01-01T11:51:00Z", "2026-01-01T11:52:00Z")
    assert first["models"]["b"]["bucket"] == dict.fromkeys(["successes", "failures", "count"], 0) | dict.fromkeys(
        ["mean", "interval", "value"]
    )
    assert first["comparisons"] == {}
    assert (score(second["models"]["a"]["bucket"]), score(second["models"]["a"]["cumulative"])) == ((6, 6), (9, 7))
    assert second["models"]["a"]["cumulative"]["interval"] == pytest.approx(stats.beta(10, 8).interval(0.95))

    found = second["comparisons"]["b"]
    assert found["confidence"] == pytest.approx(stats.beta(10, 4).expect(stats.beta(10, 8).cdf))
    assert found["paired_confidence"] == pytest.approx(stats.beta(2, 5).cdf(0.5))
    draws = np.random.default_rng(0).dirichlet([6, 2, 5, 3], 200_000) @ [0, -1, 1, 0]
    assert found["difference"]["interval"] == pytest.approx(np.quantile(draws, [0.025, 0.975]), abs=0.005)

    for baseline, challenger in ("ab", "ba"):
        [now] = api.get("/v1/comparisons", baseline=baseline)["comparisons"]
        last = api.get("/v1/history", baseline=baseline)["points"][-1]["comparisons"][challenger]
        assert last["paired_confidence"] == pytest.approx(now["paired"]["confidence"])
        assert last["difference"]["interval"] == pytest.approx(now["paired"]["difference"]["interval"])
    assert score(third["models"]["b"]["cumulative"]) == (24, 5)


def test_points_stay_few_and_match_a_recount_over_any_span(api):
    random = np.random.default_rng(1)
    ages = np.concatenate([random.uniform(0, reach, 250) for reach in (2 * HOUR, 3 * DAY, 900 * DAY)])
    sent = [(NOON - age, "ab"[i % 2], int(i % 3 > 0), i % 5 > 0) for i, age in enumerate(ages)]
    api.send([{"timestamp": t, "model": m, "correct": c, "segments": {"k": k}} for t, m, c, k in sent])
    questions = [{}, {"window": "90m"}, {"window": "50h"}, {"until": NOON - 100 * MINUTE}, {"resolution": "1m"}]
    questions += [{"segment": "k=true", "window": "26h"}, {"window": "400d", "until": NOON - 7 * MINUTE}]
    for question in questions:
        points = api.get("/v1/history", **question)["points"]
        assert 10 < len(points) <= (1000 if "resolution" in question else 200), question
        for point in points:
            start, end = seconds(point["from"]), seconds(point["until"])
            own = [c for t, m, c, k in sent if m == "a" and start <= t < end and (k or "segment" not in question)]
            assert score(point["models"]["a"]["bucket"]) == (sum(own), len(own) - sum(own)), question
        scope = {name: value for name, value in question.items() if name != "resolution"}
        assert {name: score(own["cumulative"]) for name, own in points[-1]["models"].items()} == api.scores(**scope)


def test_a_stray_old_event_costs_the_rest_no_detail(sqlite):
    api = Api(sqlite)
    api.send([counts("a", 1, 0, timestamp=time) for time in ("1931-05-01", NOON - MINUTE, NOON)])
    history = api.get("/v1/history")
    assert (history["resolution"], len(history["points"])) == (60, 3)
    assert [len(api.get("/v1/history", resolution=width)["points"]) for width in ("1h", "1d")] == [3, 2]


def test_more_models_get_fewer_points(sqlite):
    api = Api(sqlite)
    api.send([counts(f"m{m}", 900 + m, 100, timestamp=NOON - i * HOUR) for m in range(50) for i in range(60)])
    points = api.get("/v1/history")["points"]
    assert 20 <= len(points) <= 40
    assert len(points[-1]["comparisons"]) == 49
    alone = api.get("/v1/history", challenger="m7")["points"]
    assert (len(alone), list(alone[-1]["models"])) == (60, ["m0", "m7"])
    assert alone[-1]["comparisons"]["m7"] | {"always_valid": None} == points[-1]["comparisons"]["m7"]
    [now] = [one for one in api.get("/v1/comparisons")["comparisons"] if one["challenger"] == "m7"]
    assert alone[-1]["comparisons"]["m7"]["always_valid"] == pytest.approx(now["evidence"]["interval"])


def test_expired_fine_buckets_give_way_to_coarser_ones(api):
    api.send(pairs(5, 1, 4, 2, "x", timestamp=MIDNIGHT) + pairs(9, 2, 6, 0, "y", timestamp=NOON))
    before = api.get("/v1/history")
    api.now += 100 * DAY
    list(retention.prune(api.runtime.database, api.now, **api.runtime.settings.retention.model_dump()))
    after = api.get("/v1/history")
    assert (before["resolution"], after["resolution"]) == (MINUTE, DAY)
    assert after["points"][-1]["comparisons"] == before["points"][-1]["comparisons"]


def test_segments_agree_with_their_own_results(api):
    api.send(pairs(100, 2, 40, 8, "x", segments={"country": "DE", "plan": "a=b"}))
    api.send([counts("a", 900, 100, segments={"country": "FR"}), counts("b", 700, 300, segments={"country": "FR"})])
    api.send([counts("c", 2, 1, segments={"country": "LI"}, timestamp=NOON - DAY)])
    table = api.get("/v1/segments")
    assert [(one["key"], one["value"]) for one in table["segments"]] == [
        ("country", "FR"), ("country", "DE"), ("plan", "a=b"), ("country", "LI"),
    ]  # fmt: skip
    assert [[one["verdict"] for one in row["comparisons"]] for row in table["segments"]] == [
        ["worse"], ["better"], ["better"], [],
    ]  # fmt: skip
    for row in table["segments"][:3]:
        own, [found] = api.get("/v1/comparisons", segment=row["segment"])["comparisons"][0], row["comparisons"]
        assert (found["design"], found["verdict"]) == (own["design"], own["verdict"])
        assert found["difference"]["interval"] == pytest.approx((own["paired"] or own)["difference"]["interval"])
        assert {name: score(one) for name, one in row["models"].items()} == api.scores(segment=row["segment"])

    recent = api.get("/v1/segments", window="1h", key="country", baseline="b", challenger="a", offset=1)
    [row] = recent["segments"]
    assert (recent["total"], row["segment"], list(row["models"])) == (2, "country=DE", ["a", "b"])
    assert (row["comparisons"][0]["verdict"], row["comparisons"][0]["difference"]["mean"]) == (None, -38 / 154)
    assert "is the baseline" in api.get("/v1/segments", 400, challenger="a")["reason"]
