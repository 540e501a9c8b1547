"""The two kinds of stored state. Each is summed into the counts, verified, and expires in the same way."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from storage.database import tables
from stream import scoring, units
from stream.definitions import Definitions
from stream.tally import Tally


class StateKind(NamedTuple):
    table: tables.StateTable
    contributions: Callable[[Iterable[bytes], Definitions], Iterable[Tally]]


EXAMPLES = StateKind(tables.examples, scoring.stored_contributions)
UNITS = StateKind(tables.units, units.stored_contributions)
STATE_KINDS = EXAMPLES, UNITS
