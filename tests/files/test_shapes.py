"""Tables in shapes that are common in public result files. The values are made up, and few enough to count by eye."""

import json

import pytest

from tests.files.test_cases import advised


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
