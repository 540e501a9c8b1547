"""Dates as people and spreadsheets write them. The order of day and month is proved by the column, or asked for."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from dateutil import parser

from stream.events.values import shown
from stream.sources.files.cells import number_cell, optional_cell
from stream.sources.files.options import Ambiguous

_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)[-/.](\d{4}|\d\d)(?!\d)")
_SERIAL_ZERO = datetime.fromisoformat("1899-12-30")


@dataclass(frozen=True)
class Dates:
    """How one column writes its dates."""

    format: str | None = None
    day_first: bool | None = None
    serial: bool = False

    def __str__(self) -> str:
        if self.day_first is not None:
            return "day first" if self.day_first else "month first"
        return self.format or ("spreadsheet day numbers" if self.serial else "")

    def iso(self, cell: str) -> str | None:
        """What cannot be read is passed on, for the event's checks to name.

        >>> Dates().iso("Jan 31, 2026 1:05 PM"), Dates(day_first=True).iso("01.02.2026"), Dates().iso("13:05")
        ('2026-01-31T13:05:00', '2026-02-01T00:00:00', '13:05')
        """
        if not self.format and cell[4:5] == cell[7:8] == "-" and cell[13:14] == ":" and cell[-1] not in "mMT ":
            return cell
        text, is_year_last = optional_cell(cell), bool(_YEAR_LAST.match(cell.strip()))
        with suppress(ValueError, OverflowError):
            if self.format:
                return datetime.strptime(text, self.format).isoformat()  # noqa: DTZ007 (no zone means UTC)
            if self.serial:
                return (_SERIAL_ZERO + timedelta(seconds=round(number_cell(text) * 86400))).isoformat()
            if not number_cell(text) >= 0 and not (is_year_last and self.day_first is None):
                plain = re.sub("(?i)(GMT|UTC)(?=[-+])", "", text)  # dateutil reads GMT+1 as an hour behind
                day_first = is_year_last and self.day_first
                moment = parser.parse(plain, default=_SERIAL_ZERO, dayfirst=day_first, tzinfos=_known_zone)
                if moment.year > _SERIAL_ZERO.year:
                    return moment.isoformat()
        return text or None


def look_like_dates(name: str, cells: Sequence[str]) -> bool:
    """A column called `time` is as likely to hold how long something took."""
    cells = list(filter(None, cells))[:50]
    dated = (Dates(day_first=True).iso(cell) or "" for cell in cells)
    found = sum(bool(re.match(r"\d{4}-\d\d-", cell)) or 5e8 < number_cell(cell) < 5e18 for cell in dated)
    return found > len(cells) / 2 or ("date" in name.lower() and _are_serials(cells))


def dates_of(name: str, sample: Sequence[str], column: Iterable[str], format: str | None) -> Dates:
    """`sample` holds the first cells that are not empty. `column` is read only as far as it takes to prove an order."""
    examples = list(filter(_YEAR_LAST.match, sample))
    if format or len(examples) <= len(sample) / 2:
        return Dates(format, serial=not format and _are_serials(sample))
    orders: set[bool] = set()
    for i, cell in enumerate(column):
        # With a short year, 26-01-02 may also start with the year; only spreadsheets' dots and slashes end with it.
        if (match := _YEAR_LAST.match(cell.strip())) and (len(match[4]) == 4 or match[2] != "-"):
            a, b = int(match[1]), int(match[3])
            orders |= {a > b} if min(a, b) <= 12 < max(a, b) else set()
        if orders and i >= len(sample):
            break
    if len(orders) == 1:
        return Dates(day_first=orders.pop())
    year, hour = "%Y" if re.search(r"\d{4}", examples[0][:10]) else "%y", "%I" if examples[0][-1] in "mM" else "%H"
    shape = re.sub(r"(?i)[ap]m$", "%p", re.sub(r"\d+", "{}", re.sub("[{}']", "", examples[0]), count=7))
    day, month = (
        f"--date-format '{shape.format(*two, year, hour, '%M', '%S', '%f')}'" for two in (("%d", "%m"), ("%m", "%d"))
    )
    readings = {"the day is first": day, "the month is first": month, "the dates do not matter": "--column timestamp="}
    raise Ambiguous(f"timestamp {shown(examples[0])} in column {shown(name)} is ambiguous", {**readings})


def _known_zone(name: str | None, shift: int | None) -> int | None:
    """dateutil would take a zone that it does not know, such as EST, for none."""
    if name and shift is None:
        raise ValueError(name)
    return shift


def _are_serials(cells: Sequence[str]) -> bool:
    """As days these are 1954 to 2119; as Unix seconds, part of 1 January 1970."""
    return bool(cells) and all(20_000 <= number_cell(cell) < 80_000 for cell in cells)
