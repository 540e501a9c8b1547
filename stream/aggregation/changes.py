"""All that one transaction changes besides the examples' own states, gathered first and written under one lock."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from storage.aggregates import store, totals
from storage.aggregates.buckets import DAY, HOUR, MINUTE, OVERALL, Span, cover
from storage.aggregates.reading import Lines, read_lines
from storage.aggregates.store import DELTA_KEYS, MODELS, Series
from storage.arrays import Ints, pieces, sorted_runs, table_of
from storage.database import Connection
from storage.errors import Conflict
from storage.examples import deadlines, states
from storage.experiments import notices
from storage.experiments.locks import touch_experiments
from stream.aggregation import work
from stream.aggregation.catalog import Catalog
from stream.aggregation.definitions import Definitions
from stream.aggregation.deltas import Deltas, examples_of, unit_lines, units_of
from stream.aggregation.measurable import Measurable
from stream.aggregation.notices import Notices
from stream.aggregation.samples import Failures, Names, keep_failures
from stream.aggregation.statistics import ACCURACY, BUILT_IN
from stream.aggregation.statistics.magnitudes import Magnitudes
from stream.aggregation.statistics.means import ABOVE, BELOW, CLIPPED, TOTAL, N
from stream.state import units
from stream.state.slots import NONE, States
from stream.state.units import UnitStates


class Counting(NamedTuple):
    """Examples to add to the counts, or with a sign of -1 to take back."""

    states: States | Sequence[bytes]  # packed where many must wait, as that takes an eighth of the memory
    sign: int
    stateful: bool = True
    names: Names | None = None  # by which their failures are kept


class ExperimentChanges:
    """It holds what changed, and works the counts out only when they are written, a piece at a time."""

    def __init__(self, catalog: Catalog, now: float) -> None:
        self.catalog, self.now = catalog, now
        self.examples: list[Counting] = []
        self.recounted_units: list[bytes] = []
        self.deadlines: dict[float, list[deadlines.Known]] = defaultdict(list)
        self.notices = Notices()
        self.failures = Failures(catalog)
        self._unit_lines: list[Ints] = []

    def count_examples(self, deltas: Deltas) -> Iterator[bool]:
        """After each piece, says whether it is time to write its units."""
        definitions = self.catalog.definitions
        while self.examples:
            held, sign, stateful, names = self.examples.pop(0)
            for examples, generation, indexes in examples_of(_unpacked(held), definitions):
                deltas.add_examples(self.catalog.id, examples, generation, sign, stateful=stateful)
                if examples.in_unit.any():
                    self._unit_lines += unit_lines(examples, generation, sign)
                if sign > 0:
                    self.notices.about_examples(examples)
                if names:
                    self.failures.add(examples, generation, names, indexes)
                yield sum(lines.size for lines in self._unit_lines) >= work.HELD // 2

    def count_units(self, transaction: Connection, deltas: Deltas, written: float) -> Iterator[None]:
        """Yields after each piece. The experiment's lock guards its units too."""
        if not (self._unit_lines or self.recounted_units):
            return
        catalog, definitions = self.catalog, self.catalog.definitions
        lines = np.concatenate([np.empty((units.TOTAL + 1, 0), dtype=np.int64), *self._unit_lines], axis=1)
        named = np.frombuffer(b"".join(self.recounted_units), ">i8") ^ NONE
        self._unit_lines, self.recounted_units = [], []
        # Even with nothing to add a unit is written, so that it is never older than its examples.
        hashes, index = np.unique(np.concatenate((lines[units.UNIT], named)), return_inverse=True)
        lines[units.UNIT] = index[: lines.shape[1]]
        lines = lines.take(sorted_runs(lines[:1])[0], axis=1)
        keys = (hashes ^ NONE).astype(">i8").view("V8").tolist()
        stored = states.read_states(transaction, states.UNITS, catalog.id, keys)
        packed = [stored.get(key, b"") for key in keys]
        sizes = np.fromiter(map(len, packed), np.int64) // 10 + np.bincount(lines[units.UNIT], minlength=len(keys))
        for piece in pieces(sizes, work.PIECE // 2):
            added = lines[:, slice(*lines[units.UNIT].searchsorted((piece.start, piece.stop)))].copy()
            added[units.UNIT] -= piece.start
            old = UnitStates.unpack(packed[piece])
            new = old.added(added, definitions.generation, catalog.baseline)
            for own, sign in zip(units.changed(old, new, added), (-1, 1), strict=True):
                for answers, generation in units_of(own, definitions):
                    deltas.add_units(catalog.id, answers, generation, sign, stateful=True)
            hours = (new.last_minutes // (HOUR // MINUTE)).tolist()
            states.write_states(
                transaction, states.UNITS, catalog.id, keys[piece], new.pack(), written, last_hour=hours
            )
            yield


class Changes:
    """`by_events` is false for a recount, which must not look like traffic or make anything younger."""

    def __init__(self, now: float, *, by_events: bool = True) -> None:
        self._now, self._by_events = now, by_events
        self._written = now if by_events else 0.0
        self._deltas = Deltas()
        self._experiments: dict[int, ExperimentChanges] = {}
        self._voided: dict[int, int | None] | None = None  # once they are locked: their checkpoints, from when on

    def of(self, catalog: Catalog) -> ExperimentChanges:
        if catalog.id not in self._experiments:
            self._experiments[catalog.id] = ExperimentChanges(catalog, self._now)
        return self._experiments[catalog.id]

    def write(self, transaction: Connection, catalogs: Iterable[Catalog] = ()) -> None:
        """Also stores the definitions of any other `catalogs` that have changed."""
        for catalog in catalogs:
            if catalog.draft:
                self.of(catalog)
        for own in self._experiments.values():
            for has_many_units in own.count_examples(self._deltas):
                if has_many_units or self._deltas.is_full():
                    self._write_counts(transaction)
        self._write_counts(transaction)
        for experiment, own in self._experiments.items():
            deadlines.add_deadlines(transaction, experiment, own.deadlines)
            notices.add_notices(transaction, experiment, own.notices.counts, own.notices.latest, self._now)
        keep_failures(transaction, [own.failures for own in self._experiments.values()])

    def _write_counts(self, transaction: Connection) -> None:
        if self._voided is None:
            self._lock(transaction)
        for own in self._experiments.values():
            for _ in own.count_units(transaction, self._deltas, self._written):
                if self._deltas.is_full():
                    self._add_deltas(transaction)
        self._add_deltas(transaction)

    def _lock(self, transaction: Connection) -> None:
        self._voided = {experiment: self._deltas.earliest.get(experiment) for experiment in self._experiments}
        editions = touch_experiments(transaction, self._voided, self._now if self._by_events else None)
        for experiment, own in self._experiments.items():
            if editions[experiment] != own.catalog.definitions.edition:
                raise Conflict("another writer has changed how this experiment is counted")
            own.catalog.save_definitions(transaction)

    def _add_deltas(self, transaction: Connection) -> None:
        # A later piece, or the first event of a unit, may be older than what the checkpoints were voided from.
        assert self._voided is not None
        older = {own: at for own, at in self._deltas.earliest.items() if at != self._voided[own]}
        touch_experiments(transaction, older, None)
        self._voided |= older
        definitions = {experiment: own.catalog.definitions for experiment, own in self._experiments.items()}
        write_deltas(transaction, self._deltas, definitions, self._written)


def write_deltas(
    transaction: Connection, deltas: Deltas, definitions: Mapping[int, Definitions], written: float
) -> None:
    """The caller holds the lock on their experiments."""
    for taken in deltas.take():
        store.add_deltas(transaction, taken, written)
        sums = (_totals(series, lines, definitions[series.experiment], written) for series, lines in taken.items())
        totals.add_totals(transaction, [total for own in sums for total in own])
        for series, lines in taken.items():
            _renew_totals(transaction, series, lines, definitions[series.experiment])


def _renew_totals(transaction: Connection, series: Series, delta: Ints, definitions: Definitions) -> None:
    """A huge value that is added to a float and taken back takes the others with it. The cells are still exact."""
    (experiment, number, part), keys, amounts = series, delta[:DELTA_KEYS], delta[DELTA_KEYS:]
    own = definitions.statistics.get(number)
    if part == MODELS and own and isinstance(own.measure, Magnitudes) and (amounts[0] < 0).any():
        whole = np.vstack((keys, 0 * amounts))  # so that a total of which nothing is left becomes 0
        if cells := read_lines(transaction, [experiment], number, part, [OVERALL], cover(Span())):
            places = cells.origin, OVERALL, 0, cells.model, 0, cells.cell
            whole = np.hstack((whole, table_of(len(cells.cell), *places, *cells.amounts)))
        totals.correct_totals(transaction, _totals(series, whole, definitions, 0.0))


def _totals(series: Series, delta: Ints, definitions: Definitions, written: float) -> Iterator[totals.Total]:
    experiment, number, part = series
    if part != MODELS or number < ACCURACY or not (delta := delta.compress(delta[1] == OVERALL, axis=1)).size:
        return
    statistic = BUILT_IN.get(number) or definitions.statistics[number].measure
    if not isinstance(statistic, Measurable) or not statistic.adds:
        return
    order, starts = sorted_runs(delta[[3, 0]])
    origin, segment, minute, *rest = delta.take(order, axis=1)
    lines = Lines.of(table_of(len(order), experiment, segment, minute * MINUTE, origin, *rest))
    sums = np.add.reduceat(statistic.value(part, lines), starts, axis=1)
    if isinstance(statistic, Magnitudes):
        sums[TOTAL] += sums[ABOVE] - sums[BELOW]
    n, total, clipped = sums[[N, TOTAL, CLIPPED]].tolist()
    days = np.maximum.reduceat(lines.bucket, starts) // DAY * DAY
    for i, (model, own, day) in enumerate(np.stack((lines.model[starts], origin[starts], days)).T.tolist()):
        yield totals.Total(experiment, number, model, own, round(n[i]), total[i], round(clipped[i]), day, written)


def _unpacked(held: States | Sequence[bytes]) -> States:
    return held if isinstance(held, States) else States.unpack(held)
