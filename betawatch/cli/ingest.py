"""`betawatch ingest`."""

import re
import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from typer import Argument, Option

from betawatch.cli import flags, reading
from betawatch.cli.place import Place, Remote, reached
from betawatch.cli.terminal import note, say
from betawatch.cli.uploading import IntoService
from betawatch.durations import format_duration
from betawatch.errors import BadInput
from betawatch.experiments.layers import read_options
from betawatch.service.checkpointing import renew
from storage.errors import Unavailable
from storage.experiments import names
from stream.events.fields import DEFAULT_EXPERIMENT
from stream.maintenance.recount import adopt, catch_up
from stream.sources.files.destination import Destination, IntoDatabase
from stream.sources.files.load import Loader
from stream.sources.files.options import FileError, ReadOptions, checked_name, plural
from stream.sources.files.plan import plan
from stream.sources.sql.load import QueryLoader
from stream.sources.sql.warehouse import Query, source_url

_Files = Annotated[list[str] | None, Argument(metavar="[FILE]...", help=reading.FILES_HELP)]
_From = Annotated[str | None, Option("--from", metavar="URL", help="A database to read, in place of files.")]
_Query = Annotated[str | None, Option("--query", metavar="SQL", help="The SELECT that gives its rows.")]
_Cursor = Annotated[
    str | None, Option("--cursor", metavar="COLUMN", help="A time or a number that rises as rows are added or changed.")
]
_Every = Annotated[str | None, Option("--every", metavar="LENGTH", help="Keep reading the query, this often.")]
_Lookback = Annotated[
    str | None, Option("--lookback", metavar="LENGTH", help="How late a row may be committed. [default: 1h]")
]


def ingest(
    files: _Files = None,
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
    source: _From = None,
    query: _Query = None,
    cursor: _Cursor = None,
    every: _Every = None,
    lookback: _Lookback = None,
    url: flags.Url = None,
    db: flags.Db = None,
    config: flags.Config = None,
) -> None:
    """Count files, or the rows of a query, into the database. Running it again counts nothing twice."""
    options = reading.read_options(
        column, segment_by, date_format, sheet, filters, metric, encoding, unscored, latest, only
    )
    if bool(files) == (source is not None):
        raise BadInput("give either files, or --from with --query and --cursor")
    if files and (query or cursor or every or lookback):
        raise BadInput("--query, --cursor, --every and --lookback are for --from")
    if not files and (not query or not cursor or (model or [])[1:]):
        raise BadInput("--from needs --query and --cursor, and takes at most one --model")
    pause, late = flags.seconds("--every", every or "0"), flags.seconds("--lookback", lookback or "1h")
    if every and not pause:
        raise BadInput("--every needs a length above 0, such as 10m")
    try:
        asked = None if source is None else Query(source_url(source), query or "", cursor or "")
        with reached(url, config, db, create=True) as place:
            job = _Job(place, experiment, options, model or (), again)
            if asked:
                _repeat(partial(job.count_query, asked, late), pause)
            else:
                job.count_files(files or ())
    except FileError as error:
        setting = f"once `betawatch experiments set {shlex.quote(experiment)} {{}}` has been run"
        settings = re.compile("--(positive|task) (.*)")
        raise BadInput(settings.sub(lambda flag: setting.replace("{}", "=".join(flag.groups())), str(error))) from None


@dataclass
class _Job:
    place: Place
    experiment: str
    options: ReadOptions
    models: Sequence[str]
    again: bool

    def count_files(self, files: Sequence[str]) -> None:
        with _destination(self) as (into, options), reading.scratch_folder() as scratch:
            loader = Loader(into, checked_name(self.experiment, "--experiment", into.limits), options, self.again)
            planned = plan(files, options, self.models, scratch, into.limits, may_grow=True)
            caveats = loader.load_all(planned, reading.follow)
        for caveat in caveats:
            note(caveat.message + ".")
        _say_counted(loader.accepted, loader.rejected)

    def count_query(self, query: Query, lookback: float) -> None:
        accepted = skipped = 0
        with _destination(self) as (into, options):
            experiment = checked_name(self.experiment, "--experiment", into.limits)
            model = checked_name(self.models[0], "--model", into.limits) if self.models else ""
            for receipt in QueryLoader(into, experiment, query, options, model, lookback, self.again, note).load():
                for _, reject in receipt.rejected[: max(0, reading.REJECTS_SHOWN - skipped)]:
                    note(f"Skipped {reject.origin}: {reject.reason}")
                accepted, skipped = accepted + receipt.accepted, skipped + len(receipt.rejected)
        _say_counted(accepted, skipped)


def _repeat(read: Callable[[], None], pause: float) -> None:
    """Once a read has worked, a database that is away is waited for. Any other fault needs a person."""
    read()
    while pause:
        time.sleep(pause)
        try:
            read()
        except Unavailable as away:
            note(f"betawatch: {away}. The next try is in {format_duration(pause)}.")


def _say_counted(accepted: int, skipped: int) -> None:
    aside = f"; {skipped:,} set aside (see `betawatch rejects list`)" if skipped else ""
    say(f"Counted {plural(accepted, 'event')}{aside}.")


@contextmanager
def _destination(job: _Job) -> Iterator[tuple[Destination, ReadOptions]]:
    """With the options for reading, to which the experiment's settings add."""
    place, experiment = job.place, job.experiment
    if isinstance(place, Remote):
        service = IntoService(place, experiment)
        yield service, replace(job.options, positive=service.positive, task=service.task)
        return
    runtime = place.runtime
    committer, started = runtime.committer(), runtime.clock()
    with runtime.database.read() as snapshot:
        adopting = [own.id for own in names.find_experiments(snapshot, {experiment})]
        own = read_options(snapshot, [experiment], runtime.settings)[experiment]
    adopt(committer, adopting)
    yield IntoDatabase(committer), replace(job.options, positive=own.positive, task=own.task)
    # With no publisher running, nothing else would spare later reports from reading every minute of the backfill.
    with runtime.database.read() as snapshot:
        touched = [own.id for own in names.all_experiments(snapshot) if own.updated >= started]
    for _ in catch_up(committer, touched):
        pass
    renew(runtime, touched)
