"""Query parameters that several routes share."""

from typing import Annotated

from fastapi import Depends, Query, Request

from betawatch.errors import BadInput
from stream.events.values import shown

Experiment = Annotated[str, Query(description="The experiment's name.")]
Baseline = Annotated[str | None, Query(description="The model that the others are compared with.")]
Challenger = Annotated[str | None, Query(description="Leave out all models but this one and the baseline.")]
Metric = Annotated[str | None, Query(description="The metric, if not the experiment's own.")]
Window = Annotated[str | None, Query(description="Count only the latest 15m, 1h, 7d and so on.")]
Until = Annotated[str | None, Query(description="Count only events before this ISO 8601 or Unix time.")]
Segment = Annotated[str | None, Query(description="Count only this segment, written KEY=VALUE.")]
Version = Annotated[
    int | None, Query(ge=0, description="From /v1/settings. The change is refused if another has been made since.")
]
Limit = Annotated[int, Query(ge=1, le=1000, description="The most entries to give.")]
Offset = Annotated[int, Query(ge=0, le=10**9, description="How many entries to skip.")]


async def _refuse_unknown(request: Request) -> None:
    """Ignoring a misspelt parameter would count into the wrong experiment, or answer another question."""
    known = [parameter.alias for parameter in request.scope["route"].dependant.query_params]
    for name in request.query_params:
        if name not in known:
            raise BadInput(f"there is no parameter {shown(name)}; this route takes {', '.join(known) or 'none'}")


ONLY_KNOWN = [Depends(_refuse_unknown)]


def parse_prior(text: str | None) -> tuple[float, float] | None:
    if not text:
        return None
    try:
        alpha, beta = map(float, text.split(","))
    except ValueError:
        raise BadInput("prior takes two positive numbers, such as 1,1 or 0.5,0.5") from None
    return alpha, beta
