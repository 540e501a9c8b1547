"""A table as lines of text."""

from collections.abc import Iterable, Sequence

from rich.box import SIMPLE_HEAD
from rich.console import Console
from rich.table import Table

from betawatch.formats import printable


def table_lines(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Sequence[int] = (0,)) -> list[str]:
    """Text to the left, figures to the right. Nothing is cut short to fit."""
    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False, header_style="")
    for i, title in enumerate(header):
        table.add_column(printable(title), justify="left" if i in text_columns else "right")
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(width=10_000, markup=False, emoji=False, highlight=False, color_system=None, force_jupyter=False)
    with console.capture() as captured:
        console.print(table)
    return [line.rstrip() for line in captured.get().splitlines()]
