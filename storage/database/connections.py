"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    ColumnElement,
    Engine,
    Integer,
    Table,
    bindparam,
    create_engine,
    event,
    exc,
    select,
)
from sqlalchemy import Connection as Connection
from sqlalchemy.dialects import postgresql, sqlite

from storage.database import schema
from storage.database.history import History, era_of
from storage.database.tables import meta
from storage.database.urls import hosts_of, parse_url, shown_url
from storage.errors import Conflict, Full, Refused, StorageError, Unavailable

_DEADLOCK_OR_RACE = {"40P01", "40001"}
_DISK_FAULTS = "53100", "58030", "SQLITE_FULL", "SQLITE_IOERR"
_FULL_SECONDS = 30.0
_LOCK_TIMEOUT, _NO_TABLE = "55P03", "42P01"
# A process frozen inside a transaction must not hold its locks for ever. A pooler keeps no session's settings.
_POSTGRES_SETTINGS = (
    "SET LOCAL idle_in_transaction_session_timeout = '30s'; SET LOCAL lock_timeout = '35s'; SET LOCAL jit = off"
)
# No timeout of PostgreSQL's before version 17 ends a client that froze half-way through sending its statements.
_END_FROZEN_WRITERS = """
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user AND starts_with(application_name, 'betawatch')
        AND backend_xid IS NOT NULL AND wait_event_type = 'Client' AND state_change < now() - interval '30 seconds'
"""


class Database:
    """A betawatch database. It connects, and brings the schema up to date, on first use."""

    def __init__(self, url: str, *, durable: bool = True) -> None:
        self._url = parse_url(url)
        is_sqlite = self._url.get_backend_name() == "sqlite"
        self.path = Path(str(self._url.database)) if is_sqlite else None
        self._engine = _sqlite_engine(self._url, durable) if is_sqlite else _postgres_engine(self._url)
        self._reader = self._engine if is_sqlite else self._engine.execution_options(isolation_level="REPEATABLE READ")
        # SQLite's waiting writers poll, so a busy thread would starve the others without this queue.
        self._turn: AbstractContextManager[Any] = threading.Lock() if is_sqlite else nullcontext()
        self._upgrading = threading.Lock()
        self._ready = False
        self._history = History()
        self.write_problem: str | None = None  # why a write of this process failed, until one shows that it is over
        self._full_until = 0.0  # on the monotonic clock; until then, a write that succeeds may merely have been small

    @classmethod
    def scratch(cls, path: Path) -> "Database":
        """A new one that is never opened again."""
        database = cls(str(path), durable=False)
        with database._transaction(database._engine, "BEGIN IMMEDIATE") as connection:
            schema.create_scratch(connection)
        database._ready = True
        return database

    def __str__(self) -> str:
        return str(self.path or shown_url(self._url))

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent snapshot, which blocks no writer."""
        self.upgrade()
        seen = self._history.seen()
        with self._transaction(self._reader, "BEGIN") as connection:
            self._history.check(connection, *seen)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """One transaction, committed when the block ends without an error."""
        self.upgrade()
        with self._turn, self._noting_failure():
            seen = self._history.seen()
            with self._transaction(self._engine, "BEGIN IMMEDIATE") as connection:
                self._history.check(connection, *seen)
                era = era_of(connection)
                yield connection
                marked = self._history.mark(connection)
            self._history.committed(era, *marked)

    def confirm_room(self) -> None:
        """Say that a write of the usual size has gone through."""
        self.write_problem, self._full_until = None, 0.0

    def upgrade(self) -> None:
        """Run the migrations that this database lacks. Safe when several processes do so at once."""
        if self._ready:
            return
        with self._upgrading:
            with self._transaction(self._reader, "BEGIN") as connection:
                current = schema.is_current(connection)
            while not current:
                with self._transaction(self._engine, "BEGIN IMMEDIATE") as connection:
                    current = schema.migrate(connection)
            self._ready = True

    def identity(self) -> str:
        """A random id, made with the database."""
        with self.read() as snapshot:
            return str(snapshot.execute(select(meta.c.value).where(meta.c.name == "id")).scalar_one())

    @contextmanager
    def _noting_failure(self) -> Iterator[None]:
        try:
            yield
        except (Conflict, Refused):
            raise
        except StorageError as error:
            self.write_problem = str(error)
            if isinstance(error, Full):
                self._full_until = time.monotonic() + _FULL_SECONDS
            raise
        if time.monotonic() >= self._full_until:
            self.write_problem = None

    @contextmanager
    def _transaction(self, engine: Engine, sqlite_begin: str) -> Iterator[Connection]:
        try:
            with engine.begin() as connection:
                # Python's driver for SQLite emits no BEGIN before SELECT or DDL.
                connection.exec_driver_sql(sqlite_begin if self.path else _POSTGRES_SETTINGS)
                connection.info["memo"] = memo = dict[object, Any]()  # for what readers work out from one snapshot
                yield connection
                memo.clear()
        except exc.TimeoutError:
            raise Unavailable(f"database {self}: every connection is busy") from None
        except exc.DBAPIError as error:
            if getattr(error.orig, "sqlstate", None) == _LOCK_TIMEOUT:
                with suppress(exc.SQLAlchemyError), self._engine.begin() as connection:
                    connection.exec_driver_sql(_END_FROZEN_WRITERS)
            raise self._translate(error) from None

    def _translate(self, error: exc.DBAPIError) -> StorageError:
        cause = str(error.orig).strip().partition("\n")[0]
        if getattr(error.orig, "sqlstate", None) in _DEADLOCK_OR_RACE:
            return Conflict(f"database {self}: {cause}")
        if getattr(error.orig, "sqlstate", None) == _NO_TABLE or cause.startswith("no such table"):
            # To migrate here could collide with a restore that is half done.
            return Unavailable(f"database {self}: {cause}; if it was restored from an older release's backup, restart")
        if (getattr(error.orig, "sqlstate", None) or getattr(error.orig, "sqlite_errorname", "")).startswith(
            _DISK_FAULTS
        ):
            return Full(f"database {self}: {cause}")
        if isinstance(error, exc.IntegrityError | exc.DataError):
            return Refused(cause)
        if error.connection_invalidated or isinstance(
            error, exc.OperationalError | exc.InterfaceError | exc.InternalError
        ):
            return Unavailable(f"database {self}: {cause}")
        return StorageError(f"database {self}: {cause}")


def among(column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """`column IN` a list that is given when the statement runs.

    Building a statement costs several times more than running it, so those that run often are built once.
    Numbers are written into the statement, which can have only 32,766 variables in SQLite and 65,535 in PostgreSQL.
    """
    return column.in_(bindparam(parameter, expanding=True, literal_execute=isinstance(column.type, Integer)))


def is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"


def upsert(connection: Connection, table: Table) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that takes an ON CONFLICT clause."""
    return postgresql.insert(table) if is_postgres(connection) else sqlite.insert(table)


def _sqlite_engine(url: URL, durable: bool) -> Engine:
    if sqlite3.sqlite_version_info < (3, 35):  # which brought RETURNING
        found = ".".join(map(str, sqlite3.sqlite_version_info))
        raise StorageError(f"this Python has SQLite {found}, and 3.35 or later is needed; use another, or PostgreSQL")
    options = {"isolation_level": None, "timeout": 10, "check_same_thread": False}
    engine = create_engine(url, connect_args=options, hide_parameters=True, pool_size=5, max_overflow=45)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        schema.use_wal(connection)
        connection.execute(f"PRAGMA synchronous = {'FULL' if durable else 'OFF'}")
        connection.execute("PRAGMA cache_size = -32768")
        # Random keys dirty the same index pages again and again; a longer log copies each of them back less often.
        connection.execute("PRAGMA wal_autocheckpoint = 32768")

    return engine


def _postgres_engine(url: URL) -> Engine:
    defaults = {"connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 30_000, "client_encoding": "utf8"}
    if len(hosts_of(url)) > 1:
        defaults["target_session_attrs"] = "read-write"
    options: dict[str, Any] = {key: value for key, value in defaults.items() if key not in url.query}
    # A prepared plan made while a table was empty scans it for ever after.
    options["prepare_threshold"] = None
    options["fallback_application_name"] = "betawatch"
    return create_engine(url, connect_args=options, hide_parameters=True, pool_pre_ping=True, pool_timeout=10)
