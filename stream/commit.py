"""The one commit path. Kafka, HTTP and files all count their events through `Committer.commit`."""

import threading
import time
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import attrgetter

from storage import counters, examples, rejects
from storage.database import Connection, Database
from storage.deltas import Deltas, add_deltas, touch_experiments
from storage.errors import Conflict, Refused
from storage.positions import Move, move_positions
from storage.rejects import Reject
from storage.tables import digest
from stream.batch import Batch
from stream.catalog import Catalog, Catalogs, naming_of
from stream.events import Event
from stream.example import Example, Summary, contributions, merge, pack, summary, unpack
from stream.limits import Limits
from stream.rules import Rules, RulesOf, everywhere
from stream.tally import Contribution, spread, stateless_contributions

_ATTEMPTS = 10
_SLICE = 80_000  # events
_FIRST_MODEL = 1
_CONTENT = attrgetter("experiment", "model", "segments", "example_id", "event_id", "successes", "failures")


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
        self._catalogs = Catalogs()
        self._turn = threading.Lock()

    def commit(
        self,
        fill: Callable[[Batch], None],
        *,
        moves: Sequence[Move] = (),
        replaying: Collection[int] = (),
        before: Callable[[Connection], None] = lambda transaction: None,
        after: Callable[[Connection, Receipt], None] = lambda transaction, receipt: None,
    ) -> Receipt:
        """Count the events that `fill` adds to a batch, exactly once.

        `fill` may be called more than once, and must add the same events each time. `before` and `after` join the
        transaction. `Fenced` means that someone else has counted these events and nothing was written. After
        `Unavailable` the outcome is unknown, so read the source's position again.
        """
        now = self.clock()
        batch = Batch(self.limits, now)
        fill(batch)

        def attempt(transaction: Connection) -> Receipt:
            # Claim the events first. Of two writers with the same events, one waits here and is then refused.
            move_positions(transaction, moves, now)
            freed = rejects.remove_rejects(transaction, replaying)
            before(transaction)
            if over_limit := self._catalogs.resolve(transaction, batch.events, self.limits, now):
                batch.unsum(fill)
                batch.set_aside(lambda event: over_limit.get(naming_of(event)))
            # States, counts and rejects share the claim's transaction, so a crash keeps all of them or none.
            self._count(transaction, batch.events, now)
            self._record(transaction, batch, freed, replayed=bool(replaying))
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

    def _transact(self, attempt: Callable[[Connection], Receipt]) -> Receipt:
        attempts_left = _ATTEMPTS
        while True:
            started = time.perf_counter()
            try:
                with self.database.write() as transaction:
                    receipt = attempt(transaction)
            except BaseException as error:
                self._catalogs.clear()
                attempts_left -= 1
                if not isinstance(error, Conflict) or not attempts_left:
                    raise
            else:
                self._on_commit(time.perf_counter() - started)
                return receipt

    def _count(self, transaction: Connection, events: Sequence[Event], now: float) -> None:
        by_experiment: dict[str, list[Event]] = defaultdict(list)
        for event in events:
            by_experiment[event.experiment].append(event)
        deltas, rules = Deltas(), self.rules_of(transaction, by_experiment.keys())
        for name, own in sorted(by_experiment.items()):
            catalog = self._catalogs[name]
            baseline = catalog.models.get(rules[name].baseline or "", _FIRST_MODEL)
            for some in _slices(own):
                changed, stateless = _merge_examples(transaction, some, catalog, baseline, now)
                spread(changed, catalog.id, 1, deltas)
                spread(stateless_contributions(stateless, catalog), catalog.id, 0, deltas)
        # Other writers want these rows too, so they are locked last and for the shortest time.
        ids = [self._catalogs[name].id for name in by_experiment]
        touch_experiments(transaction, {experiment: deltas.earliest.get(experiment) for experiment in ids}, now)
        add_deltas(transaction, deltas, now)

    def _record(self, transaction: Connection, batch: Batch, freed: int, *, replayed: bool) -> None:
        # A reject that fails again is no new reject, and always gets its place back.
        capacity = None if replayed else self.limits.rejects_bytes
        amounts = Counter(rejects.add_rejects(transaction, [reject for _, reject in batch.rejects], capacity))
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
                    over_limit = self._catalogs.resolve(transaction, events, self.limits, batch.now)
                    self._count(
                        transaction, [event for event in events if naming_of(event) not in over_limit], batch.now
                    )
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


def _slices(events: list[Event]) -> list[list[Event]]:
    """Cut a huge batch by ranges of example keys, to bound the states in memory and keep to the order of locks."""
    count = 1 + len(events) // _SLICE
    if count == 1:
        return [events]
    slices: list[list[Event]] = [[] for _ in range(count)]
    for event in events:
        slices[digest(event.example_id or _marker(event))[0] * count // 256].append(event)
    return slices


def _marker(event: Event) -> str:
    # No example_id holds a NUL, so these never meet theirs.
    return f"{event.model}\0{event.event_id}"


def _merge_examples(
    transaction: Connection, events: Sequence[Event], catalog: Catalog, baseline: int, now: float
) -> tuple[dict[Contribution, int], list[Event]]:
    """Store the new states. Returns contribution(new) - contribution(old), and the events that count by themselves."""
    stateless: list[Event] = []
    by_id: dict[str, list[Event]] = defaultdict(list)
    once: dict[bytes, Event] = {}
    for event in events:
        if event.example_id:
            by_id[event.example_id].append(event)
        elif event.event_id:
            once.setdefault(digest(_marker(event)), event)
        else:
            stateless.append(event)
    merging = dict(zip(map(digest, by_id), by_id.values(), strict=True))

    # A row that does not exist cannot be locked. So insert the new ones, and merge again where another writer won.
    seen = examples.read_states(transaction, catalog.id, [*merging, *once])
    # Each example is dropped as soon as it is packed and summed, which keeps the work in the processor's cache.
    changed: dict[Summary, int] = defaultdict(int)
    inserted = {key: b"" for key in once if key not in seen}
    for key, own in merging.items():
        if key not in seen:
            example = merge(Example({}, {}), own, catalog, baseline)
            inserted[key] = pack(example)
            changed[summary(example)] += own[0].weight
    lost = examples.insert_states(transaction, catalog.id, inserted, now)
    for key in lost:
        if state := inserted.pop(key):
            changed[summary(unpack(state))] -= 1
    counted_once = [event for key, event in once.items() if key in inserted]

    known = {key: state for key, state in seen.items() if state} if once else seen
    locked = examples.lock_states(transaction, catalog.id, known, [key for key in lost if key in merging])
    if len(locked) + len(inserted) - len(counted_once) < len(merging):
        raise Conflict("an example expired while its events were being merged")
    updated = {}
    for key, old in locked.items():
        example = unpack(old)
        before = summary(example)
        if (new := pack(merge(example, merging[key], catalog, baseline))) != old:
            updated[key] = new
            changed[before] -= 1
            changed[summary(example)] += 1
    examples.update_states(transaction, catalog.id, updated, now)
    return contributions(changed), stateless + counted_once
