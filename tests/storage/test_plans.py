"""PostgreSQL plans from statistics, which know nothing of an experiment that is newer than they are."""

from contextlib import closing

import pytest

from storage.database import Database
from tests.rig import Rig

_FETCHED = "SELECT relname, seq_tup_read + idx_tup_fetch FROM pg_stat_xact_user_tables"


def answers(experiment, model, numbers):
    common = {"experiment": experiment, "model": model, "correct": True}
    return [{**common, "example_id": n, "unit_id": n, "segments": {"k": f"v{n % 50}"}} for n in numbers]


@pytest.mark.parametrize("earlier", [1, 100], ids=["one large experiment", "many small ones"])
def test_a_commit_reads_only_its_own_examples_of_a_new_experiment(postgres, postgres_url, earlier):
    with closing(Database(postgres_url)) as database, postgres.connect(postgres_url) as other:
        rig, fetched = Rig(database), []
        rig.send(*(one for n in range(earlier) for one in answers(f"old{n}", "a", range(600 // earlier))))
        for table in ("example_states", "unit_states"):
            other.execute(f"ALTER TABLE {table} SET (autovacuum_enabled = false)")
        other.execute("ANALYZE")
        rig.send(*answers("new", "a", range(3000)))

        def note(transaction, *_):
            fetched.append({table: rows for table, rows in transaction.exec_driver_sql(_FETCHED)})

        rig.send(*answers("new", "b", range(2990, 3010)), before=note, after=note)
        assert rig.counts("new") == {"a": (3000, 0, 0), "b": (20, 0, 0)}
    before, after = fetched
    for table in ("example_states", "unit_states"):
        assert 10 <= after[table] - before[table] <= 100, table
