"""The fast path: many lines straight into columns, with one event of each kind checked in full.

It only ever declines. Whatever it is unsure of goes through the event-by-event path, which alone rejects.
"""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain, compress, repeat
from operator import attrgetter, contains
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, UnsetType
from numpy.typing import NDArray

from storage.arrays import Floats, run_sizes, sorted_runs, table_of
from stream.events.columns import Coded, Columns, Kind
from stream.events.extras import VALUES
from stream.events.fields import UNIT_FIELDS, Fields, Origin
from stream.events.messages import UNDECODABLE
from stream.events.reader import Reader, Segments
from stream.events.values import MILLISECONDS_FROM, YEAR_ONE, BadEvent, as_measurement, as_name, as_time, seconds

FEWEST = 8  # lines. Fewer are quicker through the other path.
_Scalar = bool | int | float | str | None | UnsetType
_PLAIN: dict[str, Any] = {
    **dict.fromkeys(("model", "experiment"), str | None),
    **dict.fromkeys(("correct", "prediction", "label"), _Scalar),
    "timestamp": float | str | None,
    "segments": msgspec.Raw,  # few are distinct, so they are decoded later
}
_TEXTS: dict[str, Any] = dict.fromkeys(("example_id", *UNIT_FIELDS), str | int | None)
_NUMBERS: dict[str, Any] = dict.fromkeys(("probability", "certainty"), Annotated[float, Meta(ge=0, le=1)] | None)
_OWN: dict[str, Any] = _TEXTS | _NUMBERS | {"scores": dict[str, bool | float] | None}


def _decoder(*own: str) -> msgspec.json.Decoder[Any]:
    """A row with a value in any other field fails to decode, which is the quickest way to know that none has one."""
    types = _PLAIN | {name: _OWN[name] for name in own}
    fields = [(field.name, types.get(field.name), field.default) for field in msgspec.structs.fields(Fields)]
    fields = [(name, kind, b"" if kind is msgspec.Raw else default) for name, kind, default in fields]
    return msgspec.json.Decoder(msgspec.defstruct("Row", fields, namespace={"own": own}, gc=False))


_decode_segments = msgspec.json.Decoder(dict[str, str] | None).decode
_DECODERS = _decoder(), _decoder("example_id"), _decoder("scores"), _decoder(*_OWN)


def decode_lines(lines: bytes) -> list[Any]:
    """The rows, or none if any needs a closer look."""
    for decoder in _DECODERS:
        with suppress(*UNDECODABLE):
            return decoder.decode_lines(lines)
    return []


def read_block(rows: Sequence[Any], default_times: float | Floats, reader: Reader, origin: Origin) -> Columns | None:
    """None if some row needs a closer look."""
    sent = {name: column for name in rows[0].own if (column := _column(rows, name)).count(None) < len(rows)}
    length = reader.limits.name_length
    try:
        texts = {name: _texts(sent[name], name, length) for name in _TEXTS if name in sent}
        numbers = {name: np.array(sent[name], dtype=float) for name in _NUMBERS if name in sent}
        scores = [own or {} for own in sent.get("scores", ())]
        names = Coded.of(chain.from_iterable(scores))
        if any(not name or as_name(name, "a name", length) != name for name in names.values):
            return None
        present = [*(own != "" for own in texts.values()), *(own == own for own in numbers.values())]
        if reader.regressions:
            numbers |= _take_measurements(rows, reader, origin)
        kinds = _kinds(
            rows, [*present, np.frombuffer(bytes(map(bool, scores)), bool)] if scores else present, reader, origin
        )
        segments = _segments([row.segments for row in rows], reader)
        time = _times([row.timestamp for row in rows], default_times, reader.latest, is_exact="example_id" in texts)
    except (BadEvent, OverflowError, *UNDECODABLE):
        return None
    if time is None or any(kind.left_out for kind in kinds.values):
        return None
    texts = {name.replace("example_id", "id"): own for name, own in texts.items()}
    columns = Columns(kinds, segments, time, np.ones(len(rows), dtype=np.int64), texts, numbers)
    if not sent and not numbers:
        return _summed(columns)
    return columns.with_scores(Coded([(name, VALUES) for name in names.values], names.codes), scores)


def _column(rows: Sequence[Any], name: str) -> list[Any]:
    return list(map(attrgetter(name), rows))


def _take_measurements(rows: Sequence[Any], reader: Reader, origin: Origin) -> dict[str, Floats]:
    """Move numeric predictions and labels into columns. One number takes their place, so rows are of few kinds."""
    experiments = Coded.of(_column(rows, "experiment"))
    is_measured = experiments.spread(reader.is_regression(own, origin) for own in experiments.values)
    found = {}
    for name in ("prediction", "label") if is_measured.any() else ():
        sent = _column(rows, name)
        codes = Coded.of(map(type, sent))
        is_number = codes.spread(own in (int, float) for own in codes.values) & is_measured
        is_text = codes.spread(own in (str, bool) for own in codes.values) & is_measured
        texts = [i for i in is_text.nonzero()[0].tolist() if sent[i] != ""]
        for i in texts:
            sent[i], is_number[i] = as_measurement(sent[i], name), 1
        if is_number.any():
            flags, found[name] = is_number.tolist(), np.full(len(rows), np.nan)
            found[name][is_number > 0] = numbers = np.array(list(compress(sent, flags)), dtype=float)
            as_measurement(float(abs(numbers).max()), name)
            deque(map(setattr, compress(rows, flags), repeat(name), repeat(0.5)), 0)
    return found


def _kinds(rows: Sequence[Any], present: list[Any], reader: Reader, origin: Origin) -> Coded[Kind]:
    """Rows are of one kind if their shared fields are equal, and they have the same other fields."""
    shared = Coded.of([(row.model, row.correct, row.prediction, row.label, row.experiment) for row in rows])
    order, starts = sorted_runs(table_of(len(rows), shared.codes, *present))
    firsts = (msgspec.structs.replace(rows[first], segments=None) for first in order[starts].tolist())
    kinds = Coded.of([Kind.of(reader.event(first, origin)) for first in firsts])
    codes = np.empty_like(order)
    codes[order] = kinds.codes.repeat(run_sizes(starts, len(rows)))
    return Coded(kinds.values, codes)


def _segments(sent: list[Any], reader: Reader) -> Coded[Segments]:
    if not any(sent):
        return Coded([()], np.zeros(len(sent), dtype=np.int64))
    texts = Coded.of(map(bytes, sent))
    return Coded([reader.segments((own and _decode_segments(own)) or {}) for own in texts.values], texts.codes)


def _texts(sent: list[Any], field: str, length: int) -> NDArray[np.object_]:
    if set(map(type, sent)) != {str}:
        sent = ["" if own is None else str(own) for own in sent]
    joined = "".join(sent)
    if not (joined.isascii() and joined.isprintable()) or " " in joined or max(map(len, sent)) > length:
        sent = [as_name(own, field, length) for own in sent]
    return np.fromiter(sent, object, len(sent))


def _summed(columns: Columns) -> Columns:
    """One row for all that are alike to the minute, in order of first appearance."""
    kinds, segments = columns.kinds, columns.segments
    order, starts = sorted_runs(table_of(len(columns), kinds.codes, segments.codes, np.floor(columns.time / 60)))
    appearance = order[starts].argsort()
    rows, weight = order[starts][appearance], run_sizes(starts, len(columns))[appearance]
    return Columns(
        replace(kinds, codes=kinds.codes[rows]),
        replace(segments, codes=segments.codes[rows]),
        columns.time[rows],
        weight,
    )


def _times(sent: list[Any], defaults: float | Floats, latest: float, *, is_exact: bool) -> Floats | None:
    """None if one is out of range. Unless they must be exact, times are right only to the minute."""
    given = np.broadcast_to(defaults, len(sent))
    if sent[0] is None and sent.count(None) == len(sent):
        return given
    kinds = set(map(type, sent))
    if kinds == {float}:
        times = np.array(sent)
        if abs(times).max() >= MILLISECONDS_FROM:
            times /= 1000.0 ** np.searchsorted(MILLISECONDS_FROM * 1000.0 ** np.arange(3), abs(times), side="right")
    elif kinds == {str} and (iso := _iso_times(sent, is_exact)):
        times = np.array(iso)
    else:
        times = np.array([own if time is None else as_time(time) for time, own in zip(sent, given, strict=True)])
    if times.min() < YEAR_ONE or times.max() > latest:
        return None
    return times if len(times) == len(sent) else np.full(len(sent), times[0])


def _iso_times(sent: list[str], is_exact: bool) -> list[float] | None:
    """The times, or only the first and last if those share a minute: comparing is quicker than converting."""
    if not all(map(contains, sent, repeat(":"))):  # Python would take some Unix times for dates
        return None
    try:
        moments = list(map(datetime.fromisoformat, sent))
        first, last = seconds(min(moments)), seconds(max(moments))
    except (ValueError, TypeError):  # the second: some with a zone and some without
        return None
    if first // 60 == last // 60 and not is_exact:
        return [first, last]
    return list(map(datetime.timestamp if moments[0].tzinfo else seconds, moments))
