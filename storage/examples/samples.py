"""The ids of the latest examples that each model failed on. They only point: an example's state says how it stands."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec
from sqlalchemy import select, text

from storage.database import Connection, among
from storage.database.tables import failure_samples


class Failure(NamedTuple):
    """A way to fail. Each has its own list, so that common failures do not crowd out rare ones."""

    statistic: int
    is_high: bool  # for a score of which less is better
    is_regression: bool  # the baseline did not fail


Entry = tuple[int, float, str]  # the minute under which the outcome is filed, the time of its event, the example's id
Lists = dict[Failure, list[Entry]]  # each oldest first

_READ = select(failure_samples).where(among(failure_samples.c.experiment_id, "ids"))
_OF_MODELS = _READ.where(among(failure_samples.c.model, "models"))
_WRITE = text(
    "INSERT INTO failure_samples (experiment_id, model, lists) VALUES (:experiment_id, :model, :lists) "
    "ON CONFLICT (experiment_id, model) DO UPDATE SET lists = excluded.lists"
)
_decode = msgspec.msgpack.Decoder(Lists).decode


def read_samples(
    snapshot: Connection, ids: Collection[int], models: Collection[int] | None = None
) -> dict[int, dict[int, Lists]]:
    """By experiment, then model. A missing key gives an empty dict."""
    query = _READ if models is None else _OF_MODELS
    found: dict[int, dict[int, Lists]] = defaultdict(dict)
    for experiment, model, lists in snapshot.execute(query, {"ids": list(ids), "models": list(models or ())}):
        found[experiment][model] = _decode(lists)
    return found


def write_samples(transaction: Connection, changed: Mapping[tuple[int, int], Lists]) -> None:
    """Replace the lists of these (experiment, model). The caller holds the lock on the experiments."""
    rows = [
        {"experiment_id": experiment, "model": model, "lists": msgspec.msgpack.encode(lists)}
        for (experiment, model), lists in changed.items()
    ]
    if rows:
        transaction.execute(_WRITE, rows)


def trim_samples(transaction: Connection, experiment: int, most: int) -> None:
    """Keep only the latest of each list. The caller holds the lock on the experiment."""
    trimmed = {
        (experiment, model): {failure: entries[-most:] for failure, entries in lists.items() if most}
        for model, lists in read_samples(transaction, [experiment])[experiment].items()
    }
    write_samples(transaction, trimmed)
