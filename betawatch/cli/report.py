"""`betawatch report`."""

from dataclasses import asdict
from typing import Annotated

from typer import Argument

from betawatch.cli import flags
from betawatch.cli.place import only_experiment, reached
from betawatch.cli.terminal import print_json, say_all
from betawatch.client.result import Result
from betawatch.results.figures import add_sampled
from betawatch.results.reading import Query, read_result
from betawatch.results.rendering import as_markdown, as_text
from betawatch.results.report import report_of


def report(
    experiment: Annotated[str | None, Argument(metavar="[EXPERIMENT]", help="Needed if there are several.")] = None,
    window: flags.Window = None,
    until: flags.Until = None,
    segment: flags.Segment = None,
    baseline: flags.Baseline = None,
    margin: flags.Margins = None,
    prior: flags.Prior = None,
    tolerance: flags.Tolerance = None,
    metric: flags.Metric = None,
    samples: flags.Samples = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
    form: flags.Format = flags.Form.TEXT,
    url: flags.Url = None,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Show an experiment's result."""
    query = Query(baseline, window, until, segment, margin or (), flags.parse_prior(prior), tolerance, metric)
    asked = asdict(query) | {"margins": None, "margin": margin, "prior": prior}
    with reached(url, config, db) as place:
        name = only_experiment(place) if experiment is None else experiment
        result = place.read(
            Result,
            "/v1/comparisons",
            {"experiment": name, **asked},
            lambda snapshot, settings, now: read_result(snapshot, name, settings, query, now),
        )
    if samples:
        add_sampled(result, samples, seed)
    if as_json or form == flags.Form.JSON:
        print_json(result)
    else:
        say_all((as_markdown if form == flags.Form.MARKDOWN else as_text)(report_of(result)))
