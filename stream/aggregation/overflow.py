"""Counts events can bring more outcomes than the sums hold exactly. Those are rejected before anything is added."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from storage.aggregates.totals import read_sizes
from storage.database import Connection
from stream.aggregation.catalog import Catalog
from stream.events.reader import Event

_MOST = 2**53  # outcomes of one model, up to which floats count exactly
_MOST_IN_STEPS = 2**44  # where each adds up to 2^16 to a sum, as a score or within a unit
_HARMLESS = 2**24  # outcomes in one batch


def overflowing(transaction: Connection, events: Sequence[Event], catalogs: Mapping[str, Catalog]) -> dict[int, str]:
    """The reason to reject each such event, by its `id`."""
    if sum(event.size for event in events) <= _HARMLESS:
        return {}

    @cache
    def counted(experiment: str) -> Counter[int]:
        most: Counter[int] = Counter()
        for (_, model), n in read_sizes(transaction, catalogs[experiment].id).items():
            most[model] = max(most[model], n)
        return most

    found = {}
    for event in events:
        n, catalog = event.size, catalogs.get(event.experiment)
        if not n or catalog is None or (model := catalog.models.get(event.model)) is None:
            continue
        if counted(event.experiment)[model] + n > (most := _MOST_IN_STEPS if event.extras else _MOST):
            found[id(event)] = f"its counts would take the model past {most:,} outcomes, the most that can be summed"
        else:
            counted(event.experiment)[model] += n
    return found
