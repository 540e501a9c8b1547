"""`betawatch ingest`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

from betawatch.cli import flags, reading
from betawatch.cli.place import Place, Remote, reached
from betawatch.cli.terminal import note, say
from betawatch.cli.uploading import IntoService
from betawatch.errors import BadInput
from betawatch.service.checkpointing import renew
from storage.experiments import names
from stream.events.fields import DEFAULT_EXPERIMENT
from stream.maintenance.recount import adopt, catch_up
from stream.sources.files.destination import Destination, IntoDatabase
from stream.sources.files.load import Loader
from stream.sources.files.options import FileError, checked_name, plural
from stream.sources.files.plan import plan


def ingest(
    files: reading.Files,
    experiment: Annotated[
        str, Option("--experiment", metavar="NAME", help="The experiment of rows that name none.")
    ] = DEFAULT_EXPERIMENT,
    column: reading.Columns = None,
    segment_by: reading.SegmentBy = None,
    only: reading.Only = None,
    model: reading.Models = None,
    date_format: reading.DateFormat = None,
    sheet: reading.Sheet = None,
    filters: reading.Filters = None,
    metric: reading.Metrics = None,
    encoding: reading.Encoding = None,
    unscored: reading.Unscored = None,
    latest: reading.Latest = False,
    again: reading.Again = False,
    url: flags.Url = None,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Count files into the database. Running it again counts nothing twice."""
    options = reading.read_options(
        column, segment_by, date_format, sheet, filters, metric, encoding, unscored, latest, only
    )
    with (
        reached(url, config, db, create=True) as place,
        _destination(place, experiment) as into,
        reading.scratch_folder() as scratch,
    ):
        try:
            loader = Loader(into, checked_name(experiment, "--experiment", into.limits), options, again)
            planned = plan(files, options, model or (), scratch, into.limits, may_grow=True)
            caveats = loader.load_all(planned, reading.follow)
        except FileError as error:
            raise BadInput(str(error)) from None
    for caveat in caveats:
        note(caveat.message + ".")
    skipped = loader.account.skipped.total()
    aside = f"; {skipped:,} set aside (see `betawatch rejects list`)" if skipped else ""
    say(f"Counted {plural(loader.accepted, 'event')}{aside}.")


@contextmanager
def _destination(place: Place, experiment: str) -> Iterator[Destination]:
    if isinstance(place, Remote):
        yield IntoService(place, experiment)
        return
    runtime = place.runtime
    committer, started = runtime.committer(), runtime.clock()
    with runtime.database.read() as snapshot:
        adopting = [own.id for own in names.find_experiments(snapshot, {experiment})]
    adopt(committer, adopting)
    yield IntoDatabase(committer)
    # With no publisher running, nothing else would spare later reports from reading every minute of the backfill.
    with runtime.database.read() as snapshot:
        touched = [own.id for own in names.all_experiments(snapshot) if own.updated >= started]
    for _ in catch_up(committer, touched):
        pass
    renew(runtime, touched)
