"""What the user says about how to read files, and the errors for a file that cannot be read, or not in one way only."""

import shlex
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from stream.events.limits import Limits
from stream.events.values import BadEvent, as_name, shown

ROLES = (
    "model", "correct", "prediction", "label", "example_id", "timestamp", "experiment", "event_id", "successes",
    "failures", "total", "weight", "score", "criterion", "probability", "certainty", "unit_id", "error", "wrong",
    "ignore",
)  # fmt: skip
Columns = Sequence[tuple[str, str]]  # (role, name); an empty name leaves the role unfilled
Readings = dict[str, Columns | str]  # what may be so, with the columns or other flags that say it


class FileError(ValueError):
    """A file cannot be read. The message names the cause and the mend."""


class Ambiguous(FileError):
    """No one reading accounts for the file."""

    def __init__(self, problem: str, readings: Readings, *, is_sure: bool = False, advice: str = "") -> None:
        lines = [f"  if {meaning}: {own if isinstance(own, str) else flags(own)}" for meaning, own in readings.items()]
        super().__init__("\n".join([problem + (". Add:" if lines else ""), *lines, advice]).strip())
        self.problem, self.readings = problem, readings
        self.question = problem.partition(", as in ")[0]  # without the rows that it gives as examples
        first = next(iter(readings.values()), ())
        self.sure = first if is_sure and not isinstance(first, str) else ()  # a column's name settles it


class Caveat(NamedTuple):
    """Something that was skipped, merged or assumed."""

    code: str
    message: str
    rows: float = 0  # how many outcomes could be otherwise for it
    understated: str | None = None  # the model whose outcomes these are, if they could only be better
    metric: str | None = None  # the only one that it bears on


@dataclass(frozen=True)
class ReadOptions:
    columns: tuple[tuple[str, str], ...] = ()
    segment_by: tuple[str, ...] = ()
    date_format: str | None = None
    sheet: str | None = None
    filters: tuple[str, ...] = ()
    metrics: tuple[str, ...] = ()
    segment_if_found: tuple[str, ...] = ()  # like segment_by, but no file need have it
    encoding: str | None = None
    unscored: str | None = None  # "skip" or "wrong"
    latest: bool = False  # rows that repeat an id are corrections
    only: tuple[str, ...] = ()  # each as NAME=VALUE or NAME!=VALUE
    guardrails: tuple[str, ...] = ()
    positive: str | None = None  # the class that an event's probability is of
    lower: tuple[str, ...] = ()  # the scores that are said to be better when lower; "" stands for the only one
    task: str | None = None  # "regression" where predictions and labels are numbers
    may_guess_task: bool = False  # as no experiment's settings have to agree with it

    def __post_init__(self) -> None:
        if unknown := [role for role, _ in self.columns if role not in ROLES]:
            raise FileError(f"a column has no role {shown(unknown[0])}; the roles are {', '.join(ROLES)}")
        if self.date_format is not None and "%" not in self.date_format:
            raise FileError(f"--date-format takes strptime codes, such as '%d/%m/%Y %H:%M', not {self.date_format!r}")
        if self.unscored not in (None, "skip", "wrong"):
            raise FileError(f"--unscored takes wrong or skip, not {shown(self.unscored)}")
        if bare := [own for own in self.only if "=" not in own]:
            raise FileError(f"--only takes NAME=VALUE, such as split=test, not {shown(bare[0])}")
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise FileError(f"--encoding takes a name such as cp1251 or shift_jis, not {self.encoding!r}") from None

    @property
    def scorers(self) -> tuple[str, ...]:
        """Those of a log that count; all, if none is named."""
        return self.metrics and (*self.metrics, *self.guardrails)

    def adding(self, columns: Columns) -> "ReadOptions":
        return replace(self, columns=(*self.columns, *columns))

    def named(self, role: str) -> list[str]:
        """An empty name takes back those before it, so that a suggested flag can be added to any others."""
        names = [name for own, name in self.columns if own == role]
        return names[max((i for i, name in enumerate(names) if not name), default=0) :]


def flags(columns: Columns) -> str:
    return " ".join("--column " + shlex.quote(f"{role}={name}") for role, name in columns)


def flag_doubt(problem: str, flag: str, values: Iterable[str], meaning: str) -> Ambiguous:
    return Ambiguous(problem, {meaning.format(shown(value)): f"{flag} {shlex.quote(value)}" for value in values})


def choose(found: Collection[str], asked: Sequence[str], kind: str, flag: str) -> list[str]:
    """Those that were asked for, or all."""
    if not (wanted := [name for name in found if not asked or name in asked]):
        raise flag_doubt(f"it has no {kind} {listed(asked)}".strip(), flag, found, "{} counts")
    return wanted


def listed(names: Iterable[str], most: int = 12) -> str:
    every = list(names)
    return ", ".join(map(shown, every[:most])) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def plural(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def checked_name(name: str, flag: str, limits: Limits) -> str:
    try:
        checked = as_name(name, flag, limits.name_length)
    except BadEvent as error:
        raise FileError(str(error)) from None
    if not checked:
        raise FileError(f"{flag} needs a name")
    return checked
