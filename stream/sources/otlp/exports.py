"""Finding the evaluations in an export of logs, in either of OTLP's encodings."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from stream.events.messages import UNDECODABLE

EVENT_NAME = "gen_ai.evaluation.result"
Attributes = dict[str, str | bool | int | float]
_Nanoseconds = Annotated[int, msgspec.Meta(ge=0, le=2**63 - 1)]
# Memory goes by the number of nested messages, not by bytes. Each that can repeat begins with one of these bytes: a
# brace, or the tag of protobuf's field 1, 2, 3 or 6, which may be written at greater length. Text has few of them.
_JSON_OPENINGS, _PROTOBUF_OPENINGS = b"{", b"\x0a\x12\x1a\x32\x8a\x92\x9a\xb2"
_MOST_OPENINGS, _MOST_EVALUATIONS = 3_000_000, 250_000


class BadExport(ValueError):
    """The body is no export of logs."""


class TooLarge(BadExport):
    """Read, the export would take far more memory than its size."""


class Evaluation(Struct, gc=False):
    attributes: Attributes  # the record's, over its scope's, over its resource's; arrays and maps are left out
    time: int  # in nanoseconds, and 0 where it is unknown
    observed: int
    span: str


def read_protobuf(body: bytes, most_growth: int) -> list[Evaluation]:
    """Raises `BadExport`, or `ImportError` without the `otlp` extra."""
    from google.protobuf.message import DecodeError
    from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest

    _check_parts(body, _PROTOBUF_OPENINGS)
    try:
        return _at_most(len(body) + most_growth, _evaluations(ExportLogsServiceRequest.FromString(body)))
    except DecodeError:
        raise BadExport("the body is not an ExportLogsServiceRequest in protobuf") from None


def read_json(body: bytes, most_growth: int) -> list[Evaluation]:
    """Raises `BadExport`. Protobuf's own JSON parser would not do: OTLP writes ids in hex, where it expects base64."""
    _check_parts(body, _JSON_OPENINGS)
    try:
        # Not strictly, since 64-bit numbers and NaN come as text.
        return _at_most(len(body) + most_growth, _evaluations(msgspec.json.decode(body, type=_Export, strict=False)))
    except UNDECODABLE as error:
        raise BadExport(f"the body is not an ExportLogsServiceRequest in JSON: {error}") from None


def _check_parts(body: bytes, openings: bytes) -> None:
    if sum(map(body.count, openings)) > _MOST_OPENINGS:
        raise TooLarge("the export has too many records and attributes")


def _at_most(most_bytes: int, evaluations: Iterable[Evaluation]) -> list[Evaluation]:
    """A resource's attributes are sent once, but each of its evaluations is given a copy."""
    kept: list[Evaluation] = []
    size = 0
    for one in evaluations:
        size += len(msgspec.json.encode(one))
        if size > most_bytes:
            raise TooLarge("copies of its resources' attributes would add more than limits.message_bytes to the export")
        if len(kept) == _MOST_EVALUATIONS:
            raise TooLarge(f"the export has over {_MOST_EVALUATIONS:,} evaluations")
        kept.append(one)
    return kept


class _Message(Struct, rename="camel", frozen=True, gc=False):
    """These have the fields of the protobuf classes that are read here. A null is a field that was left out."""


class _Value(_Message, frozen=True):
    string_value: str | None = None
    bool_value: bool | None = None
    int_value: int | None = None
    double_value: float | None = None

    def WhichOneof(self, group: str) -> str | None:
        return next((kind for kind in self.__struct_fields__ if getattr(self, kind) is not None), None)


class _Attribute(_Message, frozen=True):
    key: str = ""
    value: _Value | None = None


class _Described(_Message, frozen=True):
    attributes: tuple[_Attribute, ...] | None = None


class _Record(_Described, frozen=True):
    event_name: str | None = None
    time_unix_nano: _Nanoseconds | None = None
    observed_time_unix_nano: _Nanoseconds | None = None
    span_id: str | None = None


class _ScopeLogs(_Message, frozen=True):
    scope: _Described | None = None
    log_records: tuple[_Record, ...] | None = None


class _ResourceLogs(_Message, frozen=True):
    resource: _Described | None = None
    scope_logs: tuple[_ScopeLogs, ...] | None = None


class _Export(_Message, frozen=True):
    resource_logs: tuple[_ResourceLogs, ...] | None = None


def _evaluations(export: Any) -> Iterator[Evaluation]:
    for resource in export.resource_logs or ():
        of_resource = _scalars(resource.resource and resource.resource.attributes)
        for scope in resource.scope_logs or ():
            of_scope = _scalars(scope.scope and scope.scope.attributes)
            for record in scope.log_records or ():
                # Before records had a field for it, an event's name was an attribute.
                if record.event_name == EVENT_NAME or (not record.event_name and _has_name_attribute(record)):
                    span = record.span_id.hex() if isinstance(record.span_id, bytes) else (record.span_id or "").lower()
                    attributes = of_resource | of_scope | _scalars(record.attributes)
                    yield Evaluation(attributes, record.time_unix_nano or 0, record.observed_time_unix_nano or 0, span)


def _has_name_attribute(record: Any) -> bool:
    return any(
        one.key == "event.name" and one.value and one.value.string_value == EVENT_NAME
        for one in record.attributes or ()
    )


def _scalars(attributes: Iterable[Any] | None) -> Attributes:
    kinds = ((one, one.value and one.value.WhichOneof("value")) for one in attributes or ())
    return {one.key: getattr(one.value, kind) for one, kind in kinds if kind in _Value.__struct_fields__}
