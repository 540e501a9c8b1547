"""`betawatch examples`."""

from typing import Annotated, Any

from typer import Argument, Option

from betawatch.cli import flags
from betawatch.cli.place import only_experiment, reached
from betawatch.cli.terminal import print_json, print_table, say
from betawatch.explain.examples import Examples, FailedExample, read_examples
from betawatch.formats import number

_BASELINE = {True: "right", False: "wrong", None: None}


def examples(
    model: Annotated[str, Option("--model", metavar="MODEL", help="The model whose failures are shown.")],
    experiment: Annotated[str | None, Argument(metavar="[EXPERIMENT]", help="Needed if there are several.")] = None,
    metric: flags.Metric = None,
    segment: flags.Segment = None,
    baseline: flags.Baseline = None,
    as_json: flags.Json = False,
    url: flags.Url = None,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """List the latest examples that a model got wrong. Those that the baseline got right come first."""
    asked: dict[str, Any] = {"model": model, "baseline": baseline, "metric": metric, "segment": segment}
    with reached(url, config, db) as place:
        name = only_experiment(place) if experiment is None else experiment
        found = place.read(
            Examples,
            "/v1/examples",
            {"experiment": name, **asked},
            lambda snapshot, settings, _: read_examples(snapshot, name, settings, **asked),
        )
    if as_json:
        print_json(found)
    elif found.note:
        say(found.note)
    else:
        header = "example", "at", "prediction", "label", found.metric, "baseline", "segments", "url"
        rows = list(map(_row, found.examples))
        filled = [i for i in range(len(header)) if any(row[i] for row in rows)]
        print_table([header[i] for i in filled], ([row[i] or "-" for i in filled] for row in rows), range(len(filled)))


def _row(one: FailedExample) -> tuple[str | None, ...]:
    prediction = "(no answer)" if one.prediction == "" else one.prediction
    score, baseline = None if one.score is None else number(one.score), _BASELINE[one.baseline_right]
    return one.example_id, one.at, prediction, one.label, score, baseline, " ".join(one.segments), one.url
