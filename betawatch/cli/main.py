"""The entry point: finds the command, and turns what a user can mend into a message and exit status 2."""

import atexit
import gc
import os
import sys
from collections.abc import Collection
from importlib import import_module
from typing import Annotated

import typer

from betawatch.errors import BadInput, Declined
from storage.errors import Fenced, StorageError

# Each has a module of its name, with a function of its name or a group called `app`. The summaries stand here so that
# listing the commands loads none of them.
COMMANDS = {
    "demo": "Watch three rollouts on simulated traffic.",
    "serve": "Count events, and keep publishing results and alerts.",
    "compare": "Compare the models in files, with no database.",
    "ingest": "Count files, or the rows of a query, into the database.",
    "report": "Show an experiment's result.",
    "gate": "May a challenger be promoted?",
    "rollouts": "Roll a model out by evidence, and take it back.",
    "explain": "Show where a model fails, and since when.",
    "examples": "List the latest examples that a model got wrong.",
    "plan": "Estimate how many labels a verdict needs.",
    "alerts": "List alerts, and test their receivers.",
    "rejects": "Events that were set aside, with the reasons.",
    "experiments": "Settings, promotions, rollbacks and their log.",
    "tokens": "Create, list and revoke tokens.",
    "db": "Upgrade, verify and prune the database.",
}


def build(names: Collection[str] = tuple(COMMANDS)) -> typer.Typer:
    """Only the commands in `names` can be run. The others are merely listed."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
    app.callback()(_betawatch)
    for name, summary in COMMANDS.items():
        if name not in names:
            app.command(name, help=summary)(lambda: None)
            continue
        module = import_module(f"betawatch.cli.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, no_args_is_help=True)
        else:
            app.command(name)(getattr(module, name))
    return app


def main() -> None:
    # A batch makes many small objects and no cycles; by default the collector would walk them again and again.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)  # its last walk, through every library, would add a tenth to a short command
    # Loading only the command that was asked for keeps the web stack and Kafka out of a `compare`.
    asked = [word for word in sys.argv[1:] if not word.startswith("-")][:1]
    try:
        build(asked)(prog_name="betawatch")
    except (BadInput, StorageError, Fenced) as error:
        from betawatch.formats import printable

        print("betawatch:", "\n".join(map(printable, str(error).split("\n"))), file=sys.stderr)
        sys.exit(1 if isinstance(error, Declined) else 2)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _version(asked: bool) -> None:
    if asked:
        from betawatch import __version__

        print(f"betawatch {__version__}")
        raise typer.Exit


def _betawatch(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """How confident may you be that one model beats another? Try `betawatch demo`."""
