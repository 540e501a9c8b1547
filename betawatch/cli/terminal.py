"""Writing to a terminal. Users' text stays text: no markup is read, and no control character gets through."""

import io
import sys
from collections.abc import Iterable, Sequence

import msgspec

from betawatch.formats import printable as printable
from betawatch.tables import table_lines


def say(line: str = "") -> None:
    """One line of a result, on stdout."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    print(printable(line), flush=True)


def say_all(text: str) -> None:
    for line in text.split("\n"):
        say(line)


def note(line: str) -> None:
    """One line of progress or advice, on stderr."""
    print(printable(line), file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(value)) + b"\n")
    sys.stdout.flush()


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: Sequence[int] = (0,)) -> None:
    say_all("\n".join(table_lines(header, rows, text_columns)))
