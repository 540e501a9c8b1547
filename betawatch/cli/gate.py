"""`betawatch gate`: a promotion decision as an exit status."""

import time
from functools import partial
from typing import Annotated, Any

import typer

from betawatch.cli import flags
from betawatch.cli.place import reached
from betawatch.cli.terminal import note, print_json, say
from betawatch.client.gate import GateDecision
from betawatch.results.gate import decide_gate
from betawatch.results.report import gate_lines
from betawatch.settings.doubts import checked_codes
from storage.errors import Unavailable

_PAUSE = 2.0  # seconds between questions


def gate(
    experiment: Annotated[str, typer.Argument(metavar="EXPERIMENT")],
    challenger: Annotated[str, typer.Option(metavar="MODEL", help="The model to be promoted.")],
    baseline: flags.Baseline = None,
    require: flags.Requirement = flags.Require.NON_INFERIOR,
    min_duration: flags.MinDuration = "0",
    wait: Annotated[str, typer.Option(metavar="LENGTH", help="Keep asking for this long while undecided.")] = "0",
    metric: flags.Metric = None,
    accept: flags.Accept = None,
    as_json: flags.Json = False,
    url: flags.Url = None,
    config: flags.Config = None,
    db: flags.Db = None,
) -> None:
    """May a challenger be promoted? Exit status 0 is pass, 1 fail, 3 not yet known."""
    least, deadline = flags.seconds("--min-duration", min_duration), time.monotonic() + flags.seconds("--wait", wait)
    told = None
    names: dict[str, Any] = {
        "experiment": experiment,
        "challenger": challenger,
        "baseline": baseline,
        "require": require.value,
        "metric": metric,
        "accept": checked_codes(accept or ()),
    }
    with reached(url, config, db) as place:
        while True:
            try:
                answer = place.read(
                    GateDecision,
                    "/v1/gate",
                    {**names, "min_duration": min_duration},
                    partial(decide_gate, **names, min_duration=least),
                )
            except Unavailable as away:
                answer = GateDecision("wait", f"Cannot reach the {away}")
            left = deadline - time.monotonic()
            if answer.decision != "wait" or left <= 0:
                break
            if answer.reason != told:
                note(f"waiting: {(told := answer.reason)}")
            time.sleep(min(_PAUSE, left))
    if as_json:
        print_json(answer)
    else:
        for line in gate_lines(answer):
            say(line)
    raise typer.Exit(flags.GATE_STATUS[answer.decision])
