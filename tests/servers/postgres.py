"""A real PostgreSQL."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
from sqlalchemy import make_url

from tests.servers.container import Container, docker_answers
from tests.servers.process import Process, Unavailable, free_port

IMAGE = "postgres:17"


class Postgres:
    """A running server, reached by the URL of a user who may create databases."""

    def __init__(self, url):
        self.url = url

    def connect(self, url=None):
        plain = make_url(url or self.url).set(drivername="postgresql").render_as_string(hide_password=False)
        return psycopg.connect(plain, autocommit=True, connect_timeout=5)

    def answers(self):
        try:
            self.connect().close()
        except psycopg.OperationalError:
            return False
        return True

    def create_database(self, like=None):
        """The postgresql+psycopg:// URL of a new database, which is empty unless it is a copy of another."""
        name = f"test_{uuid.uuid4().hex}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name}" + (f" TEMPLATE {make_url(like).database}" if like else ""))
        url = make_url(self.url).set(drivername="postgresql+psycopg", database=name)
        return url.render_as_string(hide_password=False)

    def drop_database(self, url):
        with self.connect() as connection:
            connection.execute(f"DROP DATABASE IF EXISTS {make_url(url).database} WITH (FORCE)")


class PostgresServer(Postgres):
    """A server of our own. `durable=False` turns fsync off: commits then survive a crash of it, not of the machine."""

    def __init__(self, *, durable=True, settings=None, standby_of=None):
        self.port, self._primary = free_port(), standby_of
        super().__init__(f"postgresql+psycopg://postgres@127.0.0.1:{self.port}/postgres")
        settings = {"port": self.port, "fsync": "on" if durable else "off", "max_connections": 200, **(settings or {})}
        self._flags = [f"--{name}={value}" for name, value in settings.items()]
        self._folder = self._container = self.process = None

    def start(self):
        if self._primary or not docker_answers():
            self._start_process()
        elif self._container:
            self._container.start()
        else:
            trust = {"POSTGRES_HOST_AUTH_METHOD": "trust"}
            self._container = Container(IMAGE, ["postgres", *self._flags], [self.port], env=trust)
        (self._container or self.process).wait_until(self.answers)

    def _start_process(self):
        programs, user = _programs(), unprivileged()
        if self._folder is None:
            self._folder = Path(tempfile.mkdtemp(prefix="betawatch-postgres-"))
            if user:
                os.chown(self._folder, user["user"], user["group"])
            initdb = [programs / "initdb", "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale"]
            copy = [programs / "pg_basebackup", "-D", "data", "-U", "postgres", "-h", "127.0.0.1", "-R", "-c", "fast"]
            make = [*copy, "-p", str(self._primary.port)] if self._primary else initdb
            subprocess.run([*make, "--no-sync"], cwd=self._folder, check=True, stdout=subprocess.DEVNULL, **user)
        loopback = ["--listen_addresses=127.0.0.1", "--unix_socket_directories="]
        command = [programs / "postgres", "-D", "data", *loopback, *self._flags]
        self.process = Process(command, self._folder / "log", cwd=self._folder, **user)

    def stop(self, *, crash=False):
        """Stop, keeping the data. After `crash=True` the next start recovers from the write-ahead log."""
        if self._container:
            self._container.kill() if crash else self._container.stop()
        elif self.process:
            self.process.stop(using=signal.SIGQUIT if crash else signal.SIGINT)

    def close(self):
        """Stop and delete the data."""
        self._container.remove() if self._container else self.stop(crash=True)
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()


def _programs():
    if initdb := shutil.which("initdb"):
        return Path(initdb).resolve().parent
    # Debian keeps the server's programs off the PATH.
    if found := list(Path("/usr/lib/postgresql").glob("*/bin/initdb")):
        return max(found, key=lambda path: float(path.parts[-3])).parent
    raise Unavailable("PostgreSQL is needed: start Docker, or install the server (apt-get install postgresql)")


def unprivileged():
    """Arguments for subprocess: PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    nobody = pwd.getpwnam("nobody")
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
