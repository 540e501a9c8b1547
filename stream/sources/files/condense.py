"""A large table as one example of each kind, with a weight. A million rows have few kinds."""

from collections.abc import Collection, Iterator
from functools import reduce
from operator import xor

import polars as pl

from stream.sources.files.cells import id_cell
from stream.sources.files.layout import Layout
from stream.sources.files.table import FAULT, NUMBER, RAW, WEIGHT, Table

FEW_ROWS = 20_000  # up to here every row stays, and is reported under its own number
HELD_BYTES = 2**28


def condensed(table: Table, layout: Layout, telling: Collection[int], kept: Collection[int]) -> Iterator[pl.DataFrame]:
    """Rows are alike if their used and `telling` columns are, to the minute. Those in `kept` come along as hashes."""
    ids, times = layout.names("example_id"), layout.names("timestamp")
    exact = list(map(str, {*layout.used, *telling}))
    columns = [
        *map(pl.col, [*exact, NUMBER, FAULT, RAW]),
        *(pl.col(str(i)).hash() for i in kept if str(i) not in exact),
    ]
    kind = [
        pl.col(name).str.replace(r"(\d:\d\d):\d\d([.,]\d+)?", "$1") if name in times else pl.col(name)
        for name in exact
        if name not in ids
    ]
    for share in _shares(table, columns, ids, layout.example()):
        if share.height <= FEW_ROWS:
            yield share.with_columns(pl.lit(1).alias(WEIGHT))
            continue
        faults = [pl.col(FAULT)] if share[FAULT].null_count() < share.height else []
        # Hashed once more, so that the sum over an example's rows tells its kind.
        hashed = reduce(xor, (own.hash(seed) for seed, own in enumerate([*kind, *faults]))).hash()
        rows = share.select(kind=hashed, example=layout.example(), first=pl.int_range(pl.len()))
        examples = rows.lazy().group_by("example").agg(pl.sum("kind"), pl.min("first")) if ids else rows.lazy()
        kinds = examples.group_by("kind").agg(pl.min("first"), pl.len().alias(WEIGHT)).collect(engine="streaming")
        kinds = kinds.select(WEIGHT, example=rows["example"][kinds["first"]])
        chosen = share.with_columns(rows["example"]).filter(pl.col("example").is_in(kinds["example"].implode()))
        yield chosen.join(kinds, "example", maintain_order="left")


def _shares(table: Table, columns: list[pl.Expr], ids: list[str], example: pl.Expr) -> Iterator[pl.DataFrame]:
    """Parts of the table that fit in memory, each with all the rows of its examples."""

    def frames() -> Iterator[pl.DataFrame]:
        return (frame.select(columns).with_columns(_plain(frame[name]) for name in ids) for frame in table.data())

    held, size = list[pl.DataFrame](), 0
    for frame in frames():
        held, size = [*held, frame], size + int(frame.estimated_size()) + 16 * frame.height * frame.width
        if size > HELD_BYTES:
            if not ids:
                yield pl.concat(held)
            held, size = [], size if ids else 0
    if held:
        yield pl.concat(held)
    elif size:
        count, first = (
            1 + size // HELD_BYTES,
            next(own for own in frames() if own.height).select(example).item(0, 0),
        )
        for share in range(first, first + count):  # the first row stays first, as its model is the default baseline
            yield pl.concat(frame.filter(example % count == share % count) for frame in frames())


def _plain(ids: pl.Series) -> pl.Series:
    """As `id_cell` spells them. Most need no look."""
    if not ids.cast(pl.Int64, strict=False).null_count():
        return ids
    odd = ids.filter(ids.str.contains(r"^(?:[^0-9A-MO-Za-mo-z]|[Nn].{1,3}$)|[^!-~]|\.0$")).unique()
    return ids.replace(odd, pl.Series(map(id_cell, odd), dtype=pl.String)) if len(odd) else ids
