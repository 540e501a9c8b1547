import csv
from math import comb

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from tests.web.rig import HOUR, NOON, Api, counts, pairs


def test_class_figures_on_cifar10_match_scikit_learn(database, shared):
    with (shared / "data/multiclass/cifar10_test_set.csv").open() as file:
        rows = [(int(row["label"]), int(row["prediction"])) for row in csv.DictReader(file)]
    api = Api(database)
    api.send([{"model": "m", "label": label, "prediction": prediction} for label, prediction in rows[:8000]])
    # The rest wait for their labels.
    api.send([{"model": "m", "example_id": i, "prediction": row[1]} for i, row in enumerate(rows[8000:])])
    api.send([{"example_id": i, "label": str(row[0])} for i, row in enumerate(rows[8000:])])
    found = api.get("/v1/explain")["models"]["m"]

    labels, predictions = zip(*rows, strict=True)
    matrix = confusion_matrix(labels, predictions)
    precision, recall, _, support = precision_recall_fscore_support(labels, predictions)
    assert (found["successes"], found["class_count"]) == (9294, 10)
    for own in found["classes"]:
        i = int(own["name"])
        assert (own["labels"], own["predictions"], own["right"]) == (support[i], matrix[:, i].sum(), matrix[i, i])
        assert (own["precision"]["mle"], own["recall"]["mle"]) == pytest.approx((precision[i], recall[i]))
        expected = stats.beta(matrix[i, i] + 1, support[i] - matrix[i, i] + 1).interval(0.95)
        assert own["recall"]["interval"] == pytest.approx(expected)
    assert int(found["classes"][0]["name"]) == recall.argmin()
    off_diagonal = matrix[~np.eye(10, dtype=bool)]
    assert [one["count"] for one in found["confusions"]] == sorted(off_diagonal, reverse=True)[:10]
    assert all(one["count"] == matrix[int(one["label"]), int(one["prediction"])] for one in found["confusions"])


def test_a_thousand_classes_do_not_drown_in_their_prior(database):
    api = Api(database)
    events = [{"model": "m", "label": i, "prediction": i} for i in range(999)] * 8
    api.send(events + [{"model": "m", "label": 7, "prediction": answer} for answer in ["unheard of"] * 5 + [None] * 3])
    found = api.get("/v1/explain")["models"]["m"]
    weakest, usual, never_a_label = (found["classes"][i] for i in (0, 1, -1))
    assert (found["class_count"], weakest["name"], weakest["recall"]["mle"]) == (1000, "7", 0.5)
    assert (usual["recall"]["mean"], never_a_label["recall"], never_a_label["precision"]["mle"]) == (0.9, None, 0)
    assert [(one["prediction"], one["count"]) for one in found["confusions"]] == [("unheard of", 5), ("", 3)]


def test_wins_and_losses_leave_out_what_chance_or_the_prior_could_explain(database):
    api = Api(database)
    scores = {
        "big win": ((700, 300), (900, 100)),
        "slim win": ((88_000, 12_000), (89_000, 11_000)),
        "loss": ((900, 100), (600, 400)),
        "chance": ((900, 100), (872, 128)),
        "three events": ((900, 100), (0, 3)),
        "flawless": ((99_999, 1), (40, 0)),
    }
    api.send(
        [counts(m, *n, segments={"k": name}) for name, own in scores.items() for m, n in zip("ab", own, strict=True)]
    )
    found = api.get("/v1/explain")
    [contrast] = found["comparisons"]
    assert [(one["segment"], one["verdict"]) for one in contrast["wins"]] == [
        ("k=big win", "better"), ("k=slim win", "better"),
    ]  # fmt: skip
    assert [(one["segment"], one["events"]) for one in contrast["losses"]] == [("k=loss", 1000)]
    assert [found["models"][model]["risks"][0]["segment"] for model in "ab"] == ["k=big win", "k=loss"]
    [mirrored] = api.get("/v1/explain", baseline="b", model="b")["comparisons"]
    assert [one["segment"] for one in mirrored["wins"]] == ["k=loss"]


def test_the_probability_of_being_the_same_follows_the_design(database):
    api = Api(database)
    api.send([counts("a", 9, 1), counts("b", 6, 4)], experiment="independent")
    api.send(pairs(20, 2, 7, 3), experiment="paired")

    def marginal(s, f):
        return 1 / ((s + f + 1) * comb(s + f, s))

    odds = {"independent": marginal(15, 5) / (marginal(9, 1) * marginal(6, 4)), "paired": 2**-9 / marginal(2, 7)}
    for design, own in odds.items():
        [contrast] = api.get("/v1/explain", experiment=design)["comparisons"]
        assert (contrast["design"], contrast["prob_same"]) == (design, pytest.approx(own / (1 + own)))


def test_of_many_models_the_first_are_explained_and_any_other_by_name(database):
    api = Api(database)
    api.send([counts(f"m{i}", 9, 1) for i in range(13)])
    found = api.get("/v1/explain", baseline="m12")
    assert (list(found["models"])[:2], len(found["models"]), found["omitted_models"]) == (["m12", "m0"], 10, 3)
    assert list(api.get("/v1/explain", model="m11")["models"]) == ["m11"]
    assert "KEY=VALUE" in api.get("/v1/explain", 400, given="DE")["reason"]
    assert "once" in api.get("/v1/explain", 400, given=["country=DE", "country=FR"])["reason"]


def test_a_window_holds_only_its_own_events_and_falls(database):
    api = Api(database)
    for ago in range(1, 73):
        wrong = {"DE": 60 if ago <= 3 else 10, "FR": 60 if 40 <= ago < 50 else 10}
        api.send(
            [
                {"model": "m", "label": "a", "prediction": "b" if n < wrong[land] else "a"}
                | {"timestamp": NOON - ago * HOUR, "segments": {"land": land}}
                for land in wrong
                for n in range(100)
            ]
        )
    whole, today, then = (
        api.get("/v1/explain", **asked)["models"]["m"]
        for asked in ({}, {"window": "3h"}, {"window": "10h", "until": NOON - 39 * HOUR})
    )
    assert [(own["risks"][0]["segment"], len(own["falls"])) for own in (whole, today, then)] == [
        ("land=FR", 2), ("land=DE", 1), ("land=FR", 1),
    ]  # fmt: skip
    assert (today["failures"], today["confusions"][0]["count"], today["drop"]["start"]) == (
        210, 210, "2026-01-01T09:00:00Z",
    )  # fmt: skip


@pytest.mark.parametrize("segments", [None, {"land": "DE"}])
def test_labels_that_come_first_are_no_fall(database, segments):
    """Every hour has 10 frauds in 100, all missed. In the last day, only those have their label."""
    api = Api(database, defaults={"label_delay": "1d"})
    api.send(
        [
            {"model": "m", "example_id": f"{ago}-{n}", "prediction": "honest", "timestamp": NOON - ago * HOUR}
            | {"label": "fraud" if n < 10 else "honest" if ago > 24 else None, "segments": segments}
            for ago in range(1, 73)
            for n in range(100)
        ]
    )
    whole, young = api.get("/v1/explain"), api.get("/v1/explain", window="3h")
    own = whole["models"]["m"]
    assert (own["falls"], own["failures"], own["successes"], whole["until"]) == ([], 480, 4320, "2025-12-31T12:00:00Z")
    assert young["models"]["m"]["count"] == 0 and "younger than `label_delay`" in young["notes"][0]
