"""Keeping the ids of the latest examples that each model failed on."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any

from storage.database import Connection
from storage.database.tables import digest
from storage.kept import Entry, Failure, Lists, read_kept, write_kept
from storage.measures import STEPS, Brier, Score, Source
from storage.schemes import ACCURACY, SERVED
from stream.catalog import Catalog
from stream.definitions import Definitions
from stream.example import Summary
from stream.scoring import Scored, Scorer
from stream.tally import RIGHT, WRONG

# By how they now stand: each example's id, and the time of its events.
Touched = Mapping[Summary, Sequence[tuple[str, float]]]
_AGE = itemgetter(0, 1)


def fails(answer: Scored, measure: int, is_high: bool, definitions: Definitions) -> bool | None:
    """Whether it is wrong, or its score is in the worse half of the range. None where it has no such score."""
    if measure == ACCURACY:
        return {RIGHT: False, WRONG: True}.get(answer.outcome)
    if (x := answer.steps.get(measure)) is None:
        return None
    if isinstance(definitions.scheme.definitions[measure].measure, Brier):
        return 4 * x < 3 * STEPS  # the probability is on the wrong side of a half
    return 2 * (STEPS - x if is_high else x) < STEPS


class Failures:
    """Those of one experiment in one transaction."""

    def __init__(self, catalog: Catalog) -> None:
        self.experiment, self.most = catalog.id, catalog.rules.keep_examples
        self.found: dict[int, Lists] = defaultdict(lambda: defaultdict(list))
        self.touched: set[str] = set()
        self._catalog = catalog

    def add(self, examples: Touched, scorer: Scorer) -> None:
        if not self.most or not examples:
            return
        rules, numbers = self._catalog.rules, scorer.definitions.numbers
        high = {numbers.get(rules.measures.get(name) or Score(name)) for name in rules.lower_is_better}
        # Where a score comes only as passes and fails, the fails are its low values.
        high -= {n for n, own in scorer.definitions.scheme.definitions.items() if own.source == Source(has_labels=True)}
        targets: dict[tuple[Any, ...], list[tuple[list[Entry], int]]] = {}
        for (scoring, _, _), alike in examples.items():
            if (own := targets.get(scoring)) is None:
                own = targets[scoring] = list(self._lists(scorer.answers(scoring), high))
            for entries, minute in own:
                entries += [(minute, time, example_id) for example_id, time in alike]
            self.touched.update(dict(alike))
        for lists in self.found.values():
            for entries in lists.values():
                entries[:] = sorted(entries, key=_AGE)[-self.most :]

    def _lists(self, answers: list[Scored], high: Collection[int | None]) -> Iterator[tuple[list[Entry], int]]:
        definitions, number = self._catalog.definitions, self._catalog.baseline
        baseline = next((answer for answer in answers if answer.model == number), None)
        for answer in answers:
            for measure in {ACCURACY, *answer.steps} - {SERVED}:
                if fails(answer, measure, measure in high, definitions):
                    regressed = baseline is not None and fails(baseline, measure, measure in high, definitions) is False
                    yield self.found[answer.model][Failure(measure, measure in high, regressed)], answer.minute


def keep_failures(transaction: Connection, batches: Iterable[Failures]) -> None:
    """Merge them into the stored lists. The caller holds the lock on their experiments."""
    batches = [own for own in batches if own.touched]
    stored = read_kept(transaction, [own.experiment for own in batches]) if batches else {}
    changed = {}
    for own in batches:
        for model in stored[own.experiment].keys() | own.found.keys():
            old, lists = stored[own.experiment].get(model, {}), {}
            for failure in old.keys() | own.found[model].keys():
                entries = [entry for entry in old.get(failure, ()) if entry[2] not in own.touched]
                if entries := sorted(entries + own.found[model][failure], key=_AGE)[-own.most :]:
                    lists[failure] = entries
            if lists != old:
                changed[own.experiment, model] = lists
    write_kept(transaction, changed)


def forget_expired(transaction: Connection, keys: Mapping[int, Collection[bytes]]) -> None:
    """Remove the ids of these examples, given by experiment. The caller holds the lock on the experiments."""
    changed = {}
    for experiment, models in read_kept(transaction, keys).items():
        for model, old in models.items():
            left = {kind: [one for one in own if digest(one[2]) not in keys[experiment]] for kind, own in old.items()}
            if left != old:
                changed[experiment, model] = {kind: own for kind, own in left.items() if own}
    write_kept(transaction, changed)
