"""Which column of a query is what. That is worked out once, since a later read may bring too few rows to tell."""

from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

import msgspec
import polars as pl

from stream.sources.files import words
from stream.sources.files.failures import may_mark
from stream.sources.files.layout import Layout, find_columns
from stream.sources.files.options import Ambiguous, FileError, ReadOptions, listed
from stream.sources.files.pieces import Naming
from stream.sources.files.plan import check_named_columns
from stream.sources.files.sample import Column
from stream.sources.files.source import Source, chosen_rows, read_as, table_source
from stream.sources.files.table import FAULT, NUMBER, RAW, Table
from stream.sources.files.users import user_columns
from stream.sources.sql.window import Mark

_CHANGES = words.Words("updated update modified changed edited revised")


@dataclass
class Reading:
    header: list[str]
    cursor: int
    layout: Layout
    model: str
    flags: str

    @staticmethod
    def of(mark: Mark) -> "Reading":
        return msgspec.json.decode(mark.reading, type=Reading)

    def packed(self) -> str:
        return msgspec.json.encode(self).decode()

    def checked(self, header: list[str], options: ReadOptions) -> "Reading":
        """Raises unless the query can still be read in this way."""
        if self.flags != _flags(options):
            problem = f"the query was counted before with other options, as {self.layout.describe(self.header)}"
            raise FileError(f"{problem}; read it that way, or use another --experiment")
        if gone := {self.header[i] for i in self.layout.used} - set(header):
            raise FileError(f"the query no longer has {listed(sorted(gone))}")
        return self

    def check_new(self, others: Iterable["Reading"]) -> None:
        """An edited query is read from its start, and only ids could tell which rows have been counted."""
        is_alike = any(
            own.model == self.model and own.layout.roles.keys() == self.layout.roles.keys() for own in others
        )
        if is_alike and not self.layout.has("example_id", "event_id"):
            problem = "the rows have no ids, and such rows were counted from another query, so they may count twice"
            raise Ambiguous(problem, {"this query has none of those rows": "--again"})

    def with_hashes(self, rows: pl.DataFrame, header: list[str]) -> pl.DataFrame:
        """In the columns that the query first had. Its hashes rest only on those that count."""
        cells = (pl.col(str(header.index(own))) if own in header else pl.lit("") for own in self.header)
        rows = rows.select(*(own.alias(str(i)) for i, own in enumerate(cells)), NUMBER, FAULT, RAW, "rank")
        row, ids = _hashes(rows, map(str, sorted({*self.layout.used, self.cursor}))), self.layout.names("example_id")
        if not ids:
            return rows.with_columns(row=row, example=pl.lit(0, pl.UInt64))
        example = _hashes(rows, self.layout.names("experiment", "model", "criterion", "example_id"))
        return rows.with_columns(row=row, example=pl.when(pl.concat_str(ids) != "").then(example).otherwise(0))

    def source(self, rows: pl.DataFrame, options: ReadOptions) -> Source:
        source = read_as(chosen_rows(_table(rows, self.header), options), self.layout, options)
        source.check_failures(rows.height)
        return source


def first_reading(rows: pl.DataFrame, header: list[str], cursor: str, options: ReadOptions, model: str) -> Reading:
    table, flags, [at] = _table(rows, header), _flags(options), find_columns(header, cursor)
    check_named_columns([table], options)
    usual = (group for role in ("example_id", "event_id", "timestamp") for group in words.USUAL[role])
    if words.key(cursor) not in {*set().union(*usual), *(words.key(name) for _, name in options.columns)}:
        options = options.adding([("ignore", header[at])])
    source = table_source(table, options, is_alone=not model)
    if not options.named("unit_id") and (user := user_columns([(table, source.layout)], may_grow=True)[0]):
        source = table_source(table, options.adding([("unit_id", user)]), is_alone=not model)
    layout = source.layout
    if model and len(layout.models) == 1:
        layout.models = dict.fromkeys([model], *layout.models.values())
    elif layout.needs_model != bool(model):
        raise FileError("--model is for rows that name no model" if model else "the rows name no model; add --model")
    if not any(piece.events for piece in source.events(Naming(model, "", ()), 0)):
        raise FileError(f"none of the first {rows.height:,} rows can be used as {source.reading}")
    may_change = layout.is_summed or _CHANGES.within(cursor)
    if may_change and not layout.has("example_id", "event_id") and not options.named("example_id"):
        advice = "If not, select a column that names each example as example_id, or only rows that are final."
        problem = "the rows have no ids, so one that is updated would count a second time"
        raise Ambiguous(problem, {"no row changes once the query gives it": [("example_id", "")]}, advice=advice)
    if doubts := [own.message for own in source.caveats if own.code in ("verdict_assumed", "tries_pooled")]:
        raise FileError(doubts[0])
    # What has been looked at once draws no question later, unless it can mark a failed call.
    unused = (i for i in layout.unused(header) if not may_mark(Column(i, header[i], table.sample)))
    layout.roles["ignore"], layout.otherwise = [*layout.columns("ignore"), *unused], {}
    return Reading(header, at, layout, model, flags)


def _table(rows: pl.DataFrame, header: list[str]) -> Table:
    cells = rows.select(*map(str, range(len(header))), NUMBER, FAULT, RAW)
    return Table("a query", "row", header, lambda: iter([cells]), lambda: iter(()), is_queried=True)


def _flags(options: ReadOptions) -> str:
    return ascii([sorted(options.columns), sorted(options.segment_by)])


def _hashes(rows: pl.DataFrame, columns: Iterable[str]) -> pl.Series:
    """They are stored, and Polars's own may change with its version."""
    lines = rows.select(pl.concat_str(list(columns), separator="\x1f").cast(pl.Binary)).to_series()
    return pl.Series([int.from_bytes(blake2b(own, digest_size=8).digest()) for own in lines], dtype=pl.UInt64)
