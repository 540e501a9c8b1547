"""Which checkpoints an experiment needs."""

from collections.abc import Collection

from betawatch.experiments.contests import needs_matching
from betawatch.experiments.matching import renew_checkpoints
from betawatch.experiments.subjects import read_subjects
from betawatch.experiments.tallies import read_tallies
from betawatch.runtime import Runtime
from storage.aggregates.buckets import OVERALL, Span
from storage.database.history import era_of
from storage.experiments import names


def renew(runtime: Runtime, ids: Collection[int]) -> None:
    """Bring these experiments' checkpoints up to date. Models that scored the same examples need none."""
    with runtime.database.read() as snapshot:
        subjects = read_subjects(snapshot, names.all_experiments(snapshot, ids), runtime.settings)
        wanted = [(one.on(metric), OVERALL, Span()) for one in subjects for metric in one.metrics.values()]
        matched = [tally.subject for tally in read_tallies(snapshot, wanted) if needs_matching(tally)]
        era = era_of(snapshot)
    renew_checkpoints(runtime.database, matched, runtime.clock(), era)
