"""Checked events as columns. What many events share is held once, and each event has its index."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, count
from operator import attrgetter
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from storage.arrays import Flags, Floats, Ints, ranges, sorted_runs
from stream.events.extras import COUNTS, ScoreName
from stream.events.reader import Event, Says, Segments

T = TypeVar("T", bound=Hashable)
Naming = tuple[str, str, Segments]
naming_of = attrgetter("experiment", "model", "segments")


class Kind(NamedTuple):
    experiment: str
    model: str
    says: Says
    prediction: str | None
    label: str | None
    left_out: tuple[str, ...] = ()
    once: bool = False  # its id stands for an `event_id`
    continues: bool = False  # these are the failures of a counts event, whose successes are the row before

    @classmethod
    def of(cls, event: Event) -> "Kind":
        left_out = event.extras.left_out if event.extras else ()
        return cls(
            event.experiment, event.model, event.says, event.prediction, event.label, left_out, bool(event.event_id)
        )


@dataclass(frozen=True)
class Coded(Generic[T]):
    """A column with few distinct values."""

    values: list[T]  # in order of first appearance
    codes: Ints

    @classmethod
    def of(cls, column: Iterable[T]) -> "Coded[T]":
        """
        >>> Coded.of("abac")
        Coded(values=['a', 'b', 'c'], codes=array([0, 1, 0, 2]))
        """
        codes: dict[T, int] = defaultdict(count().__next__)
        found = np.fromiter(map(codes.__getitem__, column), np.int64)
        return cls(list(codes), found)

    @classmethod
    def joined(cls, parts: Sequence["Coded[T]"]) -> "Coded[T]":
        every = cls.of(chain.from_iterable(part.values for part in parts))
        starts = np.cumsum([0, *(len(part.values) for part in parts)])
        codes = np.concatenate([part.codes + start for part, start in zip(parts, starts, strict=False)])
        return cls(every.values, every.codes[codes])

    def take(self, rows: Ints) -> "Coded[T]":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Coded([self.values[code] for code in used.tolist()], codes)

    def spread(self, figures: Iterable[Any]) -> NDArray[Any]:
        """From a figure for each distinct value to one for each row."""
        return np.array(list(figures), dtype=np.int64).take(self.codes, axis=0)


@dataclass(frozen=True)
class Columns:
    kinds: Coded[Kind]
    segments: Coded[Segments]
    time: Floats
    weight: Ints  # how many alike events a row stands for; with an id, how many alike new examples
    # By field, for those that any row has. "id" is the example's, or stands for an `event_id`.
    texts: dict[str, NDArray[np.object_]] = field(default_factory=dict)  # empty where a row has none
    numbers: dict[str, Floats] = field(default_factory=dict)  # NaN where a row has none
    # The scores of all rows, one after the other.
    score_counts: Ints | None = None
    score_names: Coded[ScoreName] = field(default_factory=lambda: Coded.of(()))
    scores: Floats = field(default_factory=lambda: np.empty(0))

    def __len__(self) -> int:
        return len(self.time)

    @classmethod
    def of(cls, events: Sequence[Event]) -> "Columns":
        rows = [row for event in events for row in _rows(event)]
        kinds, weights, scores, sources = zip(*rows, strict=True) if rows else ((),) * 4
        # No example_id holds a NUL, so an event's id never meets one.
        ids = [own.example_id or (own.event_id and f"{own.model}\0{own.event_id}") for own in sources]
        texts, numbers = {"id": np.array(ids, dtype=object)} if any(ids) else {}, dict[str, Floats]()
        for row, event in enumerate(sources):
            for name, value in event.extras.values.items() if event.extras else ():
                columns: dict[str, Any] = texts if isinstance(value, str) else numbers
                if name not in columns:
                    columns[name] = _blank(len(rows), columns is texts)
                columns[name][row] = value
        return cls(
            Coded.of(kinds),
            Coded.of([event.segments for event in sources]),
            np.array([event.time for event in sources], dtype=float),
            np.array(weights, dtype=np.int64),
            texts,
            numbers,
        ).with_scores(Coded.of(chain.from_iterable(scores)), scores)

    def with_scores(self, names: Coded[ScoreName], scores: Sequence[Any]) -> "Columns":
        """`scores` holds a mapping for each row, and `names` their keys."""
        if not names.values:
            return self
        values = np.fromiter(chain.from_iterable([own.values() for own in scores]), float)
        return replace(self, score_counts=np.fromiter(map(len, scores), np.int64), score_names=names, scores=values)

    @classmethod
    def joined(cls, parts: Sequence["Columns"]) -> "Columns":
        if len(parts := [part for part in parts if len(part)]) < 2:
            return parts[0] if parts else cls.of(())

        def fields(columns: list[dict[str, Any]], is_text: bool) -> dict[str, Any]:
            return {
                name: np.concatenate(
                    [
                        own[name] if name in own else _blank(len(p), is_text)
                        for p, own in zip(parts, columns, strict=True)
                    ]
                )
                for name in dict.fromkeys(chain.from_iterable(columns))
            }

        names = Coded.joined([part.score_names for part in parts])
        return cls(
            Coded.joined([part.kinds for part in parts]),
            Coded.joined([part.segments for part in parts]),
            np.concatenate([part.time for part in parts]),
            np.concatenate([part.weight for part in parts]),
            fields([part.texts for part in parts], True),
            fields([part.numbers for part in parts], False),
            np.concatenate([part.scores_each for part in parts]) if names.values else None,
            names,
            np.concatenate([part.scores for part in parts]),
        )

    @property
    def scores_each(self) -> Ints:
        return np.zeros(len(self), dtype=np.int64) if self.score_counts is None else self.score_counts

    def has(self, text: str) -> Flags:
        return np.not_equal(self.texts[text], "") if text in self.texts else np.zeros(len(self), dtype=bool)

    def take(self, rows: Ints) -> "Columns":
        taken = Columns(
            self.kinds.take(rows),
            self.segments.take(rows),
            self.time[rows],
            self.weight[rows],
            {name: column[rows] for name, column in self.texts.items()},
            {name: column[rows] for name, column in self.numbers.items()},
        )
        if (counts := self.score_counts) is None:
            return taken
        own = ranges((counts.cumsum() - counts)[rows], counts[rows])
        return replace(
            taken, score_counts=counts[rows], score_names=self.score_names.take(own), scores=self.scores[own]
        )

    def by_experiment(self) -> dict[str, "Columns"]:
        experiments = Coded.of([kind.experiment for kind in self.kinds.values])
        if len(experiments.values) < 2:
            return dict.fromkeys(experiments.values, self)
        order, starts = sorted_runs(experiments.codes[None, self.kinds.codes])
        return dict(zip(experiments.values, map(self.take, np.split(order, starts[1:])), strict=True))

    def namings(self) -> tuple[list[Naming], Ints]:
        """The distinct ones in order of first appearance, and each row's index among them."""
        models, width = Coded.of([kind[:2] for kind in self.kinds.values]), len(self.segments.values)
        coded = Coded.of((models.codes[self.kinds.codes] * width + self.segments.codes).tolist())
        return [(*models.values[own // width], self.segments.values[own % width]) for own in coded.values], coded.codes


def _rows(event: Event) -> Iterator[tuple[Kind, int, Any, Event]]:
    """Each with its kind, weight and scores. A counts event has two."""
    kind, extras = Kind.of(event), event.extras
    if event.says != Says.COUNTS:
        yield kind, event.weight, extras.scores if extras else {}, event
        return
    metric = extras.metric if extras and extras.metric != "accuracy" else ""
    for passed, n in ((True, event.successes), (False, event.failures)):
        says = Says.SCORES if metric else Says.RIGHT if passed else Says.WRONG
        scores = {(metric, COUNTS): passed} if metric else {}
        yield kind._replace(says=says, continues=not passed), n * event.weight, scores, event


def _blank(size: int, is_text: bool) -> NDArray[Any]:
    return np.full(size, "", dtype=object) if is_text else np.full(size, np.nan)
