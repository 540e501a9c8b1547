"""A reading of a table: which column is what."""

from dataclasses import dataclass, field

import polars as pl

from stream.sources.files.options import ROLES, listed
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
    is_inverted: bool = False  # its outcomes say that an answer is wrong
    labels: list[str] = field(default_factory=list)  # where it has no label column, those that might be one

    def has(self, *roles: str) -> bool:
        return any(role in self.roles or role == self.wide for role in roles)

    @property
    def only_labels(self) -> bool:
        return not (
            self.models or self.scores or self.has("model", "correct", "prediction", "successes", "probability")
        )

    @property
    def needs_model(self) -> bool:
        return not self.models and "model" not in self.roles and not self.only_labels

    @property
    def used(self) -> set[int]:
        own = (i for role, some in self.roles.items() if role != "ignore" for i in some)
        return {*own, *self.segments.values(), *self.scores.values(), *self.models.values()}

    def example(self, seed: int = 1) -> pl.Expr:
        """A hash of each row's id. A row without one is an example by itself, unlike any under another `seed`."""
        alone, ids = pl.col(NUMBER).hash(seed), list(map(str, self.roles.get("example_id", ())))
        if not ids:
            return alone
        named = pl.struct(ids).hash() if ids[1:] else pl.col(ids).hash()
        return pl.when(pl.any_horizontal(pl.col(ids) != "")).then(named).otherwise(alone)

    def unused(self, header: Row) -> list[int]:
        taken = self.used | set(self.roles.get("ignore", ()))
        return [i for i, name in enumerate(header) if i not in taken and not is_unnamed(name)]

    def describe(self, header: Row) -> str:
        roles = (role for role in ROLES if role in self.roles and role != "ignore")
        parts = [f"{role}={'+'.join(header[i] for i in self.roles[role])}" for role in roles]
        if self.wide:
            held = {"correct": "outcomes", "probability": "probabilities"}.get(self.wide, self.wide + "s")
            parts.insert(0, f"{held} of {listed(self.models)}")
        parts += [
            f"{kind} {listed(own)}" for kind, own in (("scores", self.scores), ("segments", self.segments)) if own
        ]
        return ", ".join(parts) + ", where true means wrong" * self.is_inverted


def find_columns(header: Row, name: str) -> list[int]:
    exact = [i for i, own in enumerate(header) if own == name]
    return exact or [i for i, own in enumerate(header) if key(own) == key(name)]
