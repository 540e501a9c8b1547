"""`betawatch plan`."""

from typing import Annotated

from typer import Option

from betawatch.cli import flags
from betawatch.cli.terminal import print_json, print_table, say
from betawatch.errors import BadInput
from betawatch.formats import percent
from betawatch.results.planning import Plan, Question, make_plan
from betawatch.settings.loading import load_settings
from betawatch.stats.plan import Goal

_GOALS: dict[str, Goal] = {"better": "better", "non-inferior": "non-inferior"}


def plan(
    accuracy: Annotated[float, Option("--accuracy", metavar="P", help="The baseline's accuracy, such as 0.9.")],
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
    as_json: flags.Json = False,
    config: flags.Config = None,
) -> None:
    """Estimate how many labels a verdict needs."""
    if require not in _GOALS:
        raise BadInput(f"--require takes better or non-inferior, not {require!r}")
    question = Question(
        accuracy, difference, share, disagreement, _GOALS[require], tolerance, alpha, expected_difference
    )
    found = make_plan(question, load_settings(config).defaults)
    if as_json:
        print_json(found)
    else:
        _print_plan(found)


def _print_plan(found: Plan) -> None:
    within = f"{found.tolerance * 100:g} point{'' if found.tolerance == 0.01 else 's'}"
    claim = "better than" if found.require == "better" else f"no more than {within} worse than"
    say(
        f"Labels to show that a challenger at {percent(found.accuracy + found.difference)} is {claim} "
        f"a baseline at {percent(found.accuracy)}:"
    )
    say()
    split = found.independent
    rows = [["independent", f"the challenger gets {split.share * 100:g}% of the traffic", _roughly(split.labels)]]
    rows += [
        ["paired", f"the models disagree on {one.disagreement * 100:g}% of examples", _roughly(one.labels)]
        for one in found.paired
    ]
    print_table(["design", "if", "labels"], rows, text_columns=(0, 1))
    say()
    if found.expected_difference is not None:
        say(f"This takes `expected_difference = {found.expected_difference:g}`, with `expected_accuracy` and `split`.")
    say("These are medians: half of all tests take longer, and some take several times as long.")


def _roughly(labels: int) -> str:
    """
    >>> _roughly(35_871), _roughly(60)
    ('36,000', '60')
    """
    return f"{float(f'{labels:.2g}'):,.0f}"
