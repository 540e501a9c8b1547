"""How routes answer: strict JSON, and a reason with every refusal."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

RETRY_SOON = {"Retry-After": "5"}
NOT_MODIFIED: dict[int | str, dict[str, Any]] = {304: {"description": "It still has the ETag in If-None-Match."}}
SCHEMA_REFERENCE = "#/components/schemas/{name}"
_MEANINGS = {
    400: "A parameter or the body cannot be used.",
    401: "The token is missing or wrong.",
    403: "This token, host name or web origin is not allowed here.",
    404: "There is no such experiment, model, segment or alert.",
    408: "The body took longer than `http.upload_timeout` to arrive.",
    409: "The Idempotency-Key was used for another request.",
    413: "The body is over the size limit, or its events would change too many counts.",
    415: "The Content-Encoding is not gzip, or the Content-Type is not taken.",
    503: "The database is away or the service is busy. Try again after Retry-After seconds.",
}


class Problem(msgspec.Struct, omit_defaults=True):
    """Why a request was refused."""

    reason: str
    confirm: dict[str, int | bool] | None = None  # the query parameters with which a questioned change goes through


class Json(Response):
    media_type = "application/json"

    def render(self, content: object) -> bytes:
        return msgspec.json.encode(content)


class Refusal(Exception):
    def __init__(self, status: int, reason: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(reason)
        self.status, self.reason, self.headers = status, reason, headers

    def response(self) -> Json:
        return Json(Problem(self.reason), self.status, self.headers)


def tagged(request: Request, content: object) -> Response:
    """With an ETag, and with no body for a caller who has this one already. A proxy may have made the tag weak."""
    response = Json(content)
    response.headers["ETag"] = tag = f'"{blake2b(response.body, digest_size=12).hexdigest()}"'
    is_known = tag in (own.strip().removeprefix("W/") for own in request.headers.get("if-none-match", "").split(","))
    return Response(status_code=304, headers={"ETag": tag}) if is_known else response


def schema_of(body: type) -> dict[str, str]:
    """`body` must be one of `openapi.BODIES`."""
    return {"$ref": SCHEMA_REFERENCE.format(name=body.__name__)}


def json_body(body: type) -> dict[str, Any]:
    """An OpenAPI request."""
    return {"requestBody": {"required": True, "content": {"application/json": {"schema": schema_of(body)}}}}


def answer(body: type, meaning: str) -> dict[str, Any]:
    """An OpenAPI response."""
    return {"description": meaning, "content": {"application/json": {"schema": schema_of(body)}}}


def refusals(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: answer(Problem, _MEANINGS[status]) for status in statuses}


def answers(body: type, *refused: int) -> dict[int | str, dict[str, Any]]:
    """The OpenAPI responses of a route that answers with `body`, or refuses with one of these statuses."""
    return {200: answer(body, (body.__doc__ or "").partition("\n")[0]), **refusals(*refused)}
