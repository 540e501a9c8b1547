"""`betawatch db`."""

from collections import Counter
from itertools import chain

from typer import Exit, Typer

from betawatch.cli import flags
from betawatch.cli.terminal import say
from storage.database.schema import REVISIONS
from storage.experiments import names
from stream.events.values import shown
from stream.maintenance import retention
from stream.maintenance.recount import catch_up
from stream.maintenance.verify import Verification

app = Typer(help="Upgrade, verify and prune the database.")
_SHOWN = 20


@app.command()
def upgrade(db: flags.Db = None, config: flags.Config = None) -> None:
    """Create the tables, or run the migrations that they lack. Every other command does this by itself."""
    with flags.opened(config, db, create=True) as runtime:
        runtime.database.upgrade()
        say(f"{runtime.database} has format {REVISIONS[-1]}, the latest.")


@app.command()
def verify(db: flags.Db = None, config: flags.Config = None) -> None:
    """Recompute the counts from the example states. Exits with 1 if they differ."""
    examples = differences = 0
    with flags.opened(config, db) as runtime:
        with runtime.database.read() as snapshot:
            ids = [experiment.id for experiment in names.all_experiments(snapshot)]
        for number in ids:
            with runtime.database.read() as snapshot:
                for experiment in names.all_experiments(snapshot, [number]):
                    found = Verification(snapshot, experiment)
                    examples, differences = examples + found.examples, differences + len(found.differences)
                    for difference in found.differences[:_SHOWN]:
                        say(f"experiment {shown(experiment.name)}: {difference}")
    say(f"Experiments: {len(ids):,}. Examples: {examples:,}. Differences: {differences:,}.")
    raise Exit(1 if differences else 0)


@app.command()
def recount(db: flags.Db = None, config: flags.Config = None) -> None:
    """Count stored examples under changed settings, and give due default labels. A publisher does this itself."""
    with flags.opened(config, db) as runtime:
        for _ in catch_up(runtime.committer()):
            pass
    # Recounting gives default labels too, and does not say how many.
    say("Recounted what had changed, and gave every default label that was due.")


@app.command()
def prune(db: flags.Db = None, config: flags.Config = None) -> None:
    """Recount, and remove what is past its retention. A publisher does this itself."""
    removed: Counter[str] = Counter()
    with flags.opened(config, db) as runtime:
        pruning = retention.prune(runtime.database, runtime.clock(), **runtime.settings.retention.model_dump())
        for what, count in chain(catch_up(runtime.committer()), pruning):
            removed[what] += count
    say("Removed {examples:,} examples, {buckets:,} fine buckets and {rejects:,} rejects.".format_map(removed))
