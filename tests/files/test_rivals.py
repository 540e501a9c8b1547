"""Two columns that both say right or wrong. The tables are simulated."""

import pytest

from tests.files.test_cases import advised


def table(chosen, other, rights, models=("old", "new"), size=400):
    """`rights[model]` is how many of its first rows each of the two columns calls right."""
    rows = (f"q{n},{model},{n < rights[model][0]},{n < rights[model][1]}\n" for model in models for n in range(size))
    return f"id,model,{chosen},{other}\n" + "".join(rows)


def codes(run):
    return [warning["code"] for warning in run.result["warnings"]]


FLIPPED = {"old": (200, 340), "new": (300, 310)}
GATE = "--gate", "--challenger", "new"


@pytest.mark.parametrize("other", ["llm_judge", "overall", "Human Verdict", "judge_passed"])
@pytest.mark.parametrize("size", [400, 12_000], ids=["row by row", "condensed"])
def test_verdicts_with_different_winners_ask_which_decides(compare, write, other, size):
    path = write(table("exact_match", other, FLIPPED, size=size))
    refusal = compare(path).refusal
    assert "in 150 rows, and puts another model first" in refusal
    assert compare(path, *advised(refusal, f"{other!r} decides")).counts == {"old": (340, size), "new": (310, size)}
    assert "verdict_assumed" not in codes(compare(path, *advised(refusal, "'exact_match' decides")))


def test_a_column_called_correct_is_read_but_a_rival_that_could_turn_the_gate_holds_it(run, compare, write):
    path = write(table("correct", "human_verdict", FLIPPED))
    assert compare(path).counts == {"old": (200, 400), "new": (300, 400)}
    held = run("compare", path, *GATE)
    assert held.status == 3 and "'human_verdict' disagrees with 'correct' in 150 rows" in held.out
    assert run("compare", path, *GATE, "--column", "correct=correct").status == 0


def test_a_file_for_each_model_holds_the_gate_too(run, write):
    paths = [write(table("exact_match", "llm_judge", FLIPPED, [model]), f"{model}.csv") for model in FLIPPED]
    assert run("compare", *paths, *GATE).status == 3


def test_a_slight_disagreement_only_warns(run, compare, write):
    path = write(table("exact_match", "llm_judge", {"old": (200, 204), "new": (300, 303)}))
    assert "verdict_assumed" in codes(compare(path))
    assert run("compare", path, *GATE).status == 0


@pytest.mark.parametrize("other", ["format_ok", "top5_correct", "api_success", "cached", "judge_error"])
def test_another_question_is_no_rival(compare, write, other):
    assert "verdict_assumed" not in codes(compare(write(table("exact_match", other, FLIPPED))))
