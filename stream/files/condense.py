"""A large table as one example of each kind, with a weight. A million rows have few kinds."""

from collections.abc import Collection, Iterator

import polars as pl

from stream.files.cells import id_cell
from stream.files.layout import Layout
from stream.files.rows import WEIGHT
from stream.files.table import FAULT, NUMBER, RAW, Table

FEW_ROWS = 20_000  # up to here every row stays, and is reported under its own number
HELD_ROWS = 2_000_000


def condensed(table: Table, layout: Layout, telling: Collection[int], kept: Collection[int]) -> Iterator[pl.DataFrame]:
    """Rows are alike if their used and `telling` columns are, to the minute. The columns in `kept` come along."""
    ids = [str(i) for i in layout.roles.get("example_id", ())]
    times = [str(i) for i in layout.roles.get("timestamp", ())]
    columns = [*map(str, {*layout.used, *telling, *kept}), NUMBER, FAULT, RAW]
    kind = [
        pl.col(name).str.replace(r"(\d:\d\d):\d\d([.,]\d+)?", "$1") if name in times else pl.col(name)
        for name in map(str, {*layout.used, *telling})
        if name not in ids
    ]
    for share in _shares(table, columns, ids):
        if share.height <= FEW_ROWS:
            yield share.with_columns(pl.lit(1).alias(WEIGHT))
            continue
        faults = [pl.col(FAULT)] if share[FAULT].null_count() < share.height else []
        # Hashed twice, so that the sum over an example's rows tells its kind.
        rows = share.select(kind=pl.struct(*kind, *faults).hash().hash(1), example=_example(ids) if ids else NUMBER)
        examples = rows.group_by("example", maintain_order=True).agg(pl.col("kind").sum()) if ids else rows
        kinds = examples.group_by("kind").agg(pl.col("example").first(), pl.len().alias(WEIGHT))
        chosen = share.with_columns(rows["example"]).filter(pl.col("example").is_in(kinds["example"].implode()))
        yield chosen.join(kinds, "example", maintain_order="left")


def _shares(table: Table, columns: list[str], ids: list[str]) -> Iterator[pl.DataFrame]:
    """Parts of the table that fit in memory, each with all the rows of its examples."""

    def frames() -> Iterator[pl.DataFrame]:
        return (frame.select(columns).with_columns(_plain(frame[name]) for name in ids) for frame in table.data())

    held, rows = list[pl.DataFrame](), 0
    for frame in frames():
        held, rows = [*held, frame], rows + frame.height
        if rows > HELD_ROWS:
            if not ids:
                yield pl.concat(held)
            held, rows = [], rows if ids else 0
    if held:
        yield pl.concat(held)
    elif rows:
        count, first = 1 + rows // HELD_ROWS, next(frames()).select(_example(ids)).item(0, 0)
        for share in range(first, first + count):  # the first row stays first, as its model is the default baseline
            yield pl.concat(frame.filter(_example(ids) % count == share % count) for frame in frames())


def _example(ids: list[str]) -> pl.Expr:
    """A row without an id is an example by itself."""
    is_named = pl.any_horizontal(pl.col(ids) != "")
    return (
        pl.when(is_named)
        .then(pl.struct(ids).hash() if ids[1:] else pl.col(ids).hash())
        .otherwise(pl.col(NUMBER).hash(1))
    )


def _plain(ids: pl.Series) -> pl.Series:
    odd = ids.filter(ids.str.contains(r"^(?:[^0-9A-MO-Za-mo-z]|[Nn].{1,3}$)|[^!-~]|\.0$")).unique()
    return ids.replace(odd, pl.Series(map(id_cell, odd), dtype=pl.String)) if len(odd) else ids
