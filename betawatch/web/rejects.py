"""Listing and dismissing rejected events."""

from typing import Annotated

from fastapi import APIRouter, Query

from betawatch.runtime import Runtime
from betawatch.service.rejects import Causes, Dismissed, Rejects, dismiss, read_causes, read_rejects
from betawatch.web.access import Asker
from betawatch.web.answers import Json, Refusal, answers
from betawatch.web.parameters import ONLY_KNOWN, Limit, Offset


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(dependencies=ONLY_KNOWN)

    @router.get("/v1/rejects", responses=answers(Rejects, 400, 503))
    def get_rejects(
        limit: Limit = 100,
        before: Annotated[int | None, Query(ge=0, le=2**53, description="Only rejects with a lower id.")] = None,
        cause: Annotated[str | None, Query(description="Only those of this cause, from /v1/rejects/causes.")] = None,
    ) -> Json:
        """The events that could not be used, with their reasons."""
        with runtime.database.read() as snapshot:
            return Json(read_rejects(snapshot, limit=limit, before=before, cause=cause or None))

    @router.get("/v1/rejects/causes", responses=answers(Causes, 400, 503))
    def get_causes(
        asker: Asker,
        limit: Limit = 100,
        offset: Offset = 0,
        experiment: Annotated[str | None, Query(description="Only this experiment's.")] = None,
    ) -> Json:
        """The rejects, grouped by experiment and reason."""
        if not asker.settings.covers(None):
            raise Refusal(403, "this token is limited to some experiments, and a reject may hold events of others")
        with runtime.database.read() as snapshot:
            return Json(read_causes(snapshot, limit=limit, offset=offset, experiment=experiment or None))

    @router.delete("/v1/rejects", responses=answers(Dismissed, 400, 503))
    def delete_rejects(
        asker: Asker,
        cause: Annotated[str, Query(description="A cause, from /v1/rejects/causes.")],
        through: Annotated[int, Query(ge=0, le=2**53, description="The id of the latest reject to delete.")],
    ) -> Json:
        """Delete the rejects of one cause, which can then no longer be replayed."""
        return Json(dismiss(runtime, cause, through, asker.name))

    return router
