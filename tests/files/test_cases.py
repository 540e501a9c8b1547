"""Small simulated files in the shapes that people save. Each gives its right counts, or asks and then gives them."""

import shlex
from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"


def advised(refusal, meaning):
    """The flags that a refusal gives for one reading, as a user would paste them."""
    [line] = [line for line in refusal.splitlines() if line.startswith("  if ") and meaning in line]
    return shlex.split(line[line.index(": --") + 1 :])


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("treatment_flag.csv", {"0": (10, 100), "1": (25, 100)}),
        ("arms_in_a_group_column.csv", {"control": (30, 50), "test": (45, 50)}),
        ("confusion_counts.csv", {"old": (890, 1000), "new": (950, 1000)}),
        ("correct_and_total.csv", {"small": (412, 500), "large": (447, 500)}),
        ("gold_label.csv", {"gold_label": (32, 40)}),
        ("probabilities_as_predictions.csv", {"a": (35, 50), "b": (45, 50)}),
        ("probability_beside_prediction.csv", {"pred_class": (41, 50)}),
        ("timeouts.csv", {"old": (700, 1000), "new": (500, 1000)}),
        ("ids_restart_in_each_domain.csv", {"a": (60, 100), "b": (45, 100)}),
        ("two_revisions_one_name.csv", {"base-7b/step-1k": (22, 100), "base-7b/step-9k": (85, 100)}),
        ("verdict_then_text.csv", {"prompt_a": (12, 20), "prompt_b": (17, 20)}),
        ("one_bad_byte.csv", {"modèle": (9, 11)}),
    ],
)
def test_a_file_gives_its_counts_to_compare_and_to_ingest(compare, run, stored, name, counts):
    assert compare(CASES / name).counts == counts
    assert (run("ingest", CASES / name).status, stored()) == (0, counts)


@pytest.mark.parametrize(
    ("name", "meaning", "counts"),
    [
        ("label_named_for_the_task.csv", "'churn' is the truth", {"lr_pred": (60, 100), "rf_pred": (98, 100)}),
        ("five_tries_an_id.jsonl", "tries", {"steady": (160, 200), "lucky": (40, 200)}),
    ],
)
def test_a_file_with_two_readings_asks_and_the_flags_work_as_printed(compare, name, meaning, counts):
    flags = advised(compare(CASES / name).refusal, meaning)
    assert compare(CASES / name, *flags).counts == counts


def test_tries_at_one_example_count_as_one_unit(compare):
    result = compare(CASES / "five_tries_an_id.jsonl", "--column", "unit_id=id", "--column", "example_id=").result
    assert (result["models"]["steady"]["units"], result["comparisons"][0]["per"]) == (40, "unit")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("three_criteria.csv", {"safe": [0.98, 0.6], "helpful": [0.7, 0.9], "grounded": [0.8, 0.88]}),
        ("grades_1_to_5.csv", {"score": [1.8, 4.48]}),
    ],
)
def test_criteria_and_grades_are_metrics(compare, name, values):
    metrics = compare(CASES / name).result["metrics"]
    for metric, expected in values.items():
        found = metrics[metric]["models"].values()
        assert [(own["count"], own["value"]) for own in found] == [(50, pytest.approx(one)) for one in expected]


@pytest.mark.parametrize(
    ("name", "assumed"),
    [
        ("probabilities_as_predictions.csv", "threshold of 0.5"),
        ("grades_1_to_5.csv", "range is 1 to 5"),
        ("confusion_counts.csv", "weight=count"),
    ],
)
def test_what_is_assumed_is_in_the_result(compare, name, assumed):
    assert any(assumed in warning["message"] for warning in compare(CASES / name).result["warnings"])
