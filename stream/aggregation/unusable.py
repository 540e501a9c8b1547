"""Rejected events that name a model. Each leaves it an outcome short, which could bias a comparison, so they count.

One with an id is marked in that id's state: it counts once, and a usable event takes its place. One without is taken
back when its reject is replayed. A name that only rejects have used gets no number, so that it fills no limit and is
never taken for the baseline. Its rejects wait, and count as soon as it has a usable event.
"""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from storage.database import Connection
from storage.database.tables import digest
from storage.ingestion import rejects
from storage.ingestion.rejects import Reject
from stream.aggregation.catalog import Catalog
from stream.events.columns import Naming, naming_of
from stream.events.fields import Origin
from stream.events.reader import Event, Says, Unusable
from stream.events.values import as_name

_pack = msgspec.msgpack.Encoder().encode
_unpack = msgspec.msgpack.Decoder(Unusable).decode
_NOWHERE = Origin("", 0)
_NAMED = re.compile(rb'"experiment"\s*:\s*("(?:\\.|[^"\\])*")')
_SEARCHED_BYTES, _NAME_LENGTH = 2**17, 1000


class UnusableEvents:
    """Those of one transaction: from its new rejects, and `withdrawn` from the rejects that it replays."""

    def __init__(self, rejected: Iterable[Reject], withdrawn: Iterable[bytes]) -> None:
        self._new = [_unpack(reject.unusable) for reject in rejected if reject.unusable]
        self._withdrawn = list(map(_unpack, withdrawn))
        self.namings: set[Naming] = set(map(naming_of, self._new + self._withdrawn))

    def events(
        self, transaction: Connection, catalogs: Mapping[str, Catalog], new_models: Sequence[tuple[str, str]]
    ) -> list[Event]:
        """Events that stand for them, and for the stored rejects that awaited these new models."""
        stored = rejects.awaiting(transaction, [_hash(*model) for model in new_models])
        waiting = {number: _placed(_unpack(own), catalogs) for number, own in stored.items()}
        rejects.mark_counted(transaction, {number: _to_take_back(own) for number, own in waiting.items() if own})
        counted = [*waiting.values(), *(_placed(own, catalogs) for own in self._new)]
        # An experiment of that name may have been deleted since, and begun again.
        withdrawn = [own for own in self._withdrawn if _placed(own, catalogs) == own]
        return [_event(own, 1) for own in counted if own] + [_event(own, -1) for own in withdrawn]

    @staticmethod
    def as_stored(reject: Reject, catalogs: Mapping[str, Catalog]) -> Reject:
        reject = reject._replace(experiment=experiment_of(reject))
        if not reject.unusable:
            return reject
        unusable = _unpack(reject.unusable)
        if placed := _placed(unusable, catalogs):
            return reject._replace(unusable=_to_take_back(placed))
        return reject._replace(awaits=_hash(unusable.experiment, unusable.model))


def experiment_of(reject: Reject) -> str | None:
    """None where the event does not tell. It may not be JSON at all, so it is searched and not parsed."""
    if reject.unusable:
        return _unpack(reject.unusable).experiment
    if named := _NAMED.search(start := reject.payload[:_SEARCHED_BYTES]):
        with suppress(ValueError):
            return as_name(json.loads(named[1]), "experiment", _NAME_LENGTH) or reject.default_experiment
    # A Kafka mapping may take the name from anywhere in the record.
    is_plain = start.startswith(b"{") and len(start) < _SEARCHED_BYTES and not came_from_kafka(reject)
    return reject.default_experiment if is_plain and b'"experiment"' not in start else None


def came_from_kafka(reject: Reject) -> bool:
    return isinstance(reject.context, dict) and "topic" in reject.context


def _placed(unusable: Unusable, catalogs: Mapping[str, Catalog]) -> Unusable | None:
    """With only the segments that are known. None if its model is not."""
    catalog = catalogs.get(unusable.experiment)
    if catalog is None or unusable.model not in catalog.models:
        return None
    known = tuple(segment for segment in unusable.segments if catalog.knows("", (segment,)))
    return replace(unusable, segments=known, counted_in=catalog.id)


def _to_take_back(placed: Unusable) -> bytes | None:
    return None if placed.example_id or placed.event_id else _pack(placed)


def _event(own: Unusable, weight: int) -> Event:
    return Event(
        own.experiment, own.model, own.time, own.segments, own.example_id, own.event_id,
        Says.UNUSABLE, None, None, 0, 0, _NOWHERE, weight=weight,
    )  # fmt: skip


def _hash(experiment: str, model: str) -> bytes:
    return digest(f"{experiment}\0{model}")
