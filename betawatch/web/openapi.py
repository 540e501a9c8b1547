"""GET /openapi.json: the routes' own parameters, with the schemas of the structs that they answer with."""

from functools import cache
from typing import Any

import msgspec
from fastapi import APIRouter, FastAPI
from fastapi.openapi.utils import get_openapi

from betawatch.alerts.acknowledging import Acknowledge
from betawatch.alerts.listing import Alerts
from betawatch.client.assignment import Shares
from betawatch.client.gate import GateDecision
from betawatch.client.result import Result
from betawatch.experiments.decided import Decision, Decisions
from betawatch.experiments.layers import InForce
from betawatch.experiments.naming import Form
from betawatch.explain.document import Explanation
from betawatch.explain.examples import Examples
from betawatch.results.outcomes import Outcomes
from betawatch.results.overview import Overview
from betawatch.results.planning import Plan
from betawatch.results.rollouts import RolloutDocument
from betawatch.results.views import History, Segments
from betawatch.service.deciding import Proposal
from betawatch.service.rejects import Causes, Dismissed, Rejects
from betawatch.service.rolling import RolloutRequest
from betawatch.service.tokens import Need
from betawatch.service.uploads import CountedPart, Ledger
from betawatch.web.access import need_of
from betawatch.web.answers import SCHEMA_REFERENCE, Json, Problem, refusals
from betawatch.web.gate import FlaggerHook
from betawatch.web.health import Liveness, Readiness
from betawatch.web.intake import Counted
from betawatch.web.ofrep import Flag, FlagError, FlagRequest, Flags
from betawatch.web.otlp import Exported
from betawatch.web.status import Status

BODIES = (
    Acknowledge, Alerts, Examples, Exported,
    Counted, Explanation, FlaggerHook, GateDecision, History, Liveness, Outcomes, Overview, Plan, Problem, Readiness,
    Causes, Dismissed, Rejects, Result, Segments, Status,
    CountedPart, Decision, Decisions, Form, InForce, Ledger, Proposal,
    Flag, FlagError, FlagRequest, Flags, RolloutDocument, RolloutRequest, Shares,
)  # fmt: skip


def routes(app: FastAPI) -> APIRouter:
    router = APIRouter()
    document = cache(lambda: _describe(app))

    @router.get("/openapi.json", include_in_schema=False)
    def get_document() -> Json:
        return Json(document())

    return router


def _describe(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(title=app.title, version=app.version, routes=app.routes)
    _, schemas = msgspec.json.schema_components(BODIES, ref_template=SCHEMA_REFERENCE)
    tokens = {
        need.value: {"type": "http", "scheme": "bearer", "description": f"A token that may {need}."} for need in Need
    }
    document["components"] = {"schemas": schemas, "securitySchemes": tokens}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            responses = operation["responses"]
            # FastAPI adds its own 422 wherever there are parameters. Ours is a 400.
            if responses.get("422", {}).get("description") == "Validation Error":
                del responses["422"]
            if need := need_of(method.upper(), path):
                # The empty choice is for a service without tokens.
                operation["security"] = [{need.value: []}, {}]
                responses.update({str(status): own for status, own in refusals(401, 403).items()})
    return document
