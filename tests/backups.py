"""Backing a database up, and restoring it under whoever is using it."""

import sqlite3
import uuid
from contextlib import closing

from sqlalchemy import make_url

from tests.servers import Postgres


class Backup:
    """Close it, to remove the copy."""

    def __init__(self, url):
        self._url = make_url(url)
        if self._url.get_backend_name() == "sqlite":
            self._copy = sqlite3.connect(":memory:")
            with closing(sqlite3.connect(self._url.database, timeout=60)) as original:
                original.backup(self._copy)
        else:
            self._copy, self._server = f"copy_{uuid.uuid4().hex}", Postgres(self._url.set(database="postgres"))
            self._clone(self._url.database, self._copy)

    def restore(self):
        if isinstance(self._copy, str):
            self._server.drop_database(self._url)
            self._clone(self._copy, self._url.database)
        else:
            with closing(sqlite3.connect(self._url.database, timeout=60)) as original:
                self._copy.backup(original)

    def close(self):
        if isinstance(self._copy, str):
            self._server.drop_database(self._url.set(database=self._copy))
        else:
            self._copy.close()

    def _clone(self, source, name):
        with self._server.connect() as connection:
            connection.execute(f"ALTER DATABASE {source} ALLOW_CONNECTIONS false")  # the processes reconnect at once
            connection.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s", [source]
            )
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {source}")
            connection.execute(f"ALTER DATABASE {source} ALLOW_CONNECTIONS true")
