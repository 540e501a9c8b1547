"""A file whose reading has been settled."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field

import polars as pl

from stream.sources.files.audit import Audit
from stream.sources.files.cells import optional_cell
from stream.sources.files.condense import condensed
from stream.sources.files.dates import Dates, dates_of
from stream.sources.files.layout import Layout, find_columns
from stream.sources.files.options import Caveat, Doubt, FileError, ReadOptions, flags, listed
from stream.sources.files.pieces import Naming, Piece
from stream.sources.files.rows import RowReader
from stream.sources.files.sample import Column
from stream.sources.files.search import find_layout
from stream.sources.files.table import NUMBER, Table


@dataclass
class Source:
    format: str
    unit: str
    reading: str  # which columns or scores count; a known file is never read in another way
    fingerprint: Callable[[], Iterator[bytes]]
    events: Callable[[Naming, int], Iterator[Piece]]  # those after the row with this number
    layout: Layout = field(default_factory=Layout)
    needs_model: bool = False
    model: str = ""  # for events that name none
    task: str | None = None  # of an evaluation log, which is one run of one model
    segment_keys: Collection[str] = ()
    asides: list[str] = field(default_factory=list)
    caveats: list[Caveat] = field(default_factory=list)
    spans: dict[str, tuple[float, float]] = field(default_factory=dict)  # the least and greatest of each score
    classes: set[str] | None = None  # the labels seen, where probabilities stand for predictions
    verdict: str | None = None  # the column or scorer that says right or wrong
    rows: int = 0
    id_column: str = "example_id"
    is_table: bool = True  # else it holds our own events
    alike: Callable[[Naming], Iterator[Piece]] | None = None  # the same events, with one for each kind of example


def table_source(table: Table, options: ReadOptions, *, is_alone: bool = False) -> Source:
    for name, _, cell in (own.partition("=") for own in options.only):
        table = table.where(find_columns(table.header, name)[0], cell) if find_columns(table.header, name) else table
    if not table.sample:
        raise FileError(
            f"it has no rows{' of those asked for' * bool(options.only)} below its header ({listed(table.header)})"
        )
    layout = find_layout(table.header, table.sample, options)
    audit, held = Audit(table, layout, options, is_alone), list[pl.DataFrame]()

    def shares() -> Iterator[pl.DataFrame]:
        telling = [*audit.telling, *(own.other.index for own in audit.rivals)]
        for i, share in enumerate(condensed(table, layout, telling, audit.kept)):
            held[:] = [] if i else [share]
            yield share

    try:
        audit.run(shares())
    except Doubt as doubt:
        if isinstance(doubt.sure, str) or set(doubt.sure) <= set(options.columns):
            raise
        source = table_source(table, options.adding(doubt.sure), is_alone=is_alone)
        source.caveats.append(
            Caveat("columns_assumed", f"by the names of its columns, it was read as with {flags(doubt.sure)}")
        )
        return source
    reader = RowReader(table, layout, _dates(table, layout, options), options.unscored == "wrong")

    def events(naming: Naming, after: int) -> Iterator[Piece]:
        return (
            piece for frame in table.data() for piece in reader.pieces(frame.filter(pl.col(NUMBER) > after), naming)
        )

    reading = layout.describe(table.header) + (f", dates as {reader.dates}" if str(reader.dates) else "")
    reading += "".join(f", only {own}" for own in options.only)
    reading += ", unscored rows as wrong" * reader.unscored_is_wrong
    source = Source(table.format, table.unit, reading, table.fingerprint, events, layout, layout.needs_model)
    source.spans, source.rows, source.segment_keys = audit.spans, audit.rows, layout.segments
    if not audit.has_repeats and not layout.has("event_id", "unit_id"):
        source.alike = lambda naming: (
            piece for share in list(held) or shares() for piece in reader.pieces(share, naming)
        )
    if layout.has("probability") and not layout.has("prediction", "correct"):
        source.classes = {
            name for i in layout.roles.get("label", ()) for name in Column(i, "", table.sample).classes
        } - {""}
    if not layout.has("example_id", "successes"):
        source.asides.append("paired by row" if layout.wide else "no id column, so nothing is paired")
    if unused := layout.unused(table.header):
        source.asides.append(f"not used: {listed((table.header[i] for i in unused), 8)}")
    source.id_column = next((table.header[i] for i in layout.roles.get("example_id", ())), source.id_column)
    source.verdict = next(
        (table.header[i] for i in layout.roles.get("correct", ()) if not layout.has("criterion")), None
    )
    source.caveats += audit.caveats.values()
    return source


def _dates(table: Table, layout: Layout, options: ReadOptions) -> Dates:
    for at in layout.roles.get("timestamp", ()):
        column = (cell for frame in table.data() for cell in frame[str(at)].drop_nulls())
        first = list(filter(None, (optional_cell(row[at]) for row in table.sample)))
        return dates_of(table.header[at], first, column, options.date_format)
    return Dates()
