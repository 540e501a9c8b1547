"""A table's rows as events. The work is done a column at a time, since a column has few distinct cells."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, repeat
from typing import Any

import msgspec
import polars as pl
from msgspec import UNSET

from stream.events.fields import FIELD_NAMES
from stream.events.values import shown
from stream.sources.files.cells import (
    class_cell,
    count_cell,
    id_cell,
    name_cell,
    optional_cell,
    outcome_cell,
    score_cell,
)
from stream.sources.files.dates import Dates
from stream.sources.files.failures import Failures
from stream.sources.files.layout import Layout
from stream.sources.files.pieces import Naming, Piece, Unusable
from stream.sources.files.table import FAULT, NUMBER, RAW, WEIGHT, Table, raw_cells
from stream.sources.files.words import by_seniority

PIECE_ROWS = 5000
_Sent: Any = msgspec.defstruct("_Sent", FIELD_NAMES, gc=False)
_ENCODER = msgspec.json.Encoder()
Fields = dict[str, list[Any]]


@dataclass
class RowReader:
    table: Table
    layout: Layout
    dates: Dates
    unscored_is_wrong: bool = False
    skipped: Sequence[Failures] = ()

    def pieces(self, frame: pl.DataFrame, naming: Naming) -> Iterator[Piece]:
        return (self._piece(some, naming) for some in frame.iter_slices(PIECE_ROWS))

    def _piece(self, frame: pl.DataFrame, naming: Naming) -> Piece:
        layout = self.layout
        frame, unusable = self._usable(frame)
        numbers = frame[NUMBER].to_list()
        fields = {role: self._column(frame, role, own) for role, own in layout.roles.items() if role != "ignore"}
        for name, own, role in (("segments", layout.segments, "model"), ("scores", layout.scores, "score")):
            if own:
                cells = zip(*(self._column(frame, role, [i]) for i in own.values()), strict=True)
                fields[name] = [{k: v for k, v in zip(own, row, strict=True) if v is not None} for row in cells]
        weights = frame[WEIGHT].to_list() if WEIGHT in frame.columns else [1] * len(numbers)
        if "weight" in fields:
            weights = [
                n * own if isinstance(own, int) else own for n, own in zip(weights, fields["weight"], strict=True)
            ]
        self._add_row_ids(fields, numbers, naming)
        each = [{"model": [naming.model or UNSET] * len(numbers)}]
        if role := layout.wide or "":
            each = [self._answers(frame, role, name) for name in sorted(layout.models, key=by_seniority)]
        failed = {numbers[i]: own.column.name for own in self.skipped for i in own.among(frame).arg_true()}
        sent = chain.from_iterable(zip(*(_events(own | fields) for own in each), strict=True))
        kept: list[tuple[int, Any, int]] = []
        for i, event in enumerate(sent):
            number, weight = numbers[i // len(each)], weights[i // len(each)]
            if not isinstance(weight, int):
                fault, weight = f"a weight is a whole number, not {shown(weight)}", 1
            elif number in failed:
                fault, event.correct = f"column {shown(failed[number])} marks a failure", None
                event.prediction = event.probability = event.scores = UNSET  # or a replay would count it after all
            else:
                fault = "" if type(event.correct) is bool else self._fault(event) or ""
            if fault:
                unusable += [Unusable(number, fault, _ENCODER.encode(event))] * min(weight, 10**6)
            elif weight:
                kept.append((number, event, weight))
        numbers, events, weights = ([own[i] for own in kept] for i in range(3))
        lines = _ENCODER.encode_lines(events).splitlines()
        return Piece(numbers, lines, unusable, weights if max(weights, default=1) > 1 else ())

    def _answers(self, frame: pl.DataFrame, role: str, model: str) -> Fields:
        """Those of one model of a wide table."""
        columns = {"probability": self.layout.probabilities.get(model), role: self.layout.models[model]}
        fields = {role: self._column(frame, role, [i]) for role, i in columns.items() if i is not None}
        return {"model": [model] * frame.height} | fields

    def _usable(self, frame: pl.DataFrame) -> tuple[pl.DataFrame, list[Unusable]]:
        """A missing outcome is reported by itself. A missing prediction would pass for a wrong answer."""
        width, vital = len(self.table.header), self.layout.names("model", "prediction", "label", "example_id")
        is_bad = pl.any_horizontal(pl.col(FAULT).is_not_null(), *(pl.col(name).is_null() for name in vital))
        unusable = []
        for row in frame.filter(is_bad).iter_rows(named=True):
            raw = row[RAW] or raw_cells(row.get(str(i)) for i in range(width))
            reason = row[FAULT] or f"it has fewer cells than the header's {width}"
            unusable += [Unusable(row[NUMBER], reason, raw)] * row.get(WEIGHT, 1)
        return frame.filter(~is_bad), unusable

    def _add_row_ids(self, fields: Fields, numbers: list[int], naming: Naming) -> None:
        """A row's number pairs the models of a wide table, and lets a row that was cut short be corrected."""
        is_sum = self.layout.is_summed
        if self.layout.wide and not (is_sum and naming.is_kept):
            given = fields.get("example_id") or [""] * len(numbers)
            fields["example_id"] = [own or f"{naming.row_prefix}{n}" for own, n in zip(given, numbers, strict=True)]
            return
        for i in [numbers.index(number) for number in naming.open_rows if number in numbers]:
            has_id = any(fields[role][i] for role in ("example_id", "event_id") if role in fields)
            # Predictions and labels that wait for each other are of no use without ids of their own.
            if not has_id and (not self.layout.has("example_id") or "correct" in fields):
                role = "event_id" if is_sum else "example_id"
                fields.setdefault(role, [UNSET] * len(numbers))[i] = f"{naming.row_prefix}{numbers[i]}"

    def _fault(self, event: Any) -> str | None:
        """Why an event with no outcome is unusable. Only the table knows the column, and which ids are row numbers."""
        layout = self.layout

        def column(role: str) -> str:
            return shown(event.model if role == layout.wide else self.table.header[layout.roles[role][0]])

        if event.successes or event.failures:
            return None
        if event.label in ("", None) and layout.has("label") and not layout.has("example_id", "correct"):
            event.example_id = UNSET  # or a replay would leave it waiting for a label that nobody can send
            return f"column {column('label')} is empty"
        if event.correct is not UNSET and not layout.has("prediction") and not layout.has_counts:
            if self.unscored_is_wrong or event.error:
                event.correct = False
            elif event.correct is None:
                return f"column {column('correct')} is empty, so the answer is neither right nor wrong"
            else:
                return f"column {column('correct')} must be true/false, 1/0 or yes/no, not {shown(event.correct)}"
        elif event.probability is not UNSET and event.prediction is UNSET and type(event.probability) is not float:
            if not self.unscored_is_wrong:
                return f"column {column('probability')} holds no probability"
            event.prediction, event.probability = "", UNSET
        elif event.scores is not UNSET and event.correct is event.prediction is UNSET:
            is_scored = any(isinstance(own, bool | float) for own in event.scores.values())
            return None if is_scored else "it has no score that is a number, true or false"
        return None

    def _column(self, frame: pl.DataFrame, role: str, columns: list[int]) -> list[Any]:
        converters: dict[str, Callable[[str], Any]] = {
            "correct": _inverted if self.layout.is_inverted else outcome_cell,
            "timestamp": self.dates.iso,
            **dict.fromkeys(("model", "criterion"), name_cell),
            **dict.fromkeys(("example_id", "unit_id"), id_cell),
            **dict.fromkeys(("prediction", "label"), partial(class_cell, decimal_comma=self.table.decimal_comma)),
            **dict.fromkeys(("score", "probability", "certainty"), score_cell),
            **dict.fromkeys(("successes", "failures", "total", "weight"), _count),
        }
        converters |= dict.fromkeys(("prediction", "label") if self.layout.is_measured else (), score_cell)
        parts = []
        for i in columns:
            convert = _flipped if i in self.layout.flipped else converters.get(role, _text)
            cells = frame[str(i)].fill_null("").to_list()
            parts.append(list(map({cell: convert(cell) for cell in set(cells)}.__getitem__, cells)))
        return parts[0] if len(parts) == 1 else list(map(_joined, zip(*parts, strict=True)))


def _events(fields: Fields) -> Iterator[Any]:
    """The roles that are no field of an event are spelt as fields that are."""
    if "total" in fields:
        given, rest = ("successes", "failures") if "successes" in fields else ("failures", "successes")
        counts = zip(fields[given], fields["total"], strict=True)
        fields[rest] = [total - some if type(total) is type(some) is int else None for some, total in counts]
    if "score" in fields:
        fields["scores"] = [{"score": own} for own in fields["score"]]
    if "criterion" in fields:
        marks = fields.pop("correct", None) or [next(iter(own.values()), None) for own in fields.get("scores", ())]
        fields["scores"] = [{name: own} for name, own in zip(fields["criterion"], marks, strict=True)]
    return map(_Sent, *(fields.get(name, repeat(UNSET)) for name in FIELD_NAMES))


def _inverted(cell: str) -> bool | str | None:
    return not wrong if isinstance(wrong := outcome_cell(cell), bool) else wrong


def _flipped(cell: str) -> bool | float | str | None:
    return round(1.0 - other, 15) if isinstance(other := score_cell(cell), float) else other


def _text(cell: str) -> str | None:
    return optional_cell(cell) or None


def _count(cell: str) -> int | str | None:
    return optional_cell(cell) or None if (count := count_cell(cell)) is None else count


def _joined(parts: tuple[Any, ...]) -> Any:
    if all(isinstance(part, str) for part in parts):
        return "/".join(parts) if any(parts) else ""
    return sum(parts) if all(isinstance(part, int) for part in parts) else None
