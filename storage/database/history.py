"""Noticing that the database has gone back in time, as it does in a restore or an asynchronous failover.

Each write leaves a random mark as its last step, in the order of the commits, and a database can only lose its latest
commits. So while the newest marks that a process has seen are still there, so is everything else that it has seen.
Every transaction looks for them first. If one is missing, a new era begins.

Whatever is carried from one transaction to another (a number, a version, a lease) goes with the era in which it was
read. The later transaction either confirms that era, or forgets and reads again.
"""

import json
import logging
import secrets
import threading
import time
from collections.abc import Collection
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, func, select, text

from storage.database.tables import commits, meta
from storage.errors import Fenced, Unavailable

log = logging.getLogger(__name__)

_KEPT = 20_000  # marks. A process that has slept through more forgets what it knew, and announces nothing.
_ORDER_LOCK = 0x62657461_00000003
_WENT_BACK = "went_back"
_NOTE = text(
    "INSERT INTO meta (name, value) VALUES (:name, :value) ON CONFLICT (name) DO UPDATE SET value = excluded.value"
)


class Mark(NamedTuple):
    number: int
    token: int
    made: float


class Loss(NamedTuple):
    """What was committed after `since` and up to at least `until` is gone."""

    since: float | None  # None where the database holds nothing from before
    until: float
    noticed: float

    def __str__(self) -> str:
        since = "" if self.since is None else f" after {_shown(self.since)}"
        return f"what it took{since} up to at least {_shown(self.until)} is lost"


class Era:
    """A stretch in which one process has seen the database lose nothing."""

    def __init__(self, *marks: Mark) -> None:
        self.marks = set(marks)

    def confirm(self, transaction: Connection) -> None:
        if era_of(transaction) is not self:
            raise Fenced("the database has gone back in time since this work began, so it was dropped")


def era_of(transaction: Connection) -> Era:
    era: Era = transaction.info["era"]
    return era


def last_loss(snapshot: Connection) -> Loss | None:
    """The latest that any process has noticed."""
    noted = snapshot.execute(select(meta.c.value).where(meta.c.name == _WENT_BACK)).scalar()
    return Loss(*json.loads(noted)) if noted else None


class History:
    """What one process has seen of one database. Threads share it."""

    def __init__(self) -> None:
        self._era = Era()
        self._unannounced: Loss | None = None
        self._lock = threading.Lock()

    def seen(self) -> tuple[Era, frozenset[Mark]]:
        """Ask before a transaction begins, so that its snapshot is newer than these marks."""
        with self._lock:
            return self._era, frozenset(self._era.marks)

    def check(self, transaction: Connection, era: Era, seen: frozenset[Mark]) -> None:
        """Give a transaction its era."""
        found = _read_marks(transaction, seen)
        if not found:
            raise Unavailable("the database's table of commits is empty: is a restore under way?")
        missing, newest = seen - found, max(found)
        lost = [mark.made for mark in missing if mark.number > newest.number - _KEPT]
        loss = _loss(transaction, max(lost)) if lost else None
        with self._lock:
            if not missing:
                era.marks = (era.marks - seen) | {newest}
            elif era is self._era:
                era = self._era = Era(newest)
                if loss:
                    self._unannounced = loss
                    log.warning("the database has gone back in time, as in a restore or a failover: %s", loss)
            else:
                era = Era()  # another thread has begun the next, and this snapshot may be older than that
        transaction.info["era"] = era

    def mark(self, transaction: Connection) -> tuple[Mark, Loss | None]:
        """The last step of a write. It takes a lock that all writers want."""
        loss, token, now = self._unannounced, secrets.randbits(63), time.time()
        if transaction.dialect.name == "postgresql":
            # The number is drawn only once the lock is held, so numbers are in the order of the commits.
            source = f"SELECT {token}, {now!r} FROM pg_advisory_xact_lock({_ORDER_LOCK})"
        else:
            source = f"VALUES ({token}, {now!r})"
        added = f"INSERT INTO commits (token, made) {source} RETURNING number, token, made"
        mark = Mark(*transaction.exec_driver_sql(added).one())
        if loss:
            transaction.execute(_NOTE, {"name": _WENT_BACK, "value": json.dumps(loss)})
        if mark.number % 1000 == 0:
            transaction.execute(delete(commits).where(commits.c.number <= mark.number - _KEPT))
        return mark, loss

    def committed(self, era: Era, mark: Mark, announced: Loss | None) -> None:
        with self._lock:
            era.marks.add(mark)
            if announced is self._unannounced:
                self._unannounced = None


def _read_marks(transaction: Connection, seen: Collection[Mark]) -> set[Mark]:
    """The newest, and those that have the numbers of these."""
    numbers = "".join(f", {mark.number}" for mark in seen)
    query = f"SELECT number, token, made FROM commits WHERE number IN ((SELECT max(number) FROM commits){numbers})"
    return {Mark(*row) for row in transaction.exec_driver_sql(query)}


def _loss(transaction: Connection, until: float) -> Loss:
    since = transaction.execute(select(func.max(commits.c.made)).where(commits.c.made <= until)).scalar()
    return Loss(since, until, time.time())


def _shown(moment: float) -> str:
    return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
