"""`betawatch compare`."""

from dataclasses import replace
from typing import Annotated

from typer import Exit, Option

from betawatch.cli import flags, reading
from betawatch.cli.terminal import note, print_json, say_all
from betawatch.comparing.answering import answer
from betawatch.comparing.question import Question, Range
from betawatch.errors import BadInput
from betawatch.results.figures import add_sampled
from betawatch.results.reading import Query
from betawatch.settings.assignments import setting
from betawatch.settings.loading import load_settings

_Metrics = Annotated[
    list[str] | None,
    Option(
        "--metric",
        "--scorer",
        metavar="NAME",
        is_eager=True,
        help="What to judge on. Repeat it where logs name theirs differently.",
    ),
]
_Guardrails = Annotated[
    list[str] | None, Option("--guardrail", metavar="NAME", help="A metric that must not get worse. Repeatable.")
]
_Task = Annotated[
    str | None,
    Option("--task", metavar="classification|regression", help="Whether predictions are classes or numbers."),
]
_Positive = Annotated[
    str | None, Option("--positive", metavar="CLASS", help="The class of recall, precision, f1 and probabilities.")
]
_Thresholds = Annotated[
    list[str] | None,
    Option("--threshold", metavar="[MODEL=]P", help="A probability predicts from here on. Repeatable. [default: 0.5]"),
]
_Ranges = Annotated[
    list[str] | None, Option("--range", metavar="[NAME=]LO,HI", help="The range of a graded score. Repeatable.")
]
_Better = Annotated[
    list[str] | None,
    Option("--better", metavar="[NAME=]higher|lower", help="Which way a score is better. Repeatable."),
]
_Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting of an experiment. Repeatable.")
]
_Experiment = Annotated[
    str | None, Option("--experiment", metavar="NAME", help="Which experiment, if the files hold several.")
]
_Gate = Annotated[bool, Option("--gate", help="End with the gate's status: 0 is pass, 1 fail, 3 not yet known.")]
_Once = Annotated[bool, Option("--once", help="The test set is finished, and this is the only look at it.")]
_Challenger = Annotated[str | None, Option("--challenger", metavar="MODEL", help="The model that --gate is about.")]


def compare(
    files: reading.Files,
    baseline: flags.Baseline = None,
    metric: _Metrics = None,
    guardrail: _Guardrails = None,
    task: _Task = None,
    positive: _Positive = None,
    threshold: _Thresholds = None,
    ranges: _Ranges = None,
    better: _Better = None,
    gate: _Gate = False,
    once: _Once = False,
    accept: flags.Accept = None,
    challenger: _Challenger = None,
    require: flags.Requirement = flags.Require.NON_INFERIOR,
    margin: flags.Margins = None,
    prior: flags.Prior = None,
    tolerance: flags.Tolerance = None,
    experiment: _Experiment = None,
    segment: flags.Segment = None,
    window: flags.Window = None,
    until: flags.Until = None,
    samples: flags.Samples = None,
    seed: flags.Seed = 0,
    as_json: flags.Json = False,
    form: flags.Format = flags.Form.TEXT,
    column: reading.Columns = None,
    segment_by: reading.SegmentBy = None,
    only: reading.Only = None,
    model: reading.Models = None,
    date_format: reading.DateFormat = None,
    sheet: reading.Sheet = None,
    filters: reading.Filters = None,
    encoding: reading.Encoding = None,
    unscored: reading.Unscored = None,
    latest: reading.Latest = False,
    again: reading.Again = False,
    assigned: _Settings = None,
    config: flags.Config = None,
) -> None:
    """Compare the models in files, and leave no database behind."""
    if challenger is not None and not gate:
        raise BadInput("--challenger is for --gate; add that, or name the other side with --baseline")
    settings = load_settings(config)
    query = Query(baseline, window, until, segment, margin or (), flags.parse_prior(prior), tolerance)
    options = reading.read_options(
        column, segment_by, date_format, sheet, filters, metric, encoding, unscored, latest, only
    )
    question = Question(
        query, replace(options, guardrails=tuple(guardrail or ())), model or (), experiment, again,
        positive, _threshold(threshold or []), dict(map(_range, ranges or ())), gate, challenger, require.value,
        dict(own.rpartition("=")[::2] for own in better or ()), accept or (), setting(assigned or ()), once, task,
    )  # fmt: skip
    with reading.scratch_folder() as scratch:
        found = answer(files, question, settings, scratch, reading.follow)
    if samples:
        add_sampled(found.result, samples, seed)
    if as_json or form == flags.Form.JSON:
        for warning in found.result.warnings:
            note(warning.message)
        print_json(found.to_dict())
    else:
        say_all(found.to_markdown() if form == flags.Form.MARKDOWN else str(found))
    if found.gate:
        raise Exit(flags.GATE_STATUS[found.gate.decision])


def _threshold(given: list[str]) -> float | dict[str, float] | None:
    try:
        values = {model: float(value) for model, _, value in (own.rpartition("=") for own in given)}
    except ValueError:
        values = None
    if values is None or ("" in values and given[1:]):
        raise BadInput(f"--threshold takes one number, or MODEL=NUMBER for each model, not {' '.join(given)!r}")
    return values.get("", values or None)


def _range(given: str) -> tuple[str, Range]:
    name, _, ends = given.rpartition("=")
    try:
        low, high = map(float, ends.split(","))
    except ValueError:
        raise BadInput(f"--range takes two numbers, such as 1,5 or helpful=1,5, not {given!r}") from None
    return name, (low, high)
