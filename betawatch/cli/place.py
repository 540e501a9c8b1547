"""Where a command gets its answers: the database, or a running service.

A command says both how to work out a document and which route gives it, and prints it the same way from either.
"""

import getpass
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from betawatch.cli import flags
from betawatch.errors import BadInput, Declined
from betawatch.formats import listed
from betawatch.results.overview import ExperimentEntry, Overview, read_overview
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from storage.database import Connection
from storage.errors import Unavailable
from storage.experiments import names
from stream.events.fields import DEFAULT_EXPERIMENT

if TYPE_CHECKING:
    from betawatch.client.transport import Transport

T = TypeVar("T")
Params = Mapping[str, Any]
PAGE = 1000  # the most entries that a route gives at once
_PATIENCE = 120.0  # seconds; a large commit may queue behind others


@dataclass(frozen=True)
class Local:
    runtime: Runtime

    def read(self, answer: type[T], path: str, params: Params, here: Callable[[Connection, Settings, float], T]) -> T:
        """`here` is given a snapshot, the settings and the time."""
        with self.runtime.database.read() as snapshot:
            return here(snapshot, self.runtime.settings, self.runtime.clock())

    def change(self, answer: type[T], route: str, params: Params, body: object, here: Callable[[Runtime, str], T]) -> T:
        """`route` is a method and a path. `here` is given the runtime, and who is asking."""
        try:
            user = getpass.getuser()
        except (KeyError, OSError):  # a container may run under a number that has no name
            user = "the command line"
        return here(self.runtime, user)

    def names(self) -> list[str]:
        with self.runtime.database.read() as snapshot:
            return sorted(experiment.name for experiment in names.all_experiments(snapshot))


@dataclass(frozen=True)
class Remote:
    """It raises the errors that the database would have."""

    transport: "Transport"

    def read(self, answer: type[T], path: str, params: Params, here: object = None) -> T:
        return self.change(answer, f"GET {path}", params, None)

    def change(self, answer: type[T], route: str, params: Params, body: object, here: object = None) -> T:
        from betawatch.client import transport

        method, path = route.split()
        try:
            return self.transport.request(method, path, answer, params=params, body=body)
        except transport.Unavailable as away:
            raise Unavailable(f"service: {away}") from None
        except transport.Refused as refusal:
            raise (Declined if refusal.status == 409 else BadInput)(str(refusal)) from None
        except UnicodeEncodeError:
            raise BadInput("an argument holds bytes that are not UTF-8") from None

    def names(self) -> list[str]:
        return [entry.name for entry in all_experiments(self)]


Place = Local | Remote


def service_url(url: str | None, db: str | None) -> str | None:
    """The service that is meant, if any. A flag beats a variable."""
    if url is not None and db is not None:
        raise BadInput("give either --url or --db")
    return url if url is not None or db is not None else os.environ.get("BETAWATCH_URL") or None


@contextmanager
def reached(url: str | None, config: Path | None, db: str | None, *, create: bool = False) -> Iterator[Place]:
    if (url := service_url(url, db)) is None:
        with flags.opened(config, db, create=create) as runtime:
            yield Local(runtime)
        return
    if config is not None:
        # Ignoring a stricter file could turn a fail into a pass.
        raise BadInput("a service answers from its own settings, so leave out --config, or name a database with --db")
    from betawatch.client.transport import Transport

    try:
        transport = Transport(url, os.environ.get("BETAWATCH_TOKEN"), timeout=_PATIENCE)
    except ValueError as error:
        raise BadInput(str(error)) from None
    with closing(transport):
        yield Remote(transport)


def database_only(
    command: str, config: Path | None, db: str | None, *, create: bool = False
) -> AbstractContextManager[Runtime]:
    """For what no route offers. Whoever has named a service does not mean a stray betawatch.db in this folder."""
    if service_url(None, db) and not (config or os.environ.keys() & {"BETAWATCH_CONFIG", "BETAWATCH_DATABASE"}):
        raise BadInput(f"BETAWATCH_URL is set, but `{command}` needs the database itself; name it with --db")
    return flags.opened(config, db, create=create)


def all_experiments(place: Place) -> list[ExperimentEntry]:
    """By name."""
    found: dict[str, ExperimentEntry] = {}
    offset, total = 0, 1
    while offset < total:
        page = _page(place, offset)
        found |= {entry.name: entry for entry in page.experiments}
        offset, total = offset + PAGE, page.total
    return [found[name] for name in sorted(found)]


def only_experiment(place: Place) -> str:
    """The experiment that is meant when none is named."""
    if not (known := place.names()):
        raise BadInput("no events have been counted yet; send some to `betawatch serve`, or use `betawatch ingest`")
    if len(known) > 1 and DEFAULT_EXPERIMENT not in known:
        raise BadInput(f"there are several experiments; name one of {listed(known)}")
    return known[0] if len(known) == 1 else DEFAULT_EXPERIMENT


def _page(place: Place, offset: int) -> Overview:
    asked = {"limit": PAGE, "offset": offset}
    return place.read(
        Overview,
        "/v1/experiments",
        asked,
        lambda snapshot, settings, now: read_overview(snapshot, settings, now, limit=PAGE, offset=offset),
    )
