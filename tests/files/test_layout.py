"""Which column is what."""

import pytest

from stream.sources.files.options import FileError, ReadOptions
from stream.sources.files.source import table_source
from stream.sources.files.table import Table, in_frames


def reading(text, *columns):
    header, *rows = (line.split(",") for line in text.split())
    options = ReadOptions(tuple(tuple(column.split("=")) for column in columns))
    table = Table("CSV", "line", header, lambda: in_frames(enumerate(rows, 2), len(header)), list)
    return table_source(table, options, is_alone=True).layout.describe(header)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Variant,Instance_ID,RESOLVED a,1,True", "model=Variant, correct=RESOLVED, example_id=Instance_ID"),
        ("version,y_true,y_pred a,1,0", "model=version, prediction=y_pred, label=y_true"),
        (",model,score 0,a,1 1,a,0", "model=model, correct=score"),
        ("model,label,prediction,score a,1,1,0.93 a,0,1,0.6", "model=model, prediction=prediction, label=label"),
        ("label,prediction,score 1,1,1.0 0,0,1.0", "prediction=prediction, label=label"),
        ("label,pred,score x,x,1 x,y,0", "correct=score, prediction=pred, label=label"),
        ("label,pred,correct x,y,1", "correct=correct, prediction=pred, label=label"),
        ("model,correct,score a,1,0", "model=model, correct=correct"),
        ("model,passed,score a,1,0.7 a,0,0.2", "model=model, correct=passed"),
        ("id,question,category,a,b 1,why,x,1,0 2,how,y,0,0", "outcomes of 'a', 'b', example_id=id"),
        ("index,a,b,seed,is_hard 0,1,0,0,1 1,1,1,0,0", "outcomes of 'a', 'b'"),
        ("a,b,retries 1,0,0 1,1,1 0,0,2 1,1,3 1,1,0", "outcomes of 'a', 'b'"),
        ("answer,a,b Paris,1,0 Rome,0,1 Oslo,1,1", "outcomes of 'a', 'b'"),
        ("label,a,b,p cat,cat,dog,0.7 dog,dog,,0.1", "predictions of 'a', 'b', label=label"),
        ("y_true,y_pred,y_pred_new 1,1,0 0,0,0", "predictions of 'y_pred', 'y_pred_new', label=y_true"),
        ("model,correct,time a,1,0.35", "model=model, correct=correct"),
        ("model,correct,date a,1,2026-01-31", "model=model, correct=correct, timestamp=date"),
        ("model,id,successes,failures a,1,5,3", "model=model, successes=successes, failures=failures"),
        ("score,score_new,hard 1,0,1", "outcomes of 'score', 'score_new'"),
        ("date,a,b 45323,0.0e-01,\uff11", "outcomes of 'a', 'b', timestamp=date"),
        ("Scenario_ID,model,passed s1,a,1 s1,b,0", "model=model, correct=passed, example_id=Scenario_ID"),
        ("query_id,model,clicked 7,a,1 7,a,0 8,a,0", "model=model, correct=clicked"),
        ("id,target 1,cat", "label=target, example_id=id"),
        ("model,correct,note,note a,1,x,y", "model=model, correct=correct"),
    ],
)
def test_ordinary_table_needs_no_flag(table, expected):
    assert reading(table) == expected


@pytest.mark.parametrize(
    ("table", "said", "columns", "expected"),
    [
        ("model,id,question_id,correct a,1,2,1", "--column example_id=", ["example_id=ID"], "example_id=id"),
        ("model,passed,resolved a,1,0", "--column correct=", ["correct=resolved"], "correct=resolved"),
        ("model,version,correct a,1,1 a,2,1", "--column model=", ["model=version"], "model=version"),
        ("label,pred,score x,y,1 x,y,0", "disagrees", ["prediction=pred"], "prediction=pred, label=label"),
        ("label,a,b cat,0,1 dog,1,1", "outcomes or predictions", ["correct=a", "correct=b"], "outcomes of 'a', 'b'"),
        ("answer,target,pred x,y,y", "--column label=", ["label=target"], "label=target"),
    ],
)
def test_two_readings_get_a_flag_that_settles_it(table, said, columns, expected):
    with pytest.raises(FileError, match=said):
        reading(table)
    assert expected in reading(table, *columns)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("model,score,ok a,0.73,1 a,1,1 a,0.2,0", "correct=ok"),
        ("id,click 1,0 2,1", "correct=click"),
        ("pred,true_class x,x", "label=true_class"),
    ],
)
def test_a_column_is_known_by_its_words_and_values(table, expected):
    assert expected in reading(table)


@pytest.mark.parametrize("table", ["model,correct,correct a,1,0", "v1,v1,v2 1,0,1"])
def test_a_name_on_two_columns_that_count_is_refused(table):
    with pytest.raises(FileError, match="several columns called"):
        reading(table)
