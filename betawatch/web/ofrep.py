"""OpenFeature's remote evaluation protocol, OFREP 0.3. An experiment is a flag, and its value is a model."""

from typing import Any, Literal

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.concurrency import run_in_threadpool

from betawatch.client.assignment import Shares
from betawatch.errors import BadInput, UnknownName
from betawatch.experiments.layers import read_layers
from betawatch.experiments.subjects import find_name
from betawatch.results.rollouts import shares_of
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from betawatch.web.access import FLAGS, Asker
from betawatch.web.answers import NOT_MODIFIED, Json, answer, answers, json_body, tagged
from betawatch.web.bodies import small_bodies
from betawatch.web.scopes import check_covered
from storage.experiments import names


class FlagContext(msgspec.Struct, rename="camel"):
    targeting_key: str | int | None = None


class FlagRequest(msgspec.Struct):
    context: FlagContext = msgspec.field(default_factory=FlagContext)


class Flag(msgspec.Struct):
    """The model that serves this unit."""

    key: str
    value: str
    variant: str
    reason: Literal["SPLIT", "STATIC"]


class FlagError(msgspec.Struct, rename="camel", omit_defaults=True):
    error_code: Literal["FLAG_NOT_FOUND", "INVALID_CONTEXT", "TARGETING_KEY_MISSING"]
    error_details: str
    key: str | None = None


class Flags(msgspec.Struct):
    """One for each experiment that names a baseline."""

    flags: list[Any]  # each a Flag or a FlagError, which the protocol gives no tag


def routes(runtime: Runtime) -> APIRouter:
    router, bodies = APIRouter(), small_bodies()
    unusable = {400: answer(FlagError, "The context cannot be used.")}

    async def unit_of(request: Request) -> str | int | None:
        asked = await bodies.decoded(request, FlagRequest, '{"context": {"targetingKey": "user-42"}}')
        return asked.context.targeting_key

    def evaluate(settings: Settings, unit: str | int | None, experiment: str | None) -> list[Flag | FlagError]:
        with runtime.database.read() as snapshot:
            if experiment is None:
                every = {one.name for one in names.all_experiments(snapshot)} | settings.experiments.keys()
                wanted = sorted(filter(settings.covers, every))
            else:
                wanted = [find_name(snapshot, experiment, settings)]
            found = read_layers(snapshot, wanted, settings)
        return [
            _flag(shares_of(name, layers), unit, is_by_request=layers.decided.is_by_request)
            for name, layers in found.items()
            if layers.options.baseline
        ]

    @router.post(
        FLAGS + "/{key:path}",
        responses=answers(Flag, 408, 413, 503) | unusable | {404: answer(FlagError, "There is no such flag.")},
        openapi_extra=json_body(FlagRequest),
    )
    async def post_flag(request: Request, asker: Asker, key: str) -> Json:
        """The model that serves a unit in this experiment."""
        check_covered(asker.settings, key)
        try:
            found = await run_in_threadpool(evaluate, asker.settings, await unit_of(request), key)
        except UnknownName as error:
            return Json(FlagError("FLAG_NOT_FOUND", str(error), key), 404)
        except BadInput as error:
            return Json(FlagError("INVALID_CONTEXT", str(error), key), 400)
        if not found:
            return Json(FlagError("FLAG_NOT_FOUND", "the experiment names no baseline", key), 404)
        return Json(found[0], 200 if isinstance(found[0], Flag) else 400)

    @router.post(
        FLAGS, responses=answers(Flags, 408, 413, 503) | unusable | NOT_MODIFIED, openapi_extra=json_body(FlagRequest)
    )
    async def post_flags(request: Request, asker: Asker) -> Response:
        """The model that serves a unit in each experiment."""
        try:
            unit = await unit_of(request)
        except BadInput as error:
            return Json(FlagError("INVALID_CONTEXT", str(error)), 400)
        return tagged(request, Flags(await run_in_threadpool(evaluate, asker.settings, unit, None)))

    return router


def _flag(shares: Shares, unit: str | int | None, *, is_by_request: bool) -> Flag | FlagError:
    is_split = len(shares.weights) > 1
    if is_split and unit in (None, "") and not is_by_request:
        return FlagError("TARGETING_KEY_MISSING", "give the user, or other unit, as targetingKey", shares.experiment)
    model = str(shares.assign(unit))
    return Flag(shares.experiment, model, model, "SPLIT" if is_split else "STATIC")
