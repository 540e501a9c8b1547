"""`betawatch experiments`."""

import sys
from typing import Annotated

from typer import Argument, Option, Typer, prompt

from betawatch.cli import flags
from betawatch.cli.terminal import print_table, say
from betawatch.durations import iso
from betawatch.errors import BadInput
from betawatch.experiments.subjects import find_subject
from storage import counts, expiry, names
from storage.buckets import OVERALL
from stream import retention
from stream.values import shown

app = Typer(help="List and delete experiments.")


@app.command("list")
def list_experiments(db: flags.Db = None, config: flags.Config = None) -> None:
    """Show every experiment in the database."""
    with flags.opened(config, db) as runtime, runtime.database.read() as snapshot:
        experiments = names.all_experiments(snapshot)
        totals = counts.model_counts(snapshot, [experiment.id for experiment in experiments])
    rows = []
    for experiment in experiments:
        models = totals[experiment.id, OVERALL].values()
        scored, pending = sum(model.scored for model in models), sum(model.pending for model in models)
        rows.append((experiment.name, str(len(models)), f"{scored:,}", f"{pending:,}", iso(experiment.updated)))
    print_table(("experiment", "models", "scored", "pending", "last event"), rows)


@app.command()
def delete(
    experiment: Annotated[str, Argument(metavar="EXPERIMENT")],
    yes: Annotated[bool, Option("--yes", help="Do not ask for confirmation.")] = False,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Delete an experiment's counts, examples and results for good. A later event starts it anew."""
    with flags.opened(config, db) as runtime:
        with runtime.database.read() as snapshot:
            found = find_subject(snapshot, experiment, runtime.settings).experiment
        if not yes and not sys.stdin.isatty():
            raise BadInput(f"deleting {shown(experiment)} cannot be undone; add --yes to confirm")
        if not yes and prompt(f"Deleting {shown(experiment)} cannot be undone. Type its name", err=True) != experiment:
            raise BadInput("that is another name, so nothing was deleted")
        with runtime.database.write() as transaction:
            expiry.mark_deleted(transaction, found, runtime.clock())
        rows = sum(count for _, count in retention.purge(runtime.database))
    say(f"Deleted {shown(experiment)} ({rows:,} rows).")
