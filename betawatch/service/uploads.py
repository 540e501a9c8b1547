"""What a service and `betawatch ingest --url` tell each other, besides the parts of files."""

from typing import Any

from msgspec import Struct

from stream.sources.files.destination import Listed


class Ledger(Struct):
    """The files that were counted for one experiment and model, and what the sender needs to read more."""

    files: dict[str, Listed]
    limits: dict[str, Any]
    time: float
    positive: str | None = None  # the class that the experiment's probabilities are of
    task: str | None = None


class CountedPart(Struct):
    """The rows are committed."""

    accepted: int
    rejected: list[tuple[str, str]]  # the place and the reason
