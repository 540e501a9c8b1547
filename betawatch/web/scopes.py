"""Keeping a token that is limited to some experiments away from the others."""

import json
from collections.abc import Iterator

from fastapi import Request

from betawatch.settings import Settings
from betawatch.web.access import FLAGS
from betawatch.web.answers import Refusal
from storage.ingestion.rejects import Reject
from stream.events import messages
from stream.events.batch import Batch
from stream.events.values import BadEvent, as_name, composed, shown

# These tell of no experiment, or leave out the others themselves. Any other route must be asked about one experiment.
_WITHOUT_A_NAME = {
    "/openapi.json", "/v1/outcomes", "/v1/plan", "/v1/status",
    "/v1/alerts", "/v1/alerts/ack", "/v1/events", "/v1/experiments", "/v1/gate", "/v1/logs",
}  # fmt: skip


async def keep_to_scope(request: Request) -> None:
    """Every route depends on this, so a new one is closed to a limited token unless it takes `experiment`."""
    caller = getattr(request.state, "caller", None)
    if caller is None or caller.settings.covers(None):
        return
    named = request.query_params.getlist("experiment")
    if request.scope["path"] in _WITHOUT_A_NAME or request.scope["path"].startswith(FLAGS):
        named = list(filter(None, named))
    else:
        taken = [one for one in request.scope["route"].dependant.query_params if one.alias == "experiment"]
        if not taken or not (named or isinstance(taken[0].default, str)):
            raise Refusal(403, "this token is limited to some experiments, and this request is about them all")
        named = named or [taken[0].default]
    for name in named:
        check_covered(caller.settings, name)


def check_covered(settings: Settings, experiment: str) -> None:
    if not settings.covers(composed(experiment.strip())):
        raise Refusal(403, f"this token is not for the experiment {shown(experiment)}; nothing was done")


def check_events(settings: Settings, batch: Batch) -> None:
    """Refuse a whole batch if any of it is for another experiment. That includes rejects, which can be replayed."""
    if not settings.covers(None):
        for name in {kind.experiment for kind in batch.columns().kinds.values}:
            check_covered(settings, name)
        for name in {name for _, reject in batch.rejects for name in _experiments_of(reject)}:
            check_covered(settings, name)


def _experiments_of(reject: Reject) -> Iterator[str]:
    for line in messages.split(reject.payload):
        try:
            sent = json.loads(line.decode(errors="replace"), parse_int=str, strict=False)
            if isinstance(sent, dict):
                yield as_name(sent.get("experiment"), "experiment", len(line) * 3) or reject.default_experiment
        except (BadEvent, ValueError, RecursionError):
            continue  # no setting will ever make it count
