"""A file whose reading has been settled."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace

import polars as pl

from stream.sources.files.audit import TOLERATED, UNSCORED, Audit
from stream.sources.files.cells import optional_cell
from stream.sources.files.condense import condensed
from stream.sources.files.dates import Dates, dates_of
from stream.sources.files.layout import Layout, find_columns
from stream.sources.files.options import Ambiguous, Caveat, Columns, FileError, Readings, ReadOptions, flags, listed
from stream.sources.files.pieces import Naming, Piece
from stream.sources.files.probabilities import of_other_class
from stream.sources.files.rows import RowReader
from stream.sources.files.sample import columns_of
from stream.sources.files.search import NoOutcome, find_layout
from stream.sources.files.table import NUMBER, Table, in_frames

_SHAPES = (
    "\nA table can always be read if you save it with a row for each answer and the columns model and correct (or "
    "score, or prediction and label), or with a row for each model and the columns model, successes and total."
)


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
    directions: dict[str, str] = field(default_factory=dict)  # "higher" or "lower", where the file says so
    classes: set[str] | None = None  # the labels seen, where probabilities stand for predictions
    verdict: str | None = None  # the column or scorer that says right or wrong
    rows: int = 0
    columns: dict[str, str] = field(default_factory=dict)  # the name of the first with each role
    is_table: bool = True  # else it holds our own events
    may_count_twice: bool = False  # neither ids nor its fingerprint tell whether 0.2.0 counted its rows
    alike: Callable[[Naming], Iterator[Piece]] | None = None  # the same events, with one for each kind of example

    def check_failures(self, rows: int) -> None:
        """Once they are counted, no gate can tell failed calls from wrong answers."""
        for own in self.caveats:
            if own.code == "errors_wrong" and own.rows > max(4, TOLERATED * rows):
                raise Ambiguous(own.message.rpartition(", which")[0], UNSCORED)


def table_source(table: Table, options: ReadOptions, *, is_alone: bool = False) -> Source:
    """Raises `Ambiguous`, with those readings whose flags have been tried on the first rows and lead to a result."""
    chosen = chosen_rows(table, options)
    if not chosen.sample:
        asked = " of those asked for" * bool(options.only)
        raise FileError(f"it has no rows{asked} below its header ({listed(table.header)})")
    top = replace(chosen, frames=lambda: in_frames(enumerate(chosen.sample, 1), len(table.header)), first=chosen.sample)

    def leads_on(added: Columns | str, options: ReadOptions, asked: set[str]) -> bool:
        if isinstance(added, str):
            return True
        try:
            source = read_as(top, None, options := options.adding(added), is_alone=is_alone)
            return any(piece.events for piece in source.events(Naming("", "", ()), 0))
        except Ambiguous as error:
            further = [] if error.question in asked else list(error.readings.values())
            further = [own for own in further if not any((role, "") in list(own) for role, _ in added)]  # no way back
            return any(leads_on(own, options, {*asked, error.question}) for own in further)
        except FileError:
            return False

    def working(readings: Readings, question: str = "") -> Readings:
        return {meaning: own for meaning, own in readings.items() if leads_on(own, options, {question})}

    try:
        source = read_as(chosen, None, options, is_alone=is_alone)
        source.layout.otherwise = working(source.layout.otherwise)
    except Ambiguous as error:
        if not error.sure or set(error.sure) <= set(options.columns) or not leads_on(error.sure, options, set()):
            readings = working(error.readings, error.question)
            raise Ambiguous(error.problem, readings, advice=_advice(chosen, error, readings)) from None
        source = table_source(table, options.adding(error.sure), is_alone=is_alone)
        message = f"by the names of its columns, it was read as with {flags(error.sure)}"
        source.caveats.append(Caveat("columns_assumed", message))
    return source


def _advice(table: Table, error: Ambiguous, readings: Readings) -> str:
    blank = [own.name for own in columns_of(table) if own.name and not own.values]
    advice = (
        f"Its columns are {listed(filter(None, table.header), 30)}{f'; nothing is in {listed(blank)}' * bool(blank)}."
    )
    return advice + _SHAPES * (isinstance(error, NoOutcome) or not readings)


def read_as(table: Table, earlier: Layout | None, options: ReadOptions, *, is_alone: bool = False) -> Source:
    """`earlier` is the layout of earlier rows of the same table."""
    columns = columns_of(table)
    layout = earlier or find_layout(columns, options)
    audit, held = Audit(table, columns, layout, options, is_alone), list[pl.DataFrame]()

    def shares() -> Iterator[pl.DataFrame]:
        for i, share in enumerate(condensed(table, layout, audit.watched, audit.kept)):
            held[:] = [] if i else [share]
            yield share

    audit.run(shares())
    layout.flipped = earlier.flipped if earlier else of_other_class(table.header, layout, audit.classes, options)
    skipped = audit.failures if options.unscored == "skip" else []
    reader = RowReader(table, layout, _dates(table, layout, options), options.unscored == "wrong", skipped)

    def events(naming: Naming, after: int) -> Iterator[Piece]:
        frames = (frame.filter(pl.col(NUMBER) > after) for frame in table.data())
        return (piece for frame in frames for piece in reader.pieces(frame, naming))

    def alike(naming: Naming) -> Iterator[Piece]:
        return (piece for share in list(held) or shares() for piece in reader.pieces(share, naming))

    reading = layout.describe(table.header) + (f", dates as {reader.dates}" if str(reader.dates) else "")
    reading += "".join(f", only {own}" for own in options.only)
    reading += ", unscored rows as wrong" * reader.unscored_is_wrong
    source = Source(table.format, table.unit, reading, table.fingerprint, events, layout, layout.needs_model)
    source.spans, source.rows, source.segment_keys = audit.spans, audit.rows, layout.segments
    source.directions = audit.directions
    source.may_count_twice = table.is_respelt and not layout.has("example_id", "event_id")
    source.alike = None if audit.has_repeats or layout.has("event_id", "unit_id") else alike
    if layout.has("probability") and not layout.has("prediction", "correct"):
        source.classes = audit.classes
    if not layout.has("example_id") and not layout.has_counts:
        source.asides.append("paired by row" if layout.wide else "no id column, so nothing is paired")
    if unused := layout.unused(table.header):
        source.asides.append(f"not used: {listed((table.header[i] for i in unused), 8)}")
    source.columns = {role: table.header[own[0]] for role, own in layout.roles.items()}
    source.verdict = None if layout.has("criterion") else source.columns.get("correct")
    source.caveats += audit.caveats.values()
    source.caveats += [] if options.unscored else [caveat for own in audit.failures for caveat in own.caveats()]
    return source


def chosen_rows(table: Table, options: ReadOptions) -> Table:
    for name, _, cell in (own.partition("=") for own in options.only):
        for column in find_columns(table.header, name.removesuffix("!"))[:1]:
            table = table.where(column, cell, is_wanted=not name.endswith("!"))
    return table


def _dates(table: Table, layout: Layout, options: ReadOptions) -> Dates:
    for at in layout.columns("timestamp"):
        column = (cell for frame in table.data() for cell in frame[str(at)].drop_nulls())
        first = list(filter(None, (optional_cell(row[at]) for row in table.sample)))
        return dates_of(table.header[at], first, column, options.date_format)
    return Dates()
