"""Checking the counts against the states of examples and units, and against each other."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import numpy as np

from storage.aggregates import reading, store, totals
from storage.aggregates.buckets import ALL_TIME, DAY, HOUR, MINUTE, OVERALL
from storage.aggregates.store import LINE_KEYS, STATEFUL
from storage.arrays import Ints, summed
from storage.database import Connection
from storage.examples.states import EXAMPLES, UNITS, scan_states
from storage.experiments import names
from storage.experiments.names import MODEL, SEGMENT, Experiment
from storage.expiry import is_lasting
from storage.packing import unpack
from stream.aggregation.definitions import read_definitions
from stream.aggregation.deltas import Deltas, add_states
from stream.aggregation.statistics import ACCURACY, BUILT_IN
from stream.aggregation.statistics.outcomes import model_counts
from stream.events.values import shown

_RESOLUTIONS = {ALL_TIME: "all time", MINUTE: "minutes", HOUR: "hours", DAY: "days"}
_PARTS = "", " of pairs", " of units", " of units' pairs"
_Key = tuple[int, ...]


class Verification:
    """One experiment's check. Everything is read from one snapshot, so ingestion may go on meanwhile."""

    def __init__(self, snapshot: Connection, experiment: Experiment) -> None:
        self.examples = 0
        self._snapshot, self._experiment = snapshot, experiment
        self._definitions = read_definitions(snapshot, [experiment.id])[experiment.id]
        stored = names.read_names(snapshot, [experiment.id], MODEL, SEGMENT)[experiment.id]
        self._names = {(name.kind, name.number): f"{name.key}={name.value}".removeprefix("=") for name in stored}
        self._expected: dict[_Key, bytes] = {}  # the rows that the states give
        self._widths: dict[_Key, int] = {}  # by statistic and part
        self.differences = [*self._recompute(), *self._check_rows()]
        self.differences = self.differences or list(self._check_totals())

    def _recompute(self) -> Iterator[str]:
        deltas = Deltas()
        for table, one in ((EXAMPLES, "an example"), (UNITS, "a unit")):
            for page in scan_states(self._snapshot, table, self._experiment.id):
                self.examples += sum(map(bool, page.values())) if table is EXAMPLES else 0
                try:
                    for _ in add_states(deltas, self._experiment.id, table, page, self._definitions, [(1, True)]):
                        if deltas.is_full():
                            self._expect(deltas)
                except ValueError as error:
                    yield f"{one}'s state cannot be read: {error}"
        self._expect(deltas)

    def _expect(self, deltas: Deltas) -> None:
        for taken in deltas.take():
            for keys, width, cells in store.rows_after(taken, lambda keys: self._expected):
                self._expected.update(zip(keys, cells, strict=True))
                self._widths.update((key[2:4], width) for key in keys)

    def _check_rows(self) -> Iterator[str]:
        rows = reading.scan_rows(self._snapshot, self._experiment.id)
        for series, members in groupby(rows, lambda row: tuple(row[2:5])):
            try:
                yield from self._check_series(series, list(members))
            except ValueError as error:
                yield f"{self._place(*series)}: a row cannot be read: {error}"
        for key, cells in self._expected.items():
            yield from self._against_states(key, self._widths[key[2:4]], b"", cells)

    def _check_series(self, series: _Key, rows: list[Any]) -> Iterator[str]:
        """Events without ids leave no state, but their minutes, hours and days must still add up to their totals."""
        by_resolution, width = defaultdict(list), rows[0].width
        for *key, _, cells in rows:
            by_resolution[key[1]].append(cells)
            if key[-1] == STATEFUL:
                yield from self._against_states(tuple(key), width, cells, self._expected.pop(tuple(key), b""))
        experiment, lasting = self._experiment, is_lasting(*series)
        complete = {
            DAY: True,
            HOUR: lasting or experiment.hours_from is None,
            MINUTE: lasting or (series[2] == OVERALL and experiment.minutes_from is None),
        }
        for resolution in (resolution for resolution, is_complete in complete.items() if is_complete):
            if excess := self._excess(by_resolution[resolution], by_resolution[ALL_TIME], width):
                yield f"{self._place(*series)}: its {_RESOLUTIONS[resolution]} differ from all time by {excess}"

    def _against_states(self, key: _Key, width: int, has: bytes, wants: bytes) -> Iterator[str]:
        if has != wants and (excess := self._excess([has], [wants], width)):
            _, resolution, statistic, part, segment, bucket, _ = key
            when = f"{_RESOLUTIONS.get(resolution, resolution)}{f' from {bucket}' * bool(resolution)}"
            yield f"{self._place(statistic, part, segment)}, {when}: it differs from what the states give by {excess}"

    def _check_totals(self) -> Iterator[str]:
        """The views have totals of their own."""
        number = self._experiment.id
        counted = model_counts(self._snapshot, [number])[number, OVERALL]
        scored = Counter({model: own.scored for model, own in counted.items()})
        sizes = totals.read_sizes(self._snapshot, number)
        shown_in_views = Counter({model: n for (statistic, model), n in sizes.items() if statistic == ACCURACY})
        for model in scored.keys() | shown_in_views.keys():
            if scored[model] != shown_in_views[model]:
                yield f"the views count {shown_in_views[model]} outcomes of {self._model(model)}, not {scored[model]}"

    def _excess(self, has: list[bytes], wants: list[bytes], width: int) -> str:
        """The first line in which the sums of these rows differ, if any."""
        lines, taken = (unpack(own, LINE_KEYS + width)[0] for own in (has, wants))
        taken[LINE_KEYS:] *= -1
        left: Ints = summed(np.concatenate((lines, taken), axis=1), LINE_KEYS)
        if not left.size:
            return ""
        model, other, cell, *amounts = left[:, 0].tolist()
        return (
            f"{amounts} in cell {cell} of {' and '.join(map(self._model, filter(None, (model, other)))) or 'no model'}"
        )

    def _model(self, number: int) -> str:
        return shown(self._names.get((MODEL, number), number))

    def _place(self, statistic: int, part: int, segment: int) -> str:
        known = BUILT_IN | {number: own.measure for number, own in self._definitions.statistics.items()}
        where = f" in {shown(self._names.get((SEGMENT, segment), segment))}" if segment != OVERALL else ""
        return f"{known.get(statistic, statistic)!r}{_PARTS[part]}{where}"
