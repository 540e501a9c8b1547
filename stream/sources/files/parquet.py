"""Parquet, through DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from stream.sources.files.options import FileError
from stream.sources.files.table import Row, Table, fingerprint_of, in_frames


def read_parquet(path: Path) -> Table:
    """A struct's fields become columns with dotted names."""
    paths: list[tuple[str, ...]] = []
    with _opened(path) as database:
        relation = database.read_parquet(str(path), hive_partitioning=False)
        for name, kind in zip(relation.columns, relation.types, strict=True):
            if kind.id == "struct":
                paths += [(name, field) for field, _ in kind.children]
            elif kind.id != "blob":
                paths.append((name,))
    quoted = (".".join('"' + part.replace('"', '""') + '"' for part in path) for path in paths)
    texts = ", ".join(f"coalesce({column}::varchar, '')" for column in quoted)

    def rows() -> Iterator[Row]:
        with _opened(path) as database:
            selected = database.execute(f"SELECT {texts} FROM read_parquet(?, hive_partitioning = false)", [str(path)])
            while some := selected.fetchmany(2048):
                yield from map(list, some)

    header = list(map(".".join, paths))
    return Table(
        "Parquet", "row", header, lambda: in_frames(enumerate(rows(), 1), len(paths)), lambda: fingerprint_of(rows())
    )


@contextmanager
def _opened(path: Path) -> Iterator[duckdb.DuckDBPyConnection]:
    offline = {"autoinstall_known_extensions": False, "autoload_known_extensions": False}
    try:
        with duckdb.connect(config={**offline, "threads": 1, "memory_limit": "1GB", "temp_directory": ""}) as database:
            yield database
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0].replace(str(path), "it")
        raise FileError(f"its Parquet data is cut off, corrupt or too large ({cause})") from None
