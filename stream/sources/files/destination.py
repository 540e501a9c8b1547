"""Where a file's rows are counted. A service does for a remote command just what the command does for itself."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated, Protocol

from msgspec import Meta, Struct

from storage.database import Connection
from storage.database.tables import digest
from storage.experiments import names, notices
from storage.ingestion.positions import Move, read_positions
from stream.commit import Committer, Receipt
from stream.events.batch import Batch
from stream.events.columns import Columns
from stream.events.fields import Origin
from stream.events.limits import Limits
from stream.sources.files.options import Caveat
from stream.sources.files.pieces import Piece, add_pieces

Step = Annotated[int, Meta(ge=0, le=2**53)]
# How many outcomes are in doubt, by the doubt's code and the model that it understates, with a space between them.
Doubts = dict[Annotated[str, Meta(pattern=r"^[a-z_]{1,30} [^\x00]{0,1000}\Z")], Step]
Note = dict[str, int | float | str | Sequence[str] | Doubts | None]  # what a file or a query keeps in the ledger


class Listed(Struct):
    """A file in the ledger."""

    step: Step  # rises by one with each commit, even one that only finishes a line
    entry: Note


class Part(Struct):
    """Some rows of a file, and its place in the ledger once they are counted."""

    model: str
    key: Annotated[str, Meta(pattern=r"^[0-9]{1,9}\Z")]
    after: Step | None  # the step that it follows; None for a file that is not in the ledger yet
    entry: Note
    place: str  # what comes before a row's number, such as "results.csv line"
    arrival: Annotated[float, Meta(ge=0, le=1e11)]  # the time of rows that have none
    pieces: list[Piece]
    doubts: Annotated[Doubts, Meta(max_length=1000)] = {}  # for the gate of each experiment that its rows belong to
    told: Sequence[str] = ()  # the experiments that have them from an earlier part


class Destination(Protocol):
    @property
    def limits(self) -> Limits: ...

    def clock(self) -> float: ...

    def ledger(self, experiment: str, model: str) -> dict[str, Listed]:
        """The files that were counted for this experiment and model, by key."""

    def count(self, experiment: str, part: Part) -> tuple[Receipt, Columns]:
        """Commit the rows together with the ledger. Raises `Fenced` if someone else has moved it."""


@dataclass(frozen=True)
class IntoDatabase:
    committer: Committer
    check: Callable[[Batch], None] = lambda batch: None  # may raise, and then nothing is counted
    is_kept: bool = True

    @property
    def limits(self) -> Limits:
        return self.committer.limits

    def clock(self) -> float:
        return self.committer.clock()

    def ledger(self, experiment: str, model: str) -> dict[str, Listed]:
        with self.committer.database.read() as snapshot:
            positions = read_positions(snapshot, scope_of(experiment, model))
        return {key: Listed(step, entry) for key, (step, entry) in positions.items()}

    def count(self, experiment: str, part: Part) -> tuple[Receipt, Columns]:
        filled: list[Batch] = []

        def fill(batch: Batch) -> None:
            filled[:] = [batch]
            add_pieces(batch, part.pieces, Origin(part.place, part.arrival, experiment), is_kept=self.is_kept)
            self.check(batch)

        def note_doubts(transaction: Connection, _: Receipt) -> None:
            doubts = {(notices.OF_FILES + key.split()[0], key.partition(" ")[2]): n for key, n in part.doubts.items()}
            named = {kind.experiment for kind in filled[0].columns().kinds.values} if doubts else set()
            for own in names.find_experiments(transaction, named - set(part.told)):
                notices.add_notices(transaction, own.id, doubts, {}, self.clock())

        step = (part.after or 0) + 1
        move = Move(scope_of(experiment, part.model), part.key, part.after, step, part.entry, experiment)
        return self.committer.commit(fill, moves=[move], after=note_doubts), filled[0].columns()


def doubts_of(caveats: Iterable[Caveat]) -> Counter[str]:
    doubts = Counter[str]()
    for own in caveats:
        doubts[f"{own.code} {own.understated or ''}"] += math.ceil(min(own.rows, notices.COUNTLESS))
    return +doubts


def scope_of(experiment: str, model: str) -> str:
    return "file:" + digest(ascii([experiment, model])).hex()
