"""Schema Registry framing: from a record's key or value to the JSON that it stands for."""

import io
from uuid import UUID

import fastavro
import msgspec

from stream.events.values import BadEvent
from stream.sources.kafka.registry import Registry

VALUE_SCHEMA_HEADER, KEY_SCHEMA_HEADER = "__value_schema_id", "__key_schema_id"
FIRST_UNFRAMED = 2  # no JSON begins with a lower byte, and every prefix does

_PREFIX_LENGTHS = {b"\x00": 5, b"\x01": 17}


def unframed(data: bytes, header: bytes | None, registry: Registry | None) -> bytes:
    """`data` as JSON; unchanged if it has no framing. Raises `BadEvent`, or `RegistryAway`.

    The schema is named by byte 0 and a 4-byte id, or by byte 1 and a 16-byte GUID. Either stands before the payload,
    or in a header.

    >>> unframed(b'\\x00\\x00\\x00\\x00\\x07{"model": "v1"}', None, None)
    b'{"model": "v1"}'
    """
    framed = header or data
    length = _PREFIX_LENGTHS.get(framed[:1])
    if length is None or len(framed) < length:
        return data
    schema_id = int.from_bytes(framed[1:5]) if length == 5 else UUID(bytes=framed[1:17])
    payload = data if header else data[length:]

    schema = registry.schema(schema_id) if registry else None
    if schema is None or schema.kind == "MISSING":
        if _is_json(payload):
            return payload
        if schema is None:
            raise BadEvent(
                f"framed with schema {schema_id} and not JSON, so probably Avro: set kafka.schema_registry.url"
            )
        raise BadEvent(f"the schema registry has no schema {schema_id}")
    if schema.kind == "JSON":
        return payload
    if schema.kind == "INVALID":
        raise BadEvent(f"schema {schema_id} is not valid Avro, or refers to a schema that is missing")
    if schema.kind != "AVRO":
        raise BadEvent(f"schema {schema_id} is {schema.kind}: only Avro and JSON can be read")
    stream = io.BytesIO(payload)
    try:
        decoded = msgspec.json.encode(fastavro.schemaless_reader(stream, schema.avro, None))
    except Exception as error:
        # Bytes that do not fit a schema can make fastavro raise nearly anything.
        raise BadEvent(f"not Avro of schema {schema_id} ({type(error).__name__})") from None
    if stream.tell() < len(payload):
        raise BadEvent(f"not Avro of schema {schema_id} (bytes are left over)")
    return decoded


def _is_json(payload: bytes) -> bool:
    # Only a first look: what passes is parsed afterwards, and rejected then if it is not JSON after all.
    text = payload.strip()
    return text[:1] + text[-1:] in (b"{}", b"[]", b'""')
