"""The fast path: events without ids, summed by kind before any of them is checked.

It only ever declines. Whatever it is unsure of goes through the event-by-event path, which alone rejects.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import repeat
from operator import contains
from types import NoneType
from typing import Any

import msgspec
import numpy as np
from msgspec import UnsetType
from msgspec.structs import replace
from numpy.typing import NDArray

from stream.events.extras import Extras, user_field
from stream.events.fields import USER_FIELDS, Fields, Origin
from stream.events.messages import UNDECODABLE
from stream.events.reader import Event, Reader
from stream.events.values import MILLISECONDS_FROM, YEAR_ONE, BadEvent, as_time, seconds

Times = Sequence[float] | NDArray[np.float64]
_Scalar = bool | int | float | str | None | UnsetType
_SUMMABLE: dict[str, Any] = {
    "model": str,
    "correct": _Scalar,
    "prediction": _Scalar,
    "label": _Scalar,
    "experiment": str | None,
    "timestamp": float | str | None,
    "segments": dict[str, str] | None,
}


def _decoder(types: dict[str, Any]) -> msgspec.json.Decoder[Any]:
    """A row with a value in any other field fails to decode, which is the quickest way to decline it."""
    fields = [(field.name, types.get(field.name), field.default) for field in msgspec.structs.fields(Fields)]
    return msgspec.json.Decoder(msgspec.defstruct("Row", [fields[0][:2], *fields[1:]], gc=False))


_SCORES: dict[str, Any] = {"scores": dict[str, bool | float] | None}
_USERS: dict[str, Any] = dict.fromkeys(USER_FIELDS, str | float | None)
_DECODERS = [_decoder(_SUMMABLE | more) for more in ({}, _SCORES, _USERS, _SCORES | _USERS)]
_SCORED_ROWS, _USER_ROWS = ([one.type for one in some] for some in (_DECODERS[1::2], _DECODERS[2:]))


def decode_lines(lines: bytes) -> list[Fields]:
    """The rows, or none if any cannot be summed."""
    for decoder in _DECODERS:
        with suppress(*UNDECODABLE):
            return decoder.decode_lines(lines)
    return []


def summed(rows: Sequence[Fields], default_times: float | Times, reader: Reader, origin: Origin) -> list[Event] | None:
    """One event for each kind of row, in order of first appearance; None if some row needs a closer look."""
    try:
        minutes = _minutes([row.timestamp for row in rows], default_times, reader.latest)
        if minutes is None:
            return None
        keys: list[Any] = [
            (row.model, row.correct, row.prediction, row.label, row.experiment, minute,
             tuple(row.segments.items()) if row.segments else None)
            for row, minute in zip(rows, minutes, strict=False)
        ]  # fmt: skip
        if type(rows[0]) in _USER_ROWS:
            if reader.units and any(reader.units.get(name) for name in _experiments(rows, reader, origin)):
                return None
            keys = [(*key, user) for key, user in zip(keys, map(user_field, rows), strict=True)]
        if type(rows[0]) in _SCORED_ROWS:
            return _with_scores(rows, keys, reader, origin)
        kinds: dict[object, Event] = {}
        events = []
        for key, n in Counter(keys).items():
            kind, (experiment, minute, sent) = key[:5], key[4:7]
            if (one := kinds.get(kind)) is None:
                one = kinds[kind] = reader.event(replace(Fields(*kind[:4]), experiment=experiment), origin)
            time = origin.time if minute is None else minute * 60
            segments = reader.segments(dict(sent)) if sent else ()
            events.append(
                Event(
                    one.experiment, one.model, time, segments, "", "", one.correct,
                    one.prediction, one.label, one.successes * n, one.failures * n, origin, None, *key[7:],
                )
            )  # fmt: skip
    except BadEvent:
        return None
    return events


def _experiments(rows: Sequence[Fields], reader: Reader, origin: Origin) -> list[str]:
    return [reader.name(sent, "experiment") or origin.experiment for sent in {row.experiment for row in rows}]


def _with_scores(rows: Sequence[Fields], keys: list[Any], reader: Reader, origin: Origin) -> list[Event] | None:
    """The same, where each event also carries the values that its rows gave each score."""
    groups: dict[Any, list[dict[str, float]]] = defaultdict(list)
    for key, row in zip(keys, rows, strict=True):
        scores = row.scores or {}
        groups[key, *scores].append(scores)
    kinds: dict[object, Event] = {}
    events = []
    for (key, *names), group in groups.items():
        kind, (experiment, minute, sent) = (*key[:5], *names), key[4:7]
        if (one := kinds.get(kind)) is None:
            one = kinds[kind] = reader.event(replace(Fields(*key[:4]), experiment=experiment, scores=group[0]), origin)
        assert one.extras
        if list(one.extras.scores) != names:
            return None
        samples = dict(zip(names, zip(*map(dict.values, group), strict=True), strict=True))
        extras = Extras({}, (), samples, has_outcome=one.extras.has_outcome)
        time = origin.time if minute is None else minute * 60
        segments = reader.segments(dict(sent)) if sent else ()
        user = "".join(key[7:])
        events.append(replace(one, time=time, segments=segments, extras=extras, user_field=user, weight=len(group)))
    return events


def _minutes(sent: list[Any], defaults: float | Times, latest: float) -> Iterable[int | None] | None:
    """Each row's minute, counted from 1970, or None for its origin's time. None alone if a time is out of range."""
    kinds = set(map(type, sent))
    if kinds == {NoneType}:
        if isinstance(defaults, int | float):
            return repeat(None)
        times = np.array(defaults, dtype=float)
    else:
        if kinds == {float}:
            times = np.array(sent)
            if abs(times).max() >= MILLISECONDS_FROM:
                finer = np.searchsorted(MILLISECONDS_FROM * 1000.0 ** np.arange(3), abs(times), side="right")
                times = times / 1000.0**finer
        elif kinds == {str} and (iso := _iso_times(sent)):
            times = np.array(iso)
        else:
            given = repeat(defaults) if isinstance(defaults, int | float) else defaults
            times = np.array([own if time is None else as_time(time) for time, own in zip(sent, given, strict=False)])
        if times.min() < YEAR_ONE or times.max() > latest:
            return None
    first, last = int(times.min() // 60), int(times.max() // 60)
    return repeat(first) if first == last else (times // 60).astype(np.int64).tolist()


def _iso_times(sent: list[str]) -> list[float] | None:
    """The times, or only the first and last if those share a minute: comparing is quicker than converting."""
    if not all(map(contains, sent, repeat(":"))):  # Python would take some Unix times for dates
        return None
    try:
        moments = list(map(datetime.fromisoformat, sent))
        first, last = seconds(min(moments)), seconds(max(moments))
    except (ValueError, TypeError):  # the second: some with a zone and some without
        return None
    if first // 60 == last // 60:
        return [first, last]
    return list(map(datetime.timestamp if moments[0].tzinfo else seconds, moments))
