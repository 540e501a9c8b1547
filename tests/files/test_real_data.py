"""Public data sets, against figures worked out without betawatch."""

import csv
import gzip
import json
import math
from contextlib import closing

import pytest

from betawatch.results.reading import Query, read_result
from betawatch.settings import Settings
from storage.aggregates.buckets import Span
from storage.database import Database
from storage.experiments import names
from stream.aggregation.statistics.confusions import confusion_counts

# What a data set needs beyond its files, and the names that betawatch gives where the truth has a placeholder.
FLAGS = {
    "ab/open_bandit_men": ["--column", "correct=click"],
    "drift/census_ma": ["--column", "label=employed", "--segment-by", "year"],
    "paired/mmlu_pro": ["--segment-by", "category"],
}
NAMES = {
    "random": "open_bandit_men_random",
    "bts": "open_bandit_men_bts",
    "model": "census_ma_predictions",
    "prediction": "cifar10_test_set",
}
DATA_SETS = [
    "paired/mmlu_pro",
    "paired/gsm8k_gpt3_wide",
    "raw/lm_eval_gsm8k_pair",
    "raw/lm_eval_math_all_wrong",
    "raw/inspect_arc_pair",
    "raw/inspect_format_partial_credit",
    "raw/inspect_eval_zip",
    "drift/census_ma",
    "drift/elec_river",
    "ab/open_bandit_men",
    "multiclass/cifar10_test_set",
]


@pytest.fixture(scope="module")
def truths(shared):
    return json.loads((shared / "data" / "truth.json").read_text())


def ours(name):
    bare = name.partition(" [")[0]
    return NAMES.get(bare, bare)


def figures(result):
    return {
        name: {"right": own.successes, "total": own.successes + own.failures} for name, own in result.models.items()
    }


def test_every_data_set_is_tested(truths):
    assert set(truths) == set(DATA_SETS)


@pytest.mark.parametrize("data_set", DATA_SETS)
def test_data_set_gives_its_known_figures(data_set, truths, shared, run):
    truth = truths[data_set]
    ingested = run("ingest", *(shared / "data" / file for file in truth["files"]), *FLAGS.get(data_set, []))
    assert ingested.status == 0 and "Skipped" not in ingested.err and "Merged" not in ingested.err

    with closing(Database("betawatch.db")) as database, database.read() as snapshot:

        def result(**query):
            return read_result(snapshot, "default", Settings(), Query(**query), 4e9)

        assert figures(result()) == {ours(name): own for name, own in truth["models"].items()}
        for pair in truth["pairs"]:
            [paired] = [
                c.paired for c in result(baseline=ours(pair["A"])).comparisons if c.challenger == ours(pair["B"])
            ]
            table = [paired.both, paired.baseline_only, paired.challenger_only, paired.neither]
            assert table == [pair[cell] for cell in CELLS]
        if not truth["pairs"]:
            assert all(comparison.paired is None for comparison in result().comparisons)
        segments = truth.get("segments", {})
        for category in {category for own in segments.values() for category in own}:
            assert figures(result(segment=f"category={category}")) == {m: own[category] for m, own in segments.items()}
        for year, own in truth.get("periods", {}).items():
            assert figures(result(segment=f"year={year}")) == {ours("model"): own}
        if data_set == "paired/mmlu_pro":
            for model, table in truth["confusion_label_then_prediction"].items():
                assert confusion(snapshot, model) == table
        elif data_set == "multiclass/cifar10_test_set":
            assert confusion(snapshot, ours("prediction")) == truth["confusion_label_then_prediction"]
        elif data_set == "drift/elec_river":
            verdicts = {c.challenger: c.verdict for c in result(baseline="logistic_regression").comparisons}
            assert verdicts["frozen_logistic"] == "worse"
            first_month = figures(result(until="1996-06-06"))
            assert first_month == {m: {"right": own[0], "total": 1440} for m, own in truth["right_per_block"].items()}


CELLS = ("both_right", "only_A", "only_B", "both_wrong")


def confusion(snapshot, model):
    experiment = names.find_experiment(snapshot, "default").id
    [number] = [
        own.number for own in names.read_names(snapshot, [experiment], names.MODEL)[experiment] if own.value == model
    ]
    classes, table = names.class_names(snapshot, experiment) | {names.NO_ANSWER: ""}, {}
    for (label, prediction), n in confusion_counts(snapshot, experiment, number, Span()).items():
        table.setdefault(classes[label], {})[classes[prediction]] = n
    return table


def test_models_that_agree_on_every_row_get_no_winner(shared, compare, write):
    with gzip.open(shared / "data/drift/elec_river.csv.gz", "rt") as file:
        first = write("".join(next(file) for _ in range(2001)))
    [frozen] = [
        c
        for c in compare(first, "--baseline", "logistic_regression").result["comparisons"]
        if c["challenger"] == "frozen_logistic"
    ]
    assert frozen["paired"]["baseline_only"] == frozen["paired"]["challenger_only"] == 0
    assert frozen["verdict"] not in ("better", "worse")


@pytest.mark.parametrize(("rows", "expected"), [(8, [0.8326, 0.6905, 0.5098]), (16, [0.9215, 0.7862, 0.5648])])
def test_worked_examples_give_their_confidences(rows, expected, shared, compare):
    [own] = compare(shared / f"reference/worked_{rows}.csv", "--margin", 0.1, "--margin", 0.2).result["comparisons"]
    assert [own["confidence"], *(m["confidence"] for m in own["margins"])] == pytest.approx(expected, abs=5e-5)


def test_worked_examples_that_start_alike_each_count_in_full(shared, compare):
    paths = sorted((shared / "reference").glob("worked_*.csv"))
    rows = [row for path in paths for row in csv.DictReader(path.read_text().splitlines())]
    expected = {model: (sum(int(row[model]) for row in rows), len(rows)) for model in ("scoreA", "scoreB")}
    assert compare(*paths).counts == expected


def test_sampled_confidence_is_near_the_exact_one(shared, compare):
    [own] = compare(shared / "reference/worked_8.csv", "--samples", 40_000, "--seed", 1).result["comparisons"]
    assert own["sampled"]["confidence"] == pytest.approx(own["confidence"], abs=4 * math.sqrt(0.14 / 40_000))
