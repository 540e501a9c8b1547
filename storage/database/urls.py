"""Reading a database's address. No error from here repeats any of it, since it may hold a password."""

import re

from sqlalchemy import URL, exc, make_url

from storage.errors import StorageError

# libpq's form, scheme://USER@HOST:PORT,HOST:PORT/NAME, which SQLAlchemy cannot read.
_HOSTS = re.compile(r"(?P<before>postgres[^:]*://(?:[^?]*@)?)(?P<hosts>[^/?@]*,[^/?@]*)(?P<after>(?:[/?].*)?)")
_STRAY_SECRET = re.compile(r"(password|passwd|pwd)\s*[=:]", re.IGNORECASE)


def parse_url(text: str) -> URL:
    # A mistyped URL must not be taken for a file's name, which errors would show with its password.
    is_path = not re.search(r"^\w\w+:|://|:.*@", text) and not _STRAY_SECRET.search(text)
    try:
        url = URL.create("sqlite", database=text) if is_path else _with_hosts(text)
    except (exc.ArgumentError, ValueError):
        raise StorageError(
            "the database URL cannot be read; write postgresql://USER@HOST/NAME or a file's path"
        ) from None
    options = {key: values for key, values in url.normalized_query.items() if key not in {"password", "sslpassword"}}
    public = [url.username, url.host, url.database, *options, *(value for own in options.values() for value in own)]
    if any(_STRAY_SECRET.search(part or "") for part in public):
        raise StorageError("the database URL has a password out of place; write USER:PASSWORD@HOST or ?password=")
    if url.get_backend_name() in {"postgres", "postgresql"}:
        if "@" in (url.host or "") or re.search(r"@.*/|:.*@", url.database or ""):
            raise StorageError("the database URL has an @ out of place; write the one in a password as %40")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise StorageError(f"{url.get_backend_name()} databases are not supported; use SQLite or PostgreSQL")
    if url.database in {None, "", ":memory:"}:
        raise StorageError("SQLite needs a file, such as sqlite:///betawatch.db")
    return url.set(drivername="sqlite")


def hosts_of(url: URL) -> list[str]:
    """Those that stand in the query, where several must."""
    return [host for given in url.normalized_query.get("host", ()) for host in given.split(",")]


def shown_url(url: URL) -> str:
    """Without the password and the query, which may hold one too.

    >>> shown_url(parse_url("postgresql://me:secret@one:6432,[::1]/counts?sslpassword=secret"))
    'postgresql+psycopg://me:***@one,::1/counts'
    """
    user, _, name = url.set(query={}).render_as_string(hide_password=True).rpartition("/")
    return f"{user}{'' if url.host else ','.join(hosts_of(url))}/{name}"


def _with_hosts(text: str) -> URL:
    if not (several := _HOSTS.fullmatch(text)):
        return make_url(text)
    places = [make_url(f"postgresql://{place}") for place in several["hosts"].split(",")]
    hosts, ports = (place.host or "" for place in places), (str(place.port or "") for place in places)
    url = make_url(several["before"] + several["after"])
    return url.update_query_dict({"host": ",".join(hosts), "port": ",".join(ports)})
