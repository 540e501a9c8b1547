"""The HTTP application: its routes, and what becomes of each kind of error."""

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from betawatch import __version__
from betawatch.errors import BadInput, Declined, Questioned, UnknownName
from betawatch.runtime import Runtime
from betawatch.web import (
    alerts,
    dashboard,
    decisions,
    events,
    files,
    gate,
    health,
    metrics,
    ofrep,
    openapi,
    otlp,
    rejects,
    results,
    rollouts,
    status,
)
from betawatch.web.access import SAFE_HEADERS, Access, Guard
from betawatch.web.answers import RETRY_SOON, Json, Problem, Refusal
from betawatch.web.intake import Intake
from betawatch.web.scopes import keep_to_scope
from storage.errors import StorageError

_PROBES = (health, metrics)
_EVERY = (events, files, otlp, results, alerts, gate, decisions, rollouts, ofrep, rejects, status, *_PROBES)


def create_app(runtime: Runtime, *, probes_only: bool = False) -> FastAPI:
    """With `probes_only` it serves /healthz, /readyz and /metrics, and nothing else."""
    # FastAPI's documentation pages load scripts from a CDN, so there are none.
    app = FastAPI(
        title="betawatch",
        version=__version__,
        openapi_url=None,
        redirect_slashes=False,
        dependencies=[Depends(keep_to_scope)],
    )
    app.state.access = Access(runtime)
    app.state.intake = Intake(runtime)
    for module in _PROBES if probes_only else _EVERY:
        app.include_router(module.routes(runtime))
    if not probes_only:
        app.include_router(openapi.routes(app))
        app.include_router(dashboard.router)
    for kind in (Refusal, BadInput, StorageError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refuse)
    app.add_exception_handler(Exception, _apologise)
    app.add_middleware(Guard, access=app.state.access)
    app.add_middleware(otlp.Statuses)
    return app


async def _refuse(request: Request, error: Exception) -> Json:
    if isinstance(error, Questioned):
        return Json(Problem(str(error), error.confirm), 409)
    return _refusal(error).response()


def _refusal(error: Exception) -> Refusal:
    match error:
        case Refusal():
            return error
        case UnknownName():
            return Refusal(404, str(error))
        case Declined():
            return Refusal(409, str(error))
        case StorageError():
            return Refusal(503, str(error), RETRY_SOON)
        case RequestValidationError():
            return Refusal(400, "; ".join(f"{one['loc'][1]}: {one['msg']}" for one in error.errors()[:3]))
        case HTTPException():
            return Refusal(error.status_code, f"{error.detail}; /openapi.json lists the routes", error.headers)
    return Refusal(400, str(error))


async def _apologise(request: Request, error: Exception) -> Json:
    # This answer is sent from outside the guard, and the server logs the traceback.
    return Refusal(500, "betawatch failed on this request; its log has the details", SAFE_HEADERS).response()
