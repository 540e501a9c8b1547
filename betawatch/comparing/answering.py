"""Counting files into a scratch database, and reading the answer from it."""

from collections import deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from betawatch.errors import BadInput
from betawatch.experiments.metrics import rules_of
from betawatch.formats import listed
from betawatch.results.document import Caution, Result
from betawatch.results.reading import Query, read_result
from betawatch.settings import Settings
from storage import names
from storage.database import Connection, Database
from stream.commit import Committer
from stream.events import DEFAULT_EXPERIMENT
from stream.files.destination import IntoDatabase
from stream.files.load import Follow, Loader
from stream.files.options import FileError, ReadOptions
from stream.files.plan import plan
from stream.files.search import no_labels
from stream.rules import Rules


@dataclass(frozen=True)
class Question:
    query: Query
    options: ReadOptions
    models: Sequence[str] = ()
    experiment: str | None = None
    again: bool = False


def answer(
    arguments: Sequence[str],
    question: Question,
    settings: Settings,
    scratch: Path,
    follow: Follow = lambda file, steps: deque(steps, 1)[0],
) -> Result:
    """Raises `BadInput`."""
    query, options, asked = question.query, question.options, question.experiment
    if query.segment:
        options = replace(options, segment_if_found=(query.segment.partition("=")[0].strip(),))

    def rules(name: str) -> Rules:
        own = rules_of(settings.experiment(asked or name))
        return replace(own, baseline=query.baseline or own.baseline)

    with closing(Database(str(scratch / "compare.db"), durable=False)) as database:
        limits = settings.limits.model_copy(update={"rejects_bytes": 1})  # nobody could list them afterwards
        committer = Committer(database, limits, rules_of=lambda _, found: {name: rules(name) for name in found})
        loader = Loader(
            IntoDatabase(committer, is_kept=False), DEFAULT_EXPERIMENT, options, question.again, is_kept=False
        )
        try:
            files = plan(arguments, options, question.models, scratch, limits)
            caveats = loader.load_all(files, follow)
        except FileError as error:
            raise BadInput(str(error)) from None
        with database.read() as snapshot:
            name = _chosen_experiment(snapshot, asked)
            own = settings.model_copy(update={"experiments": {name: settings.experiment(asked or name)}})
            result = read_result(snapshot, name, own, query, committer.clock())
    result.experiment = asked or name
    if not result.models:
        raise BadInput("the files hold only labels; add a file of predictions with the same ids")
    if all(model.pending and not model.successes + model.failures for model in result.models.values()):
        found = dict.fromkeys(name for file in files for name in file.source.layout.labels)
        raise BadInput(str(no_labels("no prediction has a label; give a file of labels with the same ids too", found)))
    result.warnings[:0] = [Caution(own.code, own.message + ".") for own in caveats]
    return result


def _chosen_experiment(snapshot: Connection, asked: str | None) -> str:
    """Where no row names an experiment, the one asked for is all of them."""
    known = sorted(experiment.name for experiment in names.all_experiments(snapshot))
    if not known:
        raise BadInput("no row could be counted")
    if asked and known != [DEFAULT_EXPERIMENT]:
        return asked
    if len(known) > 1:
        raise BadInput(
            f"the files hold several experiments; choose one of {listed(known)} with --experiment NAME, "
            "pool them with --column experiment=, or compare them with --column model=experiment"
        )
    return known[0]
