"""What examples and units contribute to the aggregates: every statistic's cells, in every segment. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from storage.aggregates.buckets import HOUR, MINUTE, OVERALL, Span
from storage.aggregates.store import DELTA_KEYS, STATEFUL, STATELESS, Series
from storage.arrays import Ints, pieces, summed, table_of
from storage.examples.states import EXAMPLES, StateTable
from stream.aggregation import work
from stream.aggregation.definitions import Definitions, Generation
from stream.state import slots, units
from stream.state.answers import Answers, Cells, Memberships
from stream.state.examples import Examples
from stream.state.slots import States
from stream.state.units import Units, UnitStates


def examples_of(states: States, definitions: Definitions) -> Iterator[tuple[Examples, Generation, Ints]]:
    """In pieces of one generation and of bounded work, each with the indexes of its examples."""
    generations = states.headers[slots.GENERATION]
    for number in np.bincount(generations).nonzero()[0].tolist():
        own, generation = states.only(is_own := generations == number), definitions.under(number)
        for piece in pieces(work.counts_of(own, generation), work.PIECE):
            yield Examples(own.part(piece), generation.scoring), generation, is_own.nonzero()[0][piece]


def units_of(
    states: UnitStates, definitions: Definitions, spans: Sequence[Span] | None = None
) -> Iterator[tuple[Units, Generation]]:
    """By generation. Their means are over these spans, or else over all that their generation does not exclude."""
    generations = states.headers[units.GENERATION]
    for number in np.bincount(generations).nonzero()[0].tolist():
        own, generation = states.where((generations == number)[states.lines[units.UNIT]]), definitions.under(number)
        if len(definitions.thresholds) > 1:
            for origin, model in definitions.suspended(number, np.unique(own.lines[units.MODEL]).tolist()):
                own = own.where((own.lines[units.ORIGIN] != origin) | (own.lines[units.MODEL] != model))
        if (own := own.within(generation.kept if spans is None else spans)).lines.size:
            yield Units(own, generation.scoring.numbers), generation


def unit_lines(examples: Examples, generation: Generation, sign: int) -> Iterator[Ints]:
    """What these examples add to their units, as `UnitStates.lines` but with each unit's hash."""
    for number, statistic in generation.statistics.items():
        if (sums := statistic.unit_sums(examples)) is None:
            continue
        answers, cell, amount = table_of(len(sums[0]), *sums).compress(examples.in_unit[sums[0]], axis=1)
        index, segment = examples.memberships.of(examples.example[answers])
        own = answers[index]
        origin = examples.by_threshold[own] * generation.origin * statistic.follows_threshold
        minute, n = examples.minute[own], sign * examples.weight[examples.example[own]]
        who = examples.unit[own], segment, examples.model[own]
        yield table_of(len(own), *who, number, origin, cell[index], minute, minute, n, n * amount[index])


class _Held(NamedTuple):
    """Lines of (origin, minute, model, other model, cell, *amounts), not yet repeated for each of their segments."""

    lines: Ints
    example: Ints
    memberships: Memberships | None  # None where they count only overall

    def within(self, segments: slice) -> Ints:
        """As lines of a delta."""
        if self.memberships is None:
            own = self.lines[:, : 0 if segments.start > OVERALL else None]
            return table_of(own.shape[1], own[0], OVERALL, *own[1:])
        index, segment = self.memberships.between(segments).of(self.example)
        lines = np.empty((len(self.lines) + 1, len(index)), dtype=np.int64)
        self.lines.take(index, axis=1, out=lines[1:], mode="clip")
        lines[0], lines[1], minute = lines[1], segment, self.lines[1]
        np.copyto(lines[2], (minute // (HOUR // MINUTE) * (HOUR // MINUTE))[index], where=segment != OVERALL)
        return lines


class Deltas:
    """Changes to the aggregates, held until they are taken."""

    def __init__(self) -> None:
        self.earliest: dict[int, int] = {}  # by experiment, the first time whose matched blocks may change
        self._held: dict[Series, list[_Held]] = defaultdict(list)
        self._size = 0

    def add_examples(
        self, experiment: int, own: Examples, generation: Generation, sign: int, *, stateful: bool
    ) -> None:
        for number, statistic in generation.statistics.items():
            self._add(experiment, number, own, statistic.cells(own), generation, sign, stateful)

    def add_units(self, experiment: int, own: Units, generation: Generation, sign: int, *, stateful: bool) -> None:
        for number, statistic in generation.statistics.items():
            self._add(experiment, number, own, statistic.unit_cells(own), generation, sign, stateful)

    def is_full(self) -> bool:
        return self._size >= work.HELD

    def take(self) -> Iterator[dict[Series, Ints]]:
        """As the store takes them, in pieces. Those go by ranges of segments, so that no row is in two."""
        held, self._held, self._size = self._held, defaultdict(list), 0
        taken, size = dict[Series, Ints](), 0
        for series, own in held.items():
            for segments in _ranges_of_segments(own):
                if size >= work.PIECE or series in taken:
                    yield taken
                    taken, size = {}, 0
                lines = summed(np.concatenate([one.within(segments) for one in own], axis=1), DELTA_KEYS)
                if lines.size:
                    taken[series], size = lines, size + lines.shape[1]
        yield taken

    def _add(
        self,
        experiment: int,
        number: int,
        answers: Answers,
        contributed: Iterable[Cells],
        generation: Generation,
        sign: int,
        stateful: bool,
    ) -> None:
        statistic = generation.statistics[number]
        for part, example, by_threshold, own in contributed:
            if not len(example):
                continue
            if number >= 0 and part % 2 == 0:
                first = int(own[0].min()) * MINUTE
                self.earliest[experiment] = min(first, self.earliest.get(experiment, first))
            own[4:] *= sign
            is_decided = statistic.follows_threshold and not stateful and generation.origin != STATELESS
            origin = np.where(by_threshold, generation.origin, STATELESS) if is_decided else STATEFUL * stateful
            memberships = answers.memberships if statistic.by_segment and answers.memberships.segment.any() else None
            held = _Held(table_of(len(example), origin, *own), example, memberships)
            self._held[Series(experiment, number, part)].append(held)
            self._size += held.lines.size


def _ranges_of_segments(held: Sequence[_Held]) -> Iterable[slice]:
    """Each with about a piece of lines."""
    split = [(own.example, own.memberships) for own in held if own.memberships]
    if sum(len(example) * len(own.segment) // own.examples for example, own in split) < work.PIECE:
        return [slice(OVERALL, 2**31)]
    segment = np.concatenate([own.segment for _, own in split])
    lines = np.concatenate([np.bincount(example, minlength=own.examples)[own.example] for example, own in split])
    return pieces(np.bincount(segment, lines).astype(np.int64), work.PIECE)


def add_states(
    deltas: Deltas,
    experiment: int,
    table: StateTable,
    stored: Mapping[bytes, bytes],
    definitions: Definitions,
    moves: Sequence[tuple[int, bool]],
) -> Iterator[None]:
    """Add what stored examples or units contribute, for each (sign, stateful). Yields after each piece."""
    packed = list(stored.values())
    for piece in pieces(np.fromiter(map(len, packed), np.int64), work.PIECE):
        if table is EXAMPLES:
            for examples, generation, _ in examples_of(States.unpack(packed[piece]), definitions):
                for sign, stateful in moves:
                    deltas.add_examples(experiment, examples, generation, sign, stateful=stateful)
                yield
        else:
            for answers, generation in units_of(UnitStates.unpack(packed[piece]), definitions):
                for sign, stateful in moves:
                    deltas.add_units(experiment, answers, generation, sign, stateful=stateful)
                yield
