"""Keeping the ids of the latest examples that each model failed on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from storage.aggregates.buckets import MINUTE
from storage.arrays import Ints, run_sizes, run_starts
from storage.database import Connection
from storage.examples.samples import Failure, Lists, read_samples, write_samples
from storage.examples.states import key_of
from stream.aggregation.catalog import Catalog
from stream.aggregation.definitions import Generation
from stream.aggregation.statistics import Amount, Score
from stream.events.extras import LABELS
from stream.state.examples import Examples
from stream.state.slots import MICROSECONDS

_AGE = itemgetter(0, 1)


class Names(NamedTuple):
    """Those of some examples."""

    ids: NDArray[np.object_]  # in order of arrival, which breaks ties of time; empty where one is not known
    place: Ints  # each example's, among those


class Failures:
    """Those of one experiment in one transaction."""

    def __init__(self, catalog: Catalog) -> None:
        self.experiment, self.most = catalog.id, catalog.rules.keep_examples
        self.found: dict[int, Lists] = defaultdict(lambda: defaultdict(list))
        self.touched: list[str] = []
        self.models: set[int] = set()
        self._catalog = catalog

    def add(self, examples: Examples, generation: Generation, names: Names, indexes: Ints) -> None:
        """`indexes` holds the place of each example in `names`."""
        if not self.most:
            return
        rules, definitions = self._catalog.rules, self._catalog.definitions
        lower = [rules.measures.get(name) or Score(name) for name in rules.lower_is_better]
        high = set(map(generation.scoring.numbers.get, [*lower, *(Amount(own.score) for own in lower if own.score)]))
        # Where a score comes only as passes and fails, the fails are its low values.
        high -= {number for number, own in definitions.statistics.items() if own.source == LABELS}
        places = names.place[indexes]
        self.touched += names.ids[np.sort(places)].tolist()
        self.models.update(np.bincount(examples.model).nonzero()[0].tolist())
        for number, statistic in generation.statistics.items():
            if (failed := statistic.failures(examples, number in high)) is not None and (failed > 0).any():
                self._add(examples, failed, Failure(number, number in high, False), names.ids, places[examples.example])

    def _add(self, examples: Examples, failed: Ints, failure: Failure, every: NDArray[Any], place: Ints) -> None:
        baseline_passed = np.zeros(len(examples.weight), dtype=bool)
        baseline_passed[examples.example[(examples.model == self._catalog.baseline) & (failed == 0)]] = True
        own = (failed > 0).nonzero()[0]
        kind = 2 * examples.model[own] + baseline_passed[examples.example[own]]
        order = np.lexsort((place[own], examples.time[own], kind))
        starts = run_starts(kind[None, order])
        for start, size in zip(starts.tolist(), run_sizes(starts, len(own)).tolist(), strict=True):
            model, regressed = divmod(int(kind[order[start]]), 2)
            latest = own[order[start : start + size][-self.most :]]
            entries = self.found[model][failure._replace(is_regression=bool(regressed))]
            times = (examples.minute[latest] * MINUTE).tolist(), (examples.time[latest] / MICROSECONDS).tolist()
            ids = every[place[latest]].tolist()
            entries[:] = sorted([*entries, *filter(itemgetter(2), zip(*times, ids, strict=True))], key=_AGE)[
                -self.most :
            ]


def keep_failures(transaction: Connection, batches: Iterable[Failures]) -> None:
    """Merge them into the stored lists. The caller holds the lock on their experiments."""
    if not (batches := [own for own in batches if own.models]):
        return
    stored = read_samples(
        transaction, [own.experiment for own in batches], set().union(*(own.models for own in batches))
    )
    changed = {}
    for own in batches:
        listed = {one[2] for lists in stored[own.experiment].values() for entries in lists.values() for one in entries}
        outdated = listed.intersection(own.touched)
        for model in own.models:
            old, lists = stored[own.experiment].get(model, {}), {}
            for failure in old.keys() | own.found[model].keys():
                entries = [entry for entry in old.get(failure, ()) if entry[2] not in outdated]
                if entries := sorted(entries + own.found[model][failure], key=_AGE)[-own.most :]:
                    lists[failure] = entries
            if lists != old:
                changed[own.experiment, model] = lists
    write_samples(transaction, changed)


def forget_expired(transaction: Connection, keys: Mapping[int, Collection[bytes]]) -> None:
    """Remove the ids of these examples, given by experiment. The caller holds the lock on the experiments."""
    changed = {}
    for experiment, models in read_samples(transaction, keys).items():
        for model, old in models.items():
            left = {kind: [one for one in own if key_of(one[2]) not in keys[experiment]] for kind, own in old.items()}
            if left != old:
                changed[experiment, model] = {kind: own for kind, own in left.items() if own}
    write_samples(transaction, changed)
