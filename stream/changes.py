"""All that one transaction changes besides the examples' own states, gathered first and written under one lock."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from storage import due, examples, notices, tables
from storage.database import Connection
from storage.deltas import Deltas, add_deltas, touch_experiments
from storage.errors import Conflict
from stream import units
from stream.catalog import Catalog
from stream.example import Summary
from stream.kept import Failures, keep_failures
from stream.scoring import Scorer
from stream.tally import Tally, spread


class ExperimentChanges:
    def __init__(self, catalog: Catalog, deltas: Deltas, now: float) -> None:
        self.catalog, self.now = catalog, now
        self.units: dict[bytes, units.Shares] = {}
        self.due: dict[float, list[due.Known]] = defaultdict(list)
        self.notices: Counter[tuple[str, str]] = Counter()
        self.failures = Failures(catalog)
        self._deltas = deltas

    def add(self, tally: Tally, *, stateful: bool) -> None:
        spread(tally, self.catalog.id, self._deltas, stateful=stateful)

    def add_examples(self, summaries: Mapping[Summary, int], *, stateful: bool) -> Scorer:
        """Count this many examples of each kind, or take them back."""
        definitions = self.catalog.definitions
        scorer = Scorer(definitions)
        self.add(scorer.contributions(summaries), stateful=stateful)
        if definitions.scheme.has_units:
            units.gather(summaries, scorer, self.units)
        if (cuts := definitions.scheme.cuts) and not cuts[-1].positive:
            for (scoring, _, _), n in summaries.items():
                if n > 0 and any(answer.lacks_positive for answer in scorer.answers(scoring)):
                    self.notices[notices.POSITIVE_UNKNOWN, ""] += n
        return scorer

    def write_units(self, transaction: Connection, written: float) -> None:
        """The experiment's lock guards its units too."""
        catalog = self.catalog
        states = examples.read_states(transaction, catalog.id, self.units, table=tables.units)
        tally: Tally = defaultdict(int)
        for key, added in self.units.items():
            unit = units.unpack(states[key]) if key in states else units.Unit({})
            units.change(unit, added, catalog.definitions, catalog.baseline, tally)
            states[key] = units.pack(unit)
        examples.update_states(transaction, catalog.id, states, written, tables.units)
        self.add(tally, stateful=True)


class Changes:
    """`by_events` is false for a recount, which must not look like traffic or make anything younger."""

    def __init__(self, now: float, *, by_events: bool = True) -> None:
        self._now, self._by_events = now, by_events
        self._deltas = Deltas()
        self._experiments: dict[int, ExperimentChanges] = {}

    def of(self, catalog: Catalog) -> ExperimentChanges:
        if catalog.id not in self._experiments:
            self._experiments[catalog.id] = ExperimentChanges(catalog, self._deltas, self._now)
        return self._experiments[catalog.id]

    def write(self, transaction: Connection, catalogs: Iterable[Catalog] = ()) -> None:
        """Also stores the schemes of any other `catalogs` that have changed."""
        for catalog in catalogs:
            if catalog.definitions.is_touched:
                self.of(catalog)
        deltas, written = self._deltas, self._now if self._by_events else 0.0
        earliest = {experiment: deltas.earliest.get(experiment) for experiment in self._experiments}
        editions = touch_experiments(transaction, earliest, self._now if self._by_events else None)
        for experiment, own in self._experiments.items():
            definitions = own.catalog.definitions
            if editions[experiment] != definitions.edition:
                raise Conflict("another writer has changed how this experiment is counted")
            if definitions.is_touched:
                definitions.save(transaction, experiment)
            if own.units:
                own.write_units(transaction, written)
            due.add_due(transaction, experiment, own.due)
            notices.add_notices(transaction, experiment, own.notices, self._now)
        # A unit is filed under its first event, which may be older than anything else that changed.
        touch_experiments(transaction, {own: at for own, at in deltas.earliest.items() if at != earliest[own]}, None)
        add_deltas(transaction, deltas, written)
        keep_failures(transaction, [own.failures for own in self._experiments.values()])
