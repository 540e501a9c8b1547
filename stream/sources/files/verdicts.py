"""What a column of yes and no says of an answer, and what follows when two such columns disagree."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto

import polars as pl

from stream.events.values import shown
from stream.sources.files import words
from stream.sources.files.cells import outcome_cell
from stream.sources.files.options import Ambiguous, Caveat, Readings, ReadOptions, flags, plural
from stream.sources.files.sample import Column
from stream.sources.files.table import WEIGHT


class Meaning(Enum):
    RIGHT = auto()  # passed, exact_match
    JUDGED = auto()  # llm_judge, overall
    ANSWERED = auto()  # success, api_ok: perhaps only that the call went through
    GOOD = auto()  # converted, format_ok, top5_correct: that something else went well
    WRONG = auto()  # failed, hallucinated, not_correct
    OUTSIDE = auto()  # judge_failed, api_error: never a verdict on the model
    UNKNOWN = auto()


def verdict(own: Column) -> Meaning | None:
    """None unless the column holds yes and no."""
    if not own.is_binary:
        return None
    if own.says(words.TROUBLES) and words.OUTSIDE.search(own.name):
        return Meaning.OUTSIDE
    if words.denies(own.name) and not _is_spelt(own):
        return Meaning.WRONG
    if own.says(words.MISTAKES, words.HARMS) and not _is_spelt(own):
        return Meaning.UNKNOWN if own.says(words.VERDICTS, words.DENIALS) else Meaning.WRONG
    if own.means(words.STATUSES) and (own.says(words.VERDICTS) or words.key(own.name) == "status"):
        return Meaning.ANSWERED
    if own.says(words.VERDICTS, words.JUDGES) and not own.says(words.FEATURES):
        return Meaning.RIGHT if own.says(words.VERDICTS) else Meaning.JUDGED
    return Meaning.GOOD if own.says(words.OUTCOMES) else Meaning.UNKNOWN


def roles_of(own: Column) -> list[str]:
    """Those that the column may have as a verdict."""
    if _is_spelt(own):
        return ["correct"]
    return {Meaning.WRONG: ["wrong"], Meaning.UNKNOWN: ["correct", "wrong"]}.get(
        verdict(own) or Meaning.UNKNOWN, ["correct"]
    )


def is_rival(own: Column) -> bool:
    return verdict(own) in (Meaning.RIGHT, Meaning.JUDGED) and len(own.values) > 1 and not own.says(words.ARM_VALUES)


def direction_of(own: Column, options: ReadOptions, *, is_outcome: bool) -> str | None:
    """Which way a column of scores is better, if its cells or a flag say so. An outcome's is turned as it is read."""
    if words.key(own.name) in map(words.key, options.named("wrong")):
        return "higher" if is_outcome else "lower"
    return "higher" if _is_spelt(own) or (is_outcome and verdict(own) is Meaning.RIGHT) else None


def _is_spelt(own: Column) -> bool:
    """Cells such as `pass` say it themselves, whatever the column's name."""
    return any(cell.lower().startswith(("pass", "correct", "succe")) for cell in own.values)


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
        """Raises `Ambiguous` if the two name different winners, unless the chosen one is plainly called `correct`."""
        marks = self._marks.values()
        if not (differing := sum(own[True, False] + own[False, True] for own in marks)):
            return None
        problem = f"{shown(self.other.name)} disagrees with {shown(self.chosen.name)} in {plural(differing, 'row')}"
        if self._best(0).isdisjoint(self._best(1)) and words.key(self.chosen.name) not in words.USUAL["correct"][0]:
            both = self.chosen, self.other
            readings: Readings = {f"{shown(own.name)} decides": [("correct", own.name)] for own in both}
            raise Ambiguous(f"{problem}, and puts another model first", readings)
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
