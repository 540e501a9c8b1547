"""Which checkpoints an experiment needs."""

from collections.abc import Collection

from betawatch.experiments.contests import needs_matching
from betawatch.experiments.matching import renew_checkpoints
from betawatch.experiments.subjects import UNSEEN_MODEL, read_subjects
from betawatch.experiments.tallies import read_tallies
from betawatch.runtime import Runtime
from storage import names
from storage.buckets import OVERALL, Span
from storage.history import era_of


def renew(runtime: Runtime, ids: Collection[int]) -> None:
    """Bring these experiments' checkpoints up to date. A paired comparison needs none: its totals suffice."""
    with runtime.database.read() as snapshot:
        subjects = read_subjects(snapshot, names.all_experiments(snapshot, ids), runtime.settings)
        tallies = read_tallies(snapshot, [(subject, OVERALL, Span()) for subject in subjects])
        era = era_of(snapshot)
    matched = [tally.subject for tally in tallies if needs_matching(tally)]
    baselines = {subject.experiment: subject.baseline or UNSEEN_MODEL for subject in matched}
    renew_checkpoints(runtime.database, baselines, runtime.clock(), era)
