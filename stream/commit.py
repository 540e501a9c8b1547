"""The one commit path. Kafka, HTTP and files all count their events through `Committer.commit`."""

import math
import threading
import time
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter

from storage.database import Connection, Database
from storage.errors import Conflict, Refused
from storage.ingestion import counters, rejects
from storage.ingestion.positions import Move, move_positions
from storage.ingestion.rejects import Reject
from stream.aggregation.catalog import Catalogs
from stream.aggregation.changes import Changes
from stream.aggregation.merging import Merge
from stream.aggregation.overflow import overflowing
from stream.aggregation.rules import Rules, RulesOf, everywhere
from stream.aggregation.unusable import UnusableEvents
from stream.aggregation.work import Allowance
from stream.events.batch import Batch
from stream.events.columns import Columns, naming_of
from stream.events.limits import Limits

_ATTEMPTS = 10
_CONTENT = attrgetter("experiment", "model", "segments", "example_id", "event_id", "says", "successes", "failures")


@dataclass(frozen=True)
class Receipt:
    """What a committed batch held. A duplicate is accepted, and changes no count."""

    accepted: int
    rejected: list[tuple[int, Reject]]  # each with the event's index within its message


class Committer:
    """Commits batches to one database. Threads may share it; they take turns."""

    def __init__(
        self,
        database: Database,
        limits: Limits | None = None,
        *,
        rules_of: RulesOf | None = None,
        clock: Callable[[], float] = time.time,
        on_commit: Callable[[float], None] = lambda seconds: None,
    ) -> None:
        self.database = database
        self.limits = limits or Limits()
        self.clock = clock
        self.rules_of = rules_of or everywhere(Rules())
        self._on_commit = on_commit
        self._catalogs = Catalogs(self.limits)
        self._regressions = frozenset[str]()  # as the rules last had them
        self._turn = threading.Lock()

    def commit(
        self,
        fill: Callable[[Batch], None],
        *,
        moves: Sequence[Move] = (),
        replaying: Collection[int] = (),
        most: float = math.inf,
        before: Callable[[Connection], None] = lambda transaction: None,
        after: Callable[[Connection, Receipt], None] = lambda transaction, receipt: None,
    ) -> Receipt:
        """Count the events that `fill` adds to a batch, exactly once.

        `fill` may be called more than once, and must add the same events each time. `before` and `after` join the
        transaction. `Fenced` means that someone else has counted these events and nothing was written. After
        `Unavailable` the outcome is unknown, so read the source's position again. `TooMuch` means that they would
        change over `most` counts. Memory is bounded without it, but time is not.
        """
        now = self.clock()
        batch = Batch(self.limits, now, regressions=self._regressions)
        fill(batch)
        columns = batch.columns()

        def attempt(transaction: Connection, is_retry: bool) -> Receipt:
            nonlocal columns
            # Claim the events first. Of two writers with the same events, one waits here and is then refused.
            move_positions(transaction, moves, now)
            freed, withdrawn = rejects.remove_rejects(transaction, replaying)
            before(transaction)
            unusable = UnusableEvents([reject for _, reject in batch.rejects], withdrawn)
            events = columns.by_experiment()
            named = {*events, *batch.regressions, *(naming[0] for naming in unusable.namings)}
            rules = self.rules_of(transaction, named) if named else {}
            # How an event is read depends on its experiment's task, which only a transaction knows for certain.
            regressions = {name for name in named if rules[name].is_regression}
            if regressions & {*events, *batch.regressions} != batch.regressions:
                self._regressions = (self._regressions - named) | regressions
                batch.refill(fill, self._regressions)
                unusable = UnusableEvents([reject for _, reject in batch.rejects], withdrawn)
                events = (columns := batch.columns()).by_experiment()
            over_limit, new_models = self._catalogs.resolve(transaction, events, rules, now, unusable.namings)
            if over_limit or overflowing(transaction, batch.events, self._catalogs):
                batch.unsum(fill)
                too_large = overflowing(transaction, batch.events, self._catalogs)
                batch.set_aside(lambda event: over_limit.get(naming_of(event)) or too_large.get(id(event)))
                events = (columns := batch.columns()).by_experiment()
            if missing := unusable.events(transaction, self._catalogs, new_models):
                events = Columns.joined([columns, Columns.of(missing)]).by_experiment()
            # States, counts and rejects share the claim's transaction, so a crash keeps all of them or none.
            self._count(transaction, events, now, most, locking=is_retry)
            rejected = [unusable.as_stored(reject, self._catalogs) for _, reject in batch.rejects]
            self._record(transaction, batch, rejected, freed, replayed=bool(replaying))
            receipt = Receipt(batch.accepted, sorted(batch.rejects, key=lambda numbered: numbered[0]))
            after(transaction, receipt)
            return receipt

        with self._turn:
            while True:
                try:
                    return self._transact(attempt)
                except Refused as refusal:
                    batch.unsum(fill)
                    if not self._set_aside_offender(batch, refusal):
                        raise
                    columns = batch.columns()

    def _transact(self, attempt: Callable[[Connection, bool], Receipt]) -> Receipt:
        attempts_left = _ATTEMPTS
        while True:
            started = time.perf_counter()
            try:
                with self.database.write() as transaction:
                    receipt = attempt(transaction, attempts_left < _ATTEMPTS)
            except BaseException as error:
                self._catalogs.clear()
                attempts_left -= 1
                if not isinstance(error, Conflict) or not attempts_left:
                    raise
            else:
                self._on_commit(time.perf_counter() - started)
                return receipt

    def _count(
        self, transaction: Connection, events: Mapping[str, Columns], now: float, most: float, *, locking: bool
    ) -> None:
        changes, allowance = Changes(now), Allowance(most)
        # All the work is known, and refused if it is too much, before any of it is done.
        merges = [
            Merge(transaction, events[name], changes.of(self._catalogs[name]), allowance, locking)
            for name in sorted(events)
        ]
        while merges:
            merges.pop(0).write(transaction)
        # Other writers want these rows too, so they are locked last and for the shortest time.
        changes.write(transaction, self._catalogs.values())

    def _record(
        self, transaction: Connection, batch: Batch, rejected: list[Reject], freed: int, *, replayed: bool
    ) -> None:
        # A reject that fails again is no new reject, and always gets its place back.
        capacity = None if replayed else self.limits.rejects_bytes
        amounts = Counter(rejects.add_rejects(transaction, rejected, capacity))
        amounts[counters.REJECT_BYTES] -= freed
        amounts[counters.ACCEPTED] = batch.accepted
        amounts[counters.REJECTED] = 0 if replayed else len(batch.rejects)
        amounts[counters.TOMBSTONES] = batch.tombstones
        counters.add_to_counters(transaction, amounts, batch.now)

    def _set_aside_offender(self, batch: Batch, refusal: Refused) -> bool:
        """Find the first event that the database refuses, by trying shorter runs and rolling each back."""

        def is_refused(last: int) -> bool:
            events = batch.events[: last + 1]
            try:
                with suppress(_RolledBack), self.database.write() as transaction:
                    own = Columns.of(events).by_experiment()
                    over_limit, _ = self._catalogs.resolve(transaction, own, self.rules_of(transaction, own), batch.now)
                    admitted = Columns.of([event for event in events if naming_of(event) not in over_limit])
                    self._count(transaction, admitted.by_experiment(), batch.now, math.inf, locking=True)
                    raise _RolledBack
            except Refused:
                return True
            finally:
                self._catalogs.clear()
            return False

        first = bisect_left(range(len(batch.events)), True, key=is_refused)
        if first == len(batch.events):
            return False
        # Its later twins go with it, or a flood of them would cost one search each.
        offender = _CONTENT(batch.events[first])
        doomed = {id(event) for event in batch.events[first:] if _CONTENT(event) == offender}
        batch.set_aside(lambda event: f"the database refused it: {refusal}" if id(event) in doomed else None)
        return True


class _RolledBack(Exception):
    pass
