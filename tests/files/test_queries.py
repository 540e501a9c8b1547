"""`ingest --from`: the rows of a query count once, and the password stays with the user. The tables are simulated."""

import random
import time
from contextlib import closing, contextmanager
from datetime import datetime, timedelta
from itertools import count, islice
from pathlib import Path

import pytest
from sqlalchemy import create_engine, make_url, text

from storage.database import Database
from stream.commit import Committer
from stream.sources.files.destination import IntoDatabase
from stream.sources.files.options import ReadOptions
from stream.sources.sql import warehouse, window
from stream.sources.sql.load import QueryLoader
from stream.sources.sql.warehouse import Query, source_url
from tests.servers import free_port

SEED = 1
SECRET = "s3cr3t-w0rd"
START = datetime(2024, 1, 1)  # noqa: DTZ001 (as a column without a zone has it)


class Warehouse:
    def __init__(self, url):
        self.url, self.engine = url, create_engine(source_url(url), isolation_level="AUTOCOMMIT")

    def run(self, sql, **values):
        with self.engine.connect() as connection:
            result = connection.execute(text(sql), values)
            return result.all() if result.returns_rows else None

    def flags(self, query="SELECT * FROM rows", cursor="seq"):
        return "ingest", "--from", self.url, "--query", query, "--cursor", cursor


@contextmanager
def opened(url):
    source = Warehouse(url)
    yield source
    source.engine.dispose()


@pytest.fixture(params=["sqlite", "postgres"])
def source(request, tmp_path):
    url = f"sqlite:///{tmp_path / 'a #1.db'}" if request.param == "sqlite" else request.getfixturevalue("postgres_url")
    with opened(url) as found:
        yield found


@pytest.fixture
def outcomes(source):
    source.run("CREATE TABLE rows (seq integer, model text, correct boolean)")
    source.run("INSERT INTO rows VALUES (1, 'a', true), (1, 'a', true), (2, 'a', false)")
    return source


@pytest.mark.parametrize("kind", ["timestamp", "integer"])
@pytest.mark.parametrize("has_ids", [True, False], ids=["ids", "no ids"])
def test_ties_late_commits_corrections_and_kills_leave_a_recounts_figures(
    source, stored, tmp_path, monkeypatch, kind, has_ids
):
    monkeypatch.setattr(warehouse, "CHUNK_ROWS", 4)
    monkeypatch.setattr(window, "_ROWS_AT_ONCE", 12)
    chance, keys, tick, slow, target = random.Random(SEED), count(), 0, [], str(tmp_path / "counts.db")
    source.run(f"CREATE TABLE rows (k integer, example_id text, model text, correct integer, changed {kind})")
    query = Query(
        source_url(source.url), f"SELECT {'example_id, ' * has_ids}model, correct, changed FROM rows;", "changed"
    )

    options = ReadOptions(() if has_ids else (("example_id", ""),))

    def cursor(at):
        return at if kind == "integer" else str(START + timedelta(minutes=10 * at))

    def commit(row):
        """Of two versions with one cursor neither is the newer, so the second changes the first in place."""
        if has_ids:
            source.run("DELETE FROM rows WHERE example_id = :id AND model = :model AND changed = :at", **row)
        source.run("INSERT INTO rows VALUES (:k, :id, :model, :correct, :at)", k=next(keys), **row)

    def read(batches=None):
        into = IntoDatabase(Committer(database, clock=lambda: 2e9 + 600 * tick))
        loader = QueryLoader(into, "default", query, options, "", 3600, False, print)
        return sum(receipt.accepted for receipt in islice(loader.load(), batches))

    with closing(Database(target, durable=False)) as database:
        for step in range(24):
            tick += chance.random() < 0.7
            for _ in range(chance.randrange(1, 5)):
                row = {"id": f"q{chance.randrange(4)}", "model": chance.choice("ab"), "correct": chance.randrange(2)}
                slow.append((tick + chance.choice([0, 0, 0, 2, 5]), row | {"at": cursor(tick)}))
            for due, row in slow:
                if due <= tick or step == 23:
                    commit(row)
            slow = [own for own in slow if own[0] > tick]
            read(chance.choice([None, None, 1]))
            if step % 4 == 3:
                read()
                rows = source.run("SELECT k, example_id, model, correct FROM rows ORDER BY changed")
                latest = {(model, example if has_ids else k): correct for k, example, model, correct in rows}
                marks = {model: [own for (name, _), own in latest.items() if name == model] for model, _ in latest}
                assert stored(target) == {model: (sum(own), len(own)) for model, own in marks.items()}
        assert read() == 0
        with database.read() as snapshot:
            assert snapshot.scalar(text("SELECT count(*) FROM positions")) < 24  # marks are used again


def test_labels_from_a_table_score_waiting_predictions(source, run, write, stored):
    run("ingest", write("model,example_id,prediction\nv1,1,cat\nv1,2,cat\nv2,1,dog\nv2,2,cat\n"))
    source.run("CREATE TABLE reviews (version integer, item integer, truth text)")
    source.run("INSERT INTO reviews VALUES (1, 1, 'cat'), (2, 2, 'dog')")
    query = "SELECT * FROM reviews WHERE truth NOT LIKE '%:none' -- all of them"
    flags = *source.flags(query, "version"), "--column", "example_id=item"
    assert (run(*flags).out, stored()) == ("Counted 2 events.\n", {"v1": (1, 2), "v2": (0, 2)})
    source.run("UPDATE reviews SET truth = 'cat', version = 3 WHERE item = 2")
    assert (run(*flags).out, stored()) == ("Counted 1 event.\n", {"v1": (2, 2), "v2": (1, 2)})
    assert "counted before with other options" in run(*flags, "--column", "label=item").refusal


def test_a_fault_is_named_and_the_cursor_stays(outcomes, run, stored):
    assert run(*outcomes.flags()).out == "Counted 3 events.\n"
    assert "needs one column 'sequence' for --cursor; it has 'seq'" in run(*outcomes.flags(cursor="sequence")).refusal
    assert "nowhere" in run(*outcomes.flags("SELECT * FROM nowhere")).refusal
    outcomes.run("INSERT INTO rows VALUES (3, 'a', true), (NULL, 'a', true)")
    assert "'seq' is null in some rows" in run(*outcomes.flags()).refusal
    outcomes.run("UPDATE rows SET seq = 3 WHERE seq IS NULL")
    outcomes.run("ALTER TABLE rows ADD COLUMN note text")
    assert (run(*outcomes.flags()).out, stored()) == ("Counted 2 events.\n", {"a": (4, 5)})


def test_an_edited_query_without_ids_asks_before_it_counts_anew(outcomes, run, stored):
    run(*outcomes.flags("SELECT * FROM rows WHERE seq = 1"))
    other = outcomes.flags("SELECT * FROM rows WHERE seq = 2")
    assert "--again" in run(*other).refusal
    assert [run(*other, "--again").out for _ in range(2)] == ["Counted 1 event.\n", "Counted 0 events.\n"]
    assert stored() == {"a": (2, 3)}


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("SELECT 1 AS updated, 'a' AS model, 1 AS correct", "updated would count a second time"),
        ("SELECT 1 AS day, 'a' AS model, 5 AS successes, 9 AS total", "updated would count a second time"),
        ("SELECT '9' AS seq, 'a' AS model, 1 AS correct", "does not sort as numbers or times do"),
        ("SELECT '1/9/2026' AS seq, 'a' AS model, 1 AS correct", "does not sort as numbers or times do"),
    ],
)
def test_rows_that_could_count_twice_or_be_missed_are_refused(run, stored, query, said):
    Path("source.db").touch()
    flags = "ingest", "--from", "source.db", "--query", query, "--cursor", query.split()[3].rstrip(",")
    assert said in run(*flags).refusal and not stored()
    assert run(*flags, "--column", "example_id=").status == (0 if "second time" in said else 2)


def test_of_two_readers_at_once_one_counts(outcomes, tmp_path, stored, monkeypatch):
    monkeypatch.setattr(warehouse, "CHUNK_ROWS", 1)
    query, target = Query(source_url(outcomes.url), "SELECT * FROM rows", "seq"), str(tmp_path / "counts.db")
    with closing(Database(target)) as database:
        into = IntoDatabase(Committer(database))
        slow, quick = (QueryLoader(into, "e", query, ReadOptions(), "", 0, False, print).load() for _ in range(2))
        next(slow), list(quick), list(slow)
    assert stored(target) == {"a": (2, 3)}


def test_the_source_is_never_written_in_postgres(postgres_url, run):
    with opened(postgres_url) as source:
        source.run("CREATE SEQUENCE numbers")
        assert "read-only" in run(*source.flags("SELECT nextval('numbers') AS seq")).refusal


def test_a_lost_connection_is_waited_out_and_no_password_is_kept_in_postgres(postgres_url, run, stored, monkeypatch):
    url = make_url(postgres_url)
    url = url.set(password=url.password or SECRET)
    ending = "CASE WHEN correct IS NULL THEN pg_terminate_backend(pg_backend_pid()) END IS NULL"
    changes = ["INSERT INTO rows VALUES (2, 'a', false), (3, 'a', NULL)", "DELETE FROM rows WHERE seq = 3"]

    def between_reads(_):
        if not changes:
            raise KeyboardInterrupt
        source.run(changes.pop(0))

    with opened(url.render_as_string(hide_password=False)) as source:
        source.run("CREATE TABLE rows AS SELECT 1 AS seq, 'a' AS model, true AS correct")
        monkeypatch.setattr(time, "sleep", between_reads)
        ended = run(*source.flags(f"SELECT * FROM rows WHERE {ending}"), "--every", "10m")
    assert "the cursor has not moved. The next try is in 10m" in ended.err
    assert (ended.out, stored()) == ("Counted 1 event.\n" * 2, {"a": (1, 2)})
    kept = b"".join(path.read_bytes() for path in Path().glob("betawatch.db*"))
    assert url.password != SECRET or (SECRET not in ended.err and SECRET.encode() not in kept)


@pytest.mark.parametrize(
    ("url", "said"),
    [
        (f"postgresql://me:{SECRET}@127.0.0.1:PORT/labels", "cannot read postgresql://127.0.0.1"),
        (f"postgresql://me@127.0.0.1:PORT/labels?password={SECRET}", "cannot read postgresql://127.0.0.1"),
        (f"postgresql://me:x@{SECRET}@127.0.0.1:PORT/labels", "write the one in a password as %40"),
        (f"mysql://me:x@{SECRET}@127.0.0.1:PORT/labels", "write an @ in it as %40"),
        (f"mysql://me:{SECRET}/labels", "the URL cannot be read"),
        (f"mysql+pymysql://me:{SECRET}@127.0.0.1:PORT/labels", "no driver for mysql+pymysql is installed"),
        (f"snowflake://me:{SECRET}@127.0.0.1:PORT/labels", "no driver for snowflake is installed"),
        ("gone.db", "unable to open database file"),
    ],
)
def test_a_source_that_cannot_be_opened_is_named_without_its_password(run, url, said):
    refusal = run(
        "ingest", "--from", url.replace("PORT", str(free_port())), "--query", "SELECT 1", "--cursor", "a"
    ).refusal
    assert said in refusal and SECRET not in refusal and not Path("gone.db").exists()
