"""`betawatch rollouts`."""

import time
from decimal import Decimal, InvalidOperation
from enum import StrEnum
from functools import partial
from typing import Annotated

from typer import Exit, Option, Typer

from betawatch.cli import flags, terminal
from betawatch.cli.experiments import Experiment, Model, Note, Where
from betawatch.cli.place import Place, reached
from betawatch.cli.terminal import print_json, print_table, say
from betawatch.durations import format_duration
from betawatch.errors import BadInput
from betawatch.results.rollouts import RolloutDocument, read_rollout
from betawatch.rollouts.machine import percent
from betawatch.service.rolling import RolloutRequest, direct
from storage.errors import Unavailable
from stream.events.values import shown

app = Typer(help="Give a model more traffic as it is shown to be safe, promote it, and take it back if need be.")
_PAUSE = 1.0  # seconds between questions


class By(StrEnum):
    UNIT = "unit"
    REQUEST = "request"


@app.command()
def start(
    experiment: Experiment,
    model: Model,
    steps: Annotated[
        str | None, Option(metavar="PERCENT,...", help="Its shares before the promotion. [default: 5,25,50]")
    ] = None,
    step_time: Annotated[str | None, Option(metavar="LENGTH", help="The least time at a step. [default: 10m]")] = None,
    watch: Annotated[
        str | None, Option(metavar="LENGTH", help="How long it is watched once promoted. [default: 24h]")
    ] = None,
    holdback: Annotated[
        str | None, Option(metavar="PERCENT", help="The old model's share during the watch. [default: 5]")
    ] = None,
    timeout: Annotated[
        str | None, Option(metavar="LENGTH", help="Roll it back unless it is promoted by then. [default: 14d]")
    ] = None,
    by: Annotated[By | None, Option(help="What is assigned to a model. [default: unit]")] = None,
    require: Annotated[
        flags.Require | None, Option(help="What must be shown for the promotion. [default: non-inferior]")
    ] = None,
    wait: Annotated[
        bool, Option("--wait", help="Exit with 0 once it is promoted, 1 if it is rolled back, 3 at the timeout.")
    ] = False,
    note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Start to roll a model out. The experiment's `rollout` settings replace the defaults."""
    request = RolloutRequest(
        action="start", model=model, step_time=step_time, watch=watch, timeout=timeout, note=note,
        steps=None if steps is None else _steps(steps),
        holdback=None if holdback is None else _share("--holdback", holdback),
        by=by.value if by else None, require=require.value if require else None,
    )  # fmt: skip
    _direct((url, config, db), experiment, request, as_json, wait=wait)


@app.command()
def pause(
    experiment: Experiment, note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Keep the present share. A fail still rolls the model back."""
    _direct((url, config, db), experiment, RolloutRequest(action="pause", note=note), as_json)


@app.command()
def resume(
    experiment: Experiment, note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Let a paused rollout go on."""
    _direct((url, config, db), experiment, RolloutRequest(action="resume", note=note), as_json)


@app.command()
def abort(
    experiment: Experiment, note: Note = None,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Roll the model back now. During the watch, this undoes its promotion."""
    _direct((url, config, db), experiment, RolloutRequest(action="abort", note=note), as_json)


@app.command()
def show(
    experiment: Experiment,
    as_json: flags.Json = False, url: flags.Url = None, db: flags.Db = None, config: flags.Config = None,
) -> None:  # fmt: skip
    """Show the latest rollout: its state, the shares of traffic, what it waits for, and its moves."""
    with reached(url, config, db) as place:
        found = _read(place, experiment)
    if as_json:
        print_json(found)
        return
    left = f" That should take about {format_duration(found.seconds_left)}." if found.seconds_left else ""
    say(f"{found.state}: {found.reason}{left}" if found.state else found.reason)
    if found.weights:
        say(f"Traffic: {', '.join(f'{percent(share)} to {shown(model)}' for model, share in found.weights.items())}.")
    if found.history:
        say()
        print_table(("at", "by", "what"), [(move.at, move.by, move.message) for move in found.history], range(3))


def _steps(text: str) -> list[float]:
    shares = [_share("--steps", step) for step in text.split(",")]
    if 0 < max(shares) < 0.01 and "%" not in text:  # files and requests take fractions, so these may be meant as such
        raise BadInput("--steps takes percentages, such as 5,25,50; if you mean less than 1%, write it as in 0.5%")
    return shares


def _share(flag: str, text: str) -> float:
    try:
        if (number := Decimal(text.strip().removesuffix("%"))).is_finite() and abs(number) <= 100:
            return float(number / 100)
    except InvalidOperation:
        pass
    raise BadInput(f"{flag}: {shown(text)} is not a percentage; write a number from 0 to 100, such as 5")


def _read(place: Place, experiment: str) -> RolloutDocument:
    asked = {"experiment": experiment}
    return place.read(RolloutDocument, "/v1/rollouts", asked, partial(read_rollout, experiment=experiment))


def _direct(where: Where, experiment: str, request: RolloutRequest, as_json: bool, *, wait: bool = False) -> None:
    with reached(*where) as place:
        found = place.change(
            RolloutDocument,
            "POST /v1/rollouts",
            {"experiment": experiment},
            request,
            lambda runtime, by: direct(runtime, runtime.settings, experiment, request, by),
        )
        if wait:
            found = _await_decision(place, found)
    if as_json:
        print_json(found)
    else:
        say(found.history[-1].message)
    if wait:
        raise Exit(flags.GATE_STATUS[found.decision])


def _await_decision(place: Place, found: RolloutDocument) -> RolloutDocument:
    number, told = found.rollout, None
    while found.state in ("ramping", "paused"):
        if found.reason != told:
            terminal.note(f"waiting: {(told := found.reason)}")
        time.sleep(_PAUSE)
        try:
            found = _read(place, found.experiment)
        except Unavailable as away:
            found.reason = f"Cannot reach the {away}"
        if found.rollout != number:
            terminal.note("Another rollout has taken its place. `betawatch experiments log` says how it ended.")
            raise Exit(flags.GATE_STATUS["wait"])
    return found
