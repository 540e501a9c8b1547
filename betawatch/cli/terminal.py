"""Writing to a terminal. Users' text stays text: no markup is read, and no control character gets through."""

import io
import sys
from collections.abc import Iterable, Sequence

import msgspec
from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table

from betawatch.formats import printable as printable


def say(line: str = "") -> None:
    """One line of a result, on stdout."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(printable(line), flush=True)


def note(line: str) -> None:
    """One line of progress or advice, on stderr."""
    print(printable(line), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    sys.stdout.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Sequence[int] = (0,)) -> None:
    """Text to the left, figures to the right. Nothing is cut short to fit."""
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="")
    for i, title in enumerate(header):
        table.add_column(printable(title), justify="left" if i in text_columns else "right")
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(width=10_000, markup=False, emoji=False, highlight=False, color_system=None)
    with console.capture() as captured:
        console.print(table)
    for line in captured.get().splitlines():
        say(line.rstrip())
