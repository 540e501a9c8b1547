"""`betawatch compare`."""

from contextlib import closing
from dataclasses import replace
from typing import Annotated

from typer import Option

from betawatch.cli import flags, reading
from betawatch.cli.report import print_result
from betawatch.errors import BadInput
from betawatch.experiments.metrics import rules_of
from betawatch.formats import listed
from betawatch.results.reading import Query, read_result
from betawatch.settings.loading import load_settings
from storage import names
from storage.database import Connection, Database
from stream.commit import Committer
from stream.events import DEFAULT_EXPERIMENT
from stream.files.destination import IntoDatabase
from stream.rules import Rules


def compare(
    files: reading.Files,
    baseline: flags.Baseline = None,
    margin: flags.Margins = None,
    prior: flags.Prior = None,
    tolerance: flags.Tolerance = None,
    experiment: Annotated[
        str | None, Option("--experiment", metavar="NAME", help="Which experiment, if the files hold several.")
    ] = None,
    segment: flags.Segment = None,
    window: flags.Window = None,
    until: flags.Until = None,
    samples: flags.Samples = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
    column: reading.Columns = None,
    segment_by: reading.SegmentBy = None,
    model: reading.Models = None,
    date_format: reading.DateFormat = None,
    sheet: reading.Sheet = None,
    filters: reading.Filters = None,
    metric: reading.Metrics = None,
    again: reading.Again = False,
    config: flags.Config = None,
) -> None:
    """Compare the models in files, and leave no database behind."""
    settings = load_settings(config)
    query = Query(baseline, window, until, segment, margin or (), flags.parse_prior(prior), tolerance)
    options = reading.read_options(column, segment_by, date_format, sheet, filters, metric)
    if segment:
        options = replace(options, segment_if_found=(segment.partition("=")[0].strip(),))

    def rules(name: str) -> Rules:
        own = rules_of(settings.experiment(experiment or name))
        return replace(own, baseline=baseline or own.baseline)

    with (
        reading.scratch_folder() as scratch,
        closing(Database(str(scratch / "compare.db"), durable=False)) as database,
    ):
        committer = Committer(
            database,
            settings.limits.model_copy(update={"rejects_bytes": 1}),  # nobody could list them afterwards
            rules_of=lambda _, found: {name: rules(name) for name in found},
        )
        reading.count_files(
            IntoDatabase(committer),
            files,
            options,
            scratch=scratch,
            experiment=DEFAULT_EXPERIMENT,
            models=model or (),
            again=again,
        )
        with database.read() as snapshot:
            name = _chosen_experiment(snapshot, experiment)
            own = settings.model_copy(update={"experiments": {name: settings.experiment(experiment or name)}})
            result = read_result(snapshot, name, own, query, committer.clock())
    result.experiment = experiment or name
    if not result.models:
        raise BadInput("the files hold only labels; add a file of predictions with the same ids")
    print_result(result, as_json=as_json, samples=samples, seed=seed)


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
            "or pool them with --column experiment="
        )
    return known[0]
