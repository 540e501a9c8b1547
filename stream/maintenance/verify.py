"""Checking the counts against the example states, and against each other."""

from collections.abc import Iterator
from itertools import groupby

import msgspec

from storage import audit, examples, sheets
from storage.aggregates.buckets import ALL_TIME, DAY, HOUR, MINUTE, OVERALL
from storage.database import Connection, tables
from storage.database.tables import STATEFUL
from storage.deltas import Deltas, key_columns, value_columns
from storage.experiments import names
from storage.experiments.names import MODEL, SEGMENT, Experiment
from storage.expiry import LASTING, PASSING
from stream.catalog import load_catalogs
from stream.events.values import shown
from stream.states import EXAMPLES, STATE_KINDS
from stream.tally import spread

_RESOLUTIONS = {ALL_TIME: "all time", MINUTE: "minutes", HOUR: "hours", DAY: "days"}


class Verification:
    """One experiment's check. Everything is read from one snapshot, so ingestion may go on meanwhile."""

    def __init__(self, snapshot: Connection, experiment: Experiment) -> None:
        self.examples = 0
        self._snapshot, self._experiment = snapshot, experiment
        stored = names.read_names(snapshot, [experiment.id], MODEL, SEGMENT)[experiment.id]
        self._names = {(name.kind, name.number): f"{name.key}={name.value}".removeprefix("=") for name in stored}
        self.differences = [*self._against_states(), *self._across_resolutions(), *self._sheets_across_resolutions()]

    def _against_states(self) -> Iterator[str]:
        recomputed, number = Deltas(), self._experiment.id
        definitions = load_catalogs(self._snapshot, [number])[number].definitions
        packed: dict[sheets.Key, bytes] = {}
        for kind in STATE_KINDS:
            for states in examples.scan_states(self._snapshot, number, kind.table):
                self.examples += sum(map(bool, states)) if kind is EXAMPLES else 0
                try:
                    for tally in kind.contributions(states, definitions):
                        spread(tally, number, recomputed, stateful=True)
                        _gather(recomputed.sheets, packed)
                except msgspec.DecodeError as error:
                    yield f"{'an example' if kind is EXAMPLES else 'a unit'}'s state cannot be read: {error}"
        for table, expected in recomputed.rows.items():
            stored = audit.stateful_rows(self._snapshot, table, self._experiment.id)
            zeros = [0] * len(value_columns(table))
            for key in sorted(stored.keys() | expected.keys()):
                if (has := stored.get(key, zeros)) != (wants := expected.get(key, zeros)):
                    place = self._place(dict(zip(key_columns(table)[1:-1], key[1:-1], strict=True)))
                    columns = "/".join(value_columns(table))
                    yield f"{table.name} {place}: {columns} are {has}, but the examples give {wants}"
        stateful = dict(sheets.scan_sheets(self._snapshot, number, tables.sheets.c.stateful == STATEFUL))
        for own in sorted(stateful.keys() | packed.keys()):
            if stateful.get(own, b"") != packed.get(own, b""):
                yield f"{self._sheet(own)}: it is not what the examples give"

    def _sheets_across_resolutions(self) -> Iterator[str]:
        complete = [DAY, HOUR] if self._experiment.hours_from is None else [DAY]
        stored = sheets.scan_sheets(self._snapshot, self._experiment.id)
        for series, members in groupby(stored, lambda own: own[0]._replace(resolution=0, bucket=0, stateful=0)):
            sums: dict[sheets.Key, bytes] = {}
            try:
                for key, packed in members:
                    lines = sheets.unpack(packed, sheets.KINDS[key.kind])
                    _gather({series._replace(resolution=key.resolution): [lines]}, sums)
            except (ValueError, TypeError):
                yield f"{self._sheet(series)}: one of its sheets cannot be read"
                continue
            for resolution in complete:
                if sums.get(series._replace(resolution=resolution), b"") != sums.get(series, b""):
                    yield f"{self._sheet(series)}: its {_RESOLUTIONS[resolution]} do not add up to it"

    def _sheet(self, key: sheets.Key) -> str:
        table = sheets.KINDS[key.kind]
        place = {name: value for name, value in key._asdict().items() if name in key_columns(table)[1:-1]}
        return f"the sheet of {table.name} {self._place(place)}"

    def _across_resolutions(self) -> Iterator[str]:
        """Events without ids leave no state, but their minutes, hours and days must still add up to their totals."""
        experiment = self._experiment
        for table in (*LASTING, *PASSING):
            keys, zeros = audit.series_columns(table), [0] * len(value_columns(table))
            for key, sums in audit.sums_by_resolution(self._snapshot, table, experiment.id).items():
                overall, total = key[keys.index("segment")] == OVERALL, sums.get(ALL_TIME, zeros)
                lasting = overall and table in LASTING
                complete = {
                    DAY: True,
                    HOUR: lasting or experiment.hours_from is None,
                    MINUTE: lasting or (overall and experiment.minutes_from is None),
                }
                for resolution, is_complete in complete.items():
                    if is_complete and (found := sums.get(resolution, zeros)) != total:
                        place = self._place(dict(zip(keys, key, strict=True)))
                        yield f"{table.name} {place}: its {_RESOLUTIONS[resolution]} add up to {found}, not {total}"

    def _place(self, key: dict[str, int]) -> str:
        parts = []
        for column, number in key.items():
            name = self._names.get((column.removesuffix("_a").removesuffix("_b"), number))
            if column == "resolution":
                parts.append(_RESOLUTIONS.get(number, str(number)))
            elif number or column not in {"segment", "bucket"}:
                parts.append(f"{column} {number if name is None else shown(name)}")
        return f"({', '.join(parts)})"


def _gather(additions: sheets.Additions, into: dict[sheets.Key, bytes]) -> None:
    """Move them into packed sheets, which take an eighth of the memory."""
    for key, parts in additions.items():
        table = sheets.KINDS[key.kind]
        into[key] = sheets.pack(sheets.total([sheets.unpack(into.get(key, b""), table), *parts], table))
    additions.clear()
