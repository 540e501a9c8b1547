"""The demo's story. It only starts each rollout, and tells what the service then does by itself."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import urlencode

from betawatch.errors import Declined
from betawatch.results.rollouts import RolloutDocument, read_rollout
from betawatch.runtime import Runtime
from betawatch.service.deciding import change_settings
from betawatch.service.rolling import RolloutRequest, direct
from betawatch.simulation import ASSISTANT, SHADOW, Application

_BY = "the demo"
_PLOT = {
    "v2": ("It is a better model.", "2m"),
    "v3": ("It is a worse one.", "2m"),
    "v4": ("It is better still, but will break once it is promoted.", "24h"),
}


def story(runtime: Runtime, application: Application) -> Iterator[Sequence[str]]:
    """The lines to show after each step of traffic."""
    # In the settings' file, the first baseline would be at odds with every promotion.
    change_settings(runtime, runtime.settings, ASSISTANT, {"baseline": "v1"}, _BY, None)
    told = 0
    for model, (introduction, watch) in _PLOT.items():
        # Someone may have started a rollout of their own, on the page.
        with suppress(Declined):
            request = RolloutRequest(action="start", model=model, step_time="2m", watch=watch)
            direct(runtime, runtime.settings, ASSISTANT, request, _BY)
            yield ["", f"betawatch rollouts start {ASSISTANT} {model}    # {introduction}"]
        while True:
            rollout = _read(runtime)
            if (rollout.model, rollout.state) == ("v4", "watching"):
                application.break_model("v4")
            yield [f"  {move.message}" for move in rollout.history if move.number > told]
            told = max((move.number for move in rollout.history), default=told)
            if rollout.state in (None, "done", "rolled_back"):
                break
    page = f"{runtime.settings.http.url}/?{urlencode({'experiment': SHADOW})}"
    yield ["", "In another experiment, the most accurate model of all fails the gate. See why:", f"  {page}"]


def _read(runtime: Runtime) -> RolloutDocument:
    with runtime.database.read() as snapshot:
        return read_rollout(snapshot, runtime.settings, runtime.clock(), experiment=ASSISTANT)
