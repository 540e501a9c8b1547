"""The database restarts, drops a connection, is locked or fills up."""

import resource
import sqlite3
import sys
import uuid
from contextlib import closing

import httpx
import pytest

from tests.faults.proxy import CommitCutter
from tests.faults.stack import ROUNDS, wait_not_ready
from tests.servers import PostgresServer


def test_postgres_restarted_under_load(stack_on, kafka, running):
    with running(PostgresServer()) as postgres:
        stack = stack_on(kafka, postgres.create_database())
        service = stack.serve()
        with stack.traffic:
            for round_ in range(ROUNDS):
                stack.progress()
                postgres.stop(crash=round_ % 2 == 0)
                wait_not_ready(service, "database")
                postgres.start()
                service.wait_ready()
        stack.check()


def test_the_connection_cut_just_as_a_commit_is_sent(stack):
    with closing(CommitCutter(stack.url)) as cutter:
        service = stack.serve(url=cutter.url)
        with stack.traffic:
            for arrives in [True, False] * ROUNDS:
                stack.progress()
                cutter.cuts.append(arrives)
                service.wait_until(lambda: not cutter.cuts)
            stack.progress()
        assert "waiting: database" in service.log
        stack.check()


def test_a_locked_sqlite_file_is_waited_for(stack_on, kafka, tmp_path):
    stack = stack_on(kafka, str(tmp_path / "betawatch.db"))
    service = stack.serve()
    with stack.traffic:
        for _ in range(ROUNDS):
            stack.progress()
            with closing(sqlite3.connect(stack.url, timeout=60, isolation_level=None)) as other:
                other.execute("BEGIN IMMEDIATE")
                wait_not_ready(service, "locked")
            service.wait_ready()
    stack.check()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change the limits of a running process")
def test_a_full_disk_under_sqlite_is_waited_for(stack_on, kafka, tmp_path):
    stack = stack_on(kafka, str(tmp_path / "betawatch.db"))
    service = stack.serve()
    original = resource.prlimit(service.pid, resource.RLIMIT_FSIZE)
    with stack.traffic:
        for _ in range(ROUNDS):
            stack.progress()
            # Writes past the limit fail part of the way through, as on a full disk, and no real disk is filled.
            room = (tmp_path / "betawatch.db-wal").stat().st_size + stack.rng.randrange(100_000)
            resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (room, original[1]))
            wait_not_ready(service, "disk")
            resource.prlimit(service.pid, resource.RLIMIT_FSIZE, original)
            service.wait_ready()
    stack.check()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change the limits of a running process")
def test_after_a_write_that_did_not_fit_smaller_ones_do_not_make_the_service_ready(spawn, tmp_path):
    def post():
        events = [{"model": "a", "correct": True, "example_id": uuid.uuid4().hex} for _ in range(10_000)]
        return httpx.post(f"{service.url}/v1/events", json=events, timeout=60).status_code

    service = spawn("serve", "--role", "api").wait_ready()
    original = resource.prlimit(service.pid, resource.RLIMIT_FSIZE)
    room = (tmp_path / "betawatch.db-wal").stat().st_size + 100_000
    resource.prlimit(service.pid, resource.RLIMIT_FSIZE, (room, original[1]))
    assert post() == 503
    assert httpx.patch(f"{service.url}/v1/settings", json={"floor": 0.5}, timeout=60).status_code == 200
    assert "disk" in service.get("/readyz").json()["problems"]["database"]
    resource.prlimit(service.pid, resource.RLIMIT_FSIZE, original)
    assert (post(), service.get("/readyz").status_code) == (200, 200)
