"""A reading of a table: which column is what."""

from dataclasses import dataclass, field

import polars as pl

from stream.sources.files.options import ROLES, Readings, listed
from stream.sources.files.table import NUMBER, Row
from stream.sources.files.words import is_unnamed, key


@dataclass
class Layout:
    """Columns by their index. A wide table has a column for each of its `models`, and these have the role `wide`."""

    roles: dict[str, list[int]] = field(default_factory=dict)  # several columns make one name, or one sum
    segments: dict[str, int] = field(default_factory=dict)
    scores: dict[str, int] = field(default_factory=dict)
    models: dict[str, int] = field(default_factory=dict)
    wide: str | None = None
    probabilities: dict[str, int] = field(default_factory=dict)  # those beside each model's predictions
    is_inverted: bool = False  # its outcomes say that an answer is wrong, or its grades how bad it is
    is_measured: bool = False  # its predictions and labels are quantities
    flipped: list[int] = field(default_factory=list)  # probabilities of the class that is not the positive one
    otherwise: Readings = field(default_factory=dict)  # how else to read it, should no labels for it turn up

    def has(self, *roles: str) -> bool:
        return any(role in self.roles or role == self.wide for role in roles)

    def columns(self, *roles: str) -> list[int]:
        """Those with these roles, whether the table is long or wide."""
        wide = {"probability": self.probabilities, "score": self.scores}
        found = [i for role in roles for i in (*self.roles.get(role, ()), *wide.get(role, {}).values())]
        return list(dict.fromkeys([*found, *(self.models.values() if self.wide in roles else ())]))

    def names(self, *roles: str) -> list[str]:
        """The same, as a frame calls them."""
        return list(map(str, self.columns(*roles)))

    @property
    def has_counts(self) -> bool:
        return self.has("successes", "failures")

    @property
    def is_summed(self) -> bool:
        return self.has_counts or self.has("weight")

    @property
    def only_labels(self) -> bool:
        return not self.has_counts and not self.columns("model", "correct", "prediction", "probability", "score")

    @property
    def needs_model(self) -> bool:
        return not self.models and "model" not in self.roles and not self.only_labels

    @property
    def used(self) -> set[int]:
        return {*self.columns(*(role for role in ROLES if role != "ignore")), *self.segments.values()}

    def example(self, seed: int = 1) -> pl.Expr:
        """A hash of each row's id. A row without one is an example by itself, unlike any under another `seed`."""
        alone, ids = pl.col(NUMBER).hash(seed), self.names("example_id")
        if not ids:
            return alone
        named = pl.struct(ids).hash() if ids[1:] else pl.col(ids).hash()
        return pl.when(pl.any_horizontal(pl.col(ids) != "")).then(named).otherwise(alone)

    def unused(self, header: Row) -> list[int]:
        taken = self.used | set(self.columns("ignore"))
        return [i for i, name in enumerate(header) if i not in taken and not is_unnamed(name)]

    def describe(self, header: Row) -> str:
        roles = (role for role in ROLES if role in self.roles and role != "ignore")
        parts = [f"{role}={'+'.join(header[i] for i in self.roles[role])}" for role in roles]
        if self.wide:
            held = {"correct": "outcomes", "probability": "probabilities"}.get(self.wide, self.wide + "s")
            parts.insert(0, f"{held} of {listed(self.models)}")
        probabilities, flipped = ([header[i] for i in own] for own in (self.probabilities.values(), self.flipped))
        others = {
            "probabilities": probabilities,
            "1 - p for": flipped,
            "scores": self.scores,
            "segments": self.segments,
        }
        parts += [f"{kind} {listed(own)}" for kind, own in others.items() if own]
        return ", ".join(parts) + ", where true means wrong" * self.is_inverted


def find_columns(header: Row, name: str) -> list[int]:
    exact = [i for i, own in enumerate(header) if own == name]
    return exact or [i for i, own in enumerate(header) if key(own) == key(name)]
