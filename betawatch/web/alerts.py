"""Listing and acknowledging alerts."""

from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool

from betawatch.alerts.acknowledging import Acknowledge, acknowledge
from betawatch.alerts.listing import AlertDocument, Alerts, read_page
from betawatch.errors import BadInput
from betawatch.runtime import Runtime
from betawatch.web.access import Asker
from betawatch.web.answers import Json, answers, schema_of
from betawatch.web.bodies import Bodies
from betawatch.web.parameters import ONLY_KNOWN, Limit, Offset
from stream.events.messages import UNDECODABLE

_BODY_BYTES, _BODY_SECONDS = 2**16, 5.0


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(dependencies=ONLY_KNOWN)
    bodies = Bodies(_BODY_BYTES, "an acknowledgement's size", _BODY_SECONDS)

    @router.get("/v1/alerts", responses=answers(Alerts, 400, 503))
    def get_alerts(
        asker: Asker,
        experiment: Annotated[str | None, Query(description="Only this experiment's.")] = None,
        state: Literal["firing", "resolved"] | None = None,
        severity: Literal["critical", "warning", "info"] | None = None,
        kind: Annotated[str | None, Query(description="Only alerts of this kind, such as worse.")] = None,
        limit: Limit = 200,
        offset: Offset = 0,
    ) -> Json:
        """Alerts, firing and resolved."""
        filters = {"experiment": experiment or None, "state": state, "severity": severity, "kind": kind or None}
        with runtime.database.read() as snapshot:
            return Json(read_page(snapshot, asker.settings, limit=limit, offset=offset, **filters))

    @router.post(
        "/v1/alerts/ack",
        responses=answers(AlertDocument, 400, 404, 408, 413, 503),
        openapi_extra={
            "requestBody": {"required": True, "content": {"application/json": {"schema": schema_of(Acknowledge)}}}
        },
    )
    async def post_acknowledgement(request: Request, asker: Asker) -> Json:
        """Stop a firing alert's notifications."""
        async with bodies.held(request) as body:
            try:
                asked = msgspec.json.decode(body, type=Acknowledge)
            except UNDECODABLE as error:
                raise BadInput(f'send JSON such as {{"id": "...", "for": "4h", "note": "..."}}: {error}') from None
        return Json(await run_in_threadpool(acknowledge, runtime, asker.settings, asked, asker.name))

    return router
