"""Schemas from a Confluent-compatible Schema Registry."""

import json
import ssl
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote
from uuid import UUID

import fastavro
import httpx

from stream.sources.kafka.options import RegistryOptions

_NO_SUCH_SCHEMA = 40403
_HIGHEST_ID = 2**31 - 1
_PROBE = f"schemas/ids/{_HIGHEST_ID}"
# Binary junk can look like any number of schema ids.
_MOST_SCHEMAS = 10_000
# A schema that is missing now may be imported later.
_FORGET_MISSING_SECONDS = 60.0


class RegistryAway(Exception):
    """The registry gave no usable answer. That says nothing about the record, so reading waits."""


@dataclass(frozen=True)
class Schema:
    kind: str
    """AVRO, JSON or PROTOBUF; MISSING if the registry has no such schema, INVALID if it cannot be parsed."""
    avro: Any = None


class Registry:
    def __init__(self, options: RegistryOptions, clock: Callable[[], float] = time.monotonic) -> None:
        self._options = options
        self._clock = clock
        self._schemas: dict[int | UUID, tuple[Schema, float]] = {}
        self._client: httpx.Client | None = None

    def schema(self, schema_id: int | UUID) -> Schema:
        known = self._schemas.get(schema_id)
        if known is None or (known[0].kind == "MISSING" and self._clock() - known[1] > _FORGET_MISSING_SECONDS):
            if len(self._schemas) >= _MOST_SCHEMAS:
                self._schemas.clear()
            known = self._schemas[schema_id] = self._fetch(schema_id), self._clock()
        return known[0]

    def close(self) -> None:
        if self._client is not None:
            self._client.close()
            self._client = None

    def _fetch(self, schema_id: int | UUID) -> Schema:
        kind_of_id = "guids" if isinstance(schema_id, UUID) else "ids"
        possible = isinstance(schema_id, UUID) or 0 < schema_id <= _HIGHEST_ID
        found = self._get(f"schemas/{kind_of_id}/{schema_id}") if possible else None
        if found is None:
            return Schema("MISSING")
        if (kind := found.get("schemaType") or "AVRO") != "AVRO":
            return Schema(kind)
        try:
            return Schema(kind, self._parse(found, {}, set()))
        except RegistryAway:
            raise
        except Exception:
            # fastavro has no common base class for what it raises on a bad schema.
            return Schema("INVALID")

    def _parse(self, found: Any, named: dict[str, Any], seen: set[str]) -> Any:
        for reference in found.get("references") or ():
            path = f"subjects/{quote(reference['subject'], safe='')}/versions/{int(reference['version'])}?deleted=true"
            if path not in seen:
                seen.add(path)
                self._parse(self._get(path), named, seen)
        return fastavro.parse_schema(json.loads(found["schema"]), named)

    def _get(self, path: str, *, probed: bool = False) -> dict[str, Any] | None:
        # No message here shows the URL, which may hold a password.
        try:
            self._client = self._client or self._connect()
            response = self._client.get(path)
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            cause = str(error) if isinstance(error, httpx.ConnectError | OSError) else type(error).__name__
            raise RegistryAway(f"the schema registry cannot be reached ({cause})") from None
        try:
            body = dict(response.json())
        except (ValueError, TypeError):
            body = {}
        if response.status_code == 200 and "schema" in body:
            return body
        if response.status_code == 404 and body.get("error_code") == _NO_SUCH_SCHEMA:
            return None
        # This is what junk that looks framed gets. So does a wrong URL or a proxy, which must not turn good records
        # into rejects. Only a registry can answer for an id that is well formed.
        if response.status_code in (400, 404, 422) and path != _PROBE:
            if probed:
                return None
            self._get(_PROBE)
            return self._get(path, probed=True)  # it may have come back between the two
        raise RegistryAway(
            f"the schema registry answered {response.status_code} with no schema: check kafka.schema_registry"
        )

    def _connect(self) -> httpx.Client:
        options = self._options
        password = options.password.get_secret_value() if options.password else ""
        return httpx.Client(
            base_url=options.url.get_secret_value(),
            auth=(options.username, password) if options.username else None,
            headers={"Authorization": f"Bearer {options.token.get_secret_value()}"} if options.token else None,
            verify=ssl.create_default_context(cafile=options.ca_file) if options.ca_file else True,
            timeout=5,
        )
