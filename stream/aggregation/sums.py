"""Reading any mean's sums back, by outcome or by unit. Figures are in units of x.

By unit, each unit's mean is one score, filed under its first event, and so is each outcome that has no unit. The
aggregates hold the means over all that is not excluded. For any other times, the units that this changes are read too.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from storage.aggregates.buckets import ALL_TIME, MINUTE, OVERALL, Run, Span, cover, without_span
from storage.aggregates.reading import Lines, read_lines
from storage.aggregates.store import DELTA_KEYS, MODELS, PAIRS, UNITS, Series
from storage.arrays import Floats, Ints, run_starts, summed, table_of
from storage.database import Connection
from storage.examples.states import scan_recent_units
from storage.experiments.definitions import Stored, read_documents
from stream.aggregation.definitions import Generation, shared_definitions
from stream.aggregation.deltas import Deltas, units_of
from stream.aggregation.statistic import added_up
from stream.aggregation.statistics import BUILT_IN, Accuracy, Measure
from stream.aggregation.statistics.means import STEPS
from stream.aggregation.statistics.outcomes import Served
from stream.state.units import SEGMENT, Units, UnitStates

Within = tuple[Span, ...]  # the times that units' means are to cover, in order. None in its place reads by outcome.
_ACCURACY, _ALWAYS = Accuracy(), (Span(),)


class Sums(NamedTuple):
    """One model's scores: their number, and the sums of x, x^2 and x^3."""

    n: int = 0
    total: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0
    clipped: int = 0  # outcomes whose value lay outside the measure's range
    units: int = 0  # how many of the n are units
    below: float = 0.0  # how far the clipped outcomes lay below x = 0, in all
    above: float = 0.0  # and above x = 1
    behind: int = 0  # the outcomes behind it, where n is only what those are worth


class PairSums(NamedTuple):
    """What two models both scored: the first one's sum of x, and the sums of the powers of D = second - first."""

    n: int = 0
    baseline_total: float = 0.0
    difference: float = 0.0
    squares: float = 0.0
    cubes: float = 0.0
    baseline_excess: float = 0.0  # what `baseline_total` lacks because values were capped
    excess: float = 0.0  # and what `difference` lacks


def model_sums(
    snapshot: Connection,
    ids: Collection[int],
    segments: Collection[int] = (OVERALL,),
    spans: Sequence[Span] = _ALWAYS,
    measure: Measure = _ACCURACY,
    within: Within | None = None,
) -> dict[tuple[int, int], dict[int, Sums]]:
    """By (experiment, segment), then by model. A missing key gives an empty dict."""
    found: dict[tuple[int, int], dict[int, Sums]] = defaultdict(dict)
    keys, figures = _read(snapshot, ids, segments, _runs(spans), measure, within, MODELS)
    for (experiment, segment, model, *_), row in zip(keys.T.tolist(), figures.T.tolist(), strict=True):
        n, total, squares, cubes, clipped, units, below, above, *behind = row
        found[experiment, segment][model] = Sums(
            round(n), total, squares, cubes, round(clipped), round(units), below, above, *map(round, behind)
        )
    return found


def pair_sums(
    snapshot: Connection,
    ids: Collection[int],
    segments: Collection[int] = (OVERALL,),
    spans: Sequence[Span] = _ALWAYS,
    measure: Measure = _ACCURACY,
    within: Within | None = None,
    model: int | None = None,
) -> dict[tuple[int, int], dict[tuple[int, int], PairSums]]:
    """By (experiment, segment), then by pair, the lower number first. With a `model`, only its pairs."""
    found: dict[tuple[int, int], dict[tuple[int, int], PairSums]] = defaultdict(dict)
    keys, figures = _read(snapshot, ids, segments, _runs(spans), measure, within, PAIRS, model=model)
    for (experiment, segment, a, b, _), (n, *sums) in zip(keys.T.tolist(), figures.T.tolist(), strict=True):
        found[experiment, segment][a, b] = PairSums(round(n), *sums)
    return found


def model_sum_series(
    snapshot: Connection,
    ids: Collection[int],
    segments: Collection[int],
    runs: Sequence[Run],
    width: int,
    measure: Measure,
    within: Within | None = None,
    models: Collection[int] | None = None,
) -> dict[tuple[int, int], dict[int, Floats]]:
    """By (experiment, segment), then model: rows of (bucket, n, sum x, sum x^2, sum x^3), oldest first.

    The runs' buckets are joined into those of this width, and any that hold nothing are left out.
    """
    found: dict[tuple[int, int], dict[int, Floats]] = defaultdict(dict)
    read = _read(snapshot, ids, segments, runs, measure, within, MODELS, width=width)
    if models is not None:
        is_wanted = np.isin(read[0][2], list(models))
        read = read[0][:, is_wanted], read[1].compress(is_wanted, axis=1)
    for (experiment, segment, model, _), rows in _series(*read):
        found[experiment, segment][model] = rows[:, :5]
    return found


def pair_sum_series(
    snapshot: Connection,
    experiment: int,
    baseline: int,
    segments: Collection[int],
    runs: Sequence[Run],
    width: int,
    measure: Measure,
    within: Within | None = None,
) -> dict[tuple[int, int], Floats]:
    """By (segment, challenger): rows of (bucket, n, baseline total, sum D, sum D^2, sum D^3), oldest first."""
    found = {}
    read = _read(snapshot, [experiment], segments, runs, measure, within, PAIRS, width=width, model=baseline)
    for (_, segment, a, b), rows in _series(*read):
        if a != baseline:
            rows[:, 2] += rows[:, 3]
            rows[:, [3, 5]] = 0 - rows[:, [3, 5]]
        found[segment, b if a == baseline else a] = rows[:, :6]
    return found


def overall_lines(
    snapshot: Connection, ids: Collection[int], spans: Sequence[Span], measure: Measure, part: int
) -> Iterator[Lines]:
    """The cells that `Measurable.fitted` takes. An experiment's are all in one of those given."""
    for number, some in _by_number(read_documents(snapshot, ids), measure.stored).items():
        if lines := read_lines(snapshot, some, number, part, [OVERALL], _runs(spans)):
            yield lines


def unit_answers(snapshot: Connection, experiment: int, measure: Measure, spans: Sequence[Span]) -> Ints:
    """For each unit and model in these times: the model, then its answers, scored, wrong, and with this measure."""
    found = [np.empty((5, 0), dtype=np.int64)]
    for units, generation in _scan_units(snapshot, experiment, spans):
        (served, _), (scored, right) = units.totals(Served()), units.totals(_ACCURACY)
        values = scored
        if measure.stored in generation.scoring.numbers:
            answer, _, n, _ = units.sums(measure.stored)
            values = np.bincount(answer, n, len(served)).astype(np.int64)
        found.append(np.stack((units.model, served, scored, scored - right // STEPS, values))[:, served > 0])
    return np.concatenate(found, axis=1)


def unit_traffic(snapshot: Connection, experiment: int, models: Sequence[int], spans: Sequence[Span]) -> Floats:
    """A row for each of these models: how many answers it gave to each unit in these times."""
    found = [np.empty((len(models), 0))]
    for units, _ in _scan_units(snapshot, experiment, spans):
        served = units.totals(Served())[0]
        found.append(np.stack([np.bincount(units.example, served * (units.model == model)) for model in models]))
    return np.concatenate(found, axis=1)


def _scan_units(snapshot: Connection, experiment: int, spans: Sequence[Span]) -> Iterator[tuple[Units, Generation]]:
    definitions = shared_definitions(read_documents(snapshot, [experiment])[experiment].document)
    for page in scan_recent_units(snapshot, experiment, spans[0].start) if spans else ():
        states = UnitStates.unpack(list(page.values()))
        yield from units_of(states.where(states.lines[SEGMENT] == OVERALL), definitions, spans)


def _runs(spans: Sequence[Span]) -> list[Run]:
    return [run for span in spans for run in cover(span)]


def _by_number(documents: Mapping[int, Stored], statistic: object) -> dict[int, list[int]]:
    """The experiments that count it, by the number that they store it under."""
    found = defaultdict(list)
    numbers = {own: shared_definitions(own.document).numbers.get(statistic) for own in set(documents.values())}
    for experiment, own in documents.items():
        if (number := numbers[own]) is not None:
            found[number].append(experiment)
    return found


def _series(keys: Ints, figures: Floats) -> Iterator[tuple[list[int], Floats]]:
    rows, starts = np.concatenate((keys[4:], figures), dtype=np.float64).T, run_starts(keys[:4])
    for key, own in zip(keys[:4, starts].T.tolist(), np.split(rows, starts[1:]), strict=False):
        yield key, own[own[:, 1] > 0.5]


def _read(
    snapshot: Connection,
    ids: Collection[int],
    segments: Collection[int],
    runs: Sequence[Run],
    measure: Measure,
    within: Within | None,
    part: int,
    *,
    width: int = ALL_TIME,
    model: int | None = None,
) -> tuple[Ints, Floats]:
    """The distinct (experiment, segment, model, other model, bucket) in order, and their figures."""
    is_built_in = measure in BUILT_IN.values()
    documents = dict.fromkeys(ids, Stored()) if is_built_in and within is None else read_documents(snapshot, ids)

    def stored(statistic: object, part: int) -> Iterator[Lines]:
        for number, some in _by_number(documents, statistic).items():
            if lines := read_lines(snapshot, some, number, part, segments, runs, by_bucket=bool(width), model=model):
                yield lines._replace(bucket=lines.bucket // width * width) if width else lines
            if within is None or part < UNITS or not runs:
                continue
            for experiment in some:
                deltas = _corrections(snapshot, experiment, documents[experiment], within, segments)
                if (series := Series(experiment, number, part)) in deltas:
                    yield _as_lines(experiment, deltas[series], runs, width, model)

    found = [
        reader.figures(part, lines, by_unit=within is not None)
        for statistic, reader in measure.terms
        for lines in stored(statistic, part)
    ]
    if within is not None and measure.adds:
        found += [measure.figures(part + UNITS, own, by_unit=False) for own in stored(measure.stored, part + UNITS)]
    if not found:
        return np.empty((5, 0), dtype=np.int64), np.empty((0, 0))
    return added_up(*(np.concatenate(own, axis=1) for own in zip(*found, strict=True)))


def _corrections(
    snapshot: Connection, experiment: int, stored: Stored, within: Within, segments: Collection[int]
) -> dict[Series, Ints]:
    """What the aggregates would gain if the experiment's units had their means over these times."""
    memo: dict[object, dict[Series, Ints]] = snapshot.info["memo"]
    if (key := (experiment, within, frozenset(segments))) in memo:
        return memo[key]
    definitions, deltas, found = shared_definitions(stored.document), Deltas(), dict[Series, Ints]()
    counted = definitions.under(definitions.generation).kept
    differing = [*reduce(without_span, within, counted), *reduce(without_span, counted, list(within))]
    if stored.recounted < definitions.generation:
        differing.append(Span())
    if differing and within:
        # A unit whose events all came before the first difference, or before the first of these times, is as counted.
        for page in scan_recent_units(snapshot, experiment, max(min(differing), within[0]).start):
            own = UnitStates.unpack(list(page.values()))
            own = own.where(np.isin(own.lines[SEGMENT], list(segments)))
            for spans, sign in ((None, -1), (within, 1)):
                for answers, generation in units_of(own, definitions, spans):
                    deltas.add_units(experiment, answers, generation, sign, stateful=True)
            for series, lines in (item for taken in deltas.take() for item in taken.items()):
                found[series] = summed(np.concatenate((found.get(series, lines[:, :0]), lines), axis=1), DELTA_KEYS)
    memo[key] = found
    return found


def _as_lines(experiment: int, delta: Ints, runs: Sequence[Run], width: int, model: int | None) -> Lines:
    origin, segment, minute, *rest = delta
    time = minute * MINUTE
    is_kept = np.any([(start <= time) & (time < end) | (own == ALL_TIME) for own, start, end in runs], axis=0)
    if model is not None:
        is_kept &= (rest[0] == model) | (rest[1] == model)
    table = table_of(len(time), experiment, segment, time - time % width if width else 0, origin, *rest)
    return Lines.of(table.compress(is_kept, axis=1))
