"""Whether two models made the same prediction, and whether those examples got a label."""

from collections.abc import Collection, Iterator
from typing import ClassVar

from storage.aggregates.buckets import OVERALL, Span, cover
from storage.aggregates.reading import Lines
from storage.aggregates.store import PAIRS
from storage.arrays import Ints
from storage.database import Connection
from stream.aggregation.statistic import Statistic, histogram
from stream.state.answers import Cells
from stream.state.examples import WRONG, Examples
from stream.state.slots import NONE

NUMBER = -3


class Agreement(Statistic, frozen=True):
    """Its cells: the same and labelled, the same and unlabelled, and those two for predictions that differ."""

    by_segment: ClassVar[bool] = False

    def cells(self, examples: Examples) -> Iterator[Cells]:
        prediction, is_unlabelled = examples.prediction, examples.outcome > WRONG
        a, b = examples.pairs_where(prediction != NONE)
        yield examples.each_pair(a, b, 2 * (prediction[a] != prediction[b]) + (is_unlabelled[a] | is_unlabelled[b]))

    def value(self, part: int, lines: Lines) -> Ints:
        return histogram(lines.cell, lines.amounts[0], 4)


def agreement_counts(snapshot: Connection, ids: Collection[int], span: Span) -> list[list[int]]:
    """Rows of (experiment, the lower model, the higher, *the four cells)."""
    found = Agreement().read(snapshot, NUMBER, PAIRS, ids, [OVERALL], cover(span), ("experiment", "model", "other"))
    return [keys + counts for keys, counts in found]
