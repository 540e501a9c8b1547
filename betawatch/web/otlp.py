"""POST /v1/logs: OTLP over HTTP."""

from hashlib import blake2b
from importlib.util import find_spec
from typing import Any

import msgspec
from fastapi import APIRouter, Request
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from betawatch.errors import BadInput
from betawatch.runtime import Runtime
from betawatch.settings import Settings
from betawatch.web.access import Asker
from betawatch.web.answers import RETRY_SOON, Json, Problem, Refusal, answers
from betawatch.web.bodies import Limit
from betawatch.web.intake import Intake, commit_once, place_of
from betawatch.web.parameters import ONLY_KNOWN
from betawatch.web.scopes import check_covered, check_events
from stream.commit import Committer
from stream.events.batch import Batch
from stream.events.fields import Origin
from stream.events.values import composed, shown
from stream.sources.otlp.evaluations import CONTEXT, add_evaluations, experiment_of
from stream.sources.otlp.exports import BadExport, Evaluation, TooLarge, read_json, read_protobuf

_PATH = "/v1/logs"
_JSON, _PROTOBUF = "application/json", "application/x-protobuf"
_BODY = {
    "description": f"An ExportLogsServiceRequest, also as {_PROTOBUF}. Every answer comes in the same encoding.",
    "required": True,
    "content": {_JSON: {"schema": {"type": "object"}}},
}


class PartialSuccess(msgspec.Struct, rename="camel"):
    rejected_log_records: str  # OTLP writes 64-bit numbers as text
    error_message: str


class Exported(msgspec.Struct, rename="camel", omit_defaults=True):
    """The evaluations are committed, but for any that were rejected. Do not send those again."""

    partial_success: PartialSuccess | None = None


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(dependencies=ONLY_KNOWN)

    @router.post(_PATH, responses=answers(Exported, 400, 413, 415, 503), openapi_extra={"requestBody": _BODY})
    async def post_logs(request: Request, asker: Asker) -> Response:
        """Count OpenTelemetry's gen_ai.evaluation.result events as scores. Other records are passed over."""
        kind = _content_type(request.headers)
        if kind not in {_JSON, _PROTOBUF}:
            raise Refusal(415, f"the Content-Type must be {_PROTOBUF} or {_JSON}")
        if kind == _PROTOBUF and not _has_protobuf():
            install = "pip install googleapis-common-protos opentelemetry-proto"
            raise Refusal(415, f"protobuf needs `{install}` on the service; or send JSON")
        origin = Origin(place_of(request), runtime.clock(), context=CONTEXT)
        intake: Intake = request.app.state.intake
        limit = Limit(asker.settings.otlp.export_bytes, "otlp.export_bytes")
        try:
            exported = await intake.take(
                request, lambda committer, body: _count(committer, asker.settings, kind, body, origin), limit
            )
        except Refusal as refusal:
            if refusal.status == 408:  # exporters send again only after 429, 502, 503 and 504
                raise Refusal(503, refusal.reason, {**(refusal.headers or {}), **RETRY_SOON}) from None
            raise
        return Json(exported) if kind == _JSON else Response(_as_protobuf(exported), media_type=_PROTOBUF)

    return router


class Statuses:
    """Rewrites each refusal on this route, whoever made it, as the Status message that OTLP asks for."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != _PATH:
            await self._app(scope, receive, send)
            return
        held: list[Message] = []

        async def rewrite(message: Message) -> None:
            if message.get("status", 200) != 200:
                held.append(message)
                return
            if held:
                reason = msgspec.json.decode(message["body"], type=Problem).reason
                kind, message["body"] = _status(reason, _content_type(Headers(scope=scope)))
                MutableHeaders(scope=held[0]).update(
                    {"content-type": kind, "content-length": f"{len(message['body'])}"}
                )
                await send(held.pop())
            await send(message)

        await self._app(scope, receive, rewrite)


def _count(committer: Committer, settings: Settings, kind: str, body: bytes, origin: Origin) -> Exported:
    try:
        evaluations = (read_json if kind == _JSON else read_protobuf)(body, settings.limits.message_bytes)
    except TooLarge as error:
        raise Refusal(413, f"{error}; send smaller batches") from None
    except BadExport as error:
        raise BadInput(str(error)) from None
    if not evaluations:
        return Exported()
    export, (own, reasons) = blake2b(body, digest_size=16).digest(), _within_scope(evaluations, settings)

    def fill(batch: Batch) -> None:
        add_evaluations(batch, own, export, settings.otlp, origin)
        check_events(settings, batch)

    # The events' ids count them once. The key stores their rejects once too.
    counted, _ = commit_once(
        committer, fill, f"OTLP {export.hex()} {len(own)} {settings.otlp.model_dump_json()}", export
    )
    if reasons := reasons + [one.reason for one in counted.rejected[:1]]:
        return Exported(PartialSuccess(str(len(evaluations) - counted.accepted), reasons[0]))
    return Exported()


def _within_scope(evaluations: list[Evaluation], settings: Settings) -> tuple[list[Evaluation], list[str]]:
    """Those that the token may write, and why others are left out. An exporter never splits a refused export."""
    names = [experiment_of(one, settings.otlp) for one in evaluations]
    refused = {name for name in set(names) if not settings.covers(composed(name.strip()))}
    if refused == set(names):
        check_covered(settings, names[0])
    own = [one for one, name in zip(evaluations, names, strict=True) if name not in refused]
    return own, [f"this token is not for the experiment {shown(name)}" for name in sorted(refused)]


def _content_type(headers: Headers) -> str:
    return headers.get("content-type", "").partition(";")[0].strip().lower()


def _has_protobuf() -> bool:
    try:
        return bool(find_spec("opentelemetry.proto") and find_spec("google.rpc"))
    except ModuleNotFoundError:
        return False


def _as_protobuf(exported: Exported) -> Any:
    from google.protobuf.json_format import ParseDict
    from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse

    return ParseDict(msgspec.to_builtins(exported), ExportLogsServiceResponse()).SerializeToString()


def _status(reason: str, kind: str) -> tuple[str, bytes]:
    if kind != _PROTOBUF or not _has_protobuf():
        return _JSON, msgspec.json.encode({"message": reason, "reason": reason})
    from google.rpc.status_pb2 import Status

    return _PROTOBUF, Status(message=reason).SerializeToString()
