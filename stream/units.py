"""The state of one unit: the sums of its outcomes, whose means are its scores. No I/O."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations

import msgspec
from msgspec import Struct

from storage.aggregates.buckets import OVERALL
from storage.database import tables
from storage.measures import STEPS
from storage.schemes import SERVED, UNIT_MEANS
from stream.definitions import Definitions
from stream.example import MODELS_ALL_PAIRED, MODELS_IN_ROWS, Summary
from stream.scoring import Scorer
from stream.tally import Contribution, Tally, pair_amount, score_amount
from stream.work import PIECE


# Both structs are stored as MessagePack arrays, so fields can be appended but never moved or removed.
class Share(Struct, array_like=True, gc=False):
    """What one model did for the unit, overall or in one segment."""

    minute: int  # of its first event
    sums: dict[tuple[int, int], tuple[int, int]]  # by (measure, the threshold that shaped it or 0): n and the sum of x


Shares = dict[int, dict[int, Share]]  # by segment, then model


class Unit(Struct, array_like=True, gc=False):
    shares: Shares
    generation: int = 0  # of the scheme under which it is counted
    baseline: int = 0  # with too many models for all pairs, the one that the others are paired with


pack = msgspec.msgpack.Encoder().encode
unpack = msgspec.msgpack.Decoder(Unit).decode


def gather(summaries: Mapping[Summary, int], scorer: Scorer, into: dict[bytes, Shares]) -> None:
    """Add what these examples give to their units, or with a negative number take from them."""
    cut_shapes = scorer.definitions.cut_shapes
    for (scoring, segments, units), n in summaries.items():
        if not units:
            continue
        unit_of = {said[0]: unit for said, unit in zip(scoring[5:], units, strict=True)}
        for answer in scorer.answers(scoring):
            # Even with nothing to add it is listed, so that a unit is never older than its examples.
            shares = into.setdefault(unit_of[answer.model].to_bytes(16), {})
            sums = {(own, answer.cut * (own in cut_shapes)): (n, n * x) for own, x in answer.steps.items()}
            for segment in (OVERALL, *segments) if n else ():
                _add(shares.setdefault(segment, {}), answer.model, answer.minute, sums)


def change(unit: Unit, added: Shares, definitions: Definitions, baseline: int, tally: Tally) -> None:
    """Add to the unit and bring it under the scheme in force. `tally` gains contribution(new) - contribution(old)."""
    generation = definitions.scheme.generation
    models = unit.shares.get(OVERALL, {}).keys() | added.get(OVERALL, {}).keys()
    baseline = baseline if len(models) > MODELS_ALL_PAIRED else unit.baseline
    is_current = (unit.generation, unit.baseline) == (generation, baseline)
    segments = list(added if is_current else unit.shares.keys() | added.keys())
    _contribute(unit, segments, definitions, -1, tally)
    unit.generation, unit.baseline = generation, baseline
    for segment in segments:
        shares = unit.shares.setdefault(segment, {})
        for model, share in added.get(segment, {}).items():
            _add(shares, model, share.minute, share.sums)
        for model, share in list(shares.items()):
            # What an old threshold made goes at once. Its examples come back as they are recounted.
            share.sums = {
                (measure, cut): sums
                for (measure, cut), sums in share.sums.items()
                if sums[0] > 0
                and (measure <= SERVED or measure in definitions.scheme.definitions)
                and (not cut or cut == definitions.threshold(generation, model).number)
            }
            if not share.sums:
                del shares[model]
        if not shares:
            del unit.shares[segment]
    _contribute(unit, segments, definitions, 1, tally)


def stored_contributions(states: Iterable[bytes], definitions: Definitions) -> Iterator[Tally]:
    tally: Tally = defaultdict(int)
    for unit in map(unpack, states):
        _contribute(unit, unit.shares, definitions, 1, tally)
        if len(tally) >= PIECE:
            yield tally
            tally = defaultdict(int)
    yield tally


def _add(shares: dict[int, Share], model: int, minute: int, sums: Mapping[tuple[int, int], tuple[int, int]]) -> None:
    share = shares.get(model)
    if share is None:
        shares[model] = Share(minute, dict(sums))
        return
    share.minute = min(share.minute, minute)
    own = share.sums
    for key, (n, total) in sums.items():
        old = own.get(key)
        own[key] = (n, total) if old is None else (old[0] + n, old[1] + total)


def _contribute(unit: Unit, segments: Iterable[int], definitions: Definitions, sign: int, tally: Tally) -> None:
    cut_shapes = definitions.cut_shapes
    for segment in segments:
        overall, within = segment == OVERALL, () if segment == OVERALL else (segment,)
        scored = [
            (model, share.minute, *_means(share, unit.generation, definitions))
            for model, share in sorted(unit.shares.get(segment, {}).items())
        ]
        is_wide = len(scored) > MODELS_IN_ROWS
        for model, minute, means, cut in scored:
            for number, x in means.items():
                series, by_threshold = (number, UNIT_MEANS), cut and number in cut_shapes
                part = Contribution(tables.sum_buckets, minute, (model,), series, by_threshold, overall, is_wide)
                tally[part, within] += sign * score_amount(x)
        for (a, minute_a, means_a, cut_a), (b, minute_b, means_b, cut_b) in combinations(scored, 2):
            if unit.baseline and unit.baseline not in (a, b):
                continue
            for number in means_a.keys() & means_b.keys() - {SERVED}:
                series, by_threshold = (number, UNIT_MEANS), (cut_a or cut_b) and number in cut_shapes
                part = Contribution(
                    tables.pair_sum_buckets, max(minute_a, minute_b), (a, b), series, by_threshold, overall, is_wide
                )
                tally[part, within] += sign * pair_amount(means_a[number], means_b[number])


def _means(share: Share, generation: int, definitions: Definitions) -> tuple[dict[int, int], bool]:
    """By measure: the mean, in steps. And whether a threshold shaped any."""
    sums: dict[int, tuple[int, int]] = {}
    by_threshold = False
    for (measure, cut), own in share.sums.items():
        if measure <= SERVED or measure in definitions.scheme.definitions:
            old = sums.get(measure)
            sums[measure] = own if old is None else (old[0] + own[0], old[1] + own[1])
            by_threshold |= cut > 0
    means = {measure: (2 * total + n) // (2 * n) for measure, (n, total) in sums.items()}
    for number, since, cells in definitions.of_units:
        (positives, tp), (negatives, tn) = (sums.get(definitions.numbers[part], (0, 0)) for part in cells.parts)
        weights = tp, negatives * STEPS - tn, positives * STEPS - tp, tn
        counted = [
            (n, x) for n, x in zip(weights, (cells.tp, cells.fp, cells.fn, cells.tn), strict=True) if x is not None
        ]
        if since <= generation and (total := sum(n for n, _ in counted)):
            means[number] = round(sum(n * x for n, x in counted) / total * STEPS)
    return means, by_threshold
