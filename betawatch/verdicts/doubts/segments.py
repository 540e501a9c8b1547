"""A challenger that gets the easier segments leads overall and on none of them, and the reverse."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

import numpy as np

from betawatch.stats.evidence import Matched
from betawatch.verdicts.case import Case, Record
from betawatch.verdicts.doubt import Doubt, Sway
from stream.events.values import shown

UNEVEN = "segments_uneven"


def of_case(case: Case) -> Iterator[Doubt]:
    record = case.records[0]
    for key, (gap, within) in uneven_keys(record).items():
        change = record.metric.show_change(within * record.found.contest.slope)
        yield Doubt(
            UNEVEN,
            f"{case.name} gets {'an easier' if gap > 0 else 'a harder'} mix of {shown(key)} than {case.other}. Within "
            f"each segment, the difference is {change}. Split the traffic at random, and run "
            f"{case.subject.command('restore', case.names[1])}. If the model itself decides {shown(key)}, run "
            f"{case.subject.accepting(UNEVEN)}.",
            partial(_sway, gap),
            case.names[1:],
            (record.metric.name,),
        )


def uneven_keys(record: Record) -> dict[str, tuple[float, float]]:
    """For each, by how much merit the whole flatters the challenger, and its lead within the segments."""
    by_key, whole, found = defaultdict(list), record.found.contest, {}
    for name, part in record.segments.items() if whole.design == "independent" else ():
        if part.contest.design == "independent":
            by_key[name.partition("=")[0]].append(part.contest)
    for key, parts in by_key.items():
        within = Matched(*np.sum([own.evidence.parts() for own in parts], axis=0))
        # A key that only some events have says nothing of the rest.
        if within.h and 2 * sum(own.challenger.n for own in parts) > whole.challenger.n:
            gap = float(whole.evidence.estimate() - within.estimate())
            if abs(gap) > max(1.5 * np.sqrt(within.v + 1) / within.h, whole.margin / 2) and _mixes_differ(record, key):
                found[key] = gap, float(within.estimate())
    return found


def _mixes_differ(record: Record, key: str) -> bool:
    whole = record.found.contest
    own = [part.contest for name, part in record.segments.items() if name.startswith(f"{key}=")]
    sizes = np.array([(one.baseline.n, one.challenger.n) for one in own], dtype=float)
    totals = np.array([whole.baseline.n, whole.challenger.n], dtype=float)
    share = sizes.sum(axis=1) / totals.sum()
    error = np.sqrt(np.abs(share * (1 - share)) * (1 / totals).sum())
    return bool((np.abs(np.diff(sizes / totals, axis=1)[:, 0]) > 4 * error).any())


def _sway(gap: float, case: Case, record: Record) -> Sway:
    return Sway(max(gap, 0.0), max(-gap, 0.0))
