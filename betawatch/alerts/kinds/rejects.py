"""Many events are unusable, or the store that keeps them for replay is full."""

from collections.abc import Iterator, Mapping
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from betawatch.formats import percent
from storage.aggregates.buckets import HOUR, MINUTE
from storage.ingestion.counters import ACCEPTED, REJECT_BYTES, REJECTED, REJECTS_UNSTORED, read_counters
from storage.ingestion.rejects import latest_rejects

_MANY, _FULL = Target(about="share"), Target(about="store")
_WINDOW = 15 * MINUTE
_LEAST = 20


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    lately, hour = (read_counters(look.snapshot, look.now - age) for age in (_WINDOW, HOUR))
    share, capacity = look.settings.defaults.alerts.rejects_share, look.settings.limits.rejects_bytes
    lingers = _MANY in firing and max(_share(lately), _share(hour)) >= share / 2
    if lingers or (lately[REJECTED] >= _LEAST and _share(lately) >= share):
        yield Finding(_MANY, partial(_many, look, lately))
    lingers = _FULL in firing and read_counters(look.snapshot)[REJECT_BYTES] >= 0.9 * capacity
    if lingers or hour[REJECTS_UNSTORED]:
        yield Finding(_FULL, partial(_full, hour[REJECTS_UNSTORED], capacity))


def _share(counters: Mapping[str, int]) -> float:
    return counters[REJECTED] / max(1, counters[REJECTED] + counters[ACCEPTED])


def _many(look: Look, lately: Mapping[str, int]) -> Account:
    reason = next((reject.reason for reject in latest_rejects(look.snapshot, 1, preview=1)), None)
    message = (
        f"{lately[REJECTED]:,} events were rejected in the last {_WINDOW // MINUTE} minutes, {percent(_share(lately))} "
        f"of all{f' (the latest: {reason[:300]})' if reason else ''}. See `betawatch rejects list`."
    )
    return message, {"rejected": lately[REJECTED], "accepted": lately[ACCEPTED]}


def _full(unstored: int, capacity: int) -> Account:
    message = (
        f"The store of rejected events is full, so {unstored:,} from the last hour cannot be replayed. "
        "Replay the stored ones, or raise `limits.rejects_bytes`."
    )
    return message, {"unstored": unstored, "capacity": capacity}


KIND = Kind(check, {Scope.SERVICE}, "Rejects are few again, and there is room to store them.")
