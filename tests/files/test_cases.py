"""Small simulated files in the shapes that people save. Each gives its right counts, or asks and then gives them."""

import csv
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
        ("total_and_failures.csv", {"stable": (3998, 4000), "canary": (3920, 4000)}),
        ("verdict_beside_prediction.csv", {"a": (5, 10), "b": (8, 10)}),
        ("deepeval_run.json", {"deepeval_run": (7, 10)}),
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
        ("label_marks_failure.csv", "marks the wrong", {"A": (190, 200), "B": (140, 200)}),
        ("lm_eval_unnamed_filters", "'1'", {"old": (30, 40), "new": (10, 40)}),
        ("lm_eval_unnamed_filters", "'2'", {"old": (32, 40), "new": (38, 40)}),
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
        ("confusion_counts.csv", "weight=count"),
    ],
)
def test_what_is_assumed_is_in_the_result(compare, name, assumed):
    assert any(assumed in warning["message"] for warning in compare(CASES / name).result["warnings"])


def values(result, metric):
    return {model: own["value"] for model, own in result["metrics"][metric]["models"].items()}


def said(run):
    return {warning["code"]: warning["message"] for warning in run.result["warnings"]}


@pytest.mark.parametrize(
    ("name", "flags", "metric", "expected"),
    [
        ("infrastructure_errors.csv", "--unscored skip", "accuracy", {"old": 0.9, "new": 0.8}),
        ("judge_failed.csv", "--unscored skip", "score", {"old": 0.9, "new": 0.8}),
        ("positive_is_zero.csv", "--positive 0", "accuracy", {"positive_is_zero": 0.8}),
        ("label_minus_one.csv", "--only label!=-1", "accuracy", {"old_pred": 140 / 150, "new_pred": 140 / 150}),
        (
            "probabilities_for_each_model.csv",
            "--positive 1 --metric brier",
            "brier",
            {"lr_pred": 0.04, "dt_pred": 0.16},
        ),
        (
            "probabilities_for_each_model.csv",
            "--positive 0 --metric brier",
            "brier",
            {"lr_pred": 0.04, "dt_pred": 0.16},
        ),
        ("lm_eval_list_scores", "", "inst_level_strict_acc", {"old": 40 / 80, "new": 40 / 60}),
        ("deepeval_run.json", "", "Relevancy", {"deepeval_run": 0.69}),
    ],
)
def test_a_file_gives_its_values(compare, name, flags, metric, expected):
    assert values(compare(CASES / name, *flags.split()).result, metric) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "challenger", "code", "message", "settling"),
    [
        ("infrastructure_errors.csv", "new", "errors_wrong", "100 rows of 'old'", "--unscored wrong"),
        ("judge_failed.csv", "new", "errors_wrong", "67 rows of 'old'", "--unscored wrong"),
        ("users_in_both_arms.csv", "test", "users_in_both_arms", "300 users saw both", "--column unit_id=user_id"),
        ("label_minus_one.csv", "new_pred", "label_unpredicted", "No model ever predicts '-1'", "--unscored wrong"),
    ],
)
def test_what_could_reverse_the_answer_holds_the_gate(compare, name, challenger, code, message, settling):
    held = compare(CASES / name, "--gate", "--challenger", challenger)
    warning = said(held._replace(status=0))[code]
    assert held.status == 3 and message in warning and settling in warning
    assert code not in said(compare(CASES / name, *settling.split()))


def test_a_column_that_marks_failures_is_never_offered_as_the_verdict(compare):
    assert "correct=" not in compare(CASES / "label_marks_failure.csv").refusal


def test_cells_of_several_lines_do_not_move_the_header(compare):
    path = CASES / "line_breaks_and_sparse_scores.csv"
    assert "columns are 'user_input', 'retrieved_contexts'" in compare(path).refusal
    assert "9 skipped, 1 used" in compare(path, "--column", "score=faithfulness").err


def test_arms_as_columns_get_no_flag_but_a_shape(compare):
    refusal = compare(CASES / "arms_as_columns.csv").refusal
    assert "--" not in refusal and "a row for each model and the columns model, successes and total" in refusal


def test_columns_of_quantities_are_compared_by_their_errors(compare, run):
    path = CASES / "regression_wide.csv"
    with path.open() as text:
        rows = list(csv.DictReader(text))
    errors = {
        m: sum(abs(float(own[m]) - float(own["y_true"])) for own in rows) / len(rows) for m in ("forest", "linear")
    }
    result = compare(path).result
    assert result["metric"] == "mae"
    assert {model: own["mle"] for model, own in result["models"].items()} == pytest.approx(errors)
    assert "never holds a value" in compare(path, "--task", "classification").refusal
    assert "`betawatch experiments set default task=regression`" in run("ingest", path).refusal
    run("experiments", "set", "default", "task=regression")
    assert run("ingest", path).status == 0
    assert run("report", "--json").result["models"]["linear"]["mle"] == pytest.approx(errors["linear"])


def test_a_score_of_unknown_direction_waits_until_a_flag_says_lower(compare):
    gate = CASES / "lower_is_better.csv", "--gate", "--challenger", "new"
    held = compare(*gate)
    assert held.status == 3 and "--better hallucination_score=" in held.out
    for flags in ("--better lower", "--column wrong=hallucination_score"):
        assert compare(*gate, *flags.split()).status == 1
