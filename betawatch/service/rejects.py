"""Rejected events as people look at them: by cause, each with its faulty part. Also dismissing them."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from hashlib import sha256

from msgspec import Struct

from betawatch.durations import iso
from betawatch.runtime import Runtime
from storage.database import Connection
from storage.ingestion import rejects
from storage.ingestion.rejects import Reject
from stream.aggregation.unusable import came_from_kafka, experiment_of
from stream.events.fields import FIELD_NAMES

log = logging.getLogger(__name__)
_READ_BYTES, _PREVIEW_BYTES, _AROUND, _PIECE = 2**17, 500, 80, 2000
_PARTICULARS = re.compile(
    r"""(?<!\w)(['"])(?:\\.|(?!\1).)*(?:\1|$)|(?<=not )(?:null|True|False|an array|an object)|-?\d[\w,.+-]*"""
)
_POSITION = re.compile(r"(?:\(char|at position) (\d+)")
_SETTING = re.compile(r"\b(?:limits|kafka|otlp)\.[a-z]")
_STRING = r'"(?:\\.|[^"\\])*"'


class Excerpt(Struct):
    """The part of an event that its reason is about, between its neighbours. A cut is marked with an ellipsis."""

    before: str
    faulty: str
    after: str


class StoredReject(Struct):
    id: int
    time: str
    origin: str
    reason: str
    preview: str  # the start of the event, with bytes that are not UTF-8 escaped
    truncated: bool
    experiment: str | None  # null where the event does not tell
    excerpt: Excerpt | None  # null where the reason points at no part


class Rejects(Struct):
    """Events that were set aside, the newest first."""

    rejects: list[StoredReject]
    total: int  # that are stored, of the cause if one was named
    next: int | None  # the `before` of the next page


class Cause(Struct):
    """Rejects of one experiment whose reasons differ only in values and positions."""

    cause: str
    count: int
    first: str
    last: str
    latest: StoredReject
    experiment: str | None  # null for those whose experiment is not known
    advice: str


class Causes(Struct):
    """Why events were set aside, the commonest cause first."""

    causes: list[Cause]
    total: int  # the causes, on all pages
    rejects: int


class Dismissed(Struct):
    """How many rejects were deleted."""

    dismissed: int


@lru_cache(maxsize=2**16)
def cause_of(reason: str, experiment: str | None = None) -> str:
    """
    >>> cause_of("model has 300 characters, not 'a'") == cause_of("model has 1,024 characters, not null")
    True
    """
    return sha256(f"{experiment!r} {_PARTICULARS.sub('', reason)}".encode(errors="replace")).hexdigest()[:16]


def read_causes(snapshot: Connection, *, limit: int, offset: int = 0, experiment: str | None = None) -> Causes:
    groups: dict[str, list[rejects.Reason]] = {}
    for reason in rejects.count_reasons(snapshot):
        if experiment in (None, reason.experiment):
            groups.setdefault(cause_of(reason.text, reason.experiment), []).append(reason)
    counts = {cause: sum(one.n for one in own) for cause, own in groups.items()}
    page = sorted(groups, key=lambda cause: (-counts[cause], cause))[offset : offset + limit]
    latest = {max(one.latest for one in groups[cause]): cause for cause in page}
    found = {latest[one.id]: one for one in rejects.latest_rejects(snapshot, limit, ids=latest, preview=_READ_BYTES)}
    causes = [
        Cause(
            cause,
            counts[cause],
            iso(min(one.first for one in groups[cause])),
            iso(max(one.last for one in groups[cause])),
            _stored(found[cause]),
            found[cause].experiment,
            _advice(found[cause]),
        )
        for cause in page
    ]
    return Causes(causes, len(groups), sum(counts.values()))


def read_rejects(snapshot: Connection, *, limit: int, before: int | None = None, cause: str | None = None) -> Rejects:
    ids, total = None, rejects.count_rejects(snapshot)
    if cause is not None:
        every = list(_ids_of(snapshot, cause))
        ids, total = [number for number in every if before is None or number < before][: limit + 1], len(every)
    found = rejects.latest_rejects(snapshot, limit + 1, before=before, ids=ids, preview=_READ_BYTES)
    page = [_stored(reject) for reject in found[:limit]]
    return Rejects(page, total, page[-1].id if len(found) > limit else None)


def dismiss(runtime: Runtime, cause: str, through: int, by: str) -> Dismissed:
    """Delete the rejects of a cause, up to the id that somebody has seen. They stay in their models' `unusable`."""
    with runtime.database.read() as snapshot:
        ids = [number for number in _ids_of(snapshot, cause) if number <= through]
    dismissed = 0
    for start in range(0, len(ids), _PIECE):
        with runtime.database.write() as transaction:
            dismissed += rejects.discard_rejects(transaction, ids[start : start + _PIECE], runtime.clock())
    log.info("%s dismissed %s rejects", by, f"{dismissed:,}")
    return Dismissed(dismissed)


def _ids_of(snapshot: Connection, cause: str) -> Iterator[int]:
    return (
        number for number, reason, experiment in rejects.all_reasons(snapshot) if cause_of(reason, experiment) == cause
    )


def _advice(reject: Reject) -> str:
    """A replay reads the same bytes again, so it helps only where a setting decides how they are read."""
    replay = "run `betawatch rejects replay` with this service's `--db` and `--config`"
    if _SETTING.search(_PARTICULARS.sub("", reject.reason)):
        return f"If such events are right, change the setting that the reason names, and {replay}."
    if came_from_kafka(reject):
        return f"Mend the sender. If the topic's mapping is at fault instead, mend that and {replay}."
    return "Only the sender can mend this. It should then send these events again."


def _stored(reject: Reject) -> StoredReject:
    payload = reject.payload or b""  # SQLite's substr() of no bytes is null
    text = payload.decode(errors="backslashreplace")
    return StoredReject(
        id=reject.id,
        time=iso(reject.created),
        origin=reject.origin,
        reason=reject.reason,
        preview=payload[:_PREVIEW_BYTES].decode(errors="backslashreplace"),
        truncated=len(payload) > _PREVIEW_BYTES,
        experiment=reject.experiment or experiment_of(reject._replace(payload=payload)),
        excerpt=_excerpt(reject.reason, text),
    )


def _excerpt(reason: str, text: str) -> Excerpt | None:
    if (place := _POSITION.search(reason)) and int(place[1]) < len(text):
        start, end = int(place[1]), int(place[1]) + 1
    elif (field := reason.partition(" ")[0]) in FIELD_NAMES and (
        member := re.search(rf'"{field}"\s*:\s*(?:{_STRING}|[\[{{]|[^,}}\s]*)', text)
    ):
        start, end = member.span()
    else:
        return None
    before = "…" * (start > _AROUND) + text[max(0, start - _AROUND) : start]
    faulty = text[start:end][: 2 * _AROUND] + "…" * (end - start > 2 * _AROUND)
    return Excerpt(before, faulty, text[end : end + _AROUND] + "…" * (end + _AROUND < len(text)))
