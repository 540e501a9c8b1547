"""An experiment's rollout."""

from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from betawatch.client.assignment import Shares
from betawatch.results.rollouts import RolloutDocument, read_rollout, read_shares
from betawatch.runtime import Runtime
from betawatch.service.rolling import RolloutRequest, direct
from betawatch.web.access import Asker
from betawatch.web.answers import NOT_MODIFIED, Json, Problem, answer, answers, json_body, tagged
from betawatch.web.bodies import small_bodies
from betawatch.web.parameters import ONLY_KNOWN, Experiment, Version
from stream.events.fields import DEFAULT_EXPERIMENT


def routes(runtime: Runtime) -> APIRouter:
    router, bodies = APIRouter(dependencies=ONLY_KNOWN), small_bodies()

    @router.get("/v1/rollouts", responses=answers(RolloutDocument, 400, 404, 503) | NOT_MODIFIED)
    def get_rollout(request: Request, asker: Asker, experiment: Experiment = DEFAULT_EXPERIMENT) -> Response:
        """The latest rollout, and each model's share of the traffic."""
        with runtime.database.read() as snapshot:
            return tagged(request, read_rollout(snapshot, asker.settings, runtime.clock(), experiment=experiment))

    @router.get("/v1/shares", responses=answers(Shares, 400, 404, 503) | NOT_MODIFIED)
    def get_shares(request: Request, asker: Asker, experiment: Experiment = DEFAULT_EXPERIMENT) -> Response:
        """Only each model's share, for an application whose token may send events and not read their figures."""
        with runtime.database.read() as snapshot:
            return tagged(request, read_shares(snapshot, asker.settings, experiment))

    @router.post(
        "/v1/rollouts",
        responses={
            **answers(RolloutDocument, 400, 404, 408, 413, 503),
            409: answer(Problem, "The state of the experiment, or of its rollout, is against it."),
        },
        openapi_extra=json_body(RolloutRequest),
    )
    async def post_rollout(
        request: Request, asker: Asker, experiment: Experiment = DEFAULT_EXPERIMENT, version: Version = None
    ) -> Json:
        """Start, pause, resume or abort a rollout."""
        asked = await bodies.decoded(request, RolloutRequest, '{"action": "start", "model": "v2"}')
        return Json(await run_in_threadpool(direct, runtime, asker.settings, experiment, asked, asker.name, version))

    return router
