"""From events to the slots that they fill, with numbers for their names. No I/O."""

from itertools import chain
from typing import Any

import numpy as np

from storage.arrays import Flags, Ints, ranges, table_of
from storage.database.tables import digests
from stream.aggregation.catalog import Catalog
from stream.aggregation.draft import number_of
from stream.events.columns import Coded, Columns, Kind
from stream.events.reader import Says
from stream.state import slots
from stream.state.examples import outcome_value
from stream.state.slots import MICROSECONDS, NONE, as_bits
from stream.state.tokens import NUMERIC, tokens_of

_NUMBERS = {"probability": slots.PROBABILITY, "certainty": slots.CERTAINTY, "audited": slots.AUDITED}
_LONG_BEFORE = 2**60  # microseconds


def slots_of(events: Columns, example: Ints, catalog: Catalog) -> tuple[Ints, Ints]:
    """The slots, as `States.merged` takes them, and the row of the event that filled each."""
    numbered = events.kinds.spread(_numbered(kind, catalog) for kind in events.kinds.values)
    model, says, outcome, label = numbered.reshape(-1, 4).T
    time, is_unusable = np.rint(events.time * MICROSECONDS).astype(np.int64), says == Says.UNUSABLE
    parts = []
    if "prediction" in events.numbers:
        own = _rows((outcome != NONE) & (outcome >> 3 == NUMERIC) & ~np.isnan(events.numbers["prediction"]))
        outcome[own] += tokens_of(events.numbers["prediction"][own]) - NUMERIC << 3
    if "label" in events.numbers:
        own = _rows((label == NUMERIC) & ~np.isnan(events.numbers["label"]))
        label[own] = tokens_of(events.numbers["label"][own])

    def fill(rows: Ints, slot: Any, value: Any, *, of_model: bool = True, time: Ints = time) -> None:
        if len(rows):
            parts.append(
                table_of(len(rows), example[rows], model[rows] if of_model else 0, slot, time[rows], value, rows)
            )

    # An audit changes nothing of what it checks, so it files nothing.
    fill(_rows(says <= Says.SCORES), slots.FILED, 0)
    fill(_rows(is_unusable), slots.UNUSABLE, 0)
    for slot, values in ((slots.OUTCOME, outcome), (slots.LABEL, label), (slots.UNIT, _units(events, catalog))):
        fill(rows := _rows(values != NONE), slot, values[rows])
    for name, slot in _NUMBERS.items():
        if (numbers := events.numbers.get(name)) is not None:
            fill(rows := _rows(~np.isnan(numbers)), slot, as_bits(numbers[rows]))
    if events.score_names.values:
        fill(*_scores(events, catalog))
    if any(events.segments.values):
        # A rejected event's segments hold only until a usable one gives its own.
        fill(*_segments(events, catalog), of_model=False, time=time - _LONG_BEFORE * is_unusable)
    table = np.concatenate(parts, axis=1) if parts else np.empty((6, 0), dtype=np.int64)
    return table[:-1], table[-1]


def _rows(flags: Flags) -> Ints:
    return flags.nonzero()[0]


def _numbered(kind: Kind, catalog: Catalog) -> tuple[int, int, int, int]:
    prediction, label = (None if text is None else catalog.class_token(text) for text in (kind.prediction, kind.label))
    outcome = outcome_value(kind.says, prediction) if kind.says <= Says.FAILED else NONE
    return catalog.models[kind.model] if kind.model else 0, kind.says, outcome, NONE if label is None else label


def _units(events: Columns, catalog: Catalog) -> Ints:
    """Half a hash, since every example stores it: a collision would only join two units."""
    found = np.full(len(events), NONE)
    for name in ("unit_id", catalog.rules.unit or ""):
        if len(rows := _rows(events.has(name))):
            units = Coded.of(events.texts[name][rows].tolist())
            found[rows] = (digests(units.values, 8).view(">i8") ^ NONE)[units.codes]
    return found


def _scores(events: Columns, catalog: Catalog) -> tuple[Ints, Ints, Ints]:
    number = number_of(catalog.definitions, catalog.rules)
    numbers = events.score_names.spread(number(name) or 0 for name in events.score_names.values)
    rows, is_known = np.arange(len(events)).repeat(events.scores_each), numbers > 0
    return rows[is_known], slots.SCORES + numbers[is_known], as_bits(events.scores[is_known])


def _segments(events: Columns, catalog: Catalog) -> tuple[Ints, Ints, Ints]:
    distinct, codes = events.segments.values, events.segments.codes
    pairs = Coded.of(chain.from_iterable(distinct))
    key, segment = pairs.spread(map(catalog.segment_numbers, pairs.values)).T
    sizes = np.fromiter(map(len, distinct), np.int64)
    own = ranges((sizes.cumsum() - sizes)[codes], sizes[codes])
    return np.arange(len(events)).repeat(sizes[codes]), -key[own], segment[own]
