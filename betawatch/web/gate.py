"""The gate, with the two forms of it that Flagger needs."""

from contextlib import nullcontext
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool

from betawatch.client.gate import GateDecision
from betawatch.durations import parse_duration
from betawatch.formats import listed
from betawatch.results.gate import decide_gate
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from betawatch.web.access import Asker, admit_reader
from betawatch.web.answers import Json, Refusal, answer, answers, schema_of
from betawatch.web.bodies import Bodies
from betawatch.web.pacing import Pacing
from betawatch.web.parameters import Baseline, Metric
from betawatch.web.scopes import check_covered
from storage.errors import StorageError
from stream.events.messages import UNDECODABLE

_HOOK_BYTES, _HOOK_SECONDS = 2**16, 5.0
_NO = 412


class GateQuestion(msgspec.Struct, forbid_unknown_fields=True):
    """A misspelt key is refused, since leaving out a requirement could promote a model too soon."""

    experiment: str = ""
    challenger: str = ""
    baseline: str = ""
    require: str = ""
    min_duration: str = ""
    metric: str = ""
    accept: str = ""  # codes, with commas between them
    token: str = ""


class FlaggerHook(msgspec.Struct):
    metadata: GateQuestion


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter()
    pacing = Pacing()
    bodies = Bodies(_HOOK_BYTES, "a webhook's size", _HOOK_SECONDS)

    @router.get("/v1/gate", responses={200: answer(GateDecision, "Whatever is in doubt waits.")})
    def get_gate(
        request: Request,
        asker: Asker,
        experiment: Annotated[str, Query(description="The experiment's name.")] = "",
        challenger: Annotated[str, Query(description="The model that is to be promoted.")] = "",
        baseline: Baseline = None,
        require: Annotated[str, Query(description="non-inferior or better.")] = "non-inferior",
        min_duration: Annotated[str, Query(description="How long both must have run together, such as 1h.")] = "",
        metric: Metric = None,
        accept: Annotated[list[str] | None, Query(description="The code of a doubt to overrule. Repeatable.")] = None,
    ) -> Json:
        """May the challenger be promoted? A faulty question, or an absent database, gives `wait` and a reason."""
        known = ("experiment", "challenger", "baseline", "require", "min_duration", "metric", "accept")
        if unknown := [name for name in request.query_params if name not in known]:
            return Json(
                GateDecision("wait", f"There is no parameter {listed(unknown)}; the gate takes {', '.join(known)}.")
            )
        codes = ",".join(accept or ())
        question = GateQuestion(experiment, challenger, baseline or "", require, min_duration, metric or "", codes)
        with pacing.of(request.url.query) if "consumer" in runtime.checks else nullcontext():
            return Json(_decide(runtime, asker.settings, question))

    async def answer_flagger(request: Request, yes_if: str) -> Json:
        async with bodies.held(request) as body:
            try:
                question = msgspec.json.decode(body, type=FlaggerHook).metadata
            except UNDECODABLE:
                keys = ", ".join(GateQuestion.__struct_fields__)
                advice = f"send a JSON object whose metadata has only these keys, as text: {keys}"
                try:
                    await run_in_threadpool(admit_reader, request)
                except Refusal as refusal:
                    if refusal.status == 401:
                        raise Refusal(401, f"no token could be read; {advice}", refusal.headers) from None
                    raise
                raise Refusal(400, advice) from None
        asker = await run_in_threadpool(admit_reader, request, question.token)
        if question.experiment:
            check_covered(asker.settings, question.experiment)
        decision = await run_in_threadpool(_decide, runtime, asker.settings, question)
        return Json(decision, 200 if decision.decision == yes_if else _NO)

    hook = {"requestBody": {"required": True, "content": {"application/json": {"schema": schema_of(FlaggerHook)}}}}
    statuses = {
        **answers(GateDecision, 400, 401, 403, 408, 413, 503),
        200: answer(GateDecision, "Yes."),
        _NO: answer(GateDecision, "No."),
    }

    @router.post("/v1/flagger/confirm-promotion", responses=statuses, openapi_extra=hook)
    async def confirm_promotion(request: Request) -> Json:
        """Yes only if the gate passes. The read token goes in the metadata, or in the usual header."""
        return await answer_flagger(request, "pass")

    @router.post("/v1/flagger/rollback", responses=statuses, openapi_extra=hook)
    async def roll_back(request: Request) -> Json:
        """Yes only if the gate fails. The read token goes in the metadata, or in the usual header."""
        return await answer_flagger(request, "fail")

    return router


def _decide(runtime: Runtime, settings: Settings, question: GateQuestion) -> GateDecision:
    """Argo Rollouts aborts after a few answers that are not 2xx, so nothing here is an error."""
    if not question.experiment or not question.challenger:
        return GateDecision("wait", "Name both an experiment and a challenger.")
    try:
        min_duration = parse_duration(question.min_duration or "0")
        with runtime.database.read() as snapshot:
            return decide_gate(
                snapshot,
                settings,
                runtime.clock(),
                experiment=question.experiment,
                challenger=question.challenger,
                baseline=question.baseline or None,
                require=question.require or "non-inferior",
                min_duration=min_duration,
                metric=question.metric or None,
                accept=list(filter(None, question.accept.split(","))),
            )
    except ValueError as error:
        return GateDecision("wait", f"The question cannot be answered: {error}.")
    except StorageError as error:
        return GateDecision("wait", f"The counts cannot be read just now: {error}")
