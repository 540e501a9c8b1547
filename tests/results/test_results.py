import csv
import gzip
import json
import math
import random
from datetime import UTC, datetime, timedelta

import pytest

from betawatch.errors import BadInput
from betawatch.service import checkpointing
from stream.aggregation import sums
from tests.rig import DAY, HOUR, MINUTE, NOON, Rig, pairs, summed, table


@pytest.fixture
def rig(database):
    return Rig(database)


def test_the_worked_example_has_the_figures_of_the_contract(rig):
    rig.send(*pairs(1, 1, 3, 3))
    result = rig.result(margins=[0.1])
    a, [comparison] = result["models"]["A"], result["comparisons"]
    assert [a[key] for key in ("alpha", "beta", "mle", "map", "mean")] == [3, 7, 0.25, 0.25, 0.3]
    assert [*a["interval"], a["prob_best"]] == pytest.approx([0.075, 0.600, 0.167], abs=5e-4)
    assert comparison["confidence"] == pytest.approx(184 / 221, abs=1e-9)
    assert comparison["margins"] == [{"margin": 0.1, "confidence": pytest.approx(0.6905, abs=5e-5)}]
    assert comparison["paired"]["confidence"] == pytest.approx(26 / 32)
    assert (comparison["design"], comparison["verdict"], comparison["non_inferior"]) == (
        "paired",
        "insufficient_data",
        False,
    )
    assert comparison["evidence"]["log_threshold"] == pytest.approx(2.996, abs=5e-4)
    assert [result[key] for key in ("schema", "window", "segment", "from", "until", "baseline")] == [
        1,
        "all",
        None,
        None,
        None,
        "A",
    ]


def test_pairing_sharpens_the_answer_and_any_model_can_be_the_baseline(rig):
    rig.send(*pairs(1790, 10, 30, 170))
    forward, backward = rig.comparison(), rig.comparison(baseline="B")
    assert (round(forward["paired"]["confidence"], 4), round(forward["confidence"], 2)) == (0.9993, 0.86)
    assert table(backward) == (1790, 30, 10, 170)
    assert backward["paired"]["confidence"] == pytest.approx(1 - forward["paired"]["confidence"])


@pytest.mark.parametrize(
    ("a", "b", "confidence", "verdict", "non_inferior"),
    [
        ((0, 50), (40, 50), pytest.approx(1), "better", True),
        ((10, 10), (10, 10), 0.5, "insufficient_data", False),
        ((450, 500), (0, 500), pytest.approx(0), "worse", False),
        ((1000, 1000), (10, 10), pytest.approx(11 / 1012), "insufficient_data", False),
        ((180_000, 200_000), (179_000, 200_000), pytest.approx(0, abs=1e-6), "worse", True),
        ((2_700_000_000, 3 * 10**9), (2_700_020_000, 3 * 10**9), pytest.approx(0.80529, abs=5e-6), "equivalent", True),
    ],
)
def test_extreme_counts(rig, a, b, confidence, verdict, non_inferior):
    rig.send(summed("A", *a), summed("B", *b))
    found = rig.comparison()
    assert (found["confidence"], found["verdict"], found["non_inferior"]) == (confidence, verdict, non_inferior)


def test_pairs_that_all_agree_give_no_winner(rig):
    rig.send(*pairs(90, 0, 0, 11))
    found = rig.comparison()
    assert (found["paired"]["confidence"], found["verdict"]) == (0.5, "undecided")
    assert -0.2 < found["evidence"]["interval"][0] < 0 < found["evidence"]["interval"][1] < 0.2


def test_a_moving_split_does_not_condemn_an_equal_model(rig):
    rig.send(summed("A", 8740, 9500, timestamp=NOON - DAY), summed("B", 460, 500, timestamp=NOON - DAY))
    assert "split_moved" not in rig.warnings()
    rig.send(summed("A", 4400, 5000), summed("B", 4400, 5000))
    assert rig.comparison()["pooled"]["confidence"] < 0.001
    assert rig.comparison()["verdict"] == "undecided"
    assert "split_moved" in rig.warnings()


def test_models_that_never_ran_together_get_no_verdict(rig):
    rig.send(summed("A", 900, 1000, timestamp=NOON - DAY), summed("B", 100, 1000))
    assert rig.comparison()["verdict"] == "undecided"
    assert "no_overlap" in rig.warnings()


def test_the_error_rate_is_shared_among_real_challengers_and_segments(rig):
    rig.send(
        *(summed(model, 90, 100, segments={"k": value}) for model in "ABC" for value in "uvwxy"), summed("stray", 0, 4)
    )
    for query, tests in (({}, 2), ({"segment": "k=u"}, 10)):
        found = rig.result(**query)["comparisons"]
        assert [2.718281828459 ** one["evidence"]["log_threshold"] for one in found] == pytest.approx([20 * tests] * 3)
        assert found[2]["verdict"] == "insufficient_data"


@pytest.mark.parametrize("events", [pairs(0, 100, 0, 0), [summed("A", 100, 100), summed("B", 0, 100)]])
def test_a_verdict_waits_for_the_label_delay(database, events):
    rig = Rig(database, defaults={"label_delay": "2h"})
    rig.send(*events)
    rig.now += 2 * HOUR
    assert (rig.comparison()["confidence"], rig.comparison()["verdict"]) == (pytest.approx(0), "insufficient_data")
    rig.now += MINUTE
    assert rig.comparison()["verdict"] == "worse"


def test_a_window_has_edges_and_no_verdict(rig):
    rig.send(*(summed(model, 50, 50, timestamp=NOON - age) for model in "AB" for age in (0, HOUR, HOUR + 1)))
    result = rig.result(window="1h")
    assert (result["from"], result["until"]) == ("2026-06-01T11:00:00Z", "2026-06-01T12:01:00Z")
    assert (result["models"]["A"]["successes"], result["comparisons"][0]["verdict"]) == (100, None)


def test_classes_that_never_meet_are_named(rig):
    rig.send(*({"model": "A", "prediction": said, "label": true} for said, true in (("cat", 0), ("dog", 1))))
    assert "'cat', 'dog' of 'A' never match a label, and the labels say '0', '1'" in rig.warnings()["classes_disjoint"]


def test_a_configured_baseline_that_sent_nothing_is_shown_as_such(database):
    rig = Rig(database, defaults={"baseline": "A"})
    rig.send(summed("B", 1000, 1000))
    assert rig.counts() == {"A": (0, 0, 0), "B": (1000, 0, 0)}
    assert rig.comparison()["verdict"] == "insufficient_data"
    assert "baseline_unseen" in rig.warnings()


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ({"baseline": "Z"}, "no model 'Z'; choose from 'A'"),
        ({"segment": "k=z"}, "choose from 'k=v'"),
        ({"segment": "k"}, "KEY=VALUE"),
        ({"window": "soon"}, "not a duration"),
        ({"until": "01/02/2026"}, "ambiguous"),
        ({"prior": (0, 1)}, "prior"),
        ({"margins": [float("nan")]}, "margins"),
    ],
)
def test_a_bad_query_names_the_cause(rig, query, words):
    rig.send(summed("A", 1, 1, segments={"k": "v"}))
    with pytest.raises(BadInput, match=words):
        rig.result(**query)


def test_checkpoints_change_no_figure_whatever_comes_late(database):
    draw, plain, kept = random.Random(3), Rig(database), Rig(database)
    for step in range(12):
        plain.now = kept.now = NOON + step * 5 * HOUR
        for _ in range(2):
            events = [
                summed(
                    model,
                    draw.randint(0, 7),
                    7,
                    timestamp=kept.now - draw.expovariate(1 / (step + 1) / HOUR),
                    segments={"k": draw.choice("uv")},
                )
                for model in ["A", *draw.choices("AB" if step < 6 else "ABC", k=20)]
            ]
            for name in ("kept", "plain"):
                kept.send(*({**event, "experiment": name} for event in events))
            for query in ({}, {"segment": "k=u"}, {"until": str(kept.now - 7 * HOUR)}):
                assert str(kept.result("kept", **query)) == str(plain.result("plain", **query)).replace("plain", "kept")
            checkpointing.renew(kept.runtime, [1])
    assert 4 < kept.sql("SELECT count(*) FROM checkpoints")[0][0] < 40


def test_a_read_after_a_checkpoint_does_not_go_back_through_history(rig, monkeypatch):
    rig.send(*(summed(model, 9, 10, timestamp=NOON - age * MINUTE) for age in range(2000) for model in "AB"))
    before = rig.comparison()
    checkpointing.renew(rig.runtime, [1])
    spans, real = [], sums.model_sum_series
    monkeypatch.setattr(sums, "model_sum_series", lambda *arguments: spans.extend(arguments[3]) or real(*arguments))
    assert rig.comparison() == before
    assert [start for _, start, _ in spans] == [NOON]


def rows_of(path):
    with gzip.open(path, "rt") as lines:
        return list(csv.DictReader(lines))


def test_mmlu_pro_gives_its_tables_and_categories(rig, shared):
    truth = json.loads((shared / "data/truth.json").read_text())["paired/mmlu_pro"]
    rig.send(
        *(
            {
                "model": row["model"],
                "example_id": row["question_id"],
                "prediction": row["pred"],
                "label": row["answer"],
                "segments": {"category": row["category"]},
            }
            for row in rows_of(shared / "data/paired/mmlu_pro.csv.gz")
        )
    )
    for pair in truth["pairs"]:
        [found] = [one for one in rig.result(baseline=pair["A"])["comparisons"] if one["challenger"] == pair["B"]]
        assert table(found) == (pair["both_right"], pair["only_A"], pair["only_B"], pair["both_wrong"])
    for category in truth["segments"]["Meta-Llama-3-70B"]:
        expected = {model: own[category] for model, own in truth["segments"].items()}
        found = rig.counts(segment=f"category={category}")
        assert {
            model: {"right": right, "total": right + wrong} for model, (right, wrong, _) in found.items()
        } == expected


@pytest.mark.parametrize("db_url", ["postgres"], indirect=True)
def test_elec_gives_the_right_counts_in_windows_of_hours_days_and_months(rig, shared):
    rows, models = rows_of(shared / "data/drift/elec_river.csv.gz"), ("logistic_regression", "frozen_logistic")
    rig.send(
        *(
            {
                "model": model,
                "example_id": row["step"],
                "prediction": row[model],
                "label": row["label"],
                "timestamp": row["timestamp"],
            }
            for row in rows
            for model in models
        )
    )
    until = datetime(1998, 3, 14, 15, 30, tzinfo=UTC)
    for hours in (1, 7, 24, 24 * 9 + 5, 24 * 30, 24 * 365):
        inside = [
            row for row in rows if until - timedelta(hours=hours) <= datetime.fromisoformat(row["timestamp"]) < until
        ]
        rights = {model: sum(row[model] == row["label"] for row in inside) for model in models}
        expected = {model: (right, 2 * hours - right, 0) for model, right in rights.items()}
        assert rig.counts(window=f"{hours}h", until=until.isoformat()) == expected
    assert rig.comparison()["verdict"] == "worse"
    assert rig.comparison(until=rows[2000]["timestamp"])["verdict"] not in {"better", "worse"}


def test_a_segment_that_arrives_as_checkpoints_are_renewed_keeps_its_evidence(rig, monkeypatch):
    def send(country):
        fields = {"timestamp": NOON - DAY, "segments": {"country": country}}
        rig.send(summed("A", 900, 1000, **fields), summed("B", 500, 1000, **fields))

    send("DE")
    renew = checkpointing.renew_checkpoints
    monkeypatch.setattr(checkpointing, "renew_checkpoints", lambda *arguments: (send("FR"), renew(*arguments)))
    checkpointing.renew(rig.runtime, [1])
    assert rig.comparison(segment="country=FR")["verdict"] == "worse"


def test_expired_hours_keep_a_segments_verdict_until_an_event_among_them_arrives(rig):
    def at(hour):
        return {"timestamp": NOON - 3 * DAY + hour * HOUR, "segments": {"country": "DE"}}

    for hour in range(48):
        rig.send(summed("A", 90, 100, **at(hour)), summed("B", 94, 100, **at(hour)))
    before = rig.comparison(segment="country=DE")
    rig.now += 100 * DAY
    checkpointing.renew(rig.runtime, [1])
    assert "buckets" in dict(rig.prune())
    assert (rig.comparison(segment="country=DE"), before["verdict"]) == (before, "better")

    rig.send(summed("A", 1, 1, **at(0)))
    assert rig.counts(segment="country=DE") == {"A": (48 * 90 + 1, 48 * 10, 0), "B": (48 * 94, 48 * 6, 0)}
    assert (rig.comparison(segment="country=DE")["verdict"], rig.comparison()["verdict"]) == ("undecided", "better")


def test_retired_models_share_no_error_rate_and_gain_nothing_by_it(database):
    rig = Rig(database, defaults={"baseline": "A", "alerts": {"retired": ["named"]}})
    rig.send(*(summed(f"old{i}", 90, 100, timestamp=NOON - (20 + i) * DAY) for i in range(4)))
    rig.send(*(summed(model, 90, 100) for model in ("A", "B", "named")))
    thresholds = {one["challenger"]: math.exp(one["evidence"]["log_threshold"]) for one in rig.result()["comparisons"]}
    assert (thresholds["B"], thresholds["named"], thresholds["old0"]) == pytest.approx((20, 120, 120))


def test_a_split_that_moves_inside_an_hour_condemns_no_segment(database):
    rig, place = Rig(database), {"segments": {"country": "DE"}}
    for minute, (a, b, accuracy) in enumerate([(9500, 500, 0.95), (5000, 5000, 0.8)]):
        when = {"timestamp": NOON - HOUR + 1800 * minute, **place}
        rig.send(summed("A", int(a * accuracy), a, **when), summed("B", int(b * accuracy), b, **when))
    assert rig.comparison(segment="country=DE")["pooled"]["confidence"] < 1e-6
    assert rig.comparison(segment="country=DE")["confidence"] == 0.5
    assert rig.comparison(segment="country=DE")["verdict"] == "undecided"
    # Two models that report their sums in different minutes have not moved.
    rig.send(summed("A", 900, 1000, timestamp=NOON, **place), summed("B", 700, 1000, timestamp=NOON + 60, **place))
    assert rig.comparison(segment="country=DE")["verdict"] == "worse"


def test_a_declared_effect_takes_its_variance_from_the_settings_or_from_before_the_test(database):
    def log_better(**settings):
        return Rig(database, defaults=settings).comparison()["evidence"]["log_better"]

    rig = Rig(database)
    rig.send(summed("A", 9000, 10_000), summed("B", 9100, 10_000))
    plain, declared = log_better(), log_better(expected_difference=0.01, expected_accuracy=0.9)
    assert log_better(expected_difference=0.01) == plain < declared - 0.5
    rig.send(summed("A", 8999, 9998, timestamp=NOON - DAY))
    assert log_better(expected_difference=0.01) == pytest.approx(declared)
