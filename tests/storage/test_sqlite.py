"""What differs between builds of SQLite."""

import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import select

from storage.database import Database, among
from storage.database.tables import partitions
from storage.errors import StorageError
from storage.ingestion.positions import Lag, write_lag


def test_a_sqlite_without_returning_is_refused_by_version_before_a_file_is_made(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(StorageError, match=r"SQLite 3\.34\.1.*3\.35"), closing(Database(str(tmp_path / "a.db"))) as old:
        old.upgrade()
    assert list(tmp_path.iterdir()) == []


def test_a_list_of_numbers_may_be_longer_than_a_statement_has_variables(database):
    with database.write() as transaction:
        write_lag(transaction, [Lag("t", number, 0, 0, 0) for number in (5, 69_999, 70_000)])
        if database.path:
            transaction.connection.driver_connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)
        query = select(partitions.c.partition).where(among(partitions.c.partition, "numbers"))
        assert sorted(transaction.execute(query, {"numbers": list(range(70_000))}).scalars()) == [5, 69_999]
