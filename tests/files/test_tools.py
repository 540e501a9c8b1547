"""What promptfoo 0.121 and Inspect 0.3.298 wrote for two mock models that double a number.

promptfoo ran the numbers 0 to 5. `small` doubles those below 3 and is rude on 0 and 3. `large` doubles all, is rude on
0, and times out on 5. Inspect ran 0 to 3 for two epochs. A model is right if number + epoch is at most 2 (`small`) or 4
(`large`, which times out on the one that it would miss). Style is 0.75 for a right answer, else 0.25.
"""

import json
from pathlib import Path

import polars as pl
import pytest

TOOLS = Path(__file__).parent / "tools"


def values(result, metric):
    return [own["value"] for own in result["metrics"][metric]["models"].values()]


@pytest.mark.parametrize("name", ["promptfoo.csv", "promptfoo.json.gz", "promptfoo.jsonl.gz"])
def test_promptfoo_gives_verdicts_and_named_scores(compare, name):
    run = compare(TOOLS / name)
    assert (run.counts, run.table) == ({"small": (2, 6), "large": (4, 6)}, (2, 0, 2, 2))
    assert values(run.result, "exact") == pytest.approx([3 / 6, 5 / 6])
    assert values(run.result, "polite") == pytest.approx([4 / 6, 4 / 6])
    assert "errors_wrong" in {warning["code"] for warning in run.result["warnings"]}
    assert compare(TOOLS / name, "--unscored", "skip").counts["large"] == (4, 5)


def test_promptfoos_cost_is_better_when_lower(compare):
    result = compare(TOOLS / "promptfoo.json.gz").result
    assert values(result, "cost_usd") == pytest.approx([0.001, 0.004], rel=1e-4)
    assert [result["metrics"][name]["better"] for name in ("cost_usd", "latency_ms")] == ["lower", "lower"]


def test_inspects_scorers_are_metrics_and_its_epochs_one_unit(compare):
    result = compare(TOOLS / "inspect").result
    assert values(result, "match") == pytest.approx([3 / 8, 7 / 8], abs=1e-4)
    assert values(result, "style") == pytest.approx([3.5 / 8, 5.25 / 8], abs=1e-4)
    by_style = compare(TOOLS / "inspect", "--scorer", "style").result
    assert [own["units"] for own in by_style["models"].values()] == [4, 4]
    assert compare(TOOLS / "inspect", "--scorer", "match").counts == {"mockllm/small": (3, 8), "mockllm/large": (7, 8)}


def test_an_invalid_sample_of_inspect_is_left_out_and_said_to_be(compare, write):
    samples = [{"id": i, "epoch": 1, "scores": {"match": {"value": "C"}}} for i in range(3)]
    samples[0]["invalidation"] = {"reason": "the tool was broken"}
    log = {"version": 2, "status": "success", "eval": {"task": "quiz", "model": "m"}, "samples": samples}
    run = compare(write(json.dumps(log), "log.json"))
    assert run.counts == {"m": (2, 2)} and "marked invalid" in run.result["warnings"][0]["message"]


def test_a_solution_passes_evalplus_only_with_the_base_tests_too(compare, write):
    statuses = [("pass", "pass"), ("pass", "fail"), ("fail", "pass"), ("timeout", "timeout")]
    tasks = {f"HumanEval/{i}": [{"base_status": base, "plus_status": plus}] for i, (base, plus) in enumerate(statuses)}
    path = write(json.dumps({"date": "2026-01-31 12:00", "hash": "0", "eval": tasks}), "coder_eval_results.json")
    assert list(compare(path).counts.values()) == [(1, 4)]
    assert list(compare(path, "--metric", "base").counts.values()) == [(2, 4)]


def test_lm_eval_keeps_the_models_name_under_any_output_path(compare, write):
    date = "2026-01-31T12-00-00.000001"
    write(json.dumps({"model_name": "meta/llama"}), f"results/llama_{date}.json")
    write('{"doc_id": 0, "doc": {}, "filtered_resps": [], "acc": 1.0}\n', f"results/samples_quiz_{date}.jsonl")
    assert compare("results").counts == {"meta/llama": (1, 1)}


def test_hives_folders_name_the_models(compare, tmp_path):
    frame = pl.DataFrame({"model": ["v1"] * 3 + ["v2"] * 3, "id": [1, 2, 3] * 2, "correct": [1, 0, 0, 1, 1, 0]})
    for model, rows in frame.partition_by("model", as_dict=True, include_key=False).items():
        (folder := tmp_path / "out" / f"model={model[0]}").mkdir(parents=True)
        rows.write_parquet(folder / "part-0.parquet")
    run = compare("out")
    assert (run.counts, run.table) == ({"v1": (1, 3), "v2": (2, 3)}, (1, 0, 1, 1))


def test_a_log_gives_the_direction_of_its_scores(compare, write):
    date = "2026-01-31T12-00-00.000001"
    write(json.dumps({"higher_is_better": {"quiz": {"ter": False}}}), f"m/results_{date}.json")
    write('{"doc_id": 0, "filtered_resps": [], "acc_norm": 1, "ter": 0.5}\n', f"m/samples_quiz_{date}.jsonl")
    metrics = [{"name": name, "threshold": 0.5, "score": 0.1, "success": name == "Bias"} for name in ("Bias", "Tone")]
    write(json.dumps({"testCases": [{"input": "q", "success": False, "metricsData": metrics}]}), "run.json")
    for path, name, better in [
        ("m", "ter", "lower"),
        ("m", "acc_norm", "higher"),
        ("run.json", "Bias", "lower"),
        ("run.json", "Tone", "higher"),
        (TOOLS / "promptfoo.csv", "polite", "higher"),
        (TOOLS / "inspect", "match", "higher"),
        (write("model,id,scores.toxicity\na,1,pass\na,2,fail\n"), "toxicity", "higher"),
    ]:
        result = compare(path).result
        assumed = [own for own in result["warnings"] if own["code"] == "metric_assumed" and name in own["message"]]
        assert (result["metrics"][name]["better"], assumed) == (better, [])


def test_a_failed_call_never_gets_the_good_end_of_a_score(compare):
    assert values(compare(TOOLS / "inspect", "--better", "style=lower").result, "style")[1] == pytest.approx(0.75)
