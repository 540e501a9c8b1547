"""The rows of one user are alike, so they are less evidence than as many rows of different users."""

from collections.abc import Sequence

import polars as pl

from stream.sources.files import words
from stream.sources.files.cells import MISSING
from stream.sources.files.layout import Layout
from stream.sources.files.table import Table


def user_columns(tables: Sequence[tuple[Table, Layout]], *, may_grow: bool) -> list[str | None]:
    """For each table, the column that is its unit: of those that name a user who returns, the one with fewest values.

    Where more files may follow, any user may return.
    """
    found = [{words.key(table.header[i]): i for i in _candidates(table, layout)} for table, layout in tables]
    sizes = {}
    for name in {name for own in found for name in own}:
        having = [(*pair, own[name]) for pair, own in zip(tables, found, strict=True) if name in own]
        visits = pl.concat(_visits(table, layout, i, seed) for seed, (table, layout, i) in enumerate(having))
        users, is_summed = visits["user"].n_unique(), any(layout.has("successes", "weight") for _, layout, _ in having)
        if users > 1 and (may_grow or is_summed or users < visits.n_unique()):
            sizes[name] = users
    chosen = (min(own.keys() & sizes, key=lambda name: (sizes[name], name), default=None) for own in found)
    return [name and table.header[own[name]] for name, own, (table, _) in zip(chosen, found, tables, strict=True)]


def _candidates(table: Table, layout: Layout) -> list[int]:
    taken = {i for role, own in layout.roles.items() if role != "unit_id" for i in own}
    if layout.only_labels or any(table.header[i].lower() == "unit_id" for i in layout.roles.get("unit_id", ())):
        return []
    return [i for i, name in enumerate(table.header) if words.is_user(name) and i not in taken]


def _visits(table: Table, layout: Layout, column: int, seed: int) -> pl.DataFrame:
    """The user and the example of each row, as hashes. A row without an id is an example by itself."""
    user = pl.col(str(column)).str.strip_chars()
    named = (frame.filter(~user.is_in(["", *MISSING])) for frame in table.data())
    return pl.concat(frame.select(user=user.hash(), example=layout.example(seed)) for frame in named)
