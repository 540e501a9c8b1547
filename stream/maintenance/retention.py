"""Expiring example states, fine buckets and rejects, and deleting experiments. No count of a result changes."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from storage import expiry
from storage.aggregates.buckets import MINUTE
from storage.database import Connection, Database
from storage.deltas import Deltas, add_deltas, touch_experiments
from storage.errors import Conflict
from storage.experiments import names
from storage.schemes import recount_cursors
from stream.catalog import load_catalogs
from stream.kept import forget_expired
from stream.states import STATE_KINDS, StateKind
from stream.tally import spread

Progress = Iterator[tuple[str, int]]  # after each transaction: what was removed, and how many


def prune(database: Database, now: float, *, examples: float, minutes: float, hours: float, rejects: float) -> Progress:
    """Remove what is older than the given ages, in seconds. The caller may stop at any step."""
    yield from purge(database)
    for kind in STATE_KINDS:
        yield from repeat(database, kind.table.name, _Expiry(kind, now - examples))
    with database.read() as snapshot:
        experiments = names.all_experiments(snapshot)
    for experiment in experiments:
        for fine in expiry.FINE_BUCKETS:
            cutoff = now - (minutes if fine.resolution == MINUTE else hours)
            if experiment.created <= cutoff:
                with suppress(Conflict):  # it has just been deleted
                    yield from _expire_buckets(database, experiment.id, fine, cutoff)
    yield from repeat(database, "rejects", partial(expiry.drop_rejects, cutoff=now - rejects, now=now))
    yield from repeat(database, "notices", partial(expiry.drop_notices, cutoff=now - rejects))
    yield from repeat(database, "bookkeeping", partial(expiry.drop_bookkeeping, now=now))


def purge(database: Database) -> Progress:
    """Remove the rows of deleted experiments."""
    return repeat(database, "deleted", expiry.purge_deleted)


class _Expiry:
    """Moves what expired examples or units contribute from the rows that states explain to those that they do not."""

    def __init__(self, kind: StateKind, cutoff: float) -> None:
        self._kind, self._cutoff, self._created_from = kind, cutoff, float("-inf")

    def __call__(self, transaction: Connection) -> int:
        expired = expiry.take_expired(transaction, self._kind.table, self._cutoff, self._created_from)
        if not expired:
            return 0
        states: dict[int, dict[bytes, bytes]] = defaultdict(dict)
        for one in expired:
            states[one.experiment][one.key] = one.state
        editions = touch_experiments(transaction, dict.fromkeys(states), None)
        if editions.keys() & recount_cursors(transaction).keys():
            raise Conflict("a recount began while examples were expiring")
        # Moving is no write by an event, so it must not make the buckets any younger than their examples.
        deltas, written = Deltas(), max(one.updated for one in expired)
        for experiment, catalog in load_catalogs(transaction, states).items():
            for tally in self._kind.contributions(states[experiment].values(), catalog.definitions):
                spread({part: -amount for part, amount in tally.items()}, experiment, deltas, stateful=True)
                spread(tally, experiment, deltas, stateful=False)
                add_deltas(transaction, deltas, written)
        forget_expired(transaction, states)
        self._created_from = max(one.created for one in expired)
        return len(expired)


def _expire_buckets(database: Database, experiment: int, fine: expiry.FineBuckets, cutoff: float) -> Progress:
    while True:
        with database.read() as snapshot:
            runs = list(expiry.expired_buckets(snapshot, experiment, fine, cutoff))
        if not runs:
            return
        for run in runs:
            yield (
                "buckets",
                _step(database, partial(expiry.drop_buckets, experiment=experiment, fine=fine, cutoff=cutoff, run=run)),
            )


def repeat(database: Database, what: str, piece: Callable[[Connection], int]) -> Progress:
    """Do a piece of work in one transaction after another, until it finds nothing to do."""
    while True:
        try:
            removed = _step(database, piece)
        except Conflict:
            continue
        if not removed:
            return
        yield what, removed


def _step(database: Database, piece: Callable[[Connection], int]) -> int:
    with database.write() as transaction:
        started = time.monotonic()
        removed = piece(transaction)
    if removed:
        # Rest as long as the locks were held. A SQLite writer in another process gets in only by polling.
        time.sleep(time.monotonic() - started)
    return removed
