"""The database goes back in time, or stands behind a pooler, while consumers and API processes keep running."""

import json
from collections import defaultdict
from contextlib import closing

import pytest
from sqlalchemy import make_url

from tests.backups import Backup
from tests.faults.stack import ROUNDS, SOAK
from tests.servers import PostgresServer, wait_until
from tests.servers.pooler import Pooler


def serve_apart(stack):
    return [stack.serve("consumer", "api"), stack.serve("consumer", "publisher", "api")]


def revisions(stack):
    """In the order of the output topic, by key."""
    found = defaultdict(list)
    for record in stack.kafka.read(f"{stack.topic}-results"):
        found[record.key] += [json.loads(record.value)["revision"]] if record.value else []
    return found


def publish_more(stack):
    before = sum(map(len, revisions(stack).values()))
    stack.progress()
    wait_until(lambda: sum(map(len, revisions(stack).values())) > before + 2, 90, interval=0.5)


def check_after_losses(stack):
    expected = stack.catch_up()
    for service in stack.services:
        models = service.wait_ready().get("/v1/comparisons", experiment="plain").json()["models"]
        assert {name: own["successes"] for name, own in models.items()} == {
            name: right for name, (right, _) in expected["plain"].items()
        }
    assert any("gone back in time" in service.log for service in stack.services)
    stack.check()
    assert all(own == sorted(own) for own in revisions(stack).values())


def test_a_backup_restored_under_running_processes(stack):
    serve_apart(stack)
    with stack.traffic:
        for _ in range(ROUNDS):
            stack.progress()
            with closing(Backup(stack.url)) as backup:
                publish_more(stack)
                backup.restore()
    check_after_losses(stack)


# These need programs that only `make soak` asks for, and a skip would fail in CI.
if SOAK:

    @pytest.mark.parametrize("is_quiet", [False, True], ids=["under load", "on a quiet topic"])
    def test_a_standby_that_lagged_is_promoted(stack_on, kafka, running, is_quiet):
        with running(PostgresServer()) as primary:
            name = make_url(primary.create_database()).database
            with running(PostgresServer(standby_of=primary)) as standby:
                stack = stack_on(
                    kafka, f"postgresql://postgres@127.0.0.1:{standby.port},127.0.0.1:{primary.port}/{name}"
                )
                serve_apart(stack)

                def fail_over():
                    primary.stop(crash=True)
                    standby.start()
                    with standby.connect() as connection:
                        assert connection.execute("SELECT pg_promote()").fetchone() == (True,)

                with stack.traffic:
                    stack.progress()
                    publish_more(stack)
                    standby.stop()
                    publish_more(stack)
                    if not is_quiet:
                        fail_over()
                        stack.progress()
                if is_quiet:
                    stack.catch_up()
                    fail_over()
                check_after_losses(stack)

    def test_behind_pgbouncer_in_transaction_mode(stack_on, kafka, postgres_url, running):
        with running(Pooler(postgres_url)) as pooler:
            stack = stack_on(kafka, pooler.url)
            serve_apart(stack)
            with stack.traffic:
                for _ in range(ROUNDS):
                    stack.progress()
                    publish_more(stack)
                    pooler.process.kill()
                    pooler.start()
            with stack.database.read() as snapshot:
                assert snapshot.exec_driver_sql("SHOW idle_in_transaction_session_timeout").scalar() == "30s"
            stack.check()
            assert all(own == sorted(own) for own in revisions(stack).values())
            assert not any("gone back in time" in service.log for service in stack.services)
