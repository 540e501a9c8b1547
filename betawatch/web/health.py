"""Liveness and readiness."""

from fastapi import APIRouter, Request
from msgspec import Struct

from betawatch.runtime import Runtime
from betawatch.web.access import admit_reader
from betawatch.web.answers import RETRY_SOON, Json, Refusal, answer, answers
from storage.errors import StorageError


class Liveness(Struct):
    """The process is running."""

    alive: bool


class Readiness(Struct):
    """Every part of this process can work."""

    ready: bool
    problems: dict[str, str]  # by part: the database, and whatever else this process runs
    reason: str | None


def routes(runtime: Runtime) -> APIRouter:
    router = APIRouter()

    @router.get("/healthz", responses=answers(Liveness))
    async def get_liveness() -> Json:
        """Answers as long as the process runs, whatever the state of the database or Kafka."""
        return Json(Liveness(True))

    @router.get("/readyz", responses={**answers(Readiness), 503: answer(Readiness, "Some part cannot work.")})
    def get_readiness(request: Request) -> Json:
        """Whether reading, writing and the other parts work. Only those who may read are told the causes."""
        problems = read_problems(runtime)
        try:
            if problems:
                admit_reader(request)
        except Refusal:
            problems = dict.fromkeys(problems, "not ready")
        reason = "; ".join(f"{part}: {problem}" for part, problem in problems.items()) or None
        return (
            Json(Readiness(False, problems, reason), 503, RETRY_SOON) if problems else Json(Readiness(True, {}, None))
        )

    return router


def read_problems(runtime: Runtime) -> dict[str, str]:
    try:
        runtime.database.identity()
    except StorageError as error:
        return {**problems_of_parts(runtime), "database": str(error)}
    return problems_of_parts(runtime)


def problems_of_parts(runtime: Runtime) -> dict[str, str]:
    checks = {"database": lambda: runtime.database.write_problem, **runtime.checks}
    return {part: problem for part, check in checks.items() if (problem := check())}
