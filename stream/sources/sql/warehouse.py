"""Running the user's query on the user's database. No error from here holds a password."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

from sqlalchemy import URL, Connection, NullPool, bindparam, column, create_engine, exc, false, make_url, select, text
from sqlalchemy.types import NullType, UserDefinedType

from storage.database.urls import parse_url
from storage.errors import StorageError, Unavailable
from stream.events.values import shown
from stream.sources.files.layout import find_columns
from stream.sources.files.options import FileError, listed

CHUNK_ROWS = 20_000
_SECRET = re.compile(r"(?i)pass|pwd|secret|token|key|credential|odbc_connect")
_POSTGRES = {"connect_timeout": "10", "keepalives_idle": "10", "tcp_user_timeout": "30000", "client_encoding": "utf8"}


@dataclass(frozen=True)
class Query:
    url: URL = field(repr=False)
    sql: str
    cursor: str

    @property
    def place(self) -> str:
        """The database, without who reads it or how."""
        url = self.url
        return f"{url.get_backend_name()}://{url.host or ''}{f':{url.port}' * bool(url.port)}/{url.database or ''}"


class _AsGiven(UserDefinedType[Any]):
    """The driver gets back the very value that it gave."""

    cache_ok = True


def source_url(given: str) -> URL:
    """Any that SQLAlchemy knows, or the path of a SQLite file."""
    if not re.match(r"(?!postgres|sqlite)[\w+]+://", given):
        try:
            url = parse_url(given)
        except StorageError as error:
            raise FileError(f"--from: {error}") from None
        path = Path((url.database or "").removeprefix("file:")).resolve()
        return URL.create("sqlite", database=str(path)) if url.drivername == "sqlite" else url
    try:
        url = make_url(given)
    except (exc.ArgumentError, ValueError):
        raise FileError("--from: the URL cannot be read; write DIALECT://USER:PASSWORD@HOST/NAME") from None
    if re.search(r"@|(?i:password|pwd)\s*=", f"{url.host} {url.database}"):
        raise FileError("--from: the URL has a password out of place; write an @ in it as %40")
    return url


@contextmanager
def rows_since(query: Query, floor: Any) -> Iterator[tuple[list[str], int, Iterator[Sequence[Sequence[Any]]]]]:
    """The columns, the cursor's place among them, and the rows from `floor` on, in the cursor's order.

    Those whose cursor is null come too, since they would otherwise be lost unseen.
    """
    # A colon would be taken for a parameter, and a comment on the last line would hide the closing bracket.
    own = text(query.sql.strip().rstrip(";").replace(":", r"\:") + "\n").columns().subquery("source")
    every = select(text("*")).select_from(own)
    with _connected(query) as connection:
        header = list(connection.execute(every.where(false())).keys())
        if len(found := find_columns(header, query.cursor)) != 1:
            raise FileError(
                f"the query needs one column {shown(query.cursor)} for --cursor; it has {listed(header, 30)}"
            )
        cursor, start = column(header[found[0]], NullType()), bindparam("floor", floor, _AsGiven())
        since = every if floor is None else every.where((cursor >= start) | cursor.is_(None))
        rows = connection.execution_options(stream_results=True).execute(since.order_by(cursor))
        yield header, found[0], rows.partitions(CHUNK_ROWS)


@contextmanager
def _connected(query: Query) -> Iterator[Connection]:
    url, options = query.url, {}
    if url.drivername == "sqlite":
        url = url.set(database=Path(url.database or "").as_uri(), query={"mode": "ro", "uri": "true"})
    elif url.get_backend_name() == "postgresql":
        url, options = url.set(query=_POSTGRES | dict(url.query)), {"postgresql_readonly": True}
    try:
        engine = create_engine(url, poolclass=NullPool, execution_options=options)
    except (ImportError, exc.NoSuchModuleError) as error:
        problem = f"no driver for {url.drivername} is installed ({_without_secrets(error, url)})"
        raise FileError(f"{problem}; install its SQLAlchemy dialect and driver with pip, beside betawatch") from None
    try:
        with engine.connect() as connection:  # its transaction is never committed
            yield connection
    except (exc.SQLAlchemyError, TypeError, UnicodeError) as error:
        is_away = isinstance(error, exc.OperationalError | exc.InterfaceError)
        problem = f"cannot read {query.place}: {_without_secrets(getattr(error, 'orig', error), url)}"
        raise (Unavailable if is_away else FileError)(f"{problem}; the cursor has not moved") from None


def _without_secrets(error: object, url: URL) -> str:
    named = (value for name, values in url.normalized_query.items() if _SECRET.search(name) for value in values)
    message = str(error)
    for secret in sorted(filter(None, [url.password, *named]), key=len, reverse=True):
        for spelt in (secret, quote(secret, safe=""), quote_plus(secret)):
            message = message.replace(spelt, "***")
    return message.strip().partition("\n")[0]
