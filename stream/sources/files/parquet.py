"""Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from stream.sources.files.options import FileError
from stream.sources.files.table import NUMBER, SOUND, Table, fingerprint_of

_ROWS = 2**16
# Every release gives these the same texts.
_PLAIN = pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Float64, pl.Date


def read_parquet(path: Path) -> Table:
    """A struct's fields become columns with dotted names."""
    scan, columns = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=False), dict[str, pl.Expr]()
    with _checked():
        rows = scan.select(pl.len()).collect().item()
        for i, (name, kind) in enumerate(scan.collect_schema().items()):
            if isinstance(kind, pl.Struct):
                columns |= {f"{name}.{own.name}": pl.nth(i).struct[j] for j, own in enumerate(kind.fields)}
            elif kind != pl.Binary:
                columns[name] = pl.nth(i)

    def texts() -> Iterator[pl.DataFrame]:
        for done in range(0, rows, _ROWS):
            with _checked():
                frame = scan.slice(done, _ROWS).select(own.alias(str(i)) for i, own in enumerate(columns.values()))
                some = pl.DataFrame({own.name: _text(own).fill_null("") for own in frame.collect()})
            yield some.with_columns(pl.int_range(done + 1, done + 1 + some.height).alias(NUMBER), *SOUND)

    def fingerprint() -> Iterator[bytes]:
        return fingerprint_of(list(row[: len(columns)]) for frame in texts() for row in frame.iter_rows())

    kinds = scan.select(own.alias(name) for name, own in columns.items()).collect_schema().dtypes()
    is_plain = all(own in _PLAIN or own.is_integer() or getattr(own, "time_zone", "") is None for own in kinds)
    return Table("Parquet", "row", list(columns), texts, fingerprint, is_respelt=not is_plain)


def _text(cells: pl.Series) -> pl.Series:
    """The ledger knows a file by these texts, so a file would count again if their spelling changed."""
    if cells.dtype.is_float():
        return pl.Series(cells.to_numpy().astype(str)).set(cells.is_null(), "")
    if isinstance(cells.dtype, pl.Datetime):
        moments = cells.dt.replace_time_zone(None) if not cells.dtype.time_zone else cells.dt.convert_time_zone("UTC")
        texts = moments.dt.to_string("%F %T%.9f").str.strip_chars_end("0").str.strip_chars_end(".")
        return texts + "+00" if cells.dtype.time_zone else texts
    if cells.dtype.is_nested() or cells.dtype in (pl.Duration, pl.Binary):
        return pl.Series([None if own is None else str(own) for own in cells.to_list()], dtype=pl.String)
    return cells.cast(pl.String)


@contextmanager
def _checked() -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise FileError(f"its Parquet data is cut off or corrupt ({str(error).splitlines()[0]})") from None
