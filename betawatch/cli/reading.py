"""What `compare` and `ingest` share: the flags that say how to read files, and the account of reading them."""

import signal
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from rich import progress as bars
from rich.console import Console
from typer import Argument, Option

from betawatch.cli.terminal import note, printable
from betawatch.errors import BadInput
from stream.sources.files.load import Progress
from stream.sources.files.options import ROLES, FileError, ReadOptions
from stream.sources.files.plan import File

FILES_HELP = "Tables, JSON, evaluation logs or folders of them; - is stdin."
Files = Annotated[list[str], Argument(metavar="FILE...", help=FILES_HELP)]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="ROLE=NAME", help=f"Say what a column holds. Repeatable. Roles: {', '.join(ROLES)}."),
]
SegmentBy = Annotated[
    list[str] | None, Option("--segment-by", metavar="NAME", help="Also count by this column's values. Repeatable.")
]
Models = Annotated[
    list[str] | None,
    Option("--model", metavar="MODEL", help="The model of files that name none: once, or once for each file."),
]
DateFormat = Annotated[
    str | None, Option("--date-format", metavar="FORMAT", help="How timestamps are written, such as %d/%m/%Y.")
]
Sheet = Annotated[str | None, Option("--sheet", metavar="NAME", help="The sheet of a workbook.")]
Filters = Annotated[
    list[str] | None, Option("--filter", metavar="NAME", help="The filter of an lm-eval log. Repeatable.")
]
Metrics = Annotated[
    list[str] | None,
    Option("--metric", "--scorer", metavar="NAME", help="The lm-eval metric or Inspect scorer. Repeatable."),
]
Encoding = Annotated[
    str | None, Option("--encoding", metavar="NAME", help="Of text that is neither Unicode nor Windows-1252.")
]
Unscored = Annotated[
    str | None, Option("--unscored", metavar="wrong|skip", help="What rows with no usable outcome count as.")
]
Latest = Annotated[bool, Option("--latest", help="Rows that repeat a model and an id are corrections.")]
Only = Annotated[
    list[str] | None, Option("--only", metavar="NAME=VALUE", help="Read only such rows; NAME!=VALUE reads the others.")
]
Again = Annotated[bool, Option("--again", help="Count a file in full although it has been counted before.")]

REJECTS_SHOWN = 10


def read_options(
    columns: list[str] | None,
    segment_by: list[str] | None,
    date_format: str | None,
    sheet: str | None,
    filters: list[str] | None,
    metrics: list[str] | None,
    encoding: str | None,
    unscored: str | None,
    latest: bool,
    only: list[str] | None,
) -> ReadOptions:
    pairs = [column.partition("=") for column in columns or ()]
    if bare := [role for role, equals, _ in pairs if not equals]:
        raise BadInput(f"--column takes ROLE=NAME, not {bare[0]!r}; the roles are {', '.join(ROLES)}")
    roles = tuple((role.strip(), name.strip()) for role, _, name in pairs)
    segments, chosen = tuple(dict.fromkeys(segment_by or ())), (tuple(filters or ()), tuple(metrics or ()))
    try:
        return ReadOptions(
            roles, segments, date_format, sheet, *chosen, (), encoding, unscored, latest, tuple(only or ())
        )
    except FileError as error:
        raise BadInput(str(error)) from None


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A temporary folder that is removed even when the command is terminated."""
    is_main = threading.current_thread() is threading.main_thread()
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number)) if is_main else None
    try:
        with TemporaryDirectory(prefix="betawatch-") as folder:
            yield Path(folder)
    finally:
        if is_main:
            signal.signal(signal.SIGTERM, before)


def follow(file: File, steps: Iterator[Progress]) -> Progress:
    """Count a file, saying on stderr how it is read and what is left out."""
    progress = next(steps)
    for line in _introduction(file, progress):
        note(line)
    shown = 0
    label = bars.TextColumn("{task.description}", markup=False)
    columns = (label, bars.BarColumn(), bars.TaskProgressColumn(), bars.TimeRemainingColumn())
    console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
    with bars.Progress(*columns, console=console, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(printable(file.name), total=progress.rows, completed=progress.done)
        for progress in steps:
            bar.update(task, completed=progress.done)
            for reject in progress.rejects[: REJECTS_SHOWN - shown]:
                note(f"Skipped {reject.origin}: {reject.reason}")
                shown += 1
    if progress.rejected:
        more = f"; the first {shown} are above" if progress.rejected > shown else ""
        note(f"{file.name}: {progress.rejected:,} skipped, {progress.accepted:,} used{more}.")
    return progress


def _introduction(file: File, progress: Progress) -> Iterable[str]:
    source = file.source
    model = f"model {progress.model!r}, " if progress.model else ""
    yield f"Reading {file.name} as {source.format}: " + "; ".join([model + source.reading, *source.asides]) + "."
    if progress.known_as is not None:
        part = "it was" if progress.done >= progress.rows else f"up to {source.unit} {progress.done:,} it was"
        name = "" if progress.known_as == file.name else f", as {progress.known_as}"
        yield f"{file.name}: {part} counted before{name}, and is not counted twice unless you add --again."
    elif progress.changed and file.name != "stdin":
        yield f"{file.name}: it has not just grown since a file of this name was counted, so it counts in full."
