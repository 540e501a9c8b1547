"""Rows whose call or judging failed. They are scored like the others, but may say nothing of the model."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import polars as pl

from stream.events.values import shown
from stream.sources.files import words
from stream.sources.files.cells import number_cell, outcome_cell
from stream.sources.files.options import Caveat, plural
from stream.sources.files.sample import Column
from stream.sources.files.table import WEIGHT, mapped
from stream.sources.files.verdicts import Meaning, verdict

_FAILED = re.compile(r"(?i)\W*(\w*(error|exception|timeout)|timed.out|rate.?limit\w*|429|5\d\d)(\W*$|:)")
# A cell says that something outside the model failed, or that something failed, or neither.
_SURE, _LIKELY, _NO = 2, 1, 0


def may_mark(own: Column) -> bool:
    is_telling = own.says(words.ANSWERS, words.PREDICTIONS) and not own.numbers and any(map(_FAILED.match, own.values))
    is_report = own.says(words.TROUBLES, words.REPORTS) or verdict(own) is Meaning.ANSWERED
    return is_telling or (is_report and not own.is_fractional)


@dataclass
class Failures:
    """Those that one column marks."""

    column: Column
    _rows: Counter[tuple[str, int, bool | None]] = field(default_factory=Counter)  # by model, mark and outcome

    def add(self, rows: pl.DataFrame, models: list[str], rights: pl.Series) -> None:
        marks = mapped(rows[str(self.column.index)], self._mark, pl.Int8)
        model = pl.concat_str([pl.col(own).str.strip_chars() for own in models] or [pl.lit("")], separator="/")
        kinds = rows.select(WEIGHT, model=model, mark=marks, right=rights).group_by("model", "mark", "right")
        for name, mark, right, size in kinds.sum().iter_rows():
            self._rows[name or "", mark, right] += size

    def among(self, rows: pl.DataFrame) -> pl.Series:
        return mapped(rows[str(self.column.index)], self._mark, pl.Int8) == self._level

    def caveats(self) -> Iterator[Caveat]:
        level = self._level
        for model in sorted({model for model, mark, _ in self._rows if mark == level}):
            wrong, right, scored = (self._rows[model, level, own] for own in (False, True, None))
            marked = plural(wrong + right + scored, "row") + f" of {shown(model)}" * bool(model)
            message = (
                f"{shown(self.column.name)} marks a failed call or failed judging in {marked}, which still count; "
            )
            message += "--unscored skip leaves them out, and --unscored wrong keeps them"
            yield Caveat("errors_wrong", message, wrong + right + scored, None if right or scored else model or None)

    @property
    def _level(self) -> int:
        """A column that marks every wrong answer only explains them. One that marks right answers means no failure."""
        sizes: Counter[tuple[int, bool]] = Counter()
        for (_, mark, right), size in self._rows.items():
            sizes[mark, bool(right)] += size
        is_likely = sizes[_NO, False] and sizes[_LIKELY, True] <= sizes[_LIKELY, False] / 10
        return _LIKELY if is_likely and not sizes[_SURE, False] + sizes[_SURE, True] else _SURE

    def _mark(self, cell: str) -> int:
        own, said, is_number = self.column, outcome_cell(cell), number_cell(cell) > 1
        if own.says(words.TROUBLES) and not own.says(words.DENIALS, words.VERDICTS) and not is_number:
            is_marked = said and str(said).lower() not in ("none", "no error", "no_error", "ok", "-", "[]", "{}")
            is_marked = is_marked and not (said is True and cell.lower().startswith(("pass", "succ", "corr")))
            return _NO if not is_marked else _SURE if words.OUTSIDE.search(f"{own.name} {cell}") else _LIKELY
        if _FAILED.match(cell) and (not is_number or {"status", "code"} & words.words(own.name)):
            return _LIKELY if own.says(words.ANSWERS, words.PREDICTIONS) else _SURE
        return _LIKELY if said is False and own.means(words.STATUSES) else _NO
