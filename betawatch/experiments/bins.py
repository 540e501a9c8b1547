"""An experiment's outcomes by bin, without its excluded periods, and what its labels and audits say of each bin."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from betawatch.experiments.series import runs_of
from betawatch.experiments.subjects import Subject
from betawatch.experiments.tallies import settled_until
from betawatch.stats.arrays import Values
from storage.aggregates.buckets import EARLIEST, Span
from storage.database import Connection
from stream.aggregation.statistics.calibration import BINS, CERTAINTY_BINS, Bins, bin_counts, bin_series

Place = tuple[Subject, int, Span]  # the middle one is a segment
RIGHT, WRONG, PENDING = range(3)


class Binned(NamedTuple):
    """One model in one place. Labels and audits count from the start, since a short window has few or none."""

    labelled: Bins  # by certainty: right and wrong
    pending: Bins  # by certainty, within the span
    audits: Bins  # where the judge said right, and wrong: what people found right and wrong


class BinSeries(NamedTuple):
    """One model's bins of certainty over time."""

    times: Values
    counts: Values  # by time, then bin: right, wrong and pending

    @property
    def labelled(self) -> Values:
        return self.counts[..., RIGHT] + self.counts[..., WRONG]

    @property
    def pending(self) -> Values:
        return self.counts[..., PENDING]


def read_binned(snapshot: Connection, places: Sequence[Place], now: float) -> list[dict[int, Binned]]:
    """For each place, the models that have a certainty or an audit. If none has, it costs one query."""
    ever = bin_counts(snapshot, {subject.experiment.id for subject, _, _ in places})
    having = {experiment for experiment, _ in ever}
    wanted = [
        (subject, segment, own)
        for subject, segment, span in places
        if subject.experiment.id in having
        # Labels that come early may be the bad news alone, so those within `label_delay` calibrate nothing.
        for own in (Span(EARLIEST, settled_until(subject, segment, now, span.end)), span, Span(EARLIEST, span.end))
    ]
    sums, found = iter(_read_sums(snapshot, wanted)), []
    for subject, _, _ in places:
        settled, within, every = (next(sums) if subject.experiment.id in having else {} for _ in range(3))
        none = np.zeros((BINS, 3), dtype=np.int64)
        found.append(
            {
                model: Binned(
                    settled.get(model, none)[:CERTAINTY_BINS, :PENDING],
                    within.get(model, none)[:CERTAINTY_BINS, PENDING],
                    own[CERTAINTY_BINS:, :PENDING],
                )
                for model, own in every.items()
                if own.any() and model in subject.models
            }
        )
    return found


def read_bin_series(snapshot: Connection, place: Place, width: int) -> dict[int, BinSeries]:
    """By model, in buckets of this width, oldest first."""
    (subject, segment, span), pieces = place, defaultdict(list)
    for run in runs_of(subject, segment, width, span):
        for model, rows in bin_series(snapshot, subject.experiment.id, segment, *run).items():
            pieces[model].append(rows)
    found = {}
    for model, rows in ((model, np.concatenate(own)) for model, own in pieces.items()):
        times, at = np.unique(rows[:, 0] // width * width, return_inverse=True)
        counts = np.zeros((len(times), BINS, 3), dtype=np.int64)
        np.add.at(counts, (at, rows[:, 1]), rows[:, 2:])
        found[model] = BinSeries(times, counts[:, :CERTAINTY_BINS])
    return found


def _read_sums(snapshot: Connection, places: Sequence[Place]) -> list[Mapping[int, Bins]]:
    """Places with the same span share a query."""
    kept = [((subject.experiment.id, segment), subject.kept(segment, span)) for subject, segment, span in places]
    keys = defaultdict(set)
    for key, spans in kept:
        for span in spans:
            keys[span].add(key)
    stored = {
        span: bin_counts(snapshot, {key[0] for key in own}, {key[1] for key in own}, span) for span, own in keys.items()
    }
    found: list[Mapping[int, Bins]] = []
    for key, spans in kept:
        sums: dict[int, Bins] = {}
        for span in spans:
            sums |= {model: sums.get(model, 0) + own for model, own in stored[span][key].items()}
        found.append(sums)
    return found
