"""The database went back in time."""

from collections.abc import Iterator
from functools import partial

from betawatch.alerts.kind import Account, Finding, Firing, Kind, Look, Scope, Target
from betawatch.durations import iso
from storage.aggregates.buckets import HOUR
from storage.database.history import Loss, last_loss
from storage.publishing.alerts import SERVICE, NoteKey

_KEY = NoteKey(SERVICE, "restored")


def check(look: Look, firing: Firing) -> Iterator[Finding]:
    if (loss := last_loss(look.snapshot)) is None:
        return
    # It is told however late the first look at it comes, and stays up for an hour from then.
    told, seen_at = look.recall("restored", tuple[float, float]).get(_KEY, (0.0, 0.0))
    if loss.noticed != told:
        look.note(_KEY, (loss.noticed, seen_at := look.now))
    if look.now - seen_at < HOUR:
        yield Finding(Target(), partial(_account, loss))


def _account(loss: Loss) -> Account:
    advice = (
        "Kafka's records are read again. Repeat the events that came over HTTP or from files in that time, and any "
        "decisions, changes of settings and revocations of tokens."
    )
    details = {"lost_from": None if loss.since is None else iso(loss.since), "lost_until": iso(loss.until)}
    return f"The database has gone back in time, as in a restore or a failover: {loss}. {advice}", details


KIND = Kind(check, {Scope.SERVICE}, "The database has lost nothing more for an hour.")
