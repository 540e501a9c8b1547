"""Labels that no prediction has come for."""

from collections.abc import Collection, Iterator
from typing import ClassVar

from storage.aggregates.buckets import OVERALL, Span, cover
from storage.aggregates.reading import Lines
from storage.aggregates.store import MODELS, STATEFUL
from storage.arrays import Ints
from storage.database import Connection
from stream.aggregation.statistic import Statistic
from stream.state.answers import Cells
from stream.state.examples import Examples
from stream.state.slots import LABEL, NONE

NUMBER = -4


class UnmatchedLabels(Statistic, frozen=True):
    """They have neither a model nor a time."""

    by_segment: ClassVar[bool] = False

    def cells(self, examples: Examples) -> Iterator[Cells]:
        if examples.has(LABEL):
            alone = ((examples.shared(LABEL) != NONE) & (examples.states.models == 0)).nonzero()[0]
            yield examples.without_answer(alone, 0, 0, 0)

    def value(self, part: int, lines: Lines) -> Ints:
        return lines.amounts


def unmatched_label_counts(snapshot: Connection, ids: Collection[int]) -> dict[tuple[int, bool], int]:
    """By (experiment, whether they still wait for a prediction)."""
    found = UnmatchedLabels().read(snapshot, NUMBER, MODELS, ids, [OVERALL], cover(Span()), ("experiment", "origin"))
    return {(experiment, origin == STATEFUL): n for (experiment, origin), [n] in found}
