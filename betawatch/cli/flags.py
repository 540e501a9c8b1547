"""Flags that several commands share."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from betawatch.durations import parse_duration
from betawatch.errors import BadInput
from betawatch.runtime import Runtime, open_runtime
from betawatch.settings.loading import load_settings


class Require(StrEnum):
    NON_INFERIOR = "non-inferior"
    BETTER = "better"


class Form(StrEnum):
    TEXT = "text"
    MARKDOWN = "markdown"
    JSON = "json"


GATE_STATUS = {"pass": 0, "fail": 1, "wait": 3}
Format = Annotated[Form, Option("--format", help="Markdown suits a comment on a pull request.")]
Config = Annotated[Path | None, Option("--config", metavar="FILE", help="Settings, as TOML.")]
Db = Annotated[
    str | None, Option("--db", metavar="URL", help="A PostgreSQL URL or a SQLite file. [default: betawatch.db]")
]
Url = Annotated[
    str | None,
    Option("--url", metavar="URL", help="Ask this running service, with BETAWATCH_TOKEN. [default: BETAWATCH_URL]"),
]
Requirement = Annotated[Require, Option("--require", help="What must be shown of the challenger.")]
MinDuration = Annotated[
    str, Option("--min-duration", metavar="LENGTH", help="Pass only once both models have run together for this long.")
]
Accept = Annotated[
    list[str] | None, Option("--accept", metavar="CODE", help="Overrule the doubt that has this code. Repeatable.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Baseline = Annotated[
    str | None, Option("--baseline", metavar="MODEL", help="The model that the others are compared with.")
]
Margins = Annotated[
    list[float] | None,
    Option("--margin", metavar="D", help="Also give P(challenger > baseline + D). Repeatable."),
]
Prior = Annotated[str | None, Option("--prior", metavar="A,B", help="The Beta prior of each accuracy. [default: 1,1]")]
Tolerance = Annotated[
    float | None,
    Option(
        "--tolerance",
        metavar="D",
        help="A smaller difference does not matter. It is in the metric's units, so 0.01 is 1 point of accuracy.",
    ),
]
Metric = Annotated[str | None, Option("--metric", metavar="NAME", help="The metric. [default: the experiment's]")]
Segment = Annotated[str | None, Option("--segment", metavar="KEY=VALUE", help="Count only this segment.")]
Window = Annotated[
    str | None, Option("--window", metavar="LENGTH", help="Count only the latest 15m, 1h, 7d and so on.")
]
Until = Annotated[str | None, Option("--until", metavar="TIME", help="Count only events before this ISO 8601 time.")]
Samples = Annotated[
    int | None,
    Option("--samples", metavar="N", min=1, max=10**9, help="Also estimate each confidence from N random draws."),
]
Seed = Annotated[int, Option("--seed", metavar="S", min=0, max=2**63 - 1, help="The seed for --samples.")]


def parse_prior(text: str | None) -> tuple[float, float] | None:
    if text is None:
        return None
    try:
        alpha, beta = map(float, text.split(","))
    except ValueError:
        raise BadInput(f"--prior takes two numbers of 0.1 or more, such as 1,1 or 0.5,0.5, not {text!r}") from None
    return alpha, beta


@contextmanager
def opened(config: Path | None, db: str | None, *, create: bool = False, **flags: Any) -> Iterator[Runtime]:
    """The settings and database of a command. Without `create`, a mistyped path is an error and no new file."""
    runtime = open_runtime(load_settings(config, {"database": db, **flags}))
    path = runtime.database.path
    if path and not create and not path.exists():
        raise BadInput(f"there is no database at {path}; name one with --db, or fill this one with `ingest` or `serve`")
    if path and not path.parent.is_dir():
        raise BadInput(f"there is no folder {path.parent} for the database")
    with closing(runtime.database):
        yield runtime


def seconds(flag: str, text: str) -> float:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise BadInput(f"{flag}: {error}") from None
