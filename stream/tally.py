"""From contributions to the rows that they change: every bucket width, overall and per segment. No I/O."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from storage import tables
from storage.buckets import ALL_TIME, DAY, HOUR, MINUTE, OVERALL, floor
from storage.deltas import Deltas
from storage.names import OTHER_CLASS
from stream.catalog import Catalog
from stream.events import Event

# A contribution is a plain tuple, because there are several for each event:
#   (OUTCOME, minute, model, 0, column, segments)      column is RIGHT, WRONG or UNLABELLED
#   (PAIR, minute, model a, model b, column, segments) column is both, only a, only b or neither, 0 to 3
#   (CLASSES, day, model, prediction, label or None, ())
#   (UNMATCHED, 0, 0, 0, 0, ())                        a label that no prediction has claimed
Contribution = tuple[int, int, int, int, Any, tuple[int, ...]]
OUTCOME, PAIR, CLASSES, UNMATCHED = range(4)
RIGHT, WRONG, UNLABELLED = range(3)


def stateless_contributions(events: Iterable[Event], catalog: Catalog) -> Counter[Contribution]:
    """What events without an example add to the counts."""
    tally: Counter[Contribution] = Counter()
    for event in events:
        model, minute = catalog.models[event.model], int(event.time // MINUTE) * MINUTE
        segments = tuple([number for _, number in catalog.segment_numbers(event.segments)]) if event.segments else ()
        if event.successes:
            tally[OUTCOME, minute, model, 0, RIGHT, segments] += event.successes * event.weight
        if event.failures:
            tally[OUTCOME, minute, model, 0, WRONG, segments] += event.failures * event.weight
        if event.prediction is not None:
            label = None if event.label is None else catalog.class_token(event.label)
            classes = (CLASSES, floor(minute, DAY), model, catalog.class_token(event.prediction), label, ())
            tally[classes] += (event.successes + event.failures) * event.weight
    return tally


def spread(tally: Mapping[Contribution, int], experiment: int, stateful: int, into: Deltas) -> None:
    """Add each contribution, times its number, to every row in which it counts."""
    # Summing in stages keeps the work near one step a contribution, where a direct fan-out would take ten or more.
    minutes: dict[tuple[int, ...], int] = defaultdict(int)
    combinations: dict[Contribution, int] = defaultdict(int)
    for (kind, time, a, b, column, segments), n in tally.items():
        if not n:
            continue
        if kind == CLASSES:
            _add_classes(into, (experiment, a), time, b, column, stateful, n)
        elif kind == UNMATCHED:
            into.rows[tables.unmatched_labels][experiment, stateful][0] += n
        else:
            minutes[kind, time, a, b, column] += n
            combinations[kind, time - time % HOUR, a, b, column, segments] += n
    hours: dict[tuple[int, ...], int] = defaultdict(int)
    for (kind, hour, a, b, column, segments), n in combinations.items():
        for segment in (OVERALL, *segments):
            hours[kind, hour, a, b, column, segment] += n

    rows = into.rows[tables.model_buckets], into.rows[tables.pair_buckets]
    for (kind, minute, a, b, column), n in minutes.items():
        who = (a, b, stateful) if kind == PAIR else (a, stateful)
        rows[kind][experiment, MINUTE, OVERALL, minute, *who][column] += n
    for (kind, hour, a, b, column, segment), n in hours.items():
        who = (a, b, stateful) if kind == PAIR else (a, stateful)
        rows[kind][experiment, HOUR, segment, hour, *who][column] += n
        rows[kind][experiment, DAY, segment, hour - hour % DAY, *who][column] += n
        rows[kind][experiment, ALL_TIME, segment, 0, *who][column] += n
    if scored := [minute for kind, minute, _, _, column in minutes if kind == OUTCOME and column != UNLABELLED]:
        into.earliest[experiment] = min(*scored, into.earliest.get(experiment, scored[0]))


def _add_classes(
    into: Deltas, model: tuple[int, int], day: int, prediction: int, label: int | None, stateful: int, n: int
) -> None:
    prediction = OTHER_CLASS if prediction < 0 else prediction
    into.rows[tables.class_days][*model, day, prediction, stateful][0] += n
    if label is not None:
        label = OTHER_CLASS if label < 0 else label
        into.rows[tables.class_days][*model, day, label, stateful][1] += n
        into.rows[tables.confusions][*model, label, prediction, stateful][0] += n
