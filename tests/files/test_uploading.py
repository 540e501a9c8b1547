"""`ingest --url` counts as `ingest --db` does, and both keep one ledger of files."""

import sqlite3
from contextlib import closing

import pytest

from stream.sources.files import content, load, rows
from tests.files.test_cases import said
from tests.servers import Service, free_port

pytestmark = pytest.mark.slow

ROWS = "model,example_id,correct\n" + "".join(f"{model},{i},{int(i % 4 > 0)}\n" for i in range(60) for model in "ab")


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    with Service("serve", "--db", folder / "served.db", folder=folder) as started:
        started.db = folder / "served.db"
        yield started.wait_ready()


def test_a_service_says_and_counts_the_same_as_a_database(run, write, service, monkeypatch):
    monkeypatch.setattr(content, "_BLOCK", 64)
    monkeypatch.setattr(load, "BATCH_EVENTS", 20)
    path = write(ROWS + "a,60,0.5\n")
    here, there = (run("ingest", path, "--experiment", "same", *place) for place in ([], ["--url", service.url]))
    assert here == there and "Skipped results.csv line 122" in there.err
    result = run("report", "same", "--json", "--url", service.url)
    assert (result.counts, result.table) == ({"a": (45, 60), "b": (45, 60)}, (45, 0, 0, 15))


def test_a_file_counts_once_whichever_way_it_comes(run, write, service):
    def ingest(text, *place):
        return run("ingest", write(text), "--experiment", "once", *place).out

    assert ingest("a,b\n1,0\n", "--url", service.url) == "Counted 2 events.\n"
    assert ingest("a,b\n1,0\n1,1\n", "--db", service.db) == "Counted 2 events.\n"
    assert ingest("a,b\n1,0\n1,1\n", "--url", service.url) == "Counted 0 events.\n"
    assert run("report", "once", "--json", "--url", service.url).counts == {"a": (2, 2), "b": (1, 2)}


def test_a_service_that_is_away_is_named_and_no_database_appears(run, write, tmp_path):
    url = f"http://127.0.0.1:{free_port()}"
    ended = run("ingest", write(ROWS), "--url", url)
    assert ended.status != 0 and f"{url} did not answer" in ended.err
    assert not (tmp_path / "betawatch.db").exists()


def test_a_query_counts_once_whichever_way_it_comes(run, service):
    with closing(sqlite3.connect("source.db")) as source:
        source.execute("CREATE TABLE rows AS SELECT 1 AS seq, 'a' AS model, 1 AS correct")
    flags = "ingest", "--from", "source.db", "--query", "SELECT * FROM rows", "--cursor", "seq", "--experiment", "sql"
    places = ["--url", service.url], ["--url", service.url], ["--db", service.db]
    assert [run(*flags, *place).out for place in places] == ["Counted 1 event.\n", *["Counted 0 events.\n"] * 2]


def test_a_service_keeps_the_doubts_of_a_file_in_each_of_its_experiments(run, write, service, monkeypatch):
    monkeypatch.setattr(content, "_BLOCK", 64)
    monkeypatch.setattr(rows, "PIECE_ROWS", 2)
    monkeypatch.setattr(load, "BATCH_EVENTS", 2)
    lines = [f"{name},a,{own}\n" for name in ("first", "second") for own in ("cat,cat", "dog,dog", "cat,Cat.")]
    run("ingest", write("experiment,model,label,prediction\n" + "".join(lines)), "--url", service.url)
    for name in ("first", "second"):
        assert "of 'a' in doubt: 2." in said(run("report", name, "--json", "--url", service.url))["labels_respelt"]
