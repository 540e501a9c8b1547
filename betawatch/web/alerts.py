"""Listing alerts."""

from typing import Annotated, Literal

import msgspec
from fastapi import APIRouter, Query

from betawatch.alerts.listing import AlertDocument, read_alerts
from betawatch.runtime import Runtime
from betawatch.web.answers import Json, answers
from betawatch.web.parameters import ONLY_KNOWN, Limit


class Alerts(msgspec.Struct):
    """Those that fire come first, then the newest."""

    alerts: list[AlertDocument]


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter()

    @router.get("/v1/alerts", responses=answers(Alerts, 400, 503), dependencies=ONLY_KNOWN)
    def get_alerts(
        experiment: Annotated[str | None, Query(description="Only this experiment's.")] = None,
        state: Literal["firing", "resolved"] | None = None,
        limit: Limit = 200,
    ) -> Json:
        """Alerts, firing and resolved."""
        with runtime.database.read() as snapshot:
            return Json(Alerts(read_alerts(snapshot, experiment=experiment or None, state=state, limit=limit)))

    return router
