"""All that one transaction changes besides the examples' own states, gathered first and written under one lock."""

import math
import pickle
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from storage import due, examples
from storage.database import Connection, tables
from storage.deltas import Deltas, add_deltas, touch_experiments
from storage.errors import Conflict
from storage.experiments import notices
from stream import units, work
from stream.catalog import Catalog
from stream.events.reader import Event
from stream.example import Summary
from stream.kept import Failures, Touched, keep_failures
from stream.scoring import Scorer
from stream.stateless import stateless
from stream.tally import Tally, spread


class Allowance:
    """The counts that a transaction may still change."""

    def __init__(self, most: float) -> None:
        self._most = self._left = most

    def spend(self, counts: int) -> None:
        self._left -= counts
        if self._left < 0:
            raise work.TooMuch(
                f"the events would change over {self._most:,} counts (limits.request_counts): send fewer at a time"
            )


class ExperimentChanges:
    """It holds what changed, and works the counts out only when they are written, a piece at a time."""

    def __init__(self, catalog: Catalog, now: float, allowance: Allowance) -> None:
        self.catalog, self.now = catalog, now
        self.units: dict[bytes, units.Shares] = {}
        self.due: dict[float, list[due.Known]] = defaultdict(list)
        self.notices: Counter[tuple[str, str]] = Counter()
        self.latest: dict[tuple[str, str], float] = {}  # for some notices, the time of their latest event
        self.failures = Failures(catalog)
        self._allowance, self._scorer = allowance, Scorer(catalog.definitions)
        self._alone: list[tuple[list[Event], int]] = []
        self._examples: list[tuple[dict[Summary, int] | bytes, int]] = []

    def add_events(self, events: Sequence[Event]) -> None:
        """Count events that have no example."""
        for some, counts in work.pieces(events, work.of_event):
            self._allowance.spend(counts)
            self._alone.append((some, counts))

    def add_examples(self, summaries: Mapping[Summary, int], touched: Touched) -> None:
        """Count this many stored examples of each kind, or take them back."""
        for some, counts in work.example_pieces(summaries):
            # What is taken back is no more than what replaces it, and is not held against the sender.
            self._allowance.spend(counts - sum(work.of_example(own) for own, n in some.items() if n < 0))
            if self._examples:
                # They wait until every example is locked. Packed, they take little memory meanwhile.
                last, its_counts = self._examples[-1]
                self._examples[-1] = zlib.compress(pickle.dumps(last), 1), its_counts
                self._scorer = Scorer(self.catalog.definitions)
            self._examples.append((some, counts))
            self.failures.add({own: touched[own] for own in some if own in touched}, self._scorer)

    def spread_into(self, deltas: Deltas) -> Iterator[int]:
        """After each piece, gives its work."""
        for held, counts in self._examples:
            summaries = pickle.loads(zlib.decompress(held)) if isinstance(held, bytes) else held
            scorer = Scorer(self.catalog.definitions) if isinstance(held, bytes) else self._scorer
            self._spread(summaries, scorer, deltas, stateful=True)
            yield counts
        for events, counts in self._alone:
            tally, others = stateless(events, self.catalog)
            spread(tally, self.catalog.id, deltas, stateful=False)
            self._spread(others, Scorer(self.catalog.definitions), deltas, stateful=False)
            yield counts

    def _spread(self, summaries: Mapping[Summary, int], scorer: Scorer, deltas: Deltas, *, stateful: bool) -> None:
        scheme = self.catalog.definitions.scheme
        spread(scorer.contributions(summaries), self.catalog.id, deltas, stateful=stateful)
        if scheme.has_units:
            units.gather(summaries, scorer, self.units)
        if scheme.cuts and not scheme.cuts[-1].positive:
            for (scoring, _, _), n in summaries.items():
                if n > 0 and any(answer.lacks_positive for answer in scorer.answers(scoring)):
                    self.notices[notices.POSITIVE_UNKNOWN, ""] += n

    def write_units(self, transaction: Connection, written: float) -> Iterator[Tally]:
        """Gives what changes in the counts, a piece at a time. The experiment's lock guards its units too."""
        catalog, gathered = self.catalog, self.units
        states = examples.read_states(transaction, catalog.id, gathered, table=tables.units)
        self.units = {}
        tally: Tally = defaultdict(int)
        for key, added in gathered.items():
            unit = units.unpack(states[key]) if key in states else units.Unit({})
            units.change(unit, added, catalog.definitions, catalog.baseline, tally)
            states[key] = units.pack(unit)
            if len(tally) >= work.PIECE:
                yield tally
                tally = defaultdict(int)
        examples.update_states(transaction, catalog.id, states, written, tables.units)
        yield tally


class Changes:
    """`by_events` is false for a recount, which must not look like traffic or make anything younger.

    Past `most` counts, adding raises `TooMuch`, before any of them is worked out.
    """

    def __init__(self, now: float, *, by_events: bool = True, most: float = math.inf) -> None:
        self._now, self._by_events, self._allowance = now, by_events, Allowance(most)
        self._written = now if by_events else 0.0
        self._deltas = Deltas()
        self._experiments: dict[int, ExperimentChanges] = {}
        self._voided: dict[int, int | None] | None = None  # once they are locked: their checkpoints, from when on

    def of(self, catalog: Catalog) -> ExperimentChanges:
        if catalog.id not in self._experiments:
            self._experiments[catalog.id] = ExperimentChanges(catalog, self._now, self._allowance)
        return self._experiments[catalog.id]

    def write(self, transaction: Connection, catalogs: Iterable[Catalog] = ()) -> None:
        """Also stores the schemes of any other `catalogs` that have changed."""
        for catalog in catalogs:
            if catalog.definitions.is_touched:
                self.of(catalog)
        held = 0
        for own in self._experiments.values():
            for counts in own.spread_into(self._deltas):
                if (held := held + counts) >= work.PIECE or len(own.units) >= work.PIECE_ITEMS:
                    self._write_counts(transaction)
                    held = 0
        self._write_counts(transaction)
        for experiment, own in self._experiments.items():
            due.add_due(transaction, experiment, own.due)
            notices.add_notices(transaction, experiment, own.notices, own.latest, self._now)
        keep_failures(transaction, [own.failures for own in self._experiments.values()])

    def _write_counts(self, transaction: Connection) -> None:
        if self._voided is None:
            self._lock(transaction)
        for experiment, own in self._experiments.items():
            for tally in own.write_units(transaction, self._written) if own.units else ():
                spread(tally, experiment, self._deltas, stateful=True)
                if len(tally) >= work.PIECE:
                    self._add_deltas(transaction)
        self._add_deltas(transaction)

    def _lock(self, transaction: Connection) -> None:
        self._voided = {experiment: self._deltas.earliest.get(experiment) for experiment in self._experiments}
        editions = touch_experiments(transaction, self._voided, self._now if self._by_events else None)
        for experiment, own in self._experiments.items():
            definitions = own.catalog.definitions
            if editions[experiment] != definitions.edition:
                raise Conflict("another writer has changed how this experiment is counted")
            if definitions.is_touched:
                definitions.save(transaction, experiment)

    def _add_deltas(self, transaction: Connection) -> None:
        # A later piece, or the first event of a unit, may be older than what the checkpoints were voided from.
        assert self._voided is not None
        older = {own: at for own, at in self._deltas.earliest.items() if at != self._voided[own]}
        touch_experiments(transaction, older, None)
        self._voided |= older
        add_deltas(transaction, self._deltas, self._written)
