"""The routes behind `betawatch ingest --url`, which keep the same ledger of files as `ingest --db`."""

import asyncio
from functools import partial
from typing import Annotated

import msgspec
from fastapi import APIRouter, Query, Request
from starlette.concurrency import run_in_threadpool

from betawatch.errors import BadInput, Declined
from betawatch.experiments.changes import checked_text
from betawatch.experiments.layers import read_options
from betawatch.runtime import Runtime
from betawatch.service.uploads import CountedPart, Ledger
from betawatch.settings import Settings
from betawatch.web.access import Asker
from betawatch.web.answers import Json, Problem, answer, answers
from betawatch.web.bodies import Bodies, turn
from betawatch.web.parameters import ONLY_KNOWN, Experiment
from betawatch.web.scopes import check_events
from storage.errors import Fenced
from stream.events.fields import DEFAULT_EXPERIMENT
from stream.events.messages import UNDECODABLE
from stream.sources.files.destination import IntoDatabase, Part

_BODY = {"required": True, "content": {"application/msgpack": {"schema": {"type": "string", "format": "binary"}}}}


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter(dependencies=ONLY_KNOWN)
    limits, committer = runtime.settings.limits, runtime.committer()
    bodies = Bodies(limits.message_bytes, "limits.message_bytes", runtime.settings.http.upload_timeout)
    committing = asyncio.Semaphore(1)

    @router.get("/v1/files", responses=answers(Ledger, 400, 503))
    def get_ledger(
        asker: Asker,
        experiment: Experiment = DEFAULT_EXPERIMENT,
        model: Annotated[str, Query(description="The model of the files' rows that name none.")] = "",
    ) -> Json:
        """For `betawatch ingest --url` only: which files were counted, and how far."""
        with runtime.database.read() as snapshot:
            options = read_options(snapshot, [experiment], asker.settings)[experiment]
        files = IntoDatabase(committer).ledger(experiment, model)
        return Json(Ledger(files, limits.model_dump(), runtime.clock(), options.positive, options.task))

    def count(settings: Settings, experiment: str, body: bytes) -> Json:
        try:
            part = msgspec.msgpack.decode(body, type=Part)
        except UNDECODABLE as error:
            raise BadInput(f"{error}; this route is for `betawatch ingest`, and /v1/events takes events") from None
        part.arrival = min(part.arrival, runtime.clock())
        try:
            receipt, _ = IntoDatabase(committer, partial(check_events, settings)).count(experiment, part)
        except Fenced as error:
            raise Declined(str(error)) from None
        return Json(CountedPart(receipt.accepted, [(reject.origin, reject.reason) for _, reject in receipt.rejected]))

    @router.post(
        "/v1/files",
        responses={**answers(CountedPart, 400, 408, 413, 503), 409: answer(Problem, "These rows are counted already.")},
        openapi_extra={"requestBody": _BODY},
    )
    async def post_part(request: Request, asker: Asker, experiment: Experiment = DEFAULT_EXPERIMENT) -> Json:
        """For `betawatch ingest --url` only: count the next rows of a file."""
        name = checked_text(experiment, "experiment", limits.name_length) or DEFAULT_EXPERIMENT
        async with bodies.held(request) as body, turn(committing):
            return await run_in_threadpool(count, asker.settings, name, body)

    return router
