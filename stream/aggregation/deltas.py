"""What examples and units contribute to the aggregates: every statistic's cells, in every segment. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from storage.aggregates.buckets import HOUR, MINUTE, OVERALL, Span
from storage.aggregates.store import DELTA_KEYS, STATEFUL, STATELESS, Series
from storage.arrays import Ints, pieces, summed, table_of
from storage.examples.states import EXAMPLES, StateTable
from stream.aggregation import work
from stream.aggregation.definitions import Definitions, Generation
from stream.state import slots, units
from stream.state.answers import Answers, Cells
from stream.state.examples import Examples
from stream.state.slots import States
from stream.state.units import Units, UnitStates


def examples_of(states: States, definitions: Definitions) -> Iterator[tuple[Examples, Generation, Ints]]:
    """In pieces of one generation and of bounded work, each with the indexes of its examples."""
    generations = states.headers[slots.GENERATION]
    for number in np.unique(generations).tolist():
        own, generation = states.only(is_own := generations == number), definitions.under(number)
        for piece in pieces(work.counts_of(own), work.PIECE):
            yield Examples(own.part(piece), generation.scoring), generation, is_own.nonzero()[0][piece]


def units_of(
    states: UnitStates, definitions: Definitions, spans: Sequence[Span] | None = None
) -> Iterator[tuple[Units, Generation]]:
    """By generation. Their means are over these spans, or else over all that their generation does not exclude."""
    generations = states.headers[units.GENERATION]
    for number in np.unique(generations).tolist():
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
        index, segment = examples.in_segments(examples.example[answers])
        own = answers[index]
        origin = examples.by_threshold[own] * generation.origin * statistic.follows_threshold
        minute, n = examples.minute[own], sign * examples.weight[examples.example[own]]
        who = examples.unit[own], segment, examples.model[own]
        yield table_of(len(own), *who, number, origin, cell[index], minute, minute, n, n * amount[index])


class Deltas:
    """Changes to the aggregates, held until they are taken."""

    def __init__(self) -> None:
        self.size = 0  # in numbers
        self.earliest: dict[int, int] = {}  # by experiment, the first time whose matched blocks may change
        self._lines: dict[Series, list[Ints]] = defaultdict(list)

    def add_examples(
        self, experiment: int, own: Examples, generation: Generation, sign: int, *, stateful: bool
    ) -> None:
        for number, statistic in generation.statistics.items():
            self._add(experiment, number, own, statistic.cells(own), generation, sign, stateful)

    def add_units(self, experiment: int, own: Units, generation: Generation, sign: int, *, stateful: bool) -> None:
        for number, statistic in generation.statistics.items():
            self._add(experiment, number, own, statistic.unit_cells(own), generation, sign, stateful)

    def take(self) -> dict[Series, Ints]:
        """As the store takes them."""
        taken = {series: summed(np.concatenate(own, axis=1), DELTA_KEYS) for series, own in self._lines.items()}
        self._lines.clear()
        self.size = 0
        return {series: lines for series, lines in taken.items() if lines.size}

    def is_full(self) -> bool:
        """Whether they should be written now. Most add up to so few lines that they can wait for the rest."""
        if self.size < work.HELD:
            return False
        for series, lines in self.take().items():
            self._lines[series].append(lines)
            self.size += lines.size
        return self.size >= work.HELD // 2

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
            origin = np.where(by_threshold & statistic.follows_threshold, generation.origin, STATELESS)
            lines = table_of(len(example), STATEFUL if stateful else origin, OVERALL, *own)
            if statistic.by_segment and answers.has_segments:
                index, segment = answers.in_segments(example)
                lines = lines.take(index, axis=1)
                lines[1] = segment
                lines[2] = np.where(segment == OVERALL, lines[2], (own[0] - own[0] % (HOUR // MINUTE))[index])
            self._lines[Series(experiment, number, part)].append(lines)
            self.size += lines.size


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
