"""Nothing counts twice, and nothing is lost."""

import gzip
import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, islice
from threading import Barrier

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from betawatch.results.reading import Query, read_result
from betawatch.settings import Settings
from storage import expiry
from storage.database import Database
from stream.commit import Committer
from stream.sources.files import content, load, rows
from stream.sources.files.destination import IntoDatabase
from stream.sources.files.load import Loader
from stream.sources.files.options import ReadOptions
from stream.sources.files.plan import plan
from tests.servers import wait_until

LONG = "model,correct\na,1\na,0\n"


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(content, "_BLOCK", 64)
    monkeypatch.setattr(rows, "PIECE_ROWS", 10)
    monkeypatch.setattr(load, "BATCH_EVENTS", 20)


def loading(database, path, experiment="default"):
    committer = Committer(database)
    [file] = plan([str(path)], ReadOptions(), [], path.parent, committer.limits)
    return Loader(IntoDatabase(committer), experiment, ReadOptions()).load(file)


def test_a_copy_counts_nothing_unless_asked_again(run, write, stored):
    assert run("ingest", write(LONG)).out == "Counted 2 events.\n"
    copy = run("ingest", write(gzip.compress(LONG.replace("\n", "\r\n").encode()), "copy.csv.gz"))
    assert "counted before, as results.csv" in copy.err
    run("ingest", "-", stdin=LONG.encode())
    assert stored() == {"a": (1, 2)}
    run("ingest", "results.csv", "--again")
    run("ingest", "-", stdin=LONG.encode() + b"a,1\n")
    assert stored() == {"a": (3, 5)}


def test_a_grown_file_adds_its_new_rows_and_its_old_copy_none(run, write, stored, db_url):
    for text in ("a,b\n1,0", "a,b\n1,0\n1,1\n", "a,b\n1,0"):
        assert run("ingest", write(text), "--db", db_url).status == 0
    assert stored(db_url) == {"a": (2, 2), "b": (1, 2)}


def test_a_grown_json_array_adds_its_new_records(run, write, stored):
    for n in (2, 3):
        run("ingest", write(json.dumps([{"model": "a", "correct": True}] * n)))
    assert stored() == {"a": (3, 3)}


def test_rows_of_two_wide_files_are_never_one_example(run, write, stored):
    run("ingest", write("a,b\n1,1\n0,1\n"))
    second = run("ingest", write("a,b\n1,1\n1,0\n1,1\n"))
    assert stored() == {"a": (4, 5), "b": (4, 5)} and "counts in full" in second.err


def test_other_options_for_a_known_file_are_refused(run, write, stored):
    path = write("model,passed,resolved\na,1,0\n")
    run("ingest", path, "--column", "correct=passed")
    assert "counted before with other options" in run("ingest", path, "--column", "correct=resolved").refusal
    assert run("ingest", path, "--column", "correct=passed", "--column", "model=model").out == "Counted 0 events.\n"
    assert run("ingest", path, "--column", "correct=resolved", "--experiment", "other").out == "Counted 1 event.\n"


def test_a_file_with_nothing_usable_stops_the_command_before_anything_counts(run, write, stored):
    bad = write("model,correct,ok\na,B,1\n", "bad.csv")
    assert "bad.csv: no row can be used" in run("ingest", write(LONG), bad).refusal
    assert run("ingest", bad, "--column", "correct=ok").status == 0
    assert stored() == {"a": (1, 1)}


def test_rejects_are_stored_once_with_their_line_as_events(run, write):
    for _ in range(2):
        run("ingest", write(LONG + "\na,0.5\n"))
    with closing(Database("betawatch.db")) as database, database.read() as snapshot:
        [(origin, payload, context)] = snapshot.exec_driver_sql("SELECT origin, payload, context FROM rejects")
    assert (origin, json.loads(payload), context) == ("results.csv line 5", {"model": "a", "correct": "0.5"}, None)


def test_an_event_past_a_limit_is_reported_with_its_own_line(run, write, monkeypatch):
    monkeypatch.setenv("BETAWATCH_LIMITS__MODELS", "1")
    assert "Skipped results.csv line 4: " in run("ingest", write(LONG + "b,1\na,1\n")).err


GROWING = {
    "long": ("model,label,pred\na,cat,cat\n", "a,cat,cat\r\na,dog,do\r\n\r\na,dog,dog", {"a": (3, 4)}),
    "wide": ("a,b\ntrue,true\nfalse,false\n", "false,true\ntrue,false\ntrue,true\n", {"a": (3, 5), "b": (3, 5)}),
    "quoted": ("model,note,correct\na,x,1\n", 'a,"one\ntwo",1\na,é,0\n', {"a": (2, 3)}),
    "events": ('{"model":"a","correct":1}\n', '{"model":"a","correct":0}\n{"model":"a","correct":1}\n', {"a": (2, 3)}),
}


@pytest.mark.parametrize("kind", GROWING)
def test_a_file_caught_at_any_bytes_ends_with_the_whole_files_counts(kind, tmp_path):
    start, rest, expected = GROWING[kind]
    path, experiments, rest = tmp_path / "growing", map(str, count()), rest.encode()

    @settings(max_examples=8)
    @given(st.sets(st.integers(0, len(rest)), max_size=5))
    def check(cuts):
        experiment = next(experiments)
        for cut in [*sorted(cuts), len(rest)]:
            path.write_bytes(start.encode() + rest[:cut])
            list(loading(database, path, experiment))
        with database.read() as snapshot:
            models = read_result(snapshot, experiment, Settings(), Query(), 4e9).models
        assert {name: (own.successes, own.successes + own.failures) for name, own in models.items()} == expected

    with closing(Database(str(tmp_path / "test.db"), durable=False)) as database:
        check()


def test_an_interrupted_run_resumes_and_a_file_that_starts_alike_is_another(small_batches, tmp_path, stored):
    monday, tuesday, url = tmp_path / "monday.csv", tmp_path / "tuesday.csv", str(tmp_path / "test.db")
    monday.write_text("model,correct\n" + "a,1\n" * 100 + "a,0\n" * 10)
    tuesday.write_text("model,correct\n" + "a,1\n" * 120)
    with closing(Database(url)) as database:
        list(islice(loading(database, monday), 3))
        [(_, begun)] = stored(url).values()
        assert 0 < begun < 100
        list(loading(database, tuesday))
        assert stored(url) == {"a": (begun + 120, begun + 120)}
        list(loading(database, monday))
    assert stored(url) == {"a": (220, 230)}


def test_two_ingests_at_once_count_once(small_batches, database, db_url, tmp_path, stored):
    path, both_ready = tmp_path / "results.csv", Barrier(2)
    path.write_text("model,correct\n" + "a,1\na,0\n" * 150)
    database.upgrade()

    def ingest(_):
        with closing(Database(db_url)) as own:
            steps = loading(own, path)
            progress = next(steps)
            both_ready.wait(30)
            list(steps)
            return progress.accepted

    with ThreadPoolExecutor(2) as threads:
        assert sum(threads.map(ingest, range(2))) == 300
    assert stored(db_url) == {"a": (150, 300)}


def test_an_ingest_that_saw_less_of_the_file_follows_one_that_saw_more(tmp_path, stored):
    path, url = tmp_path / "results.csv", str(tmp_path / "test.db")
    path.write_text(LONG)
    with closing(Database(url)) as database:
        slow = loading(database, path)
        next(slow)
        with path.open("a") as file:
            file.write("a,1\n")
        list(loading(database, path))
        list(slow)
    assert stored(url) == {"a": (2, 3)}


def test_a_killed_ingest_resumes(spawn, run, write, stored):
    outcomes = random.Random(1).choices("01", k=200_000)
    path = write("correct\n" + "\n".join(outcomes), "a.csv")
    assert stored() == {}
    killed = spawn("ingest", str(path))
    wait_until(stored)
    killed.kill()
    run("ingest", path)
    assert stored() == {"a": (outcomes.count("1"), len(outcomes))}


def test_a_wide_row_without_a_label_stays_rejected_on_replay(run, write):
    assert run("ingest", write("label,pred_a,pred_b\ncat,cat,dog\n,cat,dog\ndog,dog,dog\n")).status == 0
    run("rejects", "replay")
    assert [model["pending"] for model in run("report", "--json").result["models"].values()] == [0, 0]


@pytest.mark.parametrize(("name", "rows"), [("copy.parquet", 2), ("results.parquet", 3), ("copy.parquet", 3)])
def test_parquet_that_an_earlier_release_may_have_counted_asks(run, stored, name, rows):
    table = pl.DataFrame({"model": "a", "correct": [True, False, True], "tags": [["x"]] * 3})
    table.head(2).write_parquet("results.parquet")
    run("ingest", "results.parquet")
    with closing(sqlite3.connect("betawatch.db")) as database, database:  # as 0.2.0 left it
        database.execute("UPDATE positions SET detail = json_set(json_remove(detail, '$.format'), '$.hash', 'other')")
    table.head(rows).write_parquet(name)
    assert "may have counted 2 of its rows, as results.parquet" in run("ingest", name).refusal
    assert stored() == {"a": (1, 2)}
    outputs = [run("ingest", name, *flags).out for flags in (["--again"], [])]
    assert outputs == [f"Counted {rows} events.\n", "Counted 0 events.\n"]


def respelt(size):
    """Apart from its full stops, `old` is always right."""
    rows = [(i, model, ["cat", "dog"][i % 2]) for i in range(size) for model in ("old", "new")]
    return [
        {"example_id": i, "model": model, "label": label, "prediction": label + "." * (model == "old" and i % 5 < 2)}
        for i, model, label in rows
    ]


@pytest.mark.parametrize("save", [pl.DataFrame.write_csv, pl.DataFrame.write_ndjson])
def test_the_gate_doubts_what_compare_doubts_and_counts_each_doubt_once(run, write, stored, save):
    for size in (100, 200, 200):
        run("ingest", path := write(save(pl.DataFrame(respelt(size)))))
    assert stored() == {"old": (120, 200), "new": (200, 200)}
    with closing(Database("betawatch.db")) as database, database.write() as transaction:
        expiry.drop_notices(transaction, cutoff=4e9)
    held = run("gate", "default", "--baseline", "old", "--challenger", "new")
    assert (held.status, run("compare", path, "--gate", "--challenger", "new").status) == (3, 3)
    assert "Outcomes of 'old' in doubt: 80." in " ".join(held.out.split())
    run("experiments", "set", "default", "accept=[labels_respelt,classes_disjoint,class_neglected]")
    assert run("gate", "default", "--baseline", "old", "--challenger", "new").status == 0
