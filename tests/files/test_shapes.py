"""Tables in shapes that are common in public result files. The values are made up, and few enough to count by eye."""

import json
import re

import pytest

from tests.files.test_cases import advised, said


def table(text):
    return "".join(row + "\n" for row in text.split())


def lines(keys, *rows):
    return "".join(json.dumps(dict(zip(keys.split(), row, strict=True))) + "\n" for row in rows)


TASKS = table("""
    id,status,error,expected_mood,predicted_mood,expected_team,predicted_team
    a,success,,calm,calm,sales,legal
    b,success,,angry,angry,legal,legal
    c,success,,calm,angry,sales,legal
    d,failed,quota,,,,
""")

RESULTS = "passed", "failed: ", "timed out", "passed", "passed", "failed: name 'x' is not defined"

# Each has the table, the words of the reading to pick if it asks, and (right, total) by model.
SHAPES = {
    "a call's status beside several tasks": (TASKS, "'predicted_team' should", {"results": (1, 3)}),
    "a status that is the verdict after all": (TASKS, "'status' decides", {"results": (3, 4)}),
    "a call's success beside one task": (
        table("id,success,true_kind,pred_kind a,true,cat,cat b,true,dog,cat c,true,dog,dog"),
        "'pred_kind' should",
        {"results": (2, 3)},
    ),
    "a status that agrees with the tasks": (
        table("id,status,true_a,pred_a,true_b,pred_b p,pass,u,u,w,w q,fail,v,u,w,w r,fail,u,u,x,w"),
        None,
        {"results": (1, 3)},
    ),
    "several tasks and no verdict": (
        table("id,true_mood,pred_mood,true_team,pred_team a,up,up,red,blue b,down,down,blue,blue c,up,up,red,blue"),
        "'pred_team' should",
        {"results": (1, 3)},
    ),
    "detectors among features": (
        table("failed_calls,weekend,label,knn_alarm,limit_alarm 0,1,0,0,1 1,0,1,1,1 0,0,1,1,0 0,1,0,1,1"),
        "if 'knn_alarm', 'limit_alarm' should",
        {"knn_alarm": (3, 4), "limit_alarm": (1, 4)},
    ),
    "an answer beside the expected one": (
        lines("id prompt expected answer", (1, "2+2", "4", "4"), (2, "3+3", "6", "6"), (3, "4+4", "8", "9")),
        None,
        {"answer": (2, 3)},
    ),
    "samples of a task, with a score that repeats the verdict": (
        lines(
            "model task_id prompt_sha sample passed score",
            *(("m", task, task * 4, i, bool(own), float(own)) for task in "cde" for i, own in enumerate((1, 1, 0))),
        ),
        None,
        {"m": (6, 9)},
    ),
    "revenue that is mostly zero": (
        table("""
            user_id,group,converted,revenue
            a,control,0,0.0 b,control,1,12.5 c,control,0,0.0 d,control,0,0.0
            e,treatment,1,7.25 f,treatment,0,0.0 g,treatment,1,30.1 h,treatment,0,0.0
        """),
        None,
        {"control": (1, 4), "treatment": (2, 4)},
    ),
    "daily counts": (
        table("""
            date,group,visitors,conversions
            2026-01-01,control,10,2 2026-01-01,variant,20,5 2026-01-02,control,30,3 2026-01-02,variant,10,4
        """),
        None,
        {"control": (5, 40), "variant": (9, 30)},
    ),
    "a result that is a class": (
        table("file,true,result a.png,oak,oak b.png,elm,unsure c.png,elm,elm d.png,ash,oak"),
        None,
        {"result": (2, 4)},
    ),
    "a prediction in two spellings": (
        table("true_label,predicted_label,predicted_class red,reddish,red red,bluish,blue blue,bluish,blue"),
        None,
        {"results": (2, 3)},
    ),
    "models crossed with prompts": (
        lines(
            "problem_id model prompt_type pass@1",
            *((own, "m", "short", verdict) for own, verdict in (("p", "Pass"), ("q", "Fail"))),
            *((own, "m", "long", "Pass") for own in "pq"),
        ),
        None,
        {"m/short": (1, 2), "m/long": (2, 2)},
    ),
    "a model's failures in a column for each model": (
        table("id,old_hallucinated,new_hallucinated a,1,0 b,1,0 c,0,0 d,0,1"),
        "are models, and mark the wrong",
        {"old_hallucinated": (2, 4), "new_hallucinated": (3, 4)},
    ),
    "a verdict that is denied": (table("model,not_correct a,1 a,0 a,0"), "marks the wrong", {"a": (2, 3)}),
    "a verdict beside its denial": (table("correct,not_correct 1,0 1,0 0,1"), None, {"results": (2, 3)}),
    "a flag for errors alone": (table("model,is_error a,1 a,0 a,0"), "marks the wrong", {"a": (2, 3)}),
    "checks of one model that are named alike": (
        table("file,value_ok,page_ok a,1,1 b,1,0 c,1,0"),
        "if 'page_ok' marks the right",
        {"results": (1, 3)},
    ),
    "a class beside a flag": (
        table("amount,Class,fraud_flag 9.5,1,1 3.1,0,0 7.7,0,1 2.4,0,0"),
        "should equal 'Class'",
        {"results": (3, 4)},
    ),
    "a key that is called correct": (
        table("model,prediction,correct_answer m,yes,yes m,no,no m,no,no m,yes,no"),
        None,
        {"m": (3, 4)},
    ),
    "counts under names of their own": (
        table("variant,views,basket a,900,30 b,800,40"),
        "'basket' of 'views' are right",
        {"a": (30, 900), "b": (40, 800)},
    ),
    "samples of HumanEval": (
        lines(
            "task_id completion result passed",
            *((f"HumanEval/{i // 2}", f"return {i}", own, own == "passed") for i, own in enumerate(RESULTS)),
        ),
        None,
        {"results": (3, 6)},
    ),
    "conditions that may be arms": (
        table("condition,correct dim,True dim,False bright,True bright,True"),
        "parts of one test",
        {"results": (3, 4)},
    ),
}


@pytest.mark.parametrize(("content", "meaning", "counts"), SHAPES.values(), ids=SHAPES)
def test_a_shape_gives_its_counts_or_asks_and_then_gives_them(compare, write, content, meaning, counts):
    path = write(content)
    flags = advised(compare(path).refusal, meaning) if meaning else []
    assert compare(path, *flags).counts == counts


def test_the_order_of_columns_does_not_choose_the_baseline(compare, write):
    for header in ("old,new", "new,old", "v10,v9", "v9,v10"):
        assert compare(write(f"{header}\n1,0\n")).result["baseline"] in ("old", "v9")


def test_a_blank_label_is_named_as_the_cause(compare, write):
    for text in ("model,prediction,label a,x, b,y,", "id,model,prediction,label 1,a,x, 1,b,y,", "label,a,b ,x,y ,y,y"):
        assert re.search("(nothing is in 'label'|'label' is empty)", compare(write(table(text))).refusal)


@pytest.mark.parametrize(("name", "positive"), [("p_spam", "ham"), ("P(not ham)", "spam"), ("prob_not_ham", "ham")])
def test_a_probability_is_of_the_class_that_its_column_names(compare, write, name, positive):
    path = write(f"label,{name}\nspam,0.9\nspam,0.8\nham,0.1\nham,0.7\n")
    assert compare(path, "--column", f"probability={name}", "--positive", positive).counts == {"results": (3, 4)}


def test_ingest_takes_the_positive_class_from_the_settings(run, write):
    run("experiments", "set", "default", "positive=0")
    run("ingest", write("model,label,prob_1\nm,1,0.9\nm,0,0.2\nm,0,0.7\n"))
    assert run("report", "--json").counts == {"m": (2, 3)}


@pytest.mark.parametrize(
    ("column", "cells", "failed"),
    [
        ("status", "ok,timeout,ok,ok", 1),
        ("error", ",HTTP 429,AssertionError,", 1),
        ("error", ",boom,,", 1),
        ("response", "Paris,Error: no quota,Rome,Oslo", 1),
        ("api_success", "1,0,1,1", 1),
        ("error_type", "none,arithmetic,units,none", 0),
        ("has_error", "1,1,0,1", 0),
    ],
)
def test_failed_calls_are_told_from_wrong_answers(compare, write, column, cells, failed):
    path = write(lines(f"model correct {column}", *zip("mmmm", (1, 0, 0, 1), cells.split(","), strict=True)))
    assert ("errors_wrong" in said(compare(path))) == bool(failed)
    assert compare(path, "--unscored", "skip").counts == {"m": (2, 4 - failed)}


def test_a_model_that_mostly_misspells_the_label_is_kept_and_doubted(compare, write):
    run = compare(write(table("label,a_pred,b_pred cat,cat,Cat. dog,cat,DOG cat,cat,cat dog,dog,Cat")))
    assert run.counts == {"a_pred": (3, 4), "b_pred": (1, 4)}
    assert "'b_pred' spells the label otherwise in 2 answers" in said(run)["labels_respelt"]


def test_a_model_that_answers_in_other_terms_is_not_left_out(compare, write):
    rows = "label,old_pred,new_pred " + "cat,cat,feline dog,dog,canine " * 5
    assert "'new_pred' ('canine', 'feline') never holds a value of 'label'" in compare(write(table(rows))).refusal


@pytest.mark.parametrize(("days", "is_doubted"), [((1, 2, 3, 4, 5), True), ((1, 2, 4, 3, 5), False)])
def test_counts_that_may_be_running_totals_are_doubted(compare, write, days, is_doubted):
    rows = "".join(f"{model},{100 * day},{rate * day}\n" for day in days for model, rate in (("a", 5), ("b", 9)))
    assert ("totals_running" in said(compare(write("variant,visitors,conversions\n" + rows)))) == is_doubted
