"""The logs of lm-evaluation-harness and Inspect. These are simulated; real ones are in test_real_data.py."""

import io
import json
import zipfile

import zstandard

DATE = "2026-01-31T12-00-00.000001"


def samples(*scores, **fields):
    lines = ({"doc_id": i, "doc": {}, "filtered_resps": [], "acc": score, **fields} for i, score in enumerate(scores))
    return "".join(json.dumps(line) + "\n" for line in lines)


def log(*scores, run="a", epoch=1, scorers=("match",)):
    scored = [
        {"id": i, "epoch": epoch, "metadata": {"level": i % 2}, "scores": {name: {"value": score} for name in scorers}}
        for i, score in enumerate(scores)
    ]
    header = {"run_id": run, "task": "quiz", "model": "lab/small"}
    return {"version": 2, "status": "success", "eval": header, "results": {"stderr": float("nan")}, "samples": scored}


def test_two_filters_are_never_pooled(compare, write):
    text = samples(1, 0, filter="strict") + samples(1, 1, filter="flexible")
    path = write(text, f"lab__small/samples_quiz_{DATE}.jsonl")
    assert "if 'flexible' counts: --filter flexible" in compare(path).refusal
    assert compare(path, "--filter", "strict").counts == {"lab/small": (1, 2)}


def test_one_of_two_metrics_can_be_chosen(compare, write):
    path = write(samples(1, 0, acc_norm=[True], doc_hash="0"), f"m/samples_quiz_{DATE}.jsonl")
    assert compare(path, "--metric", "acc_norm").counts == {"m": (2, 2)}


def test_an_example_is_a_task_and_a_document(compare, write):
    for model, scores in {"a": (1.0, 0.0), "b": (True, True)}.items():
        for task in ("law", "high_school"):
            write(samples(*scores), f"out/{model}/samples_{task}_{DATE}.jsonl")
        write(json.dumps({"model_name": model.upper()}), f"out/{model}/results_{DATE}.json")
    run = compare("out")
    assert (run.counts, run.table) == ({"A": (2, 4), "B": (4, 4)}, (2, 0, 2, 0))
    assert compare("out", "--segment", "task=law").counts == {"A": (1, 2), "B": (2, 2)}


def test_two_logs_of_one_model_stay_apart_across_commands(run, write, stored):
    write(json.dumps(log("C", "I")), "logs/first.json")
    run("ingest", "logs")
    write(json.dumps(log("C", "I", run="b")), "logs/another.json")
    for _ in range(2):
        run("ingest", "logs")
        assert stored() == {"lab/small": (1, 2), "lab/small (run 2)": (1, 2)}


def test_partial_credit_is_wrong_and_an_unscored_sample_is_skipped(compare, write):
    run = compare(write(json.dumps(log("C", "P", "N", None, 1.0), indent=2)))
    assert run.counts == {"lab/small": (2, 4)}
    assert "1 of 5 samples got partial credit" in run.err and "Skipped results.csv sample 4" in run.err


def test_a_scorer_can_be_chosen_and_metadata_makes_segments(compare, write):
    path = write(json.dumps(log("C", "I", "C", scorers=("match", "judge"))), "log.json")
    run = compare(path, "--scorer", "judge", "--segment-by", "level", "--segment", "level=0")
    assert run.counts == {"lab/small": (2, 2)}


def test_every_epoch_counts_and_the_sample_is_the_unit(compare, write):
    both = log("C", "I")
    both["samples"] += log("C", "C", epoch=2)["samples"]
    run = compare(write(json.dumps(both)))
    assert run.counts == {"lab/small": (3, 4)} and "tries as units" in run.err


def test_an_unfinished_archive_packed_with_zstandard_is_read(compare, write):
    whole, data = log("C", "I", "C"), io.BytesIO()
    members = {"_journal/start.json": {"eval": whole["eval"]}, "_journal/summaries/1.json": whole["samples"]}
    members |= {f"samples/{sample['id']}_epoch_1.json": sample for sample in whole["samples"]}
    with zipfile.ZipFile(data, "w") as archive:
        for name, value in members.items():
            plain = json.dumps(value).encode()
            archive.writestr(name, zstandard.compress(plain))
            archive.getinfo(name).compress_type, archive.getinfo(name).file_size = 93, len(plain)
    assert compare(write(data.getvalue(), "log.eval")).counts == {"lab/small": (2, 3)}
