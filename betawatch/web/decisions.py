"""An experiment's settings and its log of decisions."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool

from betawatch.experiments.decided import LOG_PAGE, Decision, Decisions
from betawatch.experiments.layers import InForce
from betawatch.experiments.naming import Form, read_form
from betawatch.runtime import Runtime
from betawatch.service.deciding import Proposal, change_settings, decide, read_log, read_settings
from betawatch.web.access import Asker
from betawatch.web.answers import Json, Problem, answer, answers, json_body
from betawatch.web.bodies import small_bodies
from betawatch.web.parameters import ONLY_KNOWN, Experiment, Limit, Offset, Version
from stream.events.fields import DEFAULT_EXPERIMENT

_PATCH = {"schema": {"type": "object"}, "example": {"baseline": "v1", "floor": None}}


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(dependencies=ONLY_KNOWN)
    decoded = small_bodies().decoded

    @router.get("/v1/settings", responses=answers(InForce, 400, 404, 503))
    def get_settings(asker: Asker, experiment: Experiment = DEFAULT_EXPERIMENT) -> Json:
        """Each setting in force, and its layer."""
        with runtime.database.read() as snapshot:
            return Json(read_settings(snapshot, experiment, asker.settings))

    @router.get("/v1/settings/form", responses=answers(Form, 400, 404, 503))
    def get_form(asker: Asker, experiment: Experiment = DEFAULT_EXPERIMENT) -> Json:
        """What each setting means and takes."""
        with runtime.database.read() as snapshot:
            return Json(read_form(snapshot, experiment, asker.settings))

    @router.patch(
        "/v1/settings",
        responses={
            **answers(InForce, 400, 404, 408, 413, 503),
            409: answer(Problem, "Someone else has made a change, or a name is not known."),
        },
        openapi_extra=_body({"application/merge-patch+json": _PATCH, "application/json": _PATCH}),
    )
    async def patch_settings(
        request: Request,
        asker: Asker,
        experiment: Experiment = DEFAULT_EXPERIMENT,
        note: Annotated[str | None, Query(description="Why, for the log.")] = None,
        version: Version = None,
        check_names: Annotated[bool, Query(description="Refuse a model or metric that no event has named.")] = False,
    ) -> Json:
        """Store changes of settings, and create the experiment if need be. A null undoes a stored change."""
        patch = await decoded(request, dict[str, Any], '{"baseline": "v1"}')
        asked = runtime, asker.settings, experiment, patch, asker.name, note
        return Json(await run_in_threadpool(change_settings, *asked, version=version, check_names=check_names))

    @router.get("/v1/decisions", responses=answers(Decisions, 400, 404, 503))
    def get_decisions(
        asker: Asker, experiment: Experiment = DEFAULT_EXPERIMENT, limit: Limit = LOG_PAGE, offset: Offset = 0
    ) -> Json:
        """Who decided or changed what, when and why. `offset` counts back from the latest entry."""
        with runtime.database.read() as snapshot:
            return Json(read_log(snapshot, experiment, asker.settings, limit, offset))

    @router.post(
        "/v1/decisions",
        responses={
            **answers(Decision, 400, 404, 408, 413, 503),
            409: answer(Problem, "The gate, or the state of the experiment, is against it."),
        },
        openapi_extra=json_body(Proposal),
    )
    async def post_decision(
        request: Request, asker: Asker, experiment: Experiment = DEFAULT_EXPERIMENT, version: Version = None
    ) -> Json:
        """Promote, roll back, retire or restore a model, exclude or include a period, or add a note."""
        proposal = await decoded(request, Proposal, '{"action": "promote", "model": "v2"}')
        return Json(await run_in_threadpool(decide, runtime, asker.settings, experiment, proposal, asker.name, version))

    return router


def _body(content: dict[str, Any]) -> dict[str, Any]:
    return {"requestBody": {"required": True, "content": content}}
