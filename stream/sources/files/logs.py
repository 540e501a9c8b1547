"""What the logs of evaluation tools have in common: examples with named scores."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import msgspec

from stream.sources.files.cells import score_cell
from stream.sources.files.options import Ambiguous, Caveat, FileError, ReadOptions
from stream.sources.files.pieces import Unusable
from stream.sources.files.records import value_at
from stream.sources.files.source import Source, table_source
from stream.sources.files.table import Numbered, Table, as_text, in_frames
from stream.sources.files.words import is_cost


@dataclass
class Answer:
    number: int
    example: str
    scores: dict[str, str]
    unit: str = ""  # what its tries share
    segments: dict[str, str] = field(default_factory=dict)
    model: str = ""
    failed: bool = False  # it ended in an error, before it was scored


@dataclass
class Log:
    format: str
    unit: str
    answers: Sequence[Answer]
    reading: str
    verdict: str | None = None  # the score that says right or wrong; by default the only one, if it is all 0 and 1
    model: str = ""
    task: str | None = None
    fingerprint: Callable[[], Iterator[bytes]] | None = None  # by default, of its answers
    unusable: Sequence[Unusable] = ()
    caveats: list[Caveat] = field(default_factory=list)
    directions: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.answers:
            raise FileError(f"it is {self.format}, but has no {self.unit} with a result")
        self.values: dict[str, set[object]] = {}
        for name, cell in {pair for answer in self.answers for pair in answer.scores.items()}:
            self.values.setdefault(name, set()).add(score_cell(cell))
        self.names = list(dict.fromkeys(name for answer in self.answers for name in answer.scores))
        if len(self.names) == 1 and not any(
            type(own) is float and own not in (0, 1) for own in self.values[self.names[0]]
        ):
            self.verdict = self.verdict or self.names[0]

    def source(self, options: ReadOptions, *, has_verdict: bool) -> Source:
        """Accuracy would leave out the logs that have no verdict, so beside one of those every verdict is a score."""
        fractions = {name for name, own in self.values.items() if all(type(v) is not float or 0 <= v <= 1 for v in own)}
        # A failed call scores 0, but not where that would be the good end.
        directions = {name: "lower" for name in self.names if is_cost(name)} | self.directions
        directions |= {name: "lower" for name in self.names if {name, ""} & {*options.lower}}
        fractions = {name for name in fractions if directions.get(name) != "lower" or name == self.verdict}
        scores = {"correct" if has_verdict and name == self.verdict else f"scores.{name}": name for name in self.names}
        has_tries = max(Counter((own.model, own.unit) for own in self.answers if own.unit).values(), default=1) > 1
        named = {"example_id": "example", "unit_id": "unit"} if has_tries else {"example_id": "example"}
        named |= {"model": "model"} if self.answers[0].model else {}
        keys, failed = list(self.answers[0].segments), ["call_failed"] * any(own.failed for own in self.answers)
        header = [*named, *scores, *(f"segments.{key}" for key in keys), *failed]

        def row(own: Answer) -> list[str]:
            marks = (own.scores.get(name) or "0" * (own.failed and name in fractions) for name in scores.values())
            cells = [*(getattr(own, name) for name in named.values()), *marks, *(own.segments[key] for key in keys)]
            return cells + [str(own.failed)] * len(failed)

        rows: list[Numbered] = [*((own.number, row(own)) for own in self.answers), *self.unusable]
        rows.sort(key=lambda own: own[0])
        table = Table(
            self.format, self.unit, header, lambda: in_frames(rows, len(header)), self.fingerprint or self._lines
        )
        try:
            source = table_source(table, ReadOptions(unscored=options.unscored, latest=options.latest))
        except Ambiguous as error:  # a log has no columns for a flag to name
            raise Ambiguous(error.problem, {k: v for k, v in error.readings.items() if isinstance(v, str)}) from None
        source.reading, source.model, source.task = self.reading + ", tries as units" * has_tries, self.model, self.task
        source.verdict = self.verdict if has_verdict else None
        source.directions = self.directions
        source.caveats, source.asides = source.caveats + self.caveats, []
        return source

    def _lines(self) -> Iterator[bytes]:
        return (msgspec.json.encode(answer) + b"\n" for answer in self.answers)


def part(value: Any, *path: str) -> dict[str, Any]:
    """The object at a path in parsed JSON, or an empty one."""
    return found if isinstance(found := value_at(value, path), dict) else {}


def texts(values: dict[str, Any]) -> dict[str, str]:
    return {name: as_text(value) for name, value in values.items() if value is not None}
