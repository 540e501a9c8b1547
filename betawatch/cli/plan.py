"""`betawatch plan`."""

from typing import Annotated

from typer import Option

from betawatch.cli import flags
from betawatch.cli.terminal import print_json, print_table, say
from betawatch.errors import BadInput
from betawatch.experiments.metrics import ACCURACY, Metric
from betawatch.results.planning import Plan, Question, make_plan, planned_metric
from betawatch.settings.loading import load_settings
from betawatch.stats.plan import Goal

_GOALS: dict[str, Goal] = {"better": "better", "non-inferior": "non-inferior"}
_COUNTED = {
    "recall": "labelled positive",
    "precision": "predicted positive",
    "f1": "labelled or predicted positive",
    "false_positive_rate": "labelled negative",
    "auc": "of the rarer class",
    "average_precision": "of the rarer class",
}


def plan(
    accuracy: Annotated[
        float, Option("--accuracy", "--value", metavar="P", help="The baseline's accuracy or other value, such as 0.9.")
    ],
    difference: Annotated[
        float, Option("--difference", metavar="D", help="How much better the challenger truly is, such as 0.01.")
    ],
    share: Annotated[float, Option("--share", metavar="P", help="The challenger's share of the traffic.")] = 0.5,
    disagreement: Annotated[
        float | None,
        Option("--disagreement", metavar="P", help="The share of examples that exactly one model gets right."),
    ] = None,
    require: Annotated[
        str, Option("--require", metavar="better|non-inferior", help="What is to be shown of the challenger.")
    ] = "better",
    tolerance: flags.Tolerance = None,
    alpha: Annotated[
        float | None, Option("--alpha", metavar="P", help="The chance of a false verdict. [default: 0.05]")
    ] = None,
    expected_difference: Annotated[
        float | None, Option("--expected-difference", metavar="D", help="Plan for a test that has this setting.")
    ] = None,
    metric: flags.Metric = None,
    deviation: Annotated[
        float | None,
        Option("--deviation", metavar="SD", help="A score's standard deviation. [default: the largest, or the value]"),
    ] = None,
    experiment: Annotated[
        str | None, Option("--experiment", metavar="NAME", help="Take this experiment's settings from the file.")
    ] = None,
    as_json: flags.Json = False,
    config: flags.Config = None,
) -> None:
    """Estimate how many labels a verdict needs."""
    if require not in _GOALS:
        raise BadInput(f"--require takes better or non-inferior, not {require!r}")
    question = Question(
        accuracy, difference, share, disagreement, _GOALS[require], tolerance, alpha, expected_difference,
        metric, deviation,
    )  # fmt: skip
    settings = load_settings(config)
    options = settings.experiment(experiment) if experiment else settings.defaults
    found = make_plan(question, options)
    if as_json:
        print_json(found)
    else:
        _print_plan(found, planned_metric(question, options), is_graded=deviation is not None)


def _print_plan(found: Plan, metric: Metric, *, is_graded: bool) -> None:
    within = f"{found.tolerance * 100:g} point{'' if found.tolerance == 0.01 else 's'}"
    within = within if metric.is_share else f"{found.tolerance:g}"
    claim = "better than" if found.require == "better" else f"no more than {within} worse than"
    say(
        f"Labels to show that a challenger at {metric.show(found.challenger)} is {claim} "
        f"a baseline at {metric.show(found.accuracy)}{f' in {metric.name}' * (metric.name != ACCURACY.name)}:"
    )
    say()
    split = found.independent
    rows = [["independent", f"the challenger gets {split.share * 100:g}% of the traffic", _roughly(split.labels)]]
    for one in found.paired:
        disagree = f"the models disagree on {one.disagreement * 100:g}% of examples"
        correlate = f"the models' values correlate at {one.correlation:.2f}"
        rows.append(["paired", correlate if is_graded or not metric.is_share else disagree, _roughly(one.labels)])
    print_table(["design", "if", "labels"], rows, text_columns=(0, 1))
    say()
    if metric.name in _COUNTED:
        say(f"Only examples that are {_COUNTED[metric.name]} count towards these figures.")
    if metric.is_open and not is_graded:
        say("This takes the standard deviation to be as large as the value. --deviation gives another.")
    if found.expected_difference is not None:
        say(f"This takes `expected_difference = {found.expected_difference:g}`, with `expected_accuracy` and `split`.")
    say("These are medians: half of all tests take longer, and some take several times as long.")


def _roughly(labels: int) -> str:
    """
    >>> _roughly(35_871), _roughly(60)
    ('36,000', '60')
    """
    return f"{float(f'{labels:.2g}'):,.0f}"
