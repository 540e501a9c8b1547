"""Merging one experiment's events into the stored examples, beside other writers who do the same."""

from collections.abc import Collection, Sequence
from itertools import compress, repeat
from operator import ne
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from storage.arrays import Flags, Floats, Ints, pieces
from storage.database import Connection
from storage.database.tables import digests
from storage.examples import states
from storage.examples.deadlines import Known
from storage.examples.states import EXAMPLES, KEY_BYTES, key_of
from stream.aggregation.changes import Counting, ExperimentChanges
from stream.aggregation.definitions import Definitions
from stream.aggregation.encoding import slots_of
from stream.aggregation.samples import Names
from stream.aggregation.work import Allowance
from stream.events.columns import Coded, Columns
from stream.events.reader import Says
from stream.state.examples import Examples
from stream.state.slots import COPIES, DEFAULT_LABEL, GENERATION, LABEL, NONE, PROBABILITY, States

_PIECE = 300_000  # slots that are merged at once
_PIECES_HELD = 4


class _Piece(NamedTuple):
    """Some examples, in order of their keys, and their events."""

    keys: list[bytes]
    before: list[bytes | None]  # None where no state is stored
    names: Names
    rows: Ints  # of their events, in order of arrival
    example: Ints  # for each of those, the index of its example


class _Merged(NamedTuple):
    old: States
    added: tuple[Ints, Ints]  # as `slots_of` gives them
    new: States
    due: Floats  # for each example, when it gets the default label, or NaN
    alone: Ints  # the rows of events that count by themselves, since their `event_id` is new


class Merge:
    """Making one reads the stored states and spends the `allowance` on all the work ahead. `write` does that work.

    Writers seldom share an example. So unless it is `locking`, it hopes that none does, and `write` raises `Conflict`
    if one did.
    """

    def __init__(
        self, transaction: Connection, events: Columns, changes: ExperimentChanges, allowance: Allowance, locking: bool
    ) -> None:
        self._events, self._changes, self._allowance, self._locking = events, changes, allowance, locking
        keys = events.segments.spread(map(len, events.segments.values))
        self._sizes, has_id = 3 + events.scores_each + keys, events.has("id")  # the slots of each event, at most
        self._pieces = self._read(transaction, has_id.nonzero()[0]) if has_id.any() else []
        self._merged: list[_Merged] = []  # of the first few pieces, to spare merging those twice
        alone = [(~has_id).nonzero()[0]]
        for piece in self._pieces:
            self._spend((merged := self._merge(piece)).new)
            self._merged += [merged] if len(self._merged) < _PIECES_HELD else []
            alone.append(merged.alone)
        self._count_alone(np.concatenate(alone))

    def write(self, transaction: Connection) -> None:
        """Store the new states, and hand on contribution(new) - contribution(old)."""
        for piece in self._pieces:
            self._write(transaction, piece, self._merged.pop(0) if self._merged else None)
        self._changes.notices.about_events(self._events, self._changes.catalog)

    def _read(self, transaction: Connection, rows: Ints) -> list[_Piece]:
        ids, experiment = Coded.of(self._events.texts["id"][rows].tolist()), self._changes.catalog.id
        unordered = digests(ids.values, KEY_BYTES)
        arrival = np.ndarray(len(unordered), ">u8", unordered, strides=unordered.strides).argsort()
        keys, names = unordered[arrival].tolist(), np.fromiter(ids.values, object)
        example = np.empty_like(arrival)
        example[arrival] = np.arange(len(arrival))
        example = example[ids.codes]
        if self._locking:
            stored = states.lock_examples(transaction, experiment, keys, self._changes.now)
        else:
            stored = states.read_states(transaction, EXAMPLES, experiment, keys)
        before, sizes = list(map(stored.get, keys)), np.bincount(example, self._sizes[rows]).astype(np.int64)
        if sizes.sum() + sum(map(len, stored.values())) // 5 < _PIECE:
            return [_Piece(keys, before, Names(names, arrival), rows, example)]
        sizes += np.fromiter(map(len, map(stored.get, keys, repeat(b""))), np.int64, len(keys)) // 5
        found = []
        for piece in pieces(sizes, _PIECE):
            own = ((piece.start <= example) & (example < piece.stop)).nonzero()[0]
            found.append(
                _Piece(keys[piece], before[piece], Names(names, arrival[piece]), rows[own], example[own] - piece.start)
            )
        return found

    def _merge(self, piece: _Piece) -> _Merged:
        """An `event_id` leaves an empty state. While all its events are unusable, it has a state like an example's."""
        catalog, rows, example = self._changes.catalog, piece.rows, piece.example
        base = old = States.unpack([own or b"" for own in piece.before])
        alone = rows[:0]
        if any(kind.once for kind in self._events.kinds.values):
            is_closed, alone = self._close(piece, np.array([own == b"" for own in piece.before]))
            rows, example = rows[~is_closed[example]], example[~is_closed[example]]
            base = States(old.headers, old.slots.compress(~is_closed[old.slots[0]], axis=1))
        events = self._take(rows)
        added = slots_of(events, example, catalog)
        new = base.merged(added[0], catalog.baseline)
        if (events.weight > 1).any():
            np.maximum.at(new.headers[COPIES], example, (events.weight - 1) * (old.models == 0)[example])
        return _Merged(old, added, new, settle(new, catalog.definitions, self._changes.now), alone)

    def _close(self, piece: _Piece, was_closed: Flags) -> tuple[Flags, Ints]:
        """Which of these ids stand for an `event_id` that has counted, and the rows of those that count now."""
        kinds = self._events.kinds
        flags = [(own.once, own.once and own.says != Says.UNUSABLE, own.continues) for own in kinds.values]
        once, usable, continues = np.array(flags)[kinds.codes[piece.rows]].T
        is_closed = np.zeros_like(was_closed)
        is_closed[piece.example[once & (usable | was_closed[piece.example])]] = True
        candidates = (usable & ~was_closed[piece.example]).nonzero()[0]
        is_first = np.zeros_like(once)
        is_first[candidates[np.unique(piece.example[candidates], return_index=True)[1]]] = True
        return is_closed, piece.rows[is_first | continues & np.roll(is_first, 1)]

    def _write(self, transaction: Connection, piece: _Piece, held: _Merged | None) -> None:
        changes, merged = self._changes, held or self._merge(piece)
        keys, before, packed = piece.keys, piece.before, merged.new.pack()
        is_changed = np.frombuffer(flags := bytes(map(ne, packed, before)), bool)
        if not is_changed.all():
            keys, before, packed = (list(compress(own, flags)) for own in (keys, before, packed))  # type: ignore[assignment]
        if self._locking:
            states.write_states(transaction, EXAMPLES, changes.catalog.id, keys, packed, changes.now)
        else:
            states.swap_examples(transaction, changes.catalog.id, keys, before, packed, changes.now)
        changes.notices.about_merge(merged.old, *merged.added, merged.new, changes.catalog)
        if held:
            _hand_on(merged.old.only(is_changed), merged.new.only(is_changed), piece.names, is_changed, changes)
        else:
            _hand_on([own or b"" for own in before], packed, piece.names, is_changed, changes)
        _queue(piece.names.ids, piece.names.place, np.where(is_changed, merged.due, np.nan), changes)

    def _count_alone(self, rows: Ints) -> None:
        catalog = self._changes.catalog
        for piece in pieces(self._sizes[rows], _PIECE):
            events = self._take(np.sort(rows[piece]))
            own = States.empty(len(events)).merged(slots_of(events, np.arange(len(events)), catalog)[0], 0)
            own.headers[GENERATION], own.headers[COPIES] = catalog.definitions.generation, events.weight - 1
            self._spend(own)
            self._changes.examples.append(Counting(own.pack() if piece.start else own, 1, stateful=False))

    def _spend(self, own: States) -> None:
        catalog = self._changes.catalog
        self._allowance.spend(catalog.id, own, catalog.definitions.under(catalog.definitions.generation))

    def _take(self, rows: Ints) -> Columns:
        return self._events if len(rows) == len(self._events) else self._events.take(rows)


def settle(own: States, definitions: Definitions, now: float) -> Floats:
    """Bring examples under the definitions in force. Gives the time at which each must be settled again, or NaN."""
    own.headers[GENERATION], own.headers[DEFAULT_LABEL] = definitions.generation, 0
    due = np.full(len(own), np.nan)
    if definitions.default_label is None:
        return due
    examples = Examples(own, definitions.under(definitions.generation).scoring)
    has_label = (examples.own(LABEL) != NONE) | (examples.shared(LABEL) != NONE)[examples.example]
    waits = ~has_label & ((examples.prediction != NONE) | (examples.own(PROBABILITY) != NONE))
    np.fmin.at(due, examples.example[waits], 60 * examples.minute[waits] + definitions.label_delay)
    is_due = due <= (now if definitions.label_delay else np.inf)
    own.headers[DEFAULT_LABEL, is_due] = definitions.tokens[definitions.default_label]
    return np.where(is_due, np.nan, due)


def settle_examples(transaction: Connection, known: Collection[Known], changes: ExperimentChanges) -> None:
    """Bring stored examples under the definitions in force, and give the default label to those for which it is due."""
    catalog, named = changes.catalog, {key_of(own) if isinstance(own, str) else own: own for own in known}
    stored = states.read_states(transaction, EXAMPLES, catalog.id, sorted(named), lock=True)
    old, every = States.unpack(list(stored.values())), [named[key] for key in stored]
    new = States(old.headers.copy(), old.slots)
    _queue(every, np.arange(len(every)), settle(new, catalog.definitions, changes.now), changes)
    is_changed = (new.headers != old.headers).any(axis=0) & (old.count(old.slots[0] >= 0) > 0)
    old, new = old.only(is_changed), new.only(is_changed)
    states.write_states(transaction, EXAMPLES, catalog.id, list(compress(stored, is_changed)), new.pack(), 0)
    names = Names(np.array([own if isinstance(own, str) else "" for own in every], dtype=object), np.arange(len(every)))
    _hand_on(old, new, names, is_changed, changes)


def _hand_on(
    old: States | list[bytes], new: States | list[bytes], names: Names, is_changed: Flags, changes: ExperimentChanges
) -> None:
    """The states are only those that changed."""
    if old.slots.size if isinstance(old, States) else any(old):
        changes.examples.append(Counting(old, -1))
    if is_changed.any():
        changes.examples.append(Counting(new, 1, names=Names(names.ids, names.place[is_changed])))


def _queue(known: Sequence[Known] | NDArray[np.object_], index: Ints, due: Floats, changes: ExperimentChanges) -> None:
    waiting = (~np.isnan(due)).nonzero()[0]
    for own, time in zip(index[waiting].tolist(), due[waiting].tolist(), strict=True):
        changes.deadlines[time].append(known[own])
