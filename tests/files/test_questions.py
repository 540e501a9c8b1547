"""Tables with two readings. Each is asked about, and one of the answers on offer gives the right figures."""

import numpy as np
import polars as pl
import pytest

from tests.files.test_cases import advised

SIZE = 120


@pytest.fixture
def answered(compare, write):
    def answered(columns, meaning):
        path = write(pl.DataFrame(columns).write_csv())
        return compare(path, *advised(compare(path).refusal, f"if {meaning}"))

    return answered


@pytest.mark.parametrize("truth", ["y", "Outcome", "clicked", "success", "malignant"])
def test_truth_beside_probabilities_is_not_taken_for_a_verdict(answered, truth):
    chance = np.random.default_rng(1)
    labels = chance.integers(2, size=SIZE)
    models = {name: (lift * labels + chance.random(SIZE)) / (1 + lift) for name, lift in (("p_lr", 0.3), ("p_rf", 0.8))}
    run = answered({truth: labels, **models}, f"'{truth}' is the truth")
    assert run.counts == {name: (((own >= 0.5) == labels).sum(), SIZE) for name, own in models.items()}


def test_truth_beside_predictions_does_not_make_two_models_equal(answered):
    labels = [0, 0, 1] * 20
    columns = {"model": ["a"] * 60 + ["b"] * 60, "id": [*range(60)] * 2, "outcome": labels * 2}
    run = answered(columns | {"prediction": labels + [1] * 60}, "'outcome' is the truth")
    assert run.counts == {"a": (60, 60), "b": (20, 60)}


def errors(run):
    return {name: own["mean"] for name, own in run.result["models"].items()}


def test_measured_truth_of_any_name_is_offered(answered):
    chance = np.random.default_rng(2)
    labels = chance.normal(50, 10, SIZE)
    models = {"rf_prediction": labels + chance.normal(0, 2, SIZE), "svr_prediction": labels + chance.normal(0, 5, SIZE)}
    run = answered({"strength": labels, **models}, "'strength' is the truth")
    assert errors(run) == pytest.approx({name: np.abs(own - labels).mean() for name, own in models.items()})


def test_model_that_does_not_follow_the_label_is_not_dropped(answered):
    chance = np.random.default_rng(3)
    labels = chance.normal(50, 10, SIZE)
    models = {"GBM": labels + chance.normal(0, 3, SIZE), "OLS": chance.normal(50, 3, SIZE)}
    run = answered({"y_true": labels, **models, "depth": chance.normal(900, 50, SIZE)}, "'GBM', 'OLS' should")
    assert errors(run) == pytest.approx({name: np.abs(own - labels).mean() for name, own in models.items()})


def test_verdicts_that_share_a_word_are_offered_as_models(answered):
    marks = {
        "short.em": [1, 0, 0],
        "short.retrieval_hit": [1, 1, 0],
        "deep.em": [1, 0, 1],
        "deep.retrieval_hit": [1] * 3,
    }
    run = answered({name: own * 10 for name, own in marks.items()}, "'short.em', 'deep.em' are models")
    assert run.counts == {"short.em": (10, 30), "deep.em": (20, 30)}


def test_totals_of_two_arms_are_not_added_up_because_a_rate_stands_beside_them(answered):
    columns = {"page": ["A", "B"], "total_users": [400, 500], "converted_users": [100, 200], "rate": [0.25, 0.4]}
    assert answered(columns, "'A', 'B' are to be compared").counts == {"A": (100, 400), "B": (200, 500)}


def test_equal_parts_that_score_differently_may_be_arms(answered):
    columns = {"filter": ["off"] * 60 + ["on"] * 60, "script": ["latin", "greek"] * 60}
    run = answered(columns | {"correct": [1] * 30 + [0] * 30 + [1] * 54 + [0] * 6}, "'off', 'on' are to be compared")
    assert run.counts == {"off": (30, 60), "on": (54, 60)}
