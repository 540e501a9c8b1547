import importlib
import pkgutil
import subprocess
import sys
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import make_url

import storage
from storage.database import Database
from storage.database.tables import metadata
from storage.errors import StorageError, Unavailable
from tests.rig import Rig
from tests.servers import free_port


def test_the_migrations_build_the_tables_that_the_code_uses(database):
    for module in pkgutil.walk_packages(storage.__path__, "storage."):
        importlib.import_module(module.name)
    with database.read() as snapshot:
        assert compare_metadata(MigrationContext.configure(snapshot), metadata) == []


def test_a_database_from_a_newer_release_is_refused(database, db_url):
    Rig(database).sql("UPDATE alembic_version SET version_num = '9999'")
    with closing(Database(db_url)) as again, pytest.raises(StorageError, match=r"format 9999.*Upgrade betawatch"):
        again.upgrade()


def test_processes_that_start_at_once_migrate_once(db_url):
    script = (
        "import sys, alembic.command; from storage.database import Database; database = Database(sys.argv[1]); "
        "print(flush=True); input(); print(database.identity())"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    racers = [subprocess.Popen([sys.executable, "-c", script, db_url], **pipes) for _ in range(3)]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        print(file=racer.stdin, flush=True)
    identities = {racer.communicate(timeout=60)[0] for racer in racers}
    assert ([racer.returncode for racer in racers], len(identities)) == ([0, 0, 0], 1)


def test_a_read_is_one_snapshot(database):
    rig = Rig(database)
    with database.read() as snapshot:
        before = snapshot.exec_driver_sql("SELECT count(*) FROM model_counts").scalar()
        rig.send({"model": "A", "correct": True})
        assert snapshot.exec_driver_sql("SELECT count(*) FROM model_counts").scalar() == before == 0


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:hunter2@127.0.0.1:{port}/db",
        "postgresql://me@127.0.0.1:{port}/db?password=hunter2",
        "postgresql://me:a@hunter2@127.0.0.1:{port}/db",
        "postgresql://me:hunter2/db",
        "mysql://me:hunter2@127.0.0.1:{port}/db",
        "host=127.0.0.1 password=hunter2",
        "postgresql://127.0.0.1:{port}/x&password=hunter2",
        "postgresql://127.0.0.1:{port}/x?sslmode=disable;Password=hunter2",
        "postgresql://127.0.0.1;pwd=hunter2/x",
        "postgresql:///me:hunter2@127.0.0.1/x",
        "postgresql://me:hunter2@127.0.0.1:{port},127.0.0.1:{port}/db",
        "postgresql://me:hun,ter2@127.0.0.1:hunter2,127.0.0.1/db",
        "postgresql:/me:hunter2@127.0.0.1/db",
    ],
)
def test_no_error_shows_the_password(url):
    with pytest.raises(StorageError) as raised:
        Database(url.format(port=free_port())).upgrade()
    assert "hunter2" not in str(raised.value)


def test_of_several_hosts_the_one_that_takes_writes_is_used(postgres_url):
    url = make_url(postgres_url)
    live = f"{url.host}:{url.port or 5432}"
    several = postgres_url.replace(live, f"127.0.0.1:{free_port()},{live}")
    with closing(Database(several)) as database, closing(Database(postgres_url)) as same:
        assert database.identity() == same.identity()
        assert f"127.0.0.1,{url.host}/{url.database}" in str(database)
    with pytest.raises(Unavailable):
        Database(f"{several}?options=-cdefault_transaction_read_only%3Don").identity()


def test_a_file_that_is_no_database_is_named_and_not_waited_for(tmp_path):
    (tmp_path / "results.csv").write_text("model,correct\n" * 100)
    with pytest.raises(StorageError, match=r"results\.csv: file is not a database") as raised:
        Database(str(tmp_path / "results.csv")).upgrade()
    assert not isinstance(raised.value, Unavailable)
