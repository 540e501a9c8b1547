"""The rows of one user are alike, so they are less evidence than as many rows of different users."""

from collections.abc import Sequence

import polars as pl

from stream.sources.files import words
from stream.sources.files.cells import MISSING
from stream.sources.files.layout import Layout
from stream.sources.files.options import Caveat, flags, plural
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
        users, is_summed = visits["user"].n_unique(), any(layout.is_summed for _, layout, _ in having)
        if users > 1 and (may_grow or is_summed or users < visits.n_unique(["user", "example"])):
            sizes[name] = users
    chosen = (min(own.keys() & sizes, key=lambda name: (sizes[name], name), default=None) for own in found)
    return [name and table.header[own[name]] for name, own, (table, _) in zip(chosen, found, tables, strict=True)]


def _candidates(table: Table, layout: Layout) -> list[int]:
    taken = {i for role, own in layout.roles.items() if role != "unit_id" for i in own}
    if layout.only_labels or any(table.header[i].lower() == "unit_id" for i in layout.roles.get("unit_id", ())):
        return []
    return [i for i, name in enumerate(table.header) if words.is_user(name) and i not in taken]


def in_both_arms(tables: Sequence[tuple[Table, Layout, str]]) -> list[Caveat]:
    """Each table comes with the model of rows that name none. Where nearly all users saw both, that was the plan."""
    seen = pl.concat(
        _visits(table, layout, layout.columns("unit_id")[0], 0).with_columns(pl.col("model") ^ pl.lit(model).hash())
        for table, layout, model in tables
    )
    shared = seen.filter(pl.n_unique("model").over("user") > 1)
    users, fewest = shared["user"].n_unique(), seen.group_by("model").agg(pl.n_unique("user"))["user"].sort()[0]
    if not 0 < users < 0.9 * fewest:
        return []
    confirmed = flags([("unit_id", tables[0][0].header[tables[0][1].columns("unit_id")[0]])])
    message = f"{plural(users, 'user')} saw both models, and the others one, so the split may have leaked; "
    return [Caveat("users_in_both_arms", f"{message}if that was meant, add {confirmed}", shared.height / 2)]


def _visits(table: Table, layout: Layout, column: int, seed: int) -> pl.DataFrame:
    """The user, the example and the model of each row, as hashes. A row without an id is an example by itself."""
    user, model = pl.col(str(column)).str.strip_chars(), pl.concat_str(pl.lit(""), *layout.names("model"))
    named = (frame.filter(~user.is_in(["", *MISSING])) for frame in table.data())
    return pl.concat(own.select(user=user.hash(), example=layout.example(seed), model=model.hash()) for own in named)
