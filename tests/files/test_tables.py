"""Tables as they are really saved."""

import csv
import gzip
import io
import json
import os
import tempfile
from datetime import datetime
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from stream.events.values import as_time
from stream.sources.files.dates import dates_of
from stream.sources.files.options import FileError

HEADER = ["model", "id", "note", "correct"]
ROWS = [
    ["modèle", "007", "a, b", 1],
    ["modèle", "7", 'say "x"; go', 0],
    ["modèle", "8", "two\nlines", 1],
    ["b", "007", "", 0],
    ["b", "7", "€", 0],
    ["b", "8", "c", 1],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
CLEAN = {"modèle": (2, 3), "b": (1, 3)}


def saved(spelling=(0, 1), header=HEADER, **dialect):
    text = io.StringIO()
    rows = [header, *([*row[:-1], spelling[row[-1]]] for row in ROWS)]
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


FORMS = {
    "german excel": ("Ergebnisse, März\r\n\r\n" + saved(("FALSCH", "WAHR"), delimiter=";") + ";;;\r\n").encode(
        "cp1252"
    ),
    "decimal commas": "sep=;\nExportiert:;31.01.2026\n" + saved(("0,0", "1,0"), delimiter=";"),
    "unicode text": saved(("FALSE", "TRUE"), delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "bom and quotes": saved(header=[" Model ", "ID", "Note", "Correct"], quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "old mac": saved((" no", "Yes ")).replace("\n", "\r").rstrip(),
    "split accent": saved().replace("è", "e\u0300", 1),
    "joined with cat": saved().replace("b,007", "\n  \nmodel,id,note,correct\nb,007"),
    "gzip": gzip.compress(saved().encode()),
    "json lines": "".join(json.dumps(record | {"loss": float("nan")}) + "\n" for record in RECORDS),
    "json array": json.dumps([record | {"loss": float("nan")} for record in RECORDS], indent=2),
    "json wrapped": json.dumps({"count": 6, "results": RECORDS}),
    "json from jq": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "pandas columns": json.dumps({name: dict(enumerate(row[i] for row in ROWS)) for i, name in enumerate(HEADER)}),
    "pandas split": json.dumps({"columns": HEADER, "index": list(range(6)), "data": ROWS}),
    "xlsx": workbook(Notes=[["Read me"], ["Simulated"]], Data=[["Title"], [], *([None, *r] for r in [HEADER, *ROWS])]),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_result(form, compare, write):
    run = compare(write(FORMS[form], "results"))
    assert (run.counts, run.table) == (CLEAN, (1, 1, 0, 1))
    assert run.err.count("\n") == 1


def test_text_that_spells_nan_is_never_rewritten(compare, write):
    record = {"model": "a", "prediction": "[1, NaN]", "label": "[1, null]", "loss": float("nan")}
    assert compare(write(json.dumps([record, record | {"label": "[1, NaN]"}]))).counts == {"a": (1, 2)}


def test_stdin_is_read_like_a_file(compare):
    assert compare("-", stdin=gzip.compress(FORMS["xlsx"])).counts == CLEAN


def test_parquet_keeps_its_types_and_nested_segments(compare, write):
    i = pl.int_range(12)
    pl.select(
        __index_level_0__=i, model=pl.format("v{}", i % 2), id=i // 2, correct=i % 3 == 0,
        timestamp=pl.datetime(2024, 1, i + 1, time_zone="UTC"), segments=pl.struct(half=i < 6),
    ).write_parquet("plain.parquet")  # fmt: skip
    path = Path("plain.parquet").rename("run [1]*.parquet")
    run = compare(path, "--segment", "half=true", "--until", "2024-01-05")
    assert (run.counts, run.table) == ({"v0": (1, 2), "v1": (1, 2)}, (0, 1, 1, 0))
    assert "cut.parquet: its Parquet data is cut off" in compare(write(path.read_bytes()[:-20], "cut.parquet")).refusal


def test_several_sheets_of_results_need_a_choice(compare, write):
    when = datetime(2024, 1, 1)  # noqa: DTZ001 (a workbook has no zones)
    path = write(workbook(May=[HEADER, *ROWS], June=[["date", "a", "b"], [when, True, False]]), "book.xlsx")
    assert "if 'June' holds the results: --sheet June" in compare(path).refusal
    assert compare(path, "--sheet", "June", "--until", "2024-01-02").counts == {"a": (1, 1), "b": (0, 1)}


def test_missing_outcomes_are_reported_and_never_wrong(compare, write):
    lines = [f'{{"model": "a", "correct": {value}}}' for value in ("true", "false", "null", '"NaN"')]
    run = compare(write("\n".join(lines), "events.jsonl"))
    assert run.counts == {"a": (1, 2)}
    assert "line 3: correct must be" in run.err and "line 4: correct must be" in run.err


def test_bad_cells_of_a_wide_table_cost_only_themselves(compare, write):
    run = compare(write("a,b\n1,\n0,1\nNA,1\n1,0.5\n1,0\n1\n1,1,1\n0,0\n"))
    assert (run.counts, run.table) == ({"a": (4, 6), "b": (2, 4)}, (0, 1, 1, 1))
    for said in ("line 2: column 'b' is empty", "line 4: column 'a'", "not '0.5'", "line 8: it has 3 cells"):
        assert said in run.err


def test_a_row_cut_before_its_prediction_is_not_a_wrong_answer(compare, write):
    run = compare(write("model,label,pred\na,x,x\na,x,\na,,x\na,NA,NA\na,x"))
    assert run.counts == {"a": (1, 2)} and "3 skipped" in run.err


def test_a_stray_quote_costs_one_line(compare, write):
    run = compare(write('model,note,correct\na,"oops,1\na,x,1\na,"fine",0\na,"odd" one,1\n'))
    assert run.counts == {"a": (2, 3)} and "line 2: a quote opens" in run.err


def test_a_row_of_totals_is_not_an_example(compare, write):
    assert compare(write("id,a,b\nq1,1,0\nq2,0,0\nTotal,1,0\n")).counts == {"a": (1, 2), "b": (0, 2)}


def test_classes_are_compared_as_the_events_are(compare, write):
    run = compare(write("model;prediction;label\nsame;1;1,0\nsame;True;1\nother;007;7\nother;7;7\n"))
    assert run.counts == {"same": (2, 2), "other": (1, 2)}


def test_predictions_and_labels_in_other_terms_get_a_warning(compare, write):
    [warning] = compare(write("prediction,label\ncat,0\ndog,1\n")).result["warnings"]
    assert all(name in warning["message"] for name in ("'cat'", "'dog'", "'0'", "'1'"))


def test_duplicate_ids_are_merged_and_the_number_is_told(compare, write):
    run = compare(write("model,id,correct\na,1,0\na,1.0,0\na,1,1\na,NA,0\na,NA,0\nb,1,0\n"), "--latest")
    assert run.counts == {"a": (1, 3), "b": (0, 1)} and "Merged 2 duplicates" in run.err


def test_unnamed_indexes_do_not_pair_two_files(compare, write):
    run = compare(write(",correct\n0,1\n1,0\n", "a.csv"), write("Unnamed: 0,correct\n0,1\n1,0\n", "b.csv"))
    assert (run.counts, run.table) == ({"a": (1, 2), "b": (1, 2)}, None)
    assert run.result["comparisons"][0]["design"] == "independent"


def test_files_of_one_name_take_their_folders_or_the_names_given(compare, write):
    paths = [write("id,passed\n1,1\n", f"{folder}/results.csv") for folder in ("old", "new")]
    assert compare(*paths).counts == {"old/results": (1, 1), "new/results": (1, 1)}
    assert list(compare(*paths, "--model", "a", "--model", "b").counts) == ["a", "b"]


def test_wide_predictions_beside_a_file_of_labels_are_not_taken_for_outcomes(compare, write):
    paths = write("id,a,b\n1,0,1\n2,0,0\n"), write("id,label\n1,0\n2,0\n", "labels.csv")
    assert "outcomes or predictions" in compare(*paths).refusal
    assert compare(*paths, "--column", "prediction=a", "--column", "prediction=b").counts == {"a": (2, 2), "b": (1, 2)}


def test_several_experiments_are_listed(compare, write):
    path = write("experiment,model,correct\nfraud,a,1\n,a,0\n")
    assert "'default', 'fraud' with --experiment" in compare(path).refusal
    assert compare(path, "--experiment", "fraud").counts == {"a": (1, 1)}


def test_rows_that_name_no_experiment_take_the_settings_of_the_one_asked_for(compare, write):
    config = write('[experiments.fraud]\nbaseline = "b"\n', "betawatch.toml")
    result = compare(write("a,b\n1,0\n"), "--experiment", "fraud", "--config", config).result
    assert (result["experiment"], result["baseline"]) == ("fraud", "b")


def test_a_segment_of_compare_needs_no_second_flag(compare, write):
    assert compare(write("land,a,b\nDE,1,0\nNA,1,1\n"), "--segment", "land=NA").counts == {"a": (1, 1), "b": (1, 1)}


def test_counts_in_the_billions_are_read(compare, write):
    path = write("model,successes,failures\na,2700000000,300000000\nb,2700020000,299980000")
    assert compare(path).result["comparisons"][0]["confidence"] == pytest.approx(0.80529, abs=1e-5)


def test_the_named_baseline_is_paired_with_every_one_of_many_models(compare, write):
    path = write(",".join(f"m{i}" for i in range(22)) + "\n" + ",".join("1" * 22))
    assert all(own["paired"]["both"] == 1 for own in compare(path, "--baseline", "m21").result["comparisons"])


@pytest.mark.parametrize("labels_first", [False, True])
@pytest.mark.parametrize("flags", [[], ["--segment-by", "source"]])
def test_a_log_of_events_may_change_kind_after_its_first_thousand_lines(labels_first, flags, compare, write):
    predictions = [{"model": "a", "example_id": i, "prediction": i % 2} for i in range(1100)]
    labels = [{"example_id": i, "label": 1} for i in range(1100)]
    events = labels + predictions if labels_first else predictions + labels
    path = write("// exported\n" + "".join(json.dumps(event | {"source": "web"}) + "\n" for event in events))
    run = compare(path, *flags)
    assert run.counts == {"a": (550, 1100)} and "line 1: not valid JSON" in run.err


def test_a_lone_surrogate_or_stray_byte_costs_one_event(compare, write):
    lines = [b'{"Model": "\\ud800", "correct": 1}', b"\xff", '{"Model": "é", "correct": 1}'.encode()]
    run = compare(write(b"\n".join(lines)))
    assert run.counts == {"é": (1, 1)} and "2 skipped" in run.err


@pytest.mark.parametrize(
    "column",
    [
        ["2024/02/01 13:05"],
        ["1 Feb 2024 13:05:00"],
        ["February 1, 2024 1:05 PM"],
        ["Thu, 01 Feb 2024 14:05:00 +0100"],
        ["01.02.2024 13:05", "13.02.2024 00:00"],
        ["2/1/24 1:05 pm", "2/13/24 1:05 pm"],
        ["45323.545138889"],
        ["1706792700000"],
    ],
)
def test_other_spellings_of_a_date_are_one_instant(column):
    assert as_time(dates_of("when", column, column, None).iso(column[0])) == 1706792700


def test_a_column_with_both_orders_proves_neither():
    column = ["13/01/2024", "01/13/2024"]
    with pytest.raises(FileError, match="ambiguous"):
        dates_of("when", column, column, None)


def test_day_and_month_are_never_guessed(compare, write):
    path = write("model,timestamp,correct\na,01-09-2018,1\n")
    assert "timestamp '01-09-2018' in column 'timestamp' is ambiguous" in compare(path).refusal
    assert compare(path, "--date-format", "%m-%d-%Y", "--until", "2018-02-01").counts == {"a": (1, 1)}
    mixed = write(path.read_text() + "a,2026-01-01T07:00+07:00,1\na,2026-01-01T00:00Z,0\n")
    run = compare(mixed, "--window", "1m", "--until", "2026-01-01T00:01Z")
    assert run.counts == {"a": (1, 2)} and "line 2: timestamp '01-09-2018' is ambiguous" in run.err


@pytest.mark.parametrize(
    ("content", "flags", "said"),
    [
        ("", [], "it is empty"),
        ("model,correct\n", [], "no rows below its header"),
        ("1,0\n0,1\n", [], "add a first row that names the columns"),
        ("model,correct\na,maybe\n", [], "no row can be used; line 2: column 'correct' must be"),
        ("model,score\na,90\nb,93\n", [], "one figure a model, which is no evidence"),
        ("model,id,prediction\na,1,x\n", [], "no prediction has a label"),
        ("id,label\n1,a\n", [], "only labels"),
        (saved(), ["--column", "correct=corect"], "there is no column 'corect'; choose from 'model'"),
        (saved(), ["--column", "right=correct"], "the roles are model, correct"),
        (saved(), ["--model", "x"], "--model is for files that name no model"),
        (gzip.compress(saved().encode())[:-12], [], "gzip data is cut off near byte"),
        (json.dumps(RECORDS)[:-30], [], "JSON is cut off or corrupt after 5 whole records"),
        (FORMS["xlsx"][:2000], [], "zip data is cut off"),
        (b"\xd0\xcf\x11\xe0 old", [], "save it as xlsx"),
        (b"model,correct\n\x81\x8d,1\n", [], "save it as UTF-8"),
        ('[{"a":' * 100_000, [], "nested deeper than the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(content, flags, said, compare, write):
    assert said in compare(write(content), *flags).refusal


def test_a_big_file_reads_alike_across_blocks_and_late_accents(compare, write):
    rows = "".join(f'a;"x\r\ny";{i % 4 // 3}\r\n' for i in range(30_000))
    path = write(f"model;note;correct\r\n{rows}é;;1\r\n".encode("cp1252"))
    assert compare(path).counts == {"a": (7500, 30_000), "é": (1, 1)}


def test_a_missing_file_is_named(compare):
    assert "cannot read gone.csv: No such file" in compare("gone.csv").refusal


@pytest.mark.parametrize("form", ["gzip", "xlsx", "line", "piped line", "json string"])
def test_bombs_and_endless_lines_end_at_a_named_limit(form, compare, write, monkeypatch):
    monkeypatch.setenv("BETAWATCH_LIMITS__MESSAGE_BYTES", "200000")
    content = {
        "gzip": lambda: gzip.compress(b"a,b\n" + b"1,1\n" * 2_000_000),
        "xlsx": lambda: workbook(Data=[[f"{i}" + "a" * 32_000] for i in range(300)]),
        "json string": lambda: b'[{"model": "' + b"a" * 1_000_000,
    }.get(form, lambda: b"a" * 1_000_000)()
    run = compare("-", stdin=content) if form == "piped line" else compare(write(content))
    assert "limits.message_bytes" in run.refusal


def test_compare_leaves_nothing_behind_even_when_it_fails(compare, write, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "temporary"))
    path = write(saved())
    assert compare(path).counts == CLEAN
    assert "no model 'c'" in compare(path, "--baseline", "c").refusal
    assert sorted(os.listdir()) == ["results.csv", "temporary"] and not os.listdir("temporary")
