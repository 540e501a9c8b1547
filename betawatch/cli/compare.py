"""`betawatch compare`."""

from typing import Annotated

from typer import Option

from betawatch.cli import flags, reading
from betawatch.cli.report import print_result
from betawatch.cli.terminal import note
from betawatch.comparing.answering import Question, answer
from betawatch.results.reading import Query
from betawatch.settings.loading import load_settings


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
    encoding: reading.Encoding = None,
    unscored: reading.Unscored = None,
    latest: reading.Latest = False,
    again: reading.Again = False,
    config: flags.Config = None,
) -> None:
    """Compare the models in files, and leave no database behind."""
    settings = load_settings(config)
    query = Query(baseline, window, until, segment, margin or (), flags.parse_prior(prior), tolerance)
    options = reading.read_options(column, segment_by, date_format, sheet, filters, metric, encoding, unscored, latest)
    with reading.scratch_folder() as scratch:
        question = Question(query, options, model or (), experiment, again)
        result = answer(files, question, settings, scratch, reading.follow)
    for warning in result.warnings if as_json else ():
        note(warning.message)
    print_result(result, as_json=as_json, samples=samples, seed=seed)
