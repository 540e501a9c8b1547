"""Expiring example states, fine buckets and rejects, and deleting experiments. No count of a result changes."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from storage import expiry
from storage.aggregates.buckets import HOUR, MINUTE
from storage.database import Connection, Database
from storage.errors import Conflict
from storage.examples.states import EXAMPLES, UNITS, StateTable, take_expired
from storage.experiments import names
from storage.experiments.definitions import recount_cursors
from storage.experiments.locks import touch_experiments
from stream.aggregation.changes import write_deltas
from stream.aggregation.definitions import read_definitions
from stream.aggregation.deltas import Deltas, add_states
from stream.aggregation.samples import forget_expired

Progress = Iterator[tuple[str, int]]  # after each transaction: what was removed, and how many


def prune(database: Database, now: float, *, examples: float, minutes: float, hours: float, rejects: float) -> Progress:
    """Remove what is older than the given ages, in seconds. The caller may stop at any step."""
    yield from purge(database)
    for what, table in (("examples", EXAMPLES), ("units", UNITS)):
        yield from repeat(database, what, _Expiry(table, now - examples))
    with database.read() as snapshot:
        experiments = names.all_experiments(snapshot)
    for experiment in experiments:
        for resolution, cutoff in ((MINUTE, now - minutes), (HOUR, now - hours)):
            if experiment.created <= cutoff:
                with suppress(Conflict):  # it has just been deleted
                    yield from _expire_buckets(database, experiment.id, resolution, cutoff)
    yield from repeat(database, "rejects", partial(expiry.drop_rejects, cutoff=now - rejects, now=now))
    yield from repeat(database, "notices", partial(expiry.drop_notices, cutoff=now - rejects))
    yield from repeat(database, "bookkeeping", partial(expiry.drop_bookkeeping, now=now))


def purge(database: Database) -> Progress:
    """Remove the rows of deleted experiments."""
    return repeat(database, "deleted", expiry.purge_deleted)


class _Expiry:
    """Moves what expired examples or units contribute from the rows that states explain to those that they do not."""

    def __init__(self, table: StateTable, cutoff: float) -> None:
        self._table, self._cutoff = table, cutoff
        self._created_from: int | None = None

    def __call__(self, transaction: Connection) -> int:
        expired = take_expired(transaction, self._table, self._cutoff, self._created_from)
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
        definitions = read_definitions(transaction, states)
        for experiment, own in states.items():
            for _ in add_states(
                deltas, experiment, self._table, own, definitions[experiment], [(-1, True), (1, False)]
            ):
                if deltas.is_full():
                    write_deltas(transaction, deltas, definitions, written)
        write_deltas(transaction, deltas, definitions, written)
        forget_expired(transaction, states)
        self._created_from = max(one.created for one in expired)
        return len(expired)


def _expire_buckets(database: Database, experiment: int, resolution: int, cutoff: float) -> Progress:
    while True:
        with database.read() as snapshot:
            runs = expiry.expired_buckets(snapshot, experiment, resolution, cutoff)
        if not runs:
            return
        for run in runs:
            drop = partial(expiry.drop_buckets, experiment=experiment, resolution=resolution, cutoff=cutoff, run=run)
            yield "buckets", _step(database, drop)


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
