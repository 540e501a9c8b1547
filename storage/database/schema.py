"""Which format a database has, and bringing it up to date."""

import secrets
import sqlite3
import time
from pathlib import Path

from sqlalchemy import Connection, func, insert, inspect, select, text

from storage.database.tables import commits, meta, metadata
from storage.errors import StorageError, Unfinished

MIGRATIONS = Path(__file__).parents[1] / "migrations"
# Read from the file names, so that opening a current database does not pay for importing Alembic.
REVISIONS = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
_MIGRATION_LOCK = 0x62657461_00000001


def is_current(connection: Connection) -> bool:
    """Whether the database needs no migration. Refuses one that this release does not know."""
    if not inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.execute(text("SELECT version_num FROM alembic_version")).scalar()
    if revision is not None and revision not in REVISIONS:
        raise StorageError(
            f"the database has format {revision}, but this release knows formats up to {REVISIONS[-1]}: "
            "a newer betawatch (or another program) wrote it. Upgrade betawatch; the database is unchanged"
        )
    return revision == REVISIONS[-1]


def migrate(connection: Connection) -> bool:
    """Run the missing migrations inside the caller's transaction, or a piece of them. Says whether all are done."""
    from alembic import command
    from alembic.config import Config

    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
        encoding = connection.execute(text("SHOW server_encoding")).scalar_one()
        if encoding not in {"UTF8", "SQL_ASCII"}:
            raise StorageError(f"the database's encoding is {encoding}; create it with ENCODING 'UTF8'")
    if is_current(connection):
        return True
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except Unfinished:
        return False
    return True


def create_scratch(connection: Connection) -> None:
    """Today's tables with no views and no format, which is much quicker than the migrations."""
    metadata.create_all(connection, checkfirst=False)
    connection.execute(insert(meta).values(name="id", value=secrets.token_hex(8)))
    connection.execute(insert(commits).values(token=0, made=time.time()))


def use_wal(connection: sqlite3.Connection) -> None:
    """Switch a SQLite file to its write-ahead log. When two processes do so at once, SQLite does not wait."""
    for attempts_left in reversed(range(50)):
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or not attempts_left:
                raise
            time.sleep(0.02)
