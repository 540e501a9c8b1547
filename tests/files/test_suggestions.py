"""No refusal is a dead end: every flag that one suggests is run, on simulated tables with columns drawn at random."""

import ast
import csv
import io
import json
import random
import re
import shlex

import pytest

import betawatch
from tests.files.test_cases import CASES

RESHAPING = "save it with|file of (labels|predictions) with the same ids"


def drawn(seed):
    chance = random.Random(seed)
    size, classes = chance.choice([4, 24]), chance.choice(["01", "abc"])
    truth = chance.choices(classes, k=size)
    kinds = [
        (0.5, "model variant method group", lambda i: f"{'ab'[i % 2]}-arm"),
        (0.5, "id question_id case_id file", lambda i: f"q{i // (1 + seed % 3)}"),
        (0.4, "label y_true expected answer churn correct_option", lambda i: truth[i]),
        (0.4, "pred lr_pred output forest", lambda i: chance.choice([truth[i]] * 4 + list(classes))),
        (0.2, "rf_pred svm y_pred_new", lambda i: chance.choice([truth[i]] * 4 + list(classes))),
        (0.3, "correct success exact_match converted a_correct old score", lambda i: chance.choice("01")),
        (0.3, "b_correct new format_ok llm_judge hallucinated api_error failed", lambda i: chance.choice("01")),
        (0.1, "status result grade pass_fail", lambda i: chance.choice(["pass", "fail"])),
        (0.3, "score prob confidence f1 prob_0 latency", lambda i: f"{chance.random():.2f}"),
        (0.2, "question response prediction", lambda i: f"some text {i}"),
        (0.2, "successes failures basket tokens", lambda i: chance.randrange(20)),
        (0.2, "total n views count", lambda i: chance.randrange(30, 50)),
        (0.1, "split run metric prompt", lambda i: chance.choice(["train", "test"])),
    ]
    columns = {chance.choice(names.split()): cell for share, names, cell in kinds if chance.random() < share}
    text = io.StringIO()
    csv.writer(text).writerows([columns, *([cell(i) for cell in columns.values()] for i in range(size))])
    return text.getvalue() if len(columns) > 1 else drawn(seed + 10**6)


def follow(compare, path, flags=(), asked=()):
    """Each suggestion ends in a result, or in a new question."""
    run = compare(path, *flags)
    if run.status == 0:
        return
    problem, *lines = run.refusal[run.refusal.index("betawatch: ") :].splitlines()
    suggested = [shlex.split(line[line.index(": --") + 1 :]) for line in lines if line.startswith("  if ")]
    assert problem not in asked and (suggested or re.search(RESHAPING, run.refusal)), (flags, run.refusal)
    assert suggested or not flags or "file of" in problem, (flags, run.refusal)
    for more in suggested:
        follow(compare, path, (*flags, *more), (*asked, problem))


@pytest.mark.parametrize("seed", [*range(8), 131, 338])
def test_every_suggested_flag_leads_on(compare, write, seed):
    follow(compare, write(drawn(seed)))


@pytest.mark.parametrize("name", ["line_breaks_and_sparse_scores.csv", "regression_wide.csv", "five_tries_an_id.jsonl"])
def test_every_flag_suggested_for_a_case_leads_on(compare, name):
    follow(compare, CASES / name)


@pytest.mark.parametrize("name", ["lower_is_better", "judge_failed", "label_minus_one", "users_in_both_arms"])
def test_every_flag_that_the_gate_or_a_warning_names_is_taken(compare, name):
    path = CASES / f"{name}.csv"
    gate = path, "--gate", "--challenger", list(compare(path).counts)[1]
    document = json.loads(compare(*gate).out)
    said = " ".join([*(own["message"] for own in document["warnings"]), document["gate"]["reason"]])
    for flags in set(re.findall(r"--[a-z]+ (?:'[^']+'|[a-z][\w.=]*\w)(?![\w.=]*[A-Z])", said)):
        assert compare(*gate, *shlex.split(flags)).status != 2, flags


def suggested_keywords(message):
    """Each run of keywords in a message, as a user would paste it into the call."""
    keyword = r"\b[a-z_]+=(?:\{.*?\}|\[.*?\]|'[^']*'|\".*?\"|True)"
    calls = (ast.parse(f"f({own})", mode="eval").body for own in re.findall(f"{keyword}(?:, {keyword})*", message))
    return [{own.arg: ast.literal_eval(own.value) for own in call.keywords} for call in calls]


@pytest.mark.parametrize(
    "source",
    [
        "five_tries_an_id.jsonl",
        "label_minus_one.csv",
        "lm_eval_unnamed_filters",
        "lower_is_better.csv",
        "model,timestamp,correct\nold,01/02/2026,1\nnew,01/02/2026,0\n",
        "model,label,prob\nold,it's spam,0.9\nnew,ham,0.2\n",
        "model,split,correct\nold,train,1\nold,test,0\nnew,train,1\nnew,test,1\n",
    ],
    ids=lambda source: source[:20],
)
def test_every_keyword_that_the_function_suggests_is_taken(write, tmp_path, source):
    path = tmp_path / write(source) if "\n" in source else CASES / source

    def said(**keywords):
        return " ".join(own.message for own in betawatch.compare(path, **keywords).result.warnings)

    try:
        message = said()
    except ValueError as error:
        message = str(error)
    assert " --" not in message and suggested_keywords(message)
    for keywords in suggested_keywords(message):
        assert said(**keywords) != message
