"""`betawatch gate`: a promotion decision as an exit status."""

import time
from enum import StrEnum
from typing import Annotated

import typer

from betawatch.cli import flags
from betawatch.cli.terminal import note, print_json, say
from betawatch.durations import parse_duration
from betawatch.errors import BadInput
from betawatch.results.gate import GateDecision, decide_gate
from storage.errors import Unavailable

_STATUS = {"pass": 0, "fail": 1, "wait": 3}


class Require(StrEnum):
    NON_INFERIOR = "non-inferior"
    BETTER = "better"


def gate(
    experiment: Annotated[str, typer.Argument(metavar="EXPERIMENT")],
    challenger: Annotated[str, typer.Option(metavar="MODEL", help="The model to be promoted.")],
    baseline: flags.Baseline = None,
    require: Annotated[Require, typer.Option(help="What must be shown of the challenger.")] = Require.NON_INFERIOR,
    min_duration: Annotated[
        str, typer.Option(metavar="LENGTH", help="Pass only once both models have run together for this long.")
    ] = "0",
    wait: Annotated[str, typer.Option(metavar="LENGTH", help="Keep asking for this long while undecided.")] = "0",
    as_json: flags.Json = False,
    config: flags.Config = None,
    db: flags.Db = None,
) -> None:
    """May a challenger be promoted? Exit status 0 is pass, 1 fail, 3 not yet known."""
    least, deadline = _seconds("--min-duration", min_duration), time.monotonic() + _seconds("--wait", wait)
    told = None
    with flags.opened(config, db) as runtime:
        while True:
            try:
                with runtime.database.read() as snapshot:
                    answer = decide_gate(
                        snapshot,
                        runtime.settings,
                        runtime.clock(),
                        experiment=experiment,
                        challenger=challenger,
                        baseline=baseline,
                        require=require.value,
                        min_duration=least,
                    )
            except Unavailable as away:
                answer = GateDecision("wait", f"Cannot reach the {away}")
            left = deadline - time.monotonic()
            if answer.decision != "wait" or left <= 0:
                break
            if answer.reason != told:
                note(f"waiting: {(told := answer.reason)}")
            time.sleep(min(runtime.settings.interval, left))
    if as_json:
        print_json(answer)
    else:
        say(f"{answer.decision}: {answer.reason}")
    raise typer.Exit(_STATUS[answer.decision])


def _seconds(flag: str, text: str) -> float:
    try:
        return parse_duration(text)
    except ValueError as error:
        raise BadInput(f"{flag}: {error}") from None
