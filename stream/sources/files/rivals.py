"""A second column that also says right or wrong, such as `llm_judge` beside `exact_match`."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

import polars as pl

from stream.events.values import shown
from stream.sources.files import words
from stream.sources.files.cells import outcome_cell
from stream.sources.files.options import Caveat, Doubt, Readings, flags, plural
from stream.sources.files.rows import WEIGHT
from stream.sources.files.sample import Column


def is_verdict(own: Column) -> bool:
    """Not `format_ok`, nor `baseline_correct`, nor whether a call went through."""
    is_other = own.says(words.FEATURES, words.ARM_VALUES, words.MISTAKES) or own.means(words.STATUSES)
    return own.says(words.VERDICTS, words.JUDGES) and not is_other and len(own.values) > 1 and own.is_binary


@dataclass
class Rival:
    chosen: Column
    other: Column
    _marks: dict[tuple[str, ...], Counter[tuple[bool, bool]]] = field(default_factory=lambda: defaultdict(Counter))

    def add(self, rows: pl.DataFrame, models: list[str]) -> None:
        kinds = rows.group_by(*models, str(self.chosen.index), str(self.other.index)).agg(pl.sum(WEIGHT))
        for *model, chosen, other, size in kinds.fill_null("").iter_rows():
            first, second = outcome_cell(chosen), outcome_cell(other)
            if isinstance(first, bool) and isinstance(second, bool):
                self._marks[tuple(model)][first, second] += size

    def caveat(self) -> Caveat | None:
        """Raises `Doubt` if the two name different winners, unless the chosen one is plainly called `correct`."""
        marks = self._marks.values()
        if not (differing := sum(own[True, False] + own[False, True] for own in marks)):
            return None
        problem = f"{shown(self.other.name)} disagrees with {shown(self.chosen.name)} in {plural(differing, 'row')}"
        if self._best(0).isdisjoint(self._best(1)) and words.key(self.chosen.name) not in words.USUAL["correct"][0]:
            both = self.chosen, self.other
            readings: Readings = {f"{shown(own.name)} decides": [("correct", own.name)] for own in both}
            raise Doubt(f"{problem}, and puts another model first", readings)
        shifts = sorted(abs(own[True, False] - own[False, True]) for own in marks)
        message = f"{problem}, and is not used; say which decides, as with {flags([('correct', self.chosen.name)])}"
        return Caveat("verdict_assumed", message, sum(shifts[-2:]))

    def _best(self, side: int) -> set[tuple[str, ...]]:
        rates = {
            model: sum(size for pair, size in own.items() if pair[side]) / own.total()
            for model, own in self._marks.items()
        }
        best = max(rates.values())
        return {model for model, rate in rates.items() if rate == best}
