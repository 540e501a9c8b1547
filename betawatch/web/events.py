"""POST /v1/events."""

from hashlib import blake2b
from typing import Annotated

import msgspec
from fastapi import APIRouter, Header, Query, Request

from betawatch.errors import BadInput
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from betawatch.web.access import Asker
from betawatch.web.answers import Json, answer, answers
from betawatch.web.intake import Counted, Intake, commit_once, place_of
from betawatch.web.parameters import ONLY_KNOWN
from betawatch.web.scopes import check_events
from storage.database.tables import digest
from stream.commit import Committer
from stream.events.batch import Batch
from stream.events.fields import DEFAULT_EXPERIMENT, Origin
from stream.events.values import BadEvent, as_name

_EXAMPLE = {"model": "v1", "correct": True}
_BODY = {
    "description": "One event, an array of events, or JSON Lines. The Content-Type is ignored.",
    "required": True,
    "content": {
        "application/json": {
            "schema": {"anyOf": [{"type": "object"}, {"type": "array", "items": {}}]},
            "example": _EXAMPLE,
        },
        "text/plain": {"schema": {"type": "string"}, "example": msgspec.json.encode(_EXAMPLE).decode()},
    },
}


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(dependencies=ONLY_KNOWN)
    unusable = answer(Counted, "No event was usable.")

    @router.post(
        "/v1/events",
        responses={**answers(Counted, 400, 408, 409, 413, 415, 503), 422: unusable},
        openapi_extra={"requestBody": _BODY},
    )
    async def post_events(
        request: Request,
        asker: Asker,
        experiment: Annotated[str, Query(description="For the events that name none.")] = DEFAULT_EXPERIMENT,
        key: Annotated[
            str | None, Header(alias="Idempotency-Key", description="A retry within 24 hours gets the first answer.")
        ] = None,
    ) -> Json:
        """Count events. The answer comes after the commit."""
        try:
            name = as_name(experiment, "experiment", asker.settings.limits.name_length) or DEFAULT_EXPERIMENT
        except BadEvent as error:
            raise BadInput(str(error)) from None
        origin = Origin(place_of(request), runtime.clock(), name)
        intake: Intake = request.app.state.intake
        return await intake.take(request, lambda committer, body: _count(committer, asker.settings, body, origin, key))

    return router


def _count(committer: Committer, settings: Settings, body: bytes, origin: Origin, key: str | None) -> Json:
    body_hash = blake2b(body, digest_size=16, salt=digest(origin.experiment)).digest() if key and body else b""

    def fill(batch: Batch) -> None:
        batch.add_json(body, origin)
        check_events(settings, batch)

    counted, is_repeat = commit_once(committer, fill, key, body_hash)
    if not body:  # it asks what became of its key. Reasons quote events, which this sender has not shown to be its own.
        for reject in counted.rejected:
            reject.reason = "the service could not use it; `betawatch rejects list` says why"
    return Json(counted, 200 if counted.accepted else 422, {"Idempotent-Replayed": "true"} if is_repeat else {})
